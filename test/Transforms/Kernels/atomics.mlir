// RUN: kin-run %s --entry=serial | FileCheck %s --match-full-lines --check-prefix=SERIAL
// RUN: kin-run %s --entry=contended --threads=4 | FileCheck %s --match-full-lines --check-prefix=CONTENDED
// RUN: kin-opt %s --kin-to-loops | kin-run --entry=contended --threads=4 | FileCheck %s --match-full-lines --check-prefix=CONTENDED
// RUN: kin-run %s --entry=locked --threads=2 | FileCheck %s --match-full-lines --check-prefix=LOCKED
// RUN: kin-run %s --entry=on_lanes --explain 2>&1 | FileCheck %s --check-prefix=LANES
// RUN: kin-opt %s --kin-to-llvm | FileCheck %s --check-prefix=LLVM --implicit-check-not=gpu.address_space

// Each returns the old element. The view has an offset and a stride.
// SERIAL:      [0, 1.5, -3, -3, -3, 8, -0, -0]
// SERIAL-NEXT: [0, -0, 0]
// LLVM-LABEL: llvm.func @serial
// LLVM:         llvm.store {{.*}} atomic release
// LLVM:         llvm.atomicrmw fadd {{.*}} monotonic
// LLVM:         llvm.cmpxchg {{.*}} acq_rel acquire
// LLVM:         llvm.atomicrmw fmax {{.*}} seq_cst
// LLVM:         llvm.fence acq_rel
// LLVM-NOT:     llvm.fence
// LLVM:         llvm.load {{.*}} atomic acquire
!view = memref<1xf64, strided<[2], offset: 1>>
func.func @serial() -> (vector<8xf64>, memref<3xf64>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f64
  %negative_zero = arith.constant -0.0 : f64
  %first = arith.constant 1.5 : f64
  %factor = arith.constant -2.0 : f64
  %eight = arith.constant 8.0 : f64
  %nan = arith.constant 0x7FF8000000000000 : f64
  %all = memref.alloc() : memref<3xf64>
  linalg.fill ins(%zero : f64) outs(%all : memref<3xf64>)
  %x = memref.subview %all[1] [1] [2] : memref<3xf64> to !view
  kin.atomic_store %zero, %x[%c0] order(release) : !view
  %0 = kin.atomic_rmw add %first, %x[%c0] : !view
  %1 = kin.atomic_rmw mul %factor, %x[%c0] order(acq_rel) : !view
  %2 = kin.atomic_rmw max %nan, %x[%c0] order(seq_cst) : !view
  %3 = kin.atomic_cas %eight, %zero, %x[%c0] : !view
  %4 = kin.atomic_cas %3, %eight, %x[%c0] : !view
  %5 = kin.atomic_rmw exchange %negative_zero, %x[%c0] : !view
  // Bits are compared, so a zero of the other sign is no match.
  %6 = kin.atomic_cas %zero, %eight, %x[%c0] : !view
  kin.fence
  kin.fence order(relaxed)
  %7 = kin.atomic_load %x[%c0] order(acquire) : !view
  %old = vector.from_elements %0, %1, %2, %3, %4, %5, %6, %7 : vector<8xf64>
  return %old, %all : vector<8xf64>, memref<3xf64>
}

kin.kernel @count(%item: !kin.item<1>, %sum: memref<index>, %sign: memref<f32>, %tries: memref<i32>) {
  %i = kin.id global %item[0] : !kin.item<1>
  %minus = arith.constant -1.0 : f32
  %one = arith.constant 1 : i32
  kin.atomic_rmw add %i, %sum[] : memref<index>
  kin.atomic_rmw mul %minus, %sign[] : memref<f32>
  scf.while (%guess = %one) : (i32) -> i32 {
    %next = arith.addi %guess, %one : i32
    %found = kin.atomic_cas %guess, %next, %tries[] : memref<i32>
    %again = arith.cmpi ne, %found, %guess : i32
    scf.condition(%again) %found : i32
  } do {
  ^bb0(%found: i32):
    scf.yield %found : i32
  }
  kin.return
}
memref.global "private" @sum : memref<index> = dense<0>
memref.global "private" @sign : memref<f32> = dense<2.0>
memref.global "private" @tries : memref<i32> = dense<0>
// CONTENDED:      5000050000
// CONTENDED-NEXT: -2
// CONTENDED-NEXT: 100001
func.func @contended() -> (memref<index>, memref<f32>, memref<i32>) {
  %n = arith.constant 100001 : index
  %sum = memref.get_global @sum : memref<index>
  %sign = memref.get_global @sign : memref<f32>
  %tries = memref.get_global @tries : memref<i32>
  kin.launch @count range(%n) args(%sum, %sign, %tries : memref<index>, memref<f32>, memref<i32>)
  return %sum, %sign, %tries : memref<index>, memref<f32>, memref<i32>
}

// Lanes in lockstep would never let go of this lock.
// LOCKED: 332833500
func.func @locked() -> memref<index> {
  %free = arith.constant 0 : i32
  %held = arith.constant 1 : i32
  %sum = memref.get_global @sum : memref<index>
  %lock = memref.get_global @tries : memref<i32>
  scf.forall (%i) in (1000) {
    scf.while : () -> () {
      %old = kin.atomic_cas %free, %held, %lock[] order(acquire) : memref<i32>
      %waits = arith.cmpi ne, %old, %free : i32
      scf.condition(%waits)
    } do {
      scf.yield
    }
    %x = arith.index_cast %i : index to i64
    %real = arith.sitofp %x : i64 to f64
    %two = arith.constant 2.0 : f64
    %power = math.powf %real, %two : f64
    %rounded = math.roundeven %power : f64
    %y = arith.fptosi %rounded : f64 to i64
    %square = arith.index_cast %y : i64 to index
    %before = memref.load %sum[] : memref<index>
    %after = arith.addi %before, %square : index
    memref.store %after, %sum[] : memref<index>
    kin.atomic_store %free, %lock[] order(release) : memref<i32>
  }
  return %sum : memref<index>
}

// Items whose root is odd draw a ticket, and put that root in its place. Their
// atomics collide in every vector.
!cell = memref<i32, #gpu.address_space<workgroup>>
kin.kernel @compact(%item: !kin.nd_item<1>, %roots: memref<20xf32>, %sum: memref<f32>) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %i = kin.id local %item[0] : !kin.nd_item<1>
  %next = kin.group_memory : !cell
  kin.atomic_store %zero, %next[] : !cell
  kin.barrier %item : !kin.nd_item<1>
  %x = arith.index_cast %i : index to i32
  %real = arith.sitofp %x : i32 to f32
  // LANES: remark: the loop over work items is vectorized
  // LANES-NOT: is not vectorized
  %exact = math.sqrt %real : f32
  %root = math.floor %exact : f32
  %whole = arith.fptosi %root : f32 to i32
  %is_odd = arith.trunci %whole : i32 to i1
  scf.if %is_odd {
    %ticket = memref.atomic_rmw addi %one, %next[] : (i32, !cell) -> i32
    %place = arith.index_cast %ticket : i32 to index
    memref.store %root, %roots[%place] : memref<20xf32>
    kin.fence
    memref.generic_atomic_rmw %sum[] : memref<f32> {
    ^bb0(%old: f32):
      %new = arith.addf %old, %root : f32
      memref.atomic_yield %new : f32
    }
  }
  kin.return
}
// LANES:      [1, 1, 1, 3, 3, 3, 3, 3, 3, 3, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5]
// LANES-NEXT: 76
// Only the atomic on the argument takes a lock.
// LLVM-LABEL: llvm.func internal @on_lanes.parallel
// LLVM-NOT:     llvm.atomicrmw
// LLVM:         llvm.cmpxchg
func.func @on_lanes() -> (memref<20xf32>, memref<f32>) {
  %n = arith.constant 35 : index
  %roots = memref.alloc() : memref<20xf32>
  %sum = memref.get_global @sign : memref<f32>
  kin.launch @compact range(%n) local(%n) args(%roots, %sum : memref<20xf32>, memref<f32>)
  return %roots, %sum : memref<20xf32>, memref<f32>
}
