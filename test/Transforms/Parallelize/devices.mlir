// RUN: kin-opt %s --kin-order-device-loops | FileCheck %s

module attributes {kin.hardware = #kin.hardware<spirv>} {
  // If the arrays overlap, the first iteration does all the work.
  // CHECK-LABEL: func.func @copy(
  // CHECK:         scf.parallel (%[[I:.*]]) =
  // CHECK:           %[[END:.*]] = arith.select
  // CHECK:           scf.for %{{.*}} = %[[I]] to
  func.func @copy(%a: memref<?xf32>, %b: memref<?xf32>, %n: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.parallel (%i) = (%c0) to (%n) step (%c1) {
      %x = memref.load %b[%i] : memref<?xf32>
      memref.store %x, %a[%i] : memref<?xf32>
    } {kin.prange = "checked"}
    return
  }

  // CHECK-LABEL: func.func @last(
  // CHECK-NOT:     scf.parallel
  // CHECK:         scf.for
  func.func @last(%a: memref<index>, %n: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.parallel (%i) = (%c0) to (%n) step (%c1) {
      memref.store %i, %a[] : memref<index>
    } {kin.prange = "checked"}
    return
  }
}
