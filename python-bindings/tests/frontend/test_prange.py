"""Parallel loops."""

from concurrent.futures import ThreadPoolExecutor

import kin
import numpy as np
import pytest
from helpers import agrees
from kin import prange

NUMBERS = np.random.default_rng(0).integers(-99, 99, 100_003)


@agrees(NUMBERS, NUMBERS[:0], NUMBERS.astype(np.float64))
def test_reductions(a):
    total, count, low, high, sign = 5, 0, 1000, -1000, 1
    for i in prange(len(a)):
        if a[i] == 0:
            continue
        total -= a[i]
        count = count + 1
        low = min(low, a[i])
        high = max(a[i], high)
        sign *= -1 if a[i] < 0 else 1
    return total, count, low, high, sign


@agrees((2, 50_000, 7), (50_000, 2, -7), (5, 5, 1))
def test_steps(start, stop, step):
    a = np.zeros(50_001)
    for i in prange(start, stop, step):
        a[i] = i
    return a


@agrees(NUMBERS[:90_000].reshape(300, 300))
def test_nested_loops_with_private_arrays(a):
    out, total = np.empty(len(a), np.int64), 0
    for i in prange(len(a)):
        scratch = np.zeros(2, np.int64)
        for j in prange(a.shape[1]):
            scratch[j % 2] += a[i, j]
            total += 1
        out[i] = scratch[0] - scratch[1]
    return out, total


@kin.jit
def row_sum(row):
    total = 0
    for j in prange(len(row)):
        total += row[j]
    return total


def test_parallel_callees_from_many_threads():
    @kin.jit
    def sums(a):
        out = np.empty(len(a), np.int64)
        for i in prange(len(a)):
            out[i] = row_sum(a[i])
        return out

    a = NUMBERS[:100_000].reshape(10, -1)
    with ThreadPoolExecutor(8) as pool:
        for found in pool.map(sums, [a] * 32):
            np.testing.assert_array_equal(found, a.sum(axis=1))
    assert len(sums.signatures) == 1


@agrees(np.arange(50), np.arange(2))
def test_neighbours(a):
    out = np.zeros_like(a)
    for i in prange(1, len(a)):
        out[i] = a[i - 1] + 100 * a[i - 2]
        if i > 2 or a[i] > 0:
            out[i] += a[i - 3]
        if not (i == 1 or i <= 0):
            out[i] += a[i - 2] * a[i - 3]
        j = i - 3
        if -3 < j < 4 and j != 0:
            out[i] -= a[j]
        elif j >= 0:
            j -= 1
            out[i] -= a[j]
    return out


def test_a_loop_on_a_device_has_a_work_item_for_each_iteration():
    @kin.jit(hardware="spirv")
    def divide(a, out, start):
        last = len(a) - 1
        for i in prange(start, last):
            out[i] = 1000 // a[i + 1]

    for start in (3, 2000):
        a, out, expected = np.arange(1000), np.zeros(1000), np.zeros(1000)
        divide(a, out, start)
        divide.py_func(a, expected, start)
        np.testing.assert_array_equal(out, expected)
    assert "gpu.thread_id" in divide.inspect("gpu")
    a[[701, 901]] = 0
    with pytest.raises(ZeroDivisionError) as raised:
        divide(a, out, 0)
    assert raised.value.index == 700


def test_parallel_can_be_turned_off():
    signature = "(int64[::1],)"
    assert "kin_parallel" in row_sum.inspect("llvm", signature)
    serial = kin.jit(row_sum, parallel=False)
    assert "kin_parallel" not in serial.inspect("llvm", signature)


def test_the_lowest_failing_index_is_reported():
    @kin.jit
    def invert(a):
        for i in prange(len(a)):
            a[i] = 100 // a[i]

    a = np.ones(1_000_000, np.int64)
    a[[700_000, 900_000]] = 0
    with pytest.raises(ZeroDivisionError, match=r"100 // a\[i\]") as raised:
        invert(a)
    assert raised.value.index == 700_000
    invert(np.ones(10, np.int64))


def test_a_shared_variable_must_be_a_reduction():
    @kin.jit
    def scan(a):
        total = 0
        for i in prange(len(a)):
            total += a[i]
            a[i] = total

    with pytest.raises(kin.Error, match="share 'total'"):
        scan(NUMBERS.copy())


def test_a_reduction_into_a_declared_integer():
    def total(a):
        s = 0
        for i in kin.prange(len(a)):
            s += a[i]
        return s

    a = np.tile([2.5, -0.5], 20_000)
    assert kin.jit(total, locals={"s": kin.int64})(a) == 20_000


def test_fork(run_script):
    printed = run_script("""
        import os
        import numpy as np
        import kin

        @kin.jit
        def total(a):
            s = 0
            for i in kin.prange(len(a)):
                s += a[i]
            return s

        assert total(np.ones(10**6, np.int64)) == 10**6
        child = os.fork()
        assert total(np.ones(10**6, np.int64)) == total(np.ones(10**6)) == 10**6
        if child == 0:
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0
        print("ok")
    """)
    assert printed == "ok"
