// RUN: kin-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --kin-to-llvm -o /dev/null

func.func @unknown_op(%x: index) -> index {
  // expected-error @below {{cannot lower 'other.op' of type '(index) -> index' to LLVM}}
  %r = "other.op"(%x) : (index) -> index
  return %r : index
}

// -----

func.func @tensors(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{cannot lower 'arith.negf' on tensors; bufferize the module first}}
  %r = arith.negf %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// expected-error @below {{cannot lower 'func.func' of type '(!other.type) -> ()' to LLVM}}
func.func @unknown_type(%x: !other.type) {
  return
}
