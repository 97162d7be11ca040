// Upstream's passes read the effects of maps and reductions.

// RUN: kin-opt %s --cse --canonicalize --loop-invariant-code-motion --affine-scalrep | FileCheck %s
// RUN: kin-opt %s --buffer-deallocation-pipeline > %t
// RUN: FileCheck %s --check-prefix=FREED < %t
// RUN: kin-run %t --entry=temporary --input='[1, 2, 3]' | FileCheck %s --check-prefix=SUM

memref.global "private" @count : memref<i32> = dense<0>

func.func private @counted(%a: i32, %b: i32) -> i32 {
  %count = memref.get_global @count : memref<i32>
  %sum = memref.atomic_rmw addi %a, %count[] : (i32, memref<i32>) -> i32
  return %sum : i32
}

// CHECK-LABEL: func.func @writes_its_output(
// CHECK:         kin.map
// CHECK-NEXT:    %[[NEW:.*]] = affine.load
// CHECK-NEXT:    return %[[NEW]]
func.func @writes_its_output(%x: i32, %a: memref<4xi32>) -> i32 {
  %y = memref.alloca() : memref<4xi32>
  affine.store %x, %y[0] : memref<4xi32>
  kin.map "arith.muli" ins(%a, %a : memref<4xi32>, memref<4xi32>) outs(%y : memref<4xi32>)
  %new = affine.load %y[0] : memref<4xi32>
  return %new : i32
}

// CHECK-LABEL: func.func @reads_its_input(
// CHECK:         affine.store
// CHECK-NEXT:    kin.reduce
// CHECK-NEXT:    affine.store
// CHECK-NEXT:    kin.reduce
func.func @reads_its_input(%x: i32, %y: i32) -> (i32, i32) {
  %a = memref.alloca() : memref<1xi32>
  affine.store %x, %a[0] : memref<1xi32>
  %first = kin.reduce "arith.addi" ins(%a : memref<1xi32>) init(%x : i32)
  affine.store %y, %a[0] : memref<1xi32>
  %second = kin.reduce "arith.addi" ins(%a : memref<1xi32>) init(%x : i32)
  return %first, %second : i32, i32
}

// The callee writes memory that no operand names, so each reduction stays where
// it is, although its result is not used.
// CHECK-LABEL: func.func @callee_has_effects(
// CHECK:         memref.load
// CHECK-NEXT:    scf.for
// CHECK-COUNT-2:   kin.reduce
// CHECK:         memref.load
func.func @callee_has_effects(%x: i32, %a: memref<4xi32>, %n: index) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = memref.get_global @count : memref<i32>
  %before = memref.load %count[] : memref<i32>
  scf.for %i = %c0 to %n step %c1 {
    %once = kin.reduce @counted ins(%a : memref<4xi32>) init(%x : i32)
    %twice = kin.reduce @counted ins(%a : memref<4xi32>) init(%x : i32)
  }
  %after = memref.load %count[] : memref<i32>
  return %before, %after : i32, i32
}

// FREED-LABEL: func.func @temporary(
// FREED:         %[[SQUARES:.*]] = memref.alloc
// FREED:         kin.reduce
// FREED-NEXT:    memref.dealloc %[[SQUARES]]
// SUM: {{^}}14{{$}}
func.func @temporary(%a: memref<3xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %squares = memref.alloc() : memref<3xi32>
  kin.map "arith.muli" ins(%a, %a : memref<3xi32>, memref<3xi32>) outs(%squares : memref<3xi32>)
  %sum = kin.reduce "arith.addi" ins(%squares : memref<3xi32>) init(%zero : i32)
  return %sum : i32
}
