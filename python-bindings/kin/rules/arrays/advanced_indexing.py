"""Indexing with masks and with arrays of integers.

A mask stands for the positions where it is true. The slices of an index are applied
first, as a view, and what is left is a gather or a scatter:

    a[1:, mask]     view = a[1:, :]
                    at = flatnonzero(mask)
                    result[i, k] = view[i, at[k]]
"""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from kin import errors, types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import (
    NONE,
    RangeType,
    SliceType,
    Value,
    as_items,
    make_tuple,
)
from kin.rules.arrays import orders, structured, ufuncs
from kin.rules.arrays.arrays import ArrayValue, is_array
from kin.rules.arrays.assignment import (
    as_element,
    as_source,
    assign_where,
    get_writable,
)
from kin.rules.arrays.creation import to_array
from kin.rules.arrays.indexing import (
    WHOLE,
    expand_index,
    get_view,
    is_advanced,
    wrap_index,
)
from kin.rules.arrays.structured import Operand
from kin.rules.scalars.num import Num


def _is_mask(item: Value) -> bool:
    return isinstance(item.type, types.Array) and item.type.dtype is types.boolean


def _read_item(b: Builder, item: Value) -> Value:
    if isinstance(item.type, types.Tuple):
        empty = (
            b.call(np.empty, b.freeze(0), b.freeze(np.int64))
            if not item.items
            else None
        )
        return empty or to_array(b, item).value
    if isinstance(item.type, RangeType):
        return to_array(b, item).value
    if not isinstance(item.type, types.Array):
        return item
    if item.type.dtype not in types.integers and not (
        _is_mask(item) and item.type.ndim
    ):
        problem = f"an array cannot be indexed with {item.type}"
        raise b.error(problem, "use integers or a mask", errors.TypingIndexError)
    return item


def _check_mask(array: ArrayValue, first: int, mask: ArrayValue) -> None:
    b = array.b
    for axis, size in enumerate(mask.extents(), start=first):
        own = array.extent(axis)
        message = f"axis {axis} has the size {{0}}, but its mask has {{1}}"
        b.check(
            b.op(f"arith.cmpi eq, {own}, {size} : index"),
            "out_of_bounds",
            message,
            own,
            size,
        )


def _broadcast_indices(b: Builder, shapes: Sequence[Sequence[str]]) -> list[str]:
    """Here NumPy's error is an `IndexError`."""
    for first, second in combinations(shapes, 2):
        for pair in zip(first[::-1], second[::-1], strict=False):
            x, y = (Num(b, b.from_index(size)) for size in pair)
            message = (
                "indexing arrays of sizes {0} and {1} cannot be broadcast together"
            )
            b.check(
                (x.equals(y) | x.equals(1) | y.equals(1)).ir,
                "out_of_bounds",
                message,
                *pair,
            )
    return structured.broadcast_shapes(b, shapes)


@dataclass
class _Selection:
    """`positions` has an array of valid positions for some axes of `view`."""

    view: ArrayValue
    positions: dict[int, ArrayValue]
    #: Where the axes of those arrays stand among the result's.
    first: int

    def __post_init__(self) -> None:
        b = self.view.b
        shapes = [each.extents() for each in self.positions.values()]
        common = _broadcast_indices(b, shapes)
        self._others = [
            x for x in range(self.view.type.ndim) if x not in self.positions
        ]
        self.sizes = list(map(self.view.extent, self._others))
        self.sizes[self.first : self.first] = common
        self._end = self.first + len(common)
        #: The arrays of positions, over the loops of the result.
        self.inputs = [
            Operand(structured.broadcast(each, common), range(self.first, self._end))
            for each in self.positions.values()
        ]

    def locate(self, elements: Sequence[Value], counters: Sequence[str]) -> list[str]:
        """The position in `view`, from an element of each of `inputs`."""
        found = dict(
            zip(self.positions, map(self.view.b.to_index, elements), strict=True)
        )
        rest = [*counters[: self.first], *counters[self._end :]]
        found |= zip(self._others, rest, strict=True)
        return [found[axis] for axis in range(self.view.type.ndim)]


def _check_positions(
    view: ArrayValue, axis: int, item: Value, shown: int
) -> ArrayValue:
    b, given = view.b, to_array(view.b, item)
    size = view.extent(axis)
    return ArrayValue(
        b,
        structured.compute(
            [given], lambda x: b.from_index(wrap_index(b, x, size, shown))
        ),
    )


def _select(array: ArrayValue, items: Sequence[Value]) -> _Selection:
    b = array.b
    if len(items) == 1 and _is_mask(items[0]) and array.type.layout == "C":
        # Its axes merge into one, so that a position is a single number.
        mask = ArrayValue(b, items[0])
        expand_index(array, items[0])
        _check_mask(array, 0, mask)
        rest = [size.value for size in array.sizes()[mask.type.ndim :]]
        merged = b.call(
            np.reshape, array.value, make_tuple([b.call(np.size, mask.value), *rest])
        )
        found = ArrayValue(b, b.call(np.flatnonzero, mask.value))
        return _Selection(ArrayValue(b, merged), {0: found}, 0)

    basic: list[Value] = []
    picked: list[tuple[int, int, Value]] = []
    for item in expand_index(array, make_tuple(items)):
        if isinstance(item.type, SliceType | types.NoneType):
            basic.append(item)
            continue
        picked.append((len(basic), sum(x.type != types.none for x in basic), item))
        basic += [WHOLE] * (ArrayValue(b, item).type.ndim if _is_mask(item) else 1)
    view, positions = get_view(array, make_tuple(basic)), {}
    for axis, source_axis, item in picked:
        if not _is_mask(item):
            positions[axis] = _check_positions(view, axis, item, source_axis)
            continue
        _check_mask(array, source_axis, ArrayValue(b, item))
        for number, each in enumerate(b.call(np.nonzero, item).items, start=axis):
            positions[number] = ArrayValue(b, each)

    # Those that a slice, a new axis or an ellipsis stands between go to the front.
    marks = [isinstance(item.type, types.Array | types.Integer) for item in items]
    are_adjacent = all(marks[marks.index(True) :][: sum(marks)])
    return _Selection(view, positions, picked[0][0] if are_adjacent else 0)


def _list_items(b: Builder, index: Value) -> list[Value]:
    return [_read_item(b, item) for item in as_items(index)]


@rules.function(operator.getitem)
def gather(b: Builder, target: Value, index: Value) -> Value | None:
    if not (is_array(target) and is_advanced(index)):
        return None
    selection = _select(ArrayValue(b, target).plain(), _list_items(b, index))
    loops = range(len(selection.sizes))

    def load(*elements: Value) -> Value:
        counters = [structured.get_position(b, loop) for loop in loops]
        return selection.view.load(selection.locate(elements, counters))

    result = orders.allocate(b, selection.view.type.dtype, selection.sizes)
    body = structured.write_body(b, [types.int64] * len(selection.inputs), load)
    structured.emit_generic(selection.inputs, Operand(result, loops), body)
    return result.value if loops else result.load([])


def _scatter(selection: _Selection, value: Value, ufunc: Value | None = None) -> None:
    """In order, so the last of equal positions wins. `ufunc` makes it an update."""
    view, b = selection.view, selection.view.b
    rank = len(selection.sizes)
    # It has the shape of the selection, and nothing reads it.
    shape = structured.broadcast(to_array(b, b.freeze(0)), selection.sizes)
    source = None
    if not isinstance(value.type, types.Scalar):
        given = ArrayValue(
            b, as_source(shape, to_array(b, value).value, view.type.dtype)
        )
        # It may be a view of the target. If it is new, the copy is fused with it.
        given = ArrayValue(b, structured.compute([given], lambda element: element))
        source = ArrayValue(
            b, b.call(np.broadcast_to, given.value, b.call(np.shape, shape.value))
        )
    elif ufunc is None:
        value = as_element(view, value)

    def store(counters: list[str]) -> None:
        elements = [
            each.load([counters[x or 0] for x in loops])
            for each, loops in selection.inputs
        ]
        position = selection.locate(elements, counters)
        new = source.load(counters) if source else value
        if ufunc:
            new = ufuncs.apply(b, ufunc.constant, [view.load(position), new])
        view.store(new, position)

    shape.for_each(store, range(rank))


@rules.function(operator.setitem)
def scatter(b: Builder, target: Value, index: Value, value: Value) -> Value | None:
    if not (is_array(target) and is_advanced(index)):
        return None
    array, items = get_writable(b, target).plain(), _list_items(b, index)
    if len(items) == 1 and _is_mask(items[0]) and isinstance(value.type, types.Scalar):
        mask = ArrayValue(b, items[0])
        expand_index(array, items[0])
        _check_mask(array, 0, mask)
        spread = structured.broadcast(mask, array.extents(), range(mask.type.ndim))
        is_whole = mask.type.ndim == array.type.ndim
        assign_where(array, as_element(array, value), mask if is_whole else spread)
    else:
        _scatter(_select(array, items), value)
    return NONE


@rules.method(np.ufunc, "at")
def update_at(
    b: Builder, ufunc: Value, a: Value, indices: Value, value: Value
) -> Value | None:
    if not (is_array(a) and is_advanced(indices)):
        return None
    with b.using(error_model="numpy"):
        _scatter(
            _select(get_writable(b, a).plain(), _list_items(b, indices)), value, ufunc
        )
    return NONE


@rules.primitive
def rotate(b: Builder, a: Value, shifts: Value) -> Value:
    """`np.roll` by a shift for each axis, which is None or lies within that axis."""
    array = ArrayValue(b, a).plain()
    loops, sizes = range(array.type.ndim), array.extents()
    amounts = [None if x.type == types.none else b.to_index(x) for x in shifts.items]

    def locate(axis: int, shift: str | None) -> str:
        position = structured.get_position(b, axis)
        if shift is None:
            return position
        # If it is negative, it is the larger as an unsigned number.
        moved = b.op(f"arith.subi {position}, {shift} : index")
        wrapped = b.op(f"arith.addi {moved}, {sizes[axis]} : index")
        return b.op(f"arith.minui {moved}, {wrapped} : index")

    result = orders.allocate(b, array.type.dtype, sizes, array.order, a.units)
    body = structured.write_body(
        b, [], lambda: array.load(list(map(locate, loops, amounts)))
    )
    structured.emit_generic([], Operand(result, loops), body)
    return result.value
