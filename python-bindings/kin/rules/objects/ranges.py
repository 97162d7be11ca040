"""`range` and `prange`."""

import operator
from dataclasses import replace
from functools import partial

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir import casts, origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Iteration, ParallelRangeType, RangeType, Value

# A count that starts and steps by less cannot reach 2^63 in any program's lifetime.
_SMALL = 1 << 10


def prange(*args: int) -> range:
    """A `range` whose iterations compiled code runs in parallel."""
    return range(*args)


def _as_bound(b: Builder, value: Value) -> Value:
    is_small = value.constant is not None and value.constant <= types.int64.maxval
    if value.type is types.uint64 and not is_small:
        return b.cast(value, types.uint64)
    return casts.to_int64(b, value)


def _make_range(type: RangeType, b: Builder, *args: Value) -> Value:
    if not 1 <= len(args) <= 3:
        raise b.error(f"{type} takes 1 to 3 arguments, not {len(args)}")
    for value in args:
        if not isinstance(value.type, types.Integer | types.Boolean):
            hint = "convert it with int(), or divide with //"
            raise b.error(f"{type} needs integers, not {value.type}", hint)
    start, stop = (b.freeze(0), *args) if len(args) == 1 else args[:2]
    with b.taking_literally():
        step = casts.to_int64(b, args[2] if len(args) == 3 else b.freeze(1))
        moves = b.truth(step)
        if not moves.constant:
            b.require(moves.ir, ValueError, f"the step of a {type} must not be zero")
        return Value(type, items=(_as_bound(b, start), _as_bound(b, stop), step))


rules.function(range)(partial(_make_range, RangeType()))
rules.function(prange)(partial(_make_range, ParallelRangeType()))


def _as_bits(b: Builder, value: Value) -> str:
    return b.to_index(replace(value, type=types.int64))


def _count_steps(b: Builder, first: Value, end: Value, stride: Value) -> str:
    """The length, capped at the largest index. The distance is taken as unsigned."""
    zero, one = b.index(0), b.index(1)
    start, stop, step = (_as_bits(b, each) for each in (first, end, stride))
    rises = b.op(f"arith.cmpi sgt, {step}, {zero} : index")
    low = b.op(f"arith.select {rises}, {start}, {stop} : index")
    high = b.op(f"arith.select {rises}, {stop}, {start} : index")
    opposite = b.op(f"arith.subi {zero}, {step} : index")
    size = b.op(f"arith.select {rises}, {step}, {opposite} : index")
    distance = b.op(f"arith.subi {high}, {low} : index")
    last = b.op(f"arith.subi {distance}, {one} : index")
    if first.type != end.type:
        # From below zero to above 2^63, even an unsigned distance may not fit.
        both = b.op(f"arith.andi {low}, {high} : index")
        spans = b.op(f"arith.cmpi slt, {both}, {zero} : index")
        wraps = b.op(f"arith.cmpi sge, {distance}, {zero} : index")
        is_far = b.op(f"arith.andi {spans}, {wraps} : i1")
        last = b.op(f"arith.select {is_far}, {b.index(-2)}, {last} : index")
    steps = b.op(f"arith.divui {last}, {size} : index")
    count = b.op(f"arith.addi {steps}, {one} : index")
    count = b.op(f"arith.minui {count}, {b.index(types.int64.maxval)} : index")
    below, above = (b.call(op, first, end).ir for op in (operator.lt, operator.gt))
    has_any = b.op(f"arith.select {rises}, {below}, {above} : i1")
    return b.op(f"arith.select {has_any}, {count}, {zero} : index")


def _check_item(b: Builder, item: Value, first: Value, stride: Value) -> None:
    """An item has the start's type, which it may overflow on its way to the stop."""
    if first.type is types.int64 and all(
        each.constant is not None and abs(each.constant) < _SMALL
        for each in (first, stride)
    ):
        return
    rises = b.call(operator.gt, stride, b.freeze(0))
    is_later = b.call(operator.ge, item, first)
    is_earlier = b.call(operator.le, item, first)
    fits = b.op(f"arith.select {rises.ir}, {is_later.ir}, {is_earlier.ir} : i1")
    b.require(fits, OverflowError, f"this range leaves {first.type}")


@rules.iteration(RangeType)
def _iterate(b: Builder, value: Value) -> Iteration:
    first, end, stride = value.items
    start, step = _as_bits(b, first), b.to_index(stride)

    def item(position: str) -> Value:
        offset = b.op(f"arith.muli {position}, {step} : index")
        bits = b.from_index(b.op(f"arith.addi {start}, {offset} : index"))
        found = Value(first.type, bits.parts, origin=origins.PYTHON)
        if first.type != end.type:
            _check_item(b, found, first, stride)
        return found

    return Iteration(_count_steps(b, first, end, stride), item)


@rules.function(len)
def _len(b: Builder, value: Value) -> Value | None:
    if not isinstance(value.type, RangeType):
        return None
    count = b.iterate(value).length
    fits = b.op(f"arith.cmpi ne, {count}, {b.index(types.int64.maxval)} : index")
    b.require(fits, OverflowError, "the length of this range does not fit in int64")
    return b.from_index(count)
