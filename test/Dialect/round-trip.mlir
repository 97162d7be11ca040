// RUN: kin-opt %s --verify-roundtrip | kin-opt | FileCheck %s
// RUN: kin-opt %s --mlir-print-op-generic | kin-opt | FileCheck %s
// RUN: kin-opt %s --emit-bytecode | kin-opt | FileCheck %s

!T = !kin.var<T>

// CHECK:      kin.target npu extends dpu{{$}}
// CHECK-NEXT: kin.target tiny extends npu {atomics64 = false, backend = "host", chip = "x", f16 = false, f64 = false, own_memory = true}
kin.target NPU extends Dpu
kin.target tiny extends npu {atomics64 = false, backend = "host", chip = "x", f16 = false, f64 = false, own_memory = true}

// CHECK-NEXT: kin.function @f{{$}}
// CHECK-NEXT: kin.function @"with space"
kin.function @f
kin.function @"with space"
func.func private @vendor(f32) -> f32

// CHECK:      kin.overload @f on cuda (%{{.*}}: f32) -> f32 = @vendor
// CHECK-NEXT: kin.overload @f on rocm (%{{.*}}: !kin.var<T>) -> !kin.var<T> = @vendor
kin.overload @f on cuda (%x: f32) -> f32 = @vendor
kin.overload @f on rocm (%x: !T) -> !T = @vendor

// CHECK-NEXT: kin.overload @f on gpu (%[[Z:.*]]: !kin.var<T>, %{{.*}}: memref<?x!kin.var<"U'">>) -> (!kin.real<T>, i1)
// CHECK-SAME:   where T: complex, "U'": [f32, i32] matching {mode = 1 : i64} priority -2 attributes {test.note} {
// CHECK-NEXT:   kin.dispatch next @f(%[[Z]]) {mode = 1 : i64} : (!kin.var<T>) -> (!kin.real<T>, i1)
kin.overload @f on gpu (%z: !T, %a: memref<?x!kin.var<"U'">>) -> (!kin.real<T>, i1)
    priority -2 matching {mode = 1} where T: complex, "U'": [f32, i32] attributes {test.note} {
  %r:2 = kin.dispatch next @f(%z) {mode = 1} : (!T) -> (!kin.real<T>, i1)
  kin.return %r#0, %r#1 : !kin.real<T>, i1
}

// CHECK:      kin.intrinsic "arith.addi" on dpu (%{{.*}}: !kin.var<T>) where T: integer {
// CHECK-NEXT:   kin.constant -3 : !kin.var<T>
// CHECK-NEXT:   kin.constant 18446744073709551615 :
// CHECK-NEXT:   kin.constant 0.1 :
// CHECK-NEXT:   kin.constant 1.0e+300 :
// CHECK-NEXT:   kin.constant -0.0 :
// CHECK-NEXT:   kin.constant -inf :
// CHECK-NEXT:   kin.constant nan :
// CHECK-NEXT:   kin.constant true :
// CHECK-NEXT:   kin.constant [1, -2.5] {test.note} :
// CHECK-NEXT:   kin.return{{$}}
kin.intrinsic "arith.addi" on dpu (%x: !T) where T: integer {
  %0 = kin.constant -3 : !T
  %1 = kin.constant 18446744073709551615 : !T
  %2 = kin.constant 0.1 : !T
  %3 = kin.constant 1.0e300 : !T
  %4 = kin.constant -0.0 : !T
  %5 = kin.constant -inf : !T
  %6 = kin.constant nan : !T
  %7 = kin.constant true : !T
  %8 = kin.constant [1, -2.5] {test.note} : !T
  kin.return
}

// CHECK:      kin.overload "arith.cmpi" on dpu ({{.*}}) -> i1 matching {predicate = #kin.any} when @is_cheap {
// CHECK-NEXT:   kin.attribute "predicate" : i64
kin.overload "arith.cmpi" on dpu (%a: i8, %b: i8) -> i1 matching {predicate = #kin.any} when @is_cheap {
  %predicate = kin.attribute "predicate" : i64
  %r = kin.dispatch next "arith.cmpi"(%a, %b) : (i8, i8) -> i1
  kin.return %r : i1
}
func.func private @is_cheap(i8, i8) -> i1

!fft = !kin.descriptor<"fft", {size = 64, precision = f32, fft_type = "c2c", direction = "forward", execution = "block"}>

// CHECK-LABEL: func.func @descriptors(
// CHECK-NEXT:    %[[FFT:.*]] = kin.descriptor : !
// CHECK-NEXT:    kin.query %[[FFT]]["block_dim"] on sm_90 : !{{.*}} -> index, index, index
func.func @descriptors() {
  %fft = kin.descriptor : !fft
  %x, %y, %z = kin.query %fft["block_dim"] on sm_90 : !fft -> index, index, index
  return
}

// CHECK-LABEL: func.func @sites(
// CHECK-SAME:    %[[X:.*]]: f32, %[[A:.*]]: memref<?xf32>, %[[I:.*]]: index) attributes {kin.hardware = #kin.hardware<cpu>}
// CHECK-NEXT:    kin.dispatch @f(%[[X]]) on dpu : (f32) -> f32
// CHECK-NEXT:    %[[C:.*]] = kin.dispatch "arith.cmpf"(%[[X]], %[[X]]) on dpu {predicate = 2 : i64, test.note} : (f32, f32) -> i1
// CHECK-NEXT:    kin.dispatch @f() {kin.moves = [#kin.move<cpu to dpu>, #kin.move<dpu to npu in (f32) -> ()>]} : () -> ()
// CHECK-NEXT:    kin.map @f ins(%[[X]], %[[A]] : f32, memref<?xf32>) outs(%[[A]] : memref<?xf32>) on dpu {mode = 1 : i64}
// CHECK-NEXT:    kin.map @f ins() outs(%[[A]] : memref<?xf32>) on npu
// CHECK-NEXT:    kin.reduce "arith.addf" ins(%[[A]] : memref<?xf32>) init(%[[X]] : f32) on dpu
// CHECK-NEXT:    kin.check shape %[[C]], "length {0}"(%[[I]] : index)
// CHECK-NEXT:    kin.check assertion %[[C]], "no"{{$}}
func.func @sites(%x: f32, %a: memref<?xf32>, %i: index) attributes {kin.hardware = #kin.hardware<CPU>} {
  %0 = kin.dispatch @f(%x) on DPU : (f32) -> f32
  %1 = kin.dispatch "arith.cmpf"(%x, %x) {predicate = 2, test.note} on dpu : (f32, f32) -> i1
  kin.dispatch @f() {kin.moves = [#kin.move<cpu to dpu>, #kin.move<dpu to npu in (f32) -> ()>]} : () -> ()
  kin.map @f ins(%x, %a : f32, memref<?xf32>) outs(%a : memref<?xf32>) on dpu {mode = 1}
  kin.map @f on npu ins() outs(%a : memref<?xf32>)
  %2 = kin.reduce "arith.addf" ins(%a : memref<?xf32>) init(%x : f32) on dpu
  kin.check shape %1, "length {0}"(%i : index)
  kin.check assertion %1, "no"
  return
}

// CHECK: test.attrs = [#kin.op<"math.sin">, #kin.bound<T: float>]
module attributes {test.attrs = [#kin.op<"math.sin">, #kin.bound<T: float>]} {}
