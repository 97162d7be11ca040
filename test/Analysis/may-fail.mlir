// RUN: kin-opt %s --kin-to-llvm | FileCheck %s --check-prefix=HOST
// RUN: kin-opt %s --kin-to-gpu=offload=sm_90 | FileCheck %s --check-prefix=DEVICE

// A failure reaches a caller through callees that come before or after it.
func.func private @before(%x: i32) -> i32 {
  %r = call @divide(%x) : (i32) -> i32
  return %r : i32
}

// HOST-LABEL: llvm.func @fails(
// HOST:         llvm.call @after
// HOST-NEXT:    llvm.load
func.func @fails(%x: i32) -> i32 {
  %r = call @after(%x) : (i32) -> i32
  return %r : i32
}

// HOST-LABEL: llvm.func @cannot_fail(
// HOST-NEXT:    llvm.call @square
// HOST-NEXT:    llvm.return
func.func @cannot_fail(%x: i32) -> i32 {
  %r = call @square(%x) : (i32) -> i32
  return %r : i32
}

func.func private @after(%x: i32) -> i32 {
  %r = call @before(%x) : (i32) -> i32
  return %r : i32
}

func.func private @divide(%x: i32) -> i32 {
  %r = arith.divui %x, %x : i32
  return %r : i32
}

func.func private @square(%x: i32) -> i32 {
  %r = arith.muli %x, %x : i32
  return %r : i32
}

// Only a kernel that may fail gets a record.
// DEVICE-LABEL: func.func @maps(
// DEVICE-NOT:     kin.failure_record
// DEVICE:         gpu.launch_func @kin_sm_90::@map_square
// DEVICE:         kin.failure_record [#kin.failure<division_by_zero
// DEVICE:         gpu.launch_func @kin_sm_90::@map_after
func.func @maps(%a: memref<8xi32>) {
  kin.map @square ins(%a : memref<8xi32>) outs(%a : memref<8xi32>)
  kin.map @after ins(%a : memref<8xi32>) outs(%a : memref<8xi32>)
  return
}
