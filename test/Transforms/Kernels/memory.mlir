// Group memory, private arrays and values that cross barriers.
// RUN: kin-run %s | FileCheck %s --match-full-lines
// RUN: kin-run %s --check --offload=dpu | FileCheck %s --match-full-lines
// RUN: kin-opt %s --kin-to-parallel | kin-run | FileCheck %s --match-full-lines
// RUN: kin-opt %s --kin-to-loops | kin-run | FileCheck %s --match-full-lines
// RUN: kin-opt %s --kin-to-parallel | FileCheck %s --check-prefix=GONE \
// RUN:   --implicit-check-not=address_space --implicit-check-not=nd_item --implicit-check-not=kin.specialize

!item = !kin.nd_item<1>
!c = complex<f64>
#group = #gpu.address_space<workgroup>

// GONE: func.func private @reverse{{.*}}(%{{.*}}: memref<?xcomplex<f64>>)
func.func private @reverse(%x: memref<?x!c, #group>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?x!c, #group>
  %half = arith.shrui %n, %c1 : index
  %last = arith.subi %n, %c1 : index
  scf.for %i = %c0 to %half step %c1 {
    %j = arith.subi %last, %i : index
    %a = memref.load %x[%i] : memref<?x!c, #group>
    %b = memref.load %x[%j] : memref<?x!c, #group>
    memref.store %a, %x[%j] : memref<?x!c, #group>
    memref.store %b, %x[%i] : memref<?x!c, #group>
  }
  return
}
func.func private @bytes_for(%n: index) -> index attributes {no_inline} {
  %c16 = arith.constant 16 : index
  %bytes = arith.muli %n, %c16 : index
  return %bytes : index
}

// Bytes are viewed as complex numbers, and passed to a function that stays a call.
kin.kernel @viewed(%item: !item, %out: memref<6x!c>) {
  %c0 = arith.constant 0 : index
  %i = kin.id global %item[0] : !item
  %local = kin.id local %item[0] : !item
  %size = kin.range local %item[0] : !item
  %length = func.call @bytes_for(%size) : (index) -> index
  %bytes = kin.group_memory(%length) : memref<?xi8, #group>
  %row = memref.view %bytes[%c0][%size] : memref<?xi8, #group> to memref<?x!c, #group>
  %number = arith.index_cast %i : index to i32
  %real = arith.sitofp %number : i32 to f64
  %one = arith.constant 1.0 : f64
  %z = complex.create %real, %one : !c
  memref.store %z, %row[%local] : memref<?x!c, #group>
  kin.barrier %item : !item
  %is_first = arith.cmpi eq, %local, %c0 : index
  scf.if %is_first {
    func.call @reverse(%row) : (memref<?x!c, #group>) -> ()
  }
  kin.barrier %item : !item
  %w = memref.load %row[%local] : memref<?x!c, #group>
  %product = complex.mul %z, %w : !c
  memref.store %product, %out[%i] : memref<6x!c>
  kin.return
}
kin.specialize @viewed on cpu : (memref<6x!c>)

func.func private @double(%x: memref<2xindex>, %y: memref<2xindex>) attributes {no_inline} {
  affine.for %k = 0 to 2 {
    %v = affine.load %x[%k] : memref<2xindex>
    %twice = arith.addi %v, %v : index
    affine.store %twice, %y[1 - %k] : memref<2xindex>
  }
  return
}

// Private arrays trade places around a barrier, and a view and a vector cross it.
kin.kernel @traded(%item: !item, %out: memref<6x2xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %i = kin.id global %item[0] : !item
  %row = memref.subview %out[%i, 0] [1, 2] [1, 1] : memref<6x2xindex> to memref<2xindex, strided<[1], offset: ?>>
  %a = memref.alloca() : memref<2xindex>
  %b = memref.alloca() : memref<2xindex>
  %pair = vector.from_elements %i, %c1 : vector<2xindex>
  kin.barrier %item : !item
  vector.store %pair, %a[%c0] : memref<2xindex>, vector<2xindex>
  %result, %spare = affine.for %k = 0 to 3 iter_args(%old = %a, %new = %b) -> (memref<2xindex>, memref<2xindex>) {
    func.call @double(%old, %new) : (memref<2xindex>, memref<2xindex>) -> ()
    kin.barrier %item : !item
    affine.yield %new, %old : memref<2xindex>, memref<2xindex>
  }
  memref.copy %result, %row : memref<2xindex> to memref<2xindex, strided<[1], offset: ?>>
  kin.return
}

// Each of these arrays is larger than a thread's stack.
kin.kernel @large(%item: !item, %n: index, %out: memref<6xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %i = kin.id global %item[0] : !item
  %local = kin.id local %item[0] : !item
  %fixed = kin.group_memory : memref<4000000xindex, #group>
  %sized = kin.group_memory(%n) : memref<?xindex, #group>
  %own = memref.alloca() : memref<4000000xindex>
  %length = memref.dim %sized, %c0 : memref<?xindex, #group>
  %same = kin.group_memory(%length) : memref<?xindex, #group>
  %last = arith.subi %n, %c1 : index
  %far = arith.subi %last, %local : index
  memref.store %i, %fixed[%far] : memref<4000000xindex, #group>
  memref.store %far, %sized[%far] : memref<?xindex, #group>
  memref.store %local, %same[%far] : memref<?xindex, #group>
  memref.store %i, %own[%far] : memref<4000000xindex>
  kin.barrier %item : !item
  %0 = memref.load %fixed[%last] : memref<4000000xindex, #group>
  %1 = memref.load %sized[%far] : memref<?xindex, #group>
  %2 = memref.load %same[%far] : memref<?xindex, #group>
  %3 = memref.load %own[%far] : memref<4000000xindex>
  %4 = arith.addi %0, %1 : index
  %5 = arith.addi %2, %3 : index
  %6 = arith.addi %4, %5 : index
  memref.store %6, %out[%i] : memref<6xindex>
  kin.return
}

// A work item runs a parallel loop of its own in order.
kin.kernel @nested(%item: !item, %out: memref<6xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %i = kin.id global %item[0] : !item
  %sum = scf.parallel (%k) = (%c0) to (%i) step (%c1) init(%c1) -> index {
    scf.reduce(%k : index) {
    ^bb0(%x: index, %y: index):
      %z = arith.addi %x, %y : index
      scf.reduce.return %z : index
    }
  }
  %total = scf.execute_region -> index {
    %before = kin.group_scan add %sum in %item : index, !item
    scf.yield %before : index
  }
  memref.store %total, %out[%i] : memref<6xindex>
  kin.return
}

// With nothing to share, items are numbered without being run in groups.
kin.kernel @numbered(%item: !item, %out: memref<6xindex>) {
  %i = kin.id global %item[0] : !item
  %local = kin.id local %item[0] : !item
  %group = kin.id group %item[0] : !item
  %groups = kin.range group %item[0] : !item
  %start = arith.muli %local, %groups : index
  %number = arith.addi %start, %group : index
  memref.store %number, %out[%i] : memref<6xindex>
  kin.return
}

func.func @main() -> (memref<6x!c>, memref<6x2xindex>, memref<6xindex>, memref<6xindex>, memref<6xindex>) {
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  // CHECK: [-1+2j, 0+2j, -1+2j, 14+8j, 15+8j, 14+8j]
  %products = memref.alloc() : memref<6x!c>
  kin.launch @viewed range(%c6) local(%c3) args(%products : memref<6x!c>)

  // CHECK-NEXT: {{\[}}[8, 0], [8, 8], [8, 16], [8, 24], [8, 32], [8, 40]]
  %pairs = memref.alloc() : memref<6x2xindex>
  kin.launch @traded range(%c6) local(%c3) args(%pairs : memref<6x2xindex>)

  // CHECK-NEXT: [3999999, 4000000, 4000001, 4000005, 4000006, 4000007]
  %n = arith.constant 4000000 : index
  %sums = memref.alloc() : memref<6xindex>
  kin.launch @large range(%c6) local(%c3) args(%n, %sums : index, memref<6xindex>)

  // CHECK-NEXT: [1, 2, 4, 4, 11, 22]
  %totals = memref.alloc() : memref<6xindex>
  kin.launch @nested range(%c6) local(%c3) args(%totals : memref<6xindex>)

  // CHECK-NEXT: [0, 2, 4, 1, 3, 5]
  %numbers = memref.alloc() : memref<6xindex>
  kin.launch @numbered range(%c6) local(%c3) args(%numbers : memref<6xindex>)
  return %products, %pairs, %sums, %totals, %numbers : memref<6x!c>, memref<6x2xindex>, memref<6xindex>, memref<6xindex>, memref<6xindex>
}
