"""Packs checks and benchmarks for a machine that has a GPU and no LLVM.

There, run `python3 FOLDER/run.py`.
"""

import argparse
import gzip
import shutil
import sys
import tempfile
from pathlib import Path

from suite import HERE, Pack, find_suites

ROOT = HERE.parents[2]
MOST_BYTES = 50 * 10**6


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
    for name in arguments.suites or suites:
        print(f"packing {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            suites[name].pack(Pack(ROOT, folder, Path(scratch), arguments.node))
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
