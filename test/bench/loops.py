"""Ordinary loops: the programs in `Inputs/`, under Kin and under Numba."""

import re
import statistics
from functools import partial
from pathlib import Path

import numpy as np
from numba_peer import LAYERS
from probes import compare
from suite import Rows, Settings
from table import Row

PROBE = Path(__file__).with_name("loop_probe.py")
FILES = sorted(Path(__file__).with_name("Inputs").glob("*.py"))

# What the rows that have run found, for their mean.
measured: dict[str, Row] = {}


def measure(settings: Settings, path: Path, name: str) -> Row:
    is_parallel = f"(parallel=True)\ndef {name}(" in path.read_text()
    peers = ["kin", *(LAYERS if is_parallel else ["omp"])]
    python = [str(settings.bin / "kin-python"), str(PROBE)]
    kin, *times = compare(
        [[*python, peer, path.stem, name] for peer in peers],
        settings.rounds,
        partial(np.testing.assert_allclose, rtol=1e-6, err_msg=name),
    )
    best, layer = min(zip(times, peers[1:], strict=True))
    form = f"Numba on {LAYERS[layer]}" if is_parallel else "Numba"
    measured[name] = Row(f"`{name}`", kin, best, form, 0.9)
    return measured[name]


PROGRAMS = {
    name: path
    for path in FILES
    for name in re.findall(r"^    (\w+): ", path.read_text().split("PROGRAMS")[1], re.M)
}


def measure_mean(settings: Settings) -> Row:
    rows = [measured.get(n) or measure(settings, p, n) for n, p in PROGRAMS.items()]
    kin = statistics.geometric_mean(row.kin for row in rows)
    peer = statistics.geometric_mean(row.peer for row in rows)
    return Row(f"the geometric mean of {len(rows)} programs", kin, peer, "Numba", 2.0)


ROWS: Rows = {
    f"loop_{name}": partial(measure, path=path, name=name)
    for name, path in PROGRAMS.items()
} | {"loops": measure_mean}
