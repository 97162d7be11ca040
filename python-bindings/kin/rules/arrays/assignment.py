"""Stores into elements and slices, as NumPy makes them."""

import operator
from collections.abc import Callable
from dataclasses import replace

from kin import errors, types
from kin.frontend.calls.outlining import call_outlined
from kin.frontend.definitions import rules
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import NONE, Value, leaves
from kin.mlir import hardware
from kin.rules.arrays import tuple_assignment
from kin.rules.arrays.arrays import ArrayValue, integer, memref_type
from kin.rules.arrays.indexing import get_position, get_view, names_element
from kin.rules.scalars.num import Num
from kin.rules.scalars.promotion import convert
from kin.rules.scalars.python_numbers import adapt, python_class, to_python_int

#: Puts a value at a position of the target.
_Store = Callable[[Value, list[str]], None]


def _check_dtype(b: Builder, source: types.Type, target: ArrayValue) -> None:
    dtype = target.type.dtype
    if not isinstance(source, types.Scalar):
        raise b.error(f"cannot store {source} in an element of {target.type}")
    if isinstance(source, types.Complex) and dtype.numpy.kind not in "bc":
        raise b.error(f"cannot store {source} as {dtype}", hint="take its .real")


def as_element(array: ArrayValue, value: Value) -> Value:
    """NumPy's numbers are cast, and Python's must fit, except in a kernel."""
    b, dtype = array.b, array.type.dtype
    _check_dtype(b, value.type, array)
    if value.weak and not isinstance(value.constant, float):
        return convert(b, value, dtype).value
    if b.options.kernel:
        return b.cast(value, dtype)
    # It would have to pass through an int64, which not every uint64 fits.
    if python_class(value) is float and dtype in types.integers - {types.uint64}:
        whole = to_python_int(Num(b, value)).value
        value = replace(whole, origin=origins.PYTHON, weak=False)
    return adapt(b, value, dtype)


def _fill(b: Builder, to: Value, element: Value) -> None:
    target = ArrayValue(b, to)
    target.for_each(lambda position: target.store(element, position))


def fill(array: ArrayValue, value: Value) -> None:
    call_outlined(array.b, _fill, array.value, as_element(array, value))


def check_source(target: ArrayValue, source: ArrayValue) -> None:
    """The source's extra axes, and any that the target does not match, have size 1."""
    b, extra = target.b, source.type.ndim - target.type.ndim
    _check_dtype(b, source.type.dtype, target)
    for axis, size in enumerate(source.sizes()):
        wanted = target.size(axis - extra) if axis >= extra else integer(b, 1)
        b.check(
            (size.equals(wanted) | size.equals(1)).ir,
            "shape",
            "cannot assign an axis of size {0} to one of size {1}",
            b.to_index(size.value),
            b.to_index(wanted.value),
        )


def _broadcast(
    target: ArrayValue,
    source: ArrayValue,
    store: _Store,
    backwards: Num | None = None,
) -> None:
    """They must not overlap, unless the order allows for that."""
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
        store(element, [b.to_index(each.value) for each in here])

    target.for_each(copy_element)


def _get_span(array: ArrayValue) -> tuple[Num, Num]:
    """The addresses from its lowest byte to just after its highest."""
    b, layout, width = array.b, array.layout(), array.type.dtype.numpy.itemsize
    origin = b.op(f"memref.extract_aligned_pointer_as_index {array.typed} -> index")
    low = layout.offset * width + Num(b, b.from_index(origin, nonnegative=False))
    high = low + width
    for size, stride in zip(layout.sizes, layout.strides, strict=True):
        reach = (size - 1).maximum(0) * stride * width
        low, high = low + reach.minimum(0), high + reach.maximum(0)
    return low, high


def _compare_spans(target: ArrayValue, source: ArrayValue) -> tuple[Num, Num]:
    """Whether they overlap, and whether the target starts above the source."""
    (low, high), (other_low, other_high) = _get_span(target), _get_span(source)
    return (low < other_high) & (other_low < high), low > other_low


def copy_elements(b: Builder, to: Value, source: Value) -> None:
    """They have one shape, and do not overlap."""
    target = ArrayValue(b, to)
    target.for_each(lambda at: target.store(ArrayValue(b, source).load(at), at))


def _broadcast_with_heap(target: ArrayValue, source: ArrayValue, store: _Store) -> None:
    b, (overlap, _) = target.b, _compare_spans(target, source)

    def through_copy() -> Value:
        type = source.type.copy(layout="C")
        dense = memref_type(type.dtype.ir, "", "?x" * type.ndim)
        block = b.op(f"memref.alloc({', '.join(source.extents())}) : {dense}")
        copy = ArrayValue(b, Value(type, (block,))).retype(dense, type)
        call_outlined(b, copy_elements, copy.value, source.value, is_cold=True)
        _broadcast(target, copy, store)
        b.emit(f"memref.dealloc {block} : {dense}")
        return NONE

    def directly() -> Value:
        _broadcast(target, source, store)
        return NONE

    b.branch(overlap.ir, through_copy, directly)


def _broadcast_in_place(target: ArrayValue, source: ArrayValue, store: _Store) -> Value:
    """Returns false, and stores nothing, if it would need a copy of `source`."""
    b, (overlap, is_above) = target.b, _compare_spans(target, source)
    is_single = overlap.like(True)
    for size in source.sizes():
        is_single &= size.equals(1)
    is_safe, backwards = is_single | ~overlap, None
    if (
        target.type.ndim == source.type.ndim == 1
        and target.type.dtype is source.type.dtype
    ):
        (stride,), (other,) = target.layout().strides, source.layout().strides
        is_safe |= stride.equals(other)
        backwards = is_above ^ (stride < 0)
    single = b.branch(
        is_single.ir,
        lambda: source.load([b.index(0)] * source.type.ndim),
        lambda: b.literal(0, source.type.dtype),
    )

    def store_original(element: Value, position: list[str]) -> None:
        store(Num(b, element).unless(is_single, Num(b, single)).value, position)

    def store_all() -> Value:
        _broadcast(target, source, store_original, backwards)
        return NONE

    b.branch(is_safe.ir, store_all, lambda: NONE)
    return is_safe.value


def try_broadcast(target: ArrayValue, source: ArrayValue, store: _Store) -> Value:
    """Returns whether it was done, or `NONE` if it always is."""
    options = target.b.options
    if target.type.space != source.type.space:
        _broadcast(target, source, store)
    elif options.kernel or hardware.lookup(options.hardware).driver:
        return _broadcast_in_place(target, source, store)
    else:
        _broadcast_with_heap(target, source, store)
    return NONE


def require_done(b: Builder, is_done: Value) -> None:
    if is_done.type != types.none:
        message = (
            "in a kernel or on a device, a slice can be assigned from one that it "
            "overlaps only if that is one element, or both have one axis, one dtype "
            "and the same step"
        )
        b.require(is_done.ir, errors.ShapeError, message)


def _copy(b: Builder, to: Value, value: Value) -> Value:
    target = ArrayValue(b, to)
    return try_broadcast(target, ArrayValue(b, value), target.store)


def assign(target: ArrayValue, value: Value) -> None:
    """`target[...] = value`."""
    b = target.b
    if isinstance(value.type, types.Tuple):
        shape = tuple_assignment.get_shape(b, value)
        elements = [as_element(target, leaf) for leaf in leaves(value)]
        tuple_assignment.broadcast(target, shape, elements)
    elif not isinstance(value.type, types.Array):
        fill(target, value)
    else:
        check_source(target, ArrayValue(b, value))
        require_done(b, call_outlined(b, _copy, target.value, value))


def get_writable(b: Builder, target: Value) -> ArrayValue:
    array = ArrayValue(b, target)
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
        return NONE
    view, shape = get_view(array, index), tuple_assignment.get_shape(b, value)
    if len(shape) > view.type.ndim:
        raise b.error(f"cannot assign a tuple of shape {shape} to {view.type}")
    assign(view, value)
    return NONE
