// Private functions that nothing reaches cause no error, and go if they must.
// RUN: kin-opt %s --kin-resolve | FileCheck %s --implicit-check-not=func.func

kin.function @f
kin.overload @f on cuda () = @serves_overload
kin.overload @f on rocm () = @serves_both
func.func private @serves_overload()

func.func private @holds_dispatch() {
  kin.dispatch @f() : () -> ()
  return
}
func.func private @calls_that() {
  call @holds_dispatch() : () -> ()
  return
}
func.func private @holds_variable(%x: !kin.var<T>) { return }
func.func private @copied_elsewhere() { return }

// CHECK: func.func private @serves_both(){{$}}
// CHECK: func.func private @unrelated() {
// CHECK: func.func private @unused_declaration(){{$}}
func.func private @serves_both()
func.func private @unrelated() {
  call @serves_both() : () -> ()
  return
}
func.func private @unused_declaration()

// CHECK: func.func @main()
// CHECK: func.func private @copied_elsewhere_cuda_
// CHECK: func.func private @copied_elsewhere_dpu_
func.func @main() {
  kin.dispatch @copied_elsewhere() on cuda : () -> ()
  kin.dispatch @copied_elsewhere() on dpu : () -> ()
  return
}
