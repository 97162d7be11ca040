"""Lays a value out in bytes, as a record, for a list to hold or for Python to read.

Each SSA value of it is a field, at a multiple of 8 bytes. An array is followed by its
owner. src/Records.h reads the same layout.
"""

from collections.abc import Sequence
from typing import NamedTuple

from kin import types
from kin.frontend.ir.values import leaf_types
from kin.frontend.ir.writer import Writer

BLOCK = "memref<?xi8>"
WORD = 8


class Field(NamedTuple):
    ir: str
    offset: int
    #: The list or the array that it holds a reference to, if it does.
    counts: types.Type | None = None


class Bytes(NamedTuple):
    """A place in a memref of bytes. `start` is of type `index`."""

    name: str
    ir: str
    start: str | None = None

    def _locate(self, w: Writer, field: Field) -> str:
        shift = w.index(field.offset)
        if self.start:
            shift = w.op(f"arith.addi {self.start}, {shift} : index")
        cell = f"memref<{field.ir}>"
        view = w.op(f"memref.view {self.name}[{shift}][] : {self.ir} to {cell}")
        return f"{view}[] : {cell}"

    def load(self, w: Writer, field: Field) -> str:
        return w.op(f"memref.load {self._locate(w, field)}")

    def store(self, w: Writer, field: Field, name: str) -> None:
        w.emit(f"memref.store {name}, {self._locate(w, field)}")

    def add(self, w: Writer, field: Field, change: int) -> str:
        """An atomic addition, which gives the old value."""
        place = self._locate(w, field).partition(" : ")[0]
        amount = w.literal(change, types.int64).ir
        return w.op(
            f"memref.atomic_rmw addi {amount}, {place} : (i64, memref<i64>) -> i64"
        )


class Record(NamedTuple):
    fields: list[Field]
    size: int

    def load(self, w: Writer, place: Bytes) -> list[str]:
        return [place.load(w, field) for field in self.fields]

    def store(self, w: Writer, place: Bytes, names: Sequence[str]) -> None:
        for field, name in zip(self.fields, names, strict=True):
            place.store(w, field, name)


def measure_memref(rank: int) -> int:
    """Two pointers and an offset, and then a size and a stride for each axis."""
    return WORD * (3 + 2 * rank)


def lay_out(type: types.Type) -> Record:
    fields: list[Field] = []
    size = 0
    for leaf in leaf_types(type):
        if isinstance(leaf, types.Array):
            owner = Field(BLOCK, size + measure_memref(leaf.ndim), leaf)
            fields += [Field(leaf.ir, size), owner]
            size = owner.offset + measure_memref(1)
        elif isinstance(leaf, types.List):
            fields.append(Field(leaf.ir, size, leaf))
            size += measure_memref(1)
        elif leaf.ir_types:
            fields.append(Field(leaf.ir, size))
            size += 2 * WORD if leaf is types.complex128 else WORD
    return Record(fields, size)
