// RUN: kin-opt %s --kin-resolve --inline | FileCheck %s
// RUN: kin-opt %s --symbol-dce --kin-resolve --symbol-dce --inline | FileCheck %s
// RUN: kin-opt %s --inline --canonicalize --cse --kin-resolve --inline | FileCheck %s

kin.overload "arith.addi" on dpu (%a: i64, %b: i64) -> i64 = @subtract
func.func private @subtract(%a: i64, %b: i64) -> i64 {
  %r = arith.subi %a, %b : i64
  return %r : i64
}

// The inliner takes the call on one hardware, and leaves the one across.
// CHECK-LABEL: func.func @main(
// CHECK-DAG:     %[[SEVEN:.*]] = arith.constant 7
// CHECK-DAG:     %[[SUM:.*]] = arith.constant 14
// CHECK:         %[[R:.*]] = call @[[ADD:.*]](%[[SEVEN]], %[[SEVEN]]) {no_inline}
// CHECK-NEXT:    return %[[SUM]], %[[R]]
// CHECK:       func.func private @[[ADD]](
// CHECK-NEXT:    arith.subi
func.func @main() -> (i64, i64) {
  %c = arith.constant 7 : i64
  %here = kin.dispatch "arith.addi"(%c, %c) : (i64, i64) -> i64
  %there = kin.dispatch "arith.addi"(%c, %c) on dpu : (i64, i64) -> i64
  return %here, %there : i64, i64
}
