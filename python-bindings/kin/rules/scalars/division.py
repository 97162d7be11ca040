"""Quotients and remainders, which round as Python's do."""

import math
import operator
from functools import partial

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value, are_numbers, promote
from kin.rules.scalars.num import Num
from kin.rules.scalars.promotion import (
    Callee,
    floating,
    numeric,
    to_double,
    to_integer,
)


def _check_divisor(y: Num) -> None:
    if y.value.constant in (None, 0):
        y.b.check(y.differs(0).ir, "division_by_zero", "division by zero")


def _check_division(callee: Callee, b: Builder, x: Value, y: Value) -> None:
    """A rule that only checks. It comes before the one that divides, and declines."""
    if not are_numbers(x, y):
        return
    model, common = b.options.error_model, promote(x, y)
    if any(each.type in types.floats | types.complexes for each in (x, y)):
        if model == "python" and origins.is_operator(callee):
            _check_divisor(Num(b, y).to(common))
    elif model != "numpy" and (
        # The ops that give integers check their divisors themselves.
        callee in (operator.truediv, np.divide) or common in types.floats
    ):
        _check_divisor(Num(b, y))


for _callee in (operator.truediv, operator.floordiv, operator.mod, divmod, np.divide):
    rules.function(_callee)(partial(_check_division, _callee))
numeric(operator.truediv, np.divide, kinds="fc", widen=to_double)(Num.__truediv__)
numeric(np.reciprocal, kinds="fc")(lambda x: 1 / x)


def _divide_integers(x: Num, op: str, y: Num) -> Num:
    """Under NumPy's error model, dividing by zero gives zero."""
    if x.b.options.error_model != "numpy":
        return x.apply(op, y)
    is_zero = y.equals(0)
    return x.apply(op, y.unless(is_zero, 1)).unless(is_zero, 0)


def _truncated_remainder(x: Num, y: Num) -> Num:
    if x.kind == "f":
        return x.apply("arith.remf", y)
    return _divide_integers(x, "arith.remsi" if x.kind == "i" else "arith.remui", y)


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
        return _divide_integers(x, "arith.divui", y)
    # The smallest integer over -1 wraps, as in NumPy.
    negates = y.equals(-1)
    quotient = _divide_integers(x, "arith.floordivsi", y.unless(negates, 1))
    return quotient.unless(negates, -x)


@numeric(operator.mod, np.remainder, kinds="iuf", widen=to_integer)
def remainder(x: Num, y: Num) -> Num:
    if x.kind == "f":
        return _divide_floats(x, y)[1]
    rest = _truncated_remainder(x, y)
    if x.kind == "i":
        # Once the divisor's sign is known, range analysis can follow this form.
        rest = rest.unless((rest < 0).unless(y < 0, rest > 0), rest + y)
    return rest


@numeric(divmod, np.divmod, kinds="iuf", widen=to_integer)
def divide_with_remainder(x: Num, y: Num) -> tuple[Num, Num]:
    if x.kind == "f":
        return _divide_floats(x, y)
    return floor_divide(x, y), remainder(x, y)


numeric(np.fmod, kinds="iuf", widen=to_integer)(_truncated_remainder)
floating(math.fmod)(_truncated_remainder)


@floating(math.remainder)
def nearest_remainder(x: Num, y: Num) -> Num:
    """What is left by the nearest multiple; by the even one if two are as near."""
    size, step = abs(x), abs(y)
    below = _truncated_remainder(size, step)
    above = step - below
    is_odd = _truncated_remainder((size - below) * 0.5, step).differs(0)
    rounds_up = (below > above) | (below.equals(above) & is_odd)
    return below.unless(rounds_up, -above) * x.like(1).math("copysign", x)
