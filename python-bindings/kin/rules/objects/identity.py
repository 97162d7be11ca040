"""`is`, `not` and `isinstance`, and the objects that exist only at compile time."""

import array
import builtins
import operator
import typing
from types import UnionType

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import (
    NONE,
    Transient,
    Value,
    are_tuples,
    is_named_tuple,
    leaves,
    with_origin,
)


def _is_object(value: Value) -> bool:
    return isinstance(value.type, types.Constant | types.NoneType)


def _compare_optional(b: Builder, test: object, left: Value, right: Value) -> Value:
    if not isinstance(left.type, types.Optional):
        left, right = right, left
    is_present, held = left.items
    if right.type == types.none:
        return b.negate(is_present)

    def compare() -> Value:
        if isinstance(held.type, types.Choice):
            return b.for_each_option(held, lambda each: b.call(test, each, right))
        return b.truth(b.operate(test, held, right))

    return b.branch(is_present.ir, compare, lambda: _is(b, NONE, right))


@rules.function(operator.is_)
def _is(b: Builder, left: Value, right: Value) -> Value:
    if isinstance(left.type, types.Optional) or isinstance(right.type, types.Optional):
        return _compare_optional(b, operator.is_, left, right)
    if _is_object(left) or _is_object(right):
        return b.boolean(left.type == right.type)
    if left.type == right.type == types.boolean:
        return with_origin(b.call(operator.eq, left, right), origins.PYTHON)
    what = f"'is' between {left.type} and {right.type}"
    raise b.unsupported(what, "compare numbers with ==")


@rules.function(operator.is_not)
def _is_not(b: Builder, left: Value, right: Value) -> Value:
    return b.negate(_is(b, left, right))


@rules.function(operator.not_)
def _not(b: Builder, value: Value) -> Value:
    return b.negate(b.operate(operator.truth, value))


@rules.function(operator.truth)
def _truth(b: Builder, value: Value) -> Value | None:
    return None if isinstance(value.type, types.Array) else b.truth(value)


@rules.function(bool)
def _bool(b: Builder, value: Value) -> Value | None:
    kinds = types.List | types.Optional | types.Choice | types.Buffer
    return b.truth(value) if isinstance(value.type, kinds) else None


@rules.function(operator.eq)
def _equal(b: Builder, left: Value, right: Value) -> Value | None:
    if isinstance(left.type, types.Optional) or isinstance(right.type, types.Optional):
        return _compare_optional(b, operator.eq, left, right)
    if isinstance(left.type, types.Choice):
        return b.for_each_option(left, lambda each: b.call(operator.eq, each, right))
    if isinstance(right.type, types.Choice):
        return _equal(b, right, left)
    return _is(b, left, right) if types.none in (left.type, right.type) else None


@rules.function(operator.ne)
def _unequal(b: Builder, left: Value, right: Value) -> Value | None:
    """The opposite of `==`, for None, tuples and lists."""
    kinds = types.NoneType | types.Optional | types.List
    applies = are_tuples(left, right) or any(
        isinstance(x.type, kinds) for x in (left, right)
    )
    equal = b.try_call(operator.eq, left, right) if applies else None
    return equal and b.negate(equal)


def _list_classes(value: Value) -> set[type]:
    """The classes that it may have, in the uncompiled function."""
    own = value.type
    if isinstance(own, types.Scalar):
        found = {each for each in value.origin if isinstance(each, type)}
        if value.origin & (origins.PYTHON | origins.LITERAL | origins.WIDE):
            found.add(type(own.numpy.type(0).item()))
        return found if origins.is_python(value.origin) else found | {own.numpy.type}
    if isinstance(own, types.Tuple):
        return set(own.classes)
    if isinstance(own, types.Array):
        return {np.ndarray}
    if isinstance(own, types.List):
        return {list}
    if isinstance(own, types.Buffer):
        return {getattr(builtins, own.kind, array.array)}
    if isinstance(own, Transient):
        return {getattr(builtins, own.name, range)}
    return {type(value.constant)} if _is_object(value) else {object}


def _is_instance(b: Builder, value: Value, wanted: type) -> bool:
    classes = _list_classes(value)
    verdicts = {issubclass(each, wanted) for each in classes}
    # After a signature, or where the two meet, a number is both Python's and NumPy's.
    is_known = len(verdicts) == 1 or origins.to_plain(value.origin) == origins.EITHER
    for base in classes & {np.ndarray, tuple}:
        is_known &= (
            wanted is base or not issubclass(wanted, base) or is_named_tuple(wanted)
        )
    if not is_known:
        raise b.error(
            f"cannot tell when compiling whether this is a {wanted.__name__}",
            "test it in Python, and pass the answer",
        )
    return True in verdicts


@rules.function(isinstance)
def _isinstance(b: Builder, value: Value, classes: Value) -> Value | None:
    """Kin's types, and their classes, may be asked for too."""
    if isinstance(value.type, types.Optional):
        cases = (_isinstance(b, each, classes) for each in (value.items[1], NONE))
        held, absent = cases
        return (
            held
            and absent
            and b.branch(value.items[0].ir, lambda: held, lambda: absent)
        )
    found = False
    for leaf in leaves(classes):
        for wanted in typing.get_args(leaf.constant) or [leaf.constant]:
            if isinstance(wanted, types.Type):
                found |= value.type == wanted
            elif not isinstance(wanted, type):
                return None
            elif wanted is types.UniTuple or issubclass(wanted, types.Type):
                found |= isinstance(value.type, wanted)
                found |= isinstance(value.constant, wanted)
            else:
                found = found or _is_instance(b, value, wanted)
    return b.boolean(found)


@rules.function(operator.or_)
def _union(b: Builder, left: Value, right: Value) -> Value | None:
    """`int | float`."""
    are_classes = all(isinstance(x.constant, type | UnionType) for x in (left, right))
    return b.freeze(left.constant | right.constant) if are_classes else None


@rules.instance_call(types.Scalar)
def _convert(b: Builder, callee: Value, value: Value) -> Value | None:
    """`types.float32(x)`."""
    if not isinstance(callee.type, types.Constant):
        return None
    return with_origin(b.cast(value, callee.constant), origins.NUMPY)
