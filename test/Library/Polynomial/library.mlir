// A library that Kin knows nothing of. What it leaves needs no library to run.
// RUN: kin-polynomial-opt %s --kin-resolve=hardware=x86_64_v3 > %t.mlir
// RUN: FileCheck %s --implicit-check-not=descriptor --implicit-check-not=kin.query < %t.mlir
// RUN: kin-polynomial-opt %s --kin-resolve | kin-run - --hardware=cpu --input=2 | FileCheck %s --check-prefix=VALUE

!p = !kin.descriptor<"polynomial", {coefficients = array<f64: 1.0, 0.0, 3.0>}>
!same = !kin.descriptor<"Polynomial", {coefficients = array<f64: 1.0, 0.0, 3.0, 0.0>}>

kin.function @polynomial.evaluate

// VALUE: 13
// VALUE-NEXT: 2
func.func @main(%x: f64) -> (f64, i8) {
  %p = kin.descriptor : !p
  %y = kin.dispatch @polynomial.evaluate(%p, %x) : (!same, f64) -> f64
  %degree = kin.query %p["degree"] : !p -> i8
  return %y, %degree : f64, i8
}

// Host code gets the largest answer, unless it names hardware.
// CHECK-LABEL: func.func @on_the_host()
// CHECK-NEXT:    arith.constant 32 : index
// CHECK-NEXT:    arith.constant 8 : index
func.func @on_the_host(%p: !p) -> (index, index) {
  %any = kin.query %p["batch"] : !p -> index
  %one = kin.query %p["batch"] on x86_64_v4 : !p -> index
  return %any, %one : index, index
}

// A kernel gets the answer for its own hardware, even on a CPU.
// CHECK-LABEL: func.func private @batch_x86_64_v3
// CHECK-NEXT:    arith.constant 4 : index
kin.kernel @batch(%item: !kin.item<1>, %p: !p) {
  %n = kin.query %p["batch"] : !p -> index
  kin.return
}
kin.specialize @batch on x86_64_v3 : (!p)
