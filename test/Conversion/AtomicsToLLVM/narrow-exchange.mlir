// RUN: kin-run %s --input='[1, 2]' | FileCheck %s --match-full-lines
// RUN: kin-run %s --input='[1, 2]' --offload=spirv | FileCheck %s --match-full-lines

// A device has no exchange of a byte, so there it is a loop.
// CHECK:      [7, 7]
// CHECK-NEXT: [1, 2]
kin.kernel @swap(%item: !kin.item<1>, %a: memref<2xi8>, %old: memref<2xi8>) {
  %i = kin.id global %item[0] : !kin.item<1>
  %seven = arith.constant 7 : i8
  %was = memref.atomic_rmw assign %seven, %a[%i] : (i8, memref<2xi8>) -> i8
  memref.store %was, %old[%i] : memref<2xi8>
  kin.return
}
func.func @main(%a: memref<2xi8>) -> (memref<2xi8>, memref<2xi8>) {
  %c2 = arith.constant 2 : index
  %old = memref.alloc() : memref<2xi8>
  kin.launch @swap range(%c2) args(%a, %old : memref<2xi8>, memref<2xi8>)
  return %a, %old : memref<2xi8>, memref<2xi8>
}
