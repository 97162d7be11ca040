"""Runs random kernels with kin-run, and compares them with their reference.

Usage: differential.py SCRATCH_FOLDER FIRST_SEED COUNT [KIN_RUN_FLAG...]

A first flag of `--kin-to-loops` sends the module through that pipeline first.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from random_kernels import make_batch


def main():
    folder, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    folder.mkdir(parents=True, exist_ok=True)
    batch = make_batch(range(first, first + count))
    source, flags = folder / "kernels.mlir", sys.argv[4:]
    source.write_text(batch.source)
    if flags[:1] == ["--kin-to-loops"]:
        lowered = folder / "loops.mlir"
        subprocess.run(["kin-opt", source, flags.pop(0), "-o", lowered], check=True)
        source = lowered
    command = ["kin-run", source, *flags]
    for k, array in enumerate(batch.inputs):
        np.save(folder / f"in{k}.npy", array)
        command.append(f"--input={folder}/in{k}.npy")
    paths = [folder / f"out{k}.npy" for k in range(len(batch.outputs))]
    subprocess.run([*command, *(f"--output={path}" for path in paths)], check=True)

    wrong = set()
    for path, expected in zip(paths, batch.outputs, strict=True):
        wrong |= {first + int(row) for row in np.nonzero(np.load(path) != expected)[0]}
    assert not wrong, f"the kernels of these seeds are wrong: {sorted(wrong)}"


if __name__ == "__main__":
    main()
