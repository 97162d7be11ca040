"""`guvectorize`, against NumPy."""

import pickle

import kin
import numpy as np
import pytest
from helpers import check, define
from kin import errors
from numpy.testing import assert_array_equal

SIGNATURES = ["void(float32[:], float32, float32[:])", "(int64[:], int64, int64[:])"]


def add_up(a, start, out):
    for i in range(len(a)):
        start += a[i]
        out[i] = start


def dot(a, b, out):
    out[0] = 0
    for i in range(len(a)):
        out[0] += a[i] * b[i]


running = kin.guvectorize(SIGNATURES, "(n),()->(n)")(add_up)
lazy_dot = kin.guvectorize("(n), (n) -> ()")(dot)


def make(*shape):
    return np.random.default_rng(0).integers(-9, 9, shape)


def test_numpy_s_options():
    a, starts = make(3, 4, 5), make(4)
    assert isinstance(running.ufunc, np.ufunc)
    assert (running.signature, running.types) == ("(n),()->(n)", ["ff->f", "ll->l"])
    assert_array_equal(running(a, starts), a.cumsum(2) + starts[:, None], strict=True)
    assert_array_equal(running(a[::-1], 1, axis=0), a[::-1].cumsum(0) + 1)
    assert_array_equal(running(a, 0, axes=[1, (), 0]), np.moveaxis(a.cumsum(1), 1, 0))
    assert running([1, 2], 0, out=np.zeros(2)).tolist() == [1, 3]
    assert running(a.astype("f4"), 0.5).dtype == np.float32
    assert running(a[:0], 0).shape == (0, 4, 5)
    assert pickle.loads(pickle.dumps(running))([1, 2], 1).tolist() == [2, 4]


def test_lazy_types():
    a, out = make(5, 3), np.empty(5, np.float32)
    assert lazy_dot(a, a / 2, out) is out
    assert_array_equal(out, (a * a).sum(1) / 2)
    assert_array_equal(lazy_dot(a, a[0], dtype=int), a @ a[0], strict=True)
    assert lazy_dot(a, a / 2, np.empty(5)).tolist() == out.tolist()
    assert lazy_dot(a, a, dtype=float).dtype == np.float64
    assert lazy_dot(a, a, dtype=int, keepdims=True).shape == (5, 1)
    with pytest.raises(errors.ArgumentError, match="no signature to tell"):
        lazy_dot(a, a)


@pytest.mark.parametrize("target", ["cpu", "parallel", "spirv"])
def test_many_rows(target):
    a = make(40_000, 6)
    function = kin.guvectorize(SIGNATURES[1:], "(n),()->(n)", target=target)(add_up)
    assert_array_equal(function(a, a[:, 0]), a.cumsum(1) + a[:, :1])


def test_on_a_device():
    a, b = make(4, 3, 5), make(3, 5)
    there, other = kin.to_device(a, "spirv"), kin.to_device(b, "spirv")
    assert_array_equal(kin.to_host(running(there, 2)), a.cumsum(2) + 2)
    assert_array_equal(kin.to_host(lazy_dot(there, other, dtype=int)), (a * b).sum(2))
    with pytest.raises(errors.ShapeError):
        lazy_dot(there, other.T, dtype=int)


def test_several_outputs_and_matrices():
    @kin.guvectorize("(f8[:, :], f8[:], f8[:], f8[:])", "(m,n),(n)->(m),()")
    def apply(matrix, vector, product, total):
        product[:] = matrix @ vector
        total[0] = product.sum()

    a, x = make(2, 3, 4), make(4)
    product, total = apply(a, x)
    assert_array_equal(product, a @ x)
    assert_array_equal(total, (a @ x).sum(1))


def test_an_input_that_is_written():
    @kin.guvectorize("(int64[:], float64[:])", "(n),(m)")
    def count(labels, counts):
        for label in labels:
            counts[label] += 1

    counts = np.zeros((2, 3), np.float32)
    count([[0, 0], [1, 2]], counts)
    assert counts.tolist() == [[2, 0, 0], [0, 1, 1]]
    with pytest.raises(IndexError):
        count([5], np.zeros(3))
    with pytest.raises(ValueError, match="read-only"):
        count([0], np.frombuffer(bytes(8)))


@pytest.mark.parametrize(
    ("signature", "layout"),
    [(None, "(n)->(n)"), (None, "n,n->n"), ("(f8[:], f8[:], f8)", "(n),(n)->()")],
)
def test_bad_declarations(signature, layout):
    with pytest.raises(errors.ArgumentError):
        kin.guvectorize(signature, layout)(dot)


@pytest.mark.parametrize(
    "body",
    [
        "running(a, 1), running(a[0], a[1, :2]), running(a.astype(np.int8).T, 2)",
        "running(a.astype(np.float32), 0.5), running.ufunc(a[:0], 0)",
        "running(a, a[:, 0], np.zeros((2, 3, 4))), running(a[0], 1, out=a[1])",
        "running(a[:, :-1], 1, a[:, 1:]), running(a[0, ::-1], 1, a[0])",
        "lazy_dot(a / 2, a[0], np.empty(3)), lazy_dot(a[0], a[1], a[2, 0, ...])",
        "extremes(a), extremes(a[0])",
        "clear(a)",
    ],
)
def test_compiled_code_calls_it(body):
    @kin.guvectorize("(int64[:], int64[:], int64[:])", "(n)->(),()")
    def extremes(a, least, most):
        least[0], most[0] = a.min(), a.max()

    @kin.guvectorize("(int64[:],)", "(n)")
    def clear(a):
        a[::2] = 0

    scope = globals() | {"extremes": extremes, "clear": clear}
    check(define(f"def f(a):\n    return {body}", **scope), make(3, 4))


@pytest.mark.parametrize("target", ["parallel", "spirv"])
def test_compiled_code_keeps_its_target(target):
    function = kin.guvectorize(SIGNATURES[1:], "(n),()->(n)", target=target)(add_up)
    check(lambda a: function(a + 1, a[:, 0]) * 2, make(40_000, 6))


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        ("running(a, a[0])", ValueError, "broadcast"),
        ("running(a, 0, a[:, 1:])", ValueError, "core axis 'n' has the size 3, not 4"),
        ("running(a, 0, a[:1])", ValueError, "output has the size 1, not 3"),
        ("running(a, 0, a[0])", ValueError, "fewer axes"),
        ("running(1, 0)", ValueError, "too few axes"),
        ("running(a * 1j, 0)", TypeError, "no signature"),
        ("running(a)", TypeError, "has 2 inputs"),
        ("lazy_dot(a, a)", TypeError, "the type of each output"),
    ],
)
def test_bad_calls_in_compiled_code(call, kind, message):
    with pytest.raises(kind, match=message):
        kin.jit(define(f"def f(a):\n    {call}", **globals()))(make(3, 4))
