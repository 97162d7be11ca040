// DEFINE: %{run} = kin-run %s --check --input='[1, 2, 3, 4]'
// RUN: %{run} --entry=load --input=3 | FileCheck %s --check-prefix=FOUR
// RUN: not %{run} --entry=load --input=4 2>&1 | FileCheck %s -DINDEX=4
// RUN: not %{run} --entry=load --input=-1 2>&1 | FileCheck %s -DINDEX=-1
// RUN: not %{run} --entry=affine_store --input=2 2>&1 | FileCheck %s -DINDEX=4
// RUN: %{run} --entry=view --input=1 | FileCheck %s --check-prefix=FOUR
// RUN: not %{run} --entry=view --input=2 2>&1 | FileCheck %s -DINDEX=4
// RUN: %{run} --entry=vector --input=2 | FileCheck %s --check-prefix=FOUR
// RUN: not %{run} --entry=vector --input=3 2>&1 | FileCheck %s -DINDEX=4
// RUN: %{run} --entry=masked --input=4 | FileCheck %s --check-prefix=FOUR
// RUN: not %{run} --entry=masked --input=6 2>&1 | FileCheck %s -DINDEX=5
// RUN: %{run} --entry=gather --input='[3, 0]' | FileCheck %s --check-prefix=FOUR
// RUN: not %{run} --entry=gather --input='[3, -2]' 2>&1 | FileCheck %s -DINDEX=-2
// RUN: %{run} --entry=transfer --input=2 | FileCheck %s --check-prefix=FOUR
// RUN: not %{run} --entry=transfer --input=3 2>&1 | FileCheck %s -DINDEX=4
// RUN: not %{run} --entry=dim --input=1 2>&1 | FileCheck %s --check-prefix=DIM
// RUN: kin-opt %s --kin-to-parallel | FileCheck %s --check-prefix=UNCHECKED

// CHECK: bounds.mlir:{{[0-9:]+}} error: index [[INDEX]] is out of bounds for dimension 0 of size 4
// DIM: error: dimension 1 is out of bounds for an array of rank 1
// FOUR: 4
// UNCHECKED-NOT: out_of_bounds

func.func @load(%x: memref<?xi32>, %i: index) -> i32 {
  %r = memref.load %x[%i] : memref<?xi32>
  return %r : i32
}

func.func @affine_store(%x: memref<?xi32>, %i: index) {
  %zero = arith.constant 0 : i32
  affine.store %zero, %x[symbol(%i) * 2] : memref<?xi32>
  return
}

func.func @view(%x: memref<?xi32>, %i: index) -> memref<2xi32, strided<[2], offset: ?>> {
  %r = memref.subview %x[%i] [2] [2] : memref<?xi32> to memref<2xi32, strided<[2], offset: ?>>
  return %r : memref<2xi32, strided<[2], offset: ?>>
}

func.func @vector(%x: memref<?xi32>, %i: index) -> vector<2xi32> {
  %r = vector.load %x[%i] : memref<?xi32>, vector<2xi32>
  return %r : vector<2xi32>
}

func.func @masked(%x: memref<?xi32>, %n: index) -> vector<8xi32> {
  %c0 = arith.constant 0 : index
  %zeros = arith.constant dense<0> : vector<8xi32>
  %mask = vector.create_mask %n : vector<8xi1>
  %r = vector.maskedload %x[%c0], %mask, %zeros : memref<?xi32>, vector<8xi1>, vector<8xi32> into vector<8xi32>
  return %r : vector<8xi32>
}

func.func @gather(%x: memref<?xi32>, %offsets: vector<2xi32>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %mask = arith.constant dense<true> : vector<2xi1>
  %r = vector.gather %x[%c0] [%offsets], %mask, %offsets : memref<?xi32>, vector<2xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  return %r : vector<2xi32>
}

// Only the transfer that claims to be in bounds can fail.
func.func @transfer(%x: memref<?xi32>, %i: index) -> (vector<8xi32>, vector<2xi32>) {
  %zero = arith.constant 0 : i32
  %padded = vector.transfer_read %x[%i], %zero : memref<?xi32>, vector<8xi32>
  %claimed = vector.transfer_read %x[%i], %zero {in_bounds = [true]} : memref<?xi32>, vector<2xi32>
  return %padded, %claimed : vector<8xi32>, vector<2xi32>
}

func.func @dim(%x: memref<?xi32>, %i: index) -> index {
  %r = memref.dim %x, %i : memref<?xi32>
  return %r : index
}
