"""Runs Kin and its peers side by side, and prints a Markdown table.

A ratio is the peer's time over Kin's, so above 1 Kin is faster.
"""

import argparse
import os
import platform
import re
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import page
import table
from table import Row

BIN = Path(__file__).resolve().parents[2] / "build/bin"


def describe_cpu() -> str:
    match = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = match[1] if match else platform.machine()
    return f"{name}, {len(os.sched_getaffinity(0))} cores"


def find_native() -> str:
    devices = subprocess.check_output([BIN / "kin-run", "--list-devices"], text=True)
    return str(re.findall(r"(\S+) \(native\)", devices)[0])


def measure_empty_region() -> Row:
    """The program interleaves the two, and prints their medians in nanoseconds."""
    libgomp = subprocess.check_output(["gcc", "-print-file-name=libgomp.so.1"])
    output = subprocess.check_output([BIN / "empty_region", libgomp.strip()], text=True)
    times = {name: float(ns) / 1e9 for name, ns in map(str.split, output.splitlines())}
    return Row(
        "an empty parallel region", times["kin"], times["libgomp"], "libgomp", 1.0
    )


def parse_arguments(names: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/dev bench", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"any of: {', '.join(names)}")
    parser.add_argument("--hardware", default="native", help="the CPU node for maps")
    parser.add_argument("--rounds", type=int, default=9, help="runs per median")
    parser.add_argument("--elements", type=int, default=10**7, help="size of each map")
    parser.add_argument(
        "--record", action="store_true", help="update the manual's tables and chart"
    )
    arguments = parser.parse_args()
    for name in arguments.rows:
        if name not in names:
            parser.error(f"there is no row '{name}'; choose from {', '.join(names)}")
    if arguments.rounds < 1 or arguments.elements < 1:
        parser.error("--rounds and --elements must be positive")
    return arguments


def main() -> None:
    # Each child process imports this file, and one of them must stay small.
    import maps
    import numba_peer
    import resolve
    import suite
    from workloads import WORKLOADS

    scales = {f"resolve-{count}": count for count in (10_000, 100_000)}
    names = [workload.name for workload in WORKLOADS] + ["empty-region", *scales]
    found = suite.find_rows()
    names += found
    arguments = parse_arguments(names)
    hardware = find_native() if arguments.hardware == "native" else arguments.hardware
    kin_run = [str(BIN / "kin-run"), f"--hardware={hardware}"]

    rows: dict[str, Callable[[], Row]] = {"empty-region": measure_empty_region}
    for workload in WORKLOADS:
        rows[workload.name] = partial(
            maps.measure, workload, kin_run, arguments.elements, arguments.rounds
        )
    for name, count in scales.items():
        rows[name] = partial(resolve.measure, BIN / "kin-opt", count, arguments.rounds)
    for name, measure in found.items():
        rows[name] = partial(measure, suite.Settings(BIN, kin_run, arguments.rounds))

    print(f"{describe_cpu()}. Kin for {hardware}; {numba_peer.describe()}.")
    print(f"Maps of {arguments.elements:,} elements; medians of {arguments.rounds}.\n")
    print(table.HEADER, flush=True)
    for name in arguments.rows or names:
        row = rows[name]()
        print(table.format_row(row), flush=True)
        if arguments.record:
            page.record(name, row, names)
    if arguments.record:
        page.draw()


if __name__ == "__main__":
    main()
