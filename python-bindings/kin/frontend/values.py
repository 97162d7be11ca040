"""The values that expressions have while a function is compiled."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from kin import types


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
    #: Whether it is an integer that is known not to be negative.
    nonnegative: bool = False
    #: If so, it is at least this.
    least: int = 0
    #: A tuple's items.
    items: tuple[Value, ...] = ()
    #: For an array on the heap, the block that keeps it alive. See `memory`.
    owner: str | None = None

    @property
    def ir(self) -> str:
        (only,) = self.parts
        return only


NONE = Value(types.none)


@dataclass(frozen=True)
class Iteration:
    """What a `for` loop runs over. The length and positions are of type `index`."""

    length: str
    item: Callable[[str], Value]


class Transient(types.Type):
    """A type whose values are only their `items`.

    They can neither be passed to a function, nor chosen by a branch.
    """


class Slice(Transient):
    """The type of `start:stop:step`, whose three `items` may each be `NONE`."""

    name = "slice"


def make_tuple(items: Iterable[Value], fields: Iterable[str] = ()) -> Value:
    held = tuple(items)
    parts = tuple(part for item in held for part in item.parts)
    return Value(types.Tuple([item.type for item in held], fields), parts, items=held)


def make_constant(value: object) -> Value:
    """An object that exists only at compile time."""
    return Value(types.Constant(value), constant=value)


def assemble(type: types.Type, parts: Iterator[str]) -> Value:
    """The value of `type` that the next of `parts` hold."""
    if isinstance(type, types.Tuple):
        return make_tuple([assemble(item, parts) for item in type], type.fields)
    if isinstance(type, types.Constant):
        return Value(type, constant=type.value)
    return Value(type, tuple([next(parts) for _ in type.ir_types]))


def leaves(value: Value) -> Iterator[Value]:
    """The value, or whatever its items hold at any depth."""
    if isinstance(value.type, types.Tuple | Transient):
        for item in value.items:
            yield from leaves(item)
    else:
        yield value


def leaf_types(type: types.Type) -> Iterator[types.Type]:
    if isinstance(type, types.Tuple):
        for item in type:
            yield from leaf_types(item)
    else:
        yield type


def describe(values: Iterable[Value]) -> str:
    return f"({', '.join(str(value.type) for value in values)})"


def common_type(*values: Value) -> types.Type | None:
    """The type of an expression that may have any of these values."""
    if all(isinstance(value.type, types.Scalar) for value in values):
        return promote(*values)
    found: types.Type | None = values[0].type
    for value in values[1:]:
        found = found and found.unify(value.type)
    return found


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
