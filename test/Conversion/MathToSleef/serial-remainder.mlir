// The C library's fmod stays behind its branch, though LLVM optimizes the loop.

// RUN: kin-compile %s --hardware=x86_64_v4 --emit=llvm | FileCheck %s

// CHECK-NOT: frem <
// CHECK: frem double
// CHECK-NOT: frem <
func.func @wrap(%a: memref<1024xf64>, %period: f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 1024 : index
  scf.for %i = %c0 to %size step %c1 {
    %x = memref.load %a[%i] : memref<1024xf64>
    %rest = arith.remf %x, %period : f64
    memref.store %rest, %a[%i] : memref<1024xf64>
  } {kin.settled}
  return
}
