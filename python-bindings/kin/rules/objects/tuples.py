"""What tuples support."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeGuard

import numpy as np

from kin import types
from kin.frontend.definitions import rules, signatures
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.type_info import advise_on, common_slot
from kin.frontend.ir.values import (
    NONE,
    Iteration,
    Slice,
    Value,
    leaves,
    make_tuple,
    with_origin,
)

# More constants than this are looked up in a table, and not chosen by branches.
_MOST_BRANCHES = 8


def _are_tuples(*values: Value) -> bool:
    return all(isinstance(value.type, types.Tuple) for value in values)


def is_named(callee: object) -> TypeGuard[type]:
    is_tuple = isinstance(callee, type) and issubclass(callee, tuple)
    return is_tuple and hasattr(callee, "_fields")


def make_named(
    b: Builder, named: type, args: Sequence[Value], kwargs: Mapping[str, Value]
) -> Value:
    for base in named.__mro__:
        if "_fields" in vars(base):
            break
        if vars(base).keys() & {"__new__", "__init__"}:
            what = f"'{named.__name__}', which has a constructor of its own,"
            raise b.unsupported(what, "make a plain named tuple")
    try:
        _, *items = signatures.bind(
            named.__new__, [NONE, *args], kwargs, b.freeze, make_tuple
        )
    except TypeError as problem:
        raise b.error(f"in this call of '{named.__name__}': {problem}") from None
    return make_tuple(items, [named])


def _tabulate(b: Builder, items: Sequence[Value]) -> Callable[[str], Value]:
    """For constants of one type. Each part of a tuple has a table of its own."""
    type = items[0].type
    if isinstance(type, types.Tuple):
        rows = (item.items for item in items)
        parts = [_tabulate(b, column) for column in zip(*rows, strict=True)]
        return lambda i: make_tuple([part(i) for part in parts], type.classes)
    assert isinstance(type, types.Scalar)
    table = np.array([item.constant for item in items], type.numpy)
    return lambda i: replace(
        b.call(operator.getitem, b.freeze(table), b.from_index(i)),
        origin=items[0].origin,
    )


def _pick(b: Builder, value: Value, position: str) -> Value:
    """The item at a valid position that is known only at run time."""
    if value in b.tables:
        return b.tables[value](position)
    given = value.items or [b.literal(0, types.int64)]
    slot = common_slot(given)
    if slot is None:
        other = next(item.type for item in given if item.type != given[0].type)
        raise b.error(
            f"the items of {value.type} have no common type",
            advise_on(given[0].type, other, "index it with constants, or unpack it"),
        )
    if len(given) > _MOST_BRANCHES and all(
        isinstance(leaf.type, types.Scalar) and leaf.constant is not None
        for leaf in leaves(value)
    ):
        b.tables[value] = _tabulate(b, [slot.convert(b, item) for item in given])
        return b.tables[value](position)

    def among(low: int, high: int) -> Value:
        middle = (low + high) // 2
        if middle == low:
            return slot.convert(b, given[low])
        is_low = b.op(f"arith.cmpi ult, {position}, {b.index(middle)} : index")
        return b.branch(
            is_low, partial(among, low, middle), partial(among, middle, high)
        )

    return among(0, len(given))


@rules.function(operator.getitem)
def _getitem(b: Builder, value: Value, index: Value) -> Value | None:
    if not _are_tuples(value):
        return None
    count = len(value.items)
    if isinstance(index.type, Slice):
        bounds = [bound.constant for bound in index.items]
        if bounds[2] == 0 or not all(
            bound.type == types.none or isinstance(bound.constant, int)
            for bound in index.items
        ):
            raise b.error(
                "a tuple's slice needs constant bounds, and a step other than 0"
            )
        return make_tuple(value.items[slice(*bounds)])
    if not isinstance(index.type, types.Integer | types.Boolean):
        return None
    if index.constant is not None:
        if not -count <= index.constant < count:
            raise b.error(
                f"the index {index.constant} is out of range for {value.type}"
            )
        return value.items[int(index.constant)]
    position, size = b.to_index(index), b.index(count)
    if index.type in types.signed_domain and not index.nonnegative:
        wrapped = b.op(f"arith.addi {position}, {size} : index")
        position = b.op(f"arith.minui {position}, {wrapped} : index")
    inside = b.op(f"arith.cmpi ult, {position}, {size} : index")
    b.require(inside, IndexError, "tuple index out of range")
    return _pick(b, value, position)


@rules.iteration(types.Tuple)
def _iterate(b: Builder, value: Value) -> Iteration:
    return Iteration(b.index(len(value.items)), partial(_pick, b, value))


@rules.function(len)
def _len(b: Builder, value: Value) -> Value | None:
    return b.literal(len(value.items), types.int64) if _are_tuples(value) else None


@rules.function(operator.add)
def _concatenate(b: Builder, left: Value, right: Value) -> Value | None:
    return make_tuple(left.items + right.items) if _are_tuples(left, right) else None


def _combine(b: Builder, flags: Iterable[Value], *, needs_all: bool) -> Value:
    result = b.literal(needs_all, types.boolean)
    for flag in flags:
        result = b.call(operator.and_ if needs_all else operator.or_, result, flag)
    return with_origin(result, origins.PYTHON)


def _compare_items(
    b: Builder, left: Sequence[Value], right: Sequence[Value]
) -> list[Value]:
    pairs = zip(left, right, strict=True)
    return [b.truth(b.operate(operator.eq, x, y)) for x, y in pairs]


@rules.function(operator.eq)
def _equal(b: Builder, left: Value, right: Value) -> Value | None:
    if not _are_tuples(left, right):
        return None
    if len(left.items) != len(right.items):
        return b.literal(False, types.boolean)
    return _combine(b, _compare_items(b, left.items, right.items), needs_all=True)


@rules.function(operator.ne)
def _unequal(b: Builder, left: Value, right: Value) -> Value | None:
    equal = _equal(b, left, right)
    return equal and b.negate(equal)


@rules.function(operator.contains)
def _contains(b: Builder, value: Value, item: Value) -> Value | None:
    if not _are_tuples(value):
        return None
    flags = _compare_items(b, value.items, [item] * len(value.items))
    return _combine(b, flags, needs_all=False)
