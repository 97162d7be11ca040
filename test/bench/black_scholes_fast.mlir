// docs/examples/black_scholes.mlir, with fast-math flags.

func.func private @normal_cdf(%x: f64) -> f64 {
  %scale = arith.constant -0.70710678118654757 : f64
  %half = arith.constant 0.5 : f64
  %scaled = arith.mulf %x, %scale fastmath<fast> : f64
  %tail = math.erfc %scaled fastmath<fast> : f64
  %probability = arith.mulf %half, %tail fastmath<fast> : f64
  return %probability : f64
}

func.func private @price(%spot: f64, %strike: f64, %years: f64, %rate: f64,
                         %volatility: f64) -> (f64, f64) {
  %half = arith.constant 0.5 : f64
  %root = math.sqrt %years fastmath<fast> : f64
  %deviation = arith.mulf %volatility, %root fastmath<fast> : f64
  %growth = arith.mulf %rate, %years fastmath<fast> : f64

  %ratio = arith.divf %spot, %strike fastmath<fast> : f64
  %log_ratio = math.log %ratio fastmath<fast> : f64
  %drift = arith.addf %log_ratio, %growth fastmath<fast> : f64
  %middle = arith.divf %drift, %deviation fastmath<fast> : f64
  %spread = arith.mulf %half, %deviation fastmath<fast> : f64
  %d1 = arith.addf %middle, %spread fastmath<fast> : f64
  %d2 = arith.subf %middle, %spread fastmath<fast> : f64

  %decay = arith.negf %growth fastmath<fast> : f64
  %discount = math.exp %decay fastmath<fast> : f64
  %present = arith.mulf %strike, %discount fastmath<fast> : f64
  %n1 = func.call @normal_cdf(%d1) : (f64) -> f64
  %n2 = func.call @normal_cdf(%d2) : (f64) -> f64
  %gain = arith.mulf %spot, %n1 fastmath<fast> : f64
  %cost = arith.mulf %present, %n2 fastmath<fast> : f64
  %call = arith.subf %gain, %cost fastmath<fast> : f64

  %forward = arith.subf %spot, %present fastmath<fast> : f64
  %put = arith.subf %call, %forward fastmath<fast> : f64
  return %call, %put : f64, f64
}

func.func @price_into(%spot: memref<?xf64>, %strike: memref<?xf64>,
                      %years: memref<?xf64>, %rate: f64, %volatility: f64,
                      %call: memref<?xf64>, %put: memref<?xf64>)
    -> (memref<?xf64>, memref<?xf64>) {
  kin.map @price
      ins(%spot, %strike, %years, %rate, %volatility
          : memref<?xf64>, memref<?xf64>, memref<?xf64>, f64, f64)
      outs(%call, %put : memref<?xf64>, memref<?xf64>)
  return %call, %put : memref<?xf64>, memref<?xf64>
}
