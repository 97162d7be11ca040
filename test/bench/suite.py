"""Finds the suites: the files here that define a table `ROWS`."""

import importlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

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


def find_rows() -> Rows:
    rows: Rows = {}
    for path in sorted(Path(__file__).parent.glob("*.py")):
        # The other files may import a peer that only its own process should load.
        if re.search(r"^ROWS\b", path.read_text(), re.MULTILINE):
            rows |= importlib.import_module(path.stem).ROWS
    return rows
