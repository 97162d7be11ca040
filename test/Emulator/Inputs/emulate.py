"""Runs the tests in programs.txt on the test devices.

Each runs as it is written, but in a copy in which the device's family takes the
place of the word `spirv`. A test that launches nothing there fails.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import monotonic

ROOT = Path(__file__).resolve().parents[3]
SUITES = {"test": "test", "python-bindings/tests": "test/Python"}
CHIPS = ["sm_90", "sm_75", "gfx90a", "gfx1100"]


def read_list():
    """Each test's path, with the chips that run it in the sample."""
    lines = Path(__file__).with_name("programs.txt").read_text().splitlines()
    rows = [line.split() for line in lines if line and line[0] not in "#!"]
    return {path: chips for path, *chips in rows}


def replace_name(text, chip):
    """Messages, and code that is compiled ahead of time, name the chip's node."""
    family = "cuda" if chip.startswith("sm_") else "rocm"
    text = re.sub(
        r"(moves to |offloaded to |item of |hardware<)spirv\b", rf"\1{chip}", text
    )
    return re.sub(r"(?<!-)\bspirv\b(?!-)", family, text)


def copy_tests(folder, chip):
    """Makes `folder` a view of the project, with tests of its own."""
    shutil.rmtree(folder, ignore_errors=True)
    for suite in SUITES:
        for path in Path(shutil.copytree(ROOT / suite, folder / suite)).rglob("*"):
            if path.suffix in (".mlir", ".py", ".test"):
                text = path.read_bytes().decode("latin-1")
                path.write_bytes(replace_name(text, chip).encode("latin-1"))
    for path in (*ROOT.iterdir(), *(ROOT / "python-bindings").iterdir()):
        if not (link := folder / path.relative_to(ROOT)).exists():
            link.symlink_to(path)


def describe_device(build, chip):
    """The variables that put the stand-in for `chip` in its driver's place."""
    if chip.startswith("sm_"):
        # cuFFTDx serves only with the later driver, and Kin's own FFT with the other.
        version = "12040" if chip == "sm_75" else "13090"
        card = {
            "FAKE_CUDA_CHIPS": chip.removeprefix("sm_"),
            "FAKE_CUDA_VERSION": version,
        }
    else:
        card = {"FAKE_HIP_CHIPS": chip, "KIN_EMBED_BITCODE": "1"}
    return card | {"LD_LIBRARY_PATH": str(build / "test/Emulator/lib")}


def run_test(options, chip, path):
    folder = options.folder / chip
    trace = folder / f"{path.replace('/', '-')}.trace"
    settings = describe_device(options.build, chip)
    settings |= {"FAKE_GPU_TRACE": str(trace), "FAKE_GPU_EDIT": options.edit}
    settings["PYTEST_ADDOPTS"] = "-k 'not for_spirv and not for_opencl'"
    suite = next(each for each in SUITES if path.startswith(f"{each}/"))
    command = [
        *("lit", "-v", options.build / SUITES[suite] / path.removeprefix(f"{suite}/")),
        *(f"-Dtests_root={folder}", f"-Doutput_root={folder}/output"),
        f"-Dkeep={' '.join(settings)}",
    ]
    start = monotonic()
    done = subprocess.run(
        command, env=os.environ | settings, capture_output=True, text=True, check=False
    )
    launches = trace.read_text().count("launch ") if trace.exists() else 0
    passed = done.returncode == 0 and launches > 0
    summary = f"{path} on {chip}: {launches} launches, {monotonic() - start:.0f} s"
    report = (
        f"PASS: {summary}" if passed else f"{done.stdout}{done.stderr}FAIL: {summary}"
    )
    print(report, flush=True)
    return passed


def main():
    parser = argparse.ArgumentParser(prog="tools/dev emulate", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("folder", type=Path, help=argparse.SUPPRESS)
    parser.add_argument(
        "--chip", action="append", help=f"by default {', '.join(CHIPS)}"
    )
    parser.add_argument("--filter", default="", help="a pattern that paths must match")
    parser.add_argument("--sample", action="store_true", help="only what CI runs")
    parser.add_argument("--edit", default="", help="plant a fault: PATTERN=REPLACEMENT")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()

    runs = []
    for chip in options.chip or CHIPS:
        copy_tests(options.folder / chip, chip)
        runs += [
            (options, chip, path)
            for path, sampled in read_list().items()
            if re.search(options.filter, path)
            and (chip in sampled or not options.sample)
        ]
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda run: run_test(*run), runs))
    print(f"{sum(results)} passed, {len(results) - sum(results)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
