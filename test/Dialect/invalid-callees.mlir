// RUN: kin-opt %s --split-input-file --verify-diagnostics

kin.function @scale
// expected-error @below {{unknown function @scal; did you mean @scale?}}
kin.overload @scal on cpu () { kin.return }

// -----

// expected-note @below {{declared here}}
memref.global @g : memref<f32>
func.func @f() {
  // expected-error @below {{@g must be a kin.function or a func.func, not a memref.global}}
  kin.dispatch @g() : () -> ()
  return
}

// -----

// expected-error @below {{unknown op "math.sine"; did you mean "math.sin"?}}
kin.overload "math.sine" on cpu () { kin.return }

// -----

// expected-error @below {{unknown op "nothing.op"}}
kin.intrinsic "nothing.op" on cpu () { kin.return }

// -----

func.func @f(%a: memref<f32>) {
  // expected-error @below {{unknown function @missing}}
  kin.map @missing ins() outs(%a : memref<f32>)
  return
}

// -----

func.func @f(%a: memref<f32>, %x: f32) {
  // expected-error @below {{unknown function @missing}}
  %r = kin.reduce @missing ins(%a : memref<f32>) init(%x : f32)
  return
}

// -----

// expected-error @below {{"kin.map" cannot be overloaded: it is one of Kin's own ops}}
kin.overload "kin.map" on cpu () { kin.return }

// -----

// expected-error @below {{"cf.br" cannot be overloaded: it is a terminator}}
kin.overload "cf.br" on cpu () { kin.return }

// -----

// expected-error @below {{"arith.constant" cannot be overloaded: it is a constant}}
kin.overload "arith.constant" on cpu () { kin.return }

// -----

// expected-error @below {{"func.call_indirect" cannot be overloaded: it is a call}}
kin.overload "func.call_indirect" on cpu () { kin.return }

// -----

// expected-error @below {{"memref.alloca" cannot be overloaded: it is an allocation}}
kin.overload "memref.alloca" on cpu () { kin.return }

// -----

// expected-error @below {{"memref.subview" cannot be overloaded: it is a view}}
kin.overload "memref.subview" on cpu () { kin.return }

// -----

// expected-error @below {{"memref.transpose" cannot be overloaded: it is a view}}
kin.overload "memref.transpose" on cpu () { kin.return }

// -----

// expected-error @below {{"scf.for" cannot be overloaded: it is an op with regions}}
kin.overload "scf.for" on cpu () { kin.return }

// -----

// expected-error @below {{"linalg.generic" cannot be overloaded: it is an op with regions}}
kin.overload "linalg.generic" on cpu () { kin.return }
