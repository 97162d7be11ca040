"""Finds the suites, which define a table `ROWS`, and holds what they share."""

import importlib
import re
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from table import Row


@dataclass(frozen=True)
class Settings:
    """What every row is measured with."""

    # The folder of Kin's tools.
    bin: Path
    # The command, with its choice of hardware.
    kin_run: list[str]
    rounds: int


# Each row's name on the command line, and the function that measures it.
Rows = dict[str, Callable[[Settings], Row]]


def save(folder: Path, stem: str, arrays: Sequence[NDArray[Any]]) -> list[Path]:
    paths = [folder / f"{stem}{i}.npy" for i in range(len(arrays))]
    for path, array in zip(paths, arrays, strict=True):
        np.save(path, array)
    return paths


def time_kin(command: list[str], outputs: list[str]) -> float:
    """The seconds of one run, after a warm-up in the same process."""
    flags = ["--repeat=2", *(f"--output={path}" for path in outputs)]
    result = subprocess.run(command + flags, capture_output=True, text=True)
    match = re.search(r"median (\S+) ms", result.stderr)
    if result.returncode != 0 or not match:
        raise RuntimeError(f"{' '.join(command)} failed:\n{result.stderr}")
    return float(match[1]) / 1e3


def find_rows() -> Rows:
    rows: Rows = {}
    for path in sorted(Path(__file__).parent.glob("*.py")):
        # The other files may import a peer that only its own process should load.
        if re.search(r"^ROWS\b", path.read_text(), re.MULTILINE):
            rows |= importlib.import_module(path.stem).ROWS
    return rows
