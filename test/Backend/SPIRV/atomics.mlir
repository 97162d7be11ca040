// RUN: %python %S/Inputs/atomics.py %t/kinds

// RUN: kin-run %s --dump=%t/orders | FileCheck %s --match-full-lines
// RUN: %if !emulated %{ spirv-dis %t/orders/*.spv | FileCheck %s --check-prefix=SPV %}

// Of 4096 items, one wins the compare-and-swap and one finds the first value in
// the exchange. Each sees what it stored.
// CHECK: [1, 1, 4096, 4096]

// The scope is 1 for the device and 2 for the group. The order is in the low
// bits of 768: 2 to acquire, 4 to release, 8 for both and 16 for seq_cst.
// SPV: OpAtomicCompareExchange %ulong %{{.*}} %uint_1 %uint_776 %uint_770
// SPV: OpAtomicExchange %uint %{{.*}} %uint_1 %uint_784
// SPV: OpAtomicStore %{{.*}} %uint_2 %uint_772
// SPV: OpMemoryBarrier %uint_2 %uint_784
// SPV: OpMemoryBarrier %uint_1 %uint_772
// SPV: OpAtomicLoad %uint %{{.*}} %uint_1 %uint_770

!counts = memref<4xi32>

func.func private @count(%counts: !counts, %slot: index, %holds: i1) {
  %one = arith.extui %holds : i1 to i32
  %old = kin.atomic_rmw add %one, %counts[%slot] : !counts
  return
}

kin.kernel @race(%item: !kin.item<1>, %owner: memref<f64>, %token: memref<f32>,
                 %cells: memref<4096xi32>, %counts: !counts) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %i = kin.id global %item[0] : !kin.item<1>
  %me = arith.index_cast %i : index to i32

  %free = arith.constant -1.0 : f64
  %name = arith.sitofp %me : i32 to f64
  %was = kin.atomic_cas %free, %name, %owner[] order(acq_rel) : memref<f64>
  %won = arith.cmpf oeq, %was, %free : f64
  func.call @count(%counts, %c0, %won) : (!counts, index, i1) -> ()

  %fresh = arith.constant -1.0 : f32
  %mark = arith.sitofp %me : i32 to f32
  %held = kin.atomic_rmw exchange %mark, %token[] order(seq_cst) : memref<f32>
  %first = arith.cmpf oeq, %held, %fresh : f32
  func.call @count(%counts, %c1, %first) : (!counts, index, i1) -> ()

  kin.atomic_store %me, %cells[%i] order(release) scope(group) : memref<4096xi32>
  kin.fence order(seq_cst) scope(group)
  kin.fence order(release) scope(system)
  %seen = kin.atomic_load %cells[%i] order(acquire) : memref<4096xi32>
  %kept = arith.cmpi eq, %seen, %me : i32
  func.call @count(%counts, %c2, %kept) : (!counts, index, i1) -> ()

  // A private array needs no atomic, and may not have one.
  %own = memref.alloca() : !counts
  %slot = arith.andi %i, %c3 : index
  memref.store %me, %own[%slot] : !counts
  %old = kin.atomic_rmw add %me, %own[%slot] : !counts
  %new = memref.load %own[%slot] : !counts
  %twice = arith.addi %old, %me : i32
  %added = arith.cmpi eq, %new, %twice : i32
  func.call @count(%counts, %c3, %added) : (!counts, index, i1) -> ()
  kin.return
}

func.func @main() -> !counts {
  %items = arith.constant 4096 : index
  %zero = arith.constant 0 : i32
  %free = arith.constant -1.0 : f64
  %fresh = arith.constant -1.0 : f32
  %owner = memref.alloca() : memref<f64>
  %token = memref.alloca() : memref<f32>
  %cells = memref.alloca() : memref<4096xi32>
  %counts = memref.alloc() : !counts
  memref.store %free, %owner[] : memref<f64>
  memref.store %fresh, %token[] : memref<f32>
  linalg.fill ins(%zero : i32) outs(%counts : !counts)
  kin.launch @race range(%items)
      args(%owner, %token, %cells, %counts : memref<f64>, memref<f32>, memref<4096xi32>, !counts)
      on spirv
  return %counts : !counts
}
