"""`range`, `prange`, and the builtins that combine iterables."""

from __future__ import annotations

from dataclasses import replace

from kin import types
from kin.frontend import rules
from kin.frontend.builder import Builder
from kin.frontend.values import Iteration, Transient, Value, make_tuple


def prange(*args: int) -> range:
    """A `range` whose iterations compiled code runs in parallel."""
    return range(*args)


class Range(Transient):
    """Its items are the start, the stop and the step, as int64."""

    name = "range"


class ParallelRange(Range):
    name = "prange"


class Enumerate(Transient):
    name = "enumerate"


class Zip(Transient):
    name = "zip"


class Reversed(Transient):
    name = "reversed"


def _make_range(b: Builder, type: Range, args: tuple[Value, ...]) -> Value:
    if not 1 <= len(args) <= 3:
        raise b.error(f"{type} takes 1 to 3 arguments, not {len(args)}")
    for value in args:
        if not isinstance(value.type, types.Integer | types.Boolean):
            hint = "convert it with int(), or divide with //"
            raise b.error(f"{type} needs integers, not {value.type}", hint)
    items = [b.cast(value, types.int64) for value in args]
    if len(items) == 1:
        items.insert(0, b.literal(0, types.int64))
    if len(items) == 2:
        items.append(b.literal(1, types.int64))
    moves = b.truth(items[2])
    if not moves.constant:
        b.check(moves.ir, "range", f"the step of a {type} must not be zero")
    return Value(type, items=tuple(items))


@rules.function(range)
def _range(b: Builder, *args: Value) -> Value:
    return _make_range(b, Range(), args)


@rules.function(prange)
def _prange(b: Builder, *args: Value) -> Value:
    return _make_range(b, ParallelRange(), args)


def _count_steps(b: Builder, start: str, stop: str, step: str) -> str:
    """The distance is unsigned, so that no bounds can make it overflow."""
    zero, one = b.index(0), b.index(1)
    rises = b.op(f"arith.cmpi sgt, {step}, {zero} : index")
    low = b.op(f"arith.select {rises}, {start}, {stop} : index")
    high = b.op(f"arith.select {rises}, {stop}, {start} : index")
    opposite = b.op(f"arith.subi {zero}, {step} : index")
    stride = b.op(f"arith.select {rises}, {step}, {opposite} : index")
    distance = b.op(f"arith.subi {high}, {low} : index")
    last = b.op(f"arith.subi {distance}, {one} : index")
    steps = b.op(f"arith.divui {last}, {stride} : index")
    count = b.op(f"arith.addi {steps}, {one} : index")
    count = b.op(f"arith.minui {count}, {b.index(types.int64.maxval)} : index")
    has_any = b.op(f"arith.cmpi slt, {low}, {high} : index")
    return b.op(f"arith.select {has_any}, {count}, {zero} : index")


@rules.iteration(Range)
def _iterate_range(b: Builder, value: Value) -> Iteration:
    first, end, stride = value.items
    start, stop, step = map(b.to_index, value.items)
    falls = stride.constant is not None and stride.constant < 0
    nonnegative = (first.nonnegative and stride.nonnegative) or (
        falls and (end.nonnegative or end.constant == -1)
    )

    def item(position: str) -> Value:
        offset = b.op(f"arith.muli {position}, {step} : index")
        return b.from_index(b.op(f"arith.addi {start}, {offset} : index"), nonnegative)

    return Iteration(_count_steps(b, start, stop, step), item)


@rules.function(len)
def _len(b: Builder, value: Value) -> Value | None:
    is_range = isinstance(value.type, Range)
    return b.from_index(b.iterate(value).length) if is_range else None


@rules.function(enumerate)
def _enumerate(b: Builder, iterable: Value, start: Value | None = None) -> Value | None:
    start = start or b.literal(0, types.int64)
    if not isinstance(start.type, types.Integer):
        return None
    return Value(Enumerate(), items=(iterable, b.cast(start, types.int64)))


@rules.iteration(Enumerate)
def _iterate_enumerate(b: Builder, value: Value) -> Iteration:
    inner, start = b.iterate(value.items[0]), value.items[1]

    def item(position: str) -> Value:
        count = b.op(f"arith.addi {position}, {b.to_index(start)} : index")
        return make_tuple(
            [b.from_index(count, start.nonnegative), inner.item(position)]
        )

    return replace(inner, item=item)


@rules.function(zip)
def _zip(b: Builder, first: Value, *rest: Value) -> Value:
    return Value(Zip(), items=(first, *rest))


@rules.iteration(Zip)
def _iterate_zip(b: Builder, value: Value) -> Iteration:
    inner = [b.iterate(item) for item in value.items]
    length = inner[0].length
    for each in inner[1:]:
        length = b.op(f"arith.minsi {length}, {each.length} : index")
    return Iteration(length, lambda i: make_tuple([each.item(i) for each in inner]))


@rules.function(reversed)
def _reversed(b: Builder, sequence: Value) -> Value:
    return Value(Reversed(), items=(sequence,))


@rules.iteration(Reversed)
def _iterate_reversed(b: Builder, value: Value) -> Iteration:
    inner = b.iterate(value.items[0])
    last = b.op(f"arith.subi {inner.length}, {b.index(1)} : index")
    return replace(
        inner, item=lambda i: inner.item(b.op(f"arith.subi {last}, {i} : index"))
    )
