// RUN: kin-opt %s --split-input-file --verify-diagnostics --kin-lower-linked-calls | FileCheck %s

// CHECK-LABEL: llvm.func @narrow(
// CHECK-SAME:    i1 {llvm.zeroext}, i8 {llvm.signext}, i8 {llvm.zeroext}, i16 {llvm.signext}, i32, !llvm.ptr)
func.func private @narrow(i1, i8, ui8, si16, ui32, !llvm.ptr) attributes {kin.link = ["f.o"]}
func.func @use(%a: i1, %b: i8, %c: ui8, %d: si16, %e: ui32, %f: !llvm.ptr) {
  func.call @narrow(%a, %b, %c, %d, %e, %f) : (i1, i8, ui8, si16, ui32, !llvm.ptr) -> ()
  return
}

// -----

// CHECK-LABEL: llvm.func @on_aarch64(
// CHECK-SAME:    !llvm.array<2 x f64>) -> !llvm.struct<(f32, f32)>
func.func private @on_aarch64(complex<f64>) -> complex<f32> attributes {kin.link = ["f.o"]}
func.func @use(%z: complex<f64>) attributes {kin.hardware = #kin.hardware<aarch64>} {
  func.call @on_aarch64(%z) : (complex<f64>) -> complex<f32>
  return
}

// -----

// CHECK-LABEL: llvm.func @wide(vector<8xf32>)
func.func private @wide(vector<8xf32>) attributes {kin.link = ["f.o"]}
func.func @use(%v: vector<8xf32>) attributes {kin.hardware = #kin.hardware<x86_64_v3>} {
  func.call @wide(%v) : (vector<8xf32>) -> ()
  return
}

// -----

// expected-error @+1 {{argument 1 of the linked function @f has type 'vector<8xf32>', but a vector must fill one register of cpu}}
func.func private @f(vector<8xf32>) attributes {kin.link = ["f.o"]}
func.func @use(%v: vector<8xf32>) {
  func.call @f(%v) : (vector<8xf32>) -> ()
  return
}

// -----

// expected-error @+1 {{argument 1 of the linked function @f has type 'i7', but C has no such type}}
func.func private @f(i7) attributes {kin.link = ["f.o"]}
func.func @use(%x: i7) {
  func.call @f(%x) : (i7) -> ()
  return
}

// -----

// expected-error @+1 {{but a memref needs a rank and a strided layout}}
func.func private @f(memref<*xf32>) attributes {kin.link = ["f.o"]}
func.func @use(%a: memref<*xf32>) {
  func.call @f(%a) : (memref<*xf32>) -> ()
  return
}

// -----

// expected-error @+1 {{the result of the linked function @f has type 'memref<2xf32>', but C has no such type}}
func.func private @f() -> memref<2xf32> attributes {kin.link = ["f.o"]}
func.func @use() {
  func.call @f() : () -> memref<2xf32>
  return
}

// -----

// expected-error @+1 {{the linked function @f has 2 results, but C returns one}}
func.func private @f() -> (f32, f32) attributes {kin.link = ["f.o"]}
func.func @use() {
  func.call @f() : () -> (f32, f32)
  return
}

// -----

func.func private @f() attributes {kin.link = ["f.o"]}
// expected-error @+1 {{'func.func' cannot use the linked function @f; call it from a function}}
func.func @use() attributes {test.callee = @f} {
  return
}
