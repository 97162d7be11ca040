"""The programs of the test suite: the examples, and random kernels."""

import runpy

from suite import Pack

SEEDS_PER_BATCH = 24
NUM_BATCHES = 2


def pack(pack: Pack) -> None:
    inputs = pack.root / "test/Conversion/Kernels/Inputs"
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
