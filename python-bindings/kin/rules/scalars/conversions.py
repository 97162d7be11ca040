"""Casts, and the attributes of numbers."""

from dataclasses import replace
from functools import partial

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import (
    Value,
    are_numbers,
    make_constant,
    promote,
    with_origin,
)
from kin.rules.scalars.complex_functions import conjugate
from kin.rules.scalars.num import Num
from kin.rules.scalars.promotion import Callee, convert, fold_constants
from kin.rules.scalars.python_numbers import to_python_int


def _cast(
    python: type, type: types.Scalar, b: Builder, value: Value | None = None
) -> Value | None:
    value = value or b.freeze(0)
    if isinstance(value.constant, str):
        try:
            return b.freeze(python(value.constant))
        except (ValueError, OverflowError) as problem:
            raise b.error(str(problem)) from None
    if not are_numbers(value):
        return None
    can_fold = value.weak and not issubclass(python, np.generic)
    if can_fold and (folded := fold_constants(b, python, value)):
        return folded
    if python is int and value.type in types.floats | types.integers:
        return to_python_int(Num(b, value)).value
    if isinstance(value.constant, float):
        value = replace(value, weak=False)
    # A cast to its own type says that wrapping is meant.
    return replace(convert(b, value, type).value, weak=False, wrapped_at=None)


_CLASSES: set[type] = {bool, int, float, np.longlong, np.ulonglong}
for _class in _CLASSES | {dtype.type for dtype in types.data.SCALARS}:
    rules.function(_class)(partial(_cast, _class, types.from_dtype(_class)))


@rules.function(complex)
def make_complex(
    b: Builder, real: Value | None = None, imag: Value | None = None
) -> Value | None:
    parts = real or b.freeze(0), imag or b.freeze(0)
    if not are_numbers(*parts):
        return None
    if all(part.weak for part in parts):
        return fold_constants(b, complex, *parts)
    whole = types.complex128
    if isinstance(promote(*parts), types.Complex):
        p, q = (convert(b, part, whole) for part in parts)
        if imag is None:
            return p.value
        return (p.real - q.imag).with_imag(p.imag + q.real).value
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


def _get_limits(python: Callee, b: Builder, description: Value) -> Value:
    try:
        return make_constant(python(as_dtype(b, description).numpy))
    except ValueError as problem:
        raise b.error(str(problem)) from None


for _limits in (np.finfo, np.iinfo):
    rules.function(_limits)(partial(_get_limits, _limits))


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
    number = Num(b, x)
    widest = {"b": types.boolean, "f": types.float64, "c": types.complex128}
    is_integer = number.kind in "iu"
    item = to_python_int(number) if is_integer else number.to(widest[number.kind])
    return with_origin(item.value, origins.PYTHON)


@rules.method(types.Float, "is_integer")
def is_integer(b: Builder, x: Value) -> Value:
    number = Num(b, x)
    is_whole = number.math("floor").equals(number) & ~number.is_infinite()
    return with_origin(is_whole.value, origins.PYTHON)


@rules.method(types.Scalar, "view")
def view_bits(b: Builder, x: Value, dtype: Value) -> Value:
    number, type = Num(b, x), as_dtype(b, dtype)
    are_real = number.kind in "iuf" and type.numpy.kind in "iuf"
    if not are_real or number.type.bitwidth != type.bitwidth:
        raise b.error(f"cannot view {number.type} as {type}")
    return with_origin(number.reinterpret(type).value, origins.NUMPY)
