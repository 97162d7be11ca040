// RUN: not kin-opt %s --kin-resolve=hardware=cudda 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: unknown hardware 'cudda'; did you mean 'cuda'?

// RUN: kin-opt %s --kin-resolve=hardware=native | FileCheck %s --check-prefix=NATIVE
// NATIVE: module attributes {kin.hardware = #kin.hardware<{{cpu|x86_64_v[234]|aarch64}}>}

// RUN: kin-opt %s --kin-resolve="hardware=dpu explain" --verify-diagnostics -o /dev/null

kin.function @f
// expected-note @below {{candidate on gpu is chosen, with T = f32}}
kin.overload @f on gpu (%x: !kin.var<T>) {
  // expected-remark @below {{@g () -> () on dpu resolves to its own body; searched dpu, gpu, generic}}
  func.call @g() : () -> ()
  kin.return
}
// expected-note @below {{candidate on generic is farther than gpu}}
kin.overload @f on generic (%x: f32) { kin.return }

// expected-note @below {{its own body is chosen}}
func.func private @g() { return }
// expected-note @below {{candidate on cuda cannot be seen from dpu}}
kin.overload @g on cuda () { kin.return }
func.func private @has_no_overload() { return }

func.func @main(%x: f32) {
  // expected-remark @below {{@f (f32) -> () on dpu resolves to the overload on gpu; searched dpu, gpu}}
  // expected-note @below {{in @f on dpu with T = f32, called from @main on dpu}}
  kin.dispatch @f(%x) : (f32) -> ()
  // expected-remark @below {{"math.sin" (f32) -> f32 on dpu resolves to the op itself}}
  %y = kin.dispatch "math.sin"(%x) : (f32) -> f32
  call @has_no_overload() : () -> ()
  return
}
