"""The values that expressions have while a function is compiled."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeGuard

import numpy as np

from kin import types
from kin.errors import Location
from kin.frontend.ir import origins
from kin.frontend.ir.origins import Origin


@dataclass(slots=True, eq=False)
class Value:
    """A type, and the SSA values that hold it. Nothing changes one once it is made."""

    type: types.Type
    #: A name for each of `type.ir_types`.
    parts: tuple[str, ...] = ()
    #: The Python number or object, if it is known at compile time.
    constant: Any = None
    #: Whether it is a Python literal, which takes the type of the other operand.
    weak: bool = False
    #: A tuple's items. An optional value has two: whether it is there, and itself.
    items: tuple[Value, ...] = ()
    #: For a list, or an array on the heap, what keeps it alive. See `memory`.
    owner: str | None = None
    #: For a private or group array, where it may have been made. See `lifetimes`.
    allocation_sites: frozenset[Location] = frozenset()
    #: For an array, its axes from the slowest, if its type's layout does not tell.
    order: tuple[int, ...] = ()
    #: For an array, the axes that are known to have the size 1.
    units: frozenset[int] = frozenset()
    origin: Origin = origins.NUMPY
    #: For an integer of 8 or 16 bits, the arithmetic that may have wrapped around.
    wrapped_at: Location | None = None

    @property
    def is_python_uint64(self) -> bool:
        """Whether it is Python's integer, and held in a uint64."""
        is_python = origins.is_python(self.origin)
        return self.type is types.uint64 and is_python and not self.weak

    @property
    def exceeds_64_bits(self) -> bool:
        """Whether it is a literal integer that no type holds. A float stands for it."""
        return isinstance(self.type, types.Float) and isinstance(self.constant, int)

    @property
    def dtype(self) -> np.dtype[Any]:
        """That of a number."""
        assert isinstance(self.type, types.Scalar)
        return self.type.numpy

    @property
    def ir(self) -> str:
        (only,) = self.parts
        return only

    def fits(self, type: types.Type) -> bool:
        """False only for a literal integer that is out of the range of `type`."""
        if not (self.weak and isinstance(type, types.Integer)):
            return True
        known = self.constant
        return not isinstance(known, int) or type.minval <= known <= type.maxval


NONE = Value(types.none)


@dataclass(frozen=True)
class Iteration:
    """What a `for` loop runs over. The length and positions are of type `index`."""

    length: str
    item: Callable[[str], Value]
    #: Gives the length anew, if the loop itself may change it.
    measure: Callable[[], str] | None = None


class ListOwner(str):
    """The SSA name of a list, as what a region holds a reference to."""

    type: types.List


class Transient(types.Type):
    """A type whose values are only their `items`.

    They can neither be passed to a function, nor chosen by a branch.
    """


class SliceType(Transient):
    """The type of `start:stop:step`, whose three `items` may each be `NONE`."""

    name = "slice"


class RangeType(Transient):
    """Its items are the start and the stop, as int64 or uint64, and the int64 step.

    Unlike the others, it can be passed and chosen, and is then three int64.
    """

    name = "range"
    ir_types = ("i64",) * 3


class ParallelRangeType(RangeType):
    name = "prange"


class IteratorType(Transient):
    """The base of those that, in Python, keep a position from one loop to the next."""

    name = "iterator"


def are_numbers(*values: Value) -> bool:
    return all(isinstance(value.type, types.Scalar) for value in values)


def are_tuples(*values: Value) -> bool:
    return all(isinstance(value.type, types.Tuple) for value in values)


def is_named_tuple(callee: object) -> TypeGuard[type]:
    is_tuple = isinstance(callee, type) and issubclass(callee, tuple)
    return is_tuple and hasattr(callee, "_fields")


def as_items(value: Value) -> tuple[Value, ...]:
    """A tuple's items, or any other value as the only item."""
    return value.items if isinstance(value.type, types.Tuple) else (value,)


def make_tuple(items: Iterable[Value], classes: Iterable[type] = (tuple,)) -> Value:
    held = tuple(items)
    parts = tuple(part for item in held for part in item.parts)
    return Value(types.Tuple([item.type for item in held], classes), parts, items=held)


def make_optional(is_present: Value, value: Value) -> Value:
    parts = is_present.parts + value.parts
    return Value(types.Optional(value.type), parts, items=(is_present, value))


def assume_present(value: Value) -> Value:
    """What an optional value holds, with no check; or any other value as it is."""
    return value.items[1] if isinstance(value.type, types.Optional) else value


def make_list(type: types.List, name: str) -> Value:
    owner = ListOwner(name)
    owner.type = type
    return Value(type, (name,), owner=owner)


def make_constant(value: object) -> Value:
    """An object that exists only at compile time."""
    return Value(types.Constant(value), constant=value)


def assemble(type: types.Type, parts: Iterator[str]) -> Value:
    """The value of `type` that the next of `parts` hold."""
    if isinstance(type, types.Tuple):
        return make_tuple([assemble(item, parts) for item in type], type.classes)
    if isinstance(type, types.Optional):
        return make_optional(assemble(types.boolean, parts), assemble(type.type, parts))
    if isinstance(type, RangeType):
        bounds = (
            Value(types.int64, (next(parts),), origin=origins.PYTHON)
            for _ in type.ir_types
        )
        return Value(type, items=tuple(bounds))
    if isinstance(type, types.List):
        return make_list(type, next(parts))
    if isinstance(type, types.Constant):
        return Value(type, constant=type.value)
    return Value(type, tuple([next(parts) for _ in type.ir_types]))


def leaves(value: Value) -> Iterator[Value]:
    """The value, or whatever its items hold at any depth."""
    if isinstance(value.type, types.Tuple | types.Optional | Transient):
        for item in value.items:
            yield from leaves(item)
    else:
        yield value


def leaf_types(type: types.Type) -> Iterator[types.Type]:
    if isinstance(type, types.Tuple):
        for item in type:
            yield from leaf_types(item)
    elif isinstance(type, types.Optional):
        yield types.boolean
        yield from leaf_types(type.type)
    else:
        yield type


def reachable_types(type: types.Type) -> Iterator[types.Type]:
    """Its leaves, and those of their items if they are lists."""
    for leaf in leaf_types(type):
        yield leaf
        if isinstance(leaf, types.List):
            yield from reachable_types(leaf.dtype)


def describe(values: Iterable[Value]) -> str:
    return f"({', '.join(str(value.type) for value in values)})"


def with_origin(value: Value, origin: Origin) -> Value:
    """`value`, with `origin` for each of its numbers that is not a literal."""
    if isinstance(value.type, types.Tuple):
        items = [with_origin(item, origin) for item in value.items]
        return make_tuple(items, value.type.classes)
    if value.weak or not isinstance(value.type, types.Scalar):
        return value
    if origin == origins.PYTHON and value.type is types.int64:
        is_literal = value.constant is not None and value.constant >= 0
        origin = origins.LITERAL if is_literal else origin
    return replace(value, origin=origin)


def find_origin(result: Value, origin: Origin, operands: Sequence[Value]) -> Origin:
    """`origin`, with the dtype that NumPy would give `result`."""
    if not isinstance(result.type, types.Number) or origins.is_python(origin):
        return origin
    if all(x.type is result.type and x.origin == origins.NUMPY for x in operands):
        return origin
    classes: list[Any] = []
    for each in operands:
        is_weak = each.weak or origins.is_python(each.origin)
        dtype = origins.get_numpy_dtype(each.origin, each.dtype)
        classes.append(dtype.type(0).item() if is_weak else dtype)
    if result.type is not promote(*operands):
        return origin
    return origins.widen(origin, np.result_type(*classes), result.type.numpy)


def make_strong(value: Value) -> Value:
    """`value` in a variable, where a literal no longer adapts to other operands."""
    if isinstance(value.type, types.Tuple):
        return make_tuple(map(make_strong, value.items), value.type.classes)
    return (
        replace(value, weak=False)
        if value.weak and not value.exceeds_64_bits
        else value
    )


def promote(*values: Value) -> types.Scalar:
    """The type in which NumPy 2 computes with these numbers."""
    operands: list[Any] = []
    for value in values:
        assert isinstance(value.type, types.Scalar)
        operands.append(type(value.constant)(0) if value.weak else value.type)
    if all(value.weak for value in values):
        operands = [value.type for value in values]
    first = operands[0]
    if isinstance(first, types.Scalar) and all(x is first for x in operands):
        return first
    return types.from_dtype(np.result_type(*(getattr(x, "numpy", x) for x in operands)))
