"""Stores into elements and slices, as NumPy makes them."""

import operator
from collections.abc import Callable

from kin import types
from kin.frontend import rules
from kin.frontend.builder import Builder
from kin.frontend.values import NONE, Value
from kin.library.arrays import Array, integer, memref_type
from kin.library.indexing import get_position, get_view, names_element
from kin.library.num import Num
from kin.library.promotion import convert

#: Puts a value at a position of the target.
_Store = Callable[[Value, list[str]], None]


def _check_dtype(b: Builder, source: types.Type, target: Array) -> None:
    dtype = target.type.dtype
    if not isinstance(source, types.Scalar):
        raise b.error(f"cannot store {source} in an element of {target.type}")
    if isinstance(source, types.Complex) and dtype.numpy.kind not in "bc":
        raise b.error(f"cannot store {source} as {dtype}", hint="take its .real")


def as_element(array: Array, value: Value) -> Value:
    _check_dtype(array.b, value.type, array)
    if isinstance(value.constant, float):
        return array.b.cast(value, array.type.dtype)
    return convert(array.b, value, array.type.dtype).value


def fill(array: Array, value: Value) -> None:
    element = as_element(array, value)
    array.for_each(lambda position: array.store(element, position))


def _check_shapes(target: Array, source: Array) -> None:
    """The source's extra axes, and any that the target does not match, have size 1."""
    b, extra = target.b, source.type.ndim - target.type.ndim
    for axis, size in enumerate(source.sizes()):
        wanted = target.size(axis - extra) if axis >= extra else integer(b, 1)
        b.check(
            (size.equals(wanted) | size.equals(1)).ir,
            "shape",
            "cannot assign an axis of size {0} to one of size {1}",
            b.to_index(size.value),
            b.to_index(wanted.value),
        )


def copy(
    target: Array,
    source: Array,
    store: _Store | None = None,
    backwards: Num | None = None,
) -> None:
    """Broadcasts `source`. They must not overlap, unless the order allows for that."""
    b, extra = target.b, source.type.ndim - target.type.ndim
    is_repeated = [size.equals(1) for size in source.sizes()]
    sizes = target.sizes()

    def copy_element(position: list[str]) -> None:
        here = [Num(b, b.from_index(each, nonnegative=True)) for each in position]
        if backwards is not None:
            here = [
                i.unless(backwards, n - i - 1) for i, n in zip(here, sizes, strict=True)
            ]
        there = [
            here[axis - extra].unless(repeats, 0) if axis >= extra else integer(b, 0)
            for axis, repeats in enumerate(is_repeated)
        ]
        element = source.load([b.to_index(each.value) for each in there])
        (store or target.store)(element, [b.to_index(each.value) for each in here])

    target.for_each(copy_element)


def _get_span(array: Array) -> tuple[Num, Num]:
    """The addresses from its lowest byte to just after its highest."""
    b, layout, width = array.b, array.layout(), array.type.dtype.numpy.itemsize
    origin = b.op(f"memref.extract_aligned_pointer_as_index {array.typed} -> index")
    low = layout.offset * width + Num(b, b.from_index(origin, nonnegative=False))
    high = low + width
    for size, stride in zip(layout.sizes, layout.strides, strict=True):
        reach = (size - 1).maximum(0) * stride * width
        low, high = low + reach.minimum(0), high + reach.maximum(0)
    return low, high


def _copy_through_heap(target: Array, source: Array, store: _Store) -> Value:
    b, type = target.b, source.type.copy(layout="C", readonly=False)
    dense = memref_type(type.dtype.ir, "", "?x" * type.ndim)
    extents = ", ".join(source.extent(axis) for axis in range(type.ndim))
    block = b.op(f"memref.alloc({extents}) : {dense}")
    between = Array(b, Value(type, (block,))).retype(dense, type)
    copy(between, source)
    copy(target, between, store)
    b.emit(f"memref.dealloc {block} : {dense}")
    return NONE


def _copy_in_kernel(
    target: Array, source: Array, store: _Store, overlap: Num, is_above: Num
) -> None:
    """With no heap, only a shift along one axis can be done in place."""
    b, is_shift, backwards = target.b, overlap.like(False), None
    if (
        target.type.ndim == source.type.ndim == 1
        and target.type.dtype is source.type.dtype
    ):
        (stride,), (other,) = target.layout().strides, source.layout().strides
        is_shift = stride.equals(other) | source.size(0).equals(1)
        backwards = is_above ^ (stride < 0)
    message = (
        "in a kernel, a slice can be assigned from one that it overlaps "
        "only if both have one axis and the same step"
    )
    b.require((is_shift | ~overlap).ir, ValueError, message)
    copy(target, source, store, backwards)


def assign_array(target: Array, source: Array, store: _Store) -> None:
    b = target.b
    _check_dtype(b, source.type.dtype, target)
    _check_shapes(target, source)
    if target.type.space != source.type.space:
        copy(target, source, store)
        return
    (low, high), (other_low, other_high) = _get_span(target), _get_span(source)
    overlap = (low < other_high) & (other_low < high)
    if b.options.kernel:
        _copy_in_kernel(target, source, store, overlap, low > other_low)
        return

    def copy_directly() -> Value:
        copy(target, source, store)
        return NONE

    b.branch(
        overlap.ir, lambda: _copy_through_heap(target, source, store), copy_directly
    )


def _assign_tuple(target: Array, items: tuple[Value, ...]) -> None:
    b = target.b
    if target.type.ndim != 1:
        raise b.error(f"a tuple can be assigned to one axis, not to {target.type}")
    message = f"cannot assign {len(items)} values to an axis of size {{0}}"
    b.check(target.size(0).equals(len(items)).ir, "shape", message, target.extent(0))
    for position, item in enumerate(items):
        target.store(as_element(target, item), [b.index(position)])


def get_writable(b: Builder, target: Value) -> Array:
    array = Array(b, target)
    if array.type.readonly:
        raise b.error(
            "cannot assign to a read-only array",
            hint="pass a writable one; a global array is frozen when compiling",
        )
    return array


@rules.function(operator.setitem)
def set_item(b: Builder, target: Value, index: Value, value: Value) -> Value | None:
    if not isinstance(target.type, types.Array):
        return None
    array = get_writable(b, target)
    if names_element(array, index):
        array.store(as_element(array, value), get_position(array, index))
    elif isinstance(value.type, types.Array):
        view = get_view(array, index)
        assign_array(view, Array(b, value), view.store)
    elif isinstance(value.type, types.Tuple):
        _assign_tuple(get_view(array, index), value.items)
    else:
        fill(get_view(array, index), value)
    return NONE
