"""Plain loops get lanes and threads, and keep the serial loop's bits."""

import math

import kin
import numpy as np
import pytest
from helpers import check

rng = np.random.default_rng(0)
SIZES = (0, 1, 7, 8, 33, 100)


def said_of(compiled, arguments, line):
    """The remarks on the loop that is `line` lines below the `def`."""
    line += compiled.py_func.__code__.co_firstlineno
    remarks = compiled.explain(*arguments).splitlines()
    return " ".join(each for each in remarks if f".py:{line}:" in each)


def test_an_independent_loop():
    def scale(x, out):
        for i in range(len(x)):
            out[i] = math.sqrt(x[i]) / 3

    calls = [(rng.random(n), np.zeros(n)) for n in (*SIZES, 100_001)]
    said = said_of(check(scale, *calls), calls[0], 1)
    assert "is vectorized" in said
    assert "runs on threads" in said
    serial = check(scale, *calls, parallel=False)
    assert "stays on one thread" in said_of(serial, calls[0], 1)
    assert "kin_parallel_for" not in serial.inspect("llvm")


@pytest.mark.parametrize("step", [1, -1, 2])
@pytest.mark.parametrize("offset", [0, 1, 9, 200])
def test_arguments_that_overlap(step, offset):
    def double(x, out):
        for i in range(len(x)):
            out[i] = 2 * x[i] + 1

    ours, theirs = np.arange(600.0), np.arange(600.0)
    for run, memory in ((kin.jit(double), ours), (double, theirs)):
        run(memory[:100], memory[offset:][::step][:100])
    np.testing.assert_array_equal(ours, theirs)


def test_a_dependence_is_named():
    def smooth(a):
        for i in range(1, len(a)):
            a[i] += a[i - 1]

    said = said_of(check(smooth, rng.random(100)), [np.ones(1)], 1)
    assert "not vectorized: an iteration may read an element that another" in said


def test_lanes_go_around_a_reducing_loop():
    def matmul(a, b, c):
        for i in range(a.shape[0]):
            for j in range(b.shape[1]):
                for k in range(a.shape[1]):
                    c[i, j] += a[i, k] * b[k, j]

    shapes = [(3, 0, 5), (2, 3, 70), (40, 41, 42)]
    calls = [
        (rng.random((m, k)), rng.random((k, n)), np.ones((m, n))) for m, k, n in shapes
    ]
    compiled = check(matmul, *calls)
    assert "runs on threads" in said_of(compiled, calls[0], 1)
    assert "is vectorized" in said_of(compiled, calls[0], 2)


def test_lanes_go_around_a_recurrence():
    def smooth(x, alpha, out):
        for row in range(x.shape[0]):
            level = 0.0
            for i in range(x.shape[1]):
                level = alpha * x[row, i] + (1 - alpha) * level
                out[row, i] = level

    calls = [(rng.random((n, 37)), 0.1, np.zeros((n, 37))) for n in SIZES]
    assert "is vectorized" in said_of(check(smooth, *calls), calls[-1], 1)


def test_a_sum_of_floats_keeps_its_order():
    def energy(x):
        total = 0.0
        for i in range(len(x)):
            if x[i] > 0.2:
                total += math.sqrt(x[i]) / (x[i] + 1e-9) / 7
        return total

    compiled = check(energy, *(rng.random(n) for n in (*SIZES, 50_000)))
    said = said_of(compiled, [np.ones(1)], 2)
    assert "combines in order" in said
    assert "regrouping would change its bits" in said
    fast = kin.jit(energy, fastmath=True)
    assert "runs on threads" in said_of(fast, [np.ones(1)], 2)


def test_sums_of_integers_get_threads():
    def count(x, bins):
        counts, odd, top = np.zeros(bins, np.int64), 0, x[0]
        for i in range(len(x)):
            counts[x[i] % bins] += 1
            top = max(top, x[i])
            if x[i] & 1:
                odd -= 1
        return counts, odd, top

    calls = [(rng.integers(-999, 999, n), 7) for n in (1, 50, 100_000)]
    assert "runs on threads" in said_of(check(count, *calls), calls[0], 2)


def test_what_is_not_a_reduction_stays_in_order():
    def restart(x):
        total = doubled = 0
        for i in range(len(x)):
            total = total + x[i] if x[i] else 0
        for i in range(len(x)):
            doubled = (doubled + doubled + x[i]) & 1023
        return total, doubled

    check(restart, rng.integers(0, 900, 200_000))


@pytest.mark.parametrize("special", [np.nan, 0.0, -0.0, np.inf])
def test_a_search_for_the_best(special):
    def find(x):
        best, where = x[0], 0
        for i in range(len(x)):
            if x[i] > best:
                best, where = x[i], i
        return math.copysign(1, best), best, where

    arrays = [-rng.random(n) for n in (1, 31, 64, 500)] + [np.arange(-300.0, 0)]
    for x in arrays:
        x[rng.integers(len(x), size=3)] = special, -special, special
    assert "no better" in said_of(check(find, *arrays), arrays[:1], 2)


def test_an_element_that_is_updated_under_a_condition():
    def pull(x, force):
        for i in range(len(x)):
            for j in range(len(x)):
                if x[j] > x[i]:
                    force[i, 0] += x[j] - x[i]
                    force[i, 1] -= x[j]

    check(pull, *((rng.random(n), np.ones((n, 2))) for n in (*SIZES, 300)))


@pytest.mark.parametrize("size", [0, 3, 31, 32, 500])
def test_temporary_arrays(size):
    def spread(x):
        total, kept = 0.0, np.zeros(2)
        for i in range(1, len(x)):
            pair, row = np.zeros(2), np.empty(x.shape[1])
            for k in range(len(row)):
                row[k] = x[i, k] - x[i - 1, k]
                pair[k % 2] += row[k]
            total += pair[0] - pair[1] + kept[0]
            if i % 3 == 0:
                kept = np.full(2, total)
        return total, kept

    check(spread, rng.random((20, size)))


@pytest.mark.parametrize("n", [0, 1, 2, 7, -3, 1023, 1024, -5000, 2**62 + 1])
def test_whole_powers(n):
    x = np.array([1.1, -1.001, 0.0, -0.0, np.inf, 1.0, -1.0, 1e-200])
    found = kin.jit(lambda x, n: x**n)
    with np.errstate(all="ignore"):
        expected = np.abs(x) ** float(n) * np.where(np.signbit(x) & (n % 2 == 1), -1, 1)
    np.testing.assert_allclose([found(each, n) for each in x], expected, rtol=3e-16)
