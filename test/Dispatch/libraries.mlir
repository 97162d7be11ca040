// RUN: split-file %s %t
// RUN: kin-opt %t/main.mlir --kin-resolve="hardware=npu libraries=%t/a.mlir,%t/b.mlir" -o %t/text
// RUN: FileCheck %s --input-file=%t/text --implicit-check-not=unused --implicit-check-not='func.func @'

// Bytecode is the same as text, and a library counts once.
// RUN: kin-opt %t/a.mlir --emit-bytecode -o %t/a.mlirbc
// RUN: kin-opt %t/main.mlir --kin-resolve="hardware=npu libraries=%t/a.mlirbc,%t/b.mlir,%t/a.mlir" | diff %t/text -
// RUN: kin-opt %t/text --kin-resolve=libraries=%t/a.mlir,%t/b.mlir | diff %t/text -

// Kept overloads need no library later, and do not tie with it.
// RUN: kin-opt %t/main.mlir --kin-resolve="hardware=npu libraries=%t/a.mlir,%t/b.mlir keep-overloads" -o %t/kept
// RUN: FileCheck %s --input-file=%t/kept --check-prefix=KEPT
// RUN: head -n -2 %t/kept > %t/open
// RUN: cat %t/open %t/more.txt > %t/more.mlir
// RUN: kin-opt %t/more.mlir --kin-resolve -o %t/without
// RUN: kin-opt %t/more.mlir --kin-resolve=libraries=%t/a.mlir | diff %t/without -
// KEPT: kin.overload @f on gpu

// A message shows a private symbol as its library has it.
// RUN: kin-opt %t/main.mlir --kin-resolve="libraries=%t/guarded.mlir explain=true" -o /dev/null 2>&1 | FileCheck %s --check-prefix=GUARDED
// GUARDED: note: candidate on cpu has the guard @never, which is false for this call

// RUN: not kin-opt %t/main.mlir --kin-resolve=libraries=%t/missing.mlir 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not kin-opt %t/main.mlir --kin-offload=libraries=%t/malformed.mlir 2>&1 | FileCheck %s --check-prefix=MALFORMED
// RUN: not kin-opt %t/main.mlir --kin-resolve=libraries=%t/failing.mlir,%t/b.mlir 2>&1 | FileCheck %s --check-prefix=FAILING
// RUN: not kin-opt %t/main.mlir --kin-resolve=libraries=%t/mistyped.mlir 2>&1 | FileCheck %s --check-prefix=MISTYPED
// RUN: not kin-opt %t/main.mlir --kin-resolve=libraries=%t/loose.mlir 2>&1 | FileCheck %s --check-prefix=LOOSE
// RUN: not kin-opt %t/main.mlir --kin-resolve=libraries=%t/a.mlir,%t/target.mlir 2>&1 | FileCheck %s --check-prefix=TARGET
// MISSING:       error: cannot read library '{{.*}}missing.mlir': No such file
// MALFORMED:     malformed.mlir:1:{{.*}}: error: {{.*}}expected
// MALFORMED-NOT: error
// FAILING:       failing.mlir:4:{{.*}}: error: no overload of @g
// FAILING:       main.mlir:{{.*}}: note: in @f on cpu, called from @main
// MISTYPED:      mistyped.mlir:1:{{.*}}: error: @helper has another kind or type than it has elsewhere
// MISTYPED:      main.mlir:{{.*}}: note: declared here
// LOOSE:         loose.mlir:1:{{.*}}: error: a library holds targets, overloads and symbols, not 'arith.constant'
// TARGET:        target.mlir:1:{{.*}}: error: hardware 'npu' already exists

//--- main.mlir
kin.function @f
memref.global "private" @table : memref<f32> = dense<1.0>
func.func private @helper(%x: f32) -> f32 { return %x : f32 }
func.func private @declared(f32) -> f32

// CHECK:       memref.global "private" @table : memref<f32> = dense<1.0
// CHECK-LABEL: func.func @main(
// CHECK-NEXT:    call @[[F:f_npu_[^( ]*]](
// CHECK-NEXT:    call @helper(
// CHECK-NEXT:    call @[[DECLARED:declared_npu_[^( ]*]](
// CHECK:       kin.target npu extends dpu
// CHECK:       memref.global "private" @[[TABLE:table__[0-9a-f]+]] : memref<f32> = dense<2.0
// CHECK:       func.func private @vendor(f32)
// CHECK:       func.func private @[[DECLARED]](
// CHECK-NEXT:    call @helper(
// CHECK:       func.func private @[[F]](
// CHECK-NEXT:    call @[[HELPER:helper_[^( ]*]](
// CHECK:       func.func private @[[HELPER]](
// CHECK-NEXT:    memref.get_global @[[TABLE]]
// CHECK-NEXT:    vector.broadcast
// CHECK-NEXT:    call @vendor(
func.func @main(%x: f32) -> f32 {
  %a = kin.dispatch @f(%x) : (f32) -> f32
  %b = call @helper(%a) : (f32) -> f32
  %c = call @declared(%b) : (f32) -> f32
  return %c : f32
}

//--- a.mlir
kin.target npu extends dpu
kin.function @f
kin.overload @f on gpu (%x: f32) -> f32 = @helper
memref.global @table : memref<f32> = dense<2.0>
memref.global @unused : memref<1xi8> = dense_resource<blob>
func.func private @vendor(f32) -> f32
func.func private @helper(%x: f32) -> f32 {
  %table = memref.get_global @table : memref<f32>
  // Nothing else loads this dialect.
  %lanes = vector.broadcast %x : f32 to vector<4xf32>
  %y = call @vendor(%x) : (f32) -> f32
  return %y : f32
}
func.func @main() { return }
{-# dialect_resources: {builtin: {blob: "0x0100000003"}} #-}

//--- b.mlir
kin.target npu extends dpu
func.func private @helper(f32) -> f32
func.func @declared(%x: f32) -> f32 {
  %y = call @helper(%x) : (f32) -> f32
  return %y : f32
}

//--- more.txt
func.func @more(%x: f32) -> f32 {
  %y = kin.dispatch @f(%x) on cuda : (f32) -> f32
  return %y : f32
}
}

//--- guarded.mlir
kin.function @f
func.func private @never(%x: f32) -> i1 {
  %no = arith.constant false
  return %no : i1
}
kin.overload @f on cpu (%x: f32) -> f32 when @never { kin.return %x : f32 }
kin.overload @f on generic (%x: f32) -> f32 { kin.return %x : f32 }

//--- malformed.mlir
kin.function f

//--- failing.mlir
kin.function @f
kin.function @g
kin.overload @f on cpu (%x: f32) -> f32 {
  kin.dispatch @g() : () -> ()
  kin.return %x : f32
}

//--- mistyped.mlir
func.func private @helper(f64) -> f64

//--- loose.mlir
%c = arith.constant 1 : i32

//--- target.mlir
kin.target npu extends cuda
