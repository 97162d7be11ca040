"""New arrays, and arrays that are frozen into the code."""

from typing import Any

import numpy as np

from kin import types
from kin.frontend import rules
from kin.frontend.builder import Builder
from kin.frontend.values import Value
from kin.library.array_attributes import transpose
from kin.library.arrays import Array, memref_type
from kin.library.assignment import copy, fill
from kin.library.builtin_functions import as_dtype


def _allocate(b: Builder, element: types.Scalar, extents: list[str]) -> Array:
    if b.options.kernel:
        raise b.error(
            "a kernel cannot allocate an array",
            hint="use kin.PrivateArray or kin.GroupArray, or pass one in",
        )
    return Array(b, b.allocate(element, extents))


def get_extents(b: Builder, shape: Value) -> list[str]:
    sizes = shape.items if isinstance(shape.type, types.Tuple) else (shape,)
    if not all(isinstance(size.type, types.Integer) for size in sizes):
        raise b.error(f"a shape is an integer or a tuple of integers, not {shape.type}")
    return [b.to_index(b.cast(size, types.int64)) for size in sizes]


def _choose_dtype(b: Builder, dtype: Value | None, default: types.Type) -> types.Scalar:
    if dtype is not None and dtype.type != types.none:
        return as_dtype(b, dtype)
    if not isinstance(default, types.Scalar):
        raise b.error(f"an array cannot be filled with {default}")
    return default


@rules.function(np.empty)
def empty(b: Builder, shape: Value, dtype: Value | None = None) -> Value:
    return _allocate(
        b, _choose_dtype(b, dtype, types.float64), get_extents(b, shape)
    ).value


@rules.function(np.empty_like)
def empty_like(b: Builder, prototype: Value, dtype: Value | None = None) -> Value:
    if not isinstance(prototype.type, types.Array):
        raise b.error(f"expected an array to take the shape of, not {prototype.type}")
    extents = [Array(b, prototype).extent(axis) for axis in range(prototype.type.ndim)]
    element = _choose_dtype(b, dtype, prototype.type.dtype)
    if prototype.type.layout == "F":
        return transpose(b, _allocate(b, element, extents[::-1]).value)
    return _allocate(b, element, extents).value


def _filled(b: Builder, array: Value, value: Value) -> Value:
    fill(Array(b, array), value)
    return array


@rules.function(np.full)
def full(
    b: Builder, shape: Value, fill_value: Value, dtype: Value | None = None
) -> Value:
    element = _choose_dtype(b, dtype, fill_value.type)
    return _filled(b, _allocate(b, element, get_extents(b, shape)).value, fill_value)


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
    source = Array(b, array)
    extents = list(map(source.extent, range(source.type.ndim)))
    result = _allocate(b, source.type.dtype, extents)
    copy(result, source)
    return result.value


@rules.frozen(np.ndarray)
def freeze(b: Builder, array: np.ndarray[Any, Any]) -> Value:
    """A global or a closure's array is a constant of the compiled code."""
    try:
        element = types.from_dtype(array.dtype.newbyteorder("="))
    except TypeError as problem:
        raise b.error(f"cannot use this array: {problem}") from None
    data = array.astype(element.numpy).tobytes()
    if array.size == 0:
        contents = ""
    elif element is types.boolean:
        # MLIR's hexadecimal form would pack the bits.
        contents = str(array.tolist()).lower()
    else:
        contents = f'"0x{data.hex()}"'
    stored = memref_type(element.ir, "", "".join(f"{size}x" for size in array.shape))
    symbol = b.declare(
        (stored, data),
        lambda name: (
            f'memref.global "private" constant {name} : {stored} = dense<{contents}>'
        ),
        hint="array",
    )
    type = types.Array(element, array.ndim, "C", readonly=True)
    whole = Value(type, (b.op(f"memref.get_global {symbol} : {stored}"),))
    return Array(b, whole).retype(stored, type).value
