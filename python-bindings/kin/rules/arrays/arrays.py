"""What the rules for arrays share."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from kin import types
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value
from kin.rules.scalars.num import Num


def memref_type(
    element: str, space: str, dimensions: str = "", layout: str = ""
) -> str:
    return f"memref<{dimensions}{', '.join(filter(None, (element, layout, space)))}>"


def is_array(value: Value) -> bool:
    return isinstance(value.type, types.Array)


@dataclass(frozen=True)
class Layout:
    """Where an array's elements are, in elements from `base`, a memref of rank 0."""

    base: str
    offset: Num
    sizes: list[Num]
    strides: list[Num]


@dataclass(frozen=True)
class ArrayValue:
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

    @property
    def order(self) -> list[int]:
        """Its axes from the slowest. Where nothing tells, they are taken to be C's."""
        step = -1 if self.type.layout == "F" else 1
        return list(self.value.order or range(self.type.ndim)[::step])

    def with_axes(self, order: Iterable[int], units: Iterable[int]) -> ArrayValue:
        value = replace(self.value, order=tuple(order), units=frozenset(units))
        return ArrayValue(self.b, value)

    def extent(self, axis: int) -> str:
        return self.b.op(
            f"memref.dim {self.value.ir}, {self.b.index(axis)} : {self.type.ir}"
        )

    def extents(self) -> list[str]:
        return [self.extent(axis) for axis in range(self.type.ndim)]

    def size(self, axis: int) -> Num:
        return Num(self.b, self.b.from_index(self.extent(axis)))

    def sizes(self) -> list[Num]:
        return [self.size(axis) for axis in range(self.type.ndim)]

    def load(self, position: Sequence[str]) -> Value:
        place = f"{self.value.ir}[{', '.join(position)}] : {self.type.ir}"
        return self.b.value(self.type.dtype, f"memref.load {place}")

    def load_only(self, problem: str) -> Value:
        """Its one element. `problem` says that it has `{0}`."""
        b, count = self.b, reduce(operator.mul, self.sizes(), integer(self.b, 1))
        b.check(count.equals(1).ir, "shape", problem, count.ir, ir="i64")
        return self.load([b.index(0)] * self.type.ndim)

    def store(self, value: Value, position: Sequence[str]) -> None:
        place = f"{self.value.ir}[{', '.join(position)}] : {self.type.ir}"
        self.b.emit(f"memref.store {self.b.cast(value, self.type.dtype).ir}, {place}")

    def for_each(
        self, visit: Callable[[list[str]], None], axes: Iterable[int] | None = None
    ) -> None:
        """Emits loops over every position along `axes`, or all, in row-major order."""
        extents = self.extents() if axes is None else list(map(self.extent, axes))

        def nest(position: list[str]) -> None:
            if len(position) == len(extents):
                visit(position)
                return
            with self.b.loop(self.b.index(0), extents[len(position)]) as next_index:
                nest([*position, next_index])

        nest([])

    def view(self, name: str, type: types.Array) -> ArrayValue:
        """The SSA value `name`, which is in this array's memory, and keeps it alive."""
        value = replace(
            self.value, type=type, parts=(name,), order=(), units=frozenset()
        )
        return ArrayValue(self.b, value)

    def retype(self, ir: str, type: types.Array) -> ArrayValue:
        """This array, whose SSA value has the MLIR type `ir`, as `type`."""
        name = self.value.ir
        if ir != type.ir:
            name = self.b.op(f"memref.cast {name} : {ir} to {type.ir}")
        return ArrayValue(self.b, replace(self.value, type=type, parts=(name,)))

    def plain(self) -> ArrayValue:
        """Forgets what a subclass of its type knows, such as a static shape."""
        return self.retype(self.type.ir, self.type.copy())

    def layout(self) -> Layout:
        rank, b = self.type.ndim, self.b
        base = memref_type(self.type.dtype.ir, self.type.space)
        results = ", ".join([base, *["index"] * (1 + 2 * rank)])
        op = f"memref.extract_strided_metadata {self.typed} -> {results}"
        first, *rest = b.ops(2 + 2 * rank, op)
        offset, *shape = (Num(b, b.from_index(each)) for each in rest)
        return Layout(first, offset, shape[:rank], shape[rank:])


def lay_out(source: ArrayValue, layout: Layout, type: types.Array) -> ArrayValue:
    """The view of `source`, of the plain `type`, that `layout` describes."""
    b = source.b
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
    return source.view(b.op(text), type)


def integer(b: Builder, number: int) -> Num:
    return Num(b, b.literal(number, types.int64))
