"""The time from starting kin-run to its exit, beside a budget."""

import os
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

from suite import Rows, Settings
from table import Row

PROGRAM = Path(__file__).resolve().parents[2] / "docs/examples/dpu.mlir"


def time_run(settings: Settings, cache: str) -> float:
    command = [*settings.kin_run, str(PROGRAM), "--input=7", "--input=3"]
    environment = os.environ | {"KIN_CACHE_DIR": cache}
    start = time.perf_counter()
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def measure(settings: Settings, *, is_warm: bool, budget: float) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        time_run(settings, folder)
        times = [
            time_run(settings, folder if is_warm else f"{folder}/{number}")
            for number in range(settings.rounds)
        ]
    title = f"a first result, on {'a warm' if is_warm else 'an empty'} cache"
    return Row(title, statistics.median(times), budget, "a budget", 1.0)


ROWS: Rows = {
    "cold_start": partial(measure, is_warm=False, budget=0.150),
    "warm_start": partial(measure, is_warm=True, budget=0.050),
}
