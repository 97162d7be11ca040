"""What holds for array code as a whole: overloads, refusals, fusion and rounding."""

import math
import operator
from itertools import starmap

import kin
import numpy as np
import pytest
from helpers import agrees, check
from kin import errors, types

M = np.arange(12.0).reshape(3, 4)


@agrees(M, M.T, M[:0])
def test_iterators(a):
    total = 0.0
    for i, j in np.ndindex(a.shape):
        total = total / 2 + a[i, j] * j
    for (i, _), x in np.ndenumerate(a):
        total = total / 2 + x * i
    for x in a.flat:
        total = total / 2 + x
    return total


@agrees(M - 3)
def test_error_states(a):
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = a / a
        return np.where(a != 0, ratio, 0)


@agrees(M)
def test_a_comprehension_has_its_own_scope(a):
    i = 7
    return np.array([a[i].sum() for i in range(3)]), i


@agrees(M.astype(np.float32))
def test_a_sum_from_a_loop_keeps_its_dtype_beside_an_array(a):
    total = 0
    for x in a.flat:
        total += x
    return a * (total + len(a))


def test_expressions_and_masks_in_a_parallel_loop():
    def function(a):
        out = np.zeros(len(a))
        for i in kin.prange(len(a)):
            row = a[i] * 2
            out[i] = row[row > 5].sum() + np.sort(row)[1]
        return out

    check(function, np.random.default_rng(0).integers(0, 9, (3000, 11)))


def test_an_overload_for_elements_reaches_operators_and_reductions():
    @kin.overload(operator.add)
    def saturate(x, y):
        if x == y == types.uint8:
            return lambda x, y: np.uint8(min(np.int64(x) + np.int64(y), 255))
        return None

    a = np.uint8([200, 100])
    found, total, rest = kin.jit(
        lambda a: (a + 100, a.sum(dtype=np.uint8), a[len(a) - 1 :])
    )(a)
    assert (found.tolist(), total, rest.tolist()) == ([255, 200], 255, [100])


def test_an_overload_for_arrays_goes_before_that_for_elements():
    @kin.overload(np.sin)
    def sine(x):
        if isinstance(x, types.Array):
            return (lambda x: x + 10) if x.ndim == 2 else None
        return lambda x: x + 1

    double = kin.jit(lambda a: 2 * np.sin(a))
    assert (double(M)[0, 0], double(M[0])[0]) == (20, 2)


def test_an_overload_from_a_library_reaches_elements(tmp_path):
    library = tmp_path / "sine.mlir"
    library.write_text(
        'kin.overload "math.sin" on cpu (%x: f64) -> f64 { kin.return %x : f64 }'
    )
    found = kin.jit(lambda a: np.sin(a) + 1, libraries=library)(M)
    np.testing.assert_array_equal(found, M + 1)


def test_one_error_lists_all_that_is_missing():
    def helper(a):
        return np.linalg.eig(a)

    def function(a):
        b = np.fft.fft(a)
        return helper(b), b.tobytes(), {1: 2}

    with pytest.raises(errors.UnsupportedError) as raised:
        kin.jit(function)(M)
    assert "'numpy.fft.fft'" in raised.value.message
    assert raised.value.location.line == function.__code__.co_firstlineno + 1
    for name in ("numpy.linalg.eig", "numpy.ndarray.tobytes", "a dict"):
        assert name in str(raised.value)


def test_an_error_in_a_numpy_function_is_at_the_call():
    with pytest.raises(
        np.exceptions.AxisError, match=r"test_programs.py.*axis 2 is out"
    ):
        kin.jit(lambda a: np.median(a, 2))(M)


def test_statements_fuse():
    def function(a, b):
        t = a * 2
        u = np.sqrt(t) + b
        return (u * t).sum()

    compiled = check(function, (np.ones(9) * 2, np.ones(9)))
    assert compiled.explain(np.ones(9), np.ones(9)).count("as the step") == 1


@pytest.mark.parametrize("count", [100, 10**4, 3 * 10**6])
def test_sums_are_as_exact_as_numpys(count):
    rows = np.random.default_rng(0).random((8, count), np.float32) + 1
    exact = np.array([math.fsum(row.astype(float)) for row in rows])
    each = kin.jit(lambda a: a.sum())
    ours = [list(map(each, rows)), kin.jit(lambda a: a.sum(1))(rows)]
    limit = max(np.abs(rows.sum(1) / exact - 1).max(), np.finfo(np.float32).eps)
    assert np.abs(ours / exact - 1).max() <= limit


def test_results_do_not_depend_on_threads():
    def function(a):
        return a.sum(), np.exp(a).mean(0), a.std(1), a.T @ a, a[0] @ a[1]

    a = np.random.default_rng(0).random((700, 900), np.float32)
    threads, results = kin.get_num_threads(), []
    try:
        for count in (1, 3):
            kin.set_num_threads(count)
            results.append(kin.jit(function)(a))
    finally:
        kin.set_num_threads(threads)
    for pair in zip(*results, strict=True):
        np.testing.assert_array_equal(*pair)


def test_medians_of_many_rows_of_each_short_length():
    rng = np.random.default_rng(0)
    tables = [rng.integers(0, 50, (600, length)) for length in range(1, 70)]
    check(lambda a: np.median(a, 1), *tables)


def test_rolls_fuse_with_their_readers():
    def function(a, i, j):
        a += np.roll(a, (i, j), (0, 1)) * 2 - np.roll(a, -j, 1)
        return np.roll(a, i).sum(0), np.roll(a, j, 0).max(1)

    a = np.random.default_rng(0).integers(0, 99, (37, 5003), np.int16)
    check(function, (a, 1, -1), (a, 0, 0), (a, -40, 4100), (a[:, :1], 2, 3))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_histograms_of_values_at_the_edges(dtype):
    def around_edges(low, high, count):
        edges = np.linspace(dtype(low), dtype(high), count + 1)
        beside = [np.nextafter(edges, dtype(end)) for end in (low, high)]
        return np.concatenate([edges, *beside]), count

    limits = [(0, 1, 10), (-0.3, 7e5, 997), (1000.1, 1000.7, 300), (-1e-30, 1e-30, 7)]
    check(lambda a, count: np.histogram(a, count)[0], *starmap(around_edges, limits))


def test_any_byte_but_zero_is_a_true_flag():
    rng = np.random.default_rng(0)
    tables = [rng.integers(0, 256, 999) * (rng.random(999) < x) for x in (0.01, 0.5, 1)]
    check(lambda a: np.flatnonzero(a.view(np.bool_)), *np.uint8(tables))


def test_covariances_of_many_variables():
    rng = np.random.default_rng(0)
    z = rng.random((450, 9)) + 1j * rng.random((450, 9))
    np.testing.assert_allclose(kin.jit(lambda z: np.cov(z))(z), np.cov(z), atol=1e-15)
