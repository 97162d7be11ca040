// A value that is kept across a barrier stays each work item's own. Left alone,
// PoCL 7.1 gets the first of these wrong, and Intel's runtime the second.

// RUN: kin-run %s --entry=reversed --input='[1, 2, 3, 4, 5]' \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=REVERSED
// RUN: kin-run %s --entry=negated --input='[1, 2, 3, 4, 5]' \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=NEGATED
// REVERSED: [5, 4, 3, 2, 1]
// NEGATED: [-1, -2, -3, -4, -5]

!item = !kin.nd_item<1>
!row = memref<5xf32>
!shared = memref<5xf32, #gpu.address_space<workgroup>>

kin.kernel @reverse(%item: !item, %a: !row) {
  %c4 = arith.constant 4 : index
  %i = kin.id local %item[0] : !item
  %opposite = arith.subi %c4, %i : index
  %shared = kin.group_memory : !shared
  %own = memref.load %a[%i] : !row
  memref.store %own, %shared[%i] : !shared
  kin.barrier %item : !item
  %other = memref.load %shared[%opposite] : !shared
  kin.barrier %item : !item
  memref.store %other, %shared[%i] : !shared
  kin.barrier %item : !item
  %last = memref.load %shared[%i] : !shared
  memref.store %last, %a[%i] : !row
  kin.return
}

kin.kernel @negate(%item: !item, %a: !row) {
  %i = kin.id local %item[0] : !item
  %x = memref.load %a[%i] : !row
  %y = arith.negf %x : f32
  kin.barrier %item : !item
  memref.store %y, %a[%i] : !row
  kin.return
}

func.func @reversed(%a: !row) -> !row {
  %c5 = arith.constant 5 : index
  kin.launch @reverse range(%c5) local(%c5) args(%a : !row) on spirv
  return %a : !row
}

func.func @negated(%a: !row) -> !row {
  %c5 = arith.constant 5 : index
  kin.launch @negate range(%c5) local(%c5) args(%a : !row) on spirv
  return %a : !row
}
