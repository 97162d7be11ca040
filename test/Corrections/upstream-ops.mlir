// Ops that upstream's own conversions to LLVM leave behind, or get wrong.
// RUN: kin-run %s --entry=softmax --input='[[0, 1000], [0, 0]]' | FileCheck %s --check-prefix=SOFTMAX
// RUN: kin-run %s --entry=atomic_product --threads=4 | FileCheck %s --check-prefix=PRODUCT
// RUN: kin-run %s --entry=memory_space --input=2 | FileCheck %s --check-prefix=SPACE
// RUN: kin-run %s --entry=clone --input='[1, 2]' | FileCheck %s --check-prefix=CLONE
// RUN: kin-run %s --entry=vectors --input='[[1, 2], [3, 4]]' | FileCheck %s --check-prefix=VECTORS
// RUN: kin-run %s --entry=unusual_elements | FileCheck %s --check-prefix=ELEMENTS

// SOFTMAX: {{\[\[}}0.5, 1], [0.5, 0]]
func.func @softmax(%x: memref<?x?xf32>) -> memref<?x?xf32> {
  linalg.softmax dimension(0) ins(%x : memref<?x?xf32>) outs(%x : memref<?x?xf32>)
  return %x : memref<?x?xf32>
}

// PRODUCT:      {{^}}3486784401{{$}}
// PRODUCT-NEXT: {{^}}2097152{{$}}
func.func @atomic_product() -> (memref<i64>, memref<f32>) {
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  %product = memref.alloc() : memref<i64>
  %two = arith.constant 2.0 : f32
  %power = memref.alloc() : memref<f32>
  scf.forall () in () {
    memref.store %two, %power[] : memref<f32>
    memref.store %one, %product[] : memref<i64>
  }
  scf.forall (%i) in (20) {
    %old = memref.atomic_rmw muli %three, %product[] : (i64, memref<i64>) -> i64
    %last = memref.atomic_rmw mulf %two, %power[] : (f32, memref<f32>) -> f32
  }
  return %product, %power : memref<i64>, memref<f32>
}

// SPACE: {{^}}-6{{$}}
func.func @memory_space(%x: f32) -> f32 {
  %array = memref.alloc() : memref<4xf32, 1>
  kin.map "arith.negf" ins(%x : f32) outs(%array : memref<4xf32, 1>)
  %sum = kin.reduce "arith.addf" ins(%array : memref<4xf32, 1>) init(%x : f32)
  memref.dealloc %array : memref<4xf32, 1>
  return %sum : f32
}

// CLONE:      [1, 2]
// CLONE-NEXT: [-1, -2]
func.func @clone(%x: memref<?xf32>) -> (memref<?xf32>, memref<?xf32>) {
  %copy = bufferization.clone %x : memref<?xf32> to memref<?xf32>
  kin.map "arith.negf" ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
  return %copy, %x : memref<?xf32>, memref<?xf32>
}

// VECTORS:      {{\[\[}}1, 4], [2, 6]]
// VECTORS-NEXT: [1, 9, 9]
func.func @vectors(%x: memref<2x2xi32>) -> (vector<2x2xi32>, vector<3xi32>) {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %zeros = arith.constant dense<0> : vector<2xi32>
  %transposed = vector.transfer_read %x[%c0, %c0], %nine
      {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<2x2xi32>, vector<2x2xi32>
  %sums:2 = vector.scan <add>, %transposed, %zeros {inclusive = true, reduction_dim = 1}
      : vector<2x2xi32>, vector<2xi32>
  %mask = vector.constant_mask [1] : vector<3xi1>
  %first = vector.mask %mask {
    vector.transfer_read %x[%c0, %c0], %nine : memref<2x2xi32>, vector<3xi32>
  } : vector<3xi1> -> vector<3xi32>
  return %sums#0, %first : vector<2x2xi32>, vector<3xi32>
}

// ELEMENTS:      true
// ELEMENTS-NEXT: -14999+20002j
// ELEMENTS-NEXT: [5001, 20002, 45003]
// ELEMENTS-NEXT: 45003
func.func @unusual_elements() -> (i1, complex<f32>, vector<3xi32>, i24) {
  %t = arith.constant true
  %flags = memref.alloc() : memref<5000xi1>
  kin.map "arith.andi" ins(%t, %t : i1, i1) outs(%flags : memref<5000xi1>)
  %parity = kin.reduce "arith.xori" ins(%flags : memref<5000xi1>) init(%t : i1)

  %z = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  %zs = memref.alloc() : memref<5000xcomplex<f32>>
  kin.map "complex.mul" ins(%z, %z : complex<f32>, complex<f32>) outs(%zs : memref<5000xcomplex<f32>>)
  %z_sum = kin.reduce "complex.add" ins(%zs : memref<5000xcomplex<f32>>) init(%z : complex<f32>)

  %v = arith.constant dense<[1, 2, 3]> : vector<3xi32>
  %vs = memref.alloc() : memref<5000xvector<3xi32>>
  kin.map "arith.muli" ins(%v, %v : vector<3xi32>, vector<3xi32>) outs(%vs : memref<5000xvector<3xi32>>)
  %v_sum = kin.reduce "arith.addi" ins(%vs : memref<5000xvector<3xi32>>) init(%v : vector<3xi32>)

  %k = arith.constant 3 : i24
  %ks = memref.alloc() : memref<5000xi24>
  kin.map "arith.muli" ins(%k, %k : i24, i24) outs(%ks : memref<5000xi24>)
  %k_sum = kin.reduce "arith.addi" ins(%ks : memref<5000xi24>) init(%k : i24)

  memref.dealloc %flags : memref<5000xi1>
  memref.dealloc %zs : memref<5000xcomplex<f32>>
  memref.dealloc %vs : memref<5000xvector<3xi32>>
  memref.dealloc %ks : memref<5000xi24>
  return %parity, %z_sum, %v_sum, %k_sum : i1, complex<f32>, vector<3xi32>, i24
}
