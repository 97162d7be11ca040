// RUN: kin-opt %s --split-input-file --verify-diagnostics

kin.function @f
// expected-error @below {{type variable U is not determined by the overload's arguments or results}}
kin.overload @f on cpu () where U: float { kin.return }

// -----

kin.function @f
// expected-error @below {{type variable T is not determined}}
kin.overload @f on cpu (%x: !kin.real<T>) { kin.return }

// -----

kin.function @f
kin.overload @f on cpu () {
  // expected-error @below {{type variable U is not determined}}
  %k = kin.constant 1 : !kin.var<U>
  kin.return
}

// -----

kin.function @f
// expected-error @below {{bounds T twice}}
kin.overload @f on cpu (%x: !kin.var<T>) where T: float, T: integer { kin.return }

// -----

kin.function @f
// expected-error @below {{must bound T by concrete types}}
kin.overload @f on cpu (%x: !kin.var<T>) where T: [memref<!kin.var<T>>] { kin.return }

// -----

kin.function @f
// expected-error @below {{has a body whose arguments differ from its signature}}
"kin.overload"() <{callee = @f, function_type = (f32) -> (), hardware = #kin.hardware<cpu>}> ({
  kin.return
}) : () -> ()

// -----

kin.function @f
kin.overload @f on cpu () {
  // expected-error @below {{cannot end an overload; use 'kin.return'}}
  llvm.unreachable
}

// -----

kin.function @f
kin.overload @f on cpu (%x: f32) -> f64 {
  // expected-error @below {{returns ('f32'), but its overload returns ('f64')}}
  kin.return %x : f32
}

// -----

// expected-error @below {{"arith.cmpf" has no attribute 'predicat' to match; did you mean 'predicate'?}}
kin.overload "arith.cmpf" on cpu () matching {predicat = 2} { kin.return }

// -----

func.func @f() {
  // expected-error @below {{with 'next' must be directly inside an overload of @f}}
  kin.dispatch next @f() : () -> ()
  return
}

// -----

kin.function @f
kin.overload @f on cpu () {
  // expected-error @below {{with 'next' must be directly inside an overload of "math.sin"}}
  kin.dispatch next "math.sin"() : () -> ()
  kin.return
}

// -----

kin.function @f
kin.overload @f on cpu () {
  // expected-error @below {{so it cannot name hardware}}
  kin.dispatch next @f() on dpu : () -> ()
  kin.return
}

// -----

func.func @f() {
  // expected-error @below {{expects parent op to be one of}}
  kin.return
}

// -----

func.func @f() {
  // expected-error @below {{expects parent op 'builtin.module'}}
  kin.overload @f on cpu () { kin.return }
  return
}
