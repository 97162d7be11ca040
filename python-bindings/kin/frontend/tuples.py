"""What tuples support."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from functools import partial

from kin import types
from kin.frontend import rules
from kin.frontend.builder import Builder
from kin.frontend.values import Iteration, Slice, Value, common_type, make_tuple


def _are_tuples(*values: Value) -> bool:
    return all(isinstance(value.type, types.Tuple) for value in values)


def _pick(b: Builder, value: Value, position: str) -> Value:
    """The item at a valid position that is known only at run time."""
    type = common_type(*value.items) if value.items else types.int64
    if type is None:
        raise b.error(
            f"the items of {value.type} have no common type",
            "index it with constants, or unpack it",
        )
    items = [b.cast(item, type) for item in value.items] or [b.literal(0, types.int64)]

    def among(low: int, high: int) -> Value:
        middle = (low + high) // 2
        if middle == low:
            return items[low]
        is_low = b.op(f"arith.cmpi ult, {position}, {b.index(middle)} : index")
        return b.branch(
            is_low, partial(among, low, middle), partial(among, middle, high)
        )

    return among(0, len(items))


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
    return result


def _compare_items(
    b: Builder, left: Sequence[Value], right: Sequence[Value]
) -> list[Value]:
    pairs = zip(left, right, strict=True)
    return [b.truth(b.call(operator.eq, x, y)) for x, y in pairs]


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
