// RUN: kin-run %s --input=2 --profile --repeat=3 2> %t | FileCheck %s --check-prefix=VALUE
// RUN: FileCheck %s < %t
// VALUE: 1631721

// CHECK: time share calls step
// CHECK-DAG: {{[0-9.]+}} ms {{[0-9.]+}}% 4 {{.*}}profile.mlir:[[@LINE+18]]:{{[0-9]+}}: contraction
// CHECK-DAG: {{[0-9.]+}} ms {{[0-9.]+}}% 1 {{.*}}profile.mlir:[[@LINE+21]]:{{[0-9]+}}: reduction
// CHECK: outside any step

// RUN: kin-run %s --input=3 --mlir-print-ir-after=kin-fuse 2>&1 | FileCheck %s --check-prefix=IR
// IR: IR Dump After FusePass
// IR-NOT: IR Dump

!matrix = tensor<?x?xf32>

func.func @main(%n: index) -> tensor<f32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %one = arith.constant 1.0 : f32
  %ones = tensor.splat %one[%n, %n] : !matrix
  %last = scf.for %i = %c0 to %c4 step %c1 iter_args(%x = %ones) -> !matrix {
    // Each trip needs the one before.
    %y = linalg.matmul ins(%x, %x : !matrix, !matrix) outs(%x : !matrix) -> !matrix
    scf.yield %y : !matrix
  }
  %zero = arith.constant dense<0.0> : tensor<f32>
  %most = linalg.reduce { arith.maximumf } ins(%last : !matrix) outs(%zero : tensor<f32>)
      dimensions = [0, 1]
  return %most : tensor<f32>
}
