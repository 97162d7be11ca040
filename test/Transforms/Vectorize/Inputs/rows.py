"""Checks kernels in which each work item reads and writes a row of its own.

Usage: rows.py SCRATCH_FOLDER [KIN_RUN_FLAG...]

Each kernel copies its row to a private array, and stores it reversed. Every third
item does nothing, and the items do not fill their last vector.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np

ITEMS = 71
# An element type, its dtype, the length of a row, and whether the array is flat.
CASES = [
    ("f32", "f4", 16, False),
    ("i8", "i1", 3, True),
    ("f64", "f8", 21, True),
    ("complex<f32>", "c8", 2, False),
    ("complex<f64>", "c16", 64, False),
]


def make_kernel(k, element, length, is_flat):
    array = f"memref<?x{element}>" if is_flat else f"memref<?x{length}x{element}>"
    own = f"memref<{length}x{element}>"
    position = "%flat" if is_flat else "%i, %j"
    source = f"""
kin.kernel @reverse{k}(%item: !kin.item<1>, %x: {array}) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %length = arith.constant {length} : index
  %last = arith.constant {length - 1} : index
  %i = kin.id global %item[0] : !kin.item<1>
  %start = arith.muli %i, %length : index
  %rest = arith.remui %i, %c3 : index
  %works = arith.cmpi ne, %rest, %c0 : index
  scf.if %works {{
    %own = memref.alloca() : {own}
    scf.for %j = %c0 to %length step %c1 {{
      %flat = arith.addi %start, %j : index
      %v = memref.load %x[{position}] : {array}
      memref.store %v, %own[%j] : {own}
    }}
    scf.for %j = %c0 to %length step %c1 {{
      %flat = arith.addi %start, %j : index
      %mirror = arith.subi %last, %j : index
      %v = memref.load %own[%mirror] : {own}
      memref.store %v, %x[{position}] : {array}
    }}
  }}
  kin.return
}}"""
    return array, source


def main():
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    command = ["kin-run", folder / "rows.mlir", *sys.argv[2:]]
    source, arrays, launches, expected = "", {}, "", []
    for k, (element, dtype, length, is_flat) in enumerate(CASES):
        array, kernel = make_kernel(k, element, length, is_flat)
        source += kernel
        arrays[f"%x{k}"] = array
        launches += f"  kin.launch @reverse{k} range(%n) args(%x{k} : {array})\n"
        rows = np.arange(ITEMS * length).reshape(ITEMS, length)
        rows = (rows * (1 + 2j) if dtype[0] == "c" else rows).astype(dtype)
        np.save(folder / f"in{k}.npy", rows.ravel() if is_flat else rows)
        command += [f"--input={folder}/in{k}.npy", f"--output={folder}/out{k}.npy"]
        expected.append(np.where(np.arange(ITEMS)[:, None] % 3, rows[:, ::-1], rows))

    parameters = ", ".join(f"{name}: {array}" for name, array in arrays.items())
    types = ", ".join(arrays.values())
    source += f"\nfunc.func @main({parameters}) -> ({types}) {{\n"
    source += f"  %n = arith.constant {ITEMS} : index\n{launches}"
    source += f"  return {', '.join(arrays)} : {types}\n}}\n"
    (folder / "rows.mlir").write_text(source)
    subprocess.run(command, check=True)
    for k, rows in enumerate(expected):
        actual = np.load(folder / f"out{k}.npy").reshape(rows.shape)
        np.testing.assert_array_equal(actual, rows, err_msg=str(CASES[k]), strict=True)


if __name__ == "__main__":
    main()
