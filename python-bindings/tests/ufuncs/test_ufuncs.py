"""`kin.vectorize` on the host, beside NumPy's own ufuncs."""

import functools
import gc
import math
import operator
import threading
import warnings
import weakref

import kin
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from kin import errors, types
from numpy.testing import assert_allclose, assert_array_equal

# Arrays of this size are mapped whole.
LARGE = 1 << 19


@kin.vectorize(["float64(float64, float64)", "int64(int64, int64)"], identity=0)
def plus(a, b):
    return a + b


@kin.vectorize
def minus(a, b):
    return a - b


@kin.vectorize
def copy(x):
    return x


@kin.vectorize
def quotient(a, b):
    return a // b


@kin.vectorize
def split(a, b):
    return a // b, a % b


def same(actual, expected):
    assert type(actual) is type(expected)
    assert_array_equal(actual, expected, strict=True)


def test_it_holds_a_real_ufunc():
    @kin.vectorize([types.float32(types.float32)], target="parallel", nopython=True)
    def halve(x):
        """Half of x."""
        return x / 2

    assert isinstance(halve.ufunc, np.ufunc)
    assert (halve.nin, halve.nout, halve.nargs, halve.ntypes) == (1, 1, 2, 1)
    assert halve.types == halve.ufunc.types == ["f->f"]
    assert halve.signatures == [(types.float32,)]
    assert halve.__name__ == halve.ufunc.__name__ == "halve"
    assert halve.__doc__ == "Half of x." and "Half of x." in halve.ufunc.__doc__
    assert halve.py_func(3) == 1.5
    assert (plus.identity, minus.identity) == (0, None)


def test_numbers_and_lists():
    same(plus(1, 2), np.int64(3))
    same(plus(1, 2.5), np.float64(3.5))
    same(plus(np.array(1), True), np.int64(2))
    same(plus([1, 2], (3, 4)), np.array([4, 6]))
    same(plus(np.empty((2, 0)), 1), np.empty((2, 0)))


@pytest.mark.parametrize("order", [1, -1])
def test_the_narrowest_signature_wins(order):
    names = ["float64", "int64", "float32", "int16"][::order]
    f = kin.vectorize([f"{t}({t}, {t})" for t in names])(plus.py_func)
    for first, second, expected in [
        (np.int8(1), np.uint8(2), np.int16),
        (np.int32(1), np.int8(2), np.int64),
        (np.uint64(1), np.int8(2), np.float64),
        (np.float16(1), np.int16(2), np.float32),
        (np.float32(1), np.int32(2), np.float64),
        (np.float32(1), 2.0, np.float32),
        (np.int16(1), 2, np.int16),
        (np.int16(1), 2.0, np.float64),
        (1, 2, np.int64),
        (1.0, 2, np.float64),
    ]:
        same(f(first, second), expected(3))
        large = np.full(LARGE, first)
        same(f(large, second), np.full(LARGE, 3, f(large[:1], second).dtype))
    with pytest.raises(OverflowError):
        f(np.int16(1), 1 << 20)
    with pytest.raises(OverflowError):
        f(np.ones(LARGE, np.int16), 1 << 20)


def test_types_that_no_signature_fits():
    narrow = kin.vectorize("float32(float32)")(copy.py_func)
    with pytest.raises(errors.ArgumentError, match=r"accepts \(float64\)\n.*float32\("):
        narrow(np.ones(LARGE))
    same(narrow(np.ones(3), dtype=np.float32), np.ones(3, np.float32))
    with pytest.raises(TypeError, match="same_kind"):
        narrow(np.ones(3, complex), dtype=np.float32)
    with pytest.raises(errors.ArgumentError, match=r"\(any, int8\)"):
        narrow(1.0, dtype=np.int8)
    for other in (["a"], [None], np.ones(1, "M8[s]"), np.ones(1, np.longdouble)):
        with pytest.raises(errors.ArgumentError, match="numbers of up to 64 bits"):
            copy(other)


def test_a_lazy_loop_does_not_depend_on_earlier_calls():
    f = kin.vectorize(minus.py_func)
    assert f.signatures == []
    same(f(np.float64(3), np.float64(1)), np.float64(2))
    same(f(np.int8(3), np.int8(1)), np.int8(2))
    same(f(np.int8(3), 1), np.int8(2))
    same(f(np.int8(3), np.int8(1), dtype=np.float64), np.float64(2))
    same(f(3, 1, signature="ff->f"), np.float32(2))
    assert f.types == ["dd->d", "bb->b", "ff->f"]


def test_a_python_integer_can_be_a_count():
    @kin.vectorize
    def power(x, n):
        result = x
        for _ in range(n - 1):
            result *= x
        return result

    same(power(np.float32([2, 3]), 3), np.float32([8, 27]))


def test_a_signature_may_leave_out_the_result():
    less = kin.vectorize(["(int32, float32)"])(lambda a, b: a < b)
    assert less.types == ["if->?"]
    same(less(np.arange(40, dtype=np.int32), 2.5), np.arange(40) < 2.5)


@pytest.mark.parametrize("count", [5, 1000, LARGE])
def test_out_and_where(count):
    x = np.arange(count)
    out = np.empty(count, np.int64)
    assert plus(x, 1, out) is out and plus(out, 1, out=(out,)) is out
    same(out, x + 2)
    wide = np.empty((2, count), np.float32)
    assert plus(x, 1, out=wide) is wide
    same(wide, np.float32([x + 1, x + 1]))
    mask = x % 3 != 0
    same(
        quotient(7, x, out=x * 0 - 1, where=mask), np.where(mask, 7 // (x + ~mask), -1)
    )
    with pytest.raises(TypeError, match="Cannot cast"):
        plus(x, 0.5, out=out)
    with pytest.raises(ValueError, match="broadcast"):
        plus(wide, 1.0, out=np.empty(count))
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        plus(x, 1, out=out)


@pytest.mark.parametrize("count", [5, LARGE])
def test_several_outputs(count):
    x = np.arange(count) - 3
    assert split.nout == 2
    for actual, expected in zip(split(x, 3), np.divmod(x, 3), strict=True):
        same(actual, expected)
    rest = np.empty_like(x)
    whole, returned = split(x, 4, out=(None, rest))
    assert returned is rest
    same(whole * 4 + rest, x)


def test_outputs_from_a_signature_or_an_option():
    inner = kin.jit(split.py_func)

    def outer(a, b):
        return inner(a, b)

    assert kin.vectorize("UniTuple(f8, 2)(i8, i8)")(outer)(7, 2) == (3.0, 1.0)
    assert kin.vectorize(nout=2)(outer)(7, 2) == (3, 1)
    with pytest.raises(errors.TypingError, match="nout=2"):
        kin.vectorize(outer)(7, 2)


@pytest.mark.parametrize("f", [plus, plus.ufunc])
def test_a_million_ones(f):
    ones = np.ones(10**6, np.int64)
    assert f.reduce(ones) == 10**6
    same(f.accumulate(ones), np.arange(1, 10**6 + 1))


def test_a_reduction_keeps_its_order():
    add_square = kin.vectorize(identity=0)(lambda total, x: total + x * x)
    x = np.arange(LARGE) % 1000
    assert add_square.reduce(x) == (x * x).sum()
    y = np.random.default_rng(0).random(LARGE)
    assert plus.reduce(y) == functools.reduce(operator.add, y.tolist())
    same(minus.reduce(x), np.subtract.reduce(x))


def test_an_associative_reduction_is_regrouped_but_not_reordered():
    @kin.vectorize(associative=True)
    def last_set(a, b):
        return b if b != 0 else a

    x = np.zeros(LARGE, np.int64)
    x[[5, 70_000, 70_001]] = 1, 3, 2
    assert (last_set.reduce(x), last_set.reduce(x[::-1])) == (2, 1)
    same(last_set.accumulate(x)[69_999:70_003], np.array([1, 3, 2, 2]))
    total = kin.vectorize(associative=True, identity=0)(plus.py_func)
    # In order, a float32 sum of ones would stop at 2**24.
    assert total.reduce(np.broadcast_to(np.float32(1), 1 << 25)) == 1 << 25


def test_a_reduction_by_one_operator():
    x = np.arange(1, 2000, 2, dtype=np.uint16)
    for function, peer in [
        (lambda a, b: b * a, np.multiply),
        (lambda a, b: a ^ b, np.bitwise_xor),
    ]:
        f = kin.vectorize(function, associative=True)
        same(f.reduce(x), peer.reduce(x, dtype=x.dtype))
        assert 'kin.reduce "arith.' in f.inspect()
    first = kin.vectorize(lambda a, b: a | a, associative=True)
    assert first.reduce(x) == 1
    kin.overload(operator.xor)(lambda a, b: lambda a, b: max(a, b))
    assert f.reduce(x) == 1999


@pytest.mark.parametrize("identity", [1000, 0.5, 1j])
def test_an_identity_that_does_not_fit_is_refused(identity):
    least = kin.vectorize(identity=identity)(lambda a, b: min(a, b))
    with pytest.raises(kin.Error, match="does not fit in int8"):
        least.reduce(np.int8([1, 2]))
    assert least.reduce(np.int8([1, 2]), initial=100) == 1


def test_identity():
    cube = np.arange(24).reshape(2, 3, 4)
    same(plus.reduce(cube, axis=(0, 2), keepdims=True), cube.sum((0, 2), keepdims=True))
    assert plus.reduce(cube, None, where=cube > 20) == 66
    assert plus.reduce(np.empty(0)) == 0
    with pytest.raises(ValueError, match="no identity"):
        minus.reduce(np.empty(0))
    with pytest.raises(ValueError, match="not reorderable"):
        minus.reduce(cube, axis=None)
    greatest = kin.vectorize(identity="reorderable")(lambda a, b: max(a, b))
    assert greatest.reduce(cube, axis=None) == 23
    both = kin.vectorize(identity=-1)(lambda a, b: a & b)
    same(both.reduce(np.empty(0, np.uint8)), np.uint8(255))
    with pytest.raises(OverflowError, match="infinity"):
        kin.vectorize(minus.py_func, identity=math.inf).reduce(np.arange(3))


def test_a_reduction_promotes():
    ratio = kin.vectorize(lambda a, b: a / b)
    same(ratio.reduce(np.array([8, 2, 2])), np.float64(2))
    same(ratio.accumulate(np.array([8, 2, 2])), np.array([8.0, 4, 2]))
    same(plus.reduce(np.full(3, 100, np.int8)), np.int64(300))
    same(plus.accumulate(np.arange(3), dtype=float), np.array([0.0, 1, 3]))


def test_a_reduction_ignores_the_loops_of_earlier_calls():
    f, ratio = kin.vectorize(minus.py_func), kin.vectorize(lambda a, b: a / b)
    x = np.array([8, 2, 2])
    assert f(x * 1.0, x).dtype == ratio(x * 1.0, x).dtype == float
    same(f.ufunc.reduce(x), np.int64(4))
    same(f.ufunc.accumulate(x), np.array([8, 6, 4]))
    same(f.accumulate(x, dtype=float), np.array([8.0, 6, 4]))
    same(ratio.reduceat(x, [0]), np.array([2.0]))


def test_a_ufunc_called_add():
    def add(a, b):
        return a + b

    x = np.full(3, 100, np.int8)
    same(kin.vectorize(add).reduce(x), np.add.reduce(x))
    same(kin.vectorize("f8(f8, f8)")(add).reduce([1, 2]), np.float64(3))
    same(kin.vectorize("i4(i4, i4)")(add).accumulate(x), np.int32([100, 200, 300]))


def test_outer_at_and_reduceat():
    for x in (np.arange(5), np.arange(600).reshape(20, 30)):
        same(minus.outer(x, x.T), np.subtract.outer(x, x.T))
    same(minus.outer([1, 2], 3), np.array([-2, -1]))
    counts = np.zeros(3, np.int64)
    plus.at(counts, np.arange(1000) % 3, 1)
    same(counts, np.array([334, 333, 333]))
    same(
        minus.reduceat(np.arange(99), [0, 40]), np.subtract.reduceat(range(99), [0, 40])
    )


@pytest.mark.parametrize("count", [5, 1000, 10**6])
@pytest.mark.parametrize("f", [copy, copy.ufunc])
def test_an_output_that_overlaps_an_input(f, count):
    everything = slice(None)
    for source, target in [
        (slice(-1), slice(1, None)),
        (slice(1, None), slice(-1)),
        (slice(None, None, -1), everything),
        (slice(1, 2), everything),
    ]:
        a, expected = np.arange(count), np.arange(count)
        expected[target] = a[source].copy()
        f(a[source], out=a[target])
        same(a, expected)


def test_unusual_arrays():
    count = LARGE + 1
    records = np.zeros(count, [("a", "i1"), ("b", "f8"), ("c", "i1", 7), ("d", "c16")])
    records["b"] = records["d"] = np.arange(count)
    spaced = np.zeros(count, [("a", "f8"), ("d", "c16")])["d"]
    spaced += 1j * np.arange(count)
    deep = np.arange(LARGE).reshape(2, 2, 2, 2, -1).T
    for x in (records["b"], records["d"], spaced, deep, deep.astype(">i8")):
        same(minus(x, x[::-1]), x - x[::-1])
    flags = np.arange(count) % 3 == 0
    same(copy(flags), flags)
    repeated = np.lib.stride_tricks.as_strided(np.zeros(1, int), (LARGE,), (0,))
    assert copy(np.arange(LARGE), out=repeated)[0] == LARGE - 1


def test_a_large_result_is_laid_out_as_numpy_would():
    a = np.arange(400.0 * 500).reshape(400, 500)
    for x, y in [(a.T, a.T), (a.T, a[0, :400]), (a[:, :1], a[0]), (a[::-1], 1)]:
        same(minus(x, y), x - y)
        assert minus(x, y).strides == (x - y).strides


def test_the_bits_depend_on_neither_threads_nor_layout():
    wave = kin.vectorize(lambda x: math.sin(x) * math.exp(-x) + x)
    x = np.random.default_rng(1).uniform(-9, 9, LARGE)
    whole, threads = wave(x), kin.get_num_threads()
    assert_allclose(whole, np.sin(x) * np.exp(-x) + x, rtol=1e-12, atol=1e-12)
    same(wave(x[::-7]), whole[::-7].copy())
    same(np.array([wave(each) for each in x[:200]]), whole[:200])
    try:
        kin.set_num_threads(3)
        same(wave(x), whole)
    finally:
        kin.set_num_threads(threads)


@pytest.mark.parametrize("hardware", [None, "spirv"])
def test_scalars_beside_a_huge_array(hardware):
    f = kin.vectorize(lambda k, x, n: k * x if n > 127 else x, hardware=hardware)
    x = np.arange(1 << 21, dtype=np.float32).reshape(2, -1).T
    assert_array_equal(f(0.5, x, np.array(200, np.uint8)), 0.5 * x, strict=True)
    assert_array_equal(f(0.5, x, np.uint8(2)), x, strict=True)
    assert len(f.signatures) == 1


def test_array_ufunc_overrides_and_subclasses():
    class Spy:
        def __array_ufunc__(self, ufunc, method, *args, **kwargs):
            return ufunc, method

    class Sub(np.ndarray):
        pass

    large = np.ones(LARGE)
    assert plus(large, Spy()) == plus(large, 1, out=Spy()) == (plus.ufunc, "__call__")
    assert plus.outer(Spy(), 1) == (plus.ufunc, "outer")
    assert plus.reduce(Spy()) == (plus.ufunc, "reduce")
    assert type(plus(large.view(Sub), 1)) is Sub
    assert plus(np.ma.masked_array([1, 2], [0, 1]), 1).tolist() == [2, None]


def test_dlpack():
    class Producer:
        def __init__(self, array):
            self.__dlpack__ = array.__dlpack__
            self.__dlpack_device__ = array.__dlpack_device__

    x, out = np.arange(4.0), np.zeros(4)
    plus(Producer(x), 1, out=Producer(out))
    plus(out, 1, out=Producer(out))
    same(out, x + 2)


def test_an_error_in_a_worker():
    divisors = np.ones(10**6, np.int64)
    divisors[[700_000, 900_000]] = 0
    with pytest.raises(ZeroDivisionError, match=r"(?s)index 700000.*return a // b"):
        quotient(1, divisors)
    for call in (
        lambda: quotient.ufunc(1, divisors),
        lambda: quotient(1, 0),
        lambda: quotient.reduce(divisors),
        lambda: quotient.at(divisors, [0], 0),
    ):
        with pytest.raises(errors.DivisionError, match="return a // b"):
            call()
    assert quotient(4, divisors[:700_000]).sum() == 2_800_000


def test_the_first_raise_wins():
    @kin.vectorize
    def checked(x):
        if x > 99_000:
            raise KeyError("too large", x)
        return x

    for f in (checked, checked.ufunc):
        with pytest.raises(KeyError) as caught:
            f(np.arange(LARGE))
        assert caught.value.args == ("too large", 99_001)


def test_masked_lanes_warn_of_nothing():
    inverse = kin.vectorize(lambda x: 1 / x if x != 0 else 0.0)
    with warnings.catch_warnings(action="error"):
        same(inverse(np.arange(100) % 2, dtype=float), np.arange(100.0) % 2)
        inverse(np.zeros(LARGE))
        np.add(np.ones(3), 1)


def test_threads_share_a_lazy_ufunc():
    f, results = kin.vectorize(minus.py_func), []
    x = np.arange(5000.0)
    threads = [
        threading.Thread(target=lambda: results.append(f(x, 1))) for _ in range(8)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    same(np.array(results), np.tile(x - 1, (8, 1)))
    assert f.types == ["dd->d"]


def test_it_is_collected():
    f = kin.vectorize(copy.py_func)
    real, reference = f.ufunc, weakref.ref(f)
    del f
    gc.collect()
    assert real(2.0) == 2
    del real
    gc.collect()
    assert reference() is None


def test_explain_and_inspect():
    assert "vectorized" in plus.explain(np.ones(3), 1.0)
    assert plus.inspect().count("kin.map") == 2
    assert "kin_map_begin" in minus.inspect("llvm", "(float32, float32)")
    with pytest.raises(errors.ArgumentError, match="not been compiled"):
        kin.vectorize(copy.py_func).inspect()


def test_the_disk_cache(run_script, tmp_path):
    script = """
        import kin, sys
        STEP = int(sys.argv[1])
        @kin.vectorize(cache=True)
        def f(x):
            return x + STEP
        print(f(1))
    """
    counts = []
    for step, expected in [("1", "2"), ("1", "2"), ("5", "6")]:
        assert run_script(script, step) == expected
        counts.append(sum(p.is_file() for p in (tmp_path / "cache").rglob("*")))
    assert 0 < counts[0] == counts[1] < counts[2]


@pytest.mark.parametrize(
    ("signatures", "options", "message"),
    [
        (["f8(f8[:], f8)"], {}, "types of elements"),
        (["void(f8, f8)"], {}, "types of elements"),
        (["f8(f8)"], {}, "has 2 inputs and 1 outputs"),
        (["f8(f8, f9)"], {}, "no type named 'f9'"),
        (None, {"identity": "zero"}, "identity is a number"),
        (None, {"nout": 0}, "positive integer"),
        (None, {"nout": 2, "associative": True}, "can be associative"),
        (None, {"hardware": "tpu"}, "tpu"),
        (None, {"fast_math": True}, "did you mean 'fastmath'"),
    ],
)
def test_bad_options(signatures, options, message):
    with pytest.raises(kin.Error, match=message):
        kin.vectorize(signatures, **options)(plus.py_func)


def test_bad_functions():
    with pytest.raises(errors.UnsupportedError, match="fixed number"):
        kin.vectorize(lambda *args: 1)
    with pytest.raises(errors.TypingError, match="must return a number, not none"):
        kin.vectorize(lambda x: None)(1)
    with pytest.raises(errors.TypingError, match=r"x\.shape"):
        kin.vectorize("f8(f8)")(lambda x: x.shape)


DTYPES = st.sampled_from([np.int8, np.uint8, np.int64, np.float32, np.complex128])


@st.composite
def views(draw, shape, dtype):
    """Small numbers, in any order of axes and with any steps."""
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, 2, -1, -3])) for _ in shape]
    stored = [shape[axis] * abs(steps[axis]) for axis in order]
    values = np.random.default_rng(draw(st.integers(0, 99))).integers(0, 99, stored)
    whole = np.array(values, dtype).transpose(np.argsort(order))
    return whole[(*(slice(None, None, step) for step in steps), ...)]


# With `where`, NumPy casts the output to the loop's type and back.
@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
@settings(max_examples=100)
@given(st.data(), arrays.mutually_broadcastable_shapes(num_shapes=2, max_side=40))
def test_random_calls(data, shapes):
    numbers = st.sampled_from([3, 2.5, 1j])
    a = data.draw(views(shapes.input_shapes[0], data.draw(DTYPES)))
    b = data.draw(views(shapes.input_shapes[1], data.draw(DTYPES)) | numbers)
    expected = np.subtract(a, b)
    same(minus(a, b), expected)
    out = data.draw(views(shapes.result_shape, np.complex128))
    where = data.draw(views(shapes.input_shapes[1], np.int8)) < 70
    expected = np.subtract(a, b, out=out.copy(), where=where)
    same(minus(a, b, out=out, where=where), expected)


@settings(max_examples=25)
@given(
    st.data(), st.sampled_from([(300, 301), (41, 40, 43), (7, 9, 3, 400), (LARGE + 1,)])
)
def test_random_large_calls(data, shape):
    narrow = tuple(data.draw(st.sampled_from([size, 1])) for size in shape)
    a, b = data.draw(views(shape, np.int64)), data.draw(views(narrow, np.int64))
    expected = a - b
    out = data.draw(st.none() | views(shape, np.int64) | st.sampled_from([a, a[::-1]]))
    same(minus(a, b, out=out), expected)


@settings(max_examples=100)
@given(st.data(), arrays.array_shapes(max_side=40))
def test_random_reductions(data, shape):
    x = data.draw(views(shape, np.int64))
    axis = data.draw(st.integers(0, x.ndim - 1))
    same(minus.reduce(x, axis), np.subtract.reduce(x, axis))
    same(minus.accumulate(x, axis), np.subtract.accumulate(x, axis))
    axes = data.draw(arrays.valid_tuple_axes(x.ndim))
    same(plus.reduce(x, axes, initial=5), np.add.reduce(x, axes, initial=5))


@pytest.mark.parametrize(
    ("dtype", "hardware"),
    [("f4", "dpu"), *((x, "native") for x in ("u1", "i8", "f2", "f4", "c16", "?"))],
)
def test_many_short_runs(dtype, hardware):
    """After enough of them, NumPy's loop calls the element's own function."""
    larger = kin.vectorize(lambda a, b: np.maximum(a, b), hardware=hardware)
    rng = np.random.default_rng(0)
    count = 140_000
    values = rng.integers(0, 2 if dtype == "?" else 200, (count, 3)).astype(dtype)
    places = rng.integers(0, count, count)
    ours, theirs = np.zeros((2, count), dtype)
    larger.at(ours, places, values[:, 0])
    np.maximum.at(theirs, places, values[:, 0])
    np.testing.assert_array_equal(ours, theirs)
    np.testing.assert_array_equal(larger.reduce(values, 1), values.max(1))


def test_a_failure_after_many_short_runs():
    divide = kin.vectorize(lambda a, b: a // b)
    divisors = np.append(np.ones(140_000, int), 0)
    with pytest.raises(ZeroDivisionError):
        divide.at(np.ones(1, int), np.zeros_like(divisors), divisors)
