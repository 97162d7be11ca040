// RUN: kin-opt %s --kin-resolve --kin-assign-hardware --kin-fuse-arrays | FileCheck %s
// RUN: kin-run %s --entry=fused --input='[1, 2, 3]' --input='[10]' | FileCheck %s --check-prefix=STRETCHED
// RUN: not kin-run %s --entry=fused --input='[1, 2, 3]' --input='[1, 2]' 2>&1 | FileCheck %s --check-prefix=MISMATCH
// RUN: kin-run %s --entry=written --input='[1, 2, 3]' | FileCheck %s --check-prefix=WRITTEN

!v = memref<?xf32>
!view = memref<?xf32, strided<[?], offset: ?>>

// The sum of `x + y`, of which either may have one element.
// CHECK-LABEL: @fused
// CHECK-NOT: alloc(
// CHECK:     iterator_types = ["reduction"]
// CHECK-COUNT-2: arith.addf
// CHECK-NOT: linalg.generic
// STRETCHED: 36
// MISMATCH: error: {{.*}}3{{.*}}2
func.func @fused(%x: !v, %y: !v) -> f32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %m = memref.dim %x, %c0 : !v
  %n = memref.dim %y, %c0 : !v
  %size = kin.broadcast_shapes [%m], [%n] : index
  %xs = kin.broadcast %x dims [0] to [%size] : !v to !view
  %ys = kin.broadcast %y dims [0] to [%size] : !v to !view
  %sums, %block = kin.allocate(%size) : !v
  linalg.add ins(%xs, %ys : !view, !view) outs(%sums : !v)
  %total = memref.alloca() : memref<f32>
  memref.store %zero, %total[] : memref<f32>
  linalg.reduce { arith.addf } ins(%sums : !v) outs(%total : memref<f32>) dimensions = [0]
  kin.release %block
  %result = memref.load %total[] : memref<f32>
  return %result : f32
}

// The input changes before the squares are read.
// CHECK-LABEL: @written
// CHECK: arith.mulf
// CHECK: memref.store
// CHECK: arith.addf
// WRITTEN: [1, 6, 12]
func.func @written(%x: !v) -> !v {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %x, %c0 : !v
  %squares, %block = kin.allocate(%n) : !v
  linalg.square ins(%x : !v) outs(%squares : !v)
  memref.store %zero, %x[%c0] : !v
  linalg.add ins(%x, %squares : !v, !v) outs(%x : !v)
  kin.release %block
  return %x : !v
}
