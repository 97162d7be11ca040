"""Identity, and what objects that exist only at compile time support."""

from __future__ import annotations

import operator

import numpy as np

from kin import types
from kin.frontend import rules
from kin.frontend.builder import Builder
from kin.frontend.values import Value, leaves

_PYTHON_CLASSES: dict[type[types.Type], type] = {
    types.Boolean: bool,
    types.Integer: int,
    types.Float: float,
    types.Complex: complex,
    types.Tuple: tuple,
    types.NoneType: type(None),
}


def _is_object(value: Value) -> bool:
    return isinstance(value.type, types.Constant | types.NoneType)


@rules.function(operator.is_)
def _is(b: Builder, left: Value, right: Value) -> Value:
    if _is_object(left) or _is_object(right):
        return b.literal(left.type == right.type, types.boolean)
    if left.type == right.type == types.boolean:
        return b.call(operator.eq, left, right)
    what = f"'is' between {left.type} and {right.type}"
    raise b.unsupported(what, "compare numbers with ==")


@rules.function(operator.is_not)
def _is_not(b: Builder, left: Value, right: Value) -> Value:
    return b.negate(_is(b, left, right))


@rules.function(operator.not_)
def _not(b: Builder, value: Value) -> Value:
    return b.negate(value)


@rules.function(operator.truth)
def _truth(b: Builder, value: Value) -> Value:
    return b.truth(value)


@rules.function(operator.eq)
def _equal(b: Builder, left: Value, right: Value) -> Value | None:
    if _is_object(left) and _is_object(right):
        return b.literal(left.constant == right.constant, types.boolean)
    return _is(b, left, right) if types.none in (left.type, right.type) else None


@rules.function(operator.ne)
def _unequal(b: Builder, left: Value, right: Value) -> Value | None:
    equal = _equal(b, left, right)
    return equal and b.negate(equal)


@rules.function(isinstance)
def _isinstance(b: Builder, value: Value, classes: Value) -> Value | None:
    """A number is of its NumPy class, and of the Python class of its kind."""
    own = [_PYTHON_CLASSES.get(type(value.type), type(value.constant))]
    if isinstance(value.type, types.Scalar):
        own.append(value.type.numpy.type)
    elif isinstance(value.type, types.Array):
        own = [np.ndarray]
    found = False
    for leaf in leaves(classes):
        wanted = leaf.constant
        if isinstance(wanted, types.Type):
            found |= value.type == wanted
        elif isinstance(wanted, type):
            found |= isinstance(value.type, wanted)
            found |= any(issubclass(each, wanted) for each in own)
        else:
            return None
    return b.literal(found, types.boolean)


@rules.instance_call(types.Scalar)
def _convert(b: Builder, callee: Value, value: Value) -> Value | None:
    """`types.float32(x)`."""
    is_type = isinstance(callee.type, types.Constant)
    return b.cast(value, callee.constant) if is_type else None
