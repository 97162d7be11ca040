// A call of one parallel loop has a work item for each iteration.

// RUN: kin-opt %s --kin-to-gpu | FileCheck %s
// RUN: kin-run %s --input='[[0, 0, 0, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]' \
// RUN:   --input=1 | FileCheck %s --check-prefix=SOME
// RUN: kin-run %s --input='[[5, 6]]' --input=9 | FileCheck %s --check-prefix=NONE
// SOME: {{\[}}[1, 0, 0, 0, 0], [10, 1, 12, 0, 14], [20, 1, 22, 0, 24]]
// NONE: {{\[}}[6, 6]]

// CHECK-LABEL: gpu.func @call_number
// CHECK-NOT: scf.for
// CHECK: gpu.thread_id x
// CHECK-NOT: scf.for
// CHECK: gpu.return
func.func private @number(%a: memref<?x?xi64>, %first: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c10 = arith.constant 10 : index
  %m = memref.dim %a, %c0 : memref<?x?xi64>
  %n = memref.dim %a, %c1 : memref<?x?xi64>
  scf.parallel (%i, %j) = (%first, %c0) to (%m, %n) step (%c1, %c2) {
    %tens = arith.muli %i, %c10 : index
    %both = arith.addi %tens, %j : index
    %value = arith.index_cast %both : index to i64
    memref.store %value, %a[%i, %j] : memref<?x?xi64>
  }
  return
}

// What comes before this loop must happen once.
// CHECK-LABEL: gpu.func @call_count
// CHECK-NOT: gpu.thread_id
// CHECK: gpu.return
func.func private @count(%a: memref<?x?xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i64
  %old = memref.load %a[%c0, %c0] : memref<?x?xi64>
  %new = arith.addi %old, %one : i64
  memref.store %new, %a[%c0, %c0] : memref<?x?xi64>
  %m = memref.dim %a, %c0 : memref<?x?xi64>
  scf.parallel (%i) = (%c1) to (%m) step (%c1) {
    memref.store %new, %a[%i, %c1] : memref<?x?xi64>
  }
  return
}

func.func @main(%a: memref<?x?xi64>, %first: index) -> memref<?x?xi64> {
  kin.dispatch @number(%a, %first) on spirv : (memref<?x?xi64>, index) -> ()
  kin.dispatch @count(%a) on spirv : (memref<?x?xi64>) -> ()
  return %a : memref<?x?xi64>
}
