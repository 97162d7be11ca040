"""Random tensor programs, beside the plain loops that upstream makes of them.

`KIN_TEST_TENSORS=FIRST:END` runs other seeds.
"""

import copy
import os

import kin
import numpy as np
import pytest
from tensors.random_tensors import Program

SEEDS = range(*map(int, os.environ.get("KIN_TEST_TENSORS", "0:60").split(":")))
UNFUSED = [
    "kin-resolve{hardware=native}",
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops "
    "copy-before-write function-boundary-type-conversion=identity-layout-map}",
    "convert-linalg-to-loops",
]


def call(function, arguments, threads):
    before = kin.get_num_threads()
    kin.set_num_threads(threads)
    try:
        results = function(*arguments)
    finally:
        kin.set_num_threads(before)
    return results if isinstance(results, tuple) else (results,)


@pytest.mark.parametrize(
    ("seed", "offload"),
    [(seed, None) for seed in SEEDS]
    + [(seed, "spirv" if seed % 4 else "dpu") for seed in SEEDS[::3]],
)
def test_fused_code_agrees_with_unfused_loops(seed, offload):
    program = Program(seed)
    # The target must see the overloads too.
    text = program.text.replace(" on cpu ", " on generic ") if offload else program.text
    module = kin.Module.parse(text)
    unfused = module.run_passes(UNFUSED).compile(cache=False).main
    expected = call(unfused, copy.deepcopy(program.arguments), 1)

    fused = module.compile(offload=offload, cache=False, check=seed % 4 == 0).main
    arguments = copy.deepcopy(program.arguments)
    first, *others = (call(fused, arguments, threads) for threads in (1, 2, 5))
    tolerance = {"f32": 3e-3, "f64": 1e-10, "i32": 0}[program.element]
    for found, wanted in zip(first, expected, strict=True):
        scale = np.abs(wanted).max(initial=1)
        np.testing.assert_allclose(found, wanted, 0, tolerance * scale, strict=True)
    for results in others:
        assert [r.tobytes() for r in results] == [r.tobytes() for r in first]

    # No argument is written, and each result is a new array.
    np.testing.assert_equal(arguments, program.arguments)
    for number, result in enumerate(first):
        for other in (*first[:number], *arguments):
            assert not np.shares_memory(result, other)
