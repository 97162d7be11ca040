"""Times --kin-resolve on many functions, beside parsing and printing them."""

import multiprocessing
import os
import tempfile
import time
from pathlib import Path
from statistics import median

import resolve_scaling
from table import Row


def run(command: list[str]) -> tuple[float, int]:
    """The seconds that `command` takes, and its peak memory in bytes."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise RuntimeError(f"{' '.join(command)} failed")
    return seconds, usage.ru_maxrss * 1024


def measure(kin_opt: Path, count: int, rounds: int) -> Row:
    # A child's peak memory starts from its parent's, so a small process runs it.
    launcher = multiprocessing.get_context("spawn").Pool(1)
    with launcher, tempfile.NamedTemporaryFile("w", suffix=".mlir") as source:
        source.write(resolve_scaling.generate(count))
        source.flush()
        plain = [str(kin_opt), source.name, "-o", "/dev/null"]
        commands = [[*plain, "--kin-resolve"], plain]
        # The first round warms up.
        runs = launcher.map(run, commands * (1 + rounds))[2:]

    kin_seconds, kin_bytes = zip(*runs[0::2], strict=True)
    peer_seconds, peer_bytes = zip(*runs[1::2], strict=True)
    return Row(
        f"`--kin-resolve` on {count:,} functions",
        median(kin_seconds),
        median(peer_seconds),
        "parsing and printing them",
        target=0.5,
        memory=(max(kin_bytes), max(peer_bytes)),
    )
