// A check in a named op's body fails at that op, wherever it runs.
// RUN: not kin-run %s --input='[4, 0, 0]' 2>&1 | FileCheck %s
// RUN: not kin-run %s --input='[4, 0, 0]' --offload=spirv 2>&1 | FileCheck %s

!t = tensor<?xi32>
func.func @main(%a: !t) -> !t {
  // CHECK: checks.mlir:[[@LINE+1]]:8: error: integer division by zero (at index 1)
  %r = linalg.div ins(%a, %a : !t, !t) outs(%a : !t) -> !t
  return %r : !t
}
