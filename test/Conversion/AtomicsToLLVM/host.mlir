// RUN: kin-opt %s --kin-to-llvm | FileCheck %s --implicit-check-not=llvm.inttoptr

// Upstream's atomics keep the order that upstream gives them, at any width.
// CHECK-LABEL: llvm.func @upstream(
// CHECK:         llvm.atomicrmw add {{.*}} acq_rel : !llvm.ptr, i8
// CHECK:         llvm.atomicrmw fadd {{.*}} acq_rel : !llvm.ptr, f16
func.func @upstream(%a: memref<?xi8>, %b: memref<f16>, %i: index, %n: i8, %x: f16) {
  %0 = memref.atomic_rmw addi %n, %a[%i] : (i8, memref<?xi8>) -> i8
  %1 = memref.atomic_rmw addf %x, %b[] : (f16, memref<f16>) -> f16
  return
}

// CHECK-LABEL: llvm.func @product(
// CHECK:         llvm.load {{.*}} atomic monotonic
// CHECK:       ^[[RETRY:bb[0-9]+]](
// CHECK:         llvm.fmul
// CHECK:         llvm.cmpxchg {{.*}} release monotonic : !llvm.ptr, i32
// CHECK:         llvm.cond_br %{{.*}}, ^[[RETRY]](
func.func @product(%a: memref<f32>, %x: f32) -> f32 {
  %old = kin.atomic_rmw mul %x, %a[] order(release) : memref<f32>
  return %old : f32
}

// A generic atomic that spells a compare-and-swap needs no loop.
// CHECK-LABEL: llvm.func @swap(
// CHECK-NOT:     llvm.br
// CHECK:         llvm.cmpxchg
// CHECK-NOT:     llvm.cond_br
// CHECK:         llvm.return
func.func @swap(%a: memref<i32>, %expected: i32, %desired: i32) -> i32 {
  %found = memref.generic_atomic_rmw %a[] : memref<i32> {
  ^bb0(%old: i32):
    %same = arith.cmpi eq, %old, %expected : i32
    %new = arith.select %same, %desired, %old : i32
    memref.atomic_yield %new : i32
  }
  return %found : i32
}
