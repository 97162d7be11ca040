// sin(x) * exp(-y) + log1p(x * y), which the math library limits.

func.func private @wave(%x: f64, %y: f64) -> f64 {
  %sin = math.sin %x : f64
  %minus_y = arith.negf %y : f64
  %exp = math.exp %minus_y : f64
  %damped = arith.mulf %sin, %exp : f64
  %xy = arith.mulf %x, %y : f64
  %log = math.log1p %xy : f64
  %sum = arith.addf %damped, %log : f64
  return %sum : f64
}

func.func @main(%x: memref<?xf64>, %y: memref<?xf64>, %out: memref<?xf64>)
    -> memref<?xf64> {
  kin.map @wave ins(%x, %y : memref<?xf64>, memref<?xf64>)
      outs(%out : memref<?xf64>)
  return %out : memref<?xf64>
}
