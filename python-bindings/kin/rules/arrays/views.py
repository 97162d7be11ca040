"""Views that give an array's elements another shape."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import accumulate

import numpy as np

from kin import errors, types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value, make_tuple
from kin.rules.arrays import orders, structured
from kin.rules.arrays.arrays import ArrayValue, Layout, integer, lay_out
from kin.rules.arrays.axes import list_axes
from kin.rules.arrays.creation import copy_in_order, get_extents, get_sizes, to_array
from kin.rules.arrays.indexing import WHOLE, get_view
from kin.rules.scalars.num import Num


def _multiply(b: Builder, sizes: Sequence[Num]) -> Num:
    return reduce(operator.mul, sizes, integer(b, 1))


def _list_dense_strides(b: Builder, sizes: Sequence[Num]) -> list[Num]:
    return list(accumulate(sizes[::-1], operator.mul, initial=integer(b, 1)))[-2::-1]


def _fit_shape(array: ArrayValue, shape: Value) -> list[Num]:
    """The sizes of `shape`, of which one that is negative takes what is left."""
    b, count = array.b, _multiply(array.b, array.sizes())
    sizes = get_sizes(b, shape)
    known, unknowns = integer(b, 1), integer(b, 0)
    fits = Num(b, b.boolean(True))
    for size in sizes:
        factor = size.unless(size < 0, 1)
        unknowns += (size < 0).to(types.int64)
        _, high = b.ops(2, f"arith.mului_extended {known.ir}, {factor.ir} : i64")
        fits &= Num(b, Value(types.int64, (high,))).equals(0)
        known *= factor
    b.check((unknowns <= 1).ir, "shape", "can only specify one unknown dimension")

    is_open = unknowns.equals(1)
    if any(size.value.constant is None or size.value.constant < 0 for size in sizes):
        rest = count.apply("arith.divui", known.unless(known.equals(0), 1))
        sizes = [
            size if size.is_nonnegative else size.unless(size < 0, rest)
            for size in sizes
        ]
    fits &= _multiply(b, sizes).equals(count) & ~(is_open & known.equals(0))
    message = "cannot reshape an array of size {0} into this shape"
    b.check(fits.ir, "shape", message, count.ir, ir="i64")
    return sizes


def _find_strides(old: Layout, sizes: Sequence[Num]) -> tuple[list[Num], Num]:
    """The strides that give the same elements `sizes`, and whether there are any.

    The old axes form runs, in each of which the elements are evenly spaced. No new axis
    may reach across the start of a run.
    """
    b = old.offset.b
    steps = _list_dense_strides(b, sizes)
    strides, exists = [integer(b, 1)] * len(sizes), Num(b, b.boolean(True))
    count, expected = integer(b, 1), integer(b, 0)
    for size, stride in zip(old.sizes[::-1], old.strides[::-1], strict=True):
        begins = (size > 1) & (count.equals(1) | stride.differs(expected))
        ends = [step.equals(count) for step in steps]
        exists &= reduce(operator.or_, ends, ~begins)
        divisor = count.unless(count.equals(0), 1)
        strides = [
            own.unless(
                begins & (step >= count), step.apply("arith.divui", divisor) * stride
            )
            for own, step in zip(strides, steps, strict=True)
        ]
        expected = expected.unless(size > 1, stride * size)
        count *= size
    return strides, exists | count.equals(0)


def _view_dense(array: ArrayValue, sizes: Sequence[Num]) -> ArrayValue:
    b, type = array.b, array.type.copy(ndim=len(sizes), layout="C")
    layout = replace(
        array.layout(), sizes=[*sizes], strides=_list_dense_strides(b, sizes)
    )
    units = [axis for axis, size in enumerate(sizes) if size.value.constant == 1]
    return lay_out(array, layout, type).with_axes((), units)


def _copy_dense(array: ArrayValue) -> ArrayValue:
    return copy_in_order(array, range(array.type.ndim))


def _reshape(array: ArrayValue, sizes: Sequence[Num], *, may_copy: bool) -> ArrayValue:
    b = array.b
    if array.type.layout == "C" or not sizes:
        return _view_dense(array, sizes)
    old, type = array.layout(), array.type.copy(ndim=len(sizes), layout="A")
    strides, exists = _find_strides(old, sizes)
    view = lay_out(array, replace(old, sizes=[*sizes], strides=strides), type).value
    if not may_copy:
        b.require(exists.ir, AttributeError, "this shape needs a copy; use reshape")
    elif array.type.ndim > 1:
        view = b.branch(
            exists.ir,
            lambda: view,
            lambda: _view_dense(_copy_dense(array), sizes).value,
        )
    units = [axis for axis, size in enumerate(sizes) if size.value.constant == 1]
    return ArrayValue(b, view).with_axes((), units)


def _is_fortran(array: ArrayValue, order: Value | None) -> bool:
    if order and order.constant == "K":
        raise array.b.unsupported("order='K' here", "use 'C' or 'F'")
    return orders.read_order(array.b, order, "C", 2, array) == [1, 0]


def _reverse(array: ArrayValue) -> ArrayValue:
    return orders.permute(array, range(array.type.ndim)[::-1])


@rules.function(np.reshape)
def reshape(b: Builder, a: Value, shape: Value, order: Value | None = None) -> Value:
    array = to_array(b, a).plain()
    sizes = _fit_shape(array, shape)
    if _is_fortran(array, order):
        return _reverse(_reshape(_reverse(array), sizes[::-1], may_copy=True)).value
    return _reshape(array, sizes, may_copy=True).value


def _gather_arguments(b: Builder, given: Sequence[Value]) -> Value:
    """A method takes a tuple, or its items."""
    return given[0] if len(given) == 1 else make_tuple(given)


@rules.method(types.Array, "reshape")
def reshape_method(
    b: Builder, a: Value, *shape: Value, order: Value | None = None
) -> Value:
    return reshape(b, a, _gather_arguments(b, shape), order)


@rules.setter(types.Array, "shape")
def set_shape(b: Builder, a: Value, shape: Value) -> Value:
    array = ArrayValue(b, a).plain()
    return _reshape(array, _fit_shape(array, shape), may_copy=False).value


def is_dense(array: ArrayValue) -> Num:
    """Whether it is contiguous in C's order."""
    b, layout = array.b, array.layout()
    dense = _list_dense_strides(b, layout.sizes)
    fits = (
        size.equals(1) | stride.equals(wanted)
        for size, stride, wanted in zip(
            layout.sizes, layout.strides, dense, strict=True
        )
    )
    is_empty = _multiply(b, layout.sizes).equals(0)
    return reduce(operator.and_, fits, Num(b, b.boolean(True))) | is_empty


@rules.primitive
def contiguous(b: Builder, a: Value) -> Value:
    """`a` if it is contiguous in C's order, and otherwise such a copy."""
    array = ArrayValue(b, a).plain()
    if array.type.layout == "C":
        return array.value
    return b.branch(
        is_dense(array).ir,
        lambda: _view_dense(array, array.sizes()).value,
        lambda: _copy_dense(array).value,
    )


@rules.function(np.ravel)
@rules.method(types.Array, "ravel")
def ravel(b: Builder, a: Value, order: Value | None = None) -> Value:
    array = to_array(b, a)
    array = orders.permute(
        array, orders.read_order(b, order, "C", array.type.ndim, array)
    )
    dense = ArrayValue(b, contiguous(b, array.value))
    if dense.type.ndim == 1:
        return dense.value
    return _view_dense(dense, [_multiply(b, dense.sizes())]).value


@rules.method(types.Array, "flatten")
def flatten(b: Builder, a: Value, order: Value | None = None) -> Value:
    array = ArrayValue(b, a)
    axes = orders.read_order(b, order, "C", array.type.ndim, array)
    return ravel(b, _copy_dense(orders.permute(array, axes)).value)


@rules.attribute(types.Array, "T")
@rules.function(np.transpose, np.permute_dims)
def transpose(b: Builder, a: Value, axes: Value | None = None) -> Value:
    array = to_array(b, a)
    if axes is None or axes.type == types.none:
        return _reverse(array).value
    listed = list_axes(b, axes, array.type.ndim)
    if len(listed) != array.type.ndim:
        raise b.error("axes don't match array", kind=errors.TypingValueError)
    return orders.permute(array, listed).value


@rules.method(types.Array, "transpose")
def transpose_method(b: Builder, a: Value, *axes: Value) -> Value:
    return transpose(b, a, _gather_arguments(b, axes) if axes else None)


@rules.function(np.squeeze)
@rules.method(types.Array, "squeeze")
def squeeze(b: Builder, a: Value, axis: Value | None = None) -> Value:
    """The result's rank must not depend on the run, so other axes must not be 1."""
    array, rank = to_array(b, a), to_array(b, a).type.ndim
    is_named = axis is not None and axis.type != types.none
    dropped = list_axes(b, axis, rank) if axis and is_named else sorted(a.units)
    if rank and not (is_named or dropped):
        hint = "name them with axis="
        raise b.error("cannot tell when compiling which axes have the size 1", hint)
    for number, size in enumerate(array.sizes()):
        if number in dropped:
            problem = "cannot squeeze out an axis whose size is not 1"
            b.check(size.equals(1).ir, "shape", problem)
        elif not is_named:
            problem = f"axis {number} turns out to have the size 1; give squeeze axis="
            b.check(size.differs(1).ir, "shape", problem)
    index = (b.freeze(0) if number in dropped else WHOLE for number in range(rank))
    return get_view(array, make_tuple(index)).value


@rules.function(np.broadcast_to)
def broadcast_to(b: Builder, array: Value, shape: Value) -> Value:
    source, sizes = to_array(b, array), get_extents(b, shape)
    if len(sizes) < source.type.ndim:
        problem = f"cannot broadcast {source.type} to {len(sizes)} dimensions"
        raise b.error(problem, kind=errors.TypingValueError)
    for own, wanted in zip(source.sizes()[::-1], sizes[::-1], strict=False):
        fits = own.equals(1) | own.equals(Num(b, b.from_index(wanted)))
        problem = "cannot broadcast an axis of size {0} to the size {1}"
        b.check(fits.ir, "shape", problem, b.to_index(own.value), wanted)
    return b.call(read_only, structured.broadcast(source, sizes).value)


@rules.function(np.broadcast_shapes)
def broadcast_shapes(b: Builder, *shapes: Value) -> Value:
    sizes = structured.broadcast_shapes(b, (get_extents(b, each) for each in shapes))
    return make_tuple(map(b.from_index, sizes))


@rules.primitive
def read_only(b: Builder, a: Value) -> Value:
    return replace(a, type=ArrayValue(b, a).type.copy(readonly=True))


@rules.primitive
def strided(b: Builder, a: Value, shape: Value, strides: Value) -> Value:
    """A view from the first element of `a`. Its strides are in bytes."""
    array = ArrayValue(b, a).plain()
    shift = array.type.dtype.numpy.itemsize.bit_length() - 1
    layout = replace(
        array.layout(),
        sizes=get_sizes(b, shape),
        strides=[stride >> shift for stride in get_sizes(b, strides)],
    )
    type = array.type.copy(ndim=len(layout.sizes), layout="A")
    return lay_out(array, layout, type).value
