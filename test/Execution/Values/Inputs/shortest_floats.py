"""Compares the floats that kin-run prints with NumPy's shortest forms."""

from decimal import Decimal
from typing import Any

import numpy as np
from entries import get_lines, run_identity
from numpy.typing import NDArray


def check(values: NDArray[Any], element: str) -> None:
    values = values[np.isfinite(values)]
    types = [f"memref<?x{element}>"]
    np.save("values.npy", values)
    (line,) = get_lines(run_identity(types, ["values.npy"]))
    for word, value in zip(line.strip("[]").split(", "), values, strict=True):
        shortest = np.format_float_scientific(value, unique=True)
        assert Decimal(word) == Decimal(shortest), (word, shortest)
        if element == "f64":
            assert word == repr(float(value)).removesuffix(".0"), word

    # One argument cannot be longer than 128 kB.
    words = line.strip("[]").split(", ")
    pieces = [f"[{','.join(words[i : i + 4000])}]" for i in range(0, len(words), 4000)]
    outputs = [f"piece{i}.npy" for i in range(len(pieces))]
    get_lines(run_identity(types * len(pieces), pieces, outputs))
    assert b"".join(np.load(path).tobytes() for path in outputs) == values.tobytes()


random = np.random.default_rng(0)
check(np.arange(2**16, dtype=np.uint16).view(np.float16), "f16")
check(np.frombuffer(random.bytes(4 * 8000), np.float32), "f32")
check(np.frombuffer(random.bytes(8 * 8000), np.float64), "f64")
check(np.outer(10.0 ** np.arange(-8, 20), [1, 1.5, -1 / 3]).ravel(), "f64")
