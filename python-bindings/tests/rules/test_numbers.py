"""Operators and library functions agree with NumPy, `math` and `cmath`."""

import cmath
import itertools
import math
import operator

import kin
import numpy as np
import pytest
from helpers import agrees
from kin.frontend.definitions import rules

DTYPES = [
    "bool",
    "uint8",
    "int32",
    "int64",
    "uint64",
    "float32",
    "float64",
    "complex128",
]
FINITE = [0.0, -0.0, 1, -1, 0.5, -0.3, 2, 2.5, -3.5, 7, 1e-4, 30]


def sample(dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind == "f":
        return np.array([*FINITE, np.inf, -np.inf, np.nan], dtype)
    if dtype.kind == "c":
        return np.array([2, 0.5 + 2j, -3 - 0.25j, 0.1j, -0.7 + 0.1j, 4 - 9j], dtype)
    info = np.iinfo(dtype)
    small = np.array([0, 1, 2, 3, 7, 8, 12, 64, -1, -2, -7]).astype(dtype)
    return np.append(small, np.array([info.min, info.max], dtype))


def apply_to_rows(function, tables):
    """One program, with a loop for each table. Each result is a tuple of columns."""

    @kin.jit
    def columns(row):
        found = function(*row)
        return found if isinstance(found, tuple) else (found,)

    @kin.jit
    def get_row(table, i):
        return (table[0][i], table[1][i]) if len(table) == 2 else (table[0][i],)

    @kin.jit
    def run(tables):
        if len(tables) == 0:
            return ()
        table = tables[0]
        first = columns(get_row(table, 0))
        left = np.empty(len(table[0]), first[0].dtype)
        right = np.empty(len(table[0]), first[-1].dtype)
        for i in range(len(left)):
            found = columns(get_row(table, i))
            left[i], right[i] = found[0], found[-1]
        return ((left, right)[: len(first)], *run(tables[1:]))

    return run(tuple(tuple(table.T.copy()) for table in tables))


def assert_close(found, expected, ulps=4):
    assert found.dtype == expected.dtype
    if expected.dtype.kind not in "fc":
        np.testing.assert_array_equal(found, expected)
        return
    is_complex = expected.dtype.kind == "c"
    tolerance = (64 if is_complex else ulps) * np.finfo(expected.dtype).eps
    np.testing.assert_allclose(found, expected, rtol=tolerance)
    if not is_complex:
        assert (np.signbit(found) == np.signbit(expected))[expected == 0].all()


UFUNCS = {
    f
    for f in vars(np).values()
    if isinstance(f, np.ufunc) and rules.for_function(f) and not f.signature
} - {np.ldexp}
DIVISIONS = (np.divide, np.floor_divide, np.remainder, np.fmod, np.divmod)
EXTREMES = (np.fmin, np.fmax, np.minimum, np.maximum)
ORDERS = (np.less, np.less_equal, np.greater, np.greater_equal, *EXTREMES)


def make_table(ufunc, dtype):
    rows = np.array(list(itertools.product(sample(dtype), repeat=ufunc.nin)), dtype)
    if rows.dtype.kind in "biu" and ufunc in DIVISIONS:
        return rows[rows[:, 1] != 0]
    if rows.dtype.kind == "i" and ufunc is np.power:
        return rows[rows[:, 1] >= 0]
    # NumPy leaves open which of two zeros is the extreme.
    return rows[rows.any(axis=1)] if ufunc in EXTREMES else rows


def has_loop(ufunc, dtype):
    letter = np.dtype(dtype).char
    if (letter == "D" and ufunc in ORDERS) or (
        letter not in "fdD" and ufunc is np.reciprocal
    ):
        return False
    return any(each.startswith(f"{letter * ufunc.nin}->") for each in ufunc.types)


@pytest.mark.parametrize("ufunc", sorted(UFUNCS, key=str), ids=lambda f: f.__name__)
def test_ufunc(ufunc):
    tables = [make_table(ufunc, dtype) for dtype in DTYPES if has_loop(ufunc, dtype)]
    assert tables
    for table, found in zip(tables, apply_to_rows(ufunc, tables), strict=True):
        with np.errstate(all="ignore"):
            expected = ufunc(*table.T)
        expected = expected if ufunc.nout == 2 else (expected,)
        for pair in zip(found, expected, strict=True):
            assert_close(*pair)


@pytest.mark.parametrize(
    ("function", "count", "dtype"),
    [
        *((f, 1, float) for f in (math.erf, math.erfc, math.gamma, math.lgamma)),
        *((f, 1, float) for f in (math.floor, math.ceil, math.trunc, round, int)),
        *((f, 2, float) for f in (math.fmod, math.remainder, math.log, math.pow)),
        *((f, 2, float) for f in (math.isclose, cmath.rect, complex, min, max)),
        *((f, 1, complex) for f in (cmath.phase, cmath.polar, cmath.log10, abs)),
        *((f, 1, float) for f in (math.ulp, np.fix, np.nan_to_num, np.isneginf)),
        (np.isclose, 2, float),
        (cmath.isclose, 2, complex),
        *((f, 1, np.uint8) for f in (math.isqrt, math.sqrt)),
    ],
    ids=lambda each: getattr(each, "__name__", None),
)
def test_where_python_has_an_answer(function, count, dtype):
    rows, expected = [], []
    for row in itertools.product(sample(dtype).tolist(), repeat=count):
        try:
            answer = function(*row)
        except (ValueError, ArithmeticError):
            continue
        if function is not cmath.rect or np.isfinite(row).all():
            rows.append(row)
            expected.append(answer if isinstance(answer, tuple) else (answer,))
    (found,) = apply_to_rows(function, [np.array(rows, dtype)])
    for ours, theirs in zip(found, zip(*expected, strict=True), strict=True):
        assert_close(ours, np.array(theirs, ours.dtype), ulps=64)


def test_constant_powers():
    def powers(x):
        return x**0.5, x**3, x**4.0, x**-1, x**0

    compiled = kin.jit(powers)
    for x in sample(float):
        with np.errstate(all="ignore"):
            assert_close(np.array(compiled(x)), np.array(powers(x)), ulps=2)


@agrees(-2.7, 0.0, 2147483647.5)
def test_floats_become_integers(x):
    return int(x), np.int32(x), np.uint64(abs(x) * 2**32 * 1.5), np.uint32(abs(x) * 2)


def test_a_float_that_fits_no_integer_is_still_one_number():
    @kin.jit
    def pick(a):
        x = math.nan
        return a[np.int64(x) % 3] if np.int64(x * 2) > 0 else a[np.int64(1e300) % 3]

    assert pick(np.ones(3)) == 1


@agrees((0.75, 3), (-5.0, -1074), (1e-310, 1100), (0.0, 5))
def test_ldexp(x, power):
    return math.ldexp(x, power)


@agrees((2.675, 2), (1234.5, -2), (0.5, 0))
def test_round_to_digits(x, digits):
    return np.round(x, digits), round(x)


@agrees((0, 0), (5, 2), (3, 7), (66, 3), (20, 20))
def test_counting(n, k):
    return math.factorial(k), math.perm(n, k), math.comb(n, k), math.comb(n, n // 2)


def test_counting_fails_rather_than_wrap():
    for function in (math.perm, math.comb):
        compiled = kin.jit(lambda f, n: f(n, n // 2))
        with pytest.raises(OverflowError):
            compiled(function, 68)
        with pytest.raises(ValueError, match="negative"):
            compiled(function, -2)


@agrees((-12, 18, 27))
def test_any_number_of_arguments(x, y, z):
    divisors = math.gcd(x), math.gcd(x, y, z), math.lcm(x, y, z)
    return divisors, math.hypot(x), math.hypot(x, 0, 0, 5), math.dist((x, y), (-9, 22))


@agrees(np.float64(2.0), np.float64(-0.1))
def test_methods_of_numbers(x):
    return x.is_integer(), x.view(np.int64), np.float32(x).item(), x < float("inf")


@agrees((2.0, np.uint64(7)))
def test_large_literals(x, n):
    return x * 10**30, x / (1 << 70), n & ((1 << 64) - 1), n < 2**64, 2**65 >> 60


def test_a_literal_never_wraps():
    for function in (lambda x: x + 2**64, lambda x: x * 10**5000):
        with pytest.raises(kin.Error, match=r"out of range|too large"):
            kin.jit(function)(1)


@agrees(-3, 0, 3)
def test_booleans_subtract(x):
    return (x > 0) - (x < 0), -(x > 0)


@pytest.mark.parametrize(
    "function", [operator.add, operator.truediv, operator.floordiv, operator.lt]
)
def test_promotion(function):
    numbers = tuple(np.dtype(dtype).type(3) for dtype in DTYPES[1:-1])

    @kin.jit
    def against(x, others):
        if len(others) == 0:
            return function(x, 2), function(x, 0.5)
        return (function(x, others[0]), *against(x, others[1:]))

    for x in numbers:
        expected = [function(x, y) for y in (*numbers, 2, 0.5)]
        assert list(against(x, numbers)) == expected
        found = against.nopython_signatures[-1].return_type
        assert [each.numpy for each in found] == [each.dtype for each in expected]


@agrees((np.uint64(2**63), -1), (np.uint64(2**53 + 1), 2**53), (np.uint64(5), 5))
def test_signed_and_unsigned_compare_exactly(x, y):
    return x < y, x == y, y <= x, x > -1


@agrees(np.float16(0.1))
def test_half_precision(x):
    return x * 3 + x, np.float32(x), abs(-x)


@pytest.mark.parametrize(
    "function", [operator.floordiv, operator.mod, operator.truediv, divmod]
)
def test_division_by_zero(function):
    divide = kin.jit(lambda x, y: function(x, y))
    with pytest.raises(ZeroDivisionError):
        divide(1, 0)
    with np.errstate(all="ignore"):
        np.testing.assert_equal(divide(1.0, 0.0), function(np.float64(1), 0.0))
