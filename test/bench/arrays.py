"""Plain NumPy: the programs in `Inputs/numpy/`, with and without `kin.jit`."""

from functools import partial
from pathlib import Path

import numpy as np
from loops import INPUTS, find_programs, take_mean, time_program
from suite import Rows, Settings
from table import Row

PEERS = ("kin.jit", "numpy")
PROGRAMS = find_programs(INPUTS / "numpy")
SMALL_ARRAYS = PROGRAMS.pop("small_arrays")
# What its 1,000 trips may cost.
SMALL_ARRAYS_SECONDS = 1000 * 20e-9

# What the rows that have run found, for their mean.
measured: dict[str, Row] = {}


def check(name: str, actual: object, expected: object) -> None:
    """Shapes, types and integers must be equal. Floats may be summed in any order."""
    if isinstance(expected, tuple):
        assert isinstance(actual, tuple), name
        for parts in zip(actual, expected, strict=True):
            check(name, *parts)
        return
    # Kin returns a number as Python's, which has no dtype.
    dtype = expected.dtype if isinstance(expected, np.generic) else None
    ours, theirs = np.asarray(actual, dtype), np.asarray(expected)
    if theirs.dtype.kind != "f":
        np.testing.assert_array_equal(ours, theirs, err_msg=name, strict=True)
        return
    error = (1e-4 if theirs.dtype == np.float32 else 1e-9) * np.abs(theirs).max()
    np.testing.assert_allclose(ours, theirs, 0, error, err_msg=name, strict=True)


def measure(settings: Settings, path: Path, name: str) -> Row:
    kin, numpy = time_program(settings, path, name, PEERS, partial(check, name))
    measured[name] = Row(f"`{name}`", kin, numpy, "NumPy", 0.9)
    return measured[name]


def measure_mean(settings: Settings) -> Row:
    rows = [measured.get(n) or measure(settings, p, n) for n, p in PROGRAMS.items()]
    return take_mean(rows, "NumPy", 5.0)


def measure_small_arrays(settings: Settings) -> Row:
    kin = measure(settings, SMALL_ARRAYS, "small_arrays").kin
    title = "an expression on three elements, in 1,000 trips of a loop"
    return Row(title, kin, SMALL_ARRAYS_SECONDS, "a budget of 20 ns a trip", 1.0)


ROWS: Rows = {
    f"array_{name}": partial(measure, path=path, name=name)
    for name, path in PROGRAMS.items()
} | {"arrays": measure_mean, "small_arrays": measure_small_arrays}
