"""What the rules for arrays share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kin import types
from kin.frontend.builder import Builder
from kin.frontend.values import Value
from kin.library.num import Num


def memref_type(
    element: str, space: str, dimensions: str = "", layout: str = ""
) -> str:
    return f"memref<{dimensions}{', '.join(filter(None, (element, layout, space)))}>"


@dataclass(frozen=True)
class Layout:
    """Where an array's elements are, in elements from `base`, a memref of rank 0."""

    base: str
    offset: Num
    sizes: list[Num]
    strides: list[Num]


@dataclass(frozen=True)
class Array:
    """An array of compiled code. Positions are SSA names of type `index`."""

    b: Builder
    value: Value

    @property
    def type(self) -> types.Array:
        assert isinstance(self.value.type, types.Array)
        return self.value.type

    @property
    def typed(self) -> str:
        return f"{self.value.ir} : {self.type.ir}"

    def extent(self, axis: int) -> str:
        return self.b.op(
            f"memref.dim {self.value.ir}, {self.b.index(axis)} : {self.type.ir}"
        )

    def size(self, axis: int) -> Num:
        return Num(self.b, self.b.from_index(self.extent(axis), nonnegative=True))

    def sizes(self) -> list[Num]:
        return [self.size(axis) for axis in range(self.type.ndim)]

    def load(self, position: Sequence[str]) -> Value:
        place = f"{self.value.ir}[{', '.join(position)}] : {self.type.ir}"
        return self.b.value(self.type.dtype, f"memref.load {place}")

    def store(self, value: Value, position: Sequence[str]) -> None:
        place = f"{self.value.ir}[{', '.join(position)}] : {self.type.ir}"
        self.b.emit(f"memref.store {self.b.cast(value, self.type.dtype).ir}, {place}")

    def for_each(self, visit: Callable[[list[str]], None]) -> None:
        """Emits loops over every position, in row-major order."""
        extents = [self.extent(axis) for axis in range(self.type.ndim)]

        def nest(position: list[str]) -> None:
            if len(position) == len(extents):
                visit(position)
                return
            with self.b.loop(self.b.index(0), extents[len(position)]) as next_index:
                nest([*position, next_index])

        nest([])

    def retype(self, ir: str, type: types.Array) -> Array:
        """This array, whose SSA value has the MLIR type `ir`, as `type`."""
        if ir == type.ir:
            return Array(self.b, Value(type, self.value.parts))
        cast = f"memref.cast {self.value.ir} : {ir} to {type.ir}"
        return Array(self.b, self.b.value(type, cast))

    def plain(self) -> Array:
        """Forgets what a subclass of its type knows, such as a static shape."""
        return self.retype(self.type.ir, self.type.copy())

    def layout(self) -> Layout:
        rank, b = self.type.ndim, self.b
        base = memref_type(self.type.dtype.ir, self.type.space)
        results = ", ".join([base, *["index"] * (1 + 2 * rank)])
        op = f"memref.extract_strided_metadata {self.typed} -> {results}"
        first, *rest = b.ops(2 + 2 * rank, op)
        offset, *shape = (
            Num(b, b.from_index(each, nonnegative=False)) for each in rest
        )
        return Layout(first, offset, shape[:rank], shape[rank:])


def lay_out(b: Builder, layout: Layout, type: types.Array) -> Array:
    """The array of the plain `type` that `layout` describes."""
    sizes, strides = (
        [b.to_index(each.value) for each in numbers]
        for numbers in (layout.sizes, layout.strides)
    )
    if strides and type.layout != "A":
        strides[-1 if type.layout == "C" else 0] = "1"
    text = (
        f"memref.reinterpret_cast {layout.base} to offset:"
        f" [{b.to_index(layout.offset.value)}], sizes: [{', '.join(sizes)}],"
        f" strides: [{', '.join(strides)}]"
        f" : {memref_type(type.dtype.ir, type.space)} to {type.ir}"
    )
    return Array(b, b.value(type, text))


def integer(b: Builder, number: int) -> Num:
    return Num(b, b.literal(number, types.int64))
