// RUN: kin-opt %s --kin-to-loops | FileCheck %s --implicit-check-not='kin.{{launch|id|barrier|check|group_memory}}' \
// RUN:   --implicit-check-not=address_space --implicit-check-not=kin_parallel_for

!row = memref<4xf32, #gpu.address_space<workgroup>>
kin.kernel @reverse(%item: !kin.nd_item<1>, %x: memref<?xf32>) {
  %c3 = arith.constant 3 : index
  %i = kin.id global %item[0] : !kin.nd_item<1>
  %local = kin.id local %item[0] : !kin.nd_item<1>
  %row = kin.group_memory : !row
  %a = memref.load %x[%i] : memref<?xf32>
  memref.store %a, %row[%local] : !row
  kin.barrier %item : !kin.nd_item<1>
  %mirror = arith.subi %c3, %local : index
  %b = memref.load %row[%mirror] : !row
  memref.store %b, %x[%i] : memref<?xf32>
  kin.return
}

// CHECK-LABEL: func.func @groups
// CHECK:         cf.assert {{.*}} "the range in dimension 0 is not a multiple of the local size"
// CHECK:         scf.parallel
// CHECK:           %[[ROW:.*]] = memref.alloca() {{.*}} : memref<4xf32>
// CHECK:           scf.for
// CHECK:             memref.store %{{.*}}, %[[ROW]]
// CHECK:           scf.for
// CHECK:             memref.load %[[ROW]]
func.func @groups(%n: index, %x: memref<?xf32>) {
  %c4 = arith.constant 4 : index
  kin.launch @reverse range(%n) local(%c4) args(%x : memref<?xf32>)
  return
}

kin.kernel @number(%item: !kin.item<2>, %x: memref<?x?xindex>) {
  %i = kin.id global %item[0] : !kin.item<2>
  %j = kin.id global %item[1] : !kin.item<2>
  memref.store %j, %x[%i, %j] : memref<?x?xindex>
  kin.return
}

// CHECK-LABEL: func.func @items
// CHECK:         scf.parallel (%[[I:.*]], %[[J:.*]]) =
// CHECK-NEXT:      memref.store %[[J]], %{{.*}}[%[[I]], %[[J]]]
func.func @items(%m: index, %n: index, %x: memref<?x?xindex>) {
  kin.launch @number range(%m, %n) args(%x : memref<?x?xindex>)
  return
}
