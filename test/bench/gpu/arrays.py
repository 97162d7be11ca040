"""NumPy programs of the benchmark, offloaded, beside NumPy on the host."""

import importlib
import inspect
import runpy
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from suite import HERE, Bench, Pack

# By the file that defines them. Their arguments are small enough to pack.
PROGRAMS = {
    "simulations": ["wave", "lennard_jones", "boids"],
    "networks": ["attention"],
    "clustering": ["gaussian_mixture"],
}


def find_program(path: Path, name: str) -> tuple[Callable[..., Any], list[Any]]:
    """The function, with all its arguments."""
    names = runpy.run_path(str(path))
    arguments = inspect.signature(names[name]).bind(*names["PROGRAMS"][names[name]]())
    arguments.apply_defaults()
    return names[name], list(arguments.args)


def pack_file(file: str, pack: Pack) -> None:
    # The machine with the GPU has no Kin.
    sys.path.append(str(pack.root / "build/python"))
    kin: Any = importlib.import_module("kin")
    path = pack.root / f"test/bench/Inputs/numpy/{file}.py"
    shutil.copy(path, pack.folder)
    for name in PROGRAMS[file]:
        function, arguments = find_program(path, name)
        signature = tuple(map(kin.typeof, arguments))
        text = kin.jit(function, offload=pack.node).inspect("kin", signature)
        program = pack.compile(f"numpy_{name}", text.replace("@__call", "@main"))
        result = function(*(np.copy(x) if np.ndim(x) else x for x in arguments))
        results = result if isinstance(result, tuple) else [result]
        program.check(name, "main", *arguments, results=results, relative=1e-4)


PARTS = [partial(pack_file, file) for file in PROGRAMS]


def measure(bench: Bench) -> None:
    for file, names in PROGRAMS.items():
        for name in names:
            function, arguments = find_program(HERE / f"{file}.py", name)
            kin = partial(bench.load(f"numpy_{name}").call, "main", *arguments)
            title = f"`{name}`, with its copies, beside NumPy"
            bench.report(title, kin, partial(function, *arguments), target=1)
