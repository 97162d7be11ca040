"""Sums, products, and operations on bits."""

import operator

import numpy as np

from kin import types
from kin.rules.scalars.num import Num
from kin.rules.scalars.promotion import numeric, to_integer


@numeric(operator.add, np.add, kinds="biufc")
def add(x: Num, y: Num) -> Num:
    return x | y if x.kind == "b" else x + y


@numeric(operator.mul, np.multiply, kinds="biufc")
def multiply(x: Num, y: Num) -> Num:
    return x & y if x.kind == "b" else x * y


def _widen_boolean(callee: object, type: types.Scalar) -> types.Scalar:
    """NumPy has no '-' for booleans, so they are Python's integers here."""
    return types.int64 if type is types.boolean else type


numeric(operator.sub, np.subtract, kinds="iufc", widen=_widen_boolean)(Num.__sub__)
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


numeric(operator.and_, np.bitwise_and, kinds="biu")(Num.__and__)
numeric(operator.or_, np.bitwise_or, kinds="biu")(Num.__or__)
numeric(operator.xor, np.bitwise_xor, kinds="biu")(Num.__xor__)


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
    return x >> count.unless(_is_too_far(count), x.type.bitwidth - 1)


numeric(np.logical_and, kinds="biufc")(lambda x, y: x.differs(0) & y.differs(0))
numeric(np.logical_or, kinds="biufc")(lambda x, y: x.differs(0) | y.differs(0))
numeric(np.logical_xor, kinds="biufc")(lambda x, y: x.differs(0) ^ y.differs(0))
numeric(np.logical_not, kinds="biufc")(lambda x: x.equals(0))
