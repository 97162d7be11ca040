"""Times kernels beside the same in OpenCL C, on Intel's OpenCL CPU runtime."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import opencl_peer
from numpy.typing import NDArray
from suite import Rows, Settings, save, time_kin
from table import Row

HERE = Path(__file__).resolve().parent
Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    shape: list[int]
    local: list[int]
    # The inputs, and last the output that they must give.
    make: Callable[[], list[Floats]]
    target: float


def small_integers(*shape: int) -> Floats:
    """Their sums are exact in any order."""
    return np.random.default_rng(shape).integers(-9, 10, shape).astype(np.float32)


def make_matmul() -> list[Floats]:
    a, b = small_integers(2, 1024, 1024)
    return [a, b, a @ b]


def make_reduction() -> list[Floats]:
    x = small_integers(2**24)
    return [x, x.reshape(-1, 256).sum(axis=1)]


WORKLOADS = [
    Workload(
        "matmul",
        "1024² f32 matmul, 16x16 tiles",
        [1024, 1024],
        [16, 16],
        make_matmul,
        2.5,
    ),
    Workload(
        "reduction", "tree reduction of 2^24 f32", [2**24], [256], make_reduction, 2.0
    ),
]


def choose_intel() -> None:
    """Makes the loader, here and in kin-run, see only Intel's runtime."""
    command = [str(HERE.parents[1] / "tools/dev"), "opencl", "intel"]
    os.environ["OCL_ICD_VENDORS"] = subprocess.check_output(command, text=True).strip()


def time_on_device(command: list[str], output: str) -> float:
    """The entry times a launch, and the copy of its output that waits for it."""
    nanoseconds = f"{output}.time.npy"
    subprocess.run(
        [*command, f"--output={output}", f"--output={nanoseconds}"], check=True
    )
    return float(np.load(nanoseconds)) / 1e9


def measure(workload: Workload, on_device: bool, settings: Settings) -> Row:
    choose_intel()
    *inputs, expected = workload.make()
    arrays = [*inputs, np.zeros_like(expected)]
    peer = opencl_peer.Kernel((HERE / "kernels.cl").read_text(), workload.name, arrays)
    peer.run(workload.shape, workload.local, reads=True)
    np.testing.assert_array_equal(peer.output, expected, "OpenCL C")

    kin, opencl = [], []
    with tempfile.TemporaryDirectory() as folder:
        entry = workload.name + ("_on_device" if on_device else "")
        command = [*settings.kin_run, str(HERE / "kernels.mlir"), f"--entry={entry}"]
        command += [f"--input={path}" for path in save(Path(folder), "input", arrays)]
        output = f"{folder}/output.npy"
        for _ in range(settings.rounds):
            kin.append(
                time_on_device(command, output)
                if on_device
                else time_kin(command, [output])
            )
            np.testing.assert_array_equal(np.load(output), expected, "Kin")
            # The peer too is timed straight after a warm-up.
            peer.run(workload.shape, workload.local, reads=on_device)
            opencl.append(peer.run(workload.shape, workload.local, reads=on_device))

    title = workload.title + (", through SPIR-V" if on_device else "")
    target = 0.91 if on_device else workload.target
    return Row(
        title, median(kin), median(opencl), "OpenCL C on Intel's runtime", target
    )


ROWS: Rows = {
    workload.name + suffix: partial(measure, workload, bool(suffix))
    for suffix in ("", "-spirv")
    for workload in WORKLOADS
}
