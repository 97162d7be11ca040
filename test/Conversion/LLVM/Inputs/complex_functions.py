"""Checks each complex function near its zeros, and away from them."""

import subprocess
import sys
from pathlib import Path

import numpy as np

FOLDER = Path(sys.argv[1])
FOLDER.mkdir(parents=True, exist_ok=True)
FUNCTIONS = ["sin", "cos", "exp", "log", "log1p", "sqrt", "tanh"]

generator = np.random.default_rng(0)
offsets = generator.normal(size=(3000, 2)) * 10 ** generator.uniform(-6, 1, (3000, 2))
z = (offsets @ [1, 1j] + generator.choice([0, 1], 3000)).astype(np.complex64)
np.save(FOLDER / "z.npy", z)

for name in FUNCTIONS:
    source = f"""
    !array = memref<3000xcomplex<f32>>
    func.func @main(%z: !array) -> (!array, !array) {{
      %scalar = memref.alloc() : !array
      affine.for %i = 0 to 3000 {{
        %x = affine.load %z[%i] : !array
        %y = complex.{name} %x : complex<f32>
        affine.store %y, %scalar[%i] : !array
      }}
      kin.map "complex.{name}" ins(%z : !array) outs(%z : !array)
      return %scalar, %z : !array, !array
    }}"""
    outputs = [FOLDER / "scalar.npy", FOLDER / "vector.npy"]
    command = ["kin-run", "-", f"--input={FOLDER}/z.npy"]
    command += [f"--output={output}" for output in outputs]
    subprocess.run(command, input=source, text=True, check=True)

    scalar, vector = (np.load(output) for output in outputs)
    assert scalar.tobytes() == vector.tobytes(), name
    exact = getattr(np, name)(z.astype(np.complex128))
    error = np.abs(scalar - exact) / np.abs(exact) / np.finfo(np.float32).eps
    assert error.max() < 8, (name, error.max(), z[error.argmax()])
