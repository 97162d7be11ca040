// Some ops are never dispatched.
// RUN: kin-opt %s --split-input-file --kin-resolve | FileCheck %s

!T = !kin.var<T>
kin.function @f
kin.overload @f on cpu () { kin.return }
kin.overload "arith.subi" on cpu (%a: !T, %b: !T) -> !T { kin.return %a : !T }
kin.intrinsic "arith.addi" on cpu (%a: !T, %b: !T) -> !T {
  %c = arith.constant 1 : i8
  %plain = arith.subi %c, %c : i8
  %helped = func.call @helper(%c) : (i8) -> i8
  kin.dispatch @f() : () -> ()
  %generic = kin.dispatch "arith.subi"(%a, %b) : (!T, !T) -> !T
  %own = kin.dispatch "arith.addi"(%generic, %b) : (!T, !T) -> !T
  kin.return %own : !T
}

// CHECK-LABEL: func.func private @helper(
// CHECK-NEXT:    call @arith_subi_
func.func private @helper(%x: i8) -> i8 {
  %r = arith.subi %x, %x : i8
  return %r : i8
}

// CHECK-LABEL: func.func @intrinsic(
// CHECK:       func.func private @arith_addi_{{.*}}kin.literal
// CHECK:         arith.subi %{{.*}} : i8
// CHECK-NEXT:    call @helper(
// CHECK-NEXT:    call @f_cpu_
// CHECK-NEXT:    arith.subi %{{.*}} : i32
// CHECK-NEXT:    arith.addi %{{.*}} : i32
func.func @intrinsic(%x: i32) -> i32 {
  %r = arith.addi %x, %x : i32
  return %r : i32
}

// -----

!T = !kin.var<T>
kin.overload "arith.addi" on cpu (%a: !T, %b: !T) -> !T { kin.return %a : !T }
kin.overload "arith.cmpi" on cpu (%a: !T, %b: !T) -> i1 matching {predicate = 0} {
  %true = arith.constant true
  kin.return %true : i1
}
kin.overload "memref.load" on cpu (%a: memref<?x!T>, %i: index) -> !T {
  %zero = kin.constant 0 : !T
  kin.return %zero : !T
}

// CHECK-LABEL: func.func @on_index(
// CHECK-NEXT:    arith.addi
// CHECK-NEXT:    arith.addi
// CHECK-NEXT:    arith.addi
// CHECK-NEXT:    arith.cmpi
// CHECK-NEXT:    memref.load
// CHECK-NEXT:    call @memref_load_
func.func @on_index(%i: index, %v: vector<2xindex>, %indices: memref<?xindex>, %a: memref<?xf32>) {
  %0 = arith.addi %i, %i : index
  %1 = kin.dispatch "arith.addi"(%i, %i) : (index, index) -> index
  %2 = arith.addi %v, %v : vector<2xindex>
  %3 = arith.cmpi eq, %i, %i : index
  %4 = memref.load %indices[%i] : memref<?xindex>
  %5 = memref.load %a[%i] : memref<?xf32>
  return
}

func.func private @g() { return }
kin.overload @g on cpu () { kin.return }

// CHECK-LABEL: func.func @marked_ops(
// CHECK-NEXT:    arith.addi %{{.*}} {kin.literal}
// CHECK-NEXT:    arith.addi %{{.*}} {kin.literal}
// CHECK-NEXT:    call @g()
// CHECK-NEXT:    kin.map "arith.addi"
func.func @marked_ops(%x: i32, %a: memref<4xi32>) {
  %0 = arith.addi %x, %x {kin.literal} : i32
  %1 = kin.dispatch "arith.addi"(%x, %x) {kin.literal} : (i32, i32) -> i32
  call @g() {kin.literal} : () -> ()
  kin.map "arith.addi" ins(%x, %x : i32, i32) outs(%a : memref<4xi32>) {kin.literal}
  return
}

// CHECK-LABEL: func.func @marked_function(
// CHECK-NEXT:    arith.addi
// CHECK-NEXT:    call @arith_addi_
// CHECK-NEXT:    call @g_cpu_
func.func @marked_function(%x: i32) attributes {kin.literal} {
  %0 = arith.addi %x, %x : i32
  %1 = kin.dispatch "arith.addi"(%x, %x) : (i32, i32) -> i32
  call @g() : () -> ()
  return
}

// CHECK-LABEL: func.func @linalg_bodies(
// CHECK-NEXT:    linalg.add
// CHECK-NEXT:    linalg.map { func.call {callee = @arith_addi_
func.func @linalg_bodies(%a: memref<4xi32>) {
  linalg.add ins(%a, %a : memref<4xi32>, memref<4xi32>) outs(%a : memref<4xi32>)
  linalg.map { arith.addi } ins(%a, %a : memref<4xi32>, memref<4xi32>) outs(%a : memref<4xi32>)
  return
}
