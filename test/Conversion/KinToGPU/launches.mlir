// RUN: kin-opt %s --split-input-file --kin-to-gpu -o %t.mlir
// RUN: FileCheck %s --input-file=%t.mlir --implicit-check-not=kin.launch --implicit-check-not=kin.id --implicit-check-not=kin.specialize
// RUN: kin-opt %t.mlir --split-input-file --kin-to-gpu | diff - %t.mlir

// A constant range needs no parameter, no guard and no loop.
// CHECK:       gpu.module @kin_sm_90 attributes {kin.hardware = #kin.hardware<sm_90>}
// CHECK-LABEL: gpu.func @constant_range_
// CHECK-SAME:    (%{{[a-z0-9]*}}: memref<8x128xindex>) kernel
// CHECK-SAME:    known_block_size = array<i32: 64, 4, 1>, known_grid_size = array<i32: 2, 2, 1>
// CHECK-NOT:     scf.if
// CHECK:         gpu.thread_id y
// CHECK:         gpu.thread_id x
// CHECK-LABEL: func.func @main
// CHECK-NOT:     scf.
// CHECK:         gpu.launch_func @kin_sm_90::@constant_range_
// CHECK-SAME:      {kin.device = #kin.device<sm_90, 1>}
// CHECK-NOT:     gpu.launch_func
!array = memref<8x128xindex, #kin.device<sm_90, 1>>
kin.kernel @constant_range(%item: !kin.item<2>, %a: memref<8x128xindex>) {
  %i = kin.id global %item[0] : !kin.item<2>
  %j = kin.id global %item[1] : !kin.item<2>
  %n = kin.range global %item[1] : !kin.item<2>
  memref.store %n, %a[%i, %j] : memref<8x128xindex>
  kin.return
}
func.func @main(%a: !array) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c128 = arith.constant 128 : index
  kin.launch @constant_range range(%c8, %c128) args(%a : !array)
  kin.launch @constant_range range(%c0, %c128) args(%a : !array)
  return
}

// -----

// Any other range is guarded, and is cut into grids that the device allows.
// CHECK-LABEL: gpu.func @any_range_
// CHECK-SAME:    (%[[A:.*]]: memref<?xindex>, %[[N:.*]]: index, %[[BASE:[a-z0-9]*]]: index) kernel
// CHECK-SAME:    known_block_size = array<i32: 256, 1, 1>}
// CHECK:         arith.addi %block_id_x, %[[BASE]]
// CHECK:         %[[IN:.*]] = arith.cmpi slt, %{{.*}}, %[[N]]
// CHECK:         scf.if %[[IN]]
// CHECK-LABEL: func.func @main
// CHECK-SAME:    %[[RANGE:[a-z0-9]*]]: index
// CHECK:         %[[ANY:.*]] = arith.cmpi sgt, %[[RANGE]]
// CHECK:         scf.if %[[ANY]]
// CHECK:           scf.for %[[FIRST:.*]] = %{{.*}} to %{{.*}} step %c2147483647
// CHECK:             gpu.launch_func {{.*}}, %[[RANGE]] : index, %[[FIRST]] : index)
!array = memref<?xindex, #kin.device<sm_90>>
kin.kernel @any_range(%item: !kin.item<1>, %a: memref<?xindex>) {
  %i = kin.id global %item[0] : !kin.item<1>
  memref.store %i, %a[%i] : memref<?xindex>
  kin.return
}
func.func @main(%a: !array, %n: index) {
  kin.launch @any_range range(%n) args(%a : !array)
  return
}

// -----

// A group that is too deep for z lies along y.
// CHECK-LABEL: gpu.func @deep_group_
// CHECK-SAME:    known_block_size = array<i32: 1, 256, 1>, known_grid_size = array<i32: 1, 1, 1>
// CHECK:         %[[Z:.*]] = arith.divui %thread_id_y, %c2
// CHECK:         memref.store %[[Z]]
!array = memref<?xindex, #kin.device<sm_90>>
kin.kernel @deep_group(%item: !kin.nd_item<3>, %a: memref<?xindex>) {
  %i = kin.id local %item[0] : !kin.nd_item<3>
  memref.store %i, %a[%i] : memref<?xindex>
  kin.return
}
func.func @main(%a: !array) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c128 = arith.constant 128 : index
  kin.launch @deep_group range(%c128, %c2, %c1) local(%c128, %c2, %c1) args(%a : !array)
  return
}

// -----

// Launches and signatures share one entry point, which then assumes no shape.
// CHECK-LABEL: gpu.func @one_entry_
// CHECK-NOT:     known_block_size
// CHECK:         gpu.block_dim x
// CHECK-NOT:   gpu.func
// CHECK-COUNT-2: gpu.launch_func @kin_spirv::@one_entry_
!array = memref<index, #kin.device<spirv>>
kin.kernel @one_entry(%item: !kin.nd_item<1>, %a: memref<index>) {
  %n = kin.range local %item[0] : !kin.nd_item<1>
  memref.store %n, %a[] : memref<index>
  kin.return
}
kin.specialize @one_entry on spirv : (memref<index>)
func.func @main(%a: !array) {
  %c4 = arith.constant 4 : index
  kin.launch @one_entry range(%c4) local(%c4) args(%a : !array)
  kin.launch @one_entry range(%c4) local(%c4) args(%a : !array)
  return
}

// -----

// CHECK-LABEL: gpu.func @by_parts_
// CHECK-SAME:    (%{{.*}}: i8, %{{.*}}: f64, %{{.*}}: f64, %{{.*}}: f16, %{{.*}}: f16, %{{.*}}: i64, %{{.*}}: i64) kernel
kin.kernel @by_parts(%item: !kin.item<1>, %flag: i1, %z: complex<f64>, %v: vector<2xf16>, %wide: i128) {
  kin.return
}
kin.specialize @by_parts on sm_90 : (i1, complex<f64>, vector<2xf16>, i128)

// -----

// Constant sizes are declared while they are small. The rest are views, and the
// launch computes their total from the same arguments.
// CHECK-LABEL: gpu.func @group_memory_
// CHECK-SAME:    workgroup(%{{.*}} : memref<64xf32, #gpu.address_space<workgroup>> {llvm.align = 16 : i64}) kernel
// CHECK:         %[[BYTES:.*]] = gpu.dynamic_shared_memory
// CHECK:         memref.view %[[BYTES]][%c0][] {{.*}} to memref<9001xf32,
// CHECK:         memref.view %[[BYTES]][%c36016][%{{.*}}] {{.*}} to memref<?xf32,
// CHECK-LABEL: func.func @main
// CHECK:         kin.check device {{.*}} bytes of group memory
// CHECK:         gpu.launch_func {{.*}} dynamic_shared_memory_size
!array = memref<?x?xf32, #kin.device<sm_90>>
!row = memref<?xf32, #gpu.address_space<workgroup>>
!large = memref<9001xf32, #gpu.address_space<workgroup>>
kin.kernel @group_memory(%item: !kin.nd_item<1>, %a: memref<?x?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %local = kin.range local %item[0] : !kin.nd_item<1>
  %flat = memref.collapse_shape %a [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  %n = memref.dim %flat, %c0 : memref<?xf32>
  %small = kin.group_memory(%local) : !row
  %large = kin.group_memory : !large
  %sized = kin.group_memory(%n) : !row
  memref.store %x, %small[%c0] : !row
  memref.store %x, %large[%c0] : !large
  memref.store %x, %sized[%c0] : !row
  kin.return
}
func.func @main(%a: !array, %x: f32) {
  %c64 = arith.constant 64 : index
  kin.launch @group_memory range(%c64) local(%c64) args(%a, %x : !array, f32)
  return
}

// -----

// What a kernel uses moves with it, and stays too only if the host needs it.
// CHECK-LABEL: gpu.func @kernel_uses_symbols_
// CHECK:         func.call @pinned
// CHECK:       func.func private @pinned(%{{.*}}: memref<f32>) {
// CHECK-DAG:   memref.global "private" constant @only_device
// CHECK-DAG:   memref.global "private" constant @both
// CHECK-DAG:   func.func private @vendor(f32) -> f32 attributes {kin.link = ["{{.*}}vendor.ptx"]}
// CHECK:       {{^  }}}
// CHECK-NEXT:  memref.global "private" constant @both
// CHECK-NEXT:  func.func @main
!cell = memref<f32, #kin.device<sm_90>>
memref.global "private" constant @only_device : memref<f32> = dense<1.0>
memref.global "private" constant @both : memref<f32> = dense<2.0>
func.func private @vendor(f32) -> f32 attributes {kin.link = ["vendor.ptx"]}
func.func private @pinned(%a: memref<f32>) attributes {kin.hardware = #kin.hardware<sm_90>} {
  %one = memref.get_global @only_device : memref<f32>
  %two = memref.get_global @both : memref<f32>
  %slot = memref.alloca() : memref<f32>
  memref.copy %one, %slot : memref<f32> to memref<f32>
  memref.copy %two, %a : memref<f32> to memref<f32>
  %x = memref.load %slot[] : memref<f32>
  %y = func.call @vendor(%x) : (f32) -> f32
  memref.store %y, %a[] : memref<f32>
  return
}
func.func private @"uses.symbols"(%item: !kin.item<1>, %a: memref<f32>)
    attributes {kin.hardware = #kin.hardware<sm_90>} {
  func.call @pinned(%a) : (memref<f32>) -> ()
  return
}
func.func @main(%a: !cell) -> memref<f32> {
  %c1 = arith.constant 1 : index
  kin.launch @"uses.symbols" range(%c1) args(%a : !cell)
  %two = memref.get_global @both : memref<f32>
  return %two : memref<f32>
}
