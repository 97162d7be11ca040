"""The gamma function and its logarithm, computed in float64."""

import math

import numpy as np

from kin import types
from kin.rules.scalars.num import Num
from kin.rules.scalars.promotion import floating

#: Below this, gamma(x) rounds to 1 / x.
_TINY = 1e-20
#: Each term of Taylor's series is about a quarter of the last.
_TAYLOR_TERMS = 26
#: Stirling's series is exact to a double's precision from here on.
_SHIFT = 12
#: Its coefficients, B(2k) / (2k (2k - 1)) for the Bernoulli numbers B.
_SERIES = (1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360, 1 / 156)


def _shift_up(x: Num) -> tuple[Num, Num]:
    """For a positive `x`, gives a large z and the ratio of gamma(z) to gamma(x)."""
    product = x
    for step in range(1, _SHIFT):
        product = product * (x + step)
    is_large = x >= _SHIFT
    return (x + _SHIFT).unless(is_large, x), product.unless(is_large, 1)


def _correction(z: Num) -> Num:
    inverse = 1 / z
    total = z.like(0)
    for coefficient in reversed(_SERIES):
        total = total * inverse * inverse + coefficient
    return total * inverse


def _sin_pi(x: Num) -> Num:
    """Subtracting the nearest integer first keeps the zeros exact."""
    nearest = x.math("roundeven")
    value = ((x - nearest) * math.pi).math("sin")
    return value.unless(nearest.apply("arith.remf", 2).differs(0), -value)


@floating(math.gamma)
def gamma(given: Num) -> Num:
    x = given.to(types.float64)
    z, ratio = _shift_up(abs(x).minimum(200))
    # In two halves, so that it overflows only if the result does.
    half = z.math("powf", z * 0.5 - 0.25)
    rest = half * (-z).math("exp") * _correction(z).math("exp") * math.sqrt(math.tau)
    positive = rest / ratio * half
    is_exact = x.equals(x.math("floor")) & (x < 16)
    positive = positive.unless(is_exact, positive.math("roundeven"))
    reflected = ratio / -x * math.pi / _sin_pi(x) / rest / half
    is_pole = x.equals(x.math("floor"))
    result = positive.unless(x < 0, reflected.unless(is_pole, math.nan))
    return result.unless(abs(x) < _TINY, 1 / x).to(given.type)


def _zeta_less_one(k: int) -> float:
    """The sum of n^-k from 2 on, whose tail is Euler and Maclaurin's."""
    end = 200.0
    tail = (end / (k - 1) + 0.5 + k / (12 * end)) / end**k
    tail -= k * (k + 1) * (k + 2) / (720 * end ** (k + 3))
    return math.fsum([tail, *(float(n) ** -k for n in range(2, int(end)))])


def _log_gamma_near_zeros(x: Num) -> Num:
    """Within a half of 1 or 2, where Stirling's terms cancel, by Taylor's at 2."""
    is_lower = x < 1.5
    gap = (x - 2).unless(is_lower, x - 1)
    total = gap.like(0)
    for k in range(_TAYLOR_TERMS, 1, -1):
        total = (total + (-1) ** k * _zeta_less_one(k) / k) * gap
    upper = (total + (1 - np.euler_gamma)) * gap
    return upper.unless(is_lower, upper - gap.math("log1p"))


def _log_gamma_by_stirling(x: Num) -> Num:
    z, ratio = _shift_up(abs(x))
    stirling = (z - 0.5) * (z.math("log") - 1) + (math.log(math.tau) - 1) / 2
    positive = stirling + _correction(z) - ratio.math("log")
    log_size = abs(x).math("log")
    logs = abs(_sin_pi(x)).math("log") + log_size
    result = positive.unless(x < 0, math.log(math.pi) - logs - positive)
    return result.unless(abs(x) < _TINY, -log_size).unless(x.is_infinite(), math.inf)


@floating(math.lgamma)
def log_gamma(given: Num) -> Num:
    x = given.to(types.float64)
    result = x.b.branch(
        (abs(x - 1.5) <= 1).ir,
        lambda: _log_gamma_near_zeros(x).value,
        lambda: _log_gamma_by_stirling(x).value,
    )
    return Num(x.b, result).to(given.type)
