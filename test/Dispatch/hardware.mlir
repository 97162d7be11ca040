// Hardware is searched first, and flows down to all that a call uses.
// RUN: kin-opt %s --split-input-file --kin-resolve=hardware=DPU | FileCheck %s \
// RUN:   --implicit-check-not=kin.dispatch --implicit-check-not=kin.overload --implicit-check-not=kin.function

kin.target npu extends dpu
kin.function @f
func.func private @on_generic(f32)
func.func private @on_gpu(f32)
func.func private @on_sibling(f32)
func.func private @on_descendant(f32)
func.func private @other_types(f64)
kin.overload @f on generic (%x: f32) = @on_generic
kin.overload @f on gpu (%x: f32) = @on_gpu
kin.overload @f on cuda (%x: f32) = @on_sibling
kin.overload @f on npu (%x: f32) = @on_descendant
kin.overload @f on dpu (%x: f64) = @other_types

// CHECK:       module attributes {kin.hardware = #kin.hardware<dpu>}
// CHECK-NEXT:  kin.target npu extends dpu
// CHECK-NEXT:  func.func private @on_gpu(f32){{$}}
// CHECK-LABEL: func.func @nearest_level_that_accepts(
// CHECK-SAME:    attributes {kin.hardware = #kin.hardware<dpu>, kin.resolved}
// CHECK-NEXT:    call @[[F:f_dpu_f32_[0-9a-f]+]](%{{.*}}) : (f32)
// CHECK:       func.func private @[[F]]({{.*}}#kin.hardware<dpu>, kin.resolved}
// CHECK-NEXT:    call @on_gpu(
func.func @nearest_level_that_accepts(%x: f32) {
  kin.dispatch @f(%x) : (f32) -> ()
  return
}

// -----

func.func private @dpu_sin(f32) -> f32
kin.overload "math.sin" on dpu (%x: f32) -> f32 = @dpu_sin
kin.function @f
kin.overload @f on generic (%x: f32) -> f32 = @helper

// The helper keeps its name on the module's hardware.
// CHECK-LABEL: func.func private @helper(
// CHECK-SAME:    #kin.hardware<dpu>
// CHECK-NEXT:    call @math_sin_dpu_
func.func private @helper(%x: f32) -> f32 {
  %y = math.sin %x : f32
  return %y : f32
}

// CHECK-LABEL: func.func @copied_for_each_hardware(
// CHECK-NEXT:    call @[[ON_DPU:f_dpu_[^( ]*]](%{{.*}}) : (f32)
// CHECK-NEXT:    call @[[ON_DPU]](%{{.*}}) : (f32)
// CHECK-NEXT:    call @[[ON_CPU:f_cpu_[^( ]*]](%{{.*}}) {no_inline} : (f32)
// CHECK:       func.func private @[[ON_CPU]]({{.*}}#kin.hardware<cpu>
// CHECK-NEXT:    call @[[COPY:helper_cpu_[^( ]*]](%{{.*}}) : (f32)
// CHECK:       func.func private @[[ON_DPU]](
// CHECK-NEXT:    call @helper(
// CHECK:       func.func private @[[COPY]]({{.*}}#kin.hardware<cpu>
// CHECK-NEXT:    math.sin
func.func @copied_for_each_hardware(%x: f32) -> (f32, f32, f32) {
  %a = kin.dispatch @f(%x) : (f32) -> f32
  %b = kin.dispatch @f(%x) on dpu : (f32) -> f32
  %c = kin.dispatch @f(%x) on cpu : (f32) -> f32
  return %a, %b, %c : f32, f32, f32
}

// -----

// CHECK-LABEL: func.func @pinned(
// CHECK-SAME:    #kin.hardware<cpu>
// CHECK-NEXT:    call @[[COPY:calls_pinned_cpu_[^( ]*]]() : ()
func.func @pinned() attributes {kin.hardware = #kin.hardware<cpu>} {
  call @calls_pinned() : () -> ()
  return
}

// CHECK-LABEL: func.func @calls_pinned(
// CHECK-SAME:    #kin.hardware<dpu>
// CHECK-NEXT:    call @pinned() {no_inline}
// CHECK:       func.func private @[[COPY]]({{.*}}#kin.hardware<cpu>
// CHECK-NEXT:    call @pinned() : ()
func.func @calls_pinned() {
  call @pinned() : () -> ()
  return
}

// -----

func.func private @external(f32) -> f32

// What has no function of its own gets one, to run on the other hardware.
// CHECK-LABEL: func.func @placed_without_overload(
// CHECK-NEXT:    call @[[OP:math_cos_cuda_[^( ]*]](%{{.*}}) {no_inline}
// CHECK-NEXT:    call @[[EXTERNAL:external_cuda_[^( ]*]](%{{.*}}) {no_inline}
// CHECK-NEXT:    call @external(%{{.*}}) : (f32)
// CHECK:       func.func private @[[EXTERNAL]]({{.*}}#kin.hardware<cuda>
// CHECK-NEXT:    call @external(%{{.*}}) : (f32)
// CHECK:       func.func private @[[OP]]({{.*}}#kin.hardware<cuda>
// CHECK-NEXT:    math.cos %{{.*}} fastmath<afn> : f32
func.func @placed_without_overload(%x: f32) -> f32 {
  %a = kin.dispatch "math.cos"(%x) on cuda {fastmath = #arith.fastmath<afn>} : (f32) -> f32
  %b = kin.dispatch @external(%a) on cuda : (f32) -> f32
  %c = kin.dispatch @external(%b) on dpu : (f32) -> f32
  return %c : f32
}

// -----

// CHECK-LABEL: func.func @device_may_name_itself(
// CHECK-NEXT:    math.sin
func.func @device_may_name_itself(%x: f32) -> f32 attributes {kin.hardware = #kin.hardware<cuda>} {
  %y = kin.dispatch "math.sin"(%x) on cuda : (f32) -> f32
  return %y : f32
}
