// An array passes through a pipe as it does through a file.

// DEFINE: %{twice} = kin-run %s --output=- --input
// RUN: %{twice}='[1, 2.5]' | kin-run %s --input=- | FileCheck %s
// RUN: %{twice}='[1, 2.5]' | kin-run %s --input=/dev/stdin | FileCheck %s
// CHECK: [4, 10]

// RUN: echo '[1]' | not kin-run %s --input=- 2>&1 | FileCheck %s --check-prefix=TEXT
// TEXT: error: {{.*}} but '<stdin>' is not a .npy file

func.func @main(%a: memref<?xf32>) -> memref<?xf32> {
  kin.map "arith.addf" ins(%a, %a : memref<?xf32>, memref<?xf32>) outs(%a : memref<?xf32>)
  return %a : memref<?xf32>
}
