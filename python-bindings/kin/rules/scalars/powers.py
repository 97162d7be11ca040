"""`**`, and the functions that mean the same."""

import math
import operator

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value, are_numbers, promote
from kin.rules.scalars.num import Num
from kin.rules.scalars.promotion import convert, floating, numeric, to_integer
from kin.rules.scalars.python_numbers import reconcile

#: A constant whole power below this is multiplied out.
_MAX_MULTIPLIED = 100


def _multiply_out(x: Num, exponent: int) -> Num:
    if exponent < 0:
        return 1 / _multiply_out(x, -exponent)
    if exponent < 2:
        return x if exponent else x.like(1)
    root = _multiply_out(x, exponent // 2)
    return root * root * x if exponent % 2 else root * root


def _small_integer(exponent: Num) -> int | None:
    known = exponent.value.constant
    if known is None or not abs(known) < _MAX_MULTIPLIED or known != int(known):
        return None
    return int(known)


def _integer_power(x: Num, y: Num) -> Num:
    if not y.is_nonnegative or y.value.constant is None:
        message = "integers to negative integer powers are not allowed"
        x.b.require((y >= 0).ir, ValueError, message)
    elif (small := _small_integer(y)) is not None:
        return _multiply_out(x, small)
    if x.type is types.uint64:
        # The op is signed. Beyond 2^62, powers repeat with that period.
        y = y.unless(y >= 1 << 63, (y & (1 << 62) - 1) | 1 << 62)
    return x.to(types.int64).math("ipowi", y.to(types.int64)).to(x.type)


@rules.function(operator.pow, pow)
def check_negative_power(b: Builder, x: Value, y: Value) -> None:
    """A negative power of zero is a division by it. This rule only checks."""
    is_real = are_numbers(x, y) and promote(x, y) in types.floats
    if is_real and b.options.error_model == "python":
        is_valid = Num(b, x).differs(0) | ~(Num(b, y) < 0)
        b.check(is_valid.ir, "division_by_zero", "zero to a negative power")


@rules.function(operator.pow, pow)
def whole_power(b: Builder, x: Value, y: Value) -> Value | None:
    """A float to an integer power that only the run can tell."""
    is_whole = isinstance(y.type, types.Integer) and y.type is not types.uint64
    if not is_whole or y.constant is not None or x.type not in types.floats:
        return None
    base = convert(b, x, promote(*reconcile(b, operator.pow, (x, y))))
    count = b.cast(y, types.int64).ir
    text = f"math.fpowi {base.ir}, {count} : {base.type.ir}, i64"
    return base.emit(base.type, text).value


@numeric(operator.pow, pow, np.power, kinds="iufc", widen=to_integer)
def power(x: Num, y: Num) -> Num:
    if x.kind in "iu":
        return _integer_power(x, y)
    if x.kind == "c":
        return x.math("pow", y)
    small = _small_integer(y)
    if small is not None and (x.b.fastmath or -1 <= small <= 2):
        return _multiply_out(x, small)
    if small is not None:
        # Plain products would each add a rounding error, and this op's do not.
        count = x.b.literal(small, types.int32).ir
        return x.emit(x.type, f"math.fpowi {x.ir}, {count} : {x.type.ir}, i32")
    if y.value.constant == 0.5:
        return abs(x.math("sqrt")).unless(x.is_infinite(), math.inf)
    return x.math("powf", y)


floating(math.pow)(power)
numeric(
    np.float_power,
    kinds="fc",
    widen=lambda _, type: types.complex128 if type.numpy.kind == "c" else types.float64,
)(power)
