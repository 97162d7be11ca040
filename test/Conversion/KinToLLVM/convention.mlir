// RUN: kin-opt %s --kin-to-llvm | FileCheck %s --implicit-check-not='{{abort|malloc}}'

// Code that cannot fail needs no runtime.
// CHECK-LABEL: llvm.func @halve(
// CHECK-NOT:     llvm.call
// CHECK:         llvm.return
func.func @halve(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %r = arith.divsi %x, %two : i32
  return %r : i32
}

// CHECK-LABEL: llvm.func @require(%{{.*}}: i1)
// CHECK:         llvm.cond_br %{{.*}}, ^{{.*}}, ^[[COLD:bb[0-9]+]]
// CHECK:       ^[[COLD]]:
// CHECK:         llvm.call @kin_fail(
func.func @require(%holds: i1) {
  cf.assert %holds, "required"
  return
}

// CHECK-LABEL: llvm.func @caller(
// CHECK:         %[[STATUS:.*]] = llvm.call @kin_status()
// CHECK:         llvm.call @halve(
// CHECK-NEXT:    llvm.call @require(
// CHECK-NEXT:    llvm.load %[[STATUS]]
func.func @caller(%x: i32, %holds: i1) -> i32 {
  %r = call @halve(%x) : (i32) -> i32
  call @require(%holds) : (i1) -> ()
  return %r : i32
}

// CHECK-LABEL: llvm.func @memory(
// CHECK:         llvm.call @kin_alloc(
// CHECK:         llvm.call @kin_free(
func.func @memory() {
  %x = memref.alloc() : memref<4xf32>
  memref.dealloc %x : memref<4xf32>
  return
}

// A stride may be negative, so the address may wrap as an unsigned number.
// CHECK-LABEL: llvm.func @any_stride(
// CHECK-NOT:     nuw
// CHECK:         llvm.return
func.func @any_stride(%x: memref<?x?xf32, strided<[?, -1], offset: ?>>, %i: index) {
  %v = memref.load %x[%i, %i] : memref<?x?xf32, strided<[?, -1], offset: ?>>
  %w = arith.negf %v : f32
  memref.store %w, %x[%i, %i] : memref<?x?xf32, strided<[?, -1], offset: ?>>
  return
}

// CHECK-LABEL: module @nested
// CHECK:         llvm.call @kin_parallel_for(
// CHECK:         llvm.call @Sleef_
module @nested {
  func.func @sines(%x: memref<?xf32>) {
    kin.map "math.sin" ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
    return
  }
}
