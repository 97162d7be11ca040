"""Prints a function that sums a / (b + k) for each k below COUNT."""

import sys

count = int(sys.argv[1])
print("func.func @main(%a: i64, %b: i64) -> i64 {\n  %s0 = arith.constant 0 : i64")
for k in range(count):
    print(f"""  %k{k} = arith.constant {k} : i64
  %d{k} = arith.addi %b, %k{k} : i64
  %q{k} = arith.divsi %a, %d{k} : i64
  %s{k + 1} = arith.addi %s{k}, %q{k} : i64""")
print(f"  return %s{count} : i64\n}}")
