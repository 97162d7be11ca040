// Each module is resolved with its own symbols, and the targets around it.
// RUN: kin-opt %s --kin-resolve=hardware=npu | FileCheck %s --check-prefixes=CHECK,OUTER
// RUN: kin-opt %s --pass-pipeline='builtin.module(builtin.module(kin-resolve{hardware=npu}))' | FileCheck %s

kin.target npu extends dpu
kin.overload "math.cos" on generic (%x: f32) -> f32 { kin.return %x : f32 }

// CHECK-LABEL: module @first attributes {kin.hardware = #kin.hardware<npu>}
// CHECK:         call @f_npu_
// CHECK:         math.cos
// CHECK:         arith.constant 1
module @first {
  kin.function @f
  kin.overload @f on npu () -> i32 {
    %c = arith.constant 1 : i32
    kin.return %c : i32
  }
  func.func @main(%x: f32) {
    %0 = kin.dispatch @f() : () -> i32
    %1 = math.cos %x : f32
    return
  }
}

// CHECK-LABEL: module @second {
// CHECK-NEXT:    module @inner attributes
// CHECK:         call @f_npu_
// CHECK:         arith.constant 2
module @second {
  module @inner {
    kin.function @f
    kin.overload @f on gpu () -> i32 {
      %c = arith.constant 2 : i32
      kin.return %c : i32
    }
    func.func @main() {
      %0 = kin.dispatch @f() : () -> i32
      return
    }
  }
}

// OUTER-LABEL: func.func @outer(
// OUTER-NEXT:    call @math_cos_npu_
func.func @outer(%x: f32) -> f32 {
  %y = math.cos %x : f32
  return %y : f32
}
