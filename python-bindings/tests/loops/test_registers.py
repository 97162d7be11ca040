"""Elements that a loop keeps in registers get the values that memory would."""

import itertools

import kin
import numpy as np
import pytest
from helpers import check, define
from numpy.lib.stride_tricks import as_strided

ROW_UPDATES = [
    "c[j] += a[k] * b[k, j]",
    "c[j] = max(c[j], b[k, j])",
    "c[j] = c[j] * 3 - k; c[j] += c[j] * b[k, j]",
    "c[j] += a[j]; a[j] -= c[j] + b[k, j]",
    "c[j] += c[k]",
    "b[0, j] += b[k, j]",
    "b[1, j] -= c[j] * a[k]",
]
RECURRENCES = [
    "c[j] = min(a[j] + 1, c[j - 1] + 1, b[k, j])",
    "c[j] = a[j]; a[j] = c[j - 1] + k",
    "b[k, j] = max(max(b[k, j - 1], a[j]) - 1, b[k - 1, j])",
    "if a[j] > 0: c[j] = c[j - 1] + 1\n      else: c[j] = max(c[j - 1], a[k])",
    "if a[j] > 0: c[j] = c[j - 1] + 1",
    "c[j] = c[j - 1] + 1 if j > 1 else 7",
]


def make_arguments(dtype, overlap, step):
    memory = (np.random.default_rng(0).integers(-4, 9, 2000) * 1.1).astype(dtype)
    c = as_strided(memory[40 if overlap else 1800 :], [40], [step * memory.itemsize])
    return memory, (memory[:40], memory[40:1640].reshape(40, 40), c)


@pytest.mark.parametrize("dtype", [np.int64, np.float64])
@pytest.mark.parametrize("statement", ROW_UPDATES + RECURRENCES)
def test_a_nest_matches_python(statement, dtype):
    function = define(
        "def f(a, b, c, first, rows, columns):\n"
        "  for k in range(first, rows):\n"
        "    for j in range(first, columns):\n"
        f"      {statement}\n"
    )
    compiled = kin.jit(function)
    layouts = [(False, 1), (True, 1), (False, 0)]
    for layout, *bounds in itertools.product(
        layouts, (0, 1), (0, 3, 4, 5, 11), (1, 9, 40, 41)
    ):
        outcomes = []
        for run in (compiled, function):
            memory, arrays = make_arguments(dtype, *layout)
            try:
                with np.errstate(all="ignore"):
                    run(*arrays, *bounds)
                failed = False
            except IndexError:
                failed = True
            outcomes.append((failed, memory))
        np.testing.assert_equal(*outcomes, err_msg=str((layout, bounds)))


def add_window(a, i):
    return a[i] + a[i - 1 : i + 1].sum()


@pytest.mark.parametrize("loop", [range, kin.prange])
@pytest.mark.parametrize("is_in_place", [False, True])
def test_a_callee_s_reduction_is_seen(loop, is_in_place):
    def slide(a):
        out = a if is_in_place else np.zeros_like(a)
        for i in loop(1, len(a)):
            out[i] = add_window(a, i) % 97
        return out

    check(slide, np.arange(6.0), np.arange(100_000.0))
