// The rules, as the values that a program returns. Each overload appends a digit.
// DEFINE: %{run} = kin-run %s --input=7 --input=3
// RUN: %{run} --hardware=cpu | xargs | FileCheck %s --match-full-lines --check-prefix=CPU
// RUN: %{run} --hardware=dpu | xargs | FileCheck %s --match-full-lines --check-prefix=DPU
// RUN: %{run} --hardware=npu | xargs | FileCheck %s --match-full-lines --check-prefix=NPU

//       sum chain address placed literal array factorial
// CPU:  10  7     7       4      10      20    6
// DPU:  4   721   721     4      10      -20   6
// NPU:  4   7213  7213    4      10      -20   6

!T = !kin.var<T>
kin.target npu extends dpu

kin.intrinsic "arith.addi" on dpu (%a: !T, %b: !T) -> !T {
  %r = kin.dispatch "arith.subi"(%a, %b) : (!T, !T) -> !T
  kin.return %r : !T
}

func.func private @append(%x: i64, %digit: i64) -> i64 attributes {kin.literal} {
  %ten = arith.constant 10 : i64
  %shifted = arith.muli %x, %ten : i64
  %r = arith.addi %shifted, %digit : i64
  return %r : i64
}
func.func private @chain(%x: i64) -> i64 { return %x : i64 }
kin.overload @chain on npu (%x: i64) -> i64 {
  %y = kin.dispatch next @chain(%x) : (i64) -> i64
  %digit = arith.constant 3 : i64
  %r = func.call @append(%y, %digit) : (i64, i64) -> i64
  kin.return %r : i64
}
kin.overload @chain on gpu (%x: i64) -> i64 {
  %y = kin.dispatch next @chain(%x) : (i64) -> i64
  %digit = arith.constant 1 : i64
  %r = func.call @append(%y, %digit) : (i64, i64) -> i64
  kin.return %r : i64
}
kin.overload @chain on gpu (%x: !T) -> !T where T: integer {
  %y = kin.dispatch next @chain(%x) : (!T) -> !T
  %digit = kin.constant 2 : !T
  %r = kin.dispatch @append(%y, %digit) : (!T, !T) -> !T
  kin.return %r : !T
}

func.func private @sum(%a: i64, %b: i64) -> i64 {
  %r = arith.addi %a, %b : i64
  return %r : i64
}

// Its indices still add up where the elements do not.
kin.function @total
kin.overload @total on generic (%a: memref<?x!T, strided<[?], offset: ?>>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?x!T, strided<[?], offset: ?>>
  %last = arith.subi %n, %c1 : index
  %zero = kin.constant 0 : !T
  %r = scf.for %i = %c0 to %last step %c1 iter_args(%so_far = %zero) -> !T {
    %j = arith.addi %i, %c1 : index
    %x = memref.load %a[%j] : memref<?x!T, strided<[?], offset: ?>>
    %more = kin.dispatch "arith.addi"(%so_far, %x) : (!T, !T) -> !T
    scf.yield %more : !T
  }
  kin.return %r : !T
}
memref.global "private" constant @numbers : memref<4xi32> = dense<[100, 4, 6, 10]>

kin.function @factorial
kin.overload @factorial on generic (%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %done = arith.cmpi sle, %n, %one : i64
  cf.cond_br %done, ^exit(%one : i64), ^recur
^recur:
  %less = arith.subi %n, %one : i64
  %rest = kin.dispatch @factorial(%less) : (i64) -> i64
  %product = arith.muli %n, %rest : i64
  cf.br ^exit(%product : i64)
^exit(%r: i64):
  kin.return %r : i64
}

func.func @main(%a: i64, %b: i64) -> (i64, i64, i64, i64, i64, i32, i64) {
  %sum = call @sum(%a, %b) : (i64, i64) -> i64
  %chain = call @chain(%a) : (i64) -> i64
  %f = constant @chain : (i64) -> i64
  %address = call_indirect %f(%a) : (i64) -> i64
  %placed = kin.dispatch @sum(%a, %b) on dpu : (i64, i64) -> i64
  %literal = arith.addi %a, %b {kin.literal} : i64
  %numbers = memref.get_global @numbers : memref<4xi32>
  %array = kin.dispatch @total(%numbers) : (memref<4xi32>) -> i32
  %factorial = kin.dispatch @factorial(%b) : (i64) -> i64
  return %sum, %chain, %address, %placed, %literal, %array, %factorial : i64, i64, i64, i64, i64, i32, i64
}
