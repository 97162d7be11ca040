"""Sums, products, and operations on bits."""

import operator
from dataclasses import replace

import numpy as np

from kin import types
from kin.frontend.ir import origins
from kin.rules.scalars.num import Num
from kin.rules.scalars.promotion import numeric, to_integer

# A constant this large is no size or stride, but is there to wrap, as in a hash.
_LARGEST_STRIDE = 1 << 32


def _keep_forward(result: Num, x: Num, y: Num) -> Num:
    """A sum or a product of Python's integers can wrap only far out of bounds."""
    holds = x.type is types.int64 and all(
        origins.is_python(each.value.origin)
        and each.is_forward
        and (each.value.constant or 0) < _LARGEST_STRIDE
        for each in (x, y)
    )
    return Num(x.b, replace(result.value, forward=holds))


@numeric(operator.add, np.add, kinds="biufc")
def add(x: Num, y: Num) -> Num:
    return x | y if x.kind == "b" else _keep_forward(x + y, x, y)


@numeric(operator.mul, np.multiply, kinds="biufc")
def multiply(x: Num, y: Num) -> Num:
    return x & y if x.kind == "b" else _keep_forward(x * y, x, y)


def _widen_boolean(callee: object, type: types.Scalar) -> types.Scalar:
    """NumPy has no '-' for booleans, so they are Python's integers here."""
    return types.int64 if type is types.boolean else type


@numeric(operator.sub, np.subtract, kinds="iufc", widen=_widen_boolean)
def subtract(x: Num, y: Num) -> Num:
    known = y.value.constant
    if x.type is not types.int64 or known is None or not 0 <= known <= x.value.least:
        return x - y
    return _keep_forward(x - y, x, y).mark_nonnegative(x.is_nonnegative)


numeric(operator.neg, np.negative, kinds="iufc", widen=_widen_boolean)(Num.__neg__)
numeric(abs, operator.abs, np.absolute, kinds="biufc")(Num.__abs__)
numeric(operator.invert, np.invert, kinds="biu")(Num.__invert__)
numeric(operator.pos, np.positive, kinds="iufc", widen=_widen_boolean)(lambda x: x)
numeric(np.square, kinds="iufc", widen=to_integer)(lambda x: x * x)


@numeric(np.sign, kinds="iufc")
def sign(x: Num) -> Num:
    if x.kind == "c":
        return x.math("sign").unless(x.equals(0), 0)
    result = x.unless(x > 0, 1).unless(x.equals(0), 0)
    return result if x.kind == "u" else result.unless(x < 0, -1)


@numeric(operator.and_, np.bitwise_and, kinds="biu")
def bitwise_and(x: Num, y: Num) -> Num:
    return (x & y).mark_nonnegative(x.is_nonnegative or y.is_nonnegative)


@numeric(operator.or_, np.bitwise_or, kinds="biu")
def bitwise_or(x: Num, y: Num) -> Num:
    return (x | y).mark_nonnegative(x.is_nonnegative and y.is_nonnegative)


@numeric(operator.xor, np.bitwise_xor, kinds="biu")
def bitwise_xor(x: Num, y: Num) -> Num:
    return (x ^ y).mark_nonnegative(x.is_nonnegative and y.is_nonnegative)


def _is_too_far(count: Num) -> Num:
    """A negative count is the largest of all."""
    return count.as_unsigned() >= count.type.bitwidth


@numeric(operator.lshift, np.left_shift, kinds="iu", widen=to_integer)
def shift_left(x: Num, count: Num) -> Num:
    return (x << count).unless(_is_too_far(count), 0)


@numeric(operator.rshift, np.right_shift, kinds="iu", widen=to_integer)
def shift_right(x: Num, count: Num) -> Num:
    if x.kind == "u":
        return (x >> count).unless(_is_too_far(count), 0)
    shifted = x >> count.unless(_is_too_far(count), x.type.bitwidth - 1)
    return shifted.mark_nonnegative(x.is_nonnegative)


numeric(np.logical_and, kinds="biufc")(lambda x, y: x.differs(0) & y.differs(0))
numeric(np.logical_or, kinds="biufc")(lambda x, y: x.differs(0) | y.differs(0))
numeric(np.logical_xor, kinds="biufc")(lambda x, y: x.differs(0) ^ y.differs(0))
numeric(np.logical_not, kinds="biufc")(lambda x: x.equals(0))
