// No overload reaches the library's indexing or its arithmetic.
// RUN: %check_transforms %t short:5 --prelude=%s --offload=dpu
// RUN: %check_transforms %t bluestein:3 --prelude=%s --offload=dpu
// RUN: %check_transforms %t thread:6 --prelude=%s

kin.intrinsic "arith.addi" on dpu (%a: i64, %b: i64) -> i64 {
  %r = arith.subi %a, %b : i64
  kin.return %r : i64
}
kin.intrinsic "arith.addi" on dpu (%a: i32, %b: i32) -> i32 {
  %r = arith.subi %a, %b : i32
  kin.return %r : i32
}
kin.overload "arith.addf" on generic (%a: !kin.var<T>, %b: !kin.var<T>) -> !kin.var<T> {
  kin.return %a : !kin.var<T>
}
