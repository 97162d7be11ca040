"""Arrays in compiled code mean what they do in NumPy."""

import resource

import kin
import numpy as np
import pytest
from helpers import agrees, assert_same, check
from hypothesis import given
from hypothesis import strategies as st

MATRIX = np.arange(12.0).reshape(3, 4)
LAYOUTS = (MATRIX, np.asfortranarray(MATRIX), MATRIX.astype(np.uint8))
FROZEN = np.array([[True, False], [False, True]])


@agrees(*LAYOUTS)
def test_attributes(a):
    return a.shape, a.size, a.ndim, len(a), a.strides, a.T.shape, a.dtype.type(3)


@agrees(*LAYOUTS)
def test_views(a):
    return a[1], a[-1, -2], a[:, 1], a[1:, ::-2], a.T, a[None, ..., 2], a[5:]


@agrees(*LAYOUTS)
def test_assignment(a):
    a[0] = 7
    a[1, 1:] = a[1, :-1]
    a[:, -1] = a[2, 0]
    a[2, :2] = (1, 2)
    a[1, 0] += 2
    for row in a:
        row[2] = row[1]


@agrees(*LAYOUTS)
def test_arithmetic_in_place_on_a_slice(a):
    a[1:] += a[0]
    a[:, 0] *= 2


@agrees(np.zeros((2, 2, 3), np.int16), np.zeros((0, 2, 3)))
def test_tuples_broadcast(a):
    copies = np.empty((5, *a.shape), a.dtype)
    copies[0] = (1, 2.5, True)
    copies[1] = (7,)
    copies[2] = ((1,), (2,))
    copies[3] = (((1, 2, 3), (4, 5, len(a))),)
    copies[4, ..., ::-1] = (a.size, 8, 9)
    a[..., :0] = ()
    return copies


@agrees(np.arange(3))
def test_full_broadcasts(a):
    return (
        np.full((2, 3), (1, 2.5, 3)),
        np.full(2, ((1, 2),), np.int8),
        np.full((2, 3), a),
        np.full_like(a, (0.5, 1.5, 2.5)),
    )


def test_a_tuple_must_fit():
    def assign(a, items):
        a[:] = items

    compiled = kin.jit(assign)
    with pytest.raises(ValueError, match="2 values to an axis of size 3"):
        compiled(np.zeros((2, 3)), (1, 2))
    with pytest.raises(kin.errors.TypingError, match="must all have one shape"):
        compiled(np.zeros((2, 2)), ((1, 2), (3,)))
    with pytest.raises(kin.errors.TypingError, match=r"tuple of shape \(1, 2\)"):
        compiled(np.zeros(2), ((1, 3),))
    with pytest.raises(kin.errors.TypingError, match=r"tuple of shape \(2, 1\)"):
        kin.jit(lambda: np.full(2, ((1,), (3,))))()


def test_an_update_cannot_add_an_axis():
    def add(a, b):
        a += b

    with pytest.raises(kin.errors.TypingError, match="cannot update"):
        kin.jit(add)(np.zeros(2), np.zeros((1, 2)))


def test_a_python_float_must_fit_an_integer_element():
    @kin.jit
    def store(a, x):
        a[0] = float(x)

    a = np.zeros(1, np.int8)
    for number, error in (
        (128, OverflowError),
        (1e30, OverflowError),
        (np.nan, ValueError),
    ):
        with pytest.raises(error):
            store(a, np.float64(number))
    store(a, np.float64(-128.9))
    assert a[0] == -128


def test_assignment_on_a_device():
    def shift(a):
        a[1:] = a[:-1]

    check(shift, np.arange(5), hardware="spirv")


def test_assignments_share_their_loops():
    def shuffle(a, b):
        a[:2] = b[1:3]
        a[2:] = a[:2]
        a[1:3] = a[2:]
        a[1:] += a[:-1]
        a[:2] += b[2:]

    readonly = np.broadcast_to(np.arange(4.0), 4)
    check(shuffle, (np.zeros(4), np.arange(4.0)))(np.zeros(4), readonly)
    text = kin.jit(shuffle).inspect("gpu", "(float64[::1], float64[::1])")
    assert text.count("scf.for") == 6


@pytest.mark.parametrize(("hardware", "stage"), [("cpu", "llvm"), ("spirv", "gpu")])
def test_loops_with_many_calls_are_not_inlined(hardware, stage, run_script):
    lines = [f"a[{k}:] = {k}; a[:2] = a[{k}:{k + 2}]" for k in range(20)]
    script = f"""
        import kin, numpy as np
        def f(a): {"; ".join(lines)}
        ours, theirs = np.zeros(21), np.zeros(21)
        compiled = kin.jit(f, hardware="{hardware}", parallel={hardware == "cpu"})
        compiled(ours), f(theirs)
        print((ours == theirs).all(), compiled.inspect("{stage}").count("no_inline"))
    """
    is_right, count = run_script(script).split()
    assert is_right == "True"
    assert int(count) >= len(lines) * 2


def test_a_python_integer_must_fit_its_element():
    @kin.jit
    def store(a, wide, how):
        number = int(wide[0])
        if how == 0:
            a[0] = number
        elif how == 1:
            a[:] = number
        elif how == 2:
            a[:] = (0, number)
        else:
            a[0] = wide[0]

    a = np.zeros(2, np.uint8)
    for how in range(3):
        for number in (256, -1):
            with pytest.raises(OverflowError, match="does not fit in uint8"):
                store(a, np.array([number]), how)
        store(a, np.array([255]), how)
    store(a, np.array([257]), 3)
    assert a.tolist() == [1, 255]


@agrees(MATRIX)
def test_a_new_axis_has_no_stride(a):
    return a[None, :, None].strides


@agrees((np.zeros(3, np.int32), 2.75), (np.zeros(3, np.bool_), 2))
def test_a_store_casts(a, x):
    a[0] = x


@agrees(np.arange(8, dtype=np.float32))
def test_view_as_another_dtype(a):
    a.view(np.complex64)[1] = 1j
    return a.view(np.uint32)[3], a[2:].view(np.uint8), a.view(np.complex64)


@agrees(MATRIX, np.zeros((0, 2), np.int16))
def test_creation(a):
    b = np.empty_like(a)
    b[:] = a
    return (
        b,
        np.zeros(3),
        np.ones(a.shape, a.dtype),
        np.zeros_like(a, np.int8),
        a.copy(),
    )


@agrees(MATRIX.T)
def test_a_like_keeps_the_order(a):
    return np.zeros_like(a).strides, np.ones_like(a), a.copy().strides


@agrees(np.arange(6))
def test_extreme_slices(a):
    return a[2**63 - 1 : -(2**63) : -(2**63)], a[:: 2**63 - 1], a[np.uint64(2**63) :]


@agrees(np.array(2.5))
def test_no_dimensions(a):
    a[()] += 1
    return a[()], a.shape, a.size


@agrees(0, 1)
def test_a_frozen_array(i):
    return FROZEN[i, 1], MATRIX[i].copy()


@agrees(0, 1, 5)
def test_arrays_that_loops_and_branches_choose(n):
    a, b = np.zeros(4), np.ones(4)
    for i in range(n):
        a, b = b, np.full(4, a[0] + b[0] + i)
        if i == 3:
            a = b[::-1]
    return a[1:]


def test_strided_and_read_only_arguments():
    def total(a):
        s = 0.0
        for i in range(a.shape[0]):
            for j in range(a.shape[1]):
                s = s * 0.5 + a[i, j]
        return s

    compiled = kin.jit(total)
    for a in (MATRIX[::-1, ::2], np.broadcast_to(MATRIX[0], (2, 4)), MATRIX[:0]):
        assert compiled(a) == total(a)


@pytest.mark.parametrize("signature", [None, "void(int64[:], float64[:])"])
def test_a_read_only_array_can_be_viewed_and_assigned_from(signature):
    def copy_bits(to, source):
        to[:] = source.view(np.int64)

    bits, ones = np.zeros(2, np.int64), np.broadcast_to(1.0, 2)
    kin.jit(signature)(copy_bits)(bits, ones)
    assert bits.view(np.float64).tolist() == [1, 1]


def test_a_read_only_array_is_not_written_through_a_view():
    @kin.jit("void(float64[:])")
    def clear(a):
        a.view(np.int64)[:] = a.view(np.uint64)[::-1]

    with pytest.raises(kin.errors.ArgumentError, match="read-only"):
        clear(np.broadcast_to(1.0, 2))


def test_a_returned_view_shares_memory():
    a = np.arange(4.0)
    assert kin.jit(lambda a: a)(a) is a
    kin.jit(lambda a: a[1:])(a)[0] = 9
    assert a[1] == 9


def test_callees_return_arrays():
    @kin.jit
    def make(n):
        return np.ones(n)

    @kin.jit
    def tail(a):
        return a[1:]

    both = kin.jit(lambda n: (tail(make(n)), tail(tail(make(n + 1)))))
    assert_same(both(3), (np.ones(2), np.ones(2)))


def test_temporaries_are_freed():
    @kin.jit
    def churn(trips):
        kept = np.ones(1 << 17)
        for i in range(trips):
            made = np.ones(1 << 17)
            made[i] += kept[i]
            kept = made
        return kept

    churn(2)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    churn(500)
    for _ in range(500):
        churn(0)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 100_000


def test_bad_sizes():
    zeros = kin.jit(lambda n: np.zeros((n, n)))
    with pytest.raises(ValueError, match="negative size -1"):
        zeros(-1)
    for huge in (1 << 28, 1 << 40):
        with pytest.raises(MemoryError):
            zeros(huge)
    assert zeros(2).shape == (2, 2)


def test_boundscheck():
    get = check(lambda a, i: a[i][i], (MATRIX, 2), (MATRIX, -3), boundscheck=True)
    for index in (3, -4, 1 << 40):
        with pytest.raises(IndexError, match=rf"index {index} .*\n.*a\[i\]\[i\]"):
            get(MATRIX, index)
    with pytest.raises(IndexError, match=f"index {2**63 - 1} "):
        get(MATRIX, np.uint64(2**64 - 1))


def test_shapes_must_match():
    @kin.jit
    def assign(a, b):
        a[:] = b

    with pytest.raises(ValueError, match="size 3 to one of size 2"):
        assign(np.zeros(2), np.zeros(3))


def shift(a, start, stop, step, other):
    target = a[start:stop:step]
    target[:] = a[other:][: len(target)] if len(a[other:]) >= len(target) else a[:1]
    return target


_shift = kin.jit(shift)
_bounds = st.integers(-12, 12)


@given(_bounds, _bounds, _bounds.filter(bool), _bounds)
def test_random_slices(start, stop, step, other):
    ours, theirs = np.arange(10), np.arange(10)
    call = start, stop, step, other
    assert_same(_shift(ours, *call), shift(theirs, *call))
    assert_same(ours, theirs)
