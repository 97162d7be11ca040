// RUN: kin-run %s | FileCheck %s --match-full-lines
// RUN: kin-opt %s --kin-to-loops | kin-run | FileCheck %s --match-full-lines
// RUN: kin-run %s --offload=spirv | FileCheck %s --match-full-lines
// RUN: kin-run %s --offload=dpu | FileCheck %s --match-full-lines
// RUN: kin-opt %s --kin-offload="hardware=spirv ops=none" | FileCheck %s --check-prefix=KEPT

// KEPT-NOT: on spirv
// KEPT:     kin.map
// KEPT-NOT: on spirv

!all = memref<?xi64>
!view = memref<?xi64, strided<[?], offset: ?>>

func.func private @view(%a: !all, %offset: index, %size: index, %stride: index) -> !view {
  %v = memref.reinterpret_cast %a to offset: [%offset], sizes: [%size], strides: [%stride]
      : !all to !view
  return %v : !view
}

// Gives the last of a[1:] += a[:-1], and then a[1] after it has been added to
// for each of a[2:], through a target of stride 0. At first, a[i] is i.
func.func private @update(%n: index) -> (i64, i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %a = memref.alloc(%n) : !all
  scf.for %i = %c0 to %n step %c1 {
    %x = arith.index_cast %i : index to i64
    memref.store %x, %a[%i] : !all
  }
  %last = arith.subi %n, %c1 : index
  %head = func.call @view(%a, %c0, %last, %c1) : (!all, index, index, index) -> !view
  %tail = func.call @view(%a, %c1, %last, %c1) : (!all, index, index, index) -> !view
  kin.map "arith.addi" ins(%tail, %head : !view, !view) outs(%tail : !view) {kin.assign}

  %count = arith.subi %n, %c2 : index
  %cell = func.call @view(%a, %c1, %count, %c0) : (!all, index, index, index) -> !view
  %rest = func.call @view(%a, %c2, %count, %c1) : (!all, index, index, index) -> !view
  kin.map "arith.addi" ins(%cell, %rest : !view, !view) outs(%cell : !view) {kin.assign}

  %odd = memref.load %a[%last] : !all
  %square = memref.load %a[%c1] : !all
  memref.dealloc %a : !all
  return %odd, %square : i64, i64
}

// CHECK:      7
// CHECK-NEXT: 16
// CHECK-NEXT: 1999999
// CHECK-NEXT: 1000000000000
func.func @main() -> (i64, i64, i64, i64) {
  %small = arith.constant 5 : index
  %large = arith.constant 1000001 : index
  %s:2 = func.call @update(%small) : (index) -> (i64, i64)
  %l:2 = func.call @update(%large) : (index) -> (i64, i64)
  return %s#0, %s#1, %l#0, %l#1 : i64, i64, i64, i64
}
