// RUN: kin-opt %s --kin-assign-hardware=hardware=x86_64_v3 --kin-schedule-loops | FileCheck %s

// CHECK-LABEL: func.func @columns_first(
// CHECK-SAME:    %[[ROWS:.*]]: index, %[[COLUMNS:.*]]: index, %[[A:.*]]: memref
// CHECK:         scf.parallel (%[[I:.*]], %[[J:.*]]) = ({{.*}}) to (%[[ROWS]], %[[COLUMNS]])
// CHECK-NEXT:      memref.store %[[I]], %[[A]][%[[I]], %[[J]]]
func.func @columns_first(%rows: index, %columns: index, %a: memref<?x?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%j, %i) = (%c0, %c0) to (%columns, %rows) step (%c1, %c1) {
    memref.store %i, %a[%i, %j] : memref<?x?xindex>
  }
  return
}

// CHECK-LABEL: func.func @may_fail(
// CHECK:         scf.parallel (%[[J:.*]], %[[I:.*]]) =
// CHECK:           memref.store %[[I]], %{{.*}}[%[[I]], %[[J]]]
func.func @may_fail(%n: index, %a: memref<?x?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%j, %i) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    %differs = arith.cmpi ne, %i, %j : index
    kin.check assertion %differs, "no"
    memref.store %i, %a[%i, %j] : memref<?x?xindex>
  }
  return
}
