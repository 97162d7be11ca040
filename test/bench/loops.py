"""Ordinary loops: the programs in `Inputs/`, under Kin and under Numba."""

import re
import statistics
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numba_peer import LAYERS
from probes import compare
from suite import Rows, Settings
from table import Row

PROBE = Path(__file__).with_name("loop_probe.py")
INPUTS = Path(__file__).with_name("Inputs")

# What the rows that have run found, for their mean.
measured: dict[str, Row] = {}


def find_programs(folder: Path) -> dict[str, Path]:
    """The names in each file's table `PROGRAMS`, found without importing the file."""
    return {
        name: path
        for path in sorted(folder.glob("*.py"))
        for name in re.findall(
            r"^    (\w+): ", path.read_text().split("PROGRAMS")[1], re.M
        )
    }


def time_program(
    settings: Settings,
    path: Path,
    name: str,
    peers: Sequence[str],
    check: Callable[[Any, Any], None],
) -> list[float]:
    """The seconds of a call under each peer, once the first two pass `check`."""
    python = [str(settings.bin / "kin-python"), str(PROBE)]
    module = ".".join(path.relative_to(INPUTS.parent).with_suffix("").parts)
    commands = [[*python, peer, module, name] for peer in peers]
    return compare(commands, settings.rounds, check)


def take_mean(rows: Sequence[Row], peer_name: str, target: float) -> Row:
    kin = statistics.geometric_mean(row.kin for row in rows)
    peer = statistics.geometric_mean(row.peer for row in rows)
    title = f"the geometric mean of {len(rows)} programs"
    return Row(title, kin, peer, peer_name, target)


def measure(settings: Settings, path: Path, name: str) -> Row:
    is_parallel = f"(parallel=True)\ndef {name}(" in path.read_text()
    peers = ["kin", *(LAYERS if is_parallel else ["omp"])]
    check = partial(np.testing.assert_allclose, rtol=1e-6, err_msg=name)
    kin, *times = time_program(settings, path, name, peers, check)
    best, layer = min(zip(times, peers[1:], strict=True))
    form = f"Numba on {LAYERS[layer]}" if is_parallel else "Numba"
    measured[name] = Row(f"`{name}`", kin, best, form, 0.9)
    return measured[name]


PROGRAMS = find_programs(INPUTS)


def measure_mean(settings: Settings) -> Row:
    rows = [measured.get(n) or measure(settings, p, n) for n, p in PROGRAMS.items()]
    return take_mean(rows, "Numba", 2.0)


ROWS: Rows = {
    f"loop_{name}": partial(measure, path=path, name=name)
    for name, path in PROGRAMS.items()
} | {"loops": measure_mean}
