// A launch takes a kernel's narrow copy only if everything fits it.

// DEFINE: %{card} = env LD_LIBRARY_PATH=%stand_ins FAKE_GPU_TRACE=/dev/stdout KIN_EMBED_BITCODE=1 \
// DEFINE:   FAKE_CUDA_CHIPS=90 FAKE_HIP_CHIPS=gfx90a
// DEFINE: %{run} = kin-run %s --input='[[1, 2], [3, 4]]'
// DEFINE: %{narrow} = FileCheck %s -DCOPY=_narrow
// DEFINE: %{wide} = FileCheck %s -DCOPY= --implicit-check-not='shift{{.*}}_narrow'

// RUN: %{card} %{run} --offload=cuda --input=1 --input=1 | %{narrow}
// RUN: %{card} %{run} --offload=rocm --input=1 --input=1 | %{narrow}
// RUN: %{card} %{run} --offload=cuda --input=1073741823 --input=1 | %{narrow}
// RUN: %{card} %{run} --offload=cuda --input=1073741824 --input=1 | %{wide}
// RUN: %{card} %{run} --offload=cuda --input=4294967296 --input=1 | %{wide}
// RUN: %{card} %{run} --offload=rocm --input=4294967296 --input=1 | %{wide}
// CHECK: launch shift_{{.*}}[[COPY]] groups
// CHECK: {{\[\[}}4, 4], [4, 4]]

// The test device has no room for an array of 2 GiB, but a view may end there
// if its last row is never read.
// RUN: %{card} kin-run %s --entry=spread --input=536000000 | %{narrow}
// RUN: %{card} kin-run %s --entry=spread --input=537000000 | %{wide}

!view = memref<?x?xf32, strided<[?, ?], offset: ?>>

kin.kernel @shift(%item: !kin.item<2>, %from: !view, %to: memref<2x2xf32>, %down: index, %right: index) {
  %last = arith.constant 1 : index
  %i = kin.id global %item[0] : !kin.item<2>
  %j = kin.id global %item[1] : !kin.item<2>
  %below = arith.addi %i, %down : index
  %beside = arith.addi %j, %right : index
  %row = arith.minsi %below, %last : index
  %column = arith.minsi %beside, %last : index
  %x = memref.load %from[%row, %column] : !view
  memref.store %x, %to[%i, %j] : memref<2x2xf32>
  kin.return
}

func.func @main(%from: !view, %down: index, %right: index) -> memref<2x2xf32> {
  %two = arith.constant 2 : index
  %to = memref.alloc() : memref<2x2xf32>
  kin.launch @shift range(%two, %two) args(%from, %to, %down, %right : !view, memref<2x2xf32>, index, index)
  return %to : memref<2x2xf32>
}

!block = memref<2x2xf32, #kin.device<cuda>>
!far = memref<?x?xf32, strided<[?, ?], offset: ?>, #kin.device<cuda>>

func.func @spread(%rows: index) -> memref<2x2xf32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %four = arith.constant 4.0 : f32
  %block = memref.alloc() : !block
  kin.map "math.absf" ins(%four : f32) outs(%block : !block)
  %from = memref.reinterpret_cast %block to offset: [%zero], sizes: [%rows, %two], strides: [%one, %one] : !block to !far
  %there = memref.alloc() : !block
  kin.launch @shift range(%two, %two) args(%from, %there, %one, %one : !far, !block, index, index)
  %to = memref.alloc() : memref<2x2xf32>
  memref.copy %there, %to : !block to memref<2x2xf32>
  memref.dealloc %block : !block
  memref.dealloc %there : !block
  return %to : memref<2x2xf32>
}
