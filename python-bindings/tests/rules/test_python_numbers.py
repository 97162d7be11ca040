"""Python's numbers beside NumPy's, and integers that keep every digit."""

import enum
import itertools
import math
import numbers
import operator
import warnings

import kin
import numpy as np
import pytest
from helpers import agrees, agrees_exactly, assert_exact, check

TOP = 2**64 - 1
INTEGERS = [np.int8, np.uint8, np.int16, np.uint32, np.int64, np.uint64]


@kin.jit
def is_positive(x):
    return x > 0


@agrees_exactly((1.0, 2), (np.float64(1), np.int64(2)), (1.0, np.int64(2)), (True, 0))
def test_booleans_add_as_their_classes_do(x, y):
    p, q = x > 0, y > 0
    pair = (p, not y < 0)
    for _ in range(2):
        q = q and q
    return p + q, p * q, pair[0] + pair[1], abs(p), p & q, (p | q) + (p ^ q) + p


@agrees_exactly((np.arange(3.0), 1.5))
def test_what_gives_pythons_booleans(a, x):
    sized = len(a) > 0
    return (
        sized + (a.shape[0] > 0) + (a.size > 0),
        sized + math.isfinite(a[0]) + (math.sqrt(a[1]) > 0),
        sized + bool(a[1]) + (int(a[1]) > 0) + (a[1].item() > 0),
        sized + (x in (1.5, 2)) + (x is not None),
        sized + np.isfinite(x),
        sized + (np.float64(x) > 0),
        sized + (a[1] > 0),
    )


def test_a_callee_knows_whose_numbers_it_gets():
    both = kin.jit(lambda x: is_positive(x) + is_positive(x))
    assert_exact((both(1.0), both(np.float64(1)), both(2.0)), (2, True, 2))
    assert both.signatures == [(kin.float64,)]


def test_in_a_signature_or_a_ufunc_a_number_is_numpys():
    def twice(x):
        return (x > 0) + (x > 0)

    ufunc = kin.vectorize(twice)
    assert kin.jit("(float64,)")(twice)(1.0) is True
    assert kin.jit(lambda x: ufunc(x))(1.0) is True


def test_a_kernel_counts_booleans():
    @kin.kernel
    def count(item, out, x):
        i = item.get_id(0)
        out[i] = (i > 0) + (i > 1) + 10 * ((x > 0) + (x > 0))

    out = np.zeros(3, int)
    for x, expected in ((1.0, [20, 21, 22]), (np.float64(1), [10, 11, 12])):
        kin.call_kernel(count, kin.Range(3), out, x)
        assert out.tolist() == expected


def test_equal_code_is_compiled_once():
    double = kin.jit(lambda x: x * 2)
    assert double._specialize(1.0) is double._specialize(np.float64(1))


@agrees_exactly(*(each(9) for each in INTEGERS), np.float32(9), True)
def test_what_gives_an_int_is_signed_and_wide(x):
    return int(x) - 10, round(x) * 2**40 - 2**50, -int(x), ~int(x), int(x) + 300


@agrees_exactly(*((each(9),) for each in INTEGERS))
def test_item(x):
    return x.item() - 10


@agrees_exactly(np.float32(2))
def test_pythons_casts_give_doubles(x):
    return float(x) / 3, complex(x) / 3, complex(x, x) / 3


@agrees_exactly(*itertools.product(np.uint64([TOP, 2**63 + 5]), [10, -7, -(2**63)]))
def test_int_of_a_large_uint64(x, n):
    k = int(x)
    return k, k % n, k % 1000, k & n, k >> 3, k // 10, k - int(x - 5), k > n, max(k, n)


@agrees_exactly((TOP - 20, 10), (2**63, 7))
def test_an_argument_above_int64(x, n):
    top = 2**63 + 11
    for i in kin.prange(5):
        top -= i
    return x + n, x - n - 1, x % n - 9, x ^ n, divmod(x, n), top // n, x & -n, x >> n


def test_an_integer_that_fits_no_type_is_refused():
    with pytest.raises(OverflowError, match="uint64"):
        kin.jit(lambda x, n: x * n)(TOP, -1)
    with pytest.raises(kin.errors.TypingError, match="does not fit in 64 bits"):
        kin.jit(lambda: 10**20 + 1)()


def test_an_int_that_leaves_uint64_must_fit_int64():
    def mix(x, n):
        k = int(x) if n else -1
        return k + n

    with pytest.raises(OverflowError, match="does not fit in int64"):
        check(mix, (np.uint64(5), 0), (np.uint64(5), -9))(np.uint64(TOP), 1)


@pytest.mark.parametrize("function", [int, round, math.floor, math.ceil, math.trunc])
def test_a_float_that_is_no_int64_raises(function):
    compiled = kin.jit(lambda x: function(x))
    assert compiled(-(2.0**63)) == -(2**63)
    with pytest.raises(ValueError, match="NaN"):
        compiled(math.nan)
    for x in (math.inf, 2.0**63, -1e300):
        with pytest.raises(OverflowError):
            compiled(x)


@agrees_exactly(*itertools.product(np.uint64([TOP, 2**53 + 1, 0]), [2**53 + 2, -5]))
def test_extremes_of_signed_and_unsigned(x, n):
    return min(x, n), max(x, n), min(n, x, 7), max((n, x)), max(x, -1)


@pytest.mark.parametrize("cls", [int, np.uint64, np.int16])
def test_rounding_an_integer(cls):
    compiled = kin.jit(lambda x, k: (round(x, k), np.round(x, k), round(x, -1)))
    most = np.iinfo(cls).max // 2
    for x, k in itertools.product(
        [0, 15, 25, 149, 2500, most, most - 2], range(-22, 2)
    ):
        for n in (x, -x)[: 1 + (cls is not np.uint64)]:
            if abs(round(n, k)) <= np.iinfo(cls).max:
                assert compiled(cls(n), k) == (round(n, k), round(n, k), round(n, -1))


BOUNDS = [-3, 2, 2**63 - 2, *np.uint64([4, 2**63 - 1, 2**63 + 2, TOP])]


def test_ranges_of_any_bounds():
    @kin.jit
    def walk(start, stop, step):
        count, last = 0, start
        for i in range(start, stop, step):
            count, last = count + 1, i
            if count == 5:
                break
        return count, last

    for start, stop, step in itertools.product(BOUNDS, BOUNDS, [1, -1, 2**62]):
        items = list(itertools.islice(range(start, stop, step), 5))
        info = np.iinfo(type(start))
        if all(info.min <= item <= info.max for item in items):
            assert walk(start, stop, step) == (len(items), [start, *items][-1])
        else:
            with pytest.raises(OverflowError):
                walk(start, stop, step)


@agrees_exactly((np.uint64(2), np.uint64(5)))
def test_a_range_of_uint64_gives_pythons_integers(start, stop):
    total, last = 0, -1
    for i in range(start, stop):
        total, last = total + (i - 9), i
    for i in kin.prange(stop):
        total += i - 9
    return total, last


@pytest.mark.parametrize("function", [min, max])
def test_extremes_of_a_range_are_refused(function):
    with pytest.raises(kin.errors.TypingError, match=r"does not accept \(range\)"):
        kin.jit(lambda n: function(range(n)))(5)


@pytest.mark.parametrize(
    "index",
    [
        lambda i: (i * 0x9E3779B97F4A7C1) >> 61,
        lambda i: (i + 0x7FFFFFFFFFFFFFF0) // 2**61,
        lambda i: (i * i * 2**31 * 2**25) >> 61,
        lambda i: min(i * 2**60, 3) >> 61,
        lambda i: (i & 3) + (2**63 - 1) + (2**63 - 1),
    ],
)
def test_an_index_that_wraps_counts_from_the_end(index):
    def gather(table):
        out = np.empty(40, table.dtype)
        for i in range(40):
            out[i] = table[INDEX(i)]
        return out

    INDEX = kin.jit(index)  # noqa: N806
    table = np.arange(100)[50:58]
    with np.errstate(over="ignore"):
        expected = [table[index(i)] for i in np.arange(40)]
    assert kin.jit(gather)(table).tolist() == expected


@agrees(
    (np.float32([1, 3, 7]), 0.1),
    (np.float32([1, 3, 7]), 2**24 + 1),
    (np.uint8([1, 200]), 100),
    (np.uint64([TOP - 9]), 3),
    (np.float32([1, 3, 7]), np.float64(0.1)),
)
def test_beside_an_array_pythons_number_is_weak(a, k):
    a += k
    a[1:] *= k


def test_beside_an_array_pythons_integer_must_fit():
    @kin.jit
    def add(a, k):
        a += k

    with pytest.raises(OverflowError, match="does not fit in int8"):
        add(np.int8([1]), 128)


def test_a_ufunc_on_arrays_takes_pythons_number_as_weak():
    scale = kin.vectorize(lambda x, k: x * k)
    compiled = kin.jit(lambda a, k: scale(a, k))
    for k in (0.1, np.float64(0.1), 3):
        a = np.float32([1, 3])
        np.testing.assert_array_equal(compiled(a, k), a * k, strict=True)


DIVISIONS = [operator.truediv, operator.floordiv, operator.mod, divmod]


@pytest.mark.parametrize("divide", DIVISIONS)
def test_error_models(divide):
    inner = kin.jit(lambda x, y: divide(x, y))
    lenient = kin.jit(lambda x, y: inner(x, y), error_model="numpy")
    strict = kin.jit(lambda x, y: inner(x, y), error_model="python")
    for x in (np.int64(-7), np.uint8(7), np.float32(7)):
        with np.errstate(all="ignore"):
            np.testing.assert_equal(lenient(x, x * 0), divide(x, x * 0))
        with pytest.raises(ZeroDivisionError):
            strict(x, x * 0)
        assert strict(x, x // 3) == lenient(x, x // 3) == divide(x, x // 3)


def test_a_negative_power_of_zero():
    strict = kin.jit(lambda x, y: x**y, error_model="python")
    assert (strict(0.0, 0), strict(2.0, -1)) == (1, 0.5)
    with pytest.raises(ZeroDivisionError):
        strict(0.0, -1)


def test_an_unknown_error_model_is_refused():
    with pytest.raises(kin.errors.ArgumentError, match="'python' or 'numpy'"):
        kin.jit(error_model="ieee")


@pytest.mark.parametrize("model", [None, "python"])
def test_dividing_a_whole_array_by_zero(model):
    def divide(a, b, c):
        a //= b
        b %= 0
        c /= 0

    with np.errstate(all="ignore"):
        arrays = np.array([7, 8]), np.array([0, 2]), np.array([1.0, -1.0])
        check(divide, arrays, error_model=model)


def list_warnings(function):
    with warnings.catch_warnings(record=True, action="always") as caught:
        compiled = kin.jit(function)
        for _ in range(2):
            compiled(np.uint8([3, 9]), np.uint8([5, 2]))
    return caught


def test_narrow_arithmetic_that_is_widened_warns_once():
    def distance(a, b):
        s = 0
        for i in range(len(a)):
            d = a[i] - b[i]
            s += d**2
            s += d
        return s

    (warning,) = list_warnings(distance)
    assert warning.category is RuntimeWarning
    assert warning.filename == __file__
    assert warning.lineno == distance.__code__.co_firstlineno + 3


def test_the_loops_of_a_ufunc_warn_once():
    with warnings.catch_warnings(record=True, action="always") as caught:
        square = kin.vectorize(["int64(uint8, uint8)"])(lambda x, y: (x - y) ** 2)
        square(np.ones(2**21, np.uint8), np.uint8(2))
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("function", "count"),
    [
        (lambda a, b: (a[0] + b[0]) / 2, 1),
        (lambda a, b: int(abs(a[0] - b[0])), 1),
        (lambda a, b: max(a[0] - b[0], 0) + len(a), 1),
        (lambda a, b: a[0] + b[0], 0),
        (lambda a, b: (a[0] - b[0]) ** b[1], 0),
        (lambda a, b: int(a[0]) - b[0], 0),
        (lambda a, b: ((a[0] + b[0]) & 15) + len(a), 0),
        (lambda a, b: np.uint8(a[0] + b[0]) + len(a), 0),
        (lambda a, b: (a[0] >> 1) + len(a), 0),
        (lambda a, b: np.int32(a[0]) * np.int32(b[0]) + len(a), 0),
    ],
)
def test_which_arithmetic_warns(function, count):
    assert len(list_warnings(function)) == count


Size = enum.IntEnum("Size", "SMALL LARGE")
Other = enum.IntEnum("Other", "ONE")
Mode = enum.Enum("Mode", "FAST")
LARGE = Size.LARGE


class Metres(float):
    pass


def test_isinstance_of_every_class():
    def classify(x):
        return (
            (isinstance(x, bool), isinstance(x, int), isinstance(x, float | complex)),
            (
                isinstance(x, np.bool_),
                isinstance(x, np.int64),
                isinstance(x, np.generic),
            ),
            (isinstance(x, Size), isinstance(x, Other), isinstance(x, enum.Enum)),
            (isinstance(x, Metres), isinstance(x, numbers.Real), isinstance(x, object)),
            (isinstance(x, (str, tuple)), isinstance(x, np.ndarray)),
            (isinstance(LARGE, Size), isinstance(range(3), range)),
        )

    values = [True, 1, 1.0, 1j, np.True_, np.int64(1), np.int32(1), np.float32(1)]
    values += [np.float64(1), LARGE, Mode.FAST, Metres(1), "s", None, np.ones(1)]
    check(classify, *((value,) for value in [*values, (1,)]))


def test_after_a_signature_a_number_is_of_both_classes():
    both = kin.jit("(int64,)")(lambda x: isinstance(x, int) and isinstance(x, np.int64))
    assert both(1)


def test_isinstance_refuses_what_it_cannot_tell():
    for function, x in [
        (lambda x: isinstance(LARGE if x else Other.ONE, Size), 1),
        (lambda x: isinstance(x, np.matrix), np.ones((1, 1))),
    ]:
        with pytest.raises(kin.errors.TypingError, match="cannot tell"):
            kin.jit(function)(x)
