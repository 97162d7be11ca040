"""Tracks whether a number is Python's or NumPy's.

The two have the same types, but not the same rules. Python's booleans add as integers,
its integers have no unsigned kind, and its numbers take the dtype of an array:

    (x > 0) + (y > 0)       # 0, 1 or 2 for Python's x and y; their `or` for NumPy's.

An origin is the set of what a number may be, and a phi takes the union. A number that
may be NumPy's follows NumPy's rules.

Kin computes `x + eps` in a float64, for NumPy's float32 `x` and Python's `eps`. Its
origin then has the dtype that NumPy would give it, which it takes beside an array.
"""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

#: A member is a name below, a dtype, or a subclass of Python's, such as an IntEnum.
Origin = frozenset[str | type | np.dtype[Any]]

PYTHON: Origin = frozenset({"python"})
NUMPY: Origin = frozenset({"numpy"})
EITHER: Origin = PYTHON | NUMPY
#: Python's integer, made of non-negative literals alone. Beside a uint64 it is one.
LITERAL: Origin = frozenset({"literal"})
#: Python's integer that began at 2^63 or above, and so stays a uint64 where it can.
WIDE: Origin = frozenset({"wide"})

_BUILT_IN = (bool, int, float, complex)
_NEVER_NEGATIVE = (
    *(operator.add, operator.mul, operator.floordiv, operator.mod, operator.pow),
    *(operator.and_, operator.or_, operator.xor, operator.lshift, operator.rshift),
)
_TESTS = (operator.not_, operator.is_, operator.is_not)
_SHRINKING = (operator.mod, operator.floordiv, operator.and_, operator.rshift, divmod)


def list_dtypes(origin: Origin) -> list[np.dtype[Any]]:
    return [each for each in origin if isinstance(each, np.dtype)]


def to_plain(origin: Origin) -> Origin:
    """With NumPy's name in place of its dtypes."""
    dtypes = list_dtypes(origin)
    return origin.difference(dtypes) | NUMPY if dtypes else origin


def is_python(origin: Origin) -> bool:
    return to_plain(origin).isdisjoint(NUMPY)


def _are_alike(first: np.dtype[Any], second: np.dtype[Any]) -> bool:
    return first.kind == second.kind or {first.kind, second.kind} == {"i", "u"}


def get_numpy_dtype(origin: Origin, own: np.dtype[Any]) -> np.dtype[Any]:
    """The dtype in NumPy of a number that Kin holds in `own`."""
    dtypes = [each for each in list_dtypes(origin) if _are_alike(each, own)]
    return np.result_type(*dtypes) if dtypes and not origin >= NUMPY else own


def widen(origin: Origin, own: np.dtype[Any], wide: np.dtype[Any]) -> Origin:
    """For a number that Kin holds in `wide`, though its dtype in NumPy is `own`."""
    if not _are_alike(own, wide):
        return to_plain(origin)
    return origin - NUMPY | {own} if origin >= NUMPY and own != wide else origin


def is_operator(callee: object) -> bool:
    """Whether its operands' own classes say what it does."""
    module = getattr(callee, "__module__", None)
    return module == "_operator" or callee in (abs, divmod, pow)


def of_object(number: object) -> Origin:
    if isinstance(number, np.generic):
        return NUMPY
    if isinstance(number, int) and number >= 1 << 63:
        return WIDE
    return PYTHON if type(number) in _BUILT_IN else frozenset({type(number)})


def join(first: Origin, second: Origin) -> Origin:
    both = first | second
    return (both - LITERAL) | PYTHON if both > LITERAL else both


def of_result(callee: object, operands: Sequence[Origin]) -> Origin | None:
    """What a function of numbers returns, or None if only its rule can tell."""
    operands = list(map(to_plain, operands))
    module = getattr(callee, "__module__", None) or ""
    if module in ("math", "cmath") or callee in (*_BUILT_IN, operator.truth):
        return PYTHON
    if isinstance(callee, np.ufunc) or module.startswith("numpy"):
        return NUMPY
    if not is_operator(callee) or callee in _TESTS:
        return None
    if NUMPY in operands:
        return NUMPY
    if callee in _NEVER_NEGATIVE and all(each == LITERAL for each in operands):
        return LITERAL
    if not all(map(is_python, operands)):
        return EITHER
    is_wide = callee not in _SHRINKING and any(each >= WIDE for each in operands)
    return WIDE if is_wide else PYTHON
