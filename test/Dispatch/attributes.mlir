// RUN: kin-opt %s --split-input-file --allow-unregistered-dialect --kin-resolve | FileCheck %s

kin.overload "arith.cmpf" on cpu (%a: f32, %b: f32) -> i1 matching {predicate = 2} {
  %r = arith.constant true
  kin.return %r : i1
}
kin.overload "arith.cmpf" on cpu (%a: f32, %b: f32) -> i1 {
  %r = arith.constant false
  kin.return %r : i1
}
kin.overload "arith.addi" on cpu (%a: i32, %b: i32) -> i32 { kin.return %a : i32 }
kin.overload "llvm.add" on cpu (%a: i32, %b: i32) -> i32 { kin.return %a : i32 }
kin.overload "arith.divsi" on cpu (%a: i32, %b: i32) -> i32 { kin.return %a : i32 }

// CHECK-LABEL: func.func @what_counts(
// CHECK-NEXT:    call @[[GREATER:arith_cmpf_[^( ]*]](
// CHECK-NEXT:    call @[[GREATER]](
// CHECK-NEXT:    call @[[GREATER]](
// CHECK-NEXT:    arith.cmpf olt
// CHECK-NEXT:    arith.cmpf false
// CHECK-NEXT:    call @arith_addi_
// CHECK-NEXT:    call @llvm_add_
// CHECK-NEXT:    call @arith_divsi_
// CHECK-NEXT:    arith.divsi %{{.*}} exact
// CHECK-NEXT:    llvm.sub %{{.*}} overflow<nsw> : i32
func.func @what_counts(%x: f32, %i: i32) {
  %0 = arith.cmpf ogt, %x, %x : f32
  %1 = arith.cmpf ogt, %x, %x fastmath<fast> {note, test.note = 1} : f32
  %2 = kin.dispatch "arith.cmpf"(%x, %x) {predicate = 2} : (f32, f32) -> i1
  %3 = arith.cmpf olt, %x, %x : f32
  %4 = arith.cmpf false, %x, %x : f32
  %5 = arith.addi %i, %i overflow<nsw> : i32
  %6 = llvm.add %i, %i overflow<nuw> : i32
  %7 = arith.divsi %i, %i : i32
  %8 = arith.divsi %i, %i exact : i32
  %9 = kin.dispatch "llvm.sub"(%i, %i) {overflowFlags = 1 : i32} : (i32, i32) -> i32
  return
}

// -----

kin.overload "memref.store" on cpu (%x: f32, %a: memref<f32>) { kin.return }
kin.overload "memref.store" on cpu (%x: f64, %a: memref<f64>) matching {nontemporal = false} { kin.return }

// CHECK-LABEL: func.func @defaults_written_or_not(
// CHECK-NEXT:    call @memref_store_
// CHECK-NEXT:    memref.store
// CHECK-NEXT:    call @memref_store_
func.func @defaults_written_or_not(%x: f32, %a: memref<f32>, %y: f64, %b: memref<f64>) {
  memref.store %x, %a[] {nontemporal = false} : memref<f32>
  memref.store %x, %a[] {nontemporal = true} : memref<f32>
  memref.store %y, %b[] : memref<f64>
  return
}

// -----

!M = memref<?x?xf32>
!I = memref<?x?x?xf32>
#transposed = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
kin.overload "linalg.matmul" on cpu (%a: !M, %b: !M, %c: !M) { kin.return }
kin.overload "linalg.conv_1d_nwc_wcf" on cpu (%a: !I, %b: !I, %c: !I) { kin.return }

// CHECK-LABEL: func.func @linalg_defaults(
// CHECK:         call @[[MATMUL:linalg_matmul_[^( ]*]](
// CHECK:         call @[[MATMUL]](
// CHECK-NEXT:    linalg.matmul indexing_maps
// CHECK-NEXT:    linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
// CHECK:         call @linalg_conv_
// CHECK-NEXT:    linalg.conv_1d_nwc_wcf
func.func @linalg_defaults(%m: !M, %i: !I) {
  linalg.matmul ins(%m, %m : !M, !M) outs(%m : !M)
  linalg.matmul {cast = #linalg.type_fn<cast_signed>} ins(%m, %m : !M, !M) outs(%m : !M)
  linalg.matmul indexing_maps = #transposed ins(%m, %m : !M, !M) outs(%m : !M)
  linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%m, %m : !M, !M) outs(%m : !M)
  linalg.conv_1d_nwc_wcf {dilations = dense<1> : vector<1xi64>, strides = dense<1> : tensor<1xi64>} ins(%i, %i : !I, !I) outs(%i : !I)
  linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>} ins(%i, %i : !I, !I) outs(%i : !I)
  return
}

// -----

func.func private @f() { return }
kin.overload @f on cpu () matching {mode = "fast", level = 2} { kin.return }
kin.overload "test.op" on cpu () matching {level = 2} { kin.return }

// CHECK-LABEL: func.func @functions_and_unregistered_ops(
// CHECK-NEXT:    call @f_cpu_{{.*}}() {test.note}
// CHECK-NEXT:    call @f()
// CHECK-NEXT:    call @f()
// CHECK-NEXT:    call @test_op_
// CHECK-NEXT:    call @test_op_
// CHECK-NEXT:    "test.op"() {level = 3 : i64}
func.func @functions_and_unregistered_ops() {
  kin.dispatch @f() {level = 2 : i32, mode = "fast", test.note} : () -> ()
  kin.dispatch @f() {mode = "fast"} : () -> ()
  kin.dispatch @f() {level = 2, mode = "fast", other} : () -> ()
  "test.op"() {level = 2, test.note} : () -> ()
  "test.op"() <{level = 2}> : () -> ()
  kin.dispatch "test.op"() {level = 3} : () -> ()
  return
}
