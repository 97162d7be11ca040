"""Prints the seconds of one measurement, with `kin` or `numba` as the library.

Usage: python_probe.py LIBRARY NAME SCRATCH_FOLDER
"""

import importlib
import math
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

LIBRARY, NAME, FOLDER = sys.argv[1:]
NUM_OVERLOADS = 1000
NUM_CALLS = 200_000


def add(x: float, y: float) -> float:
    return x + y


def add_first(a: Floats, b: Floats, c: Floats) -> None:
    c[0] = a[0] + b[0]


def norm(a: Floats) -> float:
    total = 0.0
    for i in range(a.shape[0]):
        total += a[i] * a[i]
    return math.sqrt(total)


def count_above(a: Floats) -> int:
    count = 0
    for i in range(a.shape[0]):
        if a[i] > 0.5:
            count += 1
    return count


def time_first_call(function: Callable[..., Any], expected: float) -> float:
    argument = np.ones(16)
    start = time.perf_counter()
    result = function(argument)
    seconds = time.perf_counter() - start
    assert result == expected
    return seconds


def time_calls(function: Callable[..., Any], *arguments: object) -> float:
    names = {f"x{i}": each for i, each in enumerate(arguments)}
    timer = timeit.Timer(f"f({', '.join(names)})", globals=names | {"f": function})
    timer.timeit(1)
    return min(timer.repeat(5, NUM_CALLS)) / NUM_CALLS


def load_overloads() -> Callable[..., Any]:
    module = "kin" if LIBRARY == "kin" else "numba.extending"
    lines = [f"from {module} import overload"]
    for i in range(NUM_OVERLOADS):
        lines += [f"def f{i}(x): pass", f"@overload(f{i})", f"def choose{i}(x):"]
        lines.append(f"    return lambda x: x + {i}")
    lines += ["def chain(a):", "    x = a[0]"]
    lines += [f"    x = f{i}(x)" for i in range(NUM_OVERLOADS)]
    Path(FOLDER, "chain.py").write_text("\n".join([*lines, "    return x", ""]))
    sys.path.append(FOLDER)
    chain: Callable[..., Any] = importlib.import_module("chain").chain
    return chain


def measure() -> float:
    start = time.perf_counter()
    njit = importlib.import_module(LIBRARY).njit
    if NAME == "scalars":
        return time_calls(njit(add), 1.0, 2.0)
    if NAME == "arrays":
        return time_calls(njit(add_first), *np.ones((3, 8)))
    if NAME == "overloads":
        return time_first_call(njit(load_overloads()), 1 + sum(range(NUM_OVERLOADS)))
    seconds = time_first_call(njit(cache=NAME in ("warm", "process"))(norm), 4)
    if NAME == "second":
        return time_first_call(njit(count_above), 16)
    return time.perf_counter() - start if NAME == "process" else seconds


print(measure())
