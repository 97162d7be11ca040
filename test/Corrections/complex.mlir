// No fold of the complex dialect changes a result, wherever the code runs.

// RUN: kin-run %s --entry=plain | FileCheck %s
// RUN: kin-run %s --entry=mapped | FileCheck %s
// RUN: kin-run %s --entry=launched | FileCheck %s
// RUN: kin-run %s --entry=mapped --offload=spirv | FileCheck %s
// RUN: kin-run %s --entry=launched --offload=spirv | FileCheck %s
// RUN: kin-opt %s --kin-to-loops | kin-run - --entry=launched | FileCheck %s

!c = complex<f32>
!results = memref<10x!c>

func.func private @compute(%i: index) -> !c {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : !c
  %minus_zero = complex.constant [-0.0 : f32, -0.0 : f32] : !c
  %one = complex.constant [1.0 : f32, 0.0 : f32] : !c
  %below = complex.constant [-4.0 : f32, -0.0 : f32] : !c
  %large = complex.constant [1.0e10 : f32, 1.0e10 : f32] : !c
  %infinite = complex.constant [0x7F800000 : f32, 0.0 : f32] : !c
  %turns = complex.constant [0.0 : f32, 10.0 : f32] : !c
  %r = scf.index_switch %i -> !c
  // CHECK:      [-4+0j,
  case 0 {
    %w = complex.add %below, %zero : !c
    scf.yield %w : !c
  }
  // CHECK-SAME: -4+0j,
  case 1 {
    %w = complex.sub %below, %minus_zero : !c
    scf.yield %w : !c
  }
  // CHECK-SAME: {{ }}0+0j,
  case 2 {
    %v = complex.sub %one, %large : !c
    %w = complex.add %v, %large : !c
    scf.yield %w : !c
  }
  // CHECK-SAME: {{ }}0+0j,
  case 3 {
    %v = complex.add %one, %large : !c
    %w = complex.sub %v, %large : !c
    scf.yield %w : !c
  }
  // CHECK-SAME: {{ }}inf{{.}}nanj,
  case 4 {
    %w = complex.mul %infinite, %one : !c
    scf.yield %w : !c
  }
  // CHECK-SAME: -4+0j,
  case 5 {
    %w = complex.div %below, %one : !c
    scf.yield %w : !c
  }
  // CHECK-SAME: -2.56637{{[0-9]*}}j,
  case 6 {
    %v = complex.exp %turns : !c
    %w = complex.log %v : !c
    scf.yield %w : !c
  }
  // The angle is not quite pi.
  // CHECK-SAME: -4{{[.0-9]*[-+][0-9.]+}}e-07j,
  case 7 {
    %v = complex.log %below : !c
    %w = complex.exp %v : !c
    scf.yield %w : !c
  }
  // The formulas pass two zeros to math.atan2.
  // CHECK-SAME: -inf+0j,
  case 8 {
    %w = complex.log %zero : !c
    scf.yield %w : !c
  }
  // CHECK-SAME: {{ }}inf+0j]
  default {
    %w = kin.complex atanh %one : !c
    scf.yield %w : !c
  }
  return %r : !c
}

func.func @plain() -> !results {
  %results = memref.alloc() : !results
  affine.for %i = 0 to 10 {
    %r = func.call @compute(%i) : (index) -> !c
    affine.store %r, %results[%i] : !results
  }
  return %results : !results
}

memref.global "private" constant @cases : memref<10xindex> = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]>

func.func @mapped() -> !results {
  %cases = memref.get_global @cases : memref<10xindex>
  %results = memref.alloc() : !results
  kin.map @compute ins(%cases : memref<10xindex>) outs(%results : !results)
  return %results : !results
}

kin.kernel private @item(%item: !kin.item<1>, %results: !results) {
  %i = kin.id global %item[0] : !kin.item<1>
  %r = func.call @compute(%i) : (index) -> !c
  memref.store %r, %results[%i] : !results
  kin.return
}

func.func @launched() -> !results {
  %count = arith.constant 10 : index
  %results = memref.alloc() : !results
  kin.launch @item range(%count) args(%results : !results)
  return %results : !results
}
