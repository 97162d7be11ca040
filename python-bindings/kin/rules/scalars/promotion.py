"""Turns a function of `Num`s into a rule, with NumPy 2's promotion and folding.

    @numeric(np.square, kinds="iufc")
    def square(x: Num) -> Num:
        return x * x

The rule declines any other operands, folds constants by calling the real function, and
otherwise converts all operands to one type before it calls the implementation.
"""

import inspect
import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from kin import errors, types
from kin.errors import Location
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value, are_numbers, make_tuple, promote
from kin.rules.scalars.num import Num
from kin.rules.scalars.python_numbers import reconcile

Callee = Callable[..., Any]
Implementation = Callable[..., Num | tuple[Num, ...]]
_I = TypeVar("_I", bound=Implementation)
#: Gives the type to compute in, from the callee and the promoted type.
Widening = Callable[[Any, types.Scalar], types.Scalar]

# Numba computes these in 64 bits, so its users may not expect them to wrap.
_MAY_WRAP = (
    *(operator.add, operator.sub, operator.mul, operator.neg),
    *(operator.pow, operator.lshift, pow),
)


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


def convert(b: Builder, value: Value, type: types.Scalar) -> Num:
    if not value.fits(type):
        raise b.error(
            f"the literal {value.constant} is out of range for {type}",
            hint="cast the other operand to a wider type",
            kind=errors.TypingOverflowError,
        )
    return Num(b, b.cast(value, type))


def fold_constants(b: Builder, callee: Callee, *values: Value) -> Value | None:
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
    return replace(result.value, weak=False, wrapped_at=wraps if is_narrow else None)


def _find_wrapping(b: Builder, callee: Callee, xs: Sequence[Num]) -> Location | None:
    """The first arithmetic that a narrow result may have wrapped around in."""
    places = [x.value.wrapped_at for x in xs]
    if callee is operator.and_ and None in places:
        return None  # The mask shows that wrapping is meant.
    return next(filter(None, places), b.location if callee in _MAY_WRAP else None)


def count_operands(implementation: Implementation) -> tuple[int, float]:
    """The fewest and the most that it takes."""
    code = implementation.__code__
    least = code.co_argcount - len(implementation.__defaults__ or ())
    return least, math.inf if code.co_flags & inspect.CO_VARARGS else code.co_argcount


def _make_rule(
    callee: Callee, implementation: Implementation, kinds: str, widen: Widening
) -> rules.Rule:
    least, most = count_operands(implementation)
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
        if can_fold and (folded := fold_constants(b, callee, *values)):
            return folded
        operands = [convert(b, value, type) for value in values]
        wraps = _find_wrapping(b, callee, operands)
        if any(x.value.wrapped_at for x in operands):
            # If the implementation widens an operand, that must draw no warning.
            operands = [Num(b, replace(x.value, wrapped_at=None)) for x in operands]
        return _as_value(implementation(*operands), wraps)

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


def floating(*callees: Callee) -> Callable[[_I], _I]:
    """`numeric`, for the many functions that compute with real floats."""
    return numeric(*callees, kinds="f", widen=to_float)
