// Arrays of each kind reach a kernel, and the functions that it calls.

// DEFINE: %{run} = kin-run %s --offload=spirv
// DEFINE: %{check} = FileCheck %s --match-full-lines --check-prefix

!item = !kin.item<1>
!nd = !kin.nd_item<1>
#group = #gpu.address_space<workgroup>

// RUN: %{run} --entry=strides --input='[[1, 2, 3], [4, 5, 6]]' | %{check} STRIDES
// STRIDES: {{\[\[}}6, 3], [5, 2], [4, 1]]
!view = memref<?x?xi16, strided<[?, ?], offset: ?>>
kin.kernel @transpose(%item: !kin.item<2>, %in: !view, %out: memref<?x?xi16>) {
  %i = kin.id global %item[0] : !kin.item<2>
  %j = kin.id global %item[1] : !kin.item<2>
  %x = memref.load %in[%j, %i] : !view
  memref.store %x, %out[%i, %j] : memref<?x?xi16>
  kin.return
}
func.func @strides(%a: memref<2x3xi16>) -> memref<?x?xi16> {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %reversed = memref.reinterpret_cast %a to offset: [5], sizes: [2, 3], strides: [-3, -1]
      : memref<2x3xi16> to memref<2x3xi16, strided<[-3, -1], offset: 5>>
  %view = memref.cast %reversed : memref<2x3xi16, strided<[-3, -1], offset: 5>> to !view
  %out = memref.alloc(%c3, %c2) : memref<?x?xi16>
  kin.launch @transpose range(%c3, %c2) args(%view, %out : !view, memref<?x?xi16>)
  return %out : memref<?x?xi16>
}

// A complex number is carried round a loop, chosen, and stored.
// RUN: %{run} --entry=complex | %{check} COMPLEX
// COMPLEX: [1+0j, 1+1j, 0+2j, -2+2j]
kin.kernel @powers(%item: !item, %out: memref<4xcomplex<f32>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %i = kin.id global %item[0] : !item
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %base = complex.constant [1.0 : f32, 1.0 : f32] : complex<f32>
  %power = scf.for %k = %c0 to %i step %c1 iter_args(%z = %base) -> complex<f32> {
    %first = arith.cmpi eq, %k, %c0 : index
    %factor = arith.select %first, %one, %base : complex<f32>
    %next = complex.mul %z, %factor : complex<f32>
    scf.yield %next : complex<f32>
  }
  %none = arith.cmpi eq, %i, %c0 : index
  %result = arith.select %none, %one, %power : complex<f32>
  memref.store %result, %out[%i] : memref<4xcomplex<f32>>
  kin.return
}
func.func @complex() -> memref<4xcomplex<f32>> {
  %c4 = arith.constant 4 : index
  %out = memref.alloc() : memref<4xcomplex<f32>>
  kin.launch @powers range(%c4) args(%out : memref<4xcomplex<f32>>)
  return %out : memref<4xcomplex<f32>>
}

// RUN: %{run} --entry=narrow --input='[true, false, true]' | %{check} NARROW
// NARROW:      [false, true, false]
// NARROW-NEXT: [3.5, 7.5, -0.5]
memref.global "private" constant @flags : memref<3xi1> = dense<[true, true, false]>
memref.global "private" constant @halves : memref<3xf16> = dense<[0.5, 1.5, -2.0]>
memref.global "private" constant @brains : memref<3xbf16> = dense<[1.0, 2.0, 0.5]>
kin.kernel @mix(%item: !item, %bits: memref<3xi1>, %out: memref<3xf32>, %h: f16, %b: bf16,
                %n: i8, %on: i1) {
  %i = kin.id global %item[0] : !item
  %flags = memref.get_global @flags : memref<3xi1>
  %halves = memref.get_global @halves : memref<3xf16>
  %brains = memref.get_global @brains : memref<3xbf16>
  %bit = memref.load %bits[%i] : memref<3xi1>
  %flag = memref.load %flags[%i] : memref<3xi1>
  %other = arith.xori %bit, %on : i1
  %both = arith.andi %other, %flag : i1
  memref.store %both, %bits[%i] : memref<3xi1>
  %x = memref.load %halves[%i] : memref<3xf16>
  %y = memref.load %brains[%i] : memref<3xbf16>
  %xh = arith.addf %x, %h : f16
  %yb = arith.mulf %y, %b : bf16
  %p = arith.extf %xh : f16 to f32
  %q = arith.extf %yb : bf16 to f32
  %r = arith.sitofp %n : i8 to f32
  %pq = arith.addf %p, %q : f32
  %sum = arith.addf %pq, %r : f32
  memref.store %sum, %out[%i] : memref<3xf32>
  kin.return
}
func.func @narrow(%bits: memref<3xi1>) -> (memref<3xi1>, memref<3xf32>) {
  %c3 = arith.constant 3 : index
  %h = arith.constant 2.0 : f16
  %b = arith.constant 3.0 : bf16
  %n = arith.constant -2 : i8
  %on = arith.constant true
  %out = memref.alloc() : memref<3xf32>
  kin.launch @mix range(%c3)
      args(%bits, %out, %h, %b, %n, %on : memref<3xi1>, memref<3xf32>, f16, bf16, i8, i1)
  return %bits, %out : memref<3xi1>, memref<3xf32>
}

// One function is passed global, private, group and constant arrays, and then one
// that is chosen among them as the kernel runs.
// RUN: %{run} --entry=spaces --input='[1, 2]' | %{check} SPACES
// SPACES: {{\[\[}}3, 20, 300, 3000, 3], [3, 20, 300, 3000, 20]]
!pair = memref<2xi32>
memref.global "private" constant @thousands : !pair = dense<[1000, 2000]>
func.func private @total(%a: !pair) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = memref.load %a[%c0] : !pair
  %y = memref.load %a[%c1] : !pair
  %sum = arith.addi %x, %y : i32
  return %sum : i32
}
kin.kernel @totals(%item: !nd, %in: !pair, %out: memref<2x5xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %ten = arith.constant 10 : i32
  %hundred = arith.constant 100 : i32
  %i = kin.id local %item[0] : !nd
  %own = memref.alloca() : !pair
  memref.store %ten, %own[%c0] : !pair
  memref.store %ten, %own[%c1] : !pair
  %shared = kin.group_memory : memref<2xi32, #group>
  %x = memref.load %in[%i] : !pair
  %scaled = arith.muli %x, %hundred : i32
  memref.store %scaled, %shared[%i] : memref<2xi32, #group>
  kin.barrier %item : !nd
  %plain = memref.memory_space_cast %shared : memref<2xi32, #group> to !pair
  %table = memref.get_global @thousands : !pair
  %first = arith.cmpi eq, %i, %c0 : index
  %either = arith.select %first, %in, %own : !pair
  %last = arith.cmpi eq, %i, %c2 : index
  %any = arith.select %last, %table, %either : !pair
  %t0 = func.call @total(%in) : (!pair) -> i32
  %t1 = func.call @total(%own) : (!pair) -> i32
  %t2 = func.call @total(%plain) : (!pair) -> i32
  %t3 = func.call @total(%table) : (!pair) -> i32
  %t4 = func.call @total(%any) : (!pair) -> i32
  memref.store %t0, %out[%i, %c0] : memref<2x5xi32>
  memref.store %t1, %out[%i, %c1] : memref<2x5xi32>
  memref.store %t2, %out[%i, %c2] : memref<2x5xi32>
  memref.store %t3, %out[%i, %c3] : memref<2x5xi32>
  memref.store %t4, %out[%i, %c4] : memref<2x5xi32>
  kin.return
}
func.func @spaces(%in: !pair) -> memref<2x5xi32> {
  %c2 = arith.constant 2 : index
  %out = memref.alloc() : memref<2x5xi32>
  kin.launch @totals range(%c2) local(%c2) args(%in, %out : !pair, memref<2x5xi32>)
  return %out : memref<2x5xi32>
}

// Two arrays change places on each trip.
// RUN: %{run} --entry=swap --input='[1, 2]' --input='[10, 20]' | %{check} SWAP
// SWAP:      [12, 24]
// SWAP-NEXT: [23, 46]
kin.kernel @ping_pong(%item: !item, %a: memref<2xi64>, %b: memref<2xi64>, %trips: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %i = kin.id global %item[0] : !item
  scf.for %k = %c0 to %trips step %c1 iter_args(%from = %a, %to = %b)
      -> (memref<2xi64>, memref<2xi64>) {
    %x = memref.load %from[%i] : memref<2xi64>
    %y = memref.load %to[%i] : memref<2xi64>
    %sum = arith.addi %x, %y : i64
    memref.store %sum, %to[%i] : memref<2xi64>
    scf.yield %to, %from : memref<2xi64>, memref<2xi64>
  }
  kin.return
}
func.func @swap(%a: memref<2xi64>, %b: memref<2xi64>) -> (memref<2xi64>, memref<2xi64>) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  kin.launch @ping_pong range(%c2) args(%a, %b, %c3 : memref<2xi64>, memref<2xi64>, index)
  return %a, %b : memref<2xi64>, memref<2xi64>
}

// Each of many groups has its own memory, static and dynamic, in which bytes are
// read as words. The kernel counts the items that see another group's.
// RUN: %{run} --entry=groups | %{check} GROUPS
// GROUPS: [0, 262144]
kin.kernel @isolated(%item: !nd, %counts: memref<2xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %one = arith.constant 1 : i32
  %i = kin.id local %item[0] : !nd
  %group = kin.id group %item[0] : !nd
  %size = arith.muli %n, %c8 : index
  %fixed = kin.group_memory : memref<64xindex, #group>
  %bytes = kin.group_memory(%size) : memref<?xi8, #group>
  %reals = memref.view %bytes[%c0][%n] : memref<?xi8, #group> to memref<?xf64, #group>
  %words = memref.view %bytes[%c0][%n] : memref<?xi8, #group> to memref<?xi64, #group>
  %word = arith.index_cast %group : index to i64
  %real = arith.sitofp %word : i64 to f64
  memref.store %group, %fixed[%i] : memref<64xindex, #group>
  memref.store %real, %reals[%i] : memref<?xf64, #group>
  kin.barrier %item : !nd
  %last = arith.subi %n, %c1 : index
  %mirror = arith.subi %last, %i : index
  %x = memref.load %fixed[%mirror] : memref<64xindex, #group>
  %y = memref.load %words[%mirror] : memref<?xi64, #group>
  %bits = arith.bitcast %real : f64 to i64
  %same_x = arith.cmpi eq, %x, %group : index
  %same_y = arith.cmpi eq, %y, %bits : i64
  %same = arith.andi %same_x, %same_y : i1
  %slot = arith.index_castui %same : i1 to index
  %old = kin.atomic_rmw add %one, %counts[%slot] : memref<2xi32>
  kin.return
}
func.func @groups() -> memref<2xi32> {
  %c64 = arith.constant 64 : index
  %all = arith.constant 262144 : index
  %zero = arith.constant 0 : i32
  %counts = memref.alloc() : memref<2xi32>
  linalg.fill ins(%zero : i32) outs(%counts : memref<2xi32>)
  kin.launch @isolated range(%all) local(%c64) args(%counts, %c64 : memref<2xi32>, index)
  return %counts : memref<2xi32>
}
