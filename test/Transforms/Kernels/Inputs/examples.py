"""Checks the kernel examples against NumPy.

Usage: examples.py EXAMPLES_FOLDER SCRATCH_FOLDER [KIN_RUN_FLAG...]
"""

import subprocess
import sys
from pathlib import Path

import numpy as np


def diffuse(plate, steps):
    for _ in range(steps):
        p = np.pad(plate, 1, mode="edge")
        around = (p[:-2, 1:-1] + p[2:, 1:-1]) + (p[1:-1, :-2] + p[1:-1, 2:])
        plate = plate * 0.5 + around * 0.125
    return plate


def make_cases():
    """Yields each example's name, inputs and result.

    No size is a multiple of a group's, and the floats are small integers, so that
    every order of summation gives the same bits.
    """
    random = np.random.default_rng(0)

    def floats(*shape):
        return random.integers(-9, 10, shape).astype(np.float32)

    a, b = floats(70, 45), floats(45, 101)
    yield "matmul", [a, b], a @ b
    x = floats(300_001)
    yield "tree_reduction", [x], np.array(x.sum())
    x = random.integers(-5, 310, 100_003, np.int32)
    counts = np.bincount(x[(x >= 0) & (x < 300)], minlength=300)
    yield "histogram", [x, np.array(300)], counts.astype(np.int32)
    plate = floats(67, 131)
    yield "stencil", [plate, np.array(5)], diffuse(plate, 5)


def main():
    examples, scratch, flags = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
    scratch.mkdir(parents=True, exist_ok=True)
    for name, inputs, expected in make_cases():
        command = ["kin-run", examples / f"{name}.mlir", *flags]
        for k, array in enumerate(inputs):
            np.save(scratch / f"in{k}.npy", array)
            command.append(f"--input={scratch}/in{k}.npy")
        subprocess.run([*command, f"--output={scratch}/out.npy"], check=True)
        actual = np.load(scratch / "out.npy")
        np.testing.assert_array_equal(actual, expected, err_msg=name, strict=True)


if __name__ == "__main__":
    main()
