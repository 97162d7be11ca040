"""Complex numbers reach the right functions, and keep their signs and limits.

test/Codegen/Complex holds the functions themselves to their bounds.
"""

import cmath
import itertools
import math

import kin
import numpy as np
import pytest
from helpers import agrees

NAMES = [
    *("exp", "log", "log10", "sqrt"),
    *("sin", "cos", "tan", "sinh", "cosh", "tanh"),
    *("asin", "acos", "atan", "asinh", "acosh", "atanh"),
]
PARTS = [0.0, -0.0, 1e-200, 0.5, 1.0, -1.0, -2.0, 710.0, 1.2e308, math.inf, -math.inf]
GRID = [complex(*parts) for parts in itertools.product(PARTS, PARTS)]


def assert_parts_close(found, expected, given):
    for pair in (found.real, expected.real), (found.imag, expected.imag):
        are_nan = all(map(math.isnan, pair))
        assert are_nan or math.isclose(*pair, rel_tol=1e-14, abs_tol=1e-320), given
        if pair[1] == 0 and cmath.isfinite(given):
            assert math.copysign(1, pair[0]) == math.copysign(1, pair[1]), given


@pytest.mark.parametrize("name", NAMES)
def test_cmath_at_cuts_and_extremes(name):
    function = getattr(cmath, name)
    compiled = kin.jit(lambda z: function(z))
    for z in GRID:
        try:
            expected = function(z)
        except (ValueError, OverflowError):
            assert not cmath.isfinite(compiled(z)), z
        else:
            assert_parts_close(compiled(z), expected, z)


def test_rect():
    compiled = kin.jit(lambda length, angle: cmath.rect(length, angle))
    for pair in itertools.product([*PARTS, math.nan], repeat=2):
        try:
            expected = cmath.rect(*pair)
        except ValueError:
            assert cmath.isnan(compiled(*pair))
        else:
            assert_parts_close(compiled(*pair), expected, complex(*pair))


@agrees(np.complex64(-4), np.complex64(complex(-4, -0.0)), -1 + 0j)
def test_the_root_of_a_negative_number_is_imaginary(z):
    return np.sqrt(z)


@agrees(
    *itertools.product([3 + 4j, 1j, -2 + 0j, 0.1 - 1.3j], [0, 1, 2, 5, -3, 4.0, 3 + 0j])
)
def test_whole_powers_are_multiplied_out(z, n):
    return z**n, z**2, z**7, z**-2


@agrees(
    5 + 12j, complex(3 * 2.0**1000, 4 * 2.0**1000), 5e-324j, complex(math.nan, math.inf)
)
def test_magnitude(z):
    return abs(z), math.hypot(z.real, z.imag)


def test_sign_of_extremes():
    compiled = kin.jit(lambda z: np.sign(z))
    assert compiled(complex(-math.inf, 5)) == -1
    assert compiled(complex(1.5e308, -1.5e308)) == pytest.approx(
        (1 - 1j) / math.sqrt(2)
    )
    assert repr(compiled(complex(-0.0, -0.0))) == "0j"


@pytest.mark.parametrize("offload", [None, "spirv"])
@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_ufuncs(dtype, offload):
    def mix(z):
        return np.arctanh(z) + np.sqrt(z + 0j) + np.log(np.exp(z)) + z**3

    z = np.array([complex(-4, -0.0), 1 + 1e-30j, 0.5 + 10j], dtype)
    found = kin.vectorize(offload=offload)(mix)(z)
    np.testing.assert_allclose(found, mix(z), rtol=8 * np.finfo(dtype).eps, strict=True)
