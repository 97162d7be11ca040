"""Packs checks and benchmarks for a machine that has a GPU and no LLVM.

There, run `python3 FOLDER/run.py`.
"""

import argparse
import gzip
import os
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from suite import HERE, Pack, find_suites

ROOT = HERE.parents[2]
MOST_BYTES = 50 * 10**6


def pack_part(folder: Path, node: str, part: tuple[str, int]) -> None:
    name, number = part
    functions = find_suites()[name].PARTS
    print(f"packing {name}, part {number + 1} of {len(functions)}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        functions[number](Pack(ROOT, folder, Path(scratch), node))


def main() -> None:
    suites = find_suites()
    parser = argparse.ArgumentParser(prog="tools/dev gpu-pack", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of: {', '.join(suites)}")
    parser.add_argument("-o", type=Path, default=ROOT / "build/gpu-pack", help="FOLDER")
    parser.add_argument("--node", default="cuda", help="the hardware to compile for")
    arguments = parser.parse_args()
    for name in arguments.suites:
        if name not in suites:
            parser.error(f"there is no suite '{name}'; choose from {', '.join(suites)}")
    folder = arguments.o.resolve()
    if folder == HERE:
        parser.error("the pack cannot go among its own sources")

    folder.mkdir(parents=True, exist_ok=True)
    for path in [*HERE.glob("*.py"), *HERE.glob("*.cu")]:
        shutil.copy(path, folder)
    names = arguments.suites or suites
    parts = [(name, k) for name in names for k in range(len(suites[name].PARTS))]
    # The FFT's take longest, so they start first.
    parts.sort(key=lambda part: part[0] != "fft")
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(partial(pack_part, folder, arguments.node), parts))
    for name in names:
        (folder / f"{name}.packed").touch()
    for path in folder.glob("*.cases"):
        path.with_suffix(".gz").write_bytes(gzip.compress(path.read_bytes(), 1))
        path.unlink()

    size = sum(path.stat().st_size for path in folder.rglob("*"))
    print(f"{folder}: {size / 1e6:.1f} MB")
    if size > MOST_BYTES:
        sys.exit(f"that is over the limit of {MOST_BYTES / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
