"""Kernels of `kin.cuda` on the CPU, beside the same ones in OpenCL C."""

import importlib
import runpy
import statistics
import sys
import timeit
from functools import partial
from pathlib import Path

import kernels
import numpy as np
import opencl_peer
from suite import Rows, Settings
from table import Row

HERE = Path(__file__).parent


def measure(settings: Settings, name: str) -> Row:
    sys.path.append(str(settings.bin.parent / "python"))
    importlib.import_module("kin.cuda").select_device("cpu")
    kernels.choose_intel()
    workload = next(each for each in kernels.WORKLOADS if each.name == name)
    *inputs, expected = workload.make()
    arrays = [*inputs, np.zeros_like(expected)]
    peer = opencl_peer.Kernel((HERE / "kernels.cl").read_text(), name, arrays)
    grid = tuple(n // m for n, m in zip(workload.shape, workload.local, strict=True))
    kernel = runpy.run_path(str(HERE / "Inputs/numba/cuda_kernels.py"))[name]
    ours = partial(kernel[grid, tuple(workload.local)], *arrays)
    theirs = partial(peer.run, workload.shape, workload.local, reads=False)
    ours(), theirs()
    np.testing.assert_array_equal(arrays[-1], expected)
    rounds = [(timeit.timeit(ours, number=1), theirs()) for _ in range(settings.rounds)]
    kin, opencl = map(statistics.median, zip(*rounds, strict=True))
    return Row(
        f"`kin.cuda`: {workload.title}", kin, opencl, "OpenCL C, Intel's runtime", 1.0
    )


ROWS: Rows = {
    f"cuda_{name}": partial(measure, name=name) for name in ("matmul", "reduction")
}
