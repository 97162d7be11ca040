// A site that cannot move stays, and `explain` says why.
// RUN: kin-opt %s --split-input-file --allow-unregistered-dialect --kin-offload="hardware=npu explain" \
// RUN:   --verify-diagnostics | FileCheck %s --implicit-check-not=') on npu'

kin.target npu extends dpu {own_memory = true, f64 = false}
memref.global "private" @counter : memref<i32> = dense<0>
memref.global "private" constant @table : memref<i32> = dense<0>
kin.function @missing
kin.function @f
kin.overload @f on npu () matching {case = "unresolved"} = @recursive
func.func private @recursive() {
  call @recursive() : () -> ()
  // expected-note @below {{the obstacle is here}}
  kin.dispatch @missing() : () -> ()
  return
}
kin.overload @f on npu () matching {case = "unknown op"} {
  // expected-note @below {{the obstacle is here}}
  "test.op"() : () -> ()
  kin.return
}
kin.overload @f on npu () matching {case = "dispatched op"} {
  // expected-note @below {{the obstacle is here}}
  kin.dispatch "test.op"() : () -> ()
  kin.return
}
kin.overload @f on npu () matching {case = "mutable"} {
  // expected-note @below {{the obstacle is here}}
  %g = memref.get_global @counter : memref<i32>
  kin.return
}
kin.overload @f on npu () matching {case = "f64"} {
  // expected-note @below {{the obstacle is here}}
  %c = arith.constant 1.0 : f64
  kin.return
}
kin.overload "test.served" on npu () { kin.return }
// expected-note @below {{the overload is here}}
kin.overload @f on npu () matching {case = "fine"} {
  %g = memref.get_global @table : memref<i32>
  "test.served"() : () -> ()
  kin.return
}
kin.overload @f on npu (%a: memref<4xf32, 1>) { kin.return }
kin.function @common
kin.overload @common on generic () { kin.return }
// expected-note @below {{candidate on npu takes 1 argument, not 0}}
kin.overload @common on npu (%x: f32) { kin.return }
func.func private @pinned(%x: f32) -> f32 attributes {kin.hardware = #kin.hardware<cuda>} {
  return %x : f32
}

// CHECK-LABEL: func.func @main(
func.func @main(%device: memref<4xf32, 1>, %a: memref<4xf32>, %d: memref<4xf64>) {
  // expected-remark @below {{@f () -> () stays on cpu: no overload of @missing accepts}}
  kin.dispatch @f() {case = "unresolved"} : () -> ()
  // expected-remark @below {{stays on cpu: 'test.op' cannot be lowered for npu}}
  kin.dispatch @f() {case = "unknown op"} : () -> ()
  // expected-remark @below {{stays on cpu: 'test.op' cannot be lowered for npu}}
  kin.dispatch @f() {case = "dispatched op"} : () -> ()
  // expected-remark @below {{stays on cpu: it touches the mutable global @counter, and npu has memory of its own}}
  kin.dispatch @f() {case = "mutable"} : () -> ()
  // expected-remark @below {{stays on cpu: 'arith.constant' needs f64, which npu lacks}}
  kin.dispatch @f() {case = "f64"} : () -> ()
  // CHECK: kin.dispatch @f() on npu {case = "fine"}
  // expected-remark @below {{@f () -> () moves to npu, which chooses the overload on npu}}
  kin.dispatch @f() {case = "fine"} : () -> ()
  // expected-remark @below {{stays on cpu: one of its arrays is already on a device}}
  kin.dispatch @f(%device) : (memref<4xf32, 1>) -> ()
  // expected-remark @below {{stays on cpu: npu would choose the overload on generic, which the host can see too}}
  kin.dispatch @common() : () -> ()
  // expected-remark @below {{stays on dpu: its hardware is named explicitly}}
  kin.dispatch @f() on dpu : () -> ()
  // expected-remark @below {{stays on cpu: npu has no overload for it}}
  kin.dispatch "test.op"() : () -> ()
  // expected-remark @below {{stays on cpu: it is a plain op that 'ops' does not name}}
  "test.served"() : () -> ()
  // expected-remark @below {{stays on cpu: it is never dispatched}}
  kin.dispatch "test.served"() {kin.literal} : () -> ()

  // CHECK: kin.map "math.sin" {{.*}} : memref<4xf32>) on npu
  // expected-remark @below {{"math.sin" (f32) -> f32 moves to npu, since it can run there}}
  kin.map "math.sin" ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
  // expected-remark @below {{needs f64, which npu lacks}}
  kin.map "math.sin" ins(%d : memref<4xf64>) outs(%d : memref<4xf64>)
  // expected-remark @below {{'test.op' cannot be lowered for npu}}
  kin.map "test.op" ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
  // expected-remark @below {{on cuda cannot be called from npu}}
  kin.map @pinned ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
  return
}

// -----

// Hardware that shares the host's memory may touch its globals.
kin.target npu extends dpu
memref.global "private" @counter : memref<i32> = dense<0>
kin.function @f
// expected-note @below {{the overload is here}}
kin.overload @f on dpu () {
  %g = memref.get_global @counter : memref<i32>
  kin.return
}
// CHECK-LABEL: func.func @shared_memory(
// CHECK-NEXT:    kin.dispatch @f() on npu
func.func @shared_memory() {
  // expected-remark @below {{moves to npu}}
  kin.dispatch @f() : () -> ()
  return
}

func.func private @pinned(%x: f32) -> f32 attributes {kin.hardware = #kin.hardware<cpu>} {
  return %x : f32
}
func.func @pinned_callee(%a: memref<4xf32>) {
  // expected-remark @below {{stays on cpu: its callee is pinned to cpu}}
  kin.map @pinned ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
  return
}

// -----

kin.target npu extends gpu
kin.function @f
kin.overload @f on npu () { kin.return }
// CHECK-LABEL: func.func @no_back_end(
func.func @no_back_end() {
  // expected-warning @+2 {{nothing is offloaded to npu: @f () -> () stays on cpu: npu has no back end}}
  // expected-remark @below {{stays on cpu: npu has no back end}}
  kin.dispatch @f() : () -> ()
  return
}
