// RUN: kin-opt %s --split-input-file --kin-resolve | FileCheck %s
// RUN: kin-opt %s --split-input-file --kin-resolve > %t
// RUN: kin-opt %t --split-input-file --kin-resolve | diff %t -

!T = !kin.var<T>
!device = memref<4xf32, #kin.device<sm_80>>
kin.function @tag
kin.overload @tag on cuda () { kin.return }
kin.overload @tag on generic () { kin.return }
kin.kernel @k(%item: !kin.item<1>, %a: memref<?x!T>) {
  kin.dispatch @tag() : () -> ()
  kin.return
}

// CHECK-LABEL: func.func @follows_its_arrays(
// CHECK:         %[[HOST:.*]] = memref.cast {{.*}} to memref<?xi64>
// CHECK-NEXT:    kin.launch @[[CPU:k_cpu_[^ ]*]] range(%{{.*}}) args(%[[HOST]] : memref<?xi64>){{$}}
// CHECK-NEXT:    memref.cast {{.*}} to memref<?xf32, #kin.device<sm_80>>
// CHECK-NEXT:    kin.launch @[[GPU:k_sm_80_[^ ]*]] range({{.*}} on sm_80
// CHECK:         kin.launch @k_sm_90_{{.*}} on sm_90
// CHECK-NEXT:    kin.map "math.sin" {{.*}} on sm_80
// CHECK:       func.func private @[[CPU]](%{{.*}}: !kin.item<1>, %{{.*}}: memref<?xi64>)
// CHECK-NEXT:    call @tag_cpu
// CHECK:       func.func private @[[GPU]](%{{.*}}: !kin.item<1>, %{{.*}}: memref<?xf32>)
// CHECK-NEXT:    call @tag_sm_80
// CHECK-NOT:   kin.kernel
func.func @follows_its_arrays(%n: index, %a: memref<4xi64>, %d: !device) {
  kin.launch @k range(%n) args(%a : memref<4xi64>)
  kin.launch @k range(%n) args(%d : !device)
  kin.launch @k range(%n) args(%d : !device) on sm_90
  kin.map "math.sin" ins(%d : !device) outs(%d : !device)
  return
}

// -----

// A launch takes the narrowest signature that it fits, and shares its instance.
kin.kernel @k(%item: !kin.item<1>, %a: !kin.var<T>) { kin.return }

// CHECK:       kin.specialize @[[ANY:[^ ]*]] on cuda : (!kin.item<1>, memref<?xf32>)
// CHECK-NEXT:  kin.specialize @[[FOUR:[^ ]*]] on cuda : (!kin.item<1>, memref<4xf32>)
// CHECK-LABEL: func.func @signatures(
// CHECK:         kin.launch @[[FOUR]] range
// CHECK:         kin.launch @[[ANY]] range
// CHECK:         kin.launch @k_cpu_f64
kin.specialize @k on cuda : (memref<?xf32>)
kin.specialize @k on cuda : (!kin.item<1>, memref<4xf32>)
func.func @signatures(%n: index, %a: memref<4xf32>, %b: memref<5xf32>, %x: f64) {
  kin.launch @k range(%n) args(%a : memref<4xf32>) on cuda
  kin.launch @k range(%n) args(%b : memref<5xf32>) on cuda
  kin.launch @k range(%n) args(%x : f64) on cpu
  return
}

// -----

kin.kernel @k(%item: !kin.item<1>) { kin.return }
kin.overload @k on dpu (%item: !kin.item<1>) {
  kin.fence
  kin.dispatch next @k(%item) : (!kin.item<1>) -> ()
  kin.return
}

// CHECK-LABEL: func.func @overloaded_kernel(
// CHECK:         kin.launch @[[OVERLOAD:[^ ]*]] range
// CHECK:       func.func private @[[OVERLOAD]](
// CHECK-NEXT:    kin.fence
// CHECK-NEXT:    call @k_dpu
func.func @overloaded_kernel(%n: index) {
  kin.launch @k range(%n) on dpu
  return
}

// -----

!device = memref<4xf32, #kin.device<spirv>>
kin.function @f
kin.overload @f on gpu (%a: memref<?xf32>) { kin.return }
kin.overload @f on cpu (%a: !device) { kin.return }

// CHECK-LABEL: func.func @space_is_erased_on_entry(
// CHECK-NEXT:    call @f_cpu_{{.*}}(%arg0)
// CHECK-NEXT:    %[[SHAPED:.*]] = memref.cast %arg0 {{.*}} to memref<?xf32, #kin.device<spirv>>
// CHECK-NEXT:    %[[PLAIN:.*]] = memref.memory_space_cast %[[SHAPED]] {{.*}} to memref<?xf32>
// CHECK-NEXT:    call @f_spirv_{{.*}}(%[[PLAIN]]) {no_inline}
func.func @space_is_erased_on_entry(%a: !device) {
  kin.dispatch @f(%a) : (!device) -> ()
  kin.dispatch @f(%a) on spirv : (!device) -> ()
  return
}

// -----

// CHECK-LABEL: func.func @name_stands_for_a_chip(
// CHECK-NEXT:    kin.map {{.*}} on sm_90
// CHECK-NEXT:    kin.map {{.*}} on sm_90
// CHECK-NEXT:    kin.map {{.*}} on sm_75
!device = memref<4xf32, #kin.device<cuda>>
module attributes {kin.moves = [#kin.move<cuda to sm_90>]} {
  func.func @name_stands_for_a_chip(%a: memref<4xf32>, %d: !device) {
    kin.map "math.sin" ins(%d : !device) outs(%d : !device)
    kin.map "math.sin" ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) on cuda
    kin.map "math.sin" ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) on sm_75
    return
  }
}
