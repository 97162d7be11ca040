"""What tuples support."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.type_info import advise_on, join_values
from kin.frontend.ir.values import (
    Iteration,
    SliceType,
    Value,
    are_tuples,
    leaves,
    make_tuple,
    with_origin,
)

# More constants than this are looked up in a table, and not chosen by branches.
_MAX_BRANCHES = 8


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
    if value in b.tuple_lookups:
        return b.tuple_lookups[value](position)
    given = value.items or [b.literal(0, types.int64)]
    info = join_values(given)
    if info is None:
        other = next(item.type for item in given if item.type != given[0].type)
        raise b.error(
            f"the items of {value.type} have no common type",
            advise_on(given[0].type, other, "index it with constants, or unpack it"),
        )
    if len(given) > _MAX_BRANCHES and all(
        isinstance(leaf.type, types.Scalar) and leaf.constant is not None
        for leaf in leaves(value)
    ):
        b.tuple_lookups[value] = _tabulate(b, [info.convert(b, item) for item in given])
        return b.tuple_lookups[value](position)

    def among(low: int, high: int) -> Value:
        middle = (low + high) // 2
        if middle == low:
            return info.convert(b, given[low])
        is_low = b.op(f"arith.cmpi ult, {position}, {b.index(middle)} : index")
        return b.branch(
            is_low, partial(among, low, middle), partial(among, middle, high)
        )

    return among(0, len(given))


@rules.function(operator.getitem)
def _getitem(b: Builder, value: Value, index: Value) -> Value | None:
    if not are_tuples(value):
        return None
    count = len(value.items)
    if isinstance(index.type, SliceType):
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
    if index.type in types.signed_domain:
        wrapped = b.op(f"arith.addi {position}, {size} : index")
        position = b.op(f"arith.minui {position}, {wrapped} : index")
    inside = b.op(f"arith.cmpi ult, {position}, {size} : index")
    b.require(inside, IndexError, "tuple index out of range")
    return _pick(b, value, position)


@rules.iteration(types.Tuple)
def _iterate(b: Builder, value: Value) -> Iteration:
    return Iteration(b.index(len(value.items)), partial(_pick, b, value))


@rules.function(tuple)
def _as_plain(b: Builder, iterable: Value | None = None) -> Value:
    if iterable and not are_tuples(iterable):
        raise b.error(
            f"the length of a tuple of {iterable.type} is not known when compiling",
            "write out its items, or use a list",
        )
    return make_tuple(iterable.items if iterable else ())


@rules.function(len)
def _len(b: Builder, value: Value) -> Value | None:
    return b.literal(len(value.items), types.int64) if are_tuples(value) else None


@rules.function(operator.add)
def _concatenate(b: Builder, left: Value, right: Value) -> Value | None:
    return make_tuple(left.items + right.items) if are_tuples(left, right) else None


@rules.function(sum)
def _sum(b: Builder, value: Value, start: Value | None = None) -> Value | None:
    add = partial(b.operate, operator.add)
    return reduce(add, value.items, start or b.freeze(0)) if are_tuples(value) else None


def _compare_items(
    b: Builder, left: Sequence[Value], right: Sequence[Value], *, needs_all: bool
) -> Value:
    pairs = zip(left, right, strict=True)
    flags = [b.truth(b.operate(operator.eq, x, y)) for x, y in pairs]
    combine = partial(b.call, operator.and_ if needs_all else operator.or_)
    return with_origin(reduce(combine, flags, b.boolean(needs_all)), origins.PYTHON)


@rules.function(operator.eq)
def _equal(b: Builder, left: Value, right: Value) -> Value | None:
    if not are_tuples(left, right):
        return None
    if len(left.items) != len(right.items):
        return b.boolean(False)
    return _compare_items(b, left.items, right.items, needs_all=True)


@rules.function(operator.contains)
def _contains(b: Builder, value: Value, item: Value) -> Value | None:
    if not are_tuples(value):
        return None
    return _compare_items(b, value.items, [item] * len(value.items), needs_all=False)


def _order(
    relation: Callable[..., object], b: Builder, left: Value, right: Value
) -> Value | None:
    """By the first items that differ, or else by the lengths."""
    if not are_tuples(left, right):
        return None

    def compare(start: int) -> Value:
        if start == min(len(left.items), len(right.items)):
            return b.boolean(relation(len(left.items), len(right.items)))
        pair = left.items[start], right.items[start]
        return b.choose(
            b.operate(operator.eq, *pair),
            lambda: compare(start + 1),
            lambda: b.truth(b.operate(relation, *pair)),
        )

    return with_origin(compare(0), origins.PYTHON)


for _relation in (operator.lt, operator.le, operator.gt, operator.ge):
    rules.function(_relation)(partial(_order, _relation))
