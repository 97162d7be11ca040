// A returned array may be a view of anything, and is freed once or never.

// RUN: kin-run %s --input='[[1, 2], [3, 4]]' --repeat=3 | FileCheck %s --match-full-lines
// CHECK{LITERAL}:      [[1, 3], [2, 4]]
// CHECK-NEXT:          [7, 8, 9]
// CHECK-NEXT:          [0, 9, 7]
// CHECK-NEXT:          [0, 9, 7]
// CHECK-NEXT:          [9, 7]
// CHECK-NEXT:          [7, 9, 0]

!turned = memref<?x?xi32, strided<[1, ?]>>
!tail = memref<2xi32, strided<[1], offset: 1>>
!reversed = memref<3xi32, strided<[-1], offset: 2>>

memref.global constant @table : memref<3xi32> = dense<[7, 8, 9]>

func.func @main(%a: memref<?x?xi32>)
    -> (!turned, memref<3xi32>, memref<3xi32>, memref<3xi32>, !tail, !reversed) {
  %turned = memref.transpose %a (i, j) -> (j, i) : memref<?x?xi32> to !turned
  %table = memref.get_global @table : memref<3xi32>

  %c0 = arith.constant 0 : index
  %values = arith.constant dense<[0, 9, 7]> : vector<3xi32>
  %fresh = memref.alloc() {alignment = 256} : memref<3xi32>
  vector.store %values, %fresh[%c0] : memref<3xi32>, vector<3xi32>
  %tail = memref.subview %fresh[1] [2] [1] : memref<3xi32> to !tail
  %reversed = memref.subview %fresh[2] [3] [-1] : memref<3xi32> to !reversed
  return %turned, %table, %fresh, %fresh, %tail, %reversed
      : !turned, memref<3xi32>, memref<3xi32>, memref<3xi32>, !tail, !reversed
}

// An argument is only lent, so freeing it does nothing.
// RUN: kin-run %s --entry=frees_argument --input='[1, 2]' --repeat=3
func.func @frees_argument(%a: memref<?xi32>) {
  memref.dealloc %a : memref<?xi32>
  return
}

// Each run's result is freed: a hundred of these would not fit in 32 GB.
// AddressSanitizer needs more addresses than that.
// RUN: bash -c '%if !sanitizers %{ ulimit -v 32000000 && %} kin-run %s --entry=large --repeat=100'
func.func @large() -> memref<0xi8> {
  %block = memref.alloc() : memref<1000000000xi8>
  %none = memref.reinterpret_cast %block to offset: [0], sizes: [0], strides: [1]
      : memref<1000000000xi8> to memref<0xi8>
  return %none : memref<0xi8>
}
