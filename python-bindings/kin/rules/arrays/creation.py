"""New arrays."""

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value, as_items
from kin.rules.arrays import tuple_assignment
from kin.rules.arrays.array_attributes import transpose
from kin.rules.arrays.arrays import ArrayValue
from kin.rules.arrays.assignment import assign
from kin.rules.scalars.conversions import as_dtype


def get_extents(b: Builder, shape: Value) -> list[str]:
    sizes = as_items(shape)
    if not all(isinstance(size.type, types.Integer) for size in sizes):
        raise b.error(f"a shape is an integer or a tuple of integers, not {shape.type}")
    return [b.to_index(b.cast(size, types.int64)) for size in sizes]


def _choose_dtype(
    b: Builder, dtype: Value | None, default: types.Scalar
) -> types.Scalar:
    return default if dtype is None or dtype.type == types.none else as_dtype(b, dtype)


@rules.function(np.empty)
def empty(b: Builder, shape: Value, dtype: Value | None = None) -> Value:
    return b.allocate(_choose_dtype(b, dtype, types.float64), get_extents(b, shape))


@rules.function(np.empty_like)
def empty_like(b: Builder, prototype: Value, dtype: Value | None = None) -> Value:
    if not isinstance(prototype.type, types.Array):
        raise b.error(f"expected an array to take the shape of, not {prototype.type}")
    extents = ArrayValue(b, prototype).extents()
    element = _choose_dtype(b, dtype, prototype.type.dtype)
    if prototype.type.layout == "F":
        return transpose(b, b.allocate(element, extents[::-1]))
    return b.allocate(element, extents)


def _filled(b: Builder, array: Value, value: Value) -> Value:
    assign(ArrayValue(b, array), value)
    return array


@rules.function(np.full)
def full(
    b: Builder, shape: Value, fill_value: Value, dtype: Value | None = None
) -> Value:
    if isinstance(fill_value.type, types.Array):
        element = _choose_dtype(b, dtype, fill_value.type.dtype)
    else:
        element = _choose_dtype(b, dtype, tuple_assignment.get_dtype(b, fill_value))
    return _filled(b, b.allocate(element, get_extents(b, shape)), fill_value)


@rules.function(np.full_like)
def full_like(
    b: Builder, a: Value, fill_value: Value, dtype: Value | None = None
) -> Value:
    return _filled(b, empty_like(b, a, dtype), fill_value)


def _register_constant(name: str, number: int) -> None:
    @rules.function(getattr(np, name))
    def of_shape(b: Builder, shape: Value, dtype: Value | None = None) -> Value:
        return _filled(b, empty(b, shape, dtype), b.freeze(number))

    @rules.function(getattr(np, f"{name}_like"))
    def like(b: Builder, a: Value, dtype: Value | None = None) -> Value:
        return full_like(b, a, b.freeze(number), dtype)


_register_constant("zeros", 0)
_register_constant("ones", 1)


@rules.method(types.Array, "copy")
def copy_of(b: Builder, array: Value) -> Value:
    source = ArrayValue(b, array).plain()
    result = b.allocate(source.type.dtype, source.extents())
    return _filled(b, result, source.value)
