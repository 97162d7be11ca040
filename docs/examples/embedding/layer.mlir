// relu(a @ b), in the toy compiler's dialect and linalg.

!matrix = tensor<?x?xf32>

// What the op means anywhere, and what the NPU does instead: it saturates at 6.
kin.overload "toy.relu" on generic (%x: !matrix) -> !matrix {
  %infinity = kin.constant inf : f32
  %r = func.call @clamp(%x, %infinity) : (!matrix, f32) -> !matrix
  kin.return %r : !matrix
}
kin.overload "toy.relu" on npu (%x: !matrix) -> !matrix {
  %six = arith.constant 6.0 : f32
  %r = func.call @clamp(%x, %six) : (!matrix, f32) -> !matrix
  kin.return %r : !matrix
}

func.func private @clamp(%x: !matrix, %top: f32) -> !matrix {
  %zero = arith.constant 0.0 : f32
  %r = linalg.map ins(%x : !matrix) outs(%x : !matrix) (%element: f32, %old: f32) {
    %clamped = math.clampf %element to [%zero, %top] : f32
    linalg.yield %clamped : f32
  }
  return %r : !matrix
}

func.func @main(%a: !matrix, %b: !matrix, %bias: !matrix) -> !matrix {
  %product = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%bias : !matrix) -> !matrix
  %r = "toy.relu"(%product) : (!matrix) -> !matrix
  return %r : !matrix
}
