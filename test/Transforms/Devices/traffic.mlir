// From the second call on, only inputs and results are copied.
// RUN: kin-run %s --input='[[1, 2], [3, 4]]' --input=3 --offload=spirv --profile --repeat=3 2>&1 | FileCheck %s
// RUN: kin-run %s --input='[[1, 2], [3, 4]]' --input=3 | FileCheck %s --check-prefix=HOST
// RUN: kin-run %s --input='[[1, 2], [3, 4]]' --input=3 --offload=spirv --offload-ops=none --profile 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=NONE,HOST --implicit-check-not=launches

// NONE: warning: nothing is offloaded to spirv: {{.*}} 'ops' does not name it
// HOST: [20, 44]

// CHECK:      [20, 44]
// CHECK:      launches: 5
// CHECK-NEXT: copied to devices: 16 bytes in 1 copies
// CHECK-NEXT: copied from devices: 8 bytes in 1 copies

!m = tensor<2x2xf32>
func.func @main(%x: !m, %steps: index) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %stored = arith.constant dense<[[1.0, 2.0], [0.0, 1.0]]> : !m
  %zeros = arith.constant dense<0.0> : !m
  %new = tensor.empty() : !m
  %w = linalg.transpose ins(%stored : !m) outs(%new : !m) permutation = [1, 0]
  %y = scf.for %i = %c0 to %steps step %c1 iter_args(%old = %x) -> !m {
    %next = linalg.matmul ins(%old, %w : !m, !m) outs(%zeros : !m) -> !m
    scf.yield %next : !m
  }
  %start = arith.constant dense<[5.0, 13.0]> : tensor<2xf32>
  %sums = linalg.reduce {arith.addf} ins(%y : !m) outs(%start : tensor<2xf32>) dimensions = [1]
  return %sums : tensor<2xf32>
}
