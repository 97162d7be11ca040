"""`round` and `np.round`."""

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value, with_origin
from kin.rules.scalars.num import Num
from kin.rules.scalars.promotion import fold_constants
from kin.rules.scalars.python_numbers import to_python_int

# 10^19 is the last power of ten that 64 bits hold.
_MAX_ZEROS = 19
_REAL = types.integers | types.floats


def _round_float(x: Num, digits: Num) -> Num:
    """As NumPy does: scaled, rounded to even, and scaled back."""
    if digits.value.constant is not None and abs(digits.value.constant) < 300:
        factor = x.like(10.0 ** abs(digits.value.constant))
    else:
        factor = x.like(10).math("powf", abs(digits.to(x.type)))
    fine = (x * factor).math("roundeven") / factor
    coarse = (x / factor).math("roundeven") * factor
    fine = fine.unless(fine.is_nan() | fine.is_infinite(), x)
    return fine.unless(digits < 0, coarse.unless(factor.is_infinite(), x * 0))


def _round_integer(x: Num, digits: Num) -> Num:
    """To the nearest multiple of a power of ten; to the even one if two are as near."""
    known = digits.value.constant
    if digits.kind == "u" or (known is not None and known >= 0):
        return x
    size, digits = x.magnitude().to(types.uint64), digits.to(types.int64)
    if known is None:
        zeros = -digits.minimum(0).maximum(-_MAX_ZEROS)
        unit = zeros.like(10).math("ipowi", zeros).reinterpret(types.uint64)
    else:
        unit = size.like(10 ** min(-known, _MAX_ZEROS))
    count = size.apply("arith.divui", unit)
    below = size - count * unit
    is_odd = (count & 1).differs(0)
    rounds_up = (below > unit - below) | (below.equals(unit - below) & is_odd)
    rounded = (count.unless(rounds_up, count + 1) * unit).to(x.type)
    return rounded.unless(x < 0, -rounded).unless(digits < -_MAX_ZEROS, 0)


@rules.function(np.round, np.around)
def round_numpy(b: Builder, a: Value, decimals: Value | None = None) -> Value | None:
    decimals = decimals or b.freeze(0)
    if a.type is types.boolean:
        a = b.cast(a, types.float16)
    if decimals.type not in types.integers:
        return None
    if a.type in types.complexes:
        z, digits = Num(b, a), Num(b, decimals)
        return (
            _round_float(z.real, digits).with_imag(_round_float(z.imag, digits)).value
        )
    if a.type not in _REAL:
        return None
    rounding = _round_float if a.type in types.floats else _round_integer
    return b.cast(rounding(Num(b, a), Num(b, decimals)).value, a.type)


@rules.function(round)
def round_python(
    b: Builder, number: Value, ndigits: Value | None = None
) -> Value | None:
    given = [number] if not ndigits or ndigits.type == types.none else [number, ndigits]
    if all(value.weak for value in given) and (
        folded := fold_constants(b, round, *given)
    ):
        return folded
    if number.type is types.boolean:
        number = b.cast(number, types.int64)
    if len(given) == 2:
        rounded = round_numpy(b, number, ndigits)
        return rounded and with_origin(rounded, number.origin)
    if number.type not in _REAL:
        return None
    x = Num(b, number)
    whole = to_python_int(x.math("roundeven") if x.kind == "f" else x)
    return with_origin(whole.value, origins.PYTHON)
