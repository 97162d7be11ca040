"""The programs of the test suite: the examples, random kernels and the GPU stage's."""

import runpy
import sys

from suite import Pack

SEEDS_PER_BATCH = 24
NUM_BATCHES = 2


def pack_stage_programs(pack: Pack) -> None:
    folder = pack.root / "test/Conversion/KinToGPU/Inputs"
    sys.path.append(str(folder))
    for own in runpy.run_path(f"{folder}/programs.py")["make_programs"](pack.node):
        program = pack.compile(f"stage_{own.name}", own.source, *own.flags)
        for number, run in enumerate(own.runs):
            name, error = f"run {number}", run.error or ""
            program.check(name, "main", *run.inputs, results=run.outputs, error=error)


def pack_kernels(pack: Pack) -> None:
    inputs = pack.root / "test/Transforms/Kernels/Inputs"
    for name, arguments, result in runpy.run_path(f"{inputs}/examples.py")[
        "make_cases"
    ]():
        source = (pack.root / f"docs/examples/{name}.mlir").read_text()
        pack.compile(name, source).check(name, "main", *arguments, results=[result])

    make_batch = runpy.run_path(f"{inputs}/random_kernels.py")["make_batch"]
    for first in range(0, NUM_BATCHES * SEEDS_PER_BATCH, SEEDS_PER_BATCH):
        batch = make_batch(range(first, first + SEEDS_PER_BATCH))
        program = pack.compile(f"random{first}", batch.source)
        name = f"a row for each seed from {first}"
        program.check(name, "main", *batch.inputs, results=batch.outputs)


PARTS = [pack_stage_programs, pack_kernels]
