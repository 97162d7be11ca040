"""New arrays: empty, filled, copied, and joined from others."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from kin import errors, types
from kin.frontend.definitions import rules
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import (
    NONE,
    RangeType,
    Value,
    as_items,
    leaves,
    make_tuple,
    with_origin,
)
from kin.rules.arrays import orders, structured, tuple_assignment
from kin.rules.arrays.arrays import ArrayValue, integer, is_array
from kin.rules.arrays.assignment import assign, get_writable
from kin.rules.arrays.axes import get_flag, with_axis
from kin.rules.arrays.indexing import take_range
from kin.rules.objects.lists import is_list
from kin.rules.scalars.conversions import as_dtype
from kin.rules.scalars.num import Num


def get_sizes(b: Builder, shape: Value) -> list[Num]:
    sizes = as_items(shape)
    if not all(isinstance(size.type, types.Integer) for size in sizes):
        raise b.error(f"a shape is an integer or a tuple of integers, not {shape.type}")
    return [Num(b, b.cast(size, types.int64)) for size in sizes]


def get_extents(b: Builder, shape: Value) -> list[str]:
    """Its sizes, which must not be negative."""
    sizes = get_sizes(b, shape)
    extents = [b.to_index(size.value) for size in sizes]
    for size, extent in zip(sizes, extents, strict=True):
        if not size.is_nonnegative:
            problem = "an array cannot have the negative size {0}"
            b.check((size >= 0).ir, "shape", problem, extent)
    return extents


def _is_given(value: Value | None) -> bool:
    return value is not None and value.type != types.none


def _choose_dtype(
    b: Builder, dtype: Value | None, default: types.Scalar
) -> types.Scalar:
    return as_dtype(b, dtype) if dtype and _is_given(dtype) else default


# Empty and filled


@rules.function(np.empty, np.ndarray)
def empty(
    b: Builder, shape: Value, dtype: Value | None = None, order: Value | None = None
) -> Value:
    element, sizes = _choose_dtype(b, dtype, types.float64), get_extents(b, shape)
    axes = orders.read_order(b, order, "C", len(sizes), None)
    return orders.allocate(b, element, sizes, axes).value


@rules.function(np.empty_like)
def empty_like(
    b: Builder,
    prototype: Value,
    dtype: Value | None = None,
    order: Value | None = None,
    *,
    shape: Value | None = None,
) -> Value:
    like = to_array(b, prototype)
    sizes = get_extents(b, shape) if shape and _is_given(shape) else like.extents()
    axes = orders.read_order(b, order, "K", len(sizes), like)
    units = () if _is_given(shape) else like.value.units
    element = _choose_dtype(b, dtype, like.type.dtype)
    return orders.allocate(b, element, sizes, axes, units).value


def _filled(b: Builder, array: Value, value: Value) -> Value:
    assign(ArrayValue(b, array), value)
    return array


@rules.function(np.full)
def full(
    b: Builder,
    shape: Value,
    fill_value: Value,
    dtype: Value | None = None,
    order: Value | None = None,
) -> Value:
    if not _is_given(dtype):
        dtype = b.freeze(_get_dtype(b, fill_value))
    return _filled(b, empty(b, shape, dtype, order), fill_value)


@rules.function(np.full_like)
def full_like(
    b: Builder,
    a: Value,
    fill_value: Value,
    dtype: Value | None = None,
    order: Value | None = None,
    *,
    shape: Value | None = None,
) -> Value:
    return _filled(b, empty_like(b, a, dtype, order, shape=shape), fill_value)


def _register_constant(name: str, number: int) -> None:
    @rules.function(getattr(np, name))
    def of_shape(
        b: Builder, shape: Value, dtype: Value | None = None, order: Value | None = None
    ) -> Value:
        return _filled(b, empty(b, shape, dtype, order), b.freeze(number))

    @rules.function(getattr(np, f"{name}_like"))
    def like(
        b: Builder,
        a: Value,
        dtype: Value | None = None,
        order: Value | None = None,
        *,
        shape: Value | None = None,
    ) -> Value:
        return full_like(b, a, b.freeze(number), dtype, order, shape=shape)


_register_constant("zeros", 0)
_register_constant("ones", 1)


@rules.method(types.Array, "fill")
def fill(b: Builder, a: Value, value: Value) -> Value | None:
    if not isinstance(value.type, types.Scalar):
        return None
    assign(get_writable(b, a), value)
    return NONE


# Copies


def copy_in_order(array: ArrayValue, order: Sequence[int]) -> ArrayValue:
    b, source = array.b, array.plain()
    result = orders.allocate(
        b, source.type.dtype, source.extents(), order, array.value.units
    )
    assign(result, source.value)
    return result


def cast_element(b: Builder, number: Value, dtype: types.Scalar) -> Value:
    """As `astype` does, which drops an imaginary part."""
    if number.type in types.complexes and dtype.numpy.kind not in "bc":
        number = Num(b, number).real.value
    return b.cast(replace(number, weak=False, wrapped_at=None), dtype)


def convert(
    array: ArrayValue, dtype: types.Scalar, order: Sequence[int] = ()
) -> ArrayValue:
    """`array` itself, if it has that dtype."""
    if array.type.dtype is dtype:
        return array
    emit = partial(cast_element, array.b, dtype=dtype)
    return ArrayValue(array.b, structured.compute([array], emit, order))


@rules.method(types.Array, "copy")
def copy_method(b: Builder, a: Value, order: Value | None = None) -> Value:
    array = ArrayValue(b, a)
    axes = orders.read_order(b, order, "C", array.type.ndim, array)
    return copy_in_order(array, axes).value


@rules.method(types.Array, "astype")
@rules.function(np.astype)
def astype(
    b: Builder,
    a: Value,
    dtype: Value,
    order: Value | None = None,
    *,
    copy: Value | None = None,
) -> Value:
    array, element = to_array(b, a), as_dtype(b, dtype)
    axes = orders.read_order(b, order, "K", array.type.ndim, array)
    if element is not array.type.dtype:
        return convert(array, element, axes).value
    if copy and not get_flag(b, copy, "copy") and not _is_given(order):
        return a
    return structured.compute([array], lambda element: element, axes)


@rules.method(types.Scalar, "astype")
def astype_of_number(
    b: Builder, x: Value, dtype: Value, *, copy: Value | None = None
) -> Value:
    return with_origin(cast_element(b, x, as_dtype(b, dtype)), origins.NUMPY)


def _cast_array(dtype: type, b: Builder, a: Value) -> Value | None:
    return (
        b.call(np.asarray, a, b.freeze(dtype))
        if isinstance(a.type, types.Array | types.Tuple)
        else None
    )


for _dtype in types.data.SCALARS:
    rules.function(_dtype.type)(partial(_cast_array, _dtype.type))


# From numbers and tuples


def _get_dtype(b: Builder, value: Value) -> types.Scalar:
    """That of `np.array(value)`."""
    dtypes = []
    for leaf in leaves(value):
        type = leaf.type.dtype if isinstance(leaf.type, types.Array) else leaf.type
        if not isinstance(type, types.Scalar):
            raise b.error(f"expected numbers or arrays, not {value.type}")
        dtypes.append(origins.get_numpy_dtype(leaf.origin, type.numpy))
    return types.from_dtype(np.result_type(*dtypes)) if dtypes else types.float64


def to_array(b: Builder, value: Value, dtype: types.Scalar | None = None) -> ArrayValue:
    """`np.asarray(value, dtype)`."""
    if isinstance(value.type, RangeType):
        value = b.call(np.arange, *value.items)
    elif is_list(value):
        value = b.apply(rules.for_class("method", types.List, "__array__"), value)
    elif not is_array(value) and any(is_array(x) or is_list(x) for x in leaves(value)):
        value = b.call(
            np.stack, make_tuple(to_array(b, x).value for x in as_items(value))
        )
    if not is_array(value):
        sizes = list(map(b.index, tuple_assignment.get_shape(b, value)))
        array = orders.allocate(b, dtype or _get_dtype(b, value), sizes)
        assign(array, value if sizes else make_tuple([value]))
        return array
    array = ArrayValue(b, value)
    return convert(array, dtype or array.type.dtype)


@rules.function(np.asarray, np.asanyarray)
def asarray(b: Builder, a: Value, dtype: Value | None = None) -> Value:
    return to_array(
        b, a, as_dtype(b, dtype) if dtype and _is_given(dtype) else None
    ).value


@rules.function(np.array)
def array(
    b: Builder,
    object: Value,
    dtype: Value | None = None,
    *,
    copy: Value | None = None,
    order: Value | None = None,
) -> Value:
    made = asarray(b, object, dtype)
    if copy and copy.constant is not True and copy.type != types.none:
        raise b.unsupported("this value of copy=", "use np.asarray")
    is_shared = made is object and (copy is None or copy.constant)
    if not (is_shared or _is_given(order)):
        return made
    return copy_method(b, made, order or b.freeze("K"))


@rules.function(np.copy)
def copy_function(b: Builder, a: Value, order: Value | None = None) -> Value:
    return array(b, a, order=order)


# Joining


@rules.function(np.concatenate, np.concat)
def concatenate(
    b: Builder, arrays: Value, axis: Value | None = None, *, dtype: Value | None = None
) -> Value | None:
    if is_list(arrays):
        return None
    if not isinstance(arrays.type, types.Tuple) or not arrays.items:
        raise b.error(f"expected a tuple or a list of arrays, not {arrays.type}")
    parts = [to_array(b, each) for each in arrays.items]
    if axis and not _is_given(axis):
        parts, axis = [ArrayValue(b, b.call(np.ravel, x.value)) for x in parts], None
    rank = parts[0].type.ndim
    if not rank or any(part.type.ndim != rank for part in parts):
        problem = "the arrays to join must have one rank, and at least one dimension"
        raise b.error(problem, kind=errors.TypingValueError)
    element = _choose_dtype(b, dtype, _get_dtype(b, make_tuple(x.value for x in parts)))
    return with_axis(
        b, axis or b.freeze(0), rank, lambda x: _join(parts, x.constant, element)
    )


def _join(parts: Sequence[ArrayValue], axis: int, dtype: types.Scalar) -> Value:
    b, sizes = parts[0].b, parts[0].extents()
    for part in parts[1:]:
        for other, size in enumerate(part.extents()):
            if other != axis:
                same = b.op(f"arith.cmpi eq, {size}, {sizes[other]} : index")
                problem = (
                    f"the arrays to join have the sizes {{0}} and {{1}} in axis {other}"
                )
                b.check(same, "shape", problem, sizes[other], size)
    lengths = [part.size(axis) for part in parts]
    sizes[axis] = b.to_index(reduce(operator.add, lengths).value)
    result = orders.allocate(b, dtype, sizes, orders.choose_order(parts, len(sizes)))
    start = integer(b, 0)
    for part, length in zip(parts, lengths, strict=True):
        assign(take_range(result, axis, start, length), part.value)
        start += length
    return result.value
