"""Prints a chain of COUNT calls, which maps each element to COUNT times itself."""

import sys

count = int(sys.argv[1])
print("func.func private @f1(%x: f32) -> f32 { return %x : f32 }")
for n in range(2, count + 1):
    print(f"""func.func private @f{n}(%x: f32) -> f32 {{
  %a = call @f{n - 1}(%x) : (f32) -> f32
  %b = arith.addf %a, %x : f32
  return %b : f32
}}""")
print(f"""func.func @main(%a: memref<?xf32>) -> memref<?xf32> {{
  kin.map @f{count} ins(%a : memref<?xf32>) outs(%a : memref<?xf32>)
  return %a : memref<?xf32>
}}""")
