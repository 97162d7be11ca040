// The program of docs/guides/accelerator.md.

kin.target npu extends dpu {f64 = false}

!T = !kin.var<T>

kin.function @activate

kin.overload @activate on generic (%x: !T) -> !T where T: float {
  %y = kin.dispatch "math.tanh"(%x) : (!T) -> !T
  kin.return %y : !T
}

kin.overload @activate on npu (%x: f32) -> f32 {
  %low = arith.constant -1.0 : f32
  %high = arith.constant 1.0 : f32
  %y = math.clampf %x to [%low, %high] : f32
  kin.return %y : f32
}

func.func @main(%x: f32) -> f32 {
  %y = kin.dispatch @activate(%x) : (f32) -> f32
  return %y : f32
}

func.func @precise(%x: f64) -> f64 {
  %y = kin.dispatch @activate(%x) : (f64) -> f64
  return %y : f64
}

func.func @layer(%x: memref<?xf32>) -> memref<?xf32> {
  kin.map @activate ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
  return %x : memref<?xf32>
}
