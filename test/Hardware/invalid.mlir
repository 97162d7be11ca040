// Hardware is checked by the passes, since a library may declare it.
// RUN: kin-opt %s --split-input-file --verify-diagnostics --kin-resolve
// RUN: kin-opt %s --split-input-file --verify-diagnostics --kin-offload

// expected-error @below {{unknown hardware 'dppu'; did you mean 'dpu'?}}
kin.target npu extends dppu

// -----

// expected-error @below {{unknown hardware 'cdua'; did you mean 'cuda'?}}
kin.target npu extends cdua

// -----

// expected-error @below {{hardware 'cuda' already exists}}
kin.target CUDA extends gpu

// -----

// expected-error @below {{hardware 'native' already exists}}
kin.target native extends cpu

// -----

// expected-note @below {{declared here}}
kin.target npu extends dpu
// expected-error @below {{hardware 'npu' already exists}}
kin.target NPU extends dpu

// -----

kin.target npu extends dpu
module {
  // expected-error @below {{hardware 'npu' already exists}}
  kin.target npu extends cuda
}

// -----

// expected-error @below {{hardware extends itself: a -> a}}
kin.target a extends a

// -----

kin.target c extends a
// expected-error @below {{hardware extends itself: a -> b -> a}}
kin.target a extends b
kin.target b extends a

// -----

// expected-error @below {{hardware name 'my npu' must be letters, digits and '_'}}
kin.target "my npu" extends dpu

// -----

kin.function @f
// expected-error @below {{unknown hardware 'sm90'; did you mean 'sm_90'?}}
kin.overload @f on sm90 () { kin.return }

// -----

func.func @f() {
  // expected-error @below {{unknown hardware 'nowhere'}}
  kin.dispatch @f() on nowhere : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @below {{unknown hardware 'nowhere'}}
  kin.dispatch @f() {kin.moves = [#kin.move<cpu to nowhere>]} : () -> ()
  return
}

// -----

module { kin.target npu extends dpu }
// expected-error @below {{unknown hardware 'npu'}}
func.func private @f() attributes {kin.hardware = #kin.hardware<npu>}
