// a * x + y, which memory bandwidth limits.

func.func private @axpy(%a: f32, %x: f32, %y: f32) -> f32 {
  %ax = arith.mulf %a, %x : f32
  %sum = arith.addf %ax, %y : f32
  return %sum : f32
}

func.func @main(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>,
                %out: memref<?xf32>) -> memref<?xf32> {
  kin.map @axpy ins(%a, %x, %y : f32, memref<?xf32>, memref<?xf32>)
      outs(%out : memref<?xf32>)
  return %out : memref<?xf32>
}
