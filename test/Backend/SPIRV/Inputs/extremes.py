"""Prints a module with a huge table, and kernels whose names a driver may dislike."""

import numpy as np

WORDS = 70000
NAMES = ["main_", "printf", '"a/b c.d<e>"', "k" * 300, "_Z3sinf", '"llvm.k"', '"größe"']
table = np.arange(WORDS, dtype=np.int32).tobytes().hex()
row = f"memref<{len(NAMES)}xi32>"

print(f"!table = memref<{WORDS}xi32>")
print(f'memref.global "private" constant @table : !table = dense<"0x{table}">')
for number, name in enumerate(NAMES):
    print(f"""kin.kernel @{name}(%item: !kin.nd_item<1>, %out: {row}) {{
  %i = kin.id local %item[0] : !kin.nd_item<1>
  %number = arith.constant {number} : index
  %start = arith.constant {number * 11111} : index
  %at = arith.addi %start, %i : index
  %table = memref.get_global @table : !table
  %x = memref.load %table[%at] : !table
  memref.store %x, %out[%number] : {row}
  kin.return
}}""")
print(f"func.func @main() -> {row} {{")
print("  %c1 = arith.constant 1 : index")
print(f"  %out = memref.alloc() : {row}")
for name in NAMES:
    print(f"  kin.launch @{name} range(%c1) local(%c1) args(%out : {row}) on spirv")
print(f"  return %out : {row}\n}}")
