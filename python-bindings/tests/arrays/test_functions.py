"""Each of NumPy's functions that compiles gives what NumPy does.

`KIN_TEST_DTYPES=int8,complex64` runs them all on other dtypes too.
"""

import ast
import os
from functools import partial
from pathlib import Path

import kin
import numpy as np
import pytest
from helpers import define
from like_numpy import assert_agrees

NAMES = "v, w, m, n, s, t, i, p, z, k"
_TEXT = Path(__file__).with_name("expressions.txt").read_text()
LINES = [line for line in _TEXT.splitlines() if line and not line.startswith("#")]


def make_dense(dtype=np.float64):
    rng = np.random.default_rng(1)
    v, w, m, n, s, t, y = (
        rng.integers(-8, 12, shape) / (4 if np.dtype(dtype).kind in "fc" else 2)
        for shape in [7, 7, (5, 7), (5, 7), (5, 5), (3, 4, 5), (5, 7)]
    )
    if np.dtype(dtype).kind in "fc":
        n[0, 2] = n[1, 0] = n[3, 2] = np.nan
    s = np.sign(s) @ np.sign(s).T + 6 * np.eye(5)
    with np.errstate(invalid="ignore"):
        arrays = [
            (abs(x) if np.dtype(dtype).kind == "u" else x).astype(dtype)
            for x in (v, w, m, n, s, t)
        ]
    z = (m + 1j * y).astype(np.result_type(dtype, np.complex64))
    return [*arrays, np.array([3, 0, 6, 2, 2, 5, 1]), y > 0, z, 1]


def make_strided(dtype=np.float32):
    """Each array is backwards along one axis, and has gaps along another."""

    def spread(array):
        room = np.zeros((*array.shape[:-1], 2 * array.shape[-1]), array.dtype)
        view = room[..., ::2][::-1]
        view[...] = array
        return view

    return [spread(x) if isinstance(x, np.ndarray) else x for x in make_dense(dtype)]


def make_empty():
    """The axes of 7 elements have none."""
    return [x[..., :0].copy() if np.shape(x)[-1:] == (7,) else x for x in make_dense()]


def compile_line(line, **options):
    *statements, result = line.split("; ")
    body = "".join(f"    {each}\n" for each in [*statements, f"return {result}"])
    return kin.jit(define(f"def f({NAMES}):\n{body}"), **options)


@pytest.mark.parametrize("line", LINES)
def test_dense_and_empty(line):
    compiled = compile_line(line)
    # A line that is there for its error has only one expression.
    assert_agrees(compiled, make_dense, may_fail=len(split(line)) == 1)
    assert_agrees(compiled, make_empty)


def split(line):
    result = ast.parse(line).body[-1].value
    return result.elts if isinstance(result, ast.Tuple) else [result]


@pytest.mark.parametrize("line", LINES)
def test_strided(line):
    assert_agrees(compile_line(line), make_strided)


@pytest.mark.parametrize("dtype", os.environ.get("KIN_TEST_DTYPES", "int16").split(","))
@pytest.mark.parametrize("line", LINES)
def test_other_dtype(line, dtype):
    assert_agrees(compile_line(line), partial(make_dense, dtype))
