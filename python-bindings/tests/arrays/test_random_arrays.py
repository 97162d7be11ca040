"""Random array programs give NumPy's values, dtypes and exceptions.

They have views, aliases, stores between uses, NaNs, mixed dtypes, and sizes that are 1
only at run time. `KIN_TEST_ARRAYS=N` runs N of them on each hardware.
"""

import os

import kin
import pytest
from helpers import define
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st
from like_numpy import assert_agrees
from random_arrays import Program

COUNT = int(os.environ.get("KIN_TEST_ARRAYS", 0))


def check_program(random, **options):
    program = Program(random)
    note(program.text)
    compiled = kin.jit(define(program.text), **options)
    for make_arguments in program.makers:
        assert_agrees(compiled, make_arguments)


@settings(max_examples=COUNT or 20, phases=[Phase.generate])
@given(st.randoms(use_true_random=True))
def test_on_the_host(random):
    check_program(random)


@pytest.mark.parametrize("option", ["hardware", "offload"])
@settings(max_examples=COUNT or 5, phases=[Phase.generate])
@given(st.randoms(use_true_random=True))
def test_on_spirv(option, random):
    check_program(random, **{option: "spirv"})
