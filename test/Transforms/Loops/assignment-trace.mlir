// REQUIRES: asserts
// RUN: kin-opt %s --kin-to-loops --debug-only=kin-expand-assignments -o /dev/null 2>&1 | FileCheck %s

func.func @f(%x: memref<?xf32>, %y: memref<4xf32>) {
  // CHECK: [[@LINE+1]]:3): broadcast=0 parallel=1 overlap=0 in-place=0
  kin.map "arith.negf" ins(%x : memref<?xf32>) outs(%x : memref<?xf32>) {kin.assign}
  // CHECK: [[@LINE+1]]:3): broadcast=1 parallel=0 overlap=1 in-place=0
  kin.map "arith.negf" ins(%x : memref<?xf32>) outs(%y : memref<4xf32>) {kin.assign}
  return
}
