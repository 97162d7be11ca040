// A device without 64-bit atomics still reports a failed check.

// RUN: %cc %includes -shared -fPIC %S/Inputs/faults.c -o %t.so
// DEFINE: %{run} = env OCL_ICD_VENDORS=%vendors OPENCL_LAYERS=%t.so FAULT=no-f64 \
// DEFINE:   kin-run %s --check --input='[1, 2, 3]'
// RUN: %{run} --input=3 | FileCheck %s --check-prefix=FINE
// RUN: not %{run} --input=4 2>&1 | FileCheck %s

// FINE: [2, 4, 6]
// CHECK: index 3 is out of bounds for dimension 0 of size 3
kin.kernel @double(%item: !kin.item<1>, %x: memref<?xi32>) {
  %i = kin.id global %item[0] : !kin.item<1>
  %old = memref.load %x[%i] : memref<?xi32>
  %new = arith.addi %old, %old : i32
  memref.store %new, %x[%i] : memref<?xi32>
  kin.return
}

func.func @main(%x: memref<?xi32>, %n: index) -> memref<?xi32> {
  kin.launch @double range(%n) args(%x : memref<?xi32>) on spirv
  return %x : memref<?xi32>
}
