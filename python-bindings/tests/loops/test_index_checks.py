"""Indices are checked by default, and the checks cost a loop one test."""

import kin
import numpy as np
import pytest
from helpers import agrees, check
from kin import NdRange, Range

LARGE = 300_000


def shift(source, target, n):
    for i in range(n):
        target[i] = source[i + 1]


def test_the_error_names_the_line_the_index_and_the_size():
    with pytest.raises(IndexError, match=r"index 5 .* of size 5") as raised:
        kin.jit(shift)(np.ones(5), np.ones(9), 9)
    assert "target[i] = source[i + 1]" in str(raised.value)


def gather(where, source, target):
    for i in range(len(where)):
        target[i] = source[where[i]]


def store_then_gather(where, source, target):
    for i in range(len(where)):
        target[i] = 7
        target[i] += source[where[i]]


@pytest.mark.parametrize("function", [gather, store_then_gather])
@pytest.mark.parametrize("bad", [0, 5, 16, LARGE // 2, LARGE - 1])
def test_a_failure_leaves_what_the_serial_loop_would(function, bad):
    where = np.arange(LARGE) % 10 - 5
    where[bad], where[-1] = 10, -11
    ours, theirs = np.zeros((2, LARGE))
    for run, target in ((kin.jit(function), ours), (function, theirs)):
        with pytest.raises(IndexError, match=f"index {where[bad]} "):
            run(where, np.arange(10.0), target)
    np.testing.assert_array_equal(ours, theirs)


def test_threads_report_the_first_failure_and_no_index_of_their_own():
    @kin.jit
    def look_up(table, where):
        out = np.empty(len(where))
        for i in range(len(where)):
            out[i] = table[where[i]]
        return out

    where = np.zeros(LARGE, np.int64)
    where[[LARGE // 3, -2]] = 4, 9
    assert "runs on threads" in look_up.explain(np.ones(4), where)
    with pytest.raises(IndexError, match="index 4 ") as raised:
        look_up(np.ones(4), where)
    assert raised.value.index is None


@pytest.mark.parametrize("start", [2**63 - 3, -(2**63), 2**62, 2**32])
@pytest.mark.parametrize("scale", [1, 2, 4, 2**32, -(2**62)])
def test_a_subscript_that_wraps_around_is_checked_as_it_is(start, scale):
    def visit(a, start, scale):
        for i in range(start, start + 2):
            a[(np.int64(i) - 1) * scale + 3] += 1

    def outcome(function):
        a = np.zeros(8)
        try:
            with np.errstate(over="ignore"):
                function(a, start, scale)
        except IndexError:
            return "failed", a.tolist()
        return "ran", a.tolist()

    if start > -(2**63):
        assert outcome(kin.jit(visit)) == outcome(visit)
    else:
        assert outcome(kin.jit(visit))[0] == outcome(visit)[0]


@agrees((np.arange(5.0), np.empty(0), False), (np.arange(5.0), np.ones(5), True))
def test_an_array_that_a_flag_keeps_unused(x, weights, is_weighted):
    for i in range(len(x)):
        if is_weighted:
            x[i] *= weights[i]


@agrees(*((np.arange(20.0), k) for k in (0, 3, -3, 19)))
def test_negative_indices(a, k):
    out = np.zeros_like(a)
    for i in range(len(a) - abs(k)):
        out[i] = a[i - k] + a[-1 - i] + a[i - 1] + a[(i - k) % len(a)]
    return out


def test_checks_that_ranges_decide_are_gone():
    def blocked(a, b, size):
        n = len(a)
        for first in range(0, n, size):
            for i in range(first, min(first + size, n)):
                for j in range(max(0, i - 2), i + 1):
                    if j != 0 and i + 1 < n:
                        b[i] += a[j - 1] + a[i + 1] + a[(i + 1) % n] + a[i // 2]

    arguments = np.arange(50.0), np.zeros(50), 8
    assert "check for out_of_bounds" not in check(blocked, arguments).explain(
        *arguments
    )
    left = kin.jit(gather).explain(np.arange(3), np.ones(3), np.ones(3))
    assert left.count("a check for out_of_bounds remains") == 1


def test_boundscheck_reaches_callees_and_not_callers():
    memory = np.arange(8.0)
    item = kin.jit(lambda a, i: a[i])
    unchecked = kin.jit(lambda a, i: item(a, i), boundscheck=False)
    assert unchecked(memory[:4], 6) == 6
    assert unchecked(memory[:4], -1) == 3

    checked = kin.jit(lambda a, i: a[i], boundscheck=True)
    with pytest.raises(IndexError):
        kin.jit(lambda a, i: checked(a, i), boundscheck=False)(memory[:4], 6)
    assert kin.jit(lambda a, i: unchecked(a, i))(memory[:4], 6) == 6
    with pytest.raises(IndexError):
        kin.jit(lambda a, i: unchecked(a, i) + a[i])(memory[:4], 6)


def test_ufuncs_check_indices():
    table = np.arange(4.0)
    look_up = kin.vectorize(lambda i: table[i])
    assert look_up(np.array([1, -1])).tolist() == [1, 3]
    with pytest.raises(IndexError, match="index 4 "):
        look_up(np.arange(100))


@pytest.mark.parametrize("hardware", ["native", "spirv"])
@pytest.mark.parametrize("extent", [Range(64), NdRange((64,), (16,))])
def test_kernels_check_indices(hardware, extent):
    has_groups = isinstance(extent, NdRange)

    @kin.kernel(hardware=hardware)
    def fill(item, out):
        out[item.get_global_id(0) if has_groups else item.get_id(0)] = 1

    memory = np.zeros(64)
    with pytest.raises(IndexError, match=r"index 40 .* of size 40"):
        kin.call_kernel(fill, extent, memory[:40])
    assert not memory[40:].any()


def test_a_division_stays_behind_its_check():
    @kin.kernel
    def divide(item, out, n, d):
        i = item.get_global_id(0)
        kin.group_barrier(item.get_group())
        out[i] = n // d

    with pytest.raises(ZeroDivisionError):
        kin.call_kernel(divide, NdRange((8,), (4,)), np.zeros(8), 5, 0)

    @kin.jit
    def guarded(a, n, d):
        for i in range(len(a)):
            if d != 0:
                a[i] = n // d + n % d

    guarded(np.zeros(3), 5, 0)
