// Escape counts: a loop whose length differs from one element to the next.

func.func private @escape(%cr: f64, %ci: f64, %limit: i32) -> i32 {
  %zero = arith.constant 0.0 : f64
  %two = arith.constant 2.0 : f64
  %four = arith.constant 4.0 : f64
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %last:3 = scf.while (%zr = %zero, %zi = %zero, %count = %c0)
      : (f64, f64, i32) -> (f64, f64, i32) {
    %rr = arith.mulf %zr, %zr : f64
    %ii = arith.mulf %zi, %zi : f64
    %norm = arith.addf %rr, %ii : f64
    %inside = arith.cmpf ole, %norm, %four : f64
    %early = arith.cmpi slt, %count, %limit : i32
    %continue = arith.andi %inside, %early : i1
    scf.condition(%continue) %zr, %zi, %count : f64, f64, i32
  } do {
  ^bb0(%zr: f64, %zi: f64, %count: i32):
    %rr = arith.mulf %zr, %zr : f64
    %ii = arith.mulf %zi, %zi : f64
    %real = arith.subf %rr, %ii : f64
    %next_zr = arith.addf %real, %cr : f64
    %twice = arith.mulf %two, %zr : f64
    %imaginary = arith.mulf %twice, %zi : f64
    %next_zi = arith.addf %imaginary, %ci : f64
    %next_count = arith.addi %count, %c1 : i32
    scf.yield %next_zr, %next_zi, %next_count : f64, f64, i32
  }
  return %last#2 : i32
}

func.func @main(%cr: memref<?xf64>, %ci: memref<?xf64>, %limit: i32,
                %out: memref<?xi32>) -> memref<?xi32> {
  kin.map @escape ins(%cr, %ci, %limit : memref<?xf64>, memref<?xf64>, i32)
      outs(%out : memref<?xi32>)
  return %out : memref<?xi32>
}
