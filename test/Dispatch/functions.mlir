// An ordinary func.func can be overloaded, and is the last candidate.
// RUN: kin-opt %s --split-input-file --allow-unregistered-dialect --kin-resolve=hardware=dpu | FileCheck %s

// CHECK-LABEL: func.func @exported(
// CHECK-SAME:    %[[X:.*]]: memref<4xf32> {test.kept})
// CHECK-NEXT:    %[[WIDE:.*]] = memref.cast %[[X]]
// CHECK-NEXT:    call @[[OVERLOAD:exported_dpu_[^( ]*]](%[[WIDE]])
// CHECK-NEXT:    return
func.func @exported(%x: memref<4xf32> {test.kept}) {
  "test.own"() : () -> ()
  return
}
kin.overload @exported on gpu (%x: memref<?x!kin.var<T>>) {
  "test.overload"() : () -> ()
  kin.return
}

// CHECK-LABEL: func.func @caller(
// CHECK:         call @[[OVERLOAD]](
// CHECK-NEXT:    call @[[OWN:exported_cpu_[^( ]*]](%{{.*}}) {no_inline}
// CHECK-NEXT:    constant @[[ADDRESS:.*]] : (memref<4xf32>) -> ()
// CHECK:       func.func private @[[OWN]](
// CHECK-NEXT:    "test.own"
// CHECK:       func.func private @[[ADDRESS]](
// CHECK-NEXT:    memref.cast
// CHECK-NEXT:    call @[[OVERLOAD]](
// CHECK:       func.func private @[[OVERLOAD]](
// CHECK-NEXT:    "test.overload"
func.func @caller(%x: memref<4xf32>) {
  call @exported(%x) : (memref<4xf32>) -> ()
  kin.dispatch @exported(%x) on cpu : (memref<4xf32>) -> ()
  %f = constant @exported : (memref<4xf32>) -> ()
  return
}

// -----

// A body that is not used may fail to resolve.
kin.function @only_on_cuda
kin.overload @only_on_cuda on cuda () { kin.return }
func.func private @unused_body() {
  kin.dispatch @only_on_cuda() : () -> ()
  return
}
kin.overload @unused_body on dpu () { kin.return }

// CHECK-LABEL: module
// CHECK-NEXT:  func.func @overload_hides_body(
// CHECK-NEXT:    call @unused_body_dpu_
func.func @overload_hides_body() {
  call @unused_body() : () -> ()
  return
}

// -----

func.func private @external()
kin.overload @external on cuda () { kin.return }

// CHECK-LABEL: func.func @declaration_is_the_default(
// CHECK-NEXT:    call @external() : ()
// CHECK-NEXT:    call @external_cuda_
func.func @declaration_is_the_default() {
  call @external() : () -> ()
  kin.dispatch @external() on cuda : () -> ()
  return
}

// -----

func.func private @f() { return }
kin.overload @f on dpu () { kin.return }
func.func private @only_referred_to(%x: f32) -> f32 {
  %y = kin.dispatch "math.sin"(%x) : (f32) -> f32
  return %y : f32
}

// CHECK-LABEL: func.func private @only_referred_to(
// CHECK-NEXT:    math.sin
// CHECK:       "test.table"() {entries = [@[[F:f_dpu_[^( ]*]], @only_referred_to]}
// CHECK:       "test.container"
// CHECK-NEXT:    "test.use"() <{of = @[[F]]}>
"test.table"() {entries = [@f, @only_referred_to]} : () -> ()
"test.container"() ({
  "test.use"() <{of = @f}> : () -> ()
  "test.end"() : () -> ()
}, {
  "test.end"() : () -> ()
}) : () -> ()

// -----

func.func private @llvm_sin(f32) -> f32
kin.overload "math.sin" on dpu (%x: f32) -> f32 = @llvm_sin

// CHECK-LABEL: llvm.func @other_container(
// CHECK-SAME:    #kin.hardware<dpu>, kin.resolved
// CHECK-NEXT:    func.call @math_sin_dpu_
// CHECK-NEXT:    math.cos
llvm.func @other_container(%x: f32) -> f32 {
  %y = math.sin %x : f32
  %z = kin.dispatch "math.cos"(%y) : (f32) -> f32
  llvm.return %z : f32
}
