// RUN: kin-opt %s --split-input-file --kin-resolve=hardware=dpu --inline | FileCheck %s

!T = !kin.var<T>
func.func private @visit(i32)
func.func private @f(%x: f32) {
  %c = arith.constant 5 : i32
  call @visit(%c) : (i32) -> ()
  return
}
kin.overload @f on generic (%x: f32) {
  %c = arith.constant 4 : i32
  func.call @visit(%c) : (i32) -> ()
  kin.dispatch next @f(%x) : (f32) -> ()
  kin.return
}
kin.overload @f on dpu (%x: !T) priority 7 {
  %c = arith.constant 3 : i32
  func.call @visit(%c) : (i32) -> ()
  kin.dispatch next @f(%x) : (!T) -> ()
  kin.return
}
kin.overload @f on dpu (%x: f32) {
  %c = arith.constant 2 : i32
  func.call @visit(%c) : (i32) -> ()
  kin.dispatch next @f(%x) : (f32) -> ()
  kin.return
}
kin.overload @f on dpu (%x: f32) priority 1 {
  %c = arith.constant 1 : i32
  func.call @visit(%c) : (i32) -> ()
  scf.execute_region {
    kin.dispatch next @f(%x) : (f32) -> ()
    scf.yield
  }
  kin.return
}

// CHECK-LABEL: func.func @down_the_ranks(
// CHECK:         call @visit(%c1_i32)
// CHECK-NEXT:    call @visit(%c2_i32)
// CHECK-NEXT:    call @visit(%c3_i32)
// CHECK-NEXT:    call @visit(%c4_i32)
// CHECK-NEXT:    call @visit(%c5_i32)
func.func @down_the_ranks(%x: f32) {
  call @f(%x) : (f32) -> ()
  return
}

// -----

func.func private @dpu_exp(f32) -> f32
kin.overload "math.exp" on dpu (%x: f32) -> f32 = @dpu_exp
kin.overload "math.sin" on dpu (%x: f32) -> f32 {
  %y = math.sin %x : f32
  %z = arith.negf %y : f32
  kin.return %z : f32
}
kin.overload "math.sin" on generic (%x: f32) -> f32 {
  %y = math.sin %x fastmath<afn> : f32
  %z = math.exp %y : f32
  kin.return %z : f32
}

// What `next` reaches is still compiled for the call's hardware.
// CHECK-LABEL: func.func @plain_op_means_next(
// CHECK-NEXT:    math.sin %{{.*}} fastmath<afn> : f32
// CHECK-NEXT:    call @dpu_exp
// CHECK-NEXT:    arith.negf
func.func @plain_op_means_next(%x: f32) -> f32 {
  %y = math.sin %x : f32
  return %y : f32
}

// -----

func.func private @tied(f32) -> f32
func.func private @lower(f32) -> f32
kin.overload "math.sin" on dpu (%x: f16) -> f16 {
  %wide = arith.extf %x : f16 to f32
  %y = math.sin %wide : f32
  %r = arith.truncf %y : f32 to f16
  kin.return %r : f16
}
kin.overload "math.sin" on dpu (%x: f32) -> f32 = @tied
kin.overload "math.sin" on dpu (%x: f32) -> f32 priority -1 = @lower

// CHECK-LABEL: func.func @next_with_other_types(
// CHECK:         call @lower(
func.func @next_with_other_types(%x: f16) -> f16 {
  %y = math.sin %x : f16
  return %y : f16
}

// -----

kin.overload "arith.cmpf" on dpu (%a: f32, %b: f32) -> i1 matching {predicate = 2} {
  %r = kin.dispatch next "arith.cmpf"(%b, %a) : (f32, f32) -> i1
  kin.return %r : i1
}

// CHECK-LABEL: func.func @next_keeps_attributes(
// CHECK-SAME:    %[[A:.*]]: f32, %[[B:.*]]: f32
// CHECK-NEXT:    arith.cmpf ogt, %[[B]], %[[A]]
func.func @next_keeps_attributes(%a: f32, %b: f32) -> i1 {
  %r = arith.cmpf ogt, %a, %b : f32
  return %r : i1
}

// -----

kin.overload "math.sin" on dpu (%x: f32) -> f32 {
  %c = arith.cmpf ogt, %x, %x : f32
  %r = scf.if %c -> f32 {
    %y = kin.dispatch "math.sin"(%x) : (f32) -> f32
    scf.yield %y : f32
  } else {
    scf.yield %x : f32
  }
  kin.return %r : f32
}

// CHECK-LABEL: func.func @recursion_through_a_call(
// CHECK:       func.func private @[[SIN:math_sin_[a-z0-9_]*]](
// CHECK:         call @[[SIN]](
func.func @recursion_through_a_call(%x: f32) -> f32 {
  %y = math.sin %x : f32
  return %y : f32
}
