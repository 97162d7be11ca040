"""Where Python's numbers act unlike NumPy's of the same type.

Python's integer is an int64, or a uint64 if it may not fit. NumPy would make a float of
a uint64 beside a signed integer, so such operands are first given one type:

    int(u) % n      # Exact for any uint64 u.
    int(u) - k      # An int64, since it may be negative. It raises if u does not fit.
"""

import operator
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kin import types
from kin.frontend.ir import casts, origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import NONE, Value
from kin.rules.scalars.num import Num

_LOGICAL = (operator.and_, operator.or_, operator.xor, operator.invert)
_COMMUTATIVE = (operator.add, operator.mul, operator.or_, operator.xor)
_SHIFTS = (operator.lshift, operator.rshift)


def _is_python(value: Value) -> bool:
    return origins.is_python(value.origin)


def _may_be_negative(value: Value) -> bool:
    return value.type in types.signed_domain and value.origin != origins.LITERAL


def _count_booleans(b: Builder, values: Sequence[Value]) -> list[Value]:
    return [replace(b.cast(each, types.int64), weak=each.weak) for each in values]


def _stays_unsigned(callee: object, first: Value, last: Value) -> bool:
    if callee in (operator.sub, operator.floordiv, divmod):
        return first.is_python_uint64 and first.origin >= origins.WIDE
    is_wide = any(
        x.is_python_uint64 and x.origin >= origins.WIDE for x in (first, last)
    )
    return is_wide and callee in _COMMUTATIVE


def _as_unsigned(b: Builder, value: Value) -> Value:
    if _may_be_negative(value) and not value.weak:
        is_valid = (Num(b, value) >= 0).ir
        b.require(is_valid, OverflowError, "this integer does not fit in uint64")
    return b.cast(value, types.uint64)


def _match_signs(b: Builder, callee: object, values: Sequence[Value]) -> list[Value]:
    """Python's uint64 becomes an int64 wherever the result may be negative."""
    first, last = values[0], values[-1]
    is_mixed = any(map(_may_be_negative, values))
    if _stays_unsigned(callee, first, last):
        x, y = (Num(b, _as_unsigned(b, each)) for each in values)
        if callee is operator.sub:
            b.require((x >= y).ir, OverflowError, "this integer does not fit in uint64")
        return [x.value, y.value]
    if callee is operator.and_ or (callee in _SHIFTS and first.is_python_uint64):
        # The other operand's sign cannot make these negative.
        return [b.cast(replace(each, weak=False), types.uint64) for each in values]
    # For % and -, the part that cancels is removed first, so any operands fit.
    if callee is operator.mod and is_mixed and first.is_python_uint64:
        size = Num(b, last).to(types.int64).magnitude()
        rest = Num(b, first).apply("arith.remui", size.maximum(1))
        return [rest.reinterpret(types.int64).value, last]
    if callee is operator.sub and not is_mixed:
        if any(each.type is types.uint64 and not _is_python(each) for each in values):
            return list(values)
        x, y = (Num(b, each).to(types.uint64) for each in values)
        shared = x.minimum(y)
        return [casts.to_int64(b, (each - shared).value) for each in (x, y)]
    if is_mixed or callee in (operator.neg, operator.invert):
        return [
            casts.to_int64(b, each) if each.is_python_uint64 else each
            for each in values
        ]
    return list(values)


def reconcile(b: Builder, callee: object, values: Sequence[Value]) -> Sequence[Value]:
    """Converts the operands for which NumPy's promotion would not give Python's."""
    kinds = {value.type for value in values}
    if kinds == {types.boolean}:
        counts = origins.is_operator(callee) and callee not in _LOGICAL
        is_python = all(map(_is_python, values))
        return _count_booleans(b, values) if counts and is_python else values
    if types.uint64 not in kinds or not kinds <= types.integers | {types.boolean}:
        return values
    if all(value.weak for value in values) or callee is operator.truediv:
        return values
    if any(value.is_python_uint64 for value in values) and origins.is_operator(callee):
        values = _match_signs(b, callee, values)
    if all(value.type is not types.uint64 for value in values):
        return values
    return [
        b.cast(value, types.uint64) if value.origin == origins.LITERAL else value
        for value in values
    ]


def python_class(value: Value) -> type | None:
    """`int`, `float` or `complex`, for a number that is weak beside an array."""
    if not (isinstance(value.type, types.Number) and (value.weak or _is_python(value))):
        return None
    if isinstance(value.constant, int):
        return int  # It may be too large for any type.
    return type(value.type.numpy.type(0).item())


def adapt(b: Builder, value: Value, type: types.Scalar) -> Value:
    """Converts a number that is beside an array. Python's integer must fit."""
    converted = b.cast(value, type)
    are_integers = value.type in types.integers and type in types.integers
    if are_integers and _is_python(value) and not value.weak and value.type != type:
        fits = b.call(operator.eq, value, converted).ir
        b.require(fits, OverflowError, f"this Python integer does not fit in {type}")
    return converted


def narrow(b: Builder, value: Value) -> Value:
    """A number that Kin has widened gets NumPy's dtype back, as arrays must see it."""
    if not (isinstance(value.type, types.Scalar) and origins.list_dtypes(value.origin)):
        return value
    dtype = origins.get_numpy_dtype(value.origin, value.type.numpy)
    return replace(b.cast(value, types.from_dtype(dtype)), origin=origins.NUMPY)


def beside_array(b: Builder, value: Value, dtype: types.Scalar) -> Value:
    """`value`, with the type that NumPy gives it beside an array of `dtype`."""
    weak = python_class(value)
    if weak is None:
        return narrow(b, value)
    type = types.from_dtype(np.result_type(dtype.numpy, weak(0)))
    return replace(adapt(b, value, type), origin=origins.NUMPY)


def _check_unfitting(x: Num) -> Value:
    x.b.require((~x.is_nan()).ir, ValueError, "cannot convert NaN to an integer")
    fits = x.equals(types.int64.minval)
    x.b.require(fits.ir, OverflowError, "this float does not fit in int64")
    return NONE


def to_python_int(x: Num) -> Num:
    """What `int` gives: an int64, or a uint64 as it is."""
    if x.kind == "f":
        x = x.to(types.float32) if x.type is types.float16 else x
        # The cast makes the same test, so the usual path costs one branch more.
        x.b.branch((abs(x) < 2.0**63).ir, lambda: NONE, lambda: _check_unfitting(x))
    return x if x.type is types.uint64 else x.to(types.int64)
