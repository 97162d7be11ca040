// A program may use the GPU dialect itself. The plain arrays of its launches are
// transferred as any step's are, whether the kernel is source or a binary.

// DEFINE: %{run} = kin-run %s --input='[1, 2, 3, 4]'
// RUN: %{run} --entry=whole --explain 2> %t.remarks | FileCheck %s --check-prefix=TWICE
// RUN: FileCheck %s --check-prefix=MOVED < %t.remarks
// RUN: %{run} --entry=views | FileCheck %s --check-prefix=VIEWS
// RUN: %{run} --entry=by_hand --input=4 | FileCheck %s --check-prefix=TWICE
// RUN: not %{run} --entry=by_hand --input=3 2>&1 | FileCheck %s --check-prefix=SHAPE
// RUN: not %{run} --entry=by_hand --input=-1 2>&1 | FileCheck %s --check-prefix=SIZE
// RUN: not %{run} --entry=groups --input=-1 2>&1 | FileCheck %s --check-prefix=GRID
// RUN: %{run} --entry=flag --input=true | FileCheck %s --check-prefix=FLAG
// RUN: kin-opt %s --kin-compile-gpu | kin-run --entry=whole --input='[1, 2, 3, 4]' \
// RUN:   | FileCheck %s --check-prefix=TWICE
// RUN: kin-opt %s --kin-to-gpu | kin-run --check --entry=views --input='[1, 2, 3, 4]' \
// RUN:   | FileCheck %s --check-prefix=VIEWS

// TWICE: [2, 4, 6, 8]
// MOVED-DAG: argument 1 is copied to spirv; it is not copied back, since no step writes it
// MOVED-DAG: argument 2 {{.*}}; it is copied back
// VIEWS: [4, 2, 12, 4]
// FLAG: [1, 1, 3, 4]
// SHAPE: error: cannot copy between different shapes: dimension 0 has size 4 in the source and 3
// SIZE: error: cannot allocate an array with the negative size -1
// GRID: error: cannot launch -1 groups of 1 work items along x

!any = memref<?xi32, strided<[?], offset: ?>>
!device = memref<?xi32, #kin.device<spirv>>
!any_device = memref<?xi32, strided<[?], offset: ?>, #kin.device<spirv>>

module attributes {gpu.container_module} {
  gpu.module @kernels attributes {kin.hardware = #kin.hardware<spirv>} {
    gpu.func @double(%from: !any, %to: !any) kernel {
      %i = gpu.block_id x
      %x = memref.load %from[%i] : !any
      %y = arith.addi %x, %x : i32
      memref.store %y, %to[%i] : !any
      gpu.return
    }

    gpu.func @set(%to: !any, %flag: i1) kernel {
      %i = gpu.thread_id x
      %x = arith.extui %flag : i1 to i32
      memref.store %x, %to[%i] : !any
      gpu.return
    }
  }

  func.func @whole(%a: !any) -> memref<4xi32> {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %result = memref.alloc() : memref<4xi32>
    %to = memref.cast %result : memref<4xi32> to !any
    gpu.launch_func @kernels::@double blocks in (%c4, %c1, %c1) threads in (%c1, %c1, %c1) args(%a : !any, %to : !any)
    return %result : memref<4xi32>
  }

  func.func @views(%a: !any) -> !any {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %even = memref.subview %a[0] [%c2] [2] : !any to !any
    scf.for %i = %c1 to %c2 step %c1 {
      gpu.launch_func @kernels::@double blocks in (%c2, %c1, %c1) threads in (%c1, %c1, %c1) args(%even : !any, %even : !any)
    }
    kin.map "arith.addi" ins(%even, %even : !any, !any) outs(%even : !any)
    return %a : !any
  }

  func.func @by_hand(%a: memref<?xi32>, %n: index) -> memref<?xi32> {
    %c1 = arith.constant 1 : index
    %d = gpu.alloc(%n) : !device
    gpu.memcpy %d, %a : !device, memref<?xi32>
    %strided = memref.cast %d : !device to !any_device
    %inside = memref.memory_space_cast %strided : !any_device to !any
    gpu.launch_func @kernels::@double blocks in (%n, %c1, %c1) threads in (%c1, %c1, %c1) args(%inside : !any, %inside : !any)
    gpu.memcpy %a, %d : memref<?xi32>, !device
    gpu.dealloc %d : !device
    return %a : memref<?xi32>
  }

  func.func @flag(%a: !any, %flag: i1) -> !any {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    gpu.launch_func @kernels::@set blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1) args(%a : !any, %flag : i1)
    return %a : !any
  }

  func.func @groups(%a: !any, %n: index) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@double blocks in (%n, %c1, %c1) threads in (%c1, %c1, %c1) args(%a : !any, %a : !any)
    return
  }
}
