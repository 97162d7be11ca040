"""Quotients and remainders, which round as Python's do."""

import math
import operator

import numpy as np

from kin import types
from kin.frontend import rules
from kin.frontend.builder import Builder
from kin.frontend.values import Value, promote
from kin.library.num import Num
from kin.library.promotion import (
    are_numbers,
    is_not_negative,
    not_negative,
    numeric,
    to_double,
    to_integer,
)


@rules.function(operator.truediv, np.true_divide)
def check_integer_divisor(b: Builder, x: Value, y: Value) -> Value | None:
    """The quotient of integers is a double, but their zero is still an error."""
    if not are_numbers(x, y) or y.constant not in (None, 0):
        return None
    if any(promote(each).numpy.kind in "fc" for each in (x, y)):
        return None
    b.check(Num(b, y).differs(0).ir, "division_by_zero", "division by zero")
    return (Num(b, x).to(types.float64) / Num(b, y).to(types.float64)).value


@numeric(operator.truediv, np.true_divide, kinds="fc", widen=to_double)
def divide(x: Num, y: Num) -> Num:
    return x / y


@numeric(np.reciprocal, kinds="fc")
def reciprocal(x: Num) -> Num:
    return 1 / x


def _truncated_remainder(x: Num, y: Num) -> Num:
    return x.apply(
        {"f": "arith.remf", "i": "arith.remsi"}.get(x.kind, "arith.remui"), y
    )


def _divide_floats(x: Num, y: Num) -> tuple[Num, Num]:
    if x.type is types.float16:
        wide = _divide_floats(x.to(types.float32), y.to(types.float32))
        return wide[0].to(x.type), wide[1].to(x.type)
    rest = _truncated_remainder(x, y)
    steps_down = rest.differs(0) & ((y < 0) ^ (rest < 0))
    # This is within rounding of an integer, unlike x / y.
    near = (x - rest) / y
    near = near.unless(steps_down, near - 1)
    whole = near.math("floor")
    whole = whole.unless(near - whole > 0.5, whole + 1)
    zero, exact = x.like(0), x / y
    quotient = whole.unless(near.equals(0), zero.math("copysign", exact))
    rest = rest.unless(steps_down, rest + y)
    return (
        quotient.unless(y.equals(0), exact),
        rest.unless(rest.equals(0), zero.math("copysign", y)),
    )


@numeric(operator.floordiv, np.floor_divide, kinds="iuf", widen=to_integer)
def floor_divide(x: Num, y: Num) -> Num:
    if x.kind == "f":
        return _divide_floats(x, y)[0]
    if x.kind == "u":
        return x.apply("arith.divui", y)
    # The smallest integer over -1 wraps, as in NumPy.
    negates = y.equals(-1)
    quotient = x.apply("arith.floordivsi", y.unless(negates, 1)).unless(negates, -x)
    return not_negative(quotient, is_not_negative(x) and is_not_negative(y))


@numeric(operator.mod, np.remainder, kinds="iuf", widen=to_integer)
def remainder(x: Num, y: Num) -> Num:
    if x.kind == "f":
        return _divide_floats(x, y)[1]
    rest = _truncated_remainder(x, y)
    if x.kind == "i":
        rest = rest.unless(rest.differs(0) & ((rest ^ y) < 0), rest + y)
    return not_negative(rest, is_not_negative(y))


@numeric(divmod, np.divmod, kinds="iuf", widen=to_integer)
def divide_with_remainder(x: Num, y: Num) -> tuple[Num, Num]:
    if x.kind == "f":
        return _divide_floats(x, y)
    return floor_divide(x, y), remainder(x, y)


numeric(np.fmod, kinds="iuf", widen=to_integer)(_truncated_remainder)
numeric(math.fmod, kinds="f", widen=to_double)(_truncated_remainder)


@numeric(math.remainder, kinds="f", widen=to_double)
def nearest_remainder(x: Num, y: Num) -> Num:
    """What is left by the nearest multiple; by the even one if two are as near."""
    size, step = abs(x), abs(y)
    below = _truncated_remainder(size, step)
    above = step - below
    is_odd = _truncated_remainder((size - below) * 0.5, step).differs(0)
    rounds_up = (below > above) | (below.equals(above) & is_odd)
    return below.unless(rounds_up, -above) * x.like(1).math("copysign", x)
