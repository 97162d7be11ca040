// One map, which docs/internals/architecture.md follows through every stage.

kin.function @divide

kin.overload @divide on generic (%x: i32, %d: i32) -> i32 {
  %q = arith.divui %x, %d : i32
  kin.return %q : i32
}

func.func @main(%x: memref<?xi32>, %d: i32) {
  kin.map @divide ins(%x, %d : memref<?xi32>, i32) outs(%x : memref<?xi32>)
  return
}
