// Within a level, the narrowest signature wins. Each overload calls a function
// that is named for it, which inlining brings up into the caller.
// RUN: kin-opt %s --split-input-file --kin-resolve --inline | FileCheck %s

!T = !kin.var<T>
kin.function @f
func.func private @any()
func.func private @float()
func.func private @integer()
func.func private @complex()
func.func private @listed()
func.func private @exact()
kin.overload @f on cpu (%x: !T) { func.call @any() : () -> () kin.return }
kin.overload @f on cpu (%x: !T) where T: float { func.call @float() : () -> () kin.return }
kin.overload @f on cpu (%x: !T) where T: integer { func.call @integer() : () -> () kin.return }
kin.overload @f on cpu (%x: !T) where T: complex { func.call @complex() : () -> () kin.return }
kin.overload @f on cpu (%x: !T) where T: [f16, f32] { func.call @listed() : () -> () kin.return }
kin.overload @f on cpu (%x: f32) priority -1 { func.call @exact() : () -> () kin.return }

// CHECK-LABEL: func.func @bounds(
// CHECK-NEXT:    call @exact
// CHECK-NEXT:    call @listed
// CHECK-NEXT:    call @float
// CHECK-NEXT:    call @integer
// CHECK-NEXT:    call @complex
// CHECK-COUNT-3: call @any
func.func @bounds(%a: f32, %b: f16, %c: f64, %d: i8, %e: complex<f32>, %f: i1, %g: index, %h: vector<4xf32>) {
  kin.dispatch @f(%a) : (f32) -> ()
  kin.dispatch @f(%b) : (f16) -> ()
  kin.dispatch @f(%c) : (f64) -> ()
  kin.dispatch @f(%d) : (i8) -> ()
  kin.dispatch @f(%e) : (complex<f32>) -> ()
  kin.dispatch @f(%f) : (i1) -> ()
  kin.dispatch @f(%g) : (index) -> ()
  kin.dispatch @f(%h) : (vector<4xf32>) -> ()
  return
}

// -----

kin.function @f
func.func private @alike()
func.func private @apart()
kin.overload @f on cpu (%x: !kin.var<T>, %y: !kin.var<U>) { func.call @apart() : () -> () kin.return }
kin.overload @f on cpu (%x: !kin.var<U>, %y: !kin.var<U>) { func.call @alike() : () -> () kin.return }

// CHECK-LABEL: func.func @repeated_variable(
// CHECK-NEXT:    call @alike
// CHECK-NEXT:    call @apart
func.func @repeated_variable(%a: f32, %b: f64) {
  kin.dispatch @f(%a, %a) : (f32, f32) -> ()
  kin.dispatch @f(%a, %b) : (f32, f64) -> ()
  return
}

// -----

kin.function @f
kin.overload @f on cpu () -> !kin.var<T> {
  %k = kin.constant 1 : !kin.var<T>
  kin.return %k : !kin.var<T>
}
kin.overload @f on cpu () -> i8 {
  %k = arith.constant 2 : i8
  kin.return %k : i8
}

// CHECK-LABEL: func.func @results_count(
// CHECK-DAG:     %[[A:.*]] = arith.constant 1 : i32
// CHECK-DAG:     %[[B:.*]] = arith.constant 2 : i8
// CHECK:         return %[[A]], %[[B]]
func.func @results_count() -> (i32, i8) {
  %a = kin.dispatch @f() : () -> i32
  %b = kin.dispatch @f() : () -> i8
  return %a, %b : i32, i8
}

// -----

kin.function @f
func.func private @left()
func.func private @right()
func.func private @wide()
kin.overload @f on cpu (%x: f32, %y: !kin.var<T>) { func.call @left() : () -> () kin.return }
kin.overload @f on cpu (%x: !kin.var<T>, %y: f32) priority 1 { func.call @right() : () -> () kin.return }
kin.overload @f on cpu (%x: !kin.var<T>, %y: !kin.var<U>) priority 9 { func.call @wide() : () -> () kin.return }
kin.overload @f on generic (%x: f32, %y: f32) priority 9 { kin.return }

// CHECK-LABEL: func.func @priority_settles_what_remains(
// CHECK-NEXT:    call @right
func.func @priority_settles_what_remains(%a: f32) {
  kin.dispatch @f(%a, %a) : (f32, f32) -> ()
  return
}

// -----

!Any = memref<?x?xf32, strided<[?, ?], offset: ?>>
!Rows = memref<?x?xf32, strided<[?, 1], offset: ?>>
kin.function @f
func.func private @fixed(memref<2x4xf32>)
func.func private @dense(memref<?x?xf32>)
func.func private @rows(!Rows)
func.func private @any(!Any)
kin.overload @f on cpu (%a: memref<2x4xf32>) = @fixed
kin.overload @f on cpu (%a: memref<?x?xf32>) = @dense
kin.overload @f on cpu (%a: !Rows) = @rows
kin.overload @f on cpu (%a: !Any) = @any

// CHECK-LABEL: func.func @memrefs_widen(
// CHECK-NEXT:    call @fixed
// CHECK-NEXT:    memref.cast %{{.*}} : memref<3x4xf32> to memref<?x?xf32>
// CHECK-NEXT:    call @dense
// CHECK:         call @dense
// CHECK:         call @rows
// CHECK:         call @rows
// CHECK:         call @rows
// CHECK:         call @any
func.func @memrefs_widen(%a: memref<2x4xf32>, %b: memref<3x4xf32>,
    %c: memref<?x4xf32, strided<[4, 1]>>, %d: memref<2x4xf32, strided<[8, 1]>>,
    %e: memref<?x?xf32, strided<[?, 1]>>, %f: memref<2x4xf32, strided<[4, 1], offset: 3>>,
    %g: memref<2x4xf32, strided<[1, 2]>>) {
  kin.dispatch @f(%a) : (memref<2x4xf32>) -> ()
  kin.dispatch @f(%b) : (memref<3x4xf32>) -> ()
  kin.dispatch @f(%c) : (memref<?x4xf32, strided<[4, 1]>>) -> ()
  kin.dispatch @f(%d) : (memref<2x4xf32, strided<[8, 1]>>) -> ()
  kin.dispatch @f(%e) : (memref<?x?xf32, strided<[?, 1]>>) -> ()
  kin.dispatch @f(%f) : (memref<2x4xf32, strided<[4, 1], offset: 3>>) -> ()
  kin.dispatch @f(%g) : (memref<2x4xf32, strided<[1, 2]>>) -> ()
  return
}

// -----

kin.function @f
func.func private @make() -> memref<4xf32>
kin.overload @f on cpu () -> memref<4xf32> = @make

// CHECK-LABEL: func.func @results_widen(
// CHECK-NEXT:    %[[A:.*]] = call @make()
// CHECK-NEXT:    memref.cast %[[A]] : memref<4xf32> to memref<?xf32>
func.func @results_widen() -> memref<?xf32> {
  %a = kin.dispatch @f() : () -> memref<?xf32>
  return %a : memref<?xf32>
}

// -----

func.func private @scalar(f32) -> f32
kin.overload "math.sin" on cpu (%x: f32) -> f32 = @scalar

// CHECK-LABEL: func.func @scalars_stay_scalars(
// CHECK-NEXT:    math.sin %{{.*}} : vector<4xf32>
// CHECK-NEXT:    math.sin %{{.*}} : tensor<4xf32>
// CHECK-NEXT:    math.sin %{{.*}} : f16
// CHECK-NEXT:    call @scalar
func.func @scalars_stay_scalars(%v: vector<4xf32>, %t: tensor<4xf32>, %h: f16, %x: f32)
    -> (vector<4xf32>, tensor<4xf32>, f16, f32) {
  %a = math.sin %v : vector<4xf32>
  %b = math.sin %t : tensor<4xf32>
  %c = math.sin %h : f16
  %d = math.sin %x : f32
  return %a, %b, %c, %d : vector<4xf32>, tensor<4xf32>, f16, f32
}
