// RUN: kin-opt %s --verify-roundtrip | kin-opt | FileCheck %s
// RUN: kin-opt %s --mlir-print-op-generic | kin-opt | FileCheck %s
// RUN: kin-opt %s --emit-bytecode | kin-opt | FileCheck %s

// CHECK-LABEL: @counted
// CHECK-NEXT: kin.broadcast_shapes{{ ?}}[%arg0, %arg0], [%arg0] : index, index
// CHECK-NEXT: %[[ARRAY:.*]], %[[BLOCK:.*]] = kin.allocate(%arg0) : memref<?xf32>
// CHECK-NEXT: kin.broadcast %[[ARRAY]] dims [1] to{{ ?}}[%{{.*}}#0, %{{.*}}#1]
// CHECK-NEXT: kin.retain %[[BLOCK]]
// CHECK-NEXT: kin.release %[[BLOCK]]
func.func @counted(%n: index) {
  %shape:2 = kin.broadcast_shapes [%n, %n], [%n] : index, index
  %array, %block = kin.allocate(%n) : memref<?xf32>
  %rows = kin.broadcast %array dims [1] to [%shape#0, %shape#1]
      : memref<?xf32> to memref<?x?xf32, strided<[?, ?], offset: ?>>
  kin.retain %block
  kin.release %block
  return
}

// CHECK-LABEL: @elements
// CHECK:      kin.wrap_index %arg1, %{{.*}} dim 0{{$}}
// CHECK-NEXT: kin.wrap_index unchecked %arg1, %{{.*}} dim 0
// CHECK:      kin.complex asin %{{.*}} : complex<f64>
func.func @elements(%z: memref<8xcomplex<f64>>, %i: index) {
  %size = arith.constant 8 : index
  %from = kin.wrap_index %i, %size dim 0
  %to = kin.wrap_index unchecked %i, %size dim 0
  %item = memref.load %z[%from] : memref<8xcomplex<f64>>
  %angle = kin.complex asin %item : complex<f64>
  memref.store %angle, %z[%to] : memref<8xcomplex<f64>>
  return
}

memref.global "private" constant @weights : memref<4xf32> = dense<1.0>

// CHECK-LABEL: @constant
// CHECK:      kin.upload_once "weights" %{{.*}} : memref<4xf32> to memref<4xf32, #kin.device<spirv>>
func.func @constant() {
  %host = memref.get_global @weights : memref<4xf32>
  %device = kin.upload_once "weights" %host : memref<4xf32> to memref<4xf32, #kin.device<spirv>>
  return
}
