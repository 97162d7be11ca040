"""The functions of `math` give Python's result for NumPy's narrow numbers too."""

import itertools
import math

import kin
import mpmath
import numpy as np
import pytest
from helpers import agrees

PAIRS = [
    ("uint8", "uint8"),
    ("int8", "uint16"),
    ("int32", "int32"),
    ("uint32", "uint32"),
    ("int64", "int64"),
    ("uint64", "int64"),
    ("int8", "uint64"),
    ("bool", "bool"),
]


def sample(dtype):
    if dtype == "bool":
        return [False, True]
    info = np.iinfo(dtype)
    numbers = {0, 1, 2, 6, 20, 21, 67, 33, -3, info.min, info.max - 1, info.max}
    return [np.dtype(dtype).type(x) for x in sorted(numbers) if x >= info.min]


def check_exact(function, *dtypes):
    """It is Python's integer, or an OverflowError if the type cannot hold that."""
    compiled = kin.jit(lambda numbers: function(*numbers))
    for numbers in itertools.product(*map(sample, dtypes)):
        given = [int(x) for x in numbers]
        if min(given) < 0 and function not in (math.gcd, math.lcm, math.floor):
            with pytest.raises(ValueError, match="negative"):
                compiled(numbers)
            continue
        steps = {
            math.factorial: given[0],
            math.perm: given[-1] if given[-1] <= given[0] else 0,
            math.comb: min(given[-1], given[0] - given[-1]),
        }
        # Python would take all of the memory to find some of these.
        expected = math.inf if steps.get(function, 0) > 100 else function(*given)
        is_large = "uint64" in (dtypes[:1] if function in steps else dtypes)
        if expected < 2 ** (64 if is_large and function is not math.factorial else 63):
            assert compiled(numbers) == expected, numbers
        else:
            with pytest.raises(OverflowError):
                compiled(numbers)


@pytest.mark.parametrize("function", [math.gcd, math.lcm, math.comb, math.perm])
def test_functions_of_two_integers(function):
    for dtypes in PAIRS:
        check_exact(function, *dtypes)


@pytest.mark.parametrize("function", [math.floor, math.isqrt, math.factorial, math.gcd])
def test_functions_of_one_integer(function):
    for dtype in "bool", "int8", "uint32", "int64", "uint64":
        check_exact(function, dtype)


@agrees(np.uint8(9), np.int8(127), np.uint32(9), np.uint64(9))
def test_integers_are_wide_and_signed(n):
    results = (
        math.ceil(n),
        math.floor(n),
        math.isqrt(n),
        math.gcd(n, 300),
        math.lcm(n, 7),
    )
    return math.frexp(n)[1] << 40, (
        results[0] - 1000,
        results[1] - 1000,
        results[2] - 1000,
        results[3] - 1000,
        results[4] - 1000,
    )


@agrees((2**62 + 1, 2**61 - 1))
def test_a_zero_undoes_an_overflow(x, y):
    return math.lcm(x, y, 0), math.gcd(), math.lcm(), math.hypot()


@agrees((np.uint8(200), np.uint8(3)), (np.int8(-128), np.int8(0)))
def test_numpy_keeps_its_types(x, y):
    return np.lcm(x, y), np.gcd(x, y), np.floor(x), np.ldexp(x, -30)


@pytest.mark.parametrize("function", [math.floor, math.ceil, math.trunc])
def test_floats_that_fit_no_integer(function):
    compiled = kin.jit(lambda x: function(x))
    assert compiled(-(2.0**63)) == -(2**63)
    for x in 2.0**63, -1e300, math.inf, np.float16("-inf"):
        with pytest.raises(OverflowError):
            compiled(x)
    with pytest.raises(ValueError, match="NaN"):
        compiled(math.nan)


@agrees(
    ((np.uint8(0), np.uint8(0)), (np.uint8(5), np.uint8(12))),
    ((np.int8(-100), True), (np.int8(100), False)),
    ((0, 0, 0), (1, 2, 2)),
    ((2**63 - 1,), (-(2**63),)),
    ((2.0**600, 0.0, 0.0), (0.0, 0.0, 0.0)),
    ((math.nan, math.inf, 0.0), (0.0, 0.0, 0.0)),
    ((), ()),
)
def test_distance(p, q):
    return math.dist(p, q)


def test_distance_takes_only_tuples():
    with pytest.raises(kin.Error, match=r"math\.dist does not accept"):
        kin.jit(lambda n: math.dist(range(n), (1, 1, 1)))(3)


@agrees((np.uint8(200), np.uint8(3)), (np.int8(-128), np.int8(7)), (True, True))
def test_real_functions_of_integers_are_doubles(x, y):
    return math.pow(x, y), math.fmod(x, y), math.ldexp(x, 100), math.fabs(x) * 1000


def test_half_precision_is_widened():
    def functions(x):
        return math.exp(x), math.pow(x, 5), math.ldexp(x, 20), math.fmod(x, 7) * 1e6

    x = np.float16(12.5)
    assert kin.jit(functions)(x) == pytest.approx(functions(x), rel=1e-6)


@pytest.mark.parametrize("function", [math.gamma, math.lgamma])
def test_gamma_at_extremes(function):
    compiled = kin.jit(lambda x: function(x))
    for x in (
        1e-305,
        -1e-305,
        -1e-19,
        171.6,
        -170.5,
        -200.5,
        -3 + 1e-15,
        -(2.0**51) - 0.5,
    ):
        assert compiled(x) == pytest.approx(function(x), rel=1e-13, abs=0), x


def test_log_gamma_near_its_zeros():
    compiled = kin.jit(lambda x: math.lgamma(x))
    for x in 0.5, 1 - 2**-53, 1.0, 1 + 1e-9, 1.49, 1.5, 2.0, 2.0000001, 2.5:
        with mpmath.workdps(50):
            exact = float(mpmath.loggamma(x))
        assert compiled(x) == pytest.approx(exact, rel=1e-15, abs=0), x
