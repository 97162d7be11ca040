// A view may not claim more memory than its source has.

// DEFINE: %{ok} = kin-run %s --check --input='[1, 2, 3, 4, 5, 6]'
// DEFINE: %{bad} = not %{ok}
// DEFINE: %{is} = 2>&1 | FileCheck %s

// RUN: %{ok} --entry=bytes --input=4 --input=1 %{is} -DTEXT='[1541]'
// RUN: %{ok} --entry=bytes --input=40 --input=0 %{is} -DTEXT='[]'
// RUN: %{bad} --entry=bytes --input=4 --input=2 %{is} -DTEXT='bytes from 4 to 8 is out of bounds for an array of those from 0 to 6'
// RUN: %{bad} --entry=bytes --input=-2 --input=1 %{is} -DTEXT='bytes from -2 to 0 is out'
// RUN: %{bad} --entry=bytes --input=0 --input=-1 %{is} -DTEXT='negative size -1'

// RUN: %{ok} --entry=layout --input=5 --input=3 --input=-2 %{is} -DTEXT='[6, 4, 2]'
// RUN: %{ok} --entry=layout --input=5 --input=3 --input=0 %{is} -DTEXT='[6, 6, 6]'
// RUN: %{bad} --entry=layout --input=5 --input=4 --input=-2 %{is} -DTEXT='bytes from -4 to 24 is out'
// RUN: %{bad} --entry=layout --input=0 --input=7 --input=1 %{is} -DTEXT='bytes from 0 to 28 is out'
// RUN: %{bad} --entry=layout --input=0 --input=5 --input=4611686018427387904 %{is} -DTEXT=overflows
// RUN: %{bad} --entry=subview --input=4611686018427387904 %{is} -DTEXT=overflows

// RUN: %{ok} --entry=through_bytes --input=2 %{is} -DTEXT='[1027, 1541]'
// RUN: %{bad} --entry=through_bytes --input=3 %{is} -DTEXT='bytes from 0 to 6 is out of bounds for an array of those from -2 to 4'

// RUN: %{ok} --entry=expand --input=3 %{is} -DTEXT='[[1, 2], [3, 4], [5, 6]]'
// RUN: %{bad} --entry=expand --input=4 %{is} -DTEXT='cannot view 6 elements with a shape that has 8'
// RUN: %{ok} --entry=collapse --input=2 --input=2 %{is} -DTEXT='[1, 2, 3, 4]'
// RUN: %{bad} --entry=collapse --input=2 --input=3 %{is} -DTEXT='cannot collapse dimension 0, whose stride is 3 and not 2'
// RUN: %{ok} --entry=reshape --input='[3, 1, 2]' %{is} -DTEXT='[[[1, 2]], [[3, 4]], [[5, 6]]]'
// RUN: %{bad} --entry=reshape --input='[3, 3]' %{is} -DTEXT='cannot view 6 elements with a shape that has 9'

// RUN: kin-opt %s --kin-to-loops=check %{is} -DTEXT='is out of bounds for dimension 1'

// CHECK: [[TEXT]]

!any = memref<?xi32, strided<[?], offset: ?>>

func.func @bytes(%a: memref<?xi8>, %shift: index, %n: index) -> memref<?xi16> {
  %r = memref.view %a[%shift][%n] : memref<?xi8> to memref<?xi16>
  return %r : memref<?xi16>
}

// The bounds are those of %a, and not of the view whose base pointer is used.
func.func @layout(%a: memref<?xi32>, %offset: index, %n: index, %stride: index) -> !any {
  %part = memref.subview %a[1] [2] [1] : memref<?xi32> to memref<2xi32, strided<[1], offset: 1>>
  %base, %start, %size, %step = memref.extract_strided_metadata %part
    : memref<2xi32, strided<[1], offset: 1>> -> memref<i32>, index, index, index
  %r = memref.reinterpret_cast %base to offset: [%offset], sizes: [%n], strides: [%stride] : memref<i32> to !any
  return %r : !any
}

func.func @subview(%a: !any, %stride: index) -> index {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %r = memref.subview %a[0] [%c5] [%stride] : !any to !any
  %n = memref.dim %r, %c0 : !any
  return %n : index
}

// The first two views only compute an address.
func.func @through_bytes(%a: memref<?xi8>, %n: index) -> memref<?xi16> {
  %c2 = arith.constant 2 : index
  %none = memref.reinterpret_cast %a to offset: [0], sizes: [0], strides: [1] : memref<?xi8> to memref<0xi8>
  %base = memref.view %none[%c2][] : memref<0xi8> to memref<i16>
  %r = memref.reinterpret_cast %base to offset: [0], sizes: [%n], strides: [1] : memref<i16> to memref<?xi16>
  return %r : memref<?xi16>
}

func.func @expand(%a: memref<?xi32>, %n: index) -> memref<?x2xi32> {
  %r = memref.expand_shape %a [[0, 1]] output_shape [%n, 2] : memref<?xi32> into memref<?x2xi32>
  return %r : memref<?x2xi32>
}

func.func @collapse(%a: memref<?xi32>, %n: index, %stride: index) -> memref<?xi32, strided<[?]>> {
  %rows = memref.reinterpret_cast %a to offset: [0], sizes: [%n, %n], strides: [%stride, 1]
    : memref<?xi32> to memref<?x?xi32, strided<[?, 1]>>
  %r = memref.collapse_shape %rows [[0, 1]] : memref<?x?xi32, strided<[?, 1]>> into memref<?xi32, strided<[?]>>
  return %r : memref<?xi32, strided<[?]>>
}

func.func @reshape(%a: memref<?xi32>, %shape: memref<?xindex>) -> memref<*xi32> {
  %r = memref.reshape %a(%shape) : (memref<?xi32>, memref<?xindex>) -> memref<*xi32>
  return %r : memref<*xi32>
}

// --kin-to-loops leaves affine ops, which are checked as they are.
func.func @affine(%a: memref<?x?xi32>, %i: index) -> i32 {
  %r = affine.load %a[0, symbol(%i) + 1] : memref<?x?xi32>
  return %r : i32
}
