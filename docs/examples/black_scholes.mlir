// Prices European options with the Black-Scholes formula. @price is written for
// one option; kin.map runs it on every thread and vector lane.
//
//   kin-run black_scholes.mlir --input=spot.npy --input=strike.npy \
//     --input=years.npy --input=0.02 --input=0.3 \
//     --output=call.npy --output=put.npy

// The normal distribution function: erfc(-x / sqrt(2)) / 2.
func.func private @normal_cdf(%x: f64) -> f64 {
  %scale = arith.constant -0.70710678118654757 : f64
  %half = arith.constant 0.5 : f64
  %scaled = arith.mulf %x, %scale : f64
  %tail = math.erfc %scaled : f64
  %probability = arith.mulf %half, %tail : f64
  return %probability : f64
}

func.func private @price(%spot: f64, %strike: f64, %years: f64, %rate: f64,
                         %volatility: f64) -> (f64, f64) {
  %half = arith.constant 0.5 : f64
  %root = math.sqrt %years : f64
  %deviation = arith.mulf %volatility, %root : f64
  %growth = arith.mulf %rate, %years : f64

  // d1 = (log(spot / strike) + growth) / deviation + deviation / 2
  %ratio = arith.divf %spot, %strike : f64
  %log_ratio = math.log %ratio : f64
  %drift = arith.addf %log_ratio, %growth : f64
  %middle = arith.divf %drift, %deviation : f64
  %spread = arith.mulf %half, %deviation : f64
  %d1 = arith.addf %middle, %spread : f64
  %d2 = arith.subf %middle, %spread : f64

  // call = spot * N(d1) - strike * exp(-growth) * N(d2)
  %decay = arith.negf %growth : f64
  %discount = math.exp %decay : f64
  %present = arith.mulf %strike, %discount : f64
  %n1 = func.call @normal_cdf(%d1) : (f64) -> f64
  %n2 = func.call @normal_cdf(%d2) : (f64) -> f64
  %gain = arith.mulf %spot, %n1 : f64
  %cost = arith.mulf %present, %n2 : f64
  %call = arith.subf %gain, %cost : f64

  // The put follows from put-call parity.
  %forward = arith.subf %spot, %present : f64
  %put = arith.subf %call, %forward : f64
  return %call, %put : f64, f64
}

// Fills the caller's arrays. The two scalars are broadcast.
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

func.func @main(%spot: memref<?xf64>, %strike: memref<?xf64>,
                %years: memref<?xf64>, %rate: f64, %volatility: f64)
    -> (memref<?xf64>, memref<?xf64>) {
  %c0 = arith.constant 0 : index
  %count = memref.dim %spot, %c0 : memref<?xf64>
  %call = memref.alloc(%count) : memref<?xf64>
  %put = memref.alloc(%count) : memref<?xf64>
  %prices:2 = func.call @price_into(%spot, %strike, %years, %rate, %volatility,
                                    %call, %put)
      : (memref<?xf64>, memref<?xf64>, memref<?xf64>, f64, f64, memref<?xf64>,
         memref<?xf64>) -> (memref<?xf64>, memref<?xf64>)
  return %prices#0, %prices#1 : memref<?xf64>, memref<?xf64>
}
