// The inlining threshold changes the code, and not the result.

// RUN: kin-run %s --input='[0, 1]' | FileCheck %s --match-full-lines
// RUN: kin-run %s --input='[0, 1]' --inline-threshold=0 | FileCheck %s --match-full-lines
// CHECK: [5, 8481]

// RUN: kin-compile %s --emit=spv -o - | spirv-dis - | FileCheck %s --check-prefix=INLINED
// RUN: kin-compile %s --emit=spv --inline-threshold=0 -o - | spirv-dis - \
// RUN:   | FileCheck %s --check-prefix=CALLED
// INLINED-NOT:    OpFunctionCall
// INLINED:        OpControlBarrier
// INLINED-NOT:    OpFunctionCall
// CALLED-COUNT-2: OpFunctionCall %float %kin_dot
// CALLED-NOT:     OpFunctionCall

// Each stage can be dumped, and the last is the output.
// RUN: rm -rf %t && kin-compile %s --emit=spv --dump=%t -o %t.spv
// RUN: cmp %t/*.spv %t.spv
// RUN: spirv-val --target-env opencl2.1 %t.spv
// RUN: cat %t/*.gpu.mlir %t/*.llvm.mlir %t/*.legal.ll | FileCheck %s --check-prefix=STAGES
// STAGES: gpu.barrier
// STAGES: llvm.call spir_funccc @_Z7barrierj
// STAGES: define spir_kernel void

// It has the name of one of OpenCL's functions.
func.func private @dot(%x: f32, %y: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %three = arith.constant 3.0 : f32
  %a = math.fma %x, %three, %y : f32
  %b = math.fma %a, %a, %x : f32
  %c = math.fma %b, %three, %y : f32
  %d = arith.addf %c, %one : f32
  return %d : f32
}

// These two are inlined at any threshold.
func.func private @wait(%item: !kin.nd_item<1>) {
  kin.barrier %item : !kin.nd_item<1>
  return
}
func.func private @get(%a: memref<2xf32>, %i: index) -> f32 {
  %x = memref.load %a[%i] : memref<2xf32>
  return %x : f32
}

kin.kernel @k(%item: !kin.nd_item<1>, %a: memref<2xf32>) {
  %i = kin.id global %item[0] : !kin.nd_item<1>
  %zero = arith.constant 0.0 : f32
  %x = func.call @get(%a, %i) : (memref<2xf32>, index) -> f32
  func.call @wait(%item) : (!kin.nd_item<1>) -> ()
  %y = func.call @dot(%x, %x) : (f32, f32) -> f32
  %z = func.call @dot(%zero, %y) : (f32, f32) -> f32
  memref.store %z, %a[%i] : memref<2xf32>
  kin.return
}

func.func @main(%a: memref<2xf32>) -> memref<2xf32> {
  %c2 = arith.constant 2 : index
  kin.launch @k range(%c2) local(%c2) args(%a : memref<2xf32>) on spirv
  return %a : memref<2xf32>
}
