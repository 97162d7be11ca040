// RUN: split-file %s %t

// A second run changes nothing, whatever its hardware.
// RUN: kin-opt %t/main.mlir --kin-resolve=hardware=dpu -o %t/once
// RUN: kin-opt %t/once --kin-offload --kin-resolve | diff %t/once -
// RUN: kin-opt %t/once --kin-resolve="hardware=cuda libraries=%t/library.mlir" | diff %t/once -
// RUN: kin-opt %t/main.mlir --kin-resolve="hardware=dpu keep-overloads" -o %t/kept
// RUN: kin-opt %t/kept --symbol-dce --kin-resolve=keep-overloads | diff %t/kept -
// RUN: kin-opt %t/kept --kin-resolve | FileCheck %s --check-prefix=DROPPED \
// RUN:   --implicit-check-not=kin.overload --implicit-check-not=source --implicit-check-not=kin.dispatch
// DROPPED: func.func @main(

// New dispatches reuse the instances, and find the bodies as they were written.
// RUN: head -n -2 %t/kept > %t/open
// RUN: cat %t/open %t/more.txt | kin-opt --kin-resolve | FileCheck %s
// CHECK:       func.func private @helper({{.*}}#kin.hardware<cpu>
// CHECK-NEXT:    call @[[EXPORTED_CPU:exported_cpu_[^( ]*]](
// CHECK-NEXT:    math.sin
// CHECK-LABEL: func.func @main(
// CHECK-NEXT:    call @[[F:f_dpu_[^( ]*]](
// CHECK:       func.func private @[[F]](
// CHECK-NOT:   func.func private @f_dpu
// CHECK-LABEL: func.func @more(
// CHECK-NEXT:    call @[[F]](
// CHECK-NEXT:    call @exported(
// CHECK-NEXT:    call @[[F_CPU:f_cpu_[^( ]*]](%{{.*}}) {no_inline}
// CHECK:       func.func private @[[EXPORTED_CPU]](
// CHECK-NEXT:    math.sin
// CHECK:       func.func private @[[F_CPU]](
// CHECK-NEXT:    call @helper(

//--- main.mlir
kin.function @f
kin.overload @f on generic (%x: f32) -> f32 = @helper
kin.overload "math.sin" on dpu (%x: f32) -> f32 {
  %y = math.sin %x : f32
  %z = arith.negf %y : f32
  kin.return %z : f32
}
kin.overload "memref.copy" on dpu (%a: memref<4xf32>, %b: memref<4xf32>) {
  memref.copy %b, %a : memref<4xf32> to memref<4xf32>
  kin.return
}
func.func private @helper(%x: f32) -> f32 {
  %y = call @exported(%x) : (f32) -> f32
  %z = math.sin %y : f32
  return %z : f32
}
func.func @exported(%x: f32) -> f32 {
  %y = math.sin %x : f32
  return %y : f32
}
func.func @main(%x: f32, %a: memref<4xf32>, %b: memref<4xf32>) -> f32 {
  %y = kin.dispatch @f(%x) : (f32) -> f32
  memref.copy %a, %b : memref<4xf32> to memref<4xf32>
  kin.map "arith.negf" ins(%a : memref<4xf32>) outs(%b : memref<4xf32>)
  return %y : f32
}

//--- library.mlir
kin.overload "arith.negf" on generic (%x: f32) -> f32 { kin.return %x : f32 }

//--- more.txt
func.func @more(%x: f32) {
  %0 = kin.dispatch @f(%x) : (f32) -> f32
  %1 = call @exported(%x) : (f32) -> f32
  %2 = kin.dispatch @f(%x) on cpu : (f32) -> f32
  return
}
}
