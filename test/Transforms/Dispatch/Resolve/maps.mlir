// The callee of a map or a reduce is dispatched on the element types.
// RUN: kin-opt %s --kin-resolve | FileCheck %s

!T = !kin.var<T>
kin.function @twice
kin.overload @twice on generic (%x: !T) -> !T { kin.return %x : !T }
kin.overload "arith.addf" on dpu (%a: f32, %b: f32) -> f32 { kin.return %a : f32 }
kin.overload "arith.cmpf" on cpu (%a: f32, %b: f32) -> i1 matching {predicate = 2} {
  %r = arith.constant true
  kin.return %r : i1
}
func.func private @own(%x: f32) -> f32 { return %x : f32 }
func.func private @pinned(%x: f32) -> f32 attributes {kin.hardware = #kin.hardware<dpu>} {
  return %x : f32
}

// CHECK-LABEL: func.func @maps(
// CHECK-NEXT:    kin.map @twice_cpu_f32_{{.*}} outs(%{{.*}} : memref<?xf32>){{$}}
// CHECK-NEXT:    kin.map @twice_dpu_f32_{{.*}} on dpu
// CHECK-NEXT:    kin.map @own ins
// CHECK-NEXT:    kin.map @[[FORWARDER:pinned_cpu_[a-z0-9_]*]] ins
// CHECK-NEXT:    kin.map @arith_cmpf_{{.*}} outs(%{{.*}} : memref<?xi1>){{$}}
// CHECK-NEXT:    kin.map "arith.cmpf" {{.*}} on dpu {predicate = 2 : i64}
// CHECK-NEXT:    kin.reduce "arith.addf"
// CHECK-NEXT:    kin.reduce @arith_addf_dpu_{{.*}} on dpu
// CHECK:       func.func private @[[FORWARDER]](
// CHECK-NEXT:    call @pinned(%{{.*}}) {no_inline}
func.func @maps(%x: f32, %a: memref<?xf32>, %b: memref<?xi1>) {
  kin.map @twice ins(%a : memref<?xf32>) outs(%a : memref<?xf32>)
  kin.map @twice ins(%x : f32) outs(%a : memref<?xf32>) on dpu
  kin.map @own ins(%x : f32) outs(%a : memref<?xf32>)
  kin.map @pinned ins(%x : f32) outs(%a : memref<?xf32>)
  kin.map "arith.cmpf" ins(%x, %a : f32, memref<?xf32>) outs(%b : memref<?xi1>) {predicate = 2}
  kin.map "arith.cmpf" ins(%x, %a : f32, memref<?xf32>) outs(%b : memref<?xi1>) on dpu {predicate = 2}
  %0 = kin.reduce "arith.addf" ins(%a : memref<?xf32>) init(%x : f32)
  %1 = kin.reduce "arith.addf" ins(%a : memref<?xf32>) init(%x : f32) on dpu
  return
}
