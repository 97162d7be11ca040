// Offload changes the host's results, and nobody else's.
// RUN: kin-run %s | xargs | FileCheck %s --match-full-lines --check-prefix=HOST
// RUN: kin-run %s --offload=dpu | xargs | FileCheck %s --match-full-lines --check-prefix=MOVED
// RUN: kin-opt %s --kin-offload -o %t
// RUN: kin-run %t | xargs | FileCheck %s --match-full-lines --check-prefix=MOVED

//        helper on_npu on_other as_i32 as_i64 map
// HOST:  1      3      1        1      1      [1, 1]
// MOVED: 2      3      1        1      2      [2, 2]

!T = !kin.var<T>
kin.target npu extends dpu
kin.target other extends gpu {backend = "host", own_memory = false}

kin.function @where
kin.overload @where on generic () -> !T {
  %r = kin.constant 1 : !T
  kin.return %r : !T
}
kin.overload @where on dpu () -> i64 {
  %r = arith.constant 2 : i64
  kin.return %r : i64
}
kin.overload @where on npu () -> i64 {
  %r = arith.constant 3 : i64
  kin.return %r : i64
}

func.func private @helper() -> i64 {
  %r = kin.dispatch @where() : () -> i64
  return %r : i64
}
kin.function @generic
kin.overload @generic on generic () -> !T = @where

func.func @main() -> (i64, i64, i64, i32, i64, memref<2xi64>) {
  %helper = call @helper() : () -> i64
  %on_npu = kin.dispatch @helper() on npu : () -> i64
  %on_other = kin.dispatch @helper() on other : () -> i64
  %as_i32 = kin.dispatch @generic() : () -> i32
  %as_i64 = kin.dispatch @generic() : () -> i64
  %map = memref.alloc() : memref<2xi64>
  kin.map @helper ins() outs(%map : memref<2xi64>)
  return %helper, %on_npu, %on_other, %as_i32, %as_i64, %map : i64, i64, i64, i32, i64, memref<2xi64>
}
