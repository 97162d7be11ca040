"""Casts, rounding, and the attributes of numbers."""

from dataclasses import replace

import numpy as np

from kin import types
from kin.frontend import rules
from kin.frontend.builder import Builder
from kin.frontend.values import Value, make_constant, promote
from kin.library.complex_functions import conjugate
from kin.library.num import Num
from kin.library.promotion import Callee, are_numbers, convert, fold, to_complex


def _cast(b: Builder, value: Value, type: types.Scalar) -> Value | None:
    if not are_numbers(value):
        return None
    if isinstance(value.type, types.Complex) and type.numpy.kind not in "bc":
        raise b.error(f"cannot convert {value.type} to {type}", hint="take its .real")
    if isinstance(value.constant, float):
        value = replace(value, weak=False)
    return replace(convert(b, value, type).value, weak=False)


def _register_cast(python: type, type: types.Scalar) -> None:
    @rules.function(python)
    def cast(b: Builder, value: Value | None = None) -> Value | None:
        value = value or b.freeze(0)
        if isinstance(value.constant, str):
            try:
                return b.freeze(python(value.constant))
            except (ValueError, OverflowError) as problem:
                raise b.error(str(problem)) from None
        is_builtin = not issubclass(python, np.generic)
        folded = fold(b, python, value) if is_builtin and value.weak else None
        return folded or _cast(b, value, type)


for _class in {
    *(dtype.type for dtype in types.data.SCALARS),
    np.longlong,
    np.ulonglong,
}:
    _register_cast(_class, types.from_dtype(_class))
_register_cast(bool, types.boolean)
_register_cast(int, types.int64)
_register_cast(float, types.float64)


@rules.function(complex)
def make_complex(
    b: Builder, real: Value | None = None, imag: Value | None = None
) -> Value | None:
    """Its parts keep their precision, so that a float32 kernel needs no float64."""
    parts = real or b.freeze(0), imag or b.freeze(0)
    if not are_numbers(*parts):
        return None
    if all(part.weak for part in parts):
        return fold(b, complex, *parts)
    whole = to_complex(complex, promote(*parts))
    if isinstance(promote(*parts), types.Complex):
        p, q = (convert(b, part, whole) for part in parts)
        return (
            p.value
            if imag is None
            else (p.real - q.imag).with_imag(p.imag + q.real).value
        )
    p, q = (convert(b, part, whole.underlying_float) for part in parts)
    return p.with_imag(q).value


@rules.function(np.dtype)
def make_dtype(b: Builder, description: Value) -> Value:
    return make_constant(as_dtype(b, description).numpy)


def as_dtype(b: Builder, description: Value) -> types.Scalar:
    """The type that a `dtype=` argument names."""
    if isinstance(description.type, types.Constant):
        try:
            return types.from_dtype(description.constant)
        except TypeError as problem:
            raise b.error(str(problem)) from None
    raise b.error(
        f"a dtype must be known at compile time, but this is a {description.type}",
        hint="write np.float32, or a.dtype",
    )


def _register_limits(python: Callee) -> None:
    @rules.function(python)
    def limits(b: Builder, description: Value) -> Value:
        try:
            return make_constant(python(as_dtype(b, description).numpy))
        except ValueError as problem:
            raise b.error(str(problem)) from None


_register_limits(np.finfo)
_register_limits(np.iinfo)


def _round_to(x: Num, digits: Num) -> Num:
    """As NumPy does: scaled, rounded to even, and scaled back."""
    if x.kind != "f":
        known = digits.value.constant
        if known is not None and known >= 0:
            return x
        return _round_to(x.to(types.float64), digits).to(x.type)
    if digits.value.constant is not None and abs(digits.value.constant) < 300:
        factor = x.like(10.0 ** abs(digits.value.constant))
    else:
        factor = x.like(10).math("powf", abs(digits).to(x.type))
    fine = (x * factor).math("roundeven") / factor
    coarse = (x / factor).math("roundeven") * factor
    fine = fine.unless(fine.is_nan() | fine.is_infinite(), x)
    return fine.unless(digits < 0, coarse.unless(factor.is_infinite(), x * 0))


def _can_round(number: Value, digits: Value) -> bool:
    return isinstance(number.type, types.Integer | types.Float) and isinstance(
        digits.type, types.Integer
    )


@rules.function(round)
def round_python(
    b: Builder, number: Value, ndigits: Value | None = None
) -> Value | None:
    if ndigits is not None and ndigits.type != types.none:
        return round_numpy(b, number, ndigits)
    if isinstance(number.type, types.Float):
        folded = fold(b, round, number) if number.weak else None
        return folded or Num(b, number).math("roundeven").to(types.int64).value
    return number if isinstance(number.type, types.Integer) else None


@rules.function(np.round, np.around)
def round_numpy(b: Builder, a: Value, decimals: Value | None = None) -> Value | None:
    decimals = decimals or b.freeze(0)
    if not _can_round(a, decimals):
        return None
    return replace(_round_to(Num(b, a), Num(b, decimals)).value, weak=False)


@rules.attribute(types.Scalar, "real")
def real_part(b: Builder, x: Value) -> Value:
    return b.freeze(x.constant.real) if x.weak else Num(b, x).real.value


@rules.attribute(types.Scalar, "imag")
def imaginary_part(b: Builder, x: Value) -> Value:
    return b.freeze(x.constant.imag) if x.weak else Num(b, x).imag.value


@rules.attribute(types.Scalar, "dtype")
def dtype_of(b: Builder, x: Value) -> Value:
    return make_constant(Num(b, x).type.numpy)


@rules.method(types.Scalar, "conjugate", "conj")
def conjugate_of(b: Builder, x: Value) -> Value:
    return conjugate(Num(b, x)).value


@rules.method(types.Scalar, "item")
def item_of(b: Builder, x: Value) -> Value:
    widest = {"i": types.int64, "u": types.uint64, "f": types.float64}
    number = Num(b, x)
    whole = types.complex128 if number.kind == "c" else number.type
    return number.to(widest.get(number.kind, whole)).value


@rules.method(types.Float, "is_integer")
def is_integer(b: Builder, x: Value) -> Value:
    number = Num(b, x)
    return (number.math("floor").equals(number) & ~number.is_infinite()).value


@rules.method(types.Scalar, "view")
def view_bits(b: Builder, x: Value, dtype: Value) -> Value:
    number, type = Num(b, x), as_dtype(b, dtype)
    if number.type.bitwidth != type.bitwidth or {number.kind, type.numpy.kind} & {
        *"bc"
    }:
        raise b.error(f"cannot view {number.type} as {type}")
    return number.reinterpret(type).value
