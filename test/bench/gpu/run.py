"""Runs a pack from `tools/dev gpu-pack` on the first GPU.

It checks each program against its stored answers, and then times Kin beside its
peers. A ratio is the peer's time over Kin's, so above 1 Kin is faster.
"""

import argparse
import gzip
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from library import Library
from suite import HERE, Bench, find_suites


def check_here(name: str) -> bool:
    library = Library(HERE / f"{name}.so")
    cases = pickle.loads(gzip.decompress((HERE / f"{name}.gz").read_bytes()))
    num_passed = 0
    for case in cases:
        if fault := case.check(library):
            print(f"FAIL {name}, {case.name}: {fault}", flush=True)
        else:
            num_passed += 1
    print(f"{name}: {num_passed} of {len(cases)} passed")
    return num_passed == len(cases)


def check_apart(seconds: int, name: str) -> bool:
    """A kernel that faults ends CUDA for its whole process."""
    command = [sys.executable, __file__, "--program", name]
    try:
        status = subprocess.run(command, timeout=seconds).returncode
    except subprocess.TimeoutExpired:
        print(f"FAIL {name}: timed out")
        return False
    if status < 0:
        print(f"FAIL {name}: ended by signal {-status}")
    return status == 0


def measure(names: list[str], rounds: int) -> None:
    bench = Bench(rounds)
    print(f"\n{bench.card}, the median of {rounds} rounds\n")
    print("| Workload | Kin, µs | Peer, µs | Ratio | Target |\n|---|---|---|---|---|")
    for name, suite in find_suites().items():
        is_chosen = name in names if names else (HERE / f"{name}.packed").exists()
        if is_chosen and hasattr(suite, "measure"):
            suite.measure(bench)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help="the suites to time (all)")
    parser.add_argument("--only", choices=["checks", "timings"])
    parser.add_argument("--program", help="check only this one, in this process")
    parser.add_argument("--rounds", type=int, default=9, help="runs per median")
    parser.add_argument("--seconds", type=int, default=120, help="for each program")
    arguments = parser.parse_args()
    if arguments.program:
        return 0 if check_here(arguments.program) else 1

    passed = True
    if arguments.only != "timings":
        names = sorted(path.stem for path in HERE.glob("*.gz"))
        if not names:
            parser.error(f"{HERE} has no checks; make a pack with 'tools/dev gpu-pack'")
        with ThreadPoolExecutor(4) as pool:
            passed = all([*pool.map(partial(check_apart, arguments.seconds), names)])
        print("every check passed" if passed else "some checks FAILED", flush=True)
    if arguments.only != "checks":
        measure(arguments.suites, arguments.rounds)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
