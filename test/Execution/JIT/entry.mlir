// Which functions can be the entry.

// DEFINE: %{fails} = not kin-run %s 2>&1
// DEFINE: %{says} = FileCheck %s --implicit-check-not=error: --check-prefix

// RUN: kin-run %s --entry=hidden | FileCheck %s --match-full-lines --check-prefix=HIDDEN
// HIDDEN: 1
func.func private @hidden() -> i32 {
  %c1 = arith.constant 1 : i32
  return %c1 : i32
}

// RUN: kin-run %s --entry=overloaded | FileCheck %s --match-full-lines --check-prefix=OWN
// RUN: kin-run %s --entry=overloaded --hardware=dpu | FileCheck %s --match-full-lines --check-prefix=DPU
// OWN: 2
// DPU: 3
func.func @overloaded() -> i32 {
  %c2 = arith.constant 2 : i32
  return %c2 : i32
}
kin.overload @overloaded on dpu () -> i32 {
  %c3 = arith.constant 3 : i32
  kin.return %c3 : i32
}

// RUN: kin-run %s --entry=pinned | FileCheck %s --match-full-lines --check-prefix=DPU
func.func @pinned() -> i32 attributes {kin.hardware = #kin.hardware<dpu>} {
  %r = func.call @overloaded() : () -> i32
  return %r : i32
}

// The other runs succeed because they never reach this function.
// RUN: %{fails} --entry=unresolved | %{says}=UNRESOLVED
// UNRESOLVED: entry.mlir:[[@LINE+3]]:3: error: {{.*}}@nowhere
kin.function @nowhere
func.func @unresolved() {
  kin.dispatch @nowhere() : () -> ()
  return
}

// No run reaches this module, which could not be lowered.
module @unreached {
  func.func @identity(%a: tensor<2xf32>) -> tensor<2xf32> {
    return %a : tensor<2xf32>
  }
}

// RUN: %{fails} | %{says}=MAIN
// RUN: %{fails} --entry=hiden | %{says}=TYPO
// RUN: %{fails} --entry=nowhere | %{says}=KIND
// MAIN: entry.mlir: error: there is no function @main to run{{$}}
// TYPO: entry.mlir: error: there is no function @hiden to run; did you mean @hidden?
// KIND: error: the entry must be a func.func, but @nowhere is a kin.function

// RUN: %{fails} --entry=declared | %{says}=DECLARED
// DECLARED: entry.mlir:[[@LINE+1]]:1: error: the entry @declared has no body
func.func private @declared()

// RUN: %{fails} --entry=tensor | %{says}=TENSOR
// TENSOR: error: argument 1 of @tensor has type 'tensor<2xf32, "tiled">', but an entry can exchange only {{.*}} dense tensors
func.func @tensor(%a: tensor<2xf32, "tiled">) {
  return
}

// RUN: %{fails} --entry=extended | %{says}=EXTENDED
// EXTENDED: error: result 1 of @extended has type 'f80', but an entry can exchange only integers,
func.func @extended() -> f80 {
  %zero = arith.constant 0.0 : f80
  return %zero : f80
}

// RUN: %{fails} --entry=scalable | %{says}=SCALABLE
// SCALABLE: error: {{.*}} an entry cannot exchange scalable vectors
func.func @scalable(%a: vector<[4]xf32>) {
  return
}

// RUN: %{fails} --entry=tiled | %{says}=TILED
// TILED: error: {{.*}} an entry can exchange only memrefs with strided layouts
func.func @tiled(%a: memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>) {
  return
}

// RUN: %{fails} --entry=bare --input='[1, 2]' | %{says}=BARE
// BARE: error: the entry must take its memrefs as descriptors, not as bare pointers
func.func @bare(%a: memref<2xf32>) attributes {llvm.bareptr} {
  return
}
