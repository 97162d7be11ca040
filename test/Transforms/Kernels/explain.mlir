// RUN: kin-opt %s --split-input-file --kin-resolve=hardware=x86_64_v4 --kin-insert-checks \
// RUN:   --kin-outline-parallel=explain --verify-diagnostics | FileCheck %s

!item = !kin.nd_item<2>

// An obstacle keeps only its own part of the kernel scalar.
func.func private @external(f32) -> f32
kin.kernel @parts(%item: !item, %x: memref<?x?xf32>) {
  %i = kin.id global %item[0] : !item
  %j = kin.id global %item[1] : !item
  // expected-remark @below {{the loop over work items is vectorized: 16 lanes on x86_64_v4}}
  %a = memref.load %x[%i, %j] : memref<?x?xf32>
  kin.barrier %item : !item
  // expected-remark @below {{the loop over work items is not vectorized: the call of @external cannot be inlined}}
  %b = func.call @external(%a) : (f32) -> f32
  kin.barrier %item : !item
  // expected-remark @below {{the loop over work items is vectorized: 16 lanes on x86_64_v4}}
  memref.store %b, %x[%i, %j] : memref<?x?xf32>
  kin.return
}
// The ids are computed again, so every access is contiguous.
// CHECK-LABEL: func.func private @tiles.parallel
// CHECK-COUNT-2: memref.alloca() {{.*}} : memref<256xf32>
// CHECK-NOT:     {{memref.alloc|gather|scatter|masked}}
// CHECK:         return
func.func @tiles(%n: index, %x: memref<?x?xf32>) {
  %c16 = arith.constant 16 : index
  kin.launch @parts range(%n, %n) local(%c16, %c16) args(%x : memref<?x?xf32>)
  return
}

// -----

!item = !kin.nd_item<2>

kin.kernel @costly(%item: !item, %x: memref<?x?xf32>) {
  %i = kin.id global %item[0] : !item
  %j = kin.id global %item[1] : !item
  kin.barrier %item : !item
  // expected-remark @below {{the loop across rows of work items is vectorized: 8 lanes}}
  // expected-remark @below {{the loop across rows of work items is vectorized: 16 lanes}}
  // expected-remark @below {{the loop over work items is vectorized: 16 lanes}}
  %a = memref.load %x[%i, %j] : memref<?x?xf32>
  %b = math.sin %a : f32
  memref.store %b, %x[%i, %j] : memref<?x?xf32>
  kin.return
}
// Rows of 2 would leave most lanes idle. Rows of an unknown length get both forms.
func.func @short_rows(%n: index, %x: memref<?x?xf32>) {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  kin.launch @costly range(%n, %n) local(%c4, %c2) args(%x : memref<?x?xf32>)
  kin.launch @costly range(%n, %n) local(%c4, %n) args(%x : memref<?x?xf32>)
  return
}

// -----

kin.kernel @first_few(%item: !kin.nd_item<1>, %few: index, %x: memref<?xindex>) {
  %local = kin.id local %item[0] : !kin.nd_item<1>
  %works = arith.cmpi slt, %local, %few : index
  // expected-remark @below {{the loop over work items is vectorized}}
  scf.if %works {
    memref.store %local, %x[%local] : memref<?xindex>
  }
  kin.return
}
// The condition becomes the loop's bound.
// CHECK-LABEL: func.func private @narrowed.parallel
// CHECK:         %[[END:.*]] = arith.minui
// CHECK:         scf.for %{{.*}} to %[[END]] step
func.func @narrowed(%n: index, %few: index, %x: memref<?xindex>) {
  %c256 = arith.constant 256 : index
  kin.launch @first_few range(%n) local(%c256) args(%few, %x : index, memref<?xindex>)
  return
}

// -----

kin.kernel @independent(%item: !kin.nd_item<1>, %x: memref<?xindex>) {
  %i = kin.id global %item[0] : !kin.nd_item<1>
  %local = kin.id local %item[0] : !kin.nd_item<1>
  memref.store %local, %x[%i] : memref<?xindex>
  kin.return
}
// Items that share nothing fill the lanes across their small groups.
func.func @small_groups(%n: index, %x: memref<?xindex>) {
  %c2 = arith.constant 2 : index
  // expected-remark @below {{the loop is vectorized: 16 lanes}}
  kin.launch @independent range(%n) local(%c2) args(%x : memref<?xindex>)
  return
}

// -----

kin.kernel @allocates(%item: !kin.item<1>, %n: index) {
  // expected-note @below {{the obstacle is here}}
  %x = memref.alloc() : memref<4xindex>
  memref.store %n, %x[%n] : memref<4xindex>
  memref.dealloc %x : memref<4xindex>
  kin.return
}
func.func @no_groups(%n: index) {
  // expected-remark @below {{the loop is not vectorized: each lane would need an allocation of its own}}
  kin.launch @allocates range(%n) args(%n : index) on cpu
  return
}

// -----

func.func @waits(%count: memref<i32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{the loop is not vectorized: a loop may be waiting on this atomic}}
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.while : () -> () {
      // expected-note @below {{the obstacle is here}}
      %x = kin.atomic_load %count[] : memref<i32>
      %is_odd = arith.trunci %x : i32 to i1
      scf.condition(%is_odd)
    } do {
      scf.yield
    }
  }
  return
}
