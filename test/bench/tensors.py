"""Linalg and models: beside NumPy on OpenBLAS, XLA, ONNX Runtime and IREE."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pretrained
from linalg_programs import PROGRAMS
from numpy.typing import NDArray
from probes import compare
from suite import Rows, Settings, save
from table import Row

PROBE = Path(__file__).with_name("tensor_probe.py")
JAX_PROGRAMS = {
    "encoder": "an encoder layer",
    "cnn": "a CNN",
    "training": "a training loop",
    "stencil": "a stencil loop",
}
MODELS = {
    "minilm": "MiniLM, 128 tokens",
    "minilm_dynamic": "MiniLM, dynamic shapes",
    "resnet": "ResNet-18",
}

# What the rows that have run found, for their mean.
measured: dict[str, Row] = {}


def check(ours: NDArray[Any], theirs: NDArray[Any]) -> None:
    np.testing.assert_allclose(ours, theirs, 0, 1e-4 * np.abs(theirs).max())


def measure(
    settings: Settings, kind: str, name: str, title: str, peer: str, target: float
) -> Row:
    python = [str(settings.bin / "kin-python"), str(PROBE)]
    if kind == "model":
        pretrained.prepare(name)
    commands = [[*python, each, kind, name] for each in ("kin", peer.lower())]
    kin, theirs = compare(commands, settings.rounds, check)
    measured[f"{kind}_{name}"] = Row(title, kin, theirs, peer, target)
    return measured[f"{kind}_{name}"]


def measure_jax_mean(settings: Settings) -> Row:
    names = [f"jax_{name}" for name in JAX_PROGRAMS]
    rows = [measured.get(name) or ROWS[name](settings) for name in names]
    kin = statistics.geometric_mean(row.kin for row in rows)
    peer = statistics.geometric_mean(row.peer for row in rows)
    return Row("JAX: the geometric mean", kin, peer, "XLA", 2)


def time_once(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure_compiling(settings: Settings, name: str, is_cached: bool) -> Row:
    """From the same text. Kin's time also has a run of the model."""
    with tempfile.TemporaryDirectory() as folder:
        inputs = save(Path(folder), "input", pretrained.make_inputs(name))
        command = [*settings.kin_run, str(pretrained.prepare(name))]
        command += [*(f"--input={path}" for path in inputs), f"--output={folder}/y.npy"]
        environment = os.environ | {"KIN_CACHE_DIR": f"{folder}/cache"}
        run = partial(subprocess.check_call, command, env=environment)
        kin = [time_once(run) for _ in range(1 + is_cached)][-1]
    title = f"compiling {MODELS[name]}{', from the cache' * is_cached}"
    return Row(
        title, kin, time_once(partial(pretrained.compile_for_iree, name)), "IREE", 2
    )


def row(kind: str, name: str, title: str, peer: str, target: float) -> Any:  # noqa: ANN401
    return partial(measure, kind=kind, name=name, title=title, peer=peer, target=target)


ROWS: Rows = {
    f"linalg_{name}": row("linalg", name, program.title, "NumPy", program.target)
    for name, program in PROGRAMS.items()
}
for name, title in JAX_PROGRAMS.items():
    ROWS[f"jax_{name}"] = row("jax", name, f"JAX: {title}", "XLA", 1)
ROWS["jax"] = measure_jax_mean
for name, title in MODELS.items():
    ROWS[f"model_{name}"] = row("model", name, title, "ONNX Runtime", 1)
    ROWS[f"model_{name}_iree"] = row("model", name, title, "IREE", 2)
for name in ("minilm", "resnet"):
    ROWS[f"compile_{name}"] = partial(measure_compiling, name=name, is_cached=False)
ROWS["compile_cached"] = partial(measure_compiling, name="minilm", is_cached=True)
