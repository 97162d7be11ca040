// RUN: kin-opt %s --kin-insert-polls | FileCheck %s

// CHECK-LABEL: func.func @tight(
// CHECK:         scf.while
// CHECK:           scf.for
// CHECK-NEXT:        memref.store
// CHECK-NEXT:      }
// CHECK-NEXT:      llvm.load volatile
// CHECK:           llvm.call @kin_poll()
func.func @tight(%a: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    memref.store %i, %a[%i] : memref<?xindex>
  }
  return
}

// CHECK-LABEL: func.func @short(
// CHECK-NOT:     kin_poll
func.func @short(%a: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %end = arith.minsi %n, %c8 : index
  scf.for %i = %c0 to %end step %c1 {
    memref.store %i, %a[%i] : memref<?xindex>
  }
  return
}

// CHECK-LABEL: func.func @branches(
// CHECK:         llvm.call @kin_poll()
// CHECK:         cf.br
func.func @branches() {
  cf.br ^again
^again:
  cf.br ^again
}

// CHECK-LABEL: func.func @recursive(
// CHECK:         llvm.call @kin_poll()
// CHECK:         call @recursive
func.func @recursive() {
  call @recursive() : () -> ()
  return
}
