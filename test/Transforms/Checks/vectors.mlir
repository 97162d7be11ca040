// Only the lanes that touch memory count.

// DEFINE: %{ok} = kin-run %s --check --input='[[1, 2, 3], [4, 5, 6]]'
// DEFINE: %{bad} = not %{ok}
// DEFINE: %{is} = 2>&1 | FileCheck %s

// RUN: %{ok} --entry=padded --input=1 --input=2 %{is} -DTEXT='[[6, 0], [0, 0]]'
// RUN: %{ok} --entry=padded --input=2 --input=-1 %{is} -DTEXT='[[0, 0], [0, 0]]'
// RUN: %{bad} --entry=padded --input=0 --input=-1 %{is} -DTEXT='-1 is out of bounds for dimension 1'
// RUN: %{bad} --entry=padded --input=-1 --input=0 %{is} -DTEXT='-1 is out of bounds for dimension 0'

// RUN: %{ok} --entry=transposed --input=0 --input=2 --input=3 %{is} -DTEXT='[[1, 4, 0], [2, 5, 0], [3, 6, 0], [0, 0, 0]]'
// RUN: %{bad} --entry=transposed --input=0 --input=3 --input=1 %{is} -DTEXT='2 is out of bounds for dimension 0'
// RUN: %{bad} --entry=transposed --input=1 --input=1 --input=3 %{is} -DTEXT='3 is out of bounds for dimension 1'
// RUN: %{ok} --entry=transposed --input=9 --input=0 --input=3 %{is} -DTEXT='[[0, 0, 0],'

// RUN: %{ok} --entry=written --input=-1 --input='[0, 1, 0, 1, 1]' %{is} -DTEXT='[[1, 2, 3], [9, 5, 9]]'
// RUN: %{bad} --entry=written --input=-1 --input='[1, 1, 0, 0, 0]' %{is} -DTEXT='-1 is out of bounds for dimension 1'

// RUN: %{ok} --entry=expand --input='[0, 1, 0, 1]' %{is} -DTEXT='[0, 5, 0, 6]'
// RUN: %{bad} --entry=expand --input='[1, 1, 0, 1]' %{is} -DTEXT='3 is out of bounds for dimension 1'
// RUN: %{bad} --entry=compress --input='[1, 1, 0, 1]' %{is} -DTEXT='3 is out of bounds for dimension 1'

// RUN: %{ok} --entry=gather --input='[[0, 2], [1, 7]]' --input=1 %{is} -DTEXT='[[4, 6], [5, 7]]'
// RUN: %{bad} --entry=gather --input='[[0, 2], [1, 7]]' --input=2 %{is} -DTEXT='7 is out of bounds for dimension 1'

// RUN: %{ok} --offload=spirv --entry=on_device --input=3 %{is} -DTEXT='[[1, 2, 3], [0, 0, 0]]'
// RUN: %{bad} --offload=spirv --entry=on_device --input=4 %{is} -DTEXT='3 is out of bounds for dimension 1'

// CHECK: [[TEXT]]

!m = memref<?x?xi32>

func.func @padded(%m: !m, %i: index, %j: index) -> vector<2x2xi32> {
  %zero = arith.constant 0 : i32
  %r = vector.transfer_read %m[%i, %j], %zero : !m, vector<2x2xi32>
  return %r : vector<2x2xi32>
}

func.func @transposed(%m: !m, %j: index, %rows: index, %columns: index) -> vector<4x3xi32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %mask = vector.create_mask %rows, %columns : vector<3x4xi1>
  %r = vector.mask %mask {
    vector.transfer_read %m[%c0, %j], %zero
      {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, i)>} : !m, vector<4x3xi32>
  } : vector<3x4xi1> -> vector<4x3xi32>
  return %r : vector<4x3xi32>
}

func.func @written(%m: !m, %j: index, %mask: vector<5xi1>) -> !m {
  %c1 = arith.constant 1 : index
  %nines = arith.constant dense<9> : vector<5xi32>
  vector.transfer_write %nines, %m[%c1, %j], %mask : vector<5xi32>, !m
  return %m : !m
}

func.func @expand(%m: !m, %mask: vector<4xi1>) -> vector<4xi32> {
  %c1 = arith.constant 1 : index
  %zeros = arith.constant dense<0> : vector<4xi32>
  %r = vector.expandload %m[%c1, %c1], %mask, %zeros : !m, vector<4xi1>, vector<4xi32> into vector<4xi32>
  return %r : vector<4xi32>
}

func.func @compress(%m: !m, %mask: vector<4xi1>) {
  %c1 = arith.constant 1 : index
  %zeros = arith.constant dense<0> : vector<4xi32>
  vector.compressstore %m[%c1, %c1], %mask, %zeros : !m, vector<4xi1>, vector<4xi32>
  return
}

func.func @gather(%m: !m, %offsets: vector<2x2xi32>, %n: index) -> vector<2x2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = vector.constant_mask [1, 2] : vector<2x2xi1>
  %left = vector.create_mask %c1, %n : vector<2x2xi1>
  %row = vector.extract %left[0] : vector<2xi1> from vector<2x2xi1>
  %mask = vector.insert %row, %first[1] : vector<2xi1> into vector<2x2xi1>
  %r = vector.gather %m[%c1, %c0] [%offsets], %mask, %offsets
    : !m, vector<2x2xi32>, vector<2x2xi1>, vector<2x2xi32> into vector<2x2xi32>
  return %r : vector<2x2xi32>
}

kin.kernel @clear(%item: !kin.item<1>, %m: !m, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zeros = arith.constant dense<0> : vector<4xi32>
  %mask = vector.create_mask %n : vector<4xi1>
  vector.transfer_write %zeros, %m[%c1, %c0], %mask {in_bounds = [true]} : vector<4xi32>, !m
  kin.return
}

func.func @on_device(%m: !m, %n: index) -> !m {
  %c1 = arith.constant 1 : index
  kin.launch @clear range(%c1) args(%m, %n : !m, index)
  return %m : !m
}
