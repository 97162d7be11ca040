"""Assignments to slices are maps, and give NumPy's results at any size and overlap."""

import math
import operator

import kin
import numpy as np
import pytest
from helpers import check
from numpy.lib.stride_tricks import as_strided
from numpy.testing import assert_array_equal

# A target of this many 8-byte elements is large enough for the thread pool.
LARGE = 1 << 17


def assign(target, source):
    target[...] = source


def subtract(target, source):
    target -= source


def fill(target, source):
    target[...] = source.size


def copy(target, source):
    target[...] = source.copy()


def random_view(rng, shape, length):
    """A function that views `shape` in a buffer, with random order, steps and start."""
    strides, span = [0] * len(shape), 1
    for axis in rng.permutation(len(shape)):
        strides[axis] = span * int(rng.choice([1, 1, 1, -1, 2]))
        span = abs(strides[axis]) * max(shape[axis], 1)
    pairs = zip(shape, strides, strict=True)
    first = sum(max(size - 1, 0) * max(-stride, 0) for size, stride in pairs)
    first += int(rng.choice([0, 1, length - span]))
    return lambda buffer: as_strided(buffer[first:], shape, [8 * s for s in strides])


@pytest.mark.parametrize(
    ("function", "rank", "source_rank", "dtype"),
    [
        (assign, 0, 1, np.int64),
        (assign, 1, 1, np.int64),
        (assign, 2, 1, np.float64),
        (assign, 2, 3, np.int64),
        (subtract, 2, 2, np.int64),
        (fill, 2, 0, np.int64),
        (copy, 2, 2, np.int64),
    ],
)
def test_random_views_of_one_buffer(function, rank, source_rank, dtype):
    signature = kin.types.void(
        kin.types.Array(kin.types.from_dtype(np.dtype(dtype)), rank, "A"),
        kin.types.Array(kin.types.int64, source_rank, "A"),
    )
    compiled = kin.jit(signature)(function)
    for seed in range(120):
        rng = np.random.default_rng(seed)
        shape = [int(rng.choice([0, 1, 2, 3, 3, 7, 7])) for _ in range(rank)]
        if rank and seed % 10 == 0:
            shape[rng.integers(rank)] = LARGE + 5
        padded = ([1] * source_rank + shape)[rank:]
        source_shape = [size if rng.random() < 0.8 else 1 for size in padded]
        length = 8 * math.prod(max(size, 1) for size in shape) + 2
        target, source = (random_view(rng, s, length) for s in (shape, source_shape))
        ours = rng.integers(-(2**40), 2**40, length)
        theirs = ours.copy()
        compiled(target(ours).view(dtype), source(ours))
        function(target(theirs).view(dtype), source(theirs).copy())
        assert_array_equal(ours, theirs, f"seed {seed}")


@pytest.mark.parametrize("dtype", [np.bool_, np.int16, np.float32, np.complex128])
def test_large_arrays_of_each_width(dtype):
    def f(a, b):
        a[:] = 1
        a[::3] = 0
        b[:] = a[::-1]
        b[:] = b[0:]
        return b.copy(), np.zeros_like(a)

    check(f, (np.zeros(8 * LARGE + 1, dtype), np.zeros(8 * LARGE + 1, dtype)))


@pytest.mark.parametrize("size", [3, LARGE])
def test_a_target_that_repeats_its_elements_is_written_in_order(size):
    cell = np.zeros(1, np.int64)
    repeated = as_strided(cell, (size,), (0,))
    kin.jit(assign)(repeated, np.arange(size))
    assert cell[0] == size - 1
    kin.jit(subtract)(repeated, 1)
    assert cell[0] == -1


def test_an_update_that_raises_stops_at_that_element():
    @kin.jit
    def power(a, b):
        a **= b

    a, exponents = np.full(LARGE, 3), np.full(LARGE, 2)
    exponents[100] = -1
    with pytest.raises(ValueError, match="negative"):
        power(a, exponents)
    assert_array_equal(a, np.where(np.arange(LARGE) < 100, 9, 3))


def test_an_error_has_the_line_of_its_own_assignment():
    def f(a, b):
        a[:] = a[::-1]
        a[:] = b[::-1]

    with pytest.raises(ValueError, match="axis of size 2 to one of size 3") as error:
        kin.jit(f)(np.zeros(3), np.zeros(2))
    assert error.value.location.line == f.__code__.co_firstlineno + 2


def test_only_an_update_meets_an_overload():
    @kin.overload(operator.sub)
    def _(x, y):
        return lambda x, y: x * y

    target = np.full(LARGE, 2.0)
    kin.jit(assign)(target, np.full(LARGE, 3, np.int8))
    kin.jit(subtract)(target, 5.0)
    assert_array_equal(target, 15)


def test_only_serial_code_on_the_host_has_a_map():
    def clear(a):
        a[0] = 0

    def clear_rows(a):
        for i in kin.prange(len(a)):
            a[i] = 0

    def count_maps(function, **options):
        compiled = check(function, np.ones((2, 3)), **options)
        return compiled.inspect("parallel").count("call @kin_map_begin")

    assert count_maps(clear) == 1
    with pytest.warns(RuntimeWarning, match="nothing is offloaded"):
        assert count_maps(clear, offload="spirv", offload_loops=False) == 1
    assert count_maps(clear_rows) == 0


def test_a_fill_leaves_a_parallel_loop_on_lanes():
    def f(x):
        for i in kin.prange(x.shape[1]):
            x[1:, i] = math.exp(x[0, i])

    assert "is vectorized" in check(f, np.zeros((3, 100))).explain(np.zeros((3, 1)))
