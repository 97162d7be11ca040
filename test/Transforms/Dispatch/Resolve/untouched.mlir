// A module that Kin does not touch is unchanged, even by a library that it does
// not use.
// RUN: split-file %s %t
// RUN: kin-opt %t/main.mlir -o %t/expected
// RUN: kin-opt %t/main.mlir --kin-resolve=hardware=cuda | diff %t/expected -
// RUN: kin-opt %t/main.mlir --kin-offload="ops=math.sin libraries=%t/library.mlir" \
// RUN:   --kin-resolve=libraries=%t/library.mlir | diff %t/expected -

// Unless it is asked to keep that library's overloads, or to use its hardware.
// RUN: kin-opt %t/main.mlir --kin-resolve="libraries=%t/library.mlir keep-overloads" | FileCheck %s --check-prefix=KEPT
// RUN: kin-opt %t/main.mlir --kin-resolve="libraries=%t/library.mlir hardware=npu" | FileCheck %s --check-prefix=TARGET
// KEPT:   kin.overload "math.sin"
// TARGET: kin.target npu

//--- main.mlir
func.func private @unused() { return }
func.func private @lowered(%x: f32) attributes {kin.literal} { return }
func.func @main(%x: f32, %f: (f32) -> ()) -> f32 {
  call_indirect %f(%x) : (f32) -> ()
  call @lowered(%x) : (f32) -> ()
  %y = math.sin %x : f32
  return %y : f32
}

//--- library.mlir
kin.target npu extends dpu
kin.overload "math.sin" on generic (%x: f64) -> f64 { kin.return %x : f64 }
