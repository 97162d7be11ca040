"""Checks a map of 70 MB, with outputs of three widths, against NumPy."""

import subprocess
import sys
from pathlib import Path

import numpy as np

FOLDER = Path(sys.argv[1])
FOLDER.mkdir(parents=True, exist_ok=True)
SIDE = 1501


def layout(element, offset):
    return f"memref<{SIDE}x{SIDE}x{element}, strided<[{SIDE}, 1], offset: {offset}>>"


x = np.random.default_rng(0).normal(size=(SIDE, SIDE))
np.save(FOLDER / "x.npy", x)
types = [layout("f64", 3), layout("i1", 1), layout("complex<f32>", 0)]
outputs = [FOLDER / f"out{k}.npy" for k in range(3)]
for output, dtype in zip(outputs, ["f8", "?", "c8"], strict=True):
    np.save(output, np.zeros(x.shape, dtype))

# The second input is dense, alternate or transposed.
for hardware, strides in (
    ("native", (SIDE, 1)),
    ("cpu", (1, 2)),
    ("native", (1, SIDE)),
):
    view = f"memref<{SIDE}x{SIDE}xf64, strided<{list(strides)}>>"
    source = f"""
    func.func private @f(%a: f64, %b: f64) -> (f64, i1, complex<f32>) {{
      %difference = arith.subf %a, %b : f64
      %less = arith.cmpf olt, %a, %b : f64
      %re = arith.truncf %a : f64 to f32
      %im = arith.truncf %b : f64 to f32
      %z = complex.create %re, %im : complex<f32>
      return %difference, %less, %z : f64, i1, complex<f32>
    }}
    !x = memref<{SIDE}x{SIDE}xf64>
    func.func @main(%x: !x, %p: {types[0]}, %q: {types[1]}, %r: {types[2]})
        -> ({", ".join(types)}) {{
      %y = memref.reinterpret_cast %x to offset: [0], sizes: [{SIDE}, {SIDE}],
          strides: {list(strides)} : !x to {view}
      kin.map @f ins(%x, %y : !x, {view}) outs(%p, %q, %r : {", ".join(types)})
      return %p, %q, %r : {", ".join(types)}
    }}"""
    command = ["kin-run", "-", f"--hardware={hardware}", f"--input={FOLDER}/x.npy"]
    command += [f"--{flag}={path}" for flag in ("input", "output") for path in outputs]
    subprocess.run(command, input=source, text=True, check=True)

    y = np.lib.stride_tricks.as_strided(x, strides=[8 * stride for stride in strides])
    expected = [x - y, x < y, (x + 1j * y).astype("c8")]
    for output, wanted in zip(outputs, expected, strict=True):
        assert np.array_equal(np.load(output), wanted), (strides, output)

for path in [FOLDER / "x.npy", *outputs]:
    path.unlink()
