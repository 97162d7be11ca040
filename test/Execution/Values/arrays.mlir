// Memrefs are read from nested lists, in the layout that the entry asks for.

// RUN: kin-run %s --entry=matrix --input=' [ [1,2 , 3,], [4, 5, 6], ] ' \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=MATRIX
// MATRIX{LITERAL}: [[1, 2, 3], [4, 5, 6]]
// MATRIX-NEXT:     6
func.func @matrix(%a: memref<?x3xi32>) -> (memref<?x3xi32>, i32) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %last = memref.load %a[%c1, %c2] : memref<?x3xi32>
  return %a, %last : memref<?x3xi32>, i32
}

// RUN: kin-run %s --entry=rank_zero --input=2.5 | FileCheck %s --match-full-lines --check-prefix=ZERO
// ZERO: 2.5
func.func @rank_zero(%a: memref<f32>) -> memref<f32> {
  return %a : memref<f32>
}

// RUN: kin-run %s --entry=empty --input=[] --input='[[], []]' \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=EMPTY
// EMPTY:               []
// EMPTY-NEXT{LITERAL}: [[], []]
// EMPTY-NEXT:          2
func.func @empty(%a: memref<?x3xi8>, %b: memref<?x?xi8>)
    -> (memref<?x3xi8>, memref<?x?xi8>, index) {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %b, %c0 : memref<?x?xi8>
  return %a, %b, %rows : memref<?x3xi8>, memref<?x?xi8>, index
}

// RUN: kin-run %s --entry=unranked --input='[[[1], [2]]]' \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=UNRANKED
// UNRANKED{LITERAL}: [[[1], [2]]]
// UNRANKED-NEXT:     3
func.func @unranked(%a: memref<*xi16>) -> (memref<*xi16>, index) {
  %rank = memref.rank %a : memref<*xi16>
  return %a, %rank : memref<*xi16>, index
}

// The loads use the strides in the types, so they miss if the data is elsewhere.
// RUN: kin-run %s --entry=layouts --input='[[1, 2, 3], [4, 5, 6]]' \
// RUN:   --input='[[1, 2, 3], [4, 5, 6]]' --input='[[1, 2, 3], [4, 5, 6]]' \
// RUN:   --input='[[1, 2, 3], [1, 2, 3]]' | FileCheck %s --match-full-lines --check-prefix=LAYOUTS
// LAYOUTS-COUNT-3:       5
// LAYOUTS-NEXT:          2
// LAYOUTS-NEXT{LITERAL}: [[1, 2, 3], [4, 5, 6]]
!padded = memref<2x3xi64, strided<[16, 2], offset: 5>>
!columns = memref<?x?xi64, strided<[1, ?], offset: ?>>
!reversed = memref<2x3xi64, strided<[-3, -1]>>
!repeated = memref<2x3xi64, strided<[0, 1]>>
func.func @layouts(%a: !padded, %b: !columns, %c: !reversed, %d: !repeated)
    -> (i64, i64, i64, i64, !reversed) {
  %c1 = arith.constant 1 : index
  %w = memref.load %a[%c1, %c1] : !padded
  %x = memref.load %b[%c1, %c1] : !columns
  %y = memref.load %c[%c1, %c1] : !reversed
  %z = memref.load %d[%c1, %c1] : !repeated
  return %w, %x, %y, %z, %c : i64, i64, i64, i64, !reversed
}

// RUN: kin-run %s --entry=aligned --input=[1] --input=[1] --input='[1, 2]' \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=ALIGNED
// ALIGNED: 0
func.func @aligned(%a: memref<?xi8>, %b: memref<?xi8>, %c: memref<?xi8, strided<[-1]>>) -> index {
  %p = memref.extract_aligned_pointer_as_index %a : memref<?xi8> -> index
  %q = memref.extract_aligned_pointer_as_index %b : memref<?xi8> -> index
  %r = memref.extract_aligned_pointer_as_index %c : memref<?xi8, strided<[-1]>> -> index
  %pq = arith.ori %p, %q : index
  %all = arith.ori %pq, %r : index
  %mask = arith.constant 63 : index
  %low = arith.andi %all, %mask : index
  return %low : index
}
