// A failure names the lowest work item, whichever thread, group or lane meets it.
// RUN: not kin-run %s --entry=across_groups --input=8 --threads=1 2>&1 | FileCheck %s --check-prefix=LOWEST
// RUN: not kin-run %s --entry=across_groups --input=8 --threads=2 2>&1 | FileCheck %s --check-prefix=LOWEST
// RUN: not kin-run %s --entry=across_groups --input=1 --threads=16 2>&1 | FileCheck %s --check-prefix=LOWEST
// RUN: not kin-run %s --entry=in_callee --threads=3 2>&1 | FileCheck %s --check-prefix=CALLEE
// RUN: not kin-run %s --entry=bounds --check --input=8 --input=4 --input=3 2>&1 | FileCheck %s --check-prefix=BOUNDS
// RUN: not kin-run %s --entry=bounds --input=8 --input=4 --input=-1 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// RUN: not kin-run %s --entry=bounds --input=8 --input=4 --input=0 2>&1 | FileCheck %s --check-prefix=ZERO
// RUN: not kin-run %s --entry=bounds --input=8 --input=3 --input=1 2>&1 | FileCheck %s --check-prefix=MULTIPLE
// RUN: kin-opt %s --kin-to-loops | not kin-run --entry=bounds --input=8 --input=0 --input=1 2>&1 | FileCheck %s --check-prefix=LOOPS
// RUN: kin-run %s --entry=bounds --input=0 --input=4 --input=0 | FileCheck %s --check-prefix=EMPTY
// RUN: not kin-run %s --entry=huge --input=4611686018427387904 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: not kin-run %s --entry=huge --input=72057594037927936 2>&1 | FileCheck %s --check-prefix=MEMORY
// RUN: not kin-run %s --entry=broadcast --input=4 2>&1 | FileCheck %s --check-prefix=SOURCE

!item = !kin.nd_item<2>

// Item (35, 2) is in an earlier group than item (33, 500), but is the higher.
func.func private @is_fine(%i: index, %j: index) -> i1 {
  %c512 = arith.constant 512 : index
  %start = arith.muli %i, %c512 : index
  %number = arith.addi %start, %j : index
  %lowest = arith.constant 17396 : index
  %higher = arith.constant 17922 : index
  %above = arith.cmpi slt, %number, %higher : index
  %other = arith.cmpi ne, %number, %lowest : index
  %fine = arith.andi %above, %other : i1
  return %fine : i1
}

kin.kernel @fails(%item: !item) {
  %i = kin.id global %item[0] : !item
  %j = kin.id global %item[1] : !item
  kin.barrier %item : !item
  %fine = func.call @is_fine(%i, %j) : (index, index) -> i1
  // LOWEST: failures.mlir:[[@LINE+1]]:3: error: at 33, 500 (at index 17396)
  kin.check range %fine, "at {0}, {1}"(%i, %j : index, index)
  kin.return
}
func.func @across_groups(%width: index) {
  %c8 = arith.constant 8 : index
  %c512 = arith.constant 512 : index
  kin.launch @fails range(%c512, %c512) local(%c8, %width) on cpu
  return
}

func.func private @require(%fine: i1) attributes {no_inline} {
  // CALLEE: failures.mlir:[[@LINE+1]]:3: error: required (at index 17396)
  cf.assert %fine, "required"
  return
}
kin.kernel @calls(%item: !item) {
  %i = kin.id global %item[0] : !item
  %j = kin.id global %item[1] : !item
  kin.barrier %item : !item
  %fine = func.call @is_fine(%i, %j) : (index, index) -> i1
  func.call @require(%fine) : (i1) -> ()
  kin.return
}
func.func @in_callee() {
  %c8 = arith.constant 8 : index
  %c512 = arith.constant 512 : index
  kin.launch @calls range(%c512, %c512) local(%c8, %c8) on cpu
  return
}

!row = memref<?xindex, #gpu.address_space<workgroup>>
kin.kernel @fill(%item: !kin.nd_item<1>, %total: index, %parts: index) {
  %local = kin.id local %item[0] : !kin.nd_item<1>
  // ZERO: failures.mlir:[[@LINE+1]]:{{[0-9]+}}: error: integer division by zero{{$}}
  %size = arith.divsi %total, %parts : index
  // NEGATIVE: failures.mlir:[[@LINE+3]]:{{[0-9]+}}: error: cannot allocate an array with the negative size -8
  // OVERFLOW: failures.mlir:[[@LINE+2]]:{{[0-9]+}}: error: cannot allocate an array whose size in bytes overflows
  // MEMORY: failures.mlir:[[@LINE+1]]:{{[0-9]+}}: error: out of memory
  %row = kin.group_memory(%size) : !row
  // BOUNDS: failures.mlir:[[@LINE+1]]:3: error: index 2 is out of bounds for dimension 0 of size 2 (at index 2)
  memref.store %local, %row[%local] : !row
  kin.barrier %item : !kin.nd_item<1>
  %other = arith.subi %size, %local : index
  %half = arith.shrui %other, %parts : index
  %x = memref.load %row[%half] : !row
  %is_small = arith.cmpi ne, %x, %total : index
  cf.assert %is_small, "too large"
  kin.return
}
// An empty range does nothing, and has no group memory.
// EMPTY: {{^}}0
func.func @bounds(%n: index, %local: index, %parts: index) -> index {
  // MULTIPLE: failures.mlir:[[@LINE+2]]:3: error: the range 8 in dimension 0 is not a multiple of the local size 3
  // LOOPS: error: the local size in dimension 0 must be positive{{$}}
  kin.launch @fill range(%n) local(%local) args(%n, %parts : index, index) on cpu
  return %n : index
}
func.func @huge(%size: index) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  kin.launch @fill range(%c4) local(%c4) args(%size, %c1 : index, index) on cpu
  return
}

kin.kernel @take(%item: !kin.nd_item<1>, %source: index) {
  // SOURCE: failures.mlir:[[@LINE+1]]:{{[0-9]+}}: error: cannot broadcast from the local id 4 in dimension 0, where the local size is 4 (at index 0)
  %x = kin.group_broadcast %source from %item[%source] : index, !kin.nd_item<1>
  kin.return
}
func.func @broadcast(%source: index) {
  %c4 = arith.constant 4 : index
  kin.launch @take range(%c4) local(%c4) args(%source : index) on dpu
  return
}
