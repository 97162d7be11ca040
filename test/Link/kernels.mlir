// A kernel passes its group and private arrays, on a CPU and on the DPU.
// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: %cc -fPIC -c sum.c -o sum.o
// RUN: kin-run main.mlir --input=[1,2,3,4] | FileCheck %s
// RUN: kin-run main.mlir --input=[1,2,3,4] --offload=dpu | FileCheck %s
// CHECK: [4, 5, 10, 11]

//--- sum.c
int sum(const int *pair, const int *own) { return pair[0] + pair[1] + *own; }

//--- main.mlir
!item = !kin.nd_item<1>
!pair = memref<2xi32, #gpu.address_space<workgroup>>

func.func private @sum(!pair, memref<i32>) -> i32 attributes {kin.link = ["sum.o"]}

kin.kernel @k(%item: !item, %a: memref<4xi32>) {
  %i = kin.id global %item[0] : !item
  %l = kin.id local %item[0] : !item
  %pair = kin.group_memory() : !pair
  %own = memref.alloca() : memref<i32>
  %x = memref.load %a[%i] : memref<4xi32>
  memref.store %x, %pair[%l] : !pair
  memref.store %x, %own[] : memref<i32>
  kin.barrier %item : !item
  %sum = func.call @sum(%pair, %own) : (!pair, memref<i32>) -> i32
  memref.store %sum, %a[%i] : memref<4xi32>
  kin.return
}

func.func @main(%a: memref<4xi32>) -> memref<4xi32> {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  kin.launch @k range(%c4) local(%c2) args(%a : memref<4xi32>)
  return %a : memref<4xi32>
}
