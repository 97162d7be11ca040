"""How values cross the edge of a region or a function."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from kin import types
from kin.frontend import memory
from kin.frontend.casts import cast
from kin.frontend.values import (
    Transient,
    Value,
    assemble,
    leaf_types,
    leaves,
    make_tuple,
)
from kin.frontend.writer import Writer


class Slot(NamedTuple):
    """How a value crosses the edge of a region or a function."""

    type: types.Type
    #: Whether each array is followed by its owner.
    counted: bool = False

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
        return assemble(self.type, iter(parts))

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
        for leaf in leaves(cast(w, value, self.type)):
            operands += leaf.parts
            if self.counted and isinstance(leaf.type, types.Array):
                operands.append(leaf.owner or memory.no_owner(w))
                blocks += [leaf.owner] if leaf.owner else []
        return operands

    def borrow(self, names: Iterator[str]) -> Value:
        """The value that `lend` passed."""
        if isinstance(self.type, types.Tuple):
            return make_tuple(
                [Slot(t, self.counted).borrow(names) for t in self.type],
                self.type.fields,
            )
        value = assemble(self.type, names)
        if self.counted and isinstance(self.type, types.Array):
            return replace(value, owner=next(names))
        return value

    def take(self, w: Writer, names: Iterator[str]) -> Value:
        """The value that `give` passed, whose references the region now holds."""
        value = self.borrow(names)
        if self.counted:
            w.region.held += memory.owners([value])
        return value


def slot_for(type: types.Type, values: Iterable[Value]) -> Slot:
    return Slot(type, bool(memory.owners(values)))


def flatten(slots: Iterable[Slot]) -> list[str]:
    return [ir for slot in slots for ir in slot.ir_types]


def leave(w: Writer, slots: Iterable[Slot], values: Iterable[Value]) -> list[str]:
    """Ends the region's references, and returns its terminator's operands."""
    operands: list[str] = []
    for slot, value in zip(slots, values, strict=True):
        operands += slot.give(w, value, is_last_use=True)
    memory.release(w)
    return operands
