// Barriers in control flow, on every back end that runs here.
// RUN: kin-run %s | FileCheck %s --match-full-lines
// RUN: kin-run %s --check | FileCheck %s --match-full-lines
// RUN: kin-run %s --offload=dpu | FileCheck %s --match-full-lines
// RUN: kin-run %s --offload=spirv | FileCheck %s --match-full-lines
// RUN: kin-opt %s --kin-to-loops | kin-run | FileCheck %s --match-full-lines

!item = !kin.nd_item<1>
!ints = memref<?xi32>
!cell = memref<i32, #gpu.address_space<workgroup>>
!row = memref<?xi32, #gpu.address_space<workgroup>>

// Two loops of two trips hold two barriers, each under a guard of its own.
kin.kernel @guarded(%item: !item, %first: i1, %second: i1, %counters: memref<4x6xi32>, %row: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %i = kin.id global %item[0] : !item
  memref.store %zero, %counters[%row, %i] : memref<4x6xi32>
  scf.for %outer = %c0 to %c2 step %c1 {
    scf.for %inner = %c0 to %c2 step %c1 {
      scf.if %first {
        kin.barrier %item : !item
      }
      scf.if %second {
        kin.barrier %item : !item
      }
      %old = memref.load %counters[%row, %i] : memref<4x6xi32>
      %new = arith.addi %old, %one : i32
      memref.store %new, %counters[%row, %i] : memref<4x6xi32>
    }
  }
  kin.return
}

// The two conditions are the same, and a barrier lies between them.
kin.kernel @leader(%item: !item, %out: memref<3xi32>, %slot: index) {
  %c0 = arith.constant 0 : index
  %ten = arith.constant 10 : i32
  %local = kin.id local %item[0] : !item
  %is_first = arith.cmpi eq, %local, %c0 : index
  %cell = kin.group_memory : !cell
  kin.barrier %item : !item
  scf.if %is_first {
    memref.store %ten, %cell[] : !cell
  }
  kin.barrier %item scope(device) : !item
  scf.if %is_first {
    %x = memref.load %cell[] : !cell
    memref.store %x, %out[%slot] : memref<3xi32>
  }
  kin.return
}

// Each item takes the value of the next. Each call has group memory of its own.
func.func private @rotate(%item: !item, %x: i32) -> i32 attributes {no_inline} {
  %c1 = arith.constant 1 : index
  %local = kin.id local %item[0] : !item
  %size = kin.range local %item[0] : !item
  %row = kin.group_memory(%size) : !row
  kin.barrier %item : !item
  memref.store %x, %row[%local] : !row
  kin.barrier %item : !item
  %after = arith.addi %local, %c1 : index
  %next = arith.remui %after, %size : index
  %y = memref.load %row[%next] : !row
  return %y : i32
}

// The kernel's own branches hold barriers: group g rotates g + 1 times.
kin.kernel @unstructured(%item: !item, %out: !ints) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %i = kin.id global %item[0] : !item
  %group = kin.id group %item[0] : !item
  %start = arith.index_cast %i : index to i32
  cf.br ^again(%group, %start, %item : index, i32, !item)
^again(%left: index, %x: i32, %same_item: !item):
  %y = func.call @rotate(%same_item, %x) : (!item, i32) -> i32
  %done = arith.cmpi eq, %left, %c0 : index
  %fewer = arith.subi %left, %c1 : index
  cf.cond_br %done, ^end, ^again(%fewer, %y, %same_item : index, i32, !item)
^end:
  memref.store %y, %out[%i] : !ints
  kin.return
}

// The items start at different counts, but make the same number of trips.
kin.kernel @staggered(%item: !item, %out: !ints) {
  %c12 = arith.constant 12 : index
  %zero = arith.constant 0 : i32
  %i = kin.id global %item[0] : !item
  %local = kin.id local %item[0] : !item
  %size = kin.range local %item[0] : !item
  %total = scf.for %k = %local to %c12 step %size iter_args(%sum = %zero) -> i32 {
    %own = arith.index_cast %k : index to i32
    %other = func.call @rotate(%item, %own) : (!item, i32) -> i32
    %next = arith.addi %sum, %other : i32
    scf.yield %next : i32
  }
  memref.store %total, %out[%i] : !ints
  kin.return
}

func.func @main() -> (memref<4x6xi32>, memref<3xi32>, !ints, !ints) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %c16 = arith.constant 16 : index

  // CHECK: {{\[}}[4, 4, 4, 4, 4, 4], [4, 4, 4, 4, 4, 4], [4, 4, 4, 4, 4, 4], [4, 4, 4, 4, 4, 4]]
  %counters = memref.alloc() : memref<4x6xi32>
  scf.for %guards = %c0 to %c4 step %c1 {
    %high = arith.shrui %guards, %c1 : index
    %first = arith.index_castui %high : index to i1
    %second = arith.index_castui %guards : index to i1
    kin.launch @guarded range(%c6) local(%c3) args(%first, %second, %counters, %guards : i1, i1, memref<4x6xi32>, index)
  }

  // CHECK-NEXT: [10, 10, 10]
  %tens = memref.alloc() : memref<3xi32>
  scf.for %slot = %c0 to %c3 step %c1 {
    %size = arith.shli %c16, %slot : index
    kin.launch @leader range(%size) local(%size) args(%tens, %slot : memref<3xi32>, index)
  }

  // CHECK-NEXT: [1, 2, 0, 5, 3, 4]
  %rotated = memref.alloc(%c6) : !ints
  kin.launch @unstructured range(%c6) local(%c3) args(%rotated : !ints)

  // CHECK-NEXT: [22, 26, 18, 22, 26, 18]
  %sums = memref.alloc(%c6) : !ints
  kin.launch @staggered range(%c6) local(%c3) args(%sums : !ints)
  return %counters, %tens, %rotated, %sums : memref<4x6xi32>, memref<3xi32>, !ints, !ints
}
