// SPIR-V has vectors of a few lengths only, so all are taken apart. The host's
// results are the reference.

// RUN: kin-run %s --input='[3, -1, 4, 1, -5, 9, 2, 6, -7, 8]' | FileCheck %s --match-full-lines
// RUN: kin-run %s --input='[3, -1, 4, 1, -5, 9, 2, 6, -7, 8]' --offload=spirv \
// RUN:   | FileCheck %s --match-full-lines

// CHECK: [2, -5, 60, 4, 1, 13, -1, 7, 262143, 16, 13, 4, 3]

!in = memref<10xi32>
!out = memref<13xi32>
!five = vector<5xi32>

func.func private @twice(%x: vector<2x2xi32>) -> vector<2x2xi32> {
  %r = arith.addi %x, %x : vector<2x2xi32>
  return %r : vector<2x2xi32>
}

kin.kernel @lanes(%item: !kin.item<1>, %in: !in, %out: !out, %three: index) {
  %c0 = kin.id global %item[0] : !kin.item<1>
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0 : i32
  %zeros = arith.constant dense<0> : !five
  %v = vector.load %in[%c0] : !in, !five

  %sum = vector.reduction <add>, %v : !five into i32
  %least = vector.reduction <minsi>, %v : !five into i32
  %reals = arith.sitofp %v : !five to vector<5xf32>
  %real_product = vector.reduction <mul>, %reals : vector<5xf32> into f32
  %product = arith.fptosi %real_product : f32 to i32
  %real_most = vector.reduction <maximumf>, %reals : vector<5xf32> into f32
  %most = arith.fptosi %real_most : f32 to i32
  %picked = vector.extract %v[%three] : i32 from !five

  // Booleans, packed and stored.
  %positive = arith.cmpi sgt, %v, %zeros : !five
  %slot = memref.alloca() : memref<2xvector<5xi1>>
  memref.store %positive, %slot[%c0] : memref<2xvector<5xi1>>
  %mask = memref.load %slot[%c0] : memref<2xvector<5xi1>>
  %packed = vector.bitcast %mask : vector<5xi1> to vector<1xi5>
  %flags = vector.extract %packed[0] : i5 from vector<1xi5>
  %bits = arith.extui %flags : i5 to i32

  // The end of the array is masked off.
  %tail = vector.transfer_read %in[%c8], %least : !in, vector<3xi32>
  %head = vector.reduction <add>, %tail, %most : vector<3xi32> into i32
  %tail_sum = arith.subi %head, %picked : i32
  %places = arith.constant dense<[9, 0, 8, 6, 1]> : !five
  %gathered = vector.gather %in[%c0][%places], %mask, %zeros
      : !in, !five, vector<5xi1>, !five into !five
  %some = vector.reduction <add>, %gathered, %most : !five into i32

  %shorts = arith.trunci %v : !five to vector<5xi16>
  %two = vector.shuffle %shorts, %shorts [1, 5] : vector<5xi16>, vector<5xi16>
  %joined = vector.bitcast %two : vector<2xi16> to vector<1xi32>
  %word = vector.extract %joined[0] : i32 from vector<1xi32>

  %four = vector.load %in[%c0] : !in, vector<4xi32>
  %square = vector.shape_cast %four : vector<4xi32> to vector<2x2xi32>
  %grown = scf.for %k = %c1 to %three step %c1 iter_args(%m = %square) -> vector<2x2xi32> {
    %next = func.call @twice(%m) : (vector<2x2xi32>) -> vector<2x2xi32>
    scf.yield %next : vector<2x2xi32>
  }
  %turned = vector.transpose %grown, [1, 0] : vector<2x2xi32> to vector<2x2xi32>
  %corner = vector.extract %turned[0, 1] : i32 from vector<2x2xi32>
  %outer = vector.contract {
      indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
      iterator_types = ["reduction"]} %four, %four, %zero : vector<4xi32>, vector<4xi32> into i32
  %dot = arith.remui %outer, %corner : i32
  %odd = arith.addi %dot, %sum : i32

  %results = vector.from_elements %sum, %least, %product, %most, %picked, %bits, %tail_sum,
      %some, %word, %corner, %odd : vector<11xi32>
  vector.store %results, %out[%c0] : !out, vector<11xi32>
  %c11 = arith.constant 11 : index
  %first_two = vector.constant_mask [2] : vector<5xi1>
  %moved = vector.shuffle %v, %v [2, 0, 1, 1, 1] : !five, !five
  vector.maskedstore %out[%c11], %first_two, %moved : !out, vector<5xi1>, !five
  kin.return
}

func.func @main(%in: !in) -> !out {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %out = memref.alloc() : !out
  kin.launch @lanes range(%c1) args(%in, %out, %c3 : !in, !out, index)
  return %out : !out
}
