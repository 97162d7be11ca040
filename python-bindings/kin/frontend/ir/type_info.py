"""How values cross the edge of a region or a function, and meet where paths do."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from kin import types
from kin.errors import Location
from kin.frontend.ir import casts, memory, origins
from kin.frontend.ir.origins import Origin
from kin.frontend.ir.values import (
    Transient,
    Value,
    assemble,
    leaf_types,
    leaves,
    make_tuple,
    promote,
)
from kin.frontend.ir.writer import Writer


class Slot(NamedTuple):
    """What is known of any value that crosses. By default, what a signature says."""

    type: types.Type
    #: Whether each array is followed by its owner.
    counted: bool = False
    origin: Origin = origins.EITHER
    wraps: Location | None = None
    #: If a tuple has these, there is one for each item.
    items: tuple[Slot, ...] = ()
    made_at: frozenset[Location] = frozenset()

    @staticmethod
    def of(value: Value) -> Slot:
        if isinstance(value.type, types.Tuple):
            return _join_items(value.type.classes, map(Slot.of, value.items))
        if not isinstance(value.type, types.Scalar):
            return Slot(value.type, bool(value.owner), made_at=value.made_at)
        is_stale = value.origin == origins.LITERAL and value.type is not types.int64
        origin = origins.PYTHON if is_stale else value.origin
        return Slot(value.type, False, origin, value.wraps)

    @staticmethod
    def of_object(type: types.Type, given: object) -> Slot:
        """For an argument of `type` that Python passes."""
        if isinstance(type, types.Tuple) and isinstance(given, tuple):
            return _join_items(type.classes, map(Slot.of_object, type, given))
        if isinstance(type, types.Scalar) and not isinstance(given, types.Type):
            return Slot(type, origin=origins.of_object(given))
        return Slot(type)

    def as_parameter(self) -> Slot:
        """Without what is no reason to compile a callee again."""
        origin = origins.PYTHON if self.origin == origins.LITERAL else self.origin
        items = tuple(item.as_parameter() for item in self.items)
        return Slot(self.type, False, origin, None, items)

    def with_type(self, type: types.Type) -> Slot:
        """For the same values, with their arrays described in another way."""
        if self.items and isinstance(type, types.Tuple):
            return _join_items(type.classes, map(Slot.with_type, self.items, type))
        return self._replace(type=type)

    def _list_items(self) -> list[Slot]:
        assert isinstance(self.type, types.Tuple)
        items = self.items or map(Slot, self.type)
        return [item._replace(counted=self.counted) for item in items]

    def merge(self, other: Slot) -> Slot | None:
        """The slot that takes the values of both, if there is one."""
        if self == other:
            return self
        first, second = self.type, other.type
        if isinstance(first, types.Tuple) and isinstance(second, types.Tuple):
            items = list(map(Slot.merge, self._list_items(), other._list_items()))
            if first.count != second.count or None in items:
                return None
            return _join_items(first.classes | second.classes, filter(None, items))
        type = first.unify(second)
        if first in types.integers and second in types.integers:
            type = type if type in types.integers else _choose_sign(self, other)
        if type is None:
            return None
        wraps = [each.wraps for each in (self, other) if each.type == type]
        return Slot(
            type,
            self.counted or other.counted,
            origins.merge(self.origin, other.origin),
            next(filter(None, wraps), None),
            made_at=self.made_at | other.made_at,
        )

    @property
    def ir_types(self) -> list[str]:
        found: list[str] = []
        for leaf in leaf_types(self.type):
            found += leaf.ir_types
            if self.counted and isinstance(leaf, types.Array):
                found.append(memory.BLOCK)
        return found

    def placeholder(self, w: Writer) -> Value:
        """A value that nothing will read."""
        parts: list[str] = []
        for leaf in leaf_types(self.type):
            if isinstance(leaf, types.Scalar):
                parts.append(w.literal(0, leaf).ir)
            else:
                parts += (w.constant(f"ub.poison : {ir}") for ir in leaf.ir_types)
        return self._replace(counted=False).borrow(iter(parts))

    def convert(self, w: Writer, value: Value) -> Value:
        """`value`, as it is on the other side."""
        source, type = value.type, self.type
        if isinstance(source, types.Tuple) and isinstance(type, types.Tuple):
            if source.count == type.count:
                pairs = zip(self._list_items(), value.items, strict=True)
                return make_tuple([s.convert(w, v) for s, v in pairs], type.classes)
        elif type is types.int64 and value.is_large:
            value = casts.narrow(w, value)
        value = casts.cast(w, value, type)
        if not isinstance(type, types.Scalar):
            return value
        return replace(value, origin=self.origin, wraps=self.wraps)

    def lend(self, w: Writer, value: Value) -> list[str]:
        """The operands that pass `value` with no reference of their own."""
        return self._pack(w, value, [])

    def give(self, w: Writer, value: Value, *, is_last_use: bool) -> list[str]:
        """The operands that pass `value` with a reference to each of its blocks."""
        blocks: list[str] = []
        operands = self._pack(w, value, blocks)
        for block in blocks:
            if is_last_use and block in w.region.held:
                w.region.held.remove(block)
            else:
                memory.adjust(w, block, 1)
        return operands

    def _pack(self, w: Writer, value: Value, blocks: list[str]) -> list[str]:
        for type in leaf_types(value.type):
            if isinstance(type, Transient):
                raise w.unsupported(
                    f"passing a {type} to a function, or out of a branch or a loop,",
                    "pass the numbers that it is made from",
                )
        operands: list[str] = []
        for leaf in leaves(self.convert(w, value)):
            operands += leaf.parts
            if self.counted and isinstance(leaf.type, types.Array):
                operands.append(leaf.owner or memory.no_owner(w))
                blocks += [leaf.owner] if leaf.owner else []
        return operands

    def borrow(self, names: Iterator[str]) -> Value:
        """The value that `lend` passed."""
        type = self.type
        if isinstance(type, types.Tuple):
            items = [item.borrow(names) for item in self._list_items()]
            return make_tuple(items, type.classes)
        if isinstance(type, types.Scalar):
            return Value(type, (next(names),), origin=self.origin, wraps=self.wraps)
        value = assemble(type, names)
        if not isinstance(type, types.Array):
            return value
        owner = next(names) if self.counted else None
        return replace(value, owner=owner, made_at=self.made_at)

    def take(self, w: Writer, names: Iterator[str]) -> Value:
        """The value that `give` passed, whose references the region now holds."""
        value = self.borrow(names)
        if self.counted:
            w.region.held += memory.owners([value])
        return value


def _join_items(classes: frozenset[type], slots: Iterable[Slot]) -> Slot:
    items = list(slots)
    return Slot(
        types.Tuple([item.type for item in items], classes),
        any(item.counted for item in items),
        items=tuple(item._replace(counted=False) for item in items),
    )


def _choose_sign(first: Slot, second: Slot) -> types.Type | None:
    """For a uint64 and a signed integer, whose promotion would lose digits."""
    unsigned, signed = (
        (first, second) if first.type is types.uint64 else (second, first)
    )
    if signed.origin == origins.LITERAL:
        return types.uint64
    return types.int64 if origins.is_python(unsigned.origin) else None


def advise_on(first: types.Type, second: types.Type, otherwise: str) -> str:
    """How to give two types that do not meet a common one."""
    if first in types.integers and second in types.integers:
        return "no integer type holds both; convert one with np.uint64() or np.int64()"
    if isinstance(first, types.Constant) and isinstance(second, types.Constant):
        if isinstance(first.value, enum.Enum):
            return (
                "an Enum's member must be known when compiling; "
                "use an IntEnum, or the member's value"
            )
        return "such an object must be known when compiling; use each in its own branch"
    return otherwise


def common_slot(values: Sequence[Value]) -> Slot | None:
    """For an expression that may have any of `values`. Constants adapt to the rest."""
    adapts = all(isinstance(v.type, types.Scalar) for v in values) and any(
        not (value.weak or value.is_large) for value in values
    )
    constants = [value for value in values if adapts and value.weak]
    first, *rest = dict.fromkeys(Slot.of(v) for v in values if not (adapts and v.weak))
    found: Slot | None = first
    for slot in rest:
        found = found and found.merge(slot)
    for value in constants:
        if found:
            type = promote(Value(found.type), value)
            found = found.merge(Slot.of(value)._replace(type=type))
    return found


def flatten(slots: Iterable[Slot]) -> list[str]:
    return [ir for slot in slots for ir in slot.ir_types]


def leave(w: Writer, slots: Iterable[Slot], values: Iterable[Value]) -> list[str]:
    """Ends the region's references, and returns its terminator's operands."""
    operands: list[str] = []
    for slot, value in zip(slots, values, strict=True):
        operands += slot.give(w, value, is_last_use=True)
    memory.release(w)
    return operands
