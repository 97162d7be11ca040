// Code that other hardware, or other types, reach keeps its meaning there.
// RUN: kin-opt %s --split-input-file --kin-offload=ops=math.sin -o %t
// RUN: FileCheck %s --input-file=%t
// RUN: kin-opt %t --split-input-file --kin-offload=ops=math.sin | diff %t -
// RUN: kin-opt %t --split-input-file --symbol-dce --kin-resolve=hardware=x86_64_v3 \
// RUN:   | FileCheck %s --check-prefix=RESOLVED --implicit-check-not=kin.move

kin.overload "math.sin" on dpu (%x: f32) -> f32 { kin.return %x : f32 }

// CHECK-LABEL: func.func private @also_on_cuda(
// CHECK-NEXT:    math.sin %{{.*}} {kin.moves = [#kin.move<cpu to dpu>]}
// RESOLVED-LABEL: func.func private @also_on_cuda(
// RESOLVED-NEXT:    call @math_sin_dpu_{{.*}} {no_inline}
func.func private @also_on_cuda(%x: f32) -> f32 {
  %y = math.sin %x : f32
  return %y : f32
}

// CHECK-LABEL: func.func private @also_on_dpu(
// CHECK-NEXT:    kin.dispatch "math.sin"(%{{.*}}) on dpu
func.func private @also_on_dpu(%x: f32) -> f32 {
  %y = math.sin %x : f32
  return %y : f32
}

// RESOLVED:       func.func private @also_on_cuda_cuda_
// RESOLVED-NEXT:    math.sin
func.func @hardware(%x: f32) {
  %0 = call @also_on_cuda(%x) : (f32) -> f32
  %1 = kin.dispatch @also_on_cuda(%x) on cuda : (f32) -> f32
  %2 = call @also_on_dpu(%x) : (f32) -> f32
  %3 = kin.dispatch @also_on_dpu(%x) on dpu : (f32) -> f32
  return
}

// -----

!T = !kin.var<T>
kin.overload "math.sin" on dpu (%x: f32) -> f32 { kin.return %x : f32 }
kin.overload "math.cos" on dpu (%x: !T) -> !T { kin.return %x : !T }
kin.function @f

// CHECK-LABEL: kin.overload @f on generic
// CHECK-NEXT:    kin.dispatch "math.sin"(%{{.*}}) {kin.moves = [#kin.move<cpu to dpu in (f32) -> ()>]}
// CHECK-NEXT:    kin.dispatch "math.cos"(%{{.*}}) on dpu
// RESOLVED-LABEL: func.func private @f_x86_64_v3_f32_
// RESOLVED-NEXT:    call @math_sin_dpu_
// RESOLVED-LABEL: func.func private @f_x86_64_v3_f64_
// RESOLVED-NEXT:    math.sin
kin.overload @f on generic (%x: !T) {
  %0 = kin.dispatch "math.sin"(%x) : (!T) -> !T
  %1 = kin.dispatch "math.cos"(%x) : (!T) -> !T
  kin.return
}

func.func @types(%x: f32, %y: f64) {
  kin.dispatch @f(%x) : (f32) -> ()
  kin.dispatch @f(%y) : (f64) -> ()
  return
}

// -----

kin.overload "math.sin" on dpu (%x: f32) -> f32 { kin.return %x : f32 }
kin.overload @moves_whole on dpu (%x: f32) { kin.return }

// The host no longer reaches this body.
// CHECK-LABEL: func.func private @moves_whole(
// CHECK-NEXT:    math.sin %{{[a-z0-9]*}} : f32
func.func private @moves_whole(%x: f32) {
  %y = math.sin %x : f32
  return
}
func.func @caller(%x: f32) {
  call @moves_whole(%x) : (f32) -> ()
  return
}
