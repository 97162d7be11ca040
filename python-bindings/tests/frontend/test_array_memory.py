"""What compiled code returns shares memory as in Python, and nothing leaks."""

import ctypes
import gc
import weakref
from contextlib import suppress

import kin
import numpy as np
import pytest
from helpers import assert_same

double = kin.vectorize(lambda x: 2 * x)
both_signs = kin.vectorize(lambda x: (x, -x), nout=2)


def test_results_share_a_new_array():
    @kin.jit
    def views(n):
        whole = np.zeros(n, np.int32)
        return whole[1:], whole, (whole.view(np.uint8), whole), whole[n:]

    inner, whole, (raw, again), empty = views(3)
    assert again is whole
    assert empty.shape == (0,)
    inner[:] = -1
    assert whole.tolist() == [0, -1, -1]
    del inner, whole, again, empty
    gc.collect()
    views(3)
    assert raw.tolist() == [0] * 4 + [255] * 8


def test_separate_arrays_stay_separate():
    for size in (0, 2):
        first, second = kin.jit(lambda n: (np.zeros(n), np.zeros(n)))(size)
        assert first is not second
        assert not np.shares_memory(first, second)


def test_a_view_of_another_dtype_shares_its_argument():
    a = np.zeros(4, np.int16)
    first, second = kin.jit(lambda a: (a[2:].view(np.int32), a[2:].view(np.int32)))(a)
    first[0] = -1
    assert a.tolist() == [0, 0, -1, -1]
    assert second[0] == -1


@pytest.mark.parametrize("shape", [(0,), (0, 3), (1, 1), (), (2, 1)])
def test_an_argument_comes_back_as_itself(shape):
    a = np.zeros((*shape, 2))[..., 0]
    assert kin.jit(lambda other, a: a)(a[...], a) is a


def test_a_view_belongs_to_the_argument_that_it_was_taken_from():
    tail = kin.jit(lambda a, b, first: a[1:] if first else b[1:])
    writable = np.arange(4.0)
    frozen = writable[:]
    frozen.flags.writeable = False
    for pair in ((writable, frozen), (frozen, writable)):
        assert tail(*pair, True).flags.writeable == pair[0].flags.writeable
        assert tail(*pair, False).flags.writeable == pair[1].flags.writeable


def test_a_view_keeps_its_argument_alive():
    a = np.arange(4.0)
    alive = weakref.ref(a)
    view = kin.jit(lambda a: a[::-1].view(np.int64))(a)
    del a
    assert alive() is not None
    del view
    assert alive() is None


@pytest.mark.parametrize("size", [4, 20_000])
def test_a_view_of_a_global_is_read_only_and_outlives_the_code(size):
    table, other = np.arange(float(size)), np.ones(size)
    whole, again, tail, ones = kin.jit(lambda: (table, table, table[1:], other))()
    gc.collect()
    assert whole is again
    assert np.shares_memory(whole, tail)
    assert not any(each.flags.writeable for each in (whole, tail, ones))
    assert_same((whole, tail, ones), (table, table[1:], other))


class _MallocInfo(ctypes.Structure):
    _fields_ = tuple((f"field{number}", ctypes.c_size_t) for number in range(10))


def _count_heap_bytes():
    """Those that glibc has mapped, and those in use in its arenas."""
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = _MallocInfo
    info = mallinfo2()
    return info.field4 + info.field7


@kin.jit
def _second(first, second):
    return second[::-1]


def updated_argument(a, n):
    a += double(a)
    return a


def output_argument(a, n):
    return double(a.copy(), a)


def item_of_a_tuple(a, n):
    pair = a, a.copy()
    return pair[0], pair[n % 2], pair[n % 2 - 1]


def one_of_two_outputs(a, n):
    return both_signs(a)[0][1:]


def through_a_callee(a, n):
    return _second(a.copy(), a), _second(a, a.copy()), _second(a.copy(), a.copy())


def in_loops(a, n):
    kept = a
    for row in np.zeros((n, len(a))):
        kept = row if kept[0] else np.ones_like(a)
    while np.ones_like(a)[0] < n:
        n -= 1
        if n == 2:
            return a.copy()
        kept = kept.copy()
    return kept


def in_a_parallel_loop(a, n):
    shared = a.copy()
    for i in kin.prange(n):
        own = shared if i % 2 else shared.copy()
        a[i] = own[i]
    return a


def overlapping_assignment(a, n):
    a[:] = a[::-1]


def failing(a, n):
    kept = a.copy()
    for i in kin.prange(n):
        own = kept.copy()
        if i == n - 1:
            raise KeyError(own[0])
    return kept


@pytest.mark.parametrize(
    "function",
    [
        updated_argument,
        output_argument,
        item_of_a_tuple,
        one_of_two_outputs,
        through_a_callee,
        in_loops,
        in_a_parallel_loop,
        overlapping_assignment,
        failing,
    ],
)
def test_nothing_leaks(function):
    compiled, a = kin.jit(function), np.zeros(1 << 17)

    def call(n):
        if function is failing:
            with pytest.raises(KeyError):
                compiled(a, n)
        else:
            assert_same(compiled(a, n), function(np.zeros_like(a), n))

    call(1)
    gc.collect()
    before = _count_heap_bytes()
    for n in range(1, 6):
        call(n)
    gc.collect()
    assert _count_heap_bytes() - before < a.nbytes / 2


def test_memory_is_level_over_many_calls():
    def step(a, fails):
        x = a
        for _ in range(2):
            x = np.sort(x[x > 0] * 2 + 1)
        return np.outer(x, x).sum(0) + (a[:2] if fails else x), x[1:]

    compiled, a = kin.jit(step), np.arange(-2.0, 20)

    def call_often(count):
        for number in range(count):
            with suppress(kin.errors.ShapeError):
                compiled(a, number % 100 == 0)
        gc.collect()
        return _count_heap_bytes()

    before = call_often(1000)
    assert call_often(10**5) - before < 50_000
