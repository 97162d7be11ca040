"""Times Numba on a workload, in a process of its own for each threading layer."""

import ctypes
import multiprocessing
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path

import numba
import numpy as np
from numba_forms import BUILDERS
from workloads import Workload

# PyPI's TBB is installed where the loader does not look.
TBB = Path(sys.prefix) / "lib/libtbb.so.12"
LAYERS = {"tbb": "TBB", "omp": "OpenMP"} if TBB.exists() else {"omp": "OpenMP"}


def describe() -> str:
    svml = "with" if numba.config.USING_SVML else "without"
    return f"Numba {numba.__version__} on {' and '.join(LAYERS.values())}, {svml} SVML"


def serve(
    pipe: Connection,
    layer: str,
    workload: Workload,
    inputs: list[Path],
    expected: list[Path],
) -> None:
    """Checks and warms each form, then times each one that it is asked for."""
    if layer == "tbb":
        ctypes.CDLL(str(TBB), ctypes.RTLD_GLOBAL)
    numba.config.THREADING_LAYER = layer
    saved = [np.load(path) for path in inputs]
    arrays = [array.copy() for array in saved]
    arguments = [array if array.ndim else array[()] for array in arrays]

    def restore() -> None:
        """As kin-run does, which leaves the caches in the same state."""
        for array, original in zip(arrays, saved, strict=True):
            np.copyto(array, original)

    forms = {
        f"Numba, {name} on {LAYERS[layer]}": form
        for name, form in BUILDERS[workload.name]().items()
    }
    for name, form in forms.items():
        restore()
        workload.check(name, form(*arguments), [np.load(path) for path in expected])
    pipe.send(list(forms))

    while name := pipe.recv():
        restore()
        start = time.perf_counter()
        forms[name](*arguments)
        pipe.send(time.perf_counter() - start)


@contextmanager
def start(
    layer: str, workload: Workload, inputs: list[Path], expected: list[Path]
) -> Iterator[tuple[Connection, list[str]]]:
    """Yields a pipe for `time_form`, and the forms, once they pass their check."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    arguments = (theirs, layer, workload, inputs, expected)
    process = context.Process(target=serve, args=arguments, daemon=True)
    process.start()
    # With this copy closed, the pipe ends if the process fails.
    theirs.close()
    yield ours, ours.recv()
    ours.send(None)
    process.join()


def time_form(pipe: Connection, name: str) -> float:
    """The seconds of one run."""
    pipe.send(name)
    seconds: float = pipe.recv()
    return seconds
