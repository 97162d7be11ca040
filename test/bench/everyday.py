"""Lists, random numbers, gufuncs and the like, beside Numba."""

import contextlib
import importlib
import io
import runpy
import statistics
import sys
import timeit
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from suite import Rows, Settings
from table import Row

PROGRAMS = Path(__file__).parent / "Inputs/numba/everyday.py"
# A round repeats a call for about this long.
SECONDS = 0.02


@cache
def load(library: str) -> dict[str, Any]:
    return runpy.run_path(str(PROGRAMS), {"numba": importlib.import_module(library)})


def time_round(call: Callable[[], object]) -> float:
    count = 1 + int(SECONDS / timeit.timeit(call, number=1))
    return timeit.timeit(call, number=count) / count


def measure(
    settings: Settings, *, name: str, title: str, size: int, target: float
) -> Row:
    sys.path.append(str(settings.bin.parent / "python"))
    calls = [load(library)[name](size) for library in ("kin", "numba")]
    with contextlib.redirect_stdout(io.StringIO()):
        np.testing.assert_allclose(calls[0](), calls[1](), rtol=1e-9)
        rounds = [list(map(time_round, calls)) for _ in range(settings.rounds)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    return Row(f"{title}, {size:,}", ours, theirs, "Numba", target)


ROWS: Rows = {
    f"everyday_{name}_{label}": partial(
        measure, name=name, title=title, size=size, target=target
    )
    for name, title, large, target in (
        ("append", "filtering into a list", 10**6, 0.9),
        ("list_argument", "a list in, and a list out", 10**5, 0.9),
        ("search", "a search with lists of lists and a heap", 10**5, 0.9),
        ("optional", "an optional best, and an inner function", 10**6, 0.9),
        ("uniform", "`np.random.random`", 10**6, 0.9),
        ("generator", "a `Generator`'s normal numbers", 10**6, 0.9),
        ("printing", "lines of `print`", 10**4, 0.9),
        ("buffer", "a hash of `bytes`", 10**6, 0.9),
        ("stencil", "a stencil's elements", 10**6, 0.9),
        ("callback", "SciPy's calls of a `cfunc`", 10**5, 0.9),
        ("distances", "a gufunc's distances in 3 dimensions", 10**6, 2.0),
        ("smoothing", "a gufunc's moving average, elements", 10**6, 2.0),
    )
    for label, size in (("small", 16), ("large", large))
}
