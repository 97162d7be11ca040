"""What --offload=spirv generates, beside OpenCL C that is tiled by hand."""

import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import opencl_peer
import pretrained
from kernels import Floats, choose_intel, make_matmul, small_integers
from suite import Rows, Settings, save
from table import Row
from tensors import MODELS

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Workload:
    title: str
    # The inputs, and last the output that they must give.
    make: Callable[[], list[Floats]]
    # Each of the peer's forms, with its global and its local size.
    forms: dict[str, tuple[list[int], list[int]]]


def make_sums(axis: int) -> list[Floats]:
    x = small_integers(4096, 4096)
    return [x, x.sum(axis)]


def make_stencil() -> list[Floats]:
    x = small_integers(4098, 4098)
    return [x, x[:-2, 1:-1] + x[1:-1, :-2] + x[1:-1, 1:-1] + x[1:-1, 2:] + x[2:, 1:-1]]


WORKLOADS = {
    "matmul": Workload(
        "1024² f32 matmul",
        make_matmul,
        {str(r): ([1024 // r] * 2, [16, 16]) for r in (1, 4, 8)},
    ),
    "row_sums": Workload(
        "row sums of 4096² f32",
        partial(make_sums, 1),
        {f: ([4096 * n], [n]) for f, n in (("64", 64), ("256", 256), ("rounds", 256))},
    ),
    "column_sums": Workload(
        "column sums of 4096² f32",
        partial(make_sums, 0),
        {"plain": ([4096], [256]), "tiled": ([4096, 16], [16, 16])},
    ),
    "stencil": Workload(
        "5-point stencil on 4096² f32",
        make_stencil,
        {"plain": ([4096] * 2, [256, 1]), "tiled": ([4096] * 2, [32, 8])},
    ),
}


def profile(settings: Settings, folder: Path, *flags: object, runs: int) -> str:
    """The profile of the runs after the first. The result is saved as y.npy."""
    command = [*settings.kin_run, *map(str, flags), f"--output={folder}/y.npy"]
    command += ["--offload=spirv", "--profile", f"--repeat={runs + 1}"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stderr


def measure_kernels(name: str, settings: Settings) -> Row:
    """Both sides' times run from each launch to its end, with no copies."""
    choose_intel()
    workload, source, runs = WORKLOADS[name], (HERE / "generated.cl").read_text(), 5
    *inputs, expected = workload.make()
    arrays, peers = [*inputs, np.zeros_like(expected)], []
    for form, sizes in workload.forms.items():
        peer = opencl_peer.Kernel(source, f"{name}_{form}", arrays)
        peer.run(*sizes, reads=True)
        np.testing.assert_array_equal(peer.output, expected, f"OpenCL C, {form}")
        peers.append(partial(peer.run, *sizes, reads=False))

    kin, opencl = [], []
    with tempfile.TemporaryDirectory() as made:
        folder = Path(made)
        flags = [HERE / "generated.mlir", f"--entry={name}"]
        flags += [f"--input={path}" for path in save(folder, "input", inputs)]
        for _ in range(settings.rounds):
            text = profile(settings, folder, *flags, runs=runs)
            np.testing.assert_array_equal(np.load(folder / "y.npy"), expected, "Kin")
            steps = re.findall(r"(\S+) ms .* on spirv$", text, re.MULTILINE)
            kin.append(sum(map(float, steps)) / 1e3)
            times = [[run() for _ in range(runs + 1)][1:] for run in peers]
            opencl.append(min(map(sum, times)) / runs)
    title = f"{workload.title}, generated"
    return Row(title, median(kin), median(opencl), "OpenCL C on Intel's runtime", 0.91)


def measure_traffic(name: str, settings: Settings) -> Row:
    inputs = pretrained.make_inputs(name)
    with tempfile.TemporaryDirectory() as made:
        folder = Path(made)
        flags = [f"--input={path}" for path in save(folder, "input", inputs)]
        text = profile(settings, folder, pretrained.prepare(name), *flags, runs=1)
        needed = sum(array.nbytes for array in (*inputs, np.load(folder / "y.npy")))
    copied = sum(map(int, re.findall(r"copied (?:to|from) devices: (\d+)", text)))
    title = f"{MODELS[name]}, copied in a later call"
    return Row(title, copied, needed, "its inputs and results", 1, in_bytes=True)


ROWS: Rows = {
    f"generated_{name}": partial(measure_kernels, name) for name in WORKLOADS
} | {f"traffic_{name}": partial(measure_traffic, name) for name in MODELS}
