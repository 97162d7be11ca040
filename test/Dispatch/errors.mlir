// RUN: kin-opt %s --split-input-file --kin-resolve=hardware=dpu --verify-diagnostics -o /dev/null

!T = !kin.var<T>
kin.target npu extends dpu
kin.function @f
// expected-note @below {{candidate on npu cannot be seen from dpu}}
kin.overload @f on npu (%x: i64) -> i64 { kin.return %x : i64 }
// expected-note @below {{candidate on cuda cannot be seen from dpu}}
kin.overload @f on cuda (%x: i64) -> i64 { kin.return %x : i64 }
// expected-note @below {{candidate on gpu takes i32 as argument 1, not i64}}
kin.overload @f on gpu (%x: i32) -> i32 { kin.return %x : i32 }
// expected-note @below {{candidate on gpu takes 2 arguments, not 1}}
kin.overload @f on gpu (%x: i64, %y: i64) -> i64 { kin.return %x : i64 }
// expected-note @below {{candidate on gpu returns 0 results, not 1}}
kin.overload @f on gpu (%x: i64) { kin.return }
// expected-note @below {{candidate on gpu returns i1 as result 1, not i64}}
kin.overload @f on gpu (%x: i64) -> i1 { %r = kin.constant 1 : i1 kin.return %r : i1 }
// expected-note @below {{candidate on generic needs T to be float, not i64}}
kin.overload @f on generic (%x: !T) -> !T where T: float { kin.return %x : !T }
// expected-note @below {{candidate on generic needs T to be one of [i8, i16], not i64}}
kin.overload @f on generic (%x: !T) -> !T where T: [i8, i16] { kin.return %x : !T }
// expected-note @below {{candidate on generic does not apply: !kin.real<T> needs a complex type, not i64}}
kin.overload @f on generic (%x: !T) -> !kin.real<T> { %r = kin.constant 1 : !kin.real<T> kin.return %r : !kin.real<T> }
// expected-note @below {{candidate on dpu serves mode = 2, not 1}}
kin.overload @f on dpu (%x: i64) -> i64 matching {mode = 2} { kin.return %x : i64 }
// expected-note @below {{candidate on dpu serves other = 2, not the default}}
kin.overload @f on dpu (%x: i64) -> i64 matching {other = 2} { kin.return %x : i64 }
// expected-note @below {{candidate on dpu does not serve mode = 1}}
kin.overload @f on dpu (%x: i64) -> i64 { kin.return %x : i64 }

kin.function @outer
kin.overload @outer on generic (%x: !T) {
  // expected-error @below {{no overload of @f accepts (i64) -> i64 {mode = 1}; searched dpu, gpu, generic}}
  %r = kin.dispatch @f(%x) {mode = 1} : (!T) -> !T
  kin.return
}
func.func private @helper(%x: i64) {
  // expected-note @below {{in @outer on dpu with T = i64, called from @helper on dpu}}
  kin.dispatch @outer(%x) : (i64) -> ()
  return
}
func.func @no_match(%x: i64) {
  // expected-note @below {{in @helper on dpu, called from @no_match on dpu}}
  call @helper(%x) : (i64) -> ()
  call @helper(%x) : (i64) -> ()
  return
}

// -----

kin.function @f
// expected-note @below {{candidate on gpu ties: it is no more specific than another, and both have priority 0}}
kin.overload @f on gpu (%x: f32, %y: !kin.var<T>) { kin.return }
// expected-note @below {{candidate on gpu ties}}
kin.overload @f on gpu (%x: !kin.var<T>, %y: f32) { kin.return }
// expected-note @below {{candidate on gpu has priority -1, less than 0}}
kin.overload @f on gpu (%x: !kin.var<T>, %y: !kin.var<T>) priority -1 { kin.return }
// expected-note @below {{candidate on gpu is less specific than another}}
kin.overload @f on gpu (%x: !kin.var<T>, %y: !kin.var<U>) priority 1 { kin.return }
// expected-note @below {{candidate on generic is farther than gpu}}
kin.overload @f on generic (%x: f32, %y: f32) { kin.return }
func.func @ambiguous(%x: f32) {
  // expected-error @below {{@f (f32, f32) -> () on dpu is ambiguous; searched dpu, gpu}}
  kin.dispatch @f(%x, %x) : (f32, f32) -> ()
  return
}

// -----

// expected-error @below {{@ambiguous_export () -> () on dpu is ambiguous}}
func.func @ambiguous_export() { return }
// expected-note @below {{ties}}
kin.overload @ambiguous_export on dpu () { kin.return }
// expected-note @below {{ties}}
kin.intrinsic @ambiguous_export on dpu () { kin.return }

// Where there is a call, the one error is there.
func.func @called_export() { return }
// expected-note @below {{ties}}
kin.overload @called_export on dpu () { kin.return }
// expected-note @below {{ties}}
kin.overload @called_export on dpu () { kin.return }
func.func @caller() {
  // expected-error @below {{@called_export () -> () on dpu is ambiguous}}
  call @called_export() : () -> ()
  return
}

// -----

kin.function @f
// expected-note @below {{takes memref<4xf32> as argument 1, not memref<?xf32>}}
kin.overload @f on dpu (%x: memref<4xf32>) { kin.return }
// expected-note @below {{takes memref<?xf32, 1> as argument 1}}
kin.overload @f on dpu (%x: memref<?xf32, 1>) { kin.return }
// expected-note @below {{takes memref<*xf32> as argument 1}}
kin.overload @f on dpu (%x: memref<*xf32>) { kin.return }
// expected-note @below {{takes memref<?xf32, strided<[2]>> as argument 1}}
kin.overload @f on dpu (%x: memref<?xf32, strided<[2]>>) { kin.return }
func.func @memrefs_never_narrow(%x: memref<?xf32>) {
  // expected-error @below {{no overload of @f}}
  kin.dispatch @f(%x) : (memref<?xf32>) -> ()
  return
}

// -----

// expected-note @below {{@f takes f32 as argument 1, not f64}}
func.func private @f(%x: f32) { return }
kin.overload @f on dpu (%x: !kin.var<T>) { kin.return }
func.func @keeps_its_signature(%x: f64) {
  // expected-error @below {{@f (f64) -> () on dpu does not fit the function's signature}}
  kin.dispatch @f(%x) : (f64) -> ()
  return
}

// -----

kin.function @f
// expected-note @below {{candidate on dpu does not rank below the overload that says 'next'}}
kin.overload @f on dpu () {
  // expected-note @below {{in @f on dpu, called from @f on dpu}}
  kin.dispatch next @f() : () -> ()
  kin.return
}
// expected-note @below {{candidate on gpu is the overload that says 'next'}}
kin.overload @f on gpu () {
  // expected-error @below {{no next overload of @f accepts () -> ()}}
  kin.dispatch next @f() : () -> ()
  kin.return
}
func.func @nothing_next() {
  // expected-note @below {{called from @nothing_next}}
  kin.dispatch @f() : () -> ()
  return
}

// -----

kin.function @f
kin.overload @f on generic (%x: i32) { kin.return }
kin.overload @f on dpu (%x: !kin.var<T>) {
  // expected-error @below {{i32 cannot hold the constant 2.5}}
  %k = kin.constant 2.5 : !kin.var<T>
  kin.return
}
func.func @never_backtracks(%x: i32) {
  // expected-note @below {{in @f on dpu with T = i32}}
  kin.dispatch @f(%x) : (i32) -> ()
  return
}

// -----

kin.function @f
// expected-error @below {{vector<2x!kin.var<T>> cannot hold memref<f32>}}
kin.overload @f on dpu (%x: !kin.var<T>) {
  %v = ub.poison : vector<2x!kin.var<T>>
  kin.return
}
func.func @type_cannot_hold(%x: memref<f32>) {
  // expected-note @below {{in @f}}
  kin.dispatch @f(%x) : (memref<f32>) -> ()
  return
}

// -----

!M = memref<4x4xf32>
func.func @invalid_ops(%x: f32, %m: !M, %v: memref<4xvector<2xf32>>, %i: memref<4xi32>) {
  // expected-error @below {{"arith.addi" (f32, f32) -> f32 on dpu resolves to the op itself; searched dpu, gpu, generic; but 'arith.addi' op operand #0 must be}}
  %0 = kin.dispatch "arith.addi"(%x, %x) : (f32, f32) -> f32
  // expected-error @below {{requires attribute 'predicate'}}
  %1 = kin.dispatch "arith.cmpf"(%x, %x) : (f32, f32) -> i1
  // expected-error @below {{attribute 'predicate' failed to satisfy constraint}}
  %2 = kin.dispatch "arith.cmpf"(%x, %x) {predicate = "less"} : (f32, f32) -> i1
  // expected-error @below {{"math.sin" () -> f32 is the op itself; but}}
  %3 = kin.dispatch "math.sin"() {kin.literal} : () -> f32
  // expected-error @below {{takes 3 operands, not 2}}
  kin.dispatch "linalg.matmul"(%m, %m) : (!M, !M) -> ()
  // expected-error @below {{takes 3 operands, not 1}}
  kin.dispatch "linalg.add"(%m) : (!M) -> ()
  // expected-error @below {{needs 3 indexing maps, not 0}}
  kin.dispatch "linalg.matmul"(%m, %m, %m) {indexing_maps = []} : (!M, !M, !M) -> ()
  // expected-error @below {{cannot compute on elements of types 'i32', 'i32'}}
  kin.dispatch "linalg.elementwise"(%i, %i) {kind = #linalg.elementwise_kind<exp>} : (memref<4xi32>, memref<4xi32>) -> ()
  // expected-error @below {{needs a 'kind'}}
  kin.dispatch "linalg.elementwise"(%m, %m) : (!M, !M) -> ()
  // expected-error @below {{requires attribute 'permutation'}}
  kin.dispatch "linalg.transpose"(%m, %m) : (!M, !M) -> ()
  // expected-error @below {{needs one ranked output as its last operand}}
  kin.dispatch "linalg.fill"(%x, %x) : (f32, f32) -> ()
  // expected-error @below {{cannot compute on elements of type}}
  kin.dispatch "linalg.exp"(%v, %v) : (memref<4xvector<2xf32>>, memref<4xvector<2xf32>>) -> ()
  // expected-error @below {{'math.sin' op operand #0 must be}}
  kin.map "math.sin" ins(%i : memref<4xi32>) outs(%i : memref<4xi32>)
  return
}

// -----

// expected-note @below {{the op resolves to this overload}}
kin.overload "math.sin" on dpu (%x: f32) -> f32 {
  // expected-note @below {{"math.sin" on dpu uses @helper on dpu}}
  %y = func.call @helper(%x) : (f32) -> f32
  kin.return %y : f32
}
func.func private @helper(%x: f32) -> f32 {
  // expected-error @below {{"math.sin" (f32) -> f32 on dpu closes a cycle: "math.sin" -> @helper -> "math.sin"}}
  %y = math.sin %x : f32
  return %y : f32
}
// It is the same cycle wherever it is entered.
func.func @cycle_through_helper(%x: f32) -> f32 {
  // expected-note @below {{in @helper on dpu}}
  %y = call @helper(%x) : (f32) -> f32
  return %y : f32
}

// -----

// expected-note @below {{the op resolves to this overload}}
kin.overload "math.sin" on dpu (%x: f32) -> f32 {
  // expected-note @below {{"math.sin" on dpu uses "math.cos" on dpu}}
  // expected-note @below {{in "math.cos" on dpu}}
  %y = math.cos %x : f32
  kin.return %y : f32
}
kin.overload "math.cos" on generic (%x: f32) -> f32 {
  // expected-error @below {{closes a cycle: "math.sin" -> "math.cos" -> "math.sin"}}
  %y = math.sin %x : f32
  kin.return %y : f32
}
func.func @cycle_of_ops(%x: f32) -> f32 {
  // expected-note @below {{in "math.sin" on dpu}}
  %y = math.sin %x : f32
  return %y : f32
}

// -----

kin.target small extends dpu {f16 = false, f64 = false, atomics64 = false}
func.func private @takes(%x: memref<?xcomplex<f64>>) { return }
func.func private @computes() {
  // expected-error @below {{'arith.constant' needs f16, which small lacks}}
  %c = arith.constant 1.0 : f16
  return
}
func.func private @counts(%a: memref<i64>, %x: i64) {
  // expected-error @below {{'memref.atomic_rmw' needs 64-bit atomics, which small lacks}}
  %old = memref.atomic_rmw addi %x, %a[] : (i64, memref<i64>) -> i64
  return
}
func.func @lacking(%x: memref<?xcomplex<f64>>, %a: memref<i64>, %i: i64) {
  // expected-error @below {{@takes (memref<?xcomplex<f64>>) -> () on small needs f64, which small lacks}}
  kin.dispatch @takes(%x) on small : (memref<?xcomplex<f64>>) -> ()
  // expected-note @below {{in @computes on small}}
  kin.dispatch @computes() on small : () -> ()
  // expected-note @below {{in @counts on small}}
  kin.dispatch @counts(%a, %i) on small : (memref<i64>, i64) -> ()
  return
}

// -----

func.func private @helper() { return }
func.func private @pinned() attributes {kin.hardware = #kin.hardware<cpu>} { return }
func.func @names_other_hardware() attributes {kin.hardware = #kin.hardware<cuda>} {
  // expected-error @below {{@helper () -> () on dpu cannot be called from cuda: code on a device with its own memory may not name other hardware}}
  kin.dispatch @helper() on dpu : () -> ()
  // expected-error @below {{on cpu cannot be called from cuda}}
  call @pinned() : () -> ()
  return
}
func.func @calls_indirectly(%f: () -> ()) attributes {kin.hardware = #kin.hardware<spirv>} {
  // expected-error @below {{code on spirv cannot call indirectly}}
  call_indirect %f() : () -> ()
  return
}

// -----

kin.function @f
func.func @no_body() {
  // expected-error @below {{@f has no body of its own for a 'kin.literal' call to run}}
  kin.dispatch @f() {kin.literal} : () -> ()
  // expected-error @below {{@f is a kin.function, which has no signature or address}}
  %c = arith.constant {test.callee = @f} 1 : i32
  return
}

// -----

// expected-error @below {{a type variable is only allowed inside an overload}}
func.func @stray_variable(%x: !kin.var<T>) { return }

// -----

gpu.module @kernels {
  func.func @stranded(%x: f32) {
    // expected-error @below {{'kin.dispatch' cannot be resolved inside 'gpu.module'}}
    %y = kin.dispatch "math.sin"(%x) : (f32) -> f32
    return
  }
}
