"""A test program for a device, and how to run it."""

import re
import subprocess
from dataclasses import dataclass, field

import numpy as np


@dataclass
class Run:
    """Arguments for @main, and either its results or a pattern for its error."""

    inputs: list
    outputs: list = field(default_factory=list)
    error: str | None = None

    def __post_init__(self):
        self.inputs = [np.array(x) for x in self.inputs]
        self.outputs = [np.array(x) for x in self.outputs]


@dataclass
class Program:
    """`source` has one public function, @main. `flags` are for the compiler."""

    name: str
    source: str
    runs: list
    flags: tuple = ()


def assert_same(actual, expected, what):
    """Equal values and types. A zero's sign counts, and a NaN's payload does not."""
    np.testing.assert_array_equal(actual, expected, err_msg=what, strict=True)
    if expected.dtype.kind == "f":
        zeros = expected == 0
        signs = [np.signbit(array[zeros]) for array in (actual, expected)]
        np.testing.assert_array_equal(*signs, err_msg=f"{what}: signs of zeros")


def check(program, folder):
    """Runs `program` with kin-run."""
    folder.mkdir(parents=True, exist_ok=True)
    source = folder / f"{program.name}.mlir"
    source.write_text(program.source)
    for number, run in enumerate(program.runs):
        what = f"{program.name}, run {number}"
        command = ["kin-run", source, *program.flags]
        for k, array in enumerate(run.inputs):
            np.save(folder / f"in{k}.npy", array)
            command.append(f"--input={folder}/in{k}.npy")
        paths = [folder / f"out{k}.npy" for k in range(len(run.outputs))]
        command += [f"--output={path}" for path in paths]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == bool(run.error), f"{what}:\n{done.stderr}"
        if run.error:
            assert re.search(run.error, done.stderr), f"{what}:\n{done.stderr}"
        for k, (path, expected) in enumerate(zip(paths, run.outputs, strict=True)):
            assert_same(np.load(path), expected, f"{what}, result {k}")
