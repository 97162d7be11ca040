// RUN: rm -rf %t && split-file %s %t && cd %t

// RUN: kin-run chain.mlir --hardware=dpu | FileCheck %s --match-full-lines --check-prefix=CHAIN
// RUN: kin-run chain.mlir --offload=dpu | FileCheck %s --match-full-lines --check-prefix=CHAIN
// RUN: kin-opt chain.mlir --kin-offload=hardware=dpu | kin-run | FileCheck %s --match-full-lines --check-prefix=CHAIN
// RUN: kin-opt chain.mlir --kin-resolve=hardware=dpu | FileCheck %s --check-prefix=STATIC
// RUN: kin-opt chain.mlir --kin-resolve="hardware=dpu explain" -o /dev/null 2>&1 | FileCheck %s --check-prefix=WHY

// Each false guard leads to the next candidate, and at last to the function's own body.
// CHAIN:      4
// CHAIN-NEXT: 2
// CHAIN-NEXT: 1
// CHAIN-NEXT: 2

// STATIC-LABEL: func.func @known(
// STATIC-NOT:     scf.if
// STATIC:         call @which_dpu
// STATIC-NOT:     call
// STATIC:         return

// WHY: candidate on dpu has the guard @in_fours, which is false for this call

//--- chain.mlir
!any = memref<?xf32>

func.func private @divides(%a: !any, %by: index) -> i1 {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : !any
  %rest = arith.remui %n, %by : index
  %fits = arith.cmpi eq, %rest, %c0 : index
  return %fits : i1
}
func.func private @in_fours(%a: !any) -> i1 {
  %c4 = arith.constant 4 : index
  %fits = call @divides(%a, %c4) : (!any, index) -> i1
  return %fits : i1
}
func.func private @in_twos(%a: !any) -> i1 {
  %c2 = arith.constant 2 : index
  %fits = call @divides(%a, %c2) : (!any, index) -> i1
  return %fits : i1
}

func.func private @which(%a: !any) -> i32 {
  %r = arith.constant 1 : i32
  return %r : i32
}
kin.overload @which on dpu (%a: !any) -> i32 when @in_fours {
  %r = arith.constant 4 : i32
  kin.return %r : i32
}
kin.overload @which on gpu (%a: !any) -> i32 when @in_twos {
  %r = arith.constant 2 : i32
  kin.return %r : i32
}

func.func private @ask(%n: index) -> i32 {
  %a = memref.alloca(%n) : !any
  %r = call @which(%a) : (!any) -> i32
  return %r : i32
}
func.func @known() -> i32 {
  %a = memref.alloca() : memref<6xf32>
  %r = kin.dispatch @which(%a) : (memref<6xf32>) -> i32
  return %r : i32
}
func.func @main() -> (i32, i32, i32, i32) {
  %c8 = arith.constant 8 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %0 = call @ask(%c8) : (index) -> i32
  %1 = call @ask(%c6) : (index) -> i32
  %2 = call @ask(%c7) : (index) -> i32
  %3 = call @known() : () -> i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

//--- last.mlir
// RUN: kin-run last.mlir --input=3 | FileCheck %s --match-full-lines --check-prefix=HOLDS
// RUN: not kin-run last.mlir --input=-3 2>&1 | FileCheck %s --check-prefix=NONE
// HOLDS: 3
// NONE: last.mlir:{{[0-9]+}}:8: error: no overload of @f accepts this call: the guard @is_positive is false, and no candidate is left
kin.function @f
func.func private @is_positive(%x: i32) -> i1 {
  %c0 = arith.constant 0 : i32
  %r = arith.cmpi sgt, %x, %c0 : i32
  return %r : i1
}
// A guard's ops are literal.
kin.overload "arith.cmpi" on cpu (%a: i32, %b: i32) -> i1 matching {predicate = #kin.any} {
  %r = arith.constant true
  kin.return %r : i1
}
kin.overload @f on cpu (%x: i32) -> i32 when @is_positive { kin.return %x : i32 }
func.func @main(%x: i32) -> i32 {
  %r = kin.dispatch @f(%x) : (i32) -> i32
  return %r : i32
}

//--- attribute.mlir
// RUN: kin-run attribute.mlir | FileCheck %s --match-full-lines --check-prefix=ANY
// The overload and its guard both read the attribute.
// ANY:      23
// ANY-NEXT: 11
// ANY-NEXT: 0
!x = memref<?x?x?x?xi32>
func.func private @is_short(%x: !x, %k: !x, %y: !x) -> i1 {
  %down, %across = kin.attribute "strides" : i32, i32
  %c4 = arith.constant 4 : i32
  %r = arith.cmpi slt, %down, %c4 : i32
  return %r : i1
}
kin.overload "linalg.conv_2d_nchw_fchw" on cpu (%x: !x, %k: !x, %y: !x)
    matching {strides = #kin.any} when @is_short {
  %down, %across = kin.attribute "strides" : i32, i32
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : i32
  %tens = arith.muli %down, %c10 : i32
  %both = arith.addi %tens, %across : i32
  memref.store %both, %y[%c0, %c0, %c0, %c0] : !x
  kin.return
}
!t = tensor<1x1x1x1xi32>
func.func @main() -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %z = arith.constant dense<0> : !t
  %0 = linalg.conv_2d_nchw_fchw {strides = dense<[2, 3]> : tensor<2xi64>} ins(%z, %z : !t, !t) outs(%z : !t) -> !t
  %1 = linalg.conv_2d_nchw_fchw ins(%z, %z : !t, !t) outs(%z : !t) -> !t
  %2 = linalg.conv_2d_nchw_fchw {strides = dense<5> : vector<2xi64>} ins(%z, %z : !t, !t) outs(%z : !t) -> !t
  %a = tensor.extract %0[%c0, %c0, %c0, %c0] : !t
  %b = tensor.extract %1[%c0, %c0, %c0, %c0] : !t
  %c = tensor.extract %2[%c0, %c0, %c0, %c0] : !t
  return %a, %b, %c : i32, i32, i32
}

//--- errors.mlir
// RUN: kin-opt errors.mlir --split-input-file --verify-diagnostics
kin.function @f
func.func private @reads(%a: memref<i1>) -> i1 {
  // expected-error @below {{a guard cannot use the elements or the address of an array, as 'memref.load' does}}
  %r = memref.load %a[] : memref<i1>
  return %r : i1
}
// expected-note @below {{@reads guards this overload}}
kin.overload @f on cpu (%a: memref<i1>) when @reads { kin.return }

// -----

kin.function @f
// expected-note @below {{declared here}}
func.func private @number(%x: i32) -> i32 { return %x : i32 }
// expected-error @below {{the guard @number must take this overload's arguments and return i1}}
kin.overload @f on cpu (%x: i32) when @number { kin.return }
