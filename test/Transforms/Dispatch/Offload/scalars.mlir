// An op of one element goes where its inputs are, whatever loop carries them.
// RUN: kin-opt %s --kin-offload="hardware=spirv explain=true" -o /dev/null 2>&1 | FileCheck %s

!one = tensor<f32>

func.func @from_the_host(%x: !one) -> !one {
  %last = affine.for %i = 0 to 4 iter_args(%t = %x) -> !one {
    // CHECK: :[[#@LINE+1]]:{{.*}} stays on cpu: it has one element, and its inputs are on the host
    %next = linalg.add ins(%t, %t : !one, !one) outs(%t : !one) -> !one
    affine.yield %next : !one
  }
  return %last : !one
}

func.func @from_the_device(%x: tensor<?xf32>, %zero: !one) -> !one {
  %sum = linalg.dot ins(%x, %x : tensor<?xf32>, tensor<?xf32>) outs(%zero : !one) -> !one
  %last = affine.for %i = 0 to 4 iter_args(%t = %sum) -> !one {
    // CHECK: :[[#@LINE+1]]:{{.*}} moves to spirv
    %next = linalg.add ins(%t, %t : !one, !one) outs(%t : !one) -> !one
    affine.yield %next : !one
  }
  return %last : !one
}
