// What only a real device can show: orders between items, limits, and errors.

!item = !kin.nd_item<1>
!ints = memref<?xi32>
!longs = memref<?xi64>
!any = memref<?x?xf64, strided<[?, ?], offset: ?>>
!row = memref<?xi32, #gpu.address_space<workgroup>>

// Maps and reductions

func.func @add(%a: !any, %b: !any, %out: !any) {
  kin.map "arith.addf" ins(%a, %b : !any, !any) outs(%out : !any)
  return
}

// %z may lie within %floats, and so be aligned only as those are.
kin.kernel @rotate(%item: !kin.item<1>, %floats: memref<?xf32>, %z: memref<?xcomplex<f32>>) {
  %c0 = arith.constant 0 : index
  %i = kin.id global %item[0] : !kin.item<1>
  %first = memref.load %floats[%c0] : memref<?xf32>
  %turn = complex.create %first, %first : complex<f32>
  %x = memref.load %z[%i] : memref<?xcomplex<f32>>
  %y = complex.mul %x, %turn : complex<f32>
  memref.store %y, %z[%i] : memref<?xcomplex<f32>>
  kin.return
}

func.func @rotate_all(%floats: memref<?xf32>, %z: memref<?xcomplex<f32>>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %z, %c0 : memref<?xcomplex<f32>>
  kin.launch @rotate range(%n) args(%floats, %z : memref<?xf32>, memref<?xcomplex<f32>>)
  return
}

func.func @sum(%a: !any) -> f64 {
  %init = arith.constant 3.0 : f64
  %sum = kin.reduce "arith.addf" ins(%a : !any) init(%init : f64)
  return %sum : f64
}

// Composes maps x -> m * x + c, kept as two halves. The order matters.
func.func private @compose(%f: i64, %g: i64) -> i64 {
  %c32 = arith.constant 32 : i64
  %low = arith.constant 0xFFFFFFFF : i64
  %fm = arith.shrui %f, %c32 : i64
  %gm = arith.shrui %g, %c32 : i64
  %m = arith.muli %fm, %gm : i64
  %scaled = arith.muli %f, %gm : i64
  %wide = arith.addi %scaled, %g : i64
  %c = arith.andi %wide, %low : i64
  %high = arith.shli %m, %c32 : i64
  %h = arith.ori %high, %c : i64
  return %h : i64
}

func.func @in_order(%a: !longs, %init: i64) -> i64 {
  %all = kin.reduce @compose ins(%a : !longs) init(%init : i64)
  return %all : i64
}

// Failed checks

func.func @divide(%a: !ints, %b: !ints, %out: !ints) {
  kin.map "arith.divsi" ins(%a, %b : !ints, !ints) outs(%out : !ints)
  return
}

kin.kernel @insist(%item: !item, %a: !ints) {
  %zero = arith.constant 0 : i32
  %i = kin.id global %item[0] : !item
  %x = memref.load %a[%i] : !ints
  %ok = arith.cmpi sge, %x, %zero : i32
  cf.assert %ok, "negative"
  kin.barrier %item : !item
  %sum = kin.group_reduce add %x in %item : i32, !item
  memref.store %sum, %a[%i] : !ints
  kin.return
}

func.func @assert_in_groups(%a: !ints, %size: index) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : !ints
  kin.launch @insist range(%n) local(%size) args(%a : !ints)
  return
}

// Group operations

kin.kernel @collect(%item: !item, %x: memref<?xf64>, %out: memref<4x?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %i = kin.id global %item[0] : !item
  %size = kin.range local %item[0] : !item
  %last = arith.subi %size, %c1 : index
  %own = memref.load %x[%i] : memref<?xf64>
  %most = kin.group_reduce max %own in %item : f64, !item
  %through = kin.group_scan add %own in %item : f64, !item
  %before = kin.group_scan exclusive add %own in %item : f64, !item
  %final = kin.group_broadcast %own from %item[%last] : f64, !item
  memref.store %most, %out[%c0, %i] : memref<4x?xf64>
  memref.store %through, %out[%c1, %i] : memref<4x?xf64>
  memref.store %before, %out[%c2, %i] : memref<4x?xf64>
  memref.store %final, %out[%c3, %i] : memref<4x?xf64>
  kin.return
}

func.func @collectives(%x: memref<?xf64>, %out: memref<4x?xf64>, %size: index) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xf64>
  kin.launch @collect range(%n) local(%size) args(%x, %out : memref<?xf64>, memref<4x?xf64>)
  return
}

// Atomics. The lock guards a plain counter, which only its orders keep right.

kin.kernel @contend(%item: !item, %x: !ints, %counts: memref<4xi64>, %reals: memref<4xf64>,
                    %lock: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %free = arith.constant 0 : i32
  %held = arith.constant 1 : i32
  %minus = arith.constant -1.0 : f64
  %i = kin.id global %item[0] : !item
  %own = memref.load %x[%i] : !ints
  %long = arith.extsi %own : i32 to i64
  %real = arith.sitofp %own : i32 to f64
  kin.atomic_rmw add %long, %counts[%c0] : memref<4xi64>
  kin.atomic_rmw min %long, %counts[%c1] order(acq_rel) : memref<4xi64>
  kin.atomic_rmw umax %long, %counts[%c2] scope(system) : memref<4xi64>
  kin.atomic_rmw xor %long, %counts[%c3] order(seq_cst) : memref<4xi64>
  kin.atomic_rmw add %real, %reals[%c0] order(release) : memref<4xf64>
  kin.atomic_rmw max %real, %reals[%c1] : memref<4xf64>
  kin.atomic_rmw min %real, %reals[%c2] : memref<4xf64>
  kin.atomic_rmw mul %minus, %reals[%c3] : memref<4xf64>

  %local = kin.id local %item[0] : !item
  %leads = arith.cmpi eq, %local, %c0 : index
  scf.if %leads {
    scf.while : () -> () {
      %found = kin.atomic_cas %free, %held, %lock[%c0] order(acquire) : memref<2xi32>
      %busy = arith.cmpi ne, %found, %free : i32
      scf.condition(%busy)
    } do {
      scf.yield
    }
    %total = memref.load %lock[%c1] : memref<2xi32>
    %more = arith.addi %total, %own : i32
    memref.store %more, %lock[%c1] : memref<2xi32>
    kin.atomic_store %free, %lock[%c0] order(release) : memref<2xi32>
  }
  kin.return
}

func.func @atomics(%x: !ints, %counts: memref<4xi64>, %reals: memref<4xf64>,
                   %lock: memref<2xi32>, %size: index) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : !ints
  kin.launch @contend range(%n) local(%size)
      args(%x, %counts, %reals, %lock : !ints, memref<4xi64>, memref<4xf64>, memref<2xi32>)
  return
}

// Ranges beyond a grid. Each item on a sparse lattice adds
// its position.

kin.kernel @visit(%item: !kin.item<3>, %total: memref<i64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %step = arith.constant 1000003 : index
  %i = kin.id global %item[0] : !kin.item<3>
  %j = kin.id global %item[1] : !kin.item<3>
  %k = kin.id global %item[2] : !kin.item<3>
  %m = kin.range global %item[1] : !kin.item<3>
  %n = kin.range global %item[2] : !kin.item<3>
  %plane = arith.muli %i, %m : index
  %line = arith.addi %plane, %j : index
  %start = arith.muli %line, %n : index
  %flat = arith.addi %start, %k : index
  %rest = arith.remui %flat, %step : index
  %counts = arith.cmpi eq, %rest, %c0 : index
  scf.if %counts {
    %position = arith.index_cast %flat : index to i64
    kin.atomic_rmw add %position, %total[] : memref<i64>
  }
  kin.return
}

func.func @huge(%l: index, %m: index, %n: index) -> i64 {
  %zero = arith.constant 0 : i64
  %total = memref.alloca() : memref<i64>
  memref.store %zero, %total[] : memref<i64>
  kin.launch @visit range(%l, %m, %n) args(%total : memref<i64>)
  %result = memref.load %total[] : memref<i64>
  return %result : i64
}

// Group memory that is sized at run time.

kin.kernel @mirror(%item: !item, %a: !ints) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : !ints
  %row = kin.group_memory(%n) : !row
  %local = kin.id local %item[0] : !item
  %size = kin.range local %item[0] : !item
  scf.for %i = %local to %n step %size {
    %x = memref.load %a[%i] : !ints
    memref.store %x, %row[%i] : !row
  }
  kin.barrier %item : !item
  %last = arith.subi %n, %c1 : index
  scf.for %i = %local to %n step %size {
    %j = arith.subi %last, %i : index
    %x = memref.load %row[%j] : !row
    memref.store %x, %a[%i] : !ints
  }
  kin.return
}

func.func @reverse(%a: !ints, %size: index) {
  kin.launch @mirror range(%size) local(%size) args(%a : !ints)
  return
}

// Recursion

func.func private @fibonacci(%n: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %is_small = arith.cmpi slt, %n, %c2 : i32
  %f = scf.if %is_small -> i32 {
    scf.yield %n : i32
  } else {
    %n1 = arith.subi %n, %c1 : i32
    %n2 = arith.subi %n, %c2 : i32
    %f1 = func.call @fibonacci(%n1) : (i32) -> i32
    %f2 = func.call @fibonacci(%n2) : (i32) -> i32
    %sum = arith.addi %f1, %f2 : i32
    scf.yield %sum : i32
  }
  return %f : i32
}

func.func @recurse(%n: !ints, %out: !ints) {
  kin.map @fibonacci ins(%n : !ints) outs(%out : !ints)
  return
}
