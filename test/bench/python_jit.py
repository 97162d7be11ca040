"""What `kin.jit` costs beside `numba.njit`. Both run the same script, in turns."""

import os
import statistics
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from suite import Rows, Settings
from table import Row

PROBE = Path(__file__).with_name("python_probe.py")
# Numba takes half a minute over the overloads.
MOST_SLOW_ROUNDS = 3


def probe(settings: Settings, library: str, name: str, folder: str) -> float:
    command = [str(settings.bin / "kin-python"), str(PROBE), library, name, folder]
    environment = os.environ | {"KIN_CACHE_DIR": folder, "NUMBA_CACHE_DIR": folder}
    # An installed package has its bytecode.
    environment |= {"PYTHONPYCACHEPREFIX": str(settings.bin.parent / "pycache")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    return float(subprocess.check_output(command, env=environment, text=True))


def measure(settings: Settings, *, name: str, title: str, target: float) -> Row:
    is_slow = name == "overloads"
    rounds = min(settings.rounds, MOST_SLOW_ROUNDS) if is_slow else settings.rounds
    times: dict[str, list[float]] = {"kin": [], "numba": []}
    with tempfile.TemporaryDirectory() as folder:
        for library in times:
            probe(settings, library, "warm", folder)
        for _ in range(rounds):
            for library, found in times.items():
                found.append(probe(settings, library, name, folder))
    ours, theirs = map(statistics.median, times.values())
    return Row(title, ours, theirs, "Numba", target)


ROWS: Rows = {
    f"jit_{name}": partial(measure, name=name, title=title, target=target)
    for name, title, target in (
        ("scalars", "a call of a scalar function", 1.0),
        ("arrays", "a call with three arrays", 1.0),
        ("first", "the first compile in a process", 4.0),
        ("second", "a second function", 1.5),
        ("warm", "a first call, from the disk cache", 10.0),
        ("process", "the same, with `import` and decorating", 1.0),
        ("overloads", "a function that calls 1,000 overloads", 10.0),
    )
}
