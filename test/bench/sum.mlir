// The sum of an array.

func.func @main(%x: memref<?xf64>) -> f64 {
  %zero = arith.constant 0.0 : f64
  %sum = kin.reduce "arith.addf" ins(%x : memref<?xf64>) init(%zero : f64)
  return %sum : f64
}
