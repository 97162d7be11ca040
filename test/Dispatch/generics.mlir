// RUN: kin-opt %s --split-input-file --kin-resolve | FileCheck %s \
// RUN:   --implicit-check-not=kin.var --implicit-check-not=kin.real --implicit-check-not=kin.constant

!T = !kin.var<T>
kin.function @f
kin.overload @f on generic (%m: memref<?x!T>, %v: vector<2x!T>, %t: tensor<?x!T>, %p: tuple<!T, i1>, %g: (!T) -> !T) -> !T {
  %c0 = arith.constant 0 : index
  %scratch = memref.alloca() : memref<4x!T>
  %x = memref.load %m[%c0] : memref<?x!T>
  %y = scf.for %i = %c0 to %c0 step %c0 iter_args(%a = %x) -> !T {
    %b = func.call_indirect %g(%a) : (!T) -> !T
    scf.yield %b : !T
  }
  cf.br ^exit(%y : !T)
^exit(%r: !T):
  kin.return %r : !T
}

// CHECK-LABEL: func.func @inside_any_type(
// CHECK:       func.func private @f_cpu_{{.*}}: memref<?xi16>, %{{.*}}: vector<2xi16>, %{{.*}}: tensor<?xi16>, %{{.*}}: tuple<i16, i1>, %{{.*}}: (i16) -> i16) -> i16
// CHECK:         memref.alloca() : memref<4xi16>
// CHECK:       ^bb1(%[[R:.*]]: i16):
// CHECK-NEXT:    return %[[R]]
func.func @inside_any_type(%m: memref<8xi16>, %v: vector<2xi16>, %t: tensor<?xi16>, %p: tuple<i16, i1>, %g: (i16) -> i16) -> i16 {
  %r = kin.dispatch @f(%m, %v, %t, %p, %g) : (memref<8xi16>, vector<2xi16>, tensor<?xi16>, tuple<i16, i1>, (i16) -> i16) -> i16
  return %r : i16
}

// -----

!T = !kin.var<T>
!R = !kin.real<T>
kin.function @norm
kin.overload @norm on generic (%z: !T) -> !R where T: complex {
  %i = kin.constant [0, 1.5] : !T
  %turned = kin.dispatch "complex.mul"(%z, %i) : (!T, !T) -> !T
  %r = kin.dispatch "complex.abs"(%turned) : (!T) -> !R
  %k = kin.constant 2 : !R
  %s = kin.dispatch "arith.mulf"(%r, %k) : (!R, !R) -> !R
  kin.return %s : !R
}

// CHECK-LABEL: func.func @complex_parts(
// CHECK:         complex.constant [0.000000e+00 : f32, 1.500000e+00 : f32] : complex<f32>
// CHECK:         complex.abs %{{.*}} : complex<f32>
// CHECK:         arith.constant 2.000000e+00 : f32
func.func @complex_parts(%z: complex<f32>) -> f32 {
  %r = kin.dispatch @norm(%z) : (complex<f32>) -> f32
  return %r : f32
}

// -----

// CHECK-LABEL: func.func @constants(
// CHECK-NEXT:    arith.constant -1 : i8
// CHECK-NEXT:    arith.constant true
// CHECK-NEXT:    arith.constant 3 : index
// CHECK-NEXT:    arith.constant 0xFF800000 : f32
// CHECK-NEXT:    arith.constant dense<2.000000e+00> : vector<4xf16>
func.func @constants() {
  %0 = kin.constant 255 : i8
  %1 = kin.constant true : i1
  %2 = kin.constant 3.0 : index
  %3 = kin.constant -inf : f32
  %4 = kin.constant 2 : vector<4xf16>
  return
}

// -----

!T = !kin.var<T>
kin.function @f
kin.overload @f on generic (%a: memref<?x!T>) { kin.return }

// CHECK-LABEL: func.func @one_instance_for_each_type(
// CHECK:         call @[[F32:.*]](%{{.*}}) : (memref<?xf32>)
// CHECK:         call @[[F32]](
// CHECK:         call @[[F64:.*]](%{{.*}}) : (memref<?xf64>)
// CHECK:       func.func private @[[F32]](
// CHECK:       func.func private @[[F64]](
// CHECK-NOT:   func.func
func.func @one_instance_for_each_type(%a: memref<2xf32>, %b: memref<3xf32>, %c: memref<3xf64>) {
  kin.dispatch @f(%a) : (memref<2xf32>) -> ()
  kin.dispatch @f(%b) : (memref<3xf32>) -> ()
  kin.dispatch @f(%c) : (memref<3xf64>) -> ()
  return
}
