// A total may pass through the variables of an inner loop, wherever it stands among them.
// RUN: kin-opt %s --kin-to-parallel=explain=true -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: kin-run %s --input=3000 | FileCheck %s --match-full-lines

// CHECK:      20236502250000
// CHECK-NEXT: 4498500

func.func @main(%n: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index

  // REMARK: :[[#@LINE+1]]:{{.*}} the loop runs on threads when it is large
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %c0) -> index {
    %row = scf.for %j = %c0 to %n step %c1 iter_args(%inner = %outer) -> index {
      %term = arith.muli %i, %j : index
      %next = arith.addi %inner, %term : index
      scf.yield %next : index
    }
    scf.yield %row : index
  }

  // The inner loop drops the total, so only the last row counts.
  // REMARK: :[[#@LINE+1]]:{{.*}} the loop stays on one thread
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %c0) -> index {
    %row:2 = scf.for %j = %c0 to %n step %c1 iter_args(%inner = %outer, %own = %c0) -> (index, index) {
      %next = arith.addi %own, %j : index
      scf.yield %next, %next : index, index
    }
    scf.yield %row#0 : index
  }
  return %sum, %last : index, index
}
