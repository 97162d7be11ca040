"""Elements, rows and slices of arrays."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from kin import errors, types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import (
    NONE,
    Iteration,
    RangeType,
    SliceType,
    Value,
    as_items,
)
from kin.rules.arrays import structured
from kin.rules.arrays.arrays import ArrayValue, integer, memref_type
from kin.rules.scalars.num import Num

WHOLE = Value(SliceType(), items=(NONE, NONE, NONE))
# Sums of two bounds below this cannot overflow.
_FAR = 1 << 62


@dataclass(frozen=True)
class _Axis:
    """What a subscript takes of one axis, as operands of `memref.subview`."""

    offset: str
    #: None if the axis is dropped.
    size: str | None = None
    step: str = "1"
    is_whole: bool = False
    #: Whether it has one element, unless the axis is too short.
    is_unit: bool = False


def _is_ellipsis(item: Value) -> bool:
    return item.constant is Ellipsis


def is_advanced(index: Value) -> bool:
    """Whether it has a mask or an array of positions, and so gives no view."""
    return any(
        isinstance(x.type, types.Array | types.Tuple | RangeType)
        for x in as_items(index)
    )


def _count_axes(item: Value) -> int:
    if isinstance(item.type, types.Array) and item.type.dtype is types.boolean:
        return item.type.ndim
    return isinstance(item.type, types.Integer | SliceType | types.Array)


def expand_index(array: ArrayValue, index: Value) -> list[Value]:
    """Its items, with whole slices for an ellipsis and for the axes that it omits."""
    b, rank = array.b, array.type.ndim
    items = as_items(index)
    for item in items:
        if not (_count_axes(item) or item.type == types.none or _is_ellipsis(item)):
            raise b.error(
                f"an array cannot be indexed with {item.type}",
                "use integers, slices, arrays, None and '...'; cast a float with int()",
                errors.TypingIndexError,
            )
    count = sum(map(_count_axes, items))
    gaps = [position for position, item in enumerate(items) if _is_ellipsis(item)]
    if count > rank:
        problem = f"too many indices: {count} for an array of {rank} dimensions"
        raise b.error(problem, kind=errors.TypingIndexError)
    if len(gaps) > 1:
        raise b.error("an index can have only one '...'", kind=errors.TypingIndexError)
    gap = gaps[0] if gaps else len(items)
    return [*items[:gap], *[WHOLE] * (rank - count), *items[gap + 1 :]]


def names_element(array: ArrayValue, index: Value) -> bool:
    items = as_items(index)
    return len(items) == array.type.ndim and all(
        isinstance(item.type, types.Integer) for item in items
    )


def wrap_index(b: Builder, index: Value, size: str, axis: int) -> str:
    """A negative index counts from the end."""
    given = Num(b, index)
    if given.type is types.uint64:
        # It would seem negative.
        given = given.minimum(types.int64.maxval)
    operands = f"{b.to_index(given.value)}, {size} dim {axis}"
    return b.op(
        f"kin.wrap_index {'' if b.options.boundscheck else 'unchecked '}{operands}"
    )


def get_position(array: ArrayValue, index: Value) -> list[str]:
    """For an index that `names_element`."""
    return [
        wrap_index(array.b, item, array.extent(axis), axis)
        for axis, item in enumerate(expand_index(array, index))
    ]


def _get_bound(b: Builder, bound: Value) -> Num | None:
    if bound.type == types.none:
        return None
    if not isinstance(bound.type, types.Integer):
        raise b.error(f"a slice's bounds and step must be integers, not {bound.type}")
    number = Num(b, bound)
    if number.type is types.uint64:
        number = number.minimum(types.int64.maxval)
    return number.to(types.int64)


def _trim(size: Num, start: Num | None, stop: Num | None) -> _Axis | None:
    """For the usual constant bounds. Slices of equal length then spell it alike."""
    b = size.b
    first, end = (bound.value.constant if bound else 0 for bound in (start, stop))
    if first is None or end is None or not 0 <= first < _FAR or abs(end) >= _FAR:
        return None
    count = (size - (first - min(end, 0))).maximum(0)
    if stop and end >= 0:
        count = count.minimum(max(end - first, 0))
    offset = b.to_index(size.minimum(first).value) if first else "0"
    return _Axis(
        offset, b.to_index(count.value), is_unit=bool(stop) and end == first + 1 > 0
    )


def _slice(array: ArrayValue, axis: int, item: Value) -> _Axis:
    """Clamps the bounds as Python does."""
    b = array.b
    start, stop, given_step = (_get_bound(b, bound) for bound in item.items)
    is_unit = given_step is None or given_step.value.constant == 1
    if start is None and stop is None and is_unit:
        return _Axis("0", array.extent(axis), is_whole=True)

    size, step = array.size(axis), integer(b, 1)
    if is_unit and (trimmed := _trim(size, start, stop)):
        return trimmed
    if given_step and not is_unit:
        # To MLIR, the least integer is the mark of a dynamic stride.
        step = given_step.maximum(-types.int64.maxval)
    if not is_unit:
        b.require(step.differs(0).ir, ValueError, "slice step cannot be zero")
    backwards = step < 0
    low, high = size.like(0).unless(backwards, -1), size.unless(backwards, size - 1)

    def clamp(bound: Num | None, default: Num) -> Num:
        if bound is None:
            return default
        return bound.unless(bound < 0, bound + size).maximum(low).minimum(high)

    first = clamp(start, low.unless(backwards, high))
    end = clamp(stop, high.unless(backwards, low))
    count = (end - first).unless(backwards, first - end).maximum(0)
    if not is_unit:
        count = count.apply("arith.ceildivui", abs(step))
    return _Axis(
        b.to_index(first.unless(count.equals(0), 0).value),
        b.to_index(count.value),
        "1" if is_unit else b.to_index(step.value),
    )


def _stays_contiguous(axes: list[_Axis]) -> bool:
    """From the slowest axis: integers, one slice of step 1, and then whole axes."""
    while axes and axes[0].size is None:
        axes = axes[1:]
    return not axes or (axes[0].step == "1" and all(a.is_whole for a in axes[1:]))


def _make_subview(array: ArrayValue, axes: list[_Axis]) -> ArrayValue:
    source = array.plain()
    if all(axis.is_whole for axis in axes):
        return source
    b, type = array.b, source.type
    fastest = {"C": len(axes) - 1, "F": 0}.get(type.layout)
    strides = [
        "1" if number == fastest and axis.step == "1" else "?"
        for number, axis in enumerate(axes)
        if axis.size is not None
    ]
    layout = f"strided<[{', '.join(strides)}], offset: ?>"
    taken = memref_type(type.dtype.ir, type.space, "?x" * len(strides), layout)
    operands = zip(*((a.offset, a.size or "1", a.step) for a in axes), strict=True)
    lists = " ".join(f"[{', '.join(each)}]" for each in operands)
    view = b.op(f"memref.subview {source.value.ir}{lists} : {type.ir} to {taken}")

    is_dense = fastest is not None and _stays_contiguous(
        axes[:: 1 if type.layout == "C" else -1]
    )
    result = type.copy(ndim=len(strides), layout=type.layout if is_dense else "A")
    kept = [number for number, axis in enumerate(axes) if axis.size is not None]
    return (
        source.view(view, result)
        .retype(taken, result)
        .with_axes(
            (kept.index(number) for number in source.order if number in kept),
            (kept.index(x) for x in kept if axes[x].is_unit or x in source.value.units),
        )
    )


def take_range(array: ArrayValue, axis: int, start: Num, count: Num) -> ArrayValue:
    """A slice that is known to fit."""
    axes = [_Axis("0", extent, is_whole=True) for extent in array.extents()]
    axes[axis] = _Axis(array.b.to_index(start.value), array.b.to_index(count.value))
    return _make_subview(array, axes)


def _add_axes(array: ArrayValue, is_new: list[bool]) -> ArrayValue:
    old = [axis for axis, new in enumerate(is_new) if not new]
    sizes = dict(zip(old, array.extents(), strict=True))
    shape = [sizes.get(axis, array.b.index(1)) for axis in range(len(is_new))]
    view = structured.broadcast(array, shape, old)
    wide = {x for axis, x in enumerate(old) if axis not in array.value.units}
    return view.with_axes(view.order, set(range(len(is_new))) - wide)


def get_view(array: ArrayValue, index: Value) -> ArrayValue:
    items = expand_index(array, index)
    old = [item for item in items if item.type != types.none]
    view = _make_subview(
        array,
        [
            _slice(array, axis, item)
            if isinstance(item.type, SliceType)
            else _Axis(wrap_index(array.b, item, array.extent(axis), axis))
            for axis, item in enumerate(old)
        ],
    )
    if len(old) == len(items):
        return view
    kept = [item for item in items if not isinstance(item.type, types.Integer)]
    return _add_axes(view, [item.type == types.none for item in kept])


@rules.function(operator.getitem)
def get_item(b: Builder, target: Value, index: Value) -> Value | None:
    if not isinstance(target.type, types.Array) or is_advanced(index):
        return None
    array = ArrayValue(b, target)
    if names_element(array, index):
        return array.load(get_position(array, index))
    return get_view(array, index).value


def _fill_bound(b: Builder, bound: Value, default: Callable[[], Num]) -> Value:
    """For an optional bound, `default` gives an integer that means what None does."""
    if not isinstance(bound.type, types.Optional):
        return bound
    is_present, held = bound.items
    given = _get_bound(b, held)
    assert given is not None
    return default().unless(Num(b, is_present), given).value


@rules.function(slice)
def make_slice(b: Builder, first: Value, *rest: Value) -> Value | None:
    bounds = (first, *rest, NONE)[:3] if rest else (NONE, first, NONE)
    if len(rest) > 2:
        return None
    start, stop, step = bounds
    step = _fill_bound(b, step, lambda: integer(b, 1))

    def far_end(sign: int) -> Num:
        """Beyond the last element that the step reaches, or for -1 before the first."""
        far = integer(b, sign * _FAR)
        return far.unless((_get_bound(b, step) or integer(b, 1)) < 0, -sign * _FAR)

    start = _fill_bound(b, start, lambda: far_end(-1))
    stop = _fill_bound(b, stop, lambda: far_end(1))
    return Value(SliceType(), items=(start, stop, step))


@rules.frozen(slice)
def freeze_slice(b: Builder, given: slice) -> Value:
    bounds = map(b.freeze, (given.start, given.stop, given.step))
    return Value(SliceType(), items=tuple(bounds))


@rules.iteration(types.Array)
def iterate(b: Builder, target: Value) -> Iteration:
    array = ArrayValue(b, target)
    if array.type.ndim == 0:
        raise b.error("cannot iterate over an array of no dimensions")

    def get_row(position: str) -> Value:
        row = b.from_index(position)
        return b.call(operator.getitem, target, row)

    return Iteration(array.extent(0), get_row)
