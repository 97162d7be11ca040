// RUN: kin-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{expected a hardware name}}
kin.target 1 extends dpu

// -----

// expected-error @below {{expected a callee: @function or "dialect.op"}}
kin.overload f on cpu () { kin.return }

// -----

// expected-error @below {{duplicate 'priority' clause}}
kin.overload @f on cpu () priority 1 priority 2 { kin.return }

// -----

// expected-error @below {{expected 'integer', 'float', 'complex' or a list of types}}
kin.overload @f on cpu (%x: !kin.var<T>) where T: number { kin.return }

// -----

// expected-error @below {{expected 'integer', 'float', 'complex' or a list of types}}
kin.overload @f on cpu (%x: !kin.var<T>) where T: [] { kin.return }

// -----

// expected-error @below {{expected an op's name in quotes}}
module attributes {test.op = #kin.op<@f>} {}

// -----

// expected-error @below {{expected 'to'}}
module attributes {test.move = #kin.move<cpu dpu>} {}

// -----

func.func @f(%a: memref<f32>) {
  // expected-error @below {{duplicate attribute}}
  kin.map @f {mode = 1} ins() outs(%a : memref<f32>) {mode = 2}
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{takes one array and one initial value}}
  %r = kin.reduce @f ins() init(%x : f32)
  return
}

// -----

func.func @f() {
  // expected-error @below {{expected floating point literal}}
  %r = kin.constant one : f32
  return
}
