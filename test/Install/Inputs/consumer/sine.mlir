func.func @main() -> f32 {
  %x = arith.constant 2.0 : f32
  %y = math.sin %x : f32
  return %y : f32
}
