// REQUIRES: asserts
// RUN: kin-opt %s --kin-insert-transfers --debug-only=kin-insert-transfers --stats -o /dev/null 2>&1 \
// RUN:   | FileCheck %s

func.func @f(%a: memref<8xf32>, %i: index, %n: index) {
  // CHECK: open the range of 1 array(s) on #kin.device<spirv> from {{.*}}:[[#@LINE+1]]:3)
  scf.for %k = %i to %n step %n {
    kin.map "math.sin" ins(%a : memref<8xf32>) outs(%a : memref<8xf32>) on spirv
  }
  // CHECK-NEXT: coalesce into the range
  kin.map "math.cos" ins(%a : memref<8xf32>) outs(%a : memref<8xf32>) on spirv
  // CHECK-NEXT: close the range {{.*}} at {{.*}}:[[#@LINE+1]]:8)
  %x = memref.load %a[%i] : memref<8xf32>
  return
}

// CHECK-DAG: 1 kin-insert-transfers {{ *}}- Live ranges hoisted
// CHECK-DAG: 1 kin-insert-transfers {{ *}}- Uploads to a device
// CHECK-DAG: 1 kin-insert-transfers {{ *}}- Downloads from a device
