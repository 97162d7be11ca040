"""The attributes of arrays, and the views that they give."""

import functools
import operator
from dataclasses import replace

import numpy as np

from kin import errors, types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value, make_constant, make_tuple
from kin.rules.arrays.arrays import ArrayValue, Layout, integer, lay_out, memref_type
from kin.rules.scalars.conversions import as_dtype
from kin.rules.scalars.num import Num


@rules.attribute(types.Array, "shape")
def shape(b: Builder, array: Value) -> Value:
    return make_tuple(size.value for size in ArrayValue(b, array).sizes())


@rules.attribute(types.Array, "size")
def size(b: Builder, array: Value) -> Value:
    sizes = ArrayValue(b, array).sizes() or [integer(b, 1)]
    return functools.reduce(operator.mul, sizes).value


@rules.attribute(types.Array, "ndim")
def ndim(b: Builder, array: Value) -> Value:
    return b.freeze(ArrayValue(b, array).type.ndim)


@rules.attribute(types.Array, "dtype")
def dtype(b: Builder, array: Value) -> Value:
    return make_constant(ArrayValue(b, array).type.dtype.numpy)


@rules.attribute(types.Array, "itemsize")
def itemsize(b: Builder, array: Value) -> Value:
    return b.freeze(ArrayValue(b, array).type.dtype.numpy.itemsize)


@rules.attribute(types.Array, "strides")
def strides(b: Builder, value: Value) -> Value:
    array = ArrayValue(b, value)
    width = array.type.dtype.numpy.itemsize
    return make_tuple((stride * width).value for stride in array.layout().strides)


@rules.function(len)
def length(b: Builder, array: Value) -> Value | None:
    if not isinstance(array.type, types.Array):
        return None
    if array.type.ndim == 0:
        raise b.error("an array of no dimensions has no len()")
    return ArrayValue(b, array).size(0).value


@rules.attribute(types.Array, "nbytes")
def nbytes(b: Builder, array: Value) -> Value:
    return b.call(operator.mul, size(b, array), itemsize(b, array))


def _rebase(array: ArrayValue, layout: Layout, element: types.Scalar) -> str:
    """A memref of rank 0 and another element type, at the array's first element."""
    b, space = array.b, array.type.space
    one_byte, all_bytes = memref_type("i8", space), memref_type("i8", space, "?x")
    # No op changes an element type, but these two have the same descriptor.
    old = memref_type(array.type.dtype.ir, space)
    start = layout.base
    if old != one_byte:
        start = b.op(
            f"builtin.unrealized_conversion_cast {start} : {old} to {one_byte}"
        )
    shift = b.to_index((layout.offset * array.type.dtype.numpy.itemsize).value)
    flat = b.op(
        f"memref.reinterpret_cast {start} to offset: [0], sizes: [{shift}],"
        f" strides: [1] : {one_byte} to {all_bytes}"
    )
    new = memref_type(element.ir, space)
    return b.op(f"memref.view {flat}[{shift}][] : {all_bytes} to {new}")


def _rescale(number: Num, old: int, new: int, problem: str) -> Num:
    """A count of elements of `old` bytes, as one of elements of `new` bytes."""
    if old >= new:
        return number * (old // new)
    factor = new // old
    number.b.require((number & factor - 1).equals(0).ir, errors.ShapeError, problem)
    return number >> factor.bit_length() - 1


@rules.method(types.Array, "view")
def view(b: Builder, value: Value, dtype: Value | None = None) -> Value:
    array = ArrayValue(b, value).plain()
    element = array.type.dtype if dtype is None else as_dtype(b, dtype)
    type = array.type.copy(dtype=element)
    if type.ir == array.type.ir:
        return array.view(array.value.ir, type).value

    layout = array.layout()
    old, new = array.type.dtype.numpy.itemsize, element.numpy.itemsize
    if old != new:
        if type.ndim == 0:
            raise b.error("an array of no dimensions has no view of another itemsize")
        *outer, last = layout.sizes
        is_contiguous = layout.strides[-1].equals(1) | (last <= 1)
        b.require(
            is_contiguous.ir,
            errors.ShapeError,
            "to view a dtype of another size, the last axis must be contiguous",
        )
        problem = "a larger itemsize must divide the bytes of the last axis and strides"
        steps = [
            _rescale(stride.unless(extent <= 1, 0), old, new, problem)
            for stride, extent in zip(layout.strides, outer, strict=False)
        ]
        sizes = [*outer, _rescale(last, old, new, problem)]
        layout = replace(layout, sizes=sizes, strides=[*steps, integer(b, 1)])
        type = type.copy(layout="C" if type.layout == "C" or type.ndim == 1 else "A")
    moved = replace(layout, base=_rebase(array, layout, element), offset=integer(b, 0))
    return lay_out(array, moved, type).value


def _get_part(number: int, b: Builder, value: Value) -> Value | None:
    """The real or the imaginary parts, as a view if there are both."""
    if not isinstance(value.type, types.Array):
        return None
    array, whole = ArrayValue(b, value).plain(), value.type.dtype
    if not isinstance(whole, types.Complex):
        zeros = b.call(np.zeros_like, value) if number else None
        return (
            replace(zeros, type=ArrayValue(b, zeros).type.copy(readonly=True))
            if zeros
            else value
        )
    old, part = array.layout(), whole.underlying_float
    strides = [stride * 2 for stride in old.strides]
    layout = Layout(_rebase(array, old, part), integer(b, number), old.sizes, strides)
    parts = lay_out(array, layout, array.type.copy(dtype=part, layout="A"))
    return parts.with_axes(array.order, value.units).value


for _number, _name in enumerate(("real", "imag")):
    rules.attribute(types.Array, _name)(functools.partial(_get_part, _number))
    rules.function(getattr(np, _name))(functools.partial(_get_part, _number))


def _as_function(rule: rules.Rule, b: Builder, a: Value) -> Value | None:
    return rule(b, a) if isinstance(a.type, types.Array) else None


for _rule in (shape, size, ndim):
    rules.function(getattr(np, _rule.__name__))(functools.partial(_as_function, _rule))
