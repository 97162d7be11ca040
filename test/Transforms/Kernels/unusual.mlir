// Unusual types, layouts and control flow.
// RUN: kin-run %s | FileCheck %s --match-full-lines
// RUN: kin-run %s --hardware=cpu --check | FileCheck %s --match-full-lines
// RUN: kin-opt %s --kin-to-loops | kin-run | FileCheck %s --match-full-lines

!item = !kin.nd_item<1>
!four = memref<4xindex>

// Zeros keep their sign, a NaN loses to a number, and narrow types wrap.
kin.kernel @special(%item: !item, %floats: memref<4x4xf16>, %bytes: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %i = kin.id local %item[0] : !item
  %zero = arith.constant -0.0 : f16
  %nan = arith.constant 0x7E00 : f16
  %byte = arith.index_cast %i : index to i8
  %real = arith.sitofp %byte : i8 to f16
  %is_first = arith.cmpi eq, %i, %c0 : index
  %mixed = arith.select %is_first, %nan, %real : f16
  %0 = kin.group_reduce add %zero in %item : f16, !item
  %1 = kin.group_reduce min %nan in %item : f16, !item
  %2 = kin.group_reduce min %mixed in %item : f16, !item
  %3 = kin.group_scan exclusive max %real in %item : f16, !item
  memref.store %0, %floats[%c0, %i] : memref<4x4xf16>
  memref.store %1, %floats[%c1, %i] : memref<4x4xf16>
  memref.store %2, %floats[%c2, %i] : memref<4x4xf16>
  memref.store %3, %floats[%c3, %i] : memref<4x4xf16>
  %hundred = arith.constant 100 : i8
  %sum = kin.group_scan add %hundred in %item : i8, !item
  %any = kin.group_reduce or %is_first in %item : i1, !item
  %kept = arith.select %any, %sum, %byte : i8
  memref.store %kept, %bytes[%i] : memref<4xi8>
  kin.return
}

// One loop's result bounds the next, and neither is known to be uniform.
kin.kernel @chained(%item: !item, %x: !four) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %i = kin.id local %item[0] : !item
  %trips = scf.for %k = %i to %c8 step %c4 iter_args(%count = %c0) -> index {
    kin.barrier %item : !item
    %next = arith.addi %count, %c1 : index
    scf.yield %next : index
  }
  %total = scf.for %k = %c0 to %trips step %c1 iter_args(%own = %i) -> index {
    %next = kin.group_scan add %own in %item : index, !item
    scf.yield %next : index
  }
  memref.store %total, %x[%i] : !four
  kin.return
}

// A group may return before a barrier, and an item after the last. The device
// functions are recursive, or public.
func.func private @factorial(%n: index) -> index {
  %c1 = arith.constant 1 : index
  %is_small = arith.cmpi sle, %n, %c1 : index
  %result = scf.if %is_small -> index {
    scf.yield %c1 : index
  } else {
    %fewer = arith.subi %n, %c1 : index
    %rest = func.call @factorial(%fewer) : (index) -> index
    %product = arith.muli %n, %rest : index
    scf.yield %product : index
  }
  return %result : index
}
func.func @position(%item: !item) -> index {
  %i = kin.id global %item[0] : !item
  return %i : index
}
!reversed = memref<4xindex, strided<[-1], offset: 3>>
kin.kernel @early(%item: !item, %x: !reversed) {
  %c0 = arith.constant 0 : index
  %i = func.call @position(%item) : (!item) -> index
  %group = kin.id group %item[0] : !item
  %local = kin.id local %item[0] : !item
  memref.store %c0, %x[%i] : !reversed
  %skips = arith.cmpi eq, %group, %c0 : index
  cf.cond_br %skips, ^leave, ^work
^leave:
  kin.return
^work:
  %own = func.call @factorial(%i) : (index) -> index
  %sum = kin.group_reduce add %own in %item : index, !item
  %is_first = arith.cmpi eq, %local, %c0 : index
  cf.cond_br %is_first, ^write, ^end
^write:
  memref.store %sum, %x[%i] : !reversed
  kin.return
^end:
  kin.return
}

// A kernel may hold a map, and be launched from a parallel loop.
kin.kernel @mapping(%item: !item, %x: memref<2x2x2xindex>, %plane: index) {
  %i = kin.id global %item[0] : !item
  %own = memref.alloca() : memref<2xindex>
  linalg.fill ins(%plane : index) outs(%own : memref<2xindex>)
  kin.barrier %item : !item
  %row = memref.subview %x[%plane, %i, 0] [1, 1, 2] [1, 1, 1] : memref<2x2x2xindex> to memref<2xindex, strided<[1], offset: ?>>
  kin.map "arith.subi" ins(%own, %i : memref<2xindex>, index) outs(%row : memref<2xindex, strided<[1], offset: ?>>)
  kin.return
}

// Every dimension but the middle one has a single item.
kin.kernel @thin(%item: !kin.nd_item<3>, %x: !four) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %i = kin.id global %item[1] : !kin.nd_item<3>
  %nothing = memref.alloca() : memref<0xindex>
  %third = kin.group_broadcast %i from %item[%c0, %c2, %c0] : index, !kin.nd_item<3>
  %none = memref.dim %nothing, %c0 : memref<0xindex>
  %product = arith.muli %i, %third : index
  %sum = arith.addi %product, %none : index
  memref.store %sum, %x[%i] : !four
  kin.return
}

func.func @main() -> (memref<4x4xf16>, memref<4xi8>, !four, !four, memref<2x2x2xindex>, !four) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  // CHECK:      {{\[}}[-0, -0, -0, -0], [nan, nan, nan, nan], [1, 1, 1, 1], [-inf, 0, 1, 2]]
  // CHECK-NEXT: [100, -56, 44, -112]
  %floats = memref.alloc() : memref<4x4xf16>
  %bytes = memref.alloc() : memref<4xi8>
  kin.launch @special range(%c4) local(%c4) args(%floats, %bytes : memref<4x4xf16>, memref<4xi8>)

  // CHECK-NEXT: [0, 1, 4, 10]
  %scanned = memref.alloc() : !four
  kin.launch @chained range(%c4) local(%c4) args(%scanned : !four)

  // CHECK-NEXT: [0, 8, 0, 0]
  %sums = memref.alloc() : !four
  %reversed = memref.reinterpret_cast %sums to offset: [3], sizes: [4], strides: [-1] : !four to !reversed
  kin.launch @early range(%c4) local(%c2) args(%reversed : !reversed)

  // CHECK-NEXT: {{\[\[}}[0, 0], [-1, -1]], {{\[}}[1, 1], [0, 0]]]
  %cube = memref.alloc() : memref<2x2x2xindex>
  scf.forall (%plane) in (2) {
    kin.launch @mapping range(%c2) local(%c2) args(%cube, %plane : memref<2x2x2xindex>, index)
  }

  // CHECK-NEXT: [0, 2, 4, 6]
  %doubled = memref.alloc() : !four
  kin.launch @thin range(%c1, %c4, %c1) local(%c1, %c4, %c1) args(%doubled : !four)
  return %floats, %bytes, %scanned, %sums, %cube, %doubled
      : memref<4x4xf16>, memref<4xi8>, !four, !four, memref<2x2x2xindex>, !four
}
