"""Prints a program whose kernel adds up COUNT numbers: parameters.py COUNT"""

import sys

count = int(sys.argv[1])
parameters = "".join(f", %x{k}: i64" for k in range(count))
sums = "\n".join(f"%s{k + 1} = arith.addi %s{k}, %x{k} : i64" for k in range(count))
print(f"""
kin.kernel @add(%item: !kin.item<1>, %out: memref<i64>{parameters}) {{
  %s0 = arith.constant 0 : i64
  {sums}
  memref.store %s{count}, %out[] : memref<i64>
  kin.return
}}
func.func @main(%out: memref<i64>, %x: i64) -> memref<i64> {{
  %one = arith.constant 1 : index
  kin.launch @add range(%one) args(%out{", %x" * count} : memref<i64>{", i64" * count})
  return %out : memref<i64>
}}""")
