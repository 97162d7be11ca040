// The module has no arith op until a print's own lowering makes one.

// RUN: kin-run %s --input=-3 --shared-libs=%llvm_lib/libmlir_c_runner_utils.so \
// RUN:   | FileCheck %s --match-full-lines
// CHECK: -3
func.func @main(%n: i8) {
  vector.print %n : i8
  return
}
