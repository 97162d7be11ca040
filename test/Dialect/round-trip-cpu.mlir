// RUN: kin-opt %s --verify-roundtrip | kin-opt | FileCheck %s
// RUN: kin-opt %s --mlir-print-op-generic | kin-opt | FileCheck %s
// RUN: kin-opt %s --emit-bytecode | kin-opt | FileCheck %s

// CHECK-LABEL: @groups
// CHECK-NEXT: kin_cpu.groups counts(%arg0, %arg0) local(%arg1, %arg1) grain(%arg0) may_fail {
// CHECK:      } {kin_cpu.hardware = #kin.hardware<aarch64>}
func.func @groups(%n: index, %size: index) {
  kin_cpu.groups counts(%n, %n) local(%size, %size) grain(%n) may_fail {
  ^bb0(%begin: index, %end: index, %failed_item: !llvm.ptr):
  } {kin_cpu.hardware = #kin.hardware<aarch64>}
  return
}

// CHECK-LABEL: @simd
// CHECK-NEXT: kin_cpu.simd from %arg1 to(%arg2) {
// CHECK:      } on_failure {
// CHECK:      } {expected_trips = 24 : i64, lanes = 8 : i64, whole_vectors}
func.func @simd(%x: memref<?xf32>, %begin: index, %end: index, %zero: f32) {
  kin_cpu.simd from %begin to(%end) {
  ^bb0(%i: index):
    memref.store %zero, %x[%i] : memref<?xf32>
  } on_failure {
  ^bb0(%failed: index):
  } {expected_trips = 24, lanes = 8, whole_vectors}
  return
}

// CHECK-LABEL: @reduce
// CHECK-NEXT: kin_cpu.reduce commutative %arg0, %arg1 if %arg2 : memref<?xf32> {
// CHECK:        kin_cpu.yield %{{.*}} : f32
// CHECK-NEXT: } on_failure {
func.func @reduce(%x: memref<?xf32>, %seed: f32, %is_seeded: i1) -> f32 {
  %sum = kin_cpu.reduce commutative %x, %seed if %is_seeded : memref<?xf32> {
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    kin_cpu.yield %c : f32
  } on_failure {
  ^bb0(%failed: index):
  }
  return %sum : f32
}

// CHECK-LABEL: @findings
// CHECK:      } {kin_cpu.independent}
// CHECK:        {kin_cpu.private = "addi"}
// CHECK:      } {kin_cpu.privatizable}
// CHECK:      } {kin_cpu.dependence = #loc
// CHECK:      } {kin_cpu.blocks, kin_cpu.lanes = 1 : i64}
func.func @findings(%total: memref<index>, %begin: index, %end: index, %step: index) {
  scf.for %i = %begin to %end step %step {
  } {kin_cpu.independent}
  scf.for %i = %begin to %end step %step {
    %old = memref.load %total[] : memref<index>
    %new = arith.addi %old, %i : index
    memref.store %new, %total[] {kin_cpu.private = "addi"} : memref<index>
  } {kin_cpu.privatizable}
  scf.for %i = %begin to %end step %step {
  } {kin_cpu.dependence = loc("why"("f.py":3:5))}
  scf.parallel (%i) = (%begin) to (%end) step (%step) {
  } {kin_cpu.blocks, kin_cpu.lanes = 1}
  return
}
