"""Checks each integer division on vector lanes against Python's integers."""

import random
import subprocess
import sys
from pathlib import Path

import numpy as np

FOLDER = Path(sys.argv[1])
FOLDER.mkdir(parents=True, exist_ok=True)


def truncate(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


OPS = {
    "divsi": truncate,
    "remsi": lambda a, b: a - truncate(a, b) * b,
    "floordivsi": lambda a, b: a // b,
    "ceildivsi": lambda a, b: -(-a // b),
    "divui": lambda a, b: a // b,
    "remui": lambda a, b: a % b,
    "ceildivui": lambda a, b: -(-a // b),
}


def make_pairs(width, is_signed):
    """Whole vectors of each size, with quotients just short of an integer."""
    rng, pairs = random.Random(width), []
    for bits in range(1, width + 1 - is_signed):
        for _ in range(128):
            a = 2**bits - 1 - rng.randrange(min(2**bits, 50))
            b = max(a >> rng.randrange(bits), 1)
            a = max(a // b * b - rng.randint(0, 1), 0)
            signs = rng.choices([1, -1] if is_signed else [1], k=2)
            pairs.append((a * signs[0], b * signs[1]))
    return pairs


for type_, width in (("i8", 8), ("i32", 32), ("i64", 64), ("index", 64)):
    for op, reference in OPS.items():
        is_signed = op.endswith("si")
        dtype = np.dtype(f"{'i' if is_signed else 'u'}{width // 8}")
        pairs = make_pairs(width, is_signed)
        command = ["kin-run", "-", f"--output={FOLDER}/out.npy"]
        for side, operands in enumerate(np.array(pairs, dtype).T):
            np.save(FOLDER / f"{side}.npy", operands)
            command.append(f"--input={FOLDER}/{side}.npy")
        source = f"""
        !array = memref<?x{type_}>
        func.func @main(%a: !array, %b: !array) -> !array {{
          kin.map "arith.{op}" ins(%a, %b : !array, !array) outs(%a : !array)
          return %a : !array
        }}"""
        subprocess.run(command, input=source, text=True, check=True)
        actual = np.load(FOLDER / "out.npy").view(dtype).tolist()
        assert actual == [reference(a, b) for a, b in pairs], (type_, op)
