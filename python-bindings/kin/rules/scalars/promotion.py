"""Turns a function of `Num`s into a rule, with NumPy 2's promotion and folding."""

from __future__ import annotations

import inspect
import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from kin import types
from kin.errors import Location
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value, make_tuple, promote
from kin.rules.scalars.num import Num
from kin.rules.scalars.python_numbers import reconcile

Callee = Callable[..., Any]
Result = Num | tuple[Num, ...] | None
Implementation = Callable[..., Result]
_I = TypeVar("_I", bound=Implementation)
#: Gives the type to compute in, from the callee and the promoted type.
Widening = Callable[[Any, types.Scalar], types.Scalar]

# Numba computes these in 64 bits, so its users may not expect them to wrap.
_MAY_WRAP = (
    *(operator.add, operator.sub, operator.mul, operator.neg),
    *(operator.pow, operator.lshift, pow),
)


def are_numbers(*values: Value) -> bool:
    return all(isinstance(value.type, types.Scalar) for value in values)


def as_is(callee: object, type: types.Scalar) -> types.Scalar:
    return type


def to_integer(callee: object, type: types.Scalar) -> types.Scalar:
    """NumPy has no loop for booleans, and takes the first that fits."""
    return types.int8 if type is types.boolean else type


def to_double(callee: object, type: types.Scalar) -> types.Scalar:
    return type if type.numpy.kind in "fc" else types.float64


def to_float(callee: object, type: types.Scalar) -> types.Scalar:
    """NumPy takes the narrowest float that fits, and Python a double."""
    if isinstance(callee, np.ufunc):
        return types.from_dtype(np.promote_types(type.numpy, np.float16))
    # Python has no half floats, and a device may have no doubles.
    return types.float32 if type is types.float16 else to_double(callee, type)


def to_complex(callee: object, type: types.Scalar) -> types.Complex:
    is_single = type in (types.float16, types.float32, types.complex64)
    return types.complex64 if is_single else types.complex128


def fits(value: Value, type: types.Scalar) -> bool:
    """Whether `value` is not a literal outside the integer `type`."""
    if not value.weak or not isinstance(type, types.Integer):
        return True
    return bool(type.minval <= value.constant <= type.maxval)


def convert(b: Builder, value: Value, type: types.Scalar) -> Num:
    if not fits(value, type):
        raise b.error(
            f"the literal {value.constant} is out of range for {type}",
            hint="cast the other operand to a wider type",
        )
    return Num(b, b.cast(value, type))


def fold(b: Builder, callee: Callee, *values: Value) -> Value | None:
    """What Python itself gives for constants, unless that fails."""
    if any(value.constant is None for value in values):
        return None
    # An integer's power or shift could take all of the compiler's memory.
    if callee.__name__ in ("pow", "lshift") and abs(values[1].constant) > 4096:
        are_integers = all(v.weak and isinstance(v.constant, int) for v in values)
        if are_integers and values[1].constant > 0 and abs(values[0].constant) > 1:
            raise b.error("this integer is too large, even for a float")
        return None
    known = [
        value.type.numpy.type(value.constant)
        if isinstance(value.type, types.Scalar) and not value.weak
        else value.constant
        for value in values
    ]
    try:
        with np.errstate(all="raise"):
            result = callee(*known)
    except (ArithmeticError, TypeError, ValueError):
        return None
    if isinstance(result, np.generic):
        return b.literal(result.item(), types.from_dtype(result.dtype))
    return b.freeze(result) if type(result) in (bool, int, float, complex) else None


def _as_value(result: Num | tuple[Num, ...], wraps: Location | None) -> Value:
    if isinstance(result, tuple):
        return make_tuple(_as_value(item, wraps) for item in result)
    is_narrow = result.kind in "iu" and result.type.bitwidth <= 16
    return replace(result.value, weak=False, wraps=wraps if is_narrow else None)


def _find_wrapping(b: Builder, callee: Callee, xs: Sequence[Num]) -> Location | None:
    """The first arithmetic that a narrow result may have wrapped around in."""
    places = [x.value.wraps for x in xs]
    if callee is operator.and_ and None in places:
        return None  # The mask shows that wrapping is meant.
    return next(filter(None, places), b.place if callee in _MAY_WRAP else None)


def _make_rule(
    callee: Callee, implementation: Implementation, kinds: str, widen: Widening
) -> rules.Rule:
    code = implementation.__code__
    least = code.co_argcount - len(implementation.__defaults__ or ())
    most = math.inf if code.co_flags & inspect.CO_VARARGS else code.co_argcount
    if isinstance(callee, np.ufunc):
        # Further arguments would be outputs.
        least = most = callee.nin
    # Python's functions of floats would make a double of a typed constant.
    keeps_types = isinstance(callee, np.ufunc) or callee.__module__ == "_operator"

    def rule(b: Builder, *given: Value) -> Value | None:
        if not least <= len(given) <= most or not are_numbers(*given):
            return None
        values = reconcile(b, callee, given)
        # Python's integers have every operator, whatever their size.
        are_literal = all(
            v.weak and isinstance(v.type, types.Number) and isinstance(v.constant, int)
            for v in values
        )
        type = widen(callee, types.int64 if are_literal else promote(*values))
        if type.numpy.kind not in kinds:
            return None
        can_fold = keeps_types or all(value.weak for value in values)
        folded = fold(b, callee, *values) if can_fold else None
        if folded is not None:
            return folded
        operands = [convert(b, value, type) for value in values]
        wraps = _find_wrapping(b, callee, operands)
        # An implementation may widen them for its own ends.
        result = implementation(
            *(Num(b, replace(x.value, wraps=None)) for x in operands)
        )
        return None if result is None else _as_value(result, wraps)

    return rule


def numeric(
    *callees: Callee, kinds: str, widen: Widening = as_is
) -> Callable[[_I], _I]:
    """Makes a function of `Num`s the meaning of `callees`.

    Its operands are promoted to one type, which `widen` may change, and which must
    then be of one of NumPy's `kinds`.
    """

    def register(implementation: _I) -> _I:
        for callee in callees:
            rules.function(callee)(_make_rule(callee, implementation, kinds, widen))
        return implementation

    return register


def not_negative(x: Num, holds: bool = True) -> Num:
    return Num(x.b, replace(x.value, nonnegative=True)) if holds else x


def is_not_negative(x: Num) -> bool:
    known = x.value.constant
    if x.kind == "i" and known is not None:
        return bool(known >= 0)
    return x.kind in "bu" or (x.kind == "i" and x.value.nonnegative)


def is_forward(x: Num) -> bool:
    """Whether `x`, as an index, never counts from the end."""
    return x.value.forward or is_not_negative(x)
