"""The gamma function and its logarithm, computed in float64."""

import math

from kin import types
from kin.library.num import Num
from kin.library.promotion import numeric, to_float

#: Below this, gamma(x) rounds to 1 / x.
_TINY = 1e-20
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


@numeric(math.gamma, kinds="f", widen=to_float)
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


@numeric(math.lgamma, kinds="f", widen=to_float)
def log_gamma(given: Num) -> Num:
    x = given.to(types.float64)
    z, ratio = _shift_up(abs(x))
    stirling = (z - 0.5) * (z.math("log") - 1) + (math.log(math.tau) - 1) / 2
    positive = stirling + _correction(z) - ratio.math("log")
    log_size = abs(x).math("log")
    logs = abs(_sin_pi(x)).math("log") + log_size
    result = positive.unless(x < 0, math.log(math.pi) - logs - positive)
    result = result.unless(x.equals(1) | x.equals(2), 0)
    result = result.unless(abs(x) < _TINY, -log_size)
    return result.unless(x.is_infinite(), math.inf).to(given.type)
