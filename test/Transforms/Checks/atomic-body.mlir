// A division in the body of an atomic is checked as any other is.

// DEFINE: %{run} = kin-run %s --input='[12, -2147483648]'
// RUN: %{run} --input=4 | FileCheck %s
// RUN: not %{run} --input=0 2>&1 | FileCheck %s --check-prefix=ZERO
// RUN: not %{run} --input=-1 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: %{run} --input=4 --offload=spirv | FileCheck %s
// RUN: not %{run} --input=0 --offload=spirv 2>&1 | FileCheck %s --check-prefix=ZERO

// CHECK: [3, -536870912]

kin.kernel @divide(%item: !kin.item<1>, %a: memref<2xi32>, %by: i32) {
  %i = kin.id global %item[0] : !kin.item<1>
  %old = memref.generic_atomic_rmw %a[%i] : memref<2xi32> {
  ^bb0(%x: i32):
    // ZERO: :[[#@LINE+2]]:{{.*}} error: integer division by zero (at index 0)
    // OVERFLOW: :[[#@LINE+1]]:{{.*}} error: integer overflow {{.*}} (at index 1)
    %y = arith.divsi %x, %by : i32
    memref.atomic_yield %y : i32
  }
  kin.return
}

func.func @main(%a: memref<2xi32>, %by: i32) -> memref<2xi32> {
  %c2 = arith.constant 2 : index
  kin.launch @divide range(%c2) args(%a, %by : memref<2xi32>, i32)
  return %a : memref<2xi32>
}
