"""`kin.vectorize` on other hardware, and in compiled code."""

import math
import operator

import kin
import numpy as np
import pytest
from kin import errors
from numpy.testing import assert_allclose, assert_array_equal

# Arrays of this size are mapped whole.
LARGE = 1 << 19


def add(a, b):
    return a + b


plus = kin.vectorize(add)
narrow = kin.vectorize(["f4(f4, f4)", "i8(i8, i8)"], target="parallel")(add)


@kin.vectorize
def split(a, b):
    return a // b, a % b


def same(actual, expected):
    assert_array_equal(actual, expected, strict=True)


def subtract_on(hardware):
    kin.overload(operator.add, hardware=hardware)(lambda a, b: lambda a, b: a - b)


@pytest.mark.parametrize("option", ["hardware", "target", "offload"])
def test_every_path_runs_on_the_hardware(option):
    subtract_on("dpu")
    f = kin.vectorize(add, **{option: "dpu"})
    for count in (3, 1000, LARGE):
        x = np.arange(count)
        same(f(x, 3), x - 3)
        same(f.accumulate(x), np.subtract.accumulate(x))
    assert plus(7, 3) == 10


def test_what_cannot_be_offloaded_stays():
    def only_here(x):
        raise NotImplementedError

    kin.overload(only_here, hardware="cpu")(lambda x: lambda x: x * 2)
    subtract_on("dpu")

    def body(x):
        return only_here(x) + 1

    assert kin.vectorize(body, offload="dpu")(5) == 11
    with pytest.raises(errors.TypingError, match="searched dpu, gpu, generic"):
        kin.vectorize(body, hardware="dpu")(5)


def test_a_later_overload_is_noticed():
    f = kin.vectorize("i8(i8, i8)")(add)
    assert f(7, 3) == 10
    subtract_on("cpu")
    assert f(7, 3) == f.ufunc(7, 3) == f(np.full(LARGE, 7), 3)[0] == 4


def test_a_ufunc_can_be_overloaded():
    f = kin.vectorize(add)
    kin.overload(f, hardware="dpu")(lambda a, b: lambda a, b: a * b)
    x = np.arange(50)
    same(f(x, 3), x + 3)
    same(kin.to_host(f(kin.to_device(x, "dpu"), 3)), x * 3)


def test_host_arrays_go_to_a_device_and_back():
    f = kin.vectorize(["i8(i8, i8)"], hardware="spirv", associative=True)(add)
    x = np.arange(300 * 300).reshape(300, 300)
    same(f(x, x.T), x + x.T)
    same(f(x[0, ::-2], 1), x[0, ::-2] + 1)
    same(f(1, 2), np.int64(3))
    same(f.accumulate(x[0]), x[0].cumsum())
    same(f.reduce(x.ravel()), x.sum())


@pytest.mark.parametrize("device", ["cpu", "dpu", "spirv"])
def test_compute_follows_data(device):
    x = np.arange(12, dtype=np.float32).reshape(3, 4)
    there = kin.to_device(x, device)
    result = narrow.ufunc(there[::-1], 0.5)
    assert result.device == there.device
    same(kin.to_host(result), x[::-1] + 0.5)
    # The input is converted, and overlaps nothing; the output is converted too.
    small, wide = (kin.to_device(x.astype(t), device) for t in (np.int8, np.float64))
    assert narrow(small[:, :1], there[0], out=wide) is wide
    same(kin.to_host(wide), np.float64(x[:, :1] + x[0]))
    for shape in [(0, 4), (2, 0)]:
        empty = kin.to_device(np.empty(shape, np.float32), device)
        assert narrow(empty, 1).shape == shape


def test_a_failure_on_a_device():
    x = kin.to_device(np.arange(-500, 500), "spirv")
    with pytest.raises(ZeroDivisionError, match=r"(?s)index 500.*a // b"):
        split(7, x)
    whole, rest = split(7, x[:500])
    same(kin.to_host(whole) * np.arange(-500, 0) + kin.to_host(rest), np.full(500, 7))


def test_what_a_device_refuses():
    x = kin.to_device(np.ones(3), "dpu")
    for call, message in [
        (lambda: plus(x, np.ones(3)), "1 is on dpu, but argument 2 is on the host"),
        (lambda: plus(1, 2, out=(x,), where=True), "not where="),
        (lambda: plus(x, x[:2]), r"cannot broadcast \(3,\), \(2,\)"),
        (lambda: plus(x, 1, out=x[:1]), r"the shape \(3,\), not \(1,\)"),
        (lambda: plus(x, 1j, out=x), "does not fit"),
        (lambda: plus.reduce(x), "use kin.to_host"),
        (lambda: np.sin(x), "use kin.to_host"),
        (lambda: kin.vectorize(add, hardware="cpu")(x, x), "its arrays are on dpu"),
    ]:
        with pytest.raises(kin.Error, match=message):
            call()


def test_arrays_on_the_cpu_device_serve_numpy_too():
    x = kin.to_device(np.arange(4.0), "cpu")
    assert plus.reduce(x) == 6
    np.negative(x, out=x)
    same(kin.to_host(x), -np.arange(4.0))


def test_on_numbers_in_compiled_code():
    @kin.vectorize
    def factorial(n):
        return 1 if n < 2 else n * factorial(n - 1)

    @kin.jit
    def f(x, n):
        return plus.ufunc(x, 0.1), narrow(np.int8(n), x), split(n, 2), factorial(n)

    assert f(np.float32(1), 5) == (float(np.float32(1) + 0.1), 6, (2, 1), 120)
    assert f.nopython_signatures[0].return_type[0] == kin.types.float32
    same(factorial(np.arange(20)), np.array([math.factorial(n) for n in range(20)]))
    with pytest.raises(errors.TypingError, match=r"(?s)no signature.*narrow\(np"):
        f(1.0, 5)


def test_on_arrays_in_compiled_code():
    @kin.jit
    def f(a, b):
        total = plus(a, b)
        narrow(total, 1, out=total)
        whole, rest = split(total, 3)
        return plus(whole, rest, whole)

    a, b = np.arange(6).reshape(6, 1), np.arange(50, dtype=np.int8)[::-1]
    same(f(a, b), sum(np.divmod(a + b + 1, 3)))
    with pytest.raises(errors.ShapeError, match=r"plus\(a, b\)"):
        f(np.ones((2, 2), int), b)


def test_a_map_in_compiled_code_is_offloaded():
    subtract_on("dpu")
    f = kin.jit(lambda x: plus(x, 1)[0] + 10, offload="dpu")
    assert f(np.array([5])) == 14


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda x: plus(x), "has 2 inputs and 1 outputs"),
        (lambda x: plus(x, (1, 2)), "takes numbers and arrays"),
        (lambda x: plus(x, 0.5, out=x), "does not fit"),
        (lambda x: plus(x, x, 3), "cannot be int64"),
    ],
)
def test_bad_calls_in_compiled_code(body, message):
    with pytest.raises(errors.TypingError, match=message):
        kin.jit(body)(np.arange(3))


@pytest.mark.parametrize("device", ["cpu", "spirv"])
def test_in_a_kernel(device):
    @kin.kernel
    def grow(item, x):
        i = item.get_id(0)
        x[i] = narrow(plus(x[i], 0.5), math.sqrt(x[i]))

    x = np.arange(100, dtype=np.float32)
    there = kin.to_device(x, device)
    kin.call_kernel(grow, kin.Range(100), there)
    assert_allclose(kin.to_host(there), x + 0.5 + np.sqrt(x), rtol=1e-6)


def test_a_kernel_cannot_map():
    @kin.kernel
    def double(item, x):
        plus(x, x, x)

    with pytest.raises(errors.UnsupportedError, match="on their elements"):
        kin.call_kernel(double, kin.Range(1), np.ones(3))
