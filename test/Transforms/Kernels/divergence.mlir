// Items that part on the way to a collective. With --check that is an error which
// names an item that misses it; without, each item runs what it would run alone.
// RUN: not kin-run %s --entry=in_branch --check --input='[1, 2, 3, 4, 5, 6]' 2>&1 | FileCheck %s --check-prefix=BRANCH
// RUN: not kin-run %s --entry=in_branch --check --offload=dpu --input='[1, 2, 3, 4, 5, 6]' 2>&1 | FileCheck %s --check-prefix=BRANCH
// RUN: kin-run %s --entry=in_branch --input='[1, 2, 3, 4, 5, 6]' | FileCheck %s --check-prefix=UNCHECKED
// RUN: kin-run %s --entry=in_branch --check --input='[1, 2, 3, 4]' | FileCheck %s --check-prefix=WHOLE
// RUN: not kin-run %s --entry=in_loop --check --input='[3, 3, 3, 3, 2, 2, 1, 2]' 2>&1 | FileCheck %s --check-prefix=TRIPS
// RUN: kin-run %s --entry=in_loop --input='[3, 3, 3, 3, 2, 2, 1, 2]' | FileCheck %s --check-prefix=SUMS
// RUN: not kin-run %s --entry=two_barriers --check --input=true 2>&1 | FileCheck %s --check-prefix=TWO
// RUN: kin-run %s --entry=two_barriers --check --input=false | FileCheck %s --check-prefix=UNREACHED
// RUN: kin-opt %s --kin-resolve --kin-maps-to-loops=check \
// RUN:   | not kin-run --entry=two_barriers --input=true 2>&1 | FileCheck %s --check-prefix=LOOPS

!item = !kin.nd_item<1>
!ints = memref<?xi32>

kin.kernel @add_total(%item: !item, %x: !ints) {
  %c0 = arith.constant 0 : index
  %i = kin.id global %item[0] : !item
  %n = memref.dim %x, %c0 : !ints
  %is_inside = arith.cmpi ult, %i, %n : index
  scf.if %is_inside {
    %own = memref.load %x[%i] : !ints
    // BRANCH: divergence.mlir:[[@LINE+1]]:{{[0-9]+}}: error: a work item does not reach this group operation, but others of its group do (at index 6)
    %total = kin.group_reduce add %own in %item : i32, !item
    memref.store %total, %x[%i] : !ints
  }
  kin.return
}
// UNCHECKED: [10, 10, 10, 10, 11, 11]
// A group may miss it as a whole.
// WHOLE: [10, 10, 10, 10]
func.func @in_branch(%x: !ints) -> !ints {
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  kin.launch @add_total range(%c8) local(%c4) args(%x : !ints)
  return %x : !ints
}

kin.kernel @repeat(%item: !item, %x: !ints) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %i = kin.id global %item[0] : !item
  %trips = memref.load %x[%i] : !ints
  %total = scf.for %k = %zero to %trips step %one iter_args(%sum = %zero) -> i32 : i32 {
    // TRIPS: divergence.mlir:[[@LINE+1]]:5: error: a work item does not reach this barrier, but others of its group do (at index 6)
    kin.barrier %item : !item
    %next = arith.addi %sum, %trips : i32
    scf.yield %next : i32
  }
  memref.store %total, %x[%i] : !ints
  kin.return
}
// SUMS: [9, 9, 9, 9, 4, 4, 1, 4]
func.func @in_loop(%x: !ints) -> !ints {
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  kin.launch @repeat range(%c8) local(%c4) args(%x : !ints)
  return %x : !ints
}

// Items may part around barriers that none of them reaches.
kin.kernel @either(%item: !kin.nd_item<2>, %waits: i1, %x: memref<2x2xindex>) {
  %c7 = arith.constant 7 : index
  %i = kin.id global %item[0] : !kin.nd_item<2>
  %j = kin.id global %item[1] : !kin.nd_item<2>
  %is_upper = arith.cmpi ule, %i, %j : index
  %r = scf.if %is_upper -> index {
    scf.if %waits {
      // TWO: divergence.mlir:[[@LINE+2]]:7: error: a work item does not reach this barrier, {{.*}} (at index 2)
      // LOOPS: error: a work item does not reach this barrier
      kin.barrier %item : !kin.nd_item<2>
    }
    scf.yield %j : index
  } else {
    scf.if %waits {
      kin.barrier %item : !kin.nd_item<2>
    }
    scf.yield %c7 : index
  }
  memref.store %r, %x[%i, %j] : memref<2x2xindex>
  kin.return
}
// UNREACHED: {{\[}}[0, 1], [7, 1]]
func.func @two_barriers(%waits: i1) -> memref<2x2xindex> {
  %c2 = arith.constant 2 : index
  %x = memref.alloc() : memref<2x2xindex>
  kin.launch @either range(%c2, %c2) local(%c2, %c2) args(%waits, %x : i1, memref<2x2xindex>)
  return %x : memref<2x2xindex>
}
