"""The functions of `math` and NumPy on real numbers."""

import cmath
import functools
import math
from collections.abc import Callable

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value, are_numbers, are_tuples, promote, with_origin
from kin.rules.scalars.num import Num
from kin.rules.scalars.promotion import (
    Callee,
    floating,
    numeric,
    to_complex,
    to_double,
    to_float,
)
from kin.rules.scalars.python_numbers import to_python_int

#: Each has this name in `math`, in NumPy, and in the `math` dialect.
_FUNCTIONS = (
    *("sin", "cos", "tan", "sinh", "cosh", "tanh"),
    *("asin", "acos", "atan", "asinh", "acosh", "atanh"),
    *("exp", "exp2", "expm1", "log2", "log10", "log1p", "sqrt", "cbrt"),
)


def _op(name: str) -> Callable[[Num], Num]:
    return lambda x: x.math(name)


for _name in _FUNCTIONS:
    floating(getattr(math, _name), getattr(np, _name))(_op(_name))
floating(np.log)(_op("log"))
floating(np.rint)(_op("roundeven"))
floating(math.fabs, np.fabs)(_op("absf"))
floating(math.erf)(_op("erf"))
floating(math.erfc)(_op("erfc"))
floating(math.atan2, np.arctan2)(lambda y, x: y.math("atan2", x))
floating(math.copysign, np.copysign)(lambda x, y: x.math("copysign", y))
floating(np.signbit)(lambda x: _bits(x) < 0)
floating(math.degrees, np.degrees, np.rad2deg)(lambda x: x * (180 / math.pi))
floating(math.radians, np.radians, np.deg2rad)(lambda x: x * (math.pi / 180))


def _register_rounding(name: str, *synonyms: Callee) -> None:
    @numeric(getattr(np, name), *synonyms, kinds="biuf")
    def keeping_type(x: Num) -> Num:
        return x.math(name) if x.kind == "f" else x

    numeric(getattr(math, name), kinds="biuf")(lambda x: to_python_int(keeping_type(x)))


_register_rounding("floor")
_register_rounding("ceil")
_register_rounding("trunc", np.fix)


@floating(math.log)
@numeric(cmath.log, kinds="c", widen=to_complex)
def logarithm(x: Num, base: Num | None = None) -> Num:
    return x.math("log") if base is None else x.math("log") / base.math("log")


@floating(math.hypot, np.hypot)
def length_of(x: Num, *others: Num) -> Num:
    if len(others) < 2:
        return x.hypot(*others) if others else abs(x)
    # One root of the whole sum is exact where it can be, and a chain of them is not.
    total = sum((each * each for each in others), x * x)
    info = np.finfo(x.type.numpy)
    is_safe = (total > float(info.smallest_normal / info.eps)) & (total < math.inf)
    length = x.b.branch(
        is_safe.ir,
        lambda: total.math("sqrt").value,
        lambda: functools.reduce(Num.hypot, others, x).value,
    )
    return Num(x.b, length)


@rules.function(math.hypot)
def length_of_nothing(b: Builder) -> Value:
    return b.freeze(0.0)


@rules.function(math.dist)
def distance(b: Builder, p: Value, q: Value) -> Value | None:
    if not are_tuples(p, q) or not are_numbers(*p.items, *q.items):
        return None
    if len(p.items) != len(q.items):
        return None
    if not p.items:
        return length_of_nothing(b)
    type = to_float(math.dist, promote(*p.items, *q.items))
    if not isinstance(type, types.Float):
        return None
    # As floats, since a difference of integers may wrap.
    pairs = zip(p.items, q.items, strict=True)
    gaps = [Num(b, x).to(type) - Num(b, y).to(type) for x, y in pairs]
    return with_origin(length_of(*gaps).value, origins.PYTHON)


@floating(np.heaviside)
def heaviside(x: Num, at_zero: Num) -> Num:
    return x.unless(x < 0, 0).unless(x > 0, 1).unless(x.equals(0), at_zero)


@numeric(np.sinc, kinds="f", widen=to_double)
def sinc(x: Num) -> Num:
    turned = x * math.pi
    return (turned.math("sin") / turned).unless(x.equals(0), 1)


def _add_logarithms(x: Num, y: Num, exp: str, log_of_e: float) -> Num:
    # Equal infinities have no difference.
    gap = (-abs(x - y)).unless(x.equals(y), 0)
    return x.maximum(y) + gap.math(exp).math("log1p") * log_of_e


floating(np.logaddexp)(lambda x, y: _add_logarithms(x, y, "exp", 1))
floating(np.logaddexp2)(lambda x, y: _add_logarithms(x, y, "exp2", math.log2(math.e)))


def _register_test(name: str, test: Callable[[Num], Num]) -> None:
    numeric(getattr(math, name), kinds="biuf")(test)
    numeric(getattr(np, name), getattr(cmath, name), kinds="biufc")(test)


_register_test("isnan", Num.is_nan)
_register_test("isinf", Num.is_infinite)
_register_test("isfinite", lambda x: ~(x.is_nan() | x.is_infinite()))
numeric(np.isposinf, kinds="biuf")(lambda x: x.is_infinite() & (x > 0))
numeric(np.isneginf, kinds="biuf")(lambda x: x.is_infinite() & (x < 0))


@numeric(np.nan_to_num, kinds="biuf")
def make_finite(x: Num) -> Num:
    if x.kind != "f":
        return x
    most = float(np.finfo(x.type.numpy).max)
    return x.minimum(most).maximum(-most).unless(x.is_nan(), 0)


@floating(math.modf, np.modf)
def split_at_point(x: Num) -> tuple[Num, Num]:
    whole = x.math("trunc")
    return (x - whole).unless(x.is_infinite(), 0).math("copysign", x), whole


def _bits(x: Num) -> Num:
    return x.reinterpret(types.from_dtype(f"int{x.type.bitwidth}"))


@floating(math.nextafter, np.nextafter)
def next_after(x: Num, y: Num) -> Num:
    bits = _bits(x)
    moved = (bits - 1).unless((x < y).equals(x > 0), bits + 1).reinterpret(x.type)
    tiny = x.like(float(np.finfo(x.type.numpy).smallest_subnormal))
    moved = moved.unless(x.equals(0), tiny.math("copysign", y))
    return moved.unless(x.equals(y), y).unless(x.is_nan() | y.is_nan(), math.nan)


@floating(np.spacing)
def spacing(x: Num) -> Num:
    return next_after(x, x.like(math.inf).unless(x < 0, -math.inf)) - x


@floating(math.ulp)
def last_place(x: Num) -> Num:
    size = abs(x)
    above, below = spacing(size), size - next_after(size, size.like(0))
    return above.unless(above.is_infinite() | x.is_infinite(), below)


@floating(np.frexp)
def split_exponent(x: Num) -> tuple[Num, Num]:
    info = np.finfo(x.type.numpy)
    digits, field = int(info.nmant), (1 << int(info.nexp)) - 1
    half = field // 2 - 1  # The exponent field of 0.5.
    is_subnormal = abs(x) < float(info.smallest_normal)
    bits = _bits(x.unless(is_subnormal, x * 2.0**digits))
    exponent = ((bits >> digits) & field) - half
    exponent = exponent.unless(is_subnormal, exponent - digits)
    fraction = ((bits & ~(field << digits)) | half << digits).reinterpret(x.type)
    is_special = x.equals(0) | x.is_nan() | x.is_infinite()
    return fraction.unless(is_special, x), exponent.unless(is_special, 0).to(
        types.int32
    )


@floating(math.frexp)
def split_wide_exponent(x: Num) -> tuple[Num, Num]:
    fraction, exponent = split_exponent(x)
    return fraction, exponent.to(types.int64)


def _scale(callee: object, b: Builder, value: Value, power: Value) -> Value | None:
    if not (
        are_numbers(value) and isinstance(power.type, types.Integer | types.Boolean)
    ):
        return None
    type = to_float(callee, promote(value))
    if not isinstance(type, types.Float):
        return None
    info = np.finfo(type.numpy)
    fraction, own = split_exponent(Num(b, value).to(type))
    # Far enough to reach zero or infinity, in two steps of which only one rounds.
    reach = 2 * (int(info.maxexp) - 2)
    limited = Num(b, power).to(types.float32).minimum(4 * reach).maximum(-4 * reach)
    total = (limited.to(types.int32) + own).minimum(reach).maximum(-reach)
    first = total >> 1
    for part in (first, total - first):
        field = (part + (int(info.maxexp) - 1)).to(_bits(fraction).type)
        fraction = fraction * (field << int(info.nmant)).reinterpret(type)
    return fraction.value


for _callee in (math.ldexp, np.ldexp):
    rules.function(_callee)(functools.partial(_scale, _callee))
