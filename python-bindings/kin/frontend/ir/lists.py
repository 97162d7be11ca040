"""The memory of a list, and the count of references to it.

A list is a header that never moves, so that all its names see it grow:

    header:  count | length | items
    items:   a memref of numbers, or of the bytes of a record for each item

A list holds a reference to each array and each list among its items.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from kin import types
from kin.frontend.ir import records
from kin.frontend.ir.records import Bytes, Field
from kin.frontend.ir.writer import Region, Writer, declare_values

(HEADER,) = types.List.ir_types
_COUNT, _LENGTH = Field("i64", 0), Field("index", records.WORD)
_FIRST_CAPACITY = 8
_MAX_LENGTH = 1 << 44


def _call(
    w: Writer,
    key: tuple[str, object],
    operands: Sequence[tuple[str, str]],
    define: Callable[..., None],
) -> None:
    """Calls a function that the module has once. `define` gets its parameters."""
    ir_types = [ir for _, ir in operands]

    def write(symbol: str) -> str:
        body = Writer(w.symbols, w.options, w.location)
        names = [body.fresh() for _ in operands]
        define(body, *names)
        body.emit("func.return")
        head = f"func.func private {symbol}({declare_values(names, ir_types)}) {{"
        return "\n".join([head, *body.lines(), f"}} {body.loc}"])

    symbol = w.symbols.declare(key, write, key[0])
    names = ", ".join(name for name, _ in operands)
    w.emit(f"func.call {symbol}({names}) : ({', '.join(ir_types)}) -> ()")


@contextmanager
def _only_if(w: Writer, condition: str) -> Iterator[None]:
    with w.inside(Region()) as region:
        yield
    w.nest(0, f"scf.if {condition}", region)


@dataclass(frozen=True)
class Storage:
    """One list. Lengths and positions are of type `index`."""

    w: Writer
    type: types.List
    name: str

    @property
    def _header(self) -> Bytes:
        return Bytes(self.name, HEADER)

    @property
    def record(self) -> records.Record:
        return records.lay_out(self.type.dtype)

    @property
    def is_dense(self) -> bool:
        return isinstance(self.type.dtype, types.Scalar)

    @property
    def _items(self) -> Field:
        ir = f"memref<?x{self.type.dtype.ir}>" if self.is_dense else records.BLOCK
        return Field(ir, 2 * records.WORD)

    def _scale(self, count: str) -> str:
        """How many elements of `_items` that many items take."""
        if self.is_dense:
            return count
        return self.w.op(
            f"arith.muli {count}, {self.w.index(self.record.size)} : index"
        )

    def items(self) -> tuple[str, str]:
        """The memref and its type. It lasts until the list next grows."""
        return self._header.load(self.w, self._items), self._items.ir

    def length(self) -> str:
        return self._header.load(self.w, _LENGTH)

    def set_length(self, length: str) -> None:
        self._header.store(self.w, _LENGTH, length)

    def load(self, position: str) -> list[str]:
        """The fields of an item, with no references of their own."""
        name, ir = self.items()
        if self.is_dense:
            return [self.w.op(f"memref.load {name}[{position}] : {ir}")]
        return self.record.load(self.w, Bytes(name, ir, self._scale(position)))

    def store(self, position: str, fields: Sequence[str]) -> None:
        """Takes their references, and forgets what was there."""
        name, ir = self.items()
        if self.is_dense:
            self.w.emit(f"memref.store {fields[0]}, {name}[{position}] : {ir}")
        else:
            self.record.store(self.w, Bytes(name, ir, self._scale(position)), fields)

    def release_item(self, position: str) -> None:
        for field in self.record.fields:
            if field.counts:
                place = Bytes(*self.items(), self._scale(position))
                held = place.load(self.w, field)
                if isinstance(field.counts, types.List):
                    Storage(self.w, field.counts, held).release()
                else:
                    self.w.emit(f"kin.release {held}")

    def reserve(self, count: str) -> None:
        """Makes room for that many items."""
        w, (name, ir) = self.w, self.items()
        room = w.op(f"memref.dim {name}, {w.index(0)} : {ir}")
        if not self.is_dense:
            size = w.index(max(self.record.size, 1))
            room = w.op(f"arith.divui {room}, {size} : index")
        with _only_if(w, w.op(f"arith.cmpi ugt, {count}, {room} : index")):
            operands = [(self.name, HEADER), (count, "index"), (room, "index")]
            _call(w, ("grow_list", self.type), operands, self._define_growth)

    def _define_growth(self, w: Writer, name: str, count: str, room: str) -> None:
        own = Storage(w, self.type, name)
        fits = w.op(f"arith.cmpi ult, {count}, {w.index(_MAX_LENGTH)} : index")
        w.require(fits, MemoryError, "this list would be too long")
        doubled = w.op(f"arith.addi {room}, {room} : index")
        size = own._scale(w.op(f"arith.maxui {count}, {doubled} : index"))
        old, ir = own.items()
        new = w.op(f"memref.realloc {old}({size}) : {ir} to {ir}")
        own._header.store(w, own._items, new)

    def retain(self) -> None:
        self._header.add(self.w, _COUNT, 1)

    def release(self) -> None:
        w = self.w
        old, one = self._header.add(w, _COUNT, -1), w.literal(1, types.int64).ir
        with _only_if(w, w.op(f"arith.cmpi eq, {old}, {one} : i64")):
            _call(w, ("free_list", self.type), [(self.name, HEADER)], self._define_end)

    def _define_end(self, w: Writer, name: str) -> None:
        own = Storage(w, self.type, name)
        if any(field.counts for field in own.record.fields):
            position = w.fresh()
            with w.inside(Region()) as body:
                own.release_item(position)
            w.emit_for(position, w.index(0), own.length(), body)
        w.emit("memref.dealloc {} : {}".format(*own.items()))
        w.emit(f"memref.dealloc {name} : {HEADER}")


def allocate(w: Writer, type: types.List) -> str:
    """An empty list, with one reference."""
    made = Storage(w, type, w.op(f"memref.alloc() : {HEADER}"))
    size = made._scale(w.index(_FIRST_CAPACITY))
    items = w.op(f"memref.alloc({size}) : {made._items.ir}")
    made._header.store(w, _COUNT, w.literal(1, types.int64).ir)
    made._header.store(w, made._items, items)
    made.set_length(w.index(0))
    return made.name


def no_list(w: Writer) -> str:
    """Stands where there is no list. Its count is too large ever to end."""

    def define(symbol: str) -> str:
        return (
            f'memref.global "private" {symbol} : {HEADER} = dense<64> '
            f"{{alignment = {records.WORD}}}"
        )

    symbol = w.symbols.declare(no_list, define, "no_list")
    return w.constant(f"memref.get_global {symbol} : {HEADER}")
