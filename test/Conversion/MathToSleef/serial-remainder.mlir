// The C library's fmod stays behind its branch, though LLVM optimizes the loop.

// RUN: kin-compile %s --hardware=x86_64_v4 --emit=llvm | FileCheck %s

// CHECK-NOT: frem <
// CHECK: frem double
// CHECK-NOT: frem <
func.func @wrap(%a: memref<1024xf64>, %period: f64) {
  affine.for %i = 0 to 1024 {
    %x = affine.load %a[%i] : memref<1024xf64>
    %rest = arith.remf %x, %period : f64
    affine.store %rest, %a[%i] : memref<1024xf64>
  }
  return
}
