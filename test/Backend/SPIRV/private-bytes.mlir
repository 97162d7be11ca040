// PoCL keeps the private arrays of a group on one stack. A group that needs more
// is refused, and does not crash.

// RUN: kin-opt %s --kin-to-spirv=inline-threshold=0 | FileCheck %s --check-prefix=COUNTED
// DEFINE: %{run} = kin-run %s --inline-threshold=0 --input='[1, 2]'
// RUN: %if pocl %{ %{run} --input=16 | FileCheck %s %}
// RUN: %if pocl %{ bash -c "ulimit -s 8192 && not %{run} --input=128" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REFUSED -DITEMS=128 %}
// RUN: %if pocl %{ bash -c "ulimit -s 2048 && not %{run} --input=32" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REFUSED -DITEMS=32 %}

// COUNTED: private_bytes = 65{{[0-9][0-9][0-9] }}
// CHECK: [2, 8]
// REFUSED: private-bytes.mlir:{{.*}} error: a group of [[ITEMS]] items with 65{{[0-9]+}} bytes of private arrays each exceeds

func.func private @look_up(%key: i32) -> i32 {
  %table = memref.alloca() : memref<8192xi32>
  affine.for %k = 0 to 8192 {
    %x = arith.index_cast %k : index to i32
    %y = arith.muli %x, %key : i32
    memref.store %y, %table[%k] : memref<8192xi32>
  }
  %i = arith.index_cast %key : i32 to index
  %found = memref.load %table[%i] : memref<8192xi32>
  return %found : i32
}

kin.kernel @k(%item: !kin.nd_item<1>, %a: memref<2xi32>) {
  %c2 = arith.constant 2 : index
  %i = kin.id global %item[0] : !kin.nd_item<1>
  %is_inside = arith.cmpi ult, %i, %c2 : index
  scf.if %is_inside {
    %x = memref.load %a[%i] : memref<2xi32>
    %once = func.call @look_up(%x) : (i32) -> i32
    %root = arith.divui %once, %x : i32
    %again = func.call @look_up(%root) : (i32) -> i32
    %sum = arith.addi %once, %again : i32
    memref.store %sum, %a[%i] : memref<2xi32>
  }
  kin.return
}

func.func @main(%a: memref<2xi32>, %n: index) -> memref<2xi32> {
  kin.launch @k range(%n) local(%n) args(%a : memref<2xi32>) on spirv
  return %a : memref<2xi32>
}
