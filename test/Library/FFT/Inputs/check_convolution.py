"""usage: check_convolution.py EXAMPLE FOLDER [FLAG...]

Compares the example's @convolve with the definition of a circular convolution.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np

example, folder, *flags = sys.argv[1:]
Path(folder).mkdir(parents=True, exist_ok=True)
rng = np.random.default_rng(0)
rows = rng.standard_normal((5, 512), np.float32).view(np.complex64)
taps = rng.standard_normal(512).view(np.complex128)
np.save(f"{folder}/rows.npy", rows)
np.save(f"{folder}/spectrum.npy", np.fft.fft(taps).astype(np.complex64))
flags += [f"--input={folder}/rows.npy", f"--input={folder}/spectrum.npy"]
flags += ["--entry=convolve", f"--output={folder}/result.npy"]
subprocess.run(["kin-run", example, *flags], check=True)

expected = sum(tap * np.roll(rows, shift, axis=1) for shift, tap in enumerate(taps))
error = np.linalg.norm(np.load(f"{folder}/result.npy") - expected)
assert error < 10 * np.finfo(np.float32).eps * np.linalg.norm(expected), error
