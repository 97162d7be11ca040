"""Signal handlers run during compiled code, and one that raises ends the call."""

import math
import signal
import threading
from contextlib import contextmanager

import kin
import numpy as np
import pytest
from kin import NdRange, prange

FOREVER = 2**60


class StopError(Exception):
    pass


@contextmanager
def alarms(handler):
    """The timer counts this process's own time, so a busy machine cannot matter."""
    previous = signal.signal(signal.SIGVTALRM, lambda *_: handler())
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.02, 0.02)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def stop():
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    raise StopError


@kin.jit
def spin(n):
    x = 3
    while n > 1 and x != 1:
        x = (3 * x + 1) % 1000 * 2
    return x


@kin.jit
def add_up(n):
    total = 0.0
    for i in range(n):
        total += math.sqrt(i)
    return total


@kin.jit
def count(n):
    total = 0
    for i in range(n):
        total += i * i % 7
    return total


@kin.jit
def empty_inner_loops(n):
    total = 0.5
    for i in range(n):
        for _ in range(-i):
            total += 1
        total = total * 0.9 + 1
    return total


@kin.jit
def empty_inner_while(n):
    total = 0.5
    for i in range(n):
        while i < -total:
            i = i // 2 if i % 2 == 0 else 3 * i + 1
            total += 1
        total = total * 0.9 + 1
    return total


@kin.jit
def empty_checked_loops(n):
    order, total = np.zeros(4, np.int64), 0.5
    for _ in range(n):
        for j in range(int(-total)):
            order[order[j]] += 1
        total = total * 0.9 + 1
    return total


@kin.jit
def fibonacci(n):
    return n if n < 2 else fibonacci(min(n, 90) - 1) + fibonacci(min(n, 90) - 2)


@kin.jit
def only_the_last_iteration(n):
    out = np.zeros(4000)
    for i in prange(len(out)):
        out[i] = spin(n if i == len(out) - 1 else 0) + add_up(1000)
    return out


@kin.jit
def allocates(n):
    kept = np.ones(1000)
    for _ in range(n):
        kept = kept.copy()
    return kept


@kin.kernel
def spin_in_groups(item, out, n):
    kin.group_barrier(item.get_group())
    out[item.get_global_id(0)] = spin(n)


def kernel(n):
    kin.call_kernel(spin_in_groups, NdRange((64,), (8,)), np.zeros(64), n)


spin_each = kin.vectorize(lambda n: spin(n))


def ufunc(n):
    spin_each(np.full(5000, n))


def numpy_loop(n):
    spin_each(np.full(4, n), where=np.arange(4) > 0, out=np.zeros(4, np.int64))


@pytest.mark.parametrize(
    "function",
    [
        spin,
        add_up,
        count,
        empty_inner_loops,
        empty_inner_while,
        empty_checked_loops,
        fibonacci,
        only_the_last_iteration,
        allocates,
        kernel,
        ufunc,
        numpy_loop,
    ],
)
def test_a_handler_that_raises_ends_the_call(function):
    function(1)
    with pytest.raises(StopError), alarms(stop):
        function(FOREVER)
    function(1)


def test_a_handler_may_return_and_call_compiled_code():
    seen = []

    def handler():
        seen.append(count(1000))
        if len(seen) == 3:
            stop()

    expected = count(1000)
    spin(1)
    with pytest.raises(StopError), alarms(handler):
        spin(2)
    assert seen == [expected] * 3


def test_other_threads_carry_on():
    n, results = 50_000_000, []
    expected = add_up(n)
    spin(1)
    other = threading.Thread(target=lambda: results.append(add_up(n)))
    with pytest.raises(StopError), alarms(stop):
        other.start()
        spin(2)
    other.join()
    assert results == [expected]


def test_a_shipped_library_has_no_polls():
    module = kin.Module.parse(add_up.inspect("kin", "(int64,)"))
    assert b"interrupted" not in module.emit("llvm")


def test_a_loop_on_lanes_resumes_after_a_handler():
    @kin.vectorize
    def count_down(x):
        total = 0.0
        while x > 0:
            total, x = total + x, x - 1
        return total

    x = 2e6 + np.arange(64)
    count_down(np.ones(64))
    calls = []
    with alarms(lambda: calls.append(None)):
        while len(calls) < 10:
            np.testing.assert_array_equal(count_down(x), x * (x + 1) / 2)
