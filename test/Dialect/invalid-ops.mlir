// RUN: kin-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{has no property "f46"; expected backend, chip}}
kin.target npu extends dpu {f46 = false}

// -----

func.func @f() {
  // expected-error @below {{i8 cannot hold the constant 256}}
  %k = kin.constant 256 : i8
  return
}

// -----

func.func @f() {
  // expected-error @below {{i32 cannot hold the constant 0.5}}
  %k = kin.constant 0.5 : i32
  return
}

// -----

func.func @f() {
  // expected-error @below {{f16 cannot hold the constant 100000}}
  %k = kin.constant 100000 : f16
  return
}

// -----

func.func @f() {
  // expected-error @below {{f32 cannot hold the constant [1, 2]}}
  %k = kin.constant [1, 2] : f32
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs an integer, an f64 or a pair of them}}
  %k = "kin.constant"() <{value = "one"}> : () -> f32
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs at least one output}}
  kin.map @f ins() outs()
  return
}

// -----

func.func @f(%a: memref<1xf32>, %b: memref<2xf32>) {
  // expected-error @below {{outputs never broadcast}}
  kin.map @f ins() outs(%a, %b : memref<1xf32>, memref<2xf32>)
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %b: memref<2xf32>) {
  // expected-error @below {{input 1 must be a scalar or a ranked memref}}
  kin.map @f ins(%a : tensor<2xf32>) outs(%b : memref<2xf32>)
  return
}

// -----

func.func @f(%a: memref<3xf32>, %b: memref<2xf32>) {
  // expected-error @below {{cannot broadcast input 1}}
  kin.map @f ins(%a : memref<3xf32>) outs(%b : memref<2xf32>)
  return
}

// -----

func.func @f(%a: memref<2xf32>, %b: memref<2xf32>, %c: memref<2xf32>) {
  // expected-error @below {{with 'kin.assign' has one output and at most one other array}}
  kin.map "arith.addf" ins(%a, %b : memref<2xf32>, memref<2xf32>) outs(%c : memref<2xf32>) {kin.assign}
  return
}

// -----

// expected-error @below {{'kin.assign' must be a unit attribute on a kin.map}}
func.func private @f() attributes {kin.assign}

// -----

func.func @f(%a: memref<2xf32>) {
  // expected-error @below {{'kin.in_place' must be a unit attribute beside 'kin.assign'}}
  kin.map "arith.negf" ins(%a : memref<2xf32>) outs(%a : memref<2xf32>) {kin.in_place}
  return
}

// -----

!Tiled = memref<4xf32, affine_map<(i) -> (i floordiv 2)>>
func.func @f(%a: !Tiled) {
  // expected-error @below {{needs a strided layout}}
  kin.map @f ins() outs(%a : !Tiled)
  return
}

// -----

func.func @f(%a: memref<2xf32>, %x: f64) {
  // expected-error @below {{needs 'init' of the element type}}
  %r = kin.reduce @f ins(%a : memref<2xf32>) init(%x : f64)
  return
}

// -----

func.func @f(%c: i1, %x: i128) {
  // expected-error @below {{can show values of at most 64 bits}}
  kin.check range %c, "{0}"(%x : i128)
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{can show at most 10 values, not 11}}
  kin.check range %c, ""(%c, %c, %c, %c, %c, %c, %c, %c, %c, %c, %c : i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1)
  return
}
