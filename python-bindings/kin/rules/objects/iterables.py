"""The builtins that combine iterables."""

from dataclasses import replace

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir import casts
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Iteration, IteratorType, Value, make_tuple


class Enumerate(IteratorType):
    name = "enumerate"


class Zip(IteratorType):
    name = "zip"


class Reversed(IteratorType):
    name = "reversed"


@rules.function(enumerate)
def _enumerate(b: Builder, iterable: Value, start: Value | None = None) -> Value | None:
    start = start or b.literal(0, types.int64)
    if not isinstance(start.type, types.Integer):
        return None
    return Value(Enumerate(), items=(iterable, casts.to_int64(b, start)))


@rules.iteration(Enumerate)
def _iterate_enumerate(b: Builder, value: Value) -> Iteration:
    inner, start = b.iterate(value.items[0]), value.items[1]

    def item(position: str) -> Value:
        count = b.op(f"arith.addi {position}, {b.to_index(start)} : index")
        return make_tuple([b.from_index(count), inner.item(position)])

    return replace(inner, item=item)


@rules.function(zip)
def _zip(b: Builder, first: Value, *rest: Value) -> Value:
    return Value(Zip(), items=(first, *rest))


@rules.iteration(Zip)
def _iterate_zip(b: Builder, value: Value) -> Iteration:
    inner = [b.iterate(item) for item in value.items]

    def shortest(first: str, *rest: str) -> str:
        for each in rest:
            first = b.op(f"arith.minsi {first}, {each} : index")
        return first

    def measure() -> str:
        return shortest(*(x.measure() if x.measure else x.length for x in inner))

    return Iteration(
        shortest(*(each.length for each in inner)),
        lambda i: make_tuple([each.item(i) for each in inner]),
        measure if any(each.measure for each in inner) else None,
    )


@rules.function(reversed)
def _reversed(b: Builder, sequence: Value) -> Value:
    return Value(Reversed(), items=(sequence,))


@rules.iteration(Reversed)
def _iterate_reversed(b: Builder, value: Value) -> Iteration:
    inner = b.iterate(value.items[0])
    last = b.op(f"arith.subi {inner.length}, {b.index(1)} : index")
    return Iteration(
        inner.length, lambda i: inner.item(b.op(f"arith.subi {last}, {i} : index"))
    )
