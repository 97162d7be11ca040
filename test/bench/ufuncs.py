"""Times the maps through `kin.vectorize`, beside Numba's best form of each."""

import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import maps
import numba_peer
import numpy as np
from suite import Rows, Settings, save
from table import Row
from workloads import REPEATS, WORKLOADS, Workload, make_few

ELEMENTS = 10**7
# These only show the limits of the others.
LIMITS = ("fill", "contiguous")
FEW = Workload("few", "a call on 8 elements", 1.0, make_few, Path(__file__))


def measure(settings: Settings, *, workload: Workload, count: int = ELEMENTS) -> Row:
    # Only these rows need the package to have been built.
    sys.path.insert(0, str(settings.bin.parent / "python"))
    from ufunc_forms import BUILDERS

    saved, expected = workload.make(count)
    arrays = [array.copy() for array in saved]
    arguments = [array if array.ndim else array[()] for array in arrays]
    form = BUILDERS[workload.name]()
    workload.check("Kin", form(*arguments), expected)

    def time_kin() -> float:
        for array, original in zip(arrays, saved, strict=True):
            np.copyto(array, original)
        start = time.perf_counter()
        form(*arguments)
        return time.perf_counter() - start

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        inputs = save(folder, "input", saved)
        with maps.start_best_peer(workload, folder, inputs, expected) as (peer, best):
            rounds = [
                (time_kin(), numba_peer.time_form(peer, best))
                for _ in range(settings.rounds)
            ]
    kin, numba = map(median, zip(*rounds, strict=True))
    return Row(f"ufunc: {workload.title}", kin, numba, best, workload.target)


def measure_few(settings: Settings) -> Row:
    row = measure(settings, workload=FEW, count=8)
    return replace(row, kin=row.kin / REPEATS, peer=row.peer / REPEATS)


ROWS: Rows = {"ufunc_few": measure_few} | {
    f"ufunc_{workload.name}": partial(measure, workload=workload)
    for workload in WORKLOADS
    if workload.name not in LIMITS
}
