"""usage: check_transforms.py FOLDER SUITE[:STEP] [--prelude=FILE] [FLAG...]

Runs a suite's transforms, or every STEPth, in kin-run with these flags, and
compares them with NumPy's. The prelude is put before the module.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from fft_cases import make_kernels, write_module
from fft_suites import SUITES

TOLERANCE = 10


def check(folder, cases, flags, prelude=""):
    folder.mkdir(parents=True, exist_ok=True)
    kernels = make_kernels(cases)
    (folder / "fft.mlir").write_text(prelude + write_module(kernels))
    command = ["kin-run", folder / "fft.mlir", *flags]
    for kernel in kernels:
        np.save(folder / f"{kernel.name}.npy", kernel.lay_out(kernel.signal))
        command += [f"--input={folder}/{kernel.name}.npy"]
        command += [f"--output={folder}/{kernel.name}_out.npy"]
    subprocess.run(command, check=True)

    errors = [k.measure_error(np.load(folder / f"{k.name}_out.npy")) for k in kernels]
    wrong = [
        (kernel.case, error)
        for kernel, error in zip(kernels, errors, strict=True)
        if not error < TOLERANCE
    ]
    for case, error in wrong:
        print(f"{case}: an error of {error:.1f} epsilons")
    print(f"{len(kernels)} cases; the worst error is {np.max(errors):.2f} epsilons")
    return not wrong


def main():
    folder, suite, *flags = sys.argv[1:]
    name, _, step = suite.partition(":")
    prelude = ""
    if flags and flags[0].startswith("--prelude="):
        prelude = Path(flags.pop(0).partition("=")[2]).read_text()
    cases = SUITES[name][:: int(step or 1)]
    sys.exit(not check(Path(folder), cases, flags, prelude))


if __name__ == "__main__":
    main()
