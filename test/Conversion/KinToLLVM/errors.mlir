// RUN: kin-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --kin-to-llvm -o /dev/null

func.func @unknown_op(%x: index) -> index {
  // expected-error @below {{cannot lower 'other.op' of type '(index) -> index' to LLVM}}
  %r = "other.op"(%x) : (index) -> index
  return %r : index
}

// -----

func.func @odd_atomic(%a: memref<i7>, %x: i7) {
  // expected-error @below {{an atomic cannot be of 'i7'; use a number of 8, 16, 32 or 64 bits}}
  %old = memref.atomic_rmw addi %x, %a[] : (i7, memref<i7>) -> i7
  return
}

// -----

// expected-error @below {{cannot lower 'func.func' of type '(!other.type) -> ()' to LLVM}}
func.func @unknown_type(%x: !other.type) {
  return
}
