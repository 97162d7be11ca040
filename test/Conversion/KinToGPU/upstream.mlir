// The stage is ordinary upstream IR: a kernel with static shapes goes through
// stock mlir-opt, which needs the plugin only to read the host's `#kin.device`.
// Its text also carries on through Kin, and gives the values.

// Stock mlir-opt cannot load a plugin that has sanitizers.
// UNSUPPORTED: sanitizers

// RUN: kin-opt %s --kin-to-gpu=offload=spirv -o %t.mlir
// RUN: mlir-opt %t.mlir --load-dialect-plugin=%plugin \
// RUN:   --pass-pipeline='builtin.module(spirv-attach-target{caps=Shader exts=SPV_KHR_storage_buffer_storage_class},gpu.module(test-spirv-entry-point-abi),convert-gpu-to-spirv)' \
// RUN:   | FileCheck %s
// RUN: kin-opt %t.mlir --kin-to-llvm | FileCheck %s --check-prefix=LLVM --implicit-check-not=kin. --implicit-check-not=unrealized
// RUN: kin-run %t.mlir --input='[[1, 2, 3], [4, 5, 6]]' | FileCheck %s --check-prefix=VALUES

// CHECK:      spirv.module
// CHECK:        spirv.func @square_
// CHECK:          spirv.Load "StorageBuffer"
// CHECK:          spirv.FMul
// CHECK:          spirv.Store "StorageBuffer"

// LLVM:       llvm.call @kin_device_launch

// VALUES:     {{\[}}[1, 4, 9], [16, 25, 36]]

kin.kernel @square(%item: !kin.item<2>, %a: memref<2x3xf32>) {
  %i = kin.id global %item[0] : !kin.item<2>
  %j = kin.id global %item[1] : !kin.item<2>
  %x = memref.load %a[%i, %j] : memref<2x3xf32>
  %y = arith.mulf %x, %x : f32
  memref.store %y, %a[%i, %j] : memref<2x3xf32>
  kin.return
}

func.func @main(%a: memref<2x3xf32>) -> memref<2x3xf32> {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  kin.launch @square range(%c2, %c3) args(%a : memref<2x3xf32>)
  return %a : memref<2x3xf32>
}
