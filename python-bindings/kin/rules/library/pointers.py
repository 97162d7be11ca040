"""C's pointers, and calls of the C functions that `ctypes` describes."""

from __future__ import annotations

import ctypes
import functools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kin import types
from kin.frontend.definitions import rules, signatures
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import NONE, Value, as_items, make_tuple, with_origin
from kin.rules.arrays.arrays import ArrayValue, integer
from kin.rules.arrays.creation import get_extents, get_sizes
from kin.rules.library.definitions import Array, Given, helper, implements
from kin.rules.library.native import need_host
from kin.rules.scalars.conversions import as_dtype
from kin.rules.scalars.num import Num

_DESCRIPTOR = "!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>"
# The function needs the GIL.
_PYTHON_API = 4


def carray(pointer: Any, shape: Any, dtype: Any = None) -> NDArray[Any]:  # noqa: ANN401
    """An array in C's order over the memory at `pointer`, which it does not own."""
    if dtype is not None:
        element = np.ctypeslib.as_ctypes_type(types.from_dtype(dtype).numpy)
        pointer = ctypes.cast(pointer, ctypes.POINTER(element))
    return np.ctypeslib.as_array(pointer, np.broadcast_shapes(shape))


def farray(pointer: Any, shape: Any, dtype: Any = None) -> NDArray[Any]:  # noqa: ANN401
    """The same in Fortran's order."""
    return carray(pointer, np.broadcast_shapes(shape)[::-1], dtype).T


def _view(b: Builder, address: Value, dtype: types.Scalar, count: Num) -> ArrayValue:
    need_host(b, "a pointer")
    start = b.op(f"llvm.inttoptr {address.ir} : i64 to !llvm.ptr")
    # The odd address says that the memory is not this call's to free.
    block = b.op(f"llvm.inttoptr {integer(b, -1).ir} : i64 to !llvm.ptr")
    fields = {
        "0": block,
        "1": start,
        "2": integer(b, 0).ir,
        "3, 0": count.ir,
        "4, 0": integer(b, 1).ir,
    }
    made = b.op(f"llvm.mlir.poison : {_DESCRIPTOR}")
    for place, name in fields.items():
        made = b.op(f"llvm.insertvalue {name}, {made}[{place}] : {_DESCRIPTOR}")
    type = types.Array(dtype, 1, "C")
    cast = f"builtin.unrealized_conversion_cast {made} : {_DESCRIPTOR} to {type.ir}"
    return ArrayValue(b, b.value(type, cast))


def _get_element(b: Builder, pointer: types.CPointer) -> types.Scalar:
    if pointer.dtype is None:
        raise b.error("a void* has no elements", "give kin.carray a dtype")
    return pointer.dtype


@rules.function(carray)
def _carray(
    b: Builder, pointer: Value, shape: Value, dtype: Value | None = None
) -> Value | None:
    if not isinstance(pointer.type, types.CPointer):
        return None
    element = as_dtype(b, dtype) if dtype else _get_element(b, pointer.type)
    get_extents(b, shape)
    count = functools.reduce(operator.mul, get_sizes(b, shape), integer(b, 1))
    flat = _view(b, pointer, element, count).value
    return flat if len(as_items(shape)) == 1 else b.call(np.reshape, flat, shape)


@rules.function(farray)
def _farray(
    b: Builder, pointer: Value, shape: Value, dtype: Value | None = None
) -> Value | None:
    found = _carray(b, pointer, make_tuple(as_items(shape)[::-1]), dtype)
    return found and b.call(np.transpose, found)


def _locate(b: Builder, pointer: Value, index: Value) -> ArrayValue | None:
    if not (isinstance(pointer.type, types.CPointer) and index.type in types.integers):
        return None
    element = _get_element(b, pointer.type)
    shift = Num(b, index).to(types.int64) * element.numpy.itemsize
    address = Num(b, Value(types.int64, pointer.parts)) + shift
    return _view(b, address.value, element, integer(b, 1))


@rules.function(operator.getitem)
def _load(b: Builder, pointer: Value, index: Value) -> Value | None:
    place = _locate(b, pointer, index)
    return place.load([b.index(0)]) if place else None


@rules.function(operator.setitem)
def _store(b: Builder, pointer: Value, index: Value, item: Value) -> Value | None:
    place = _locate(b, pointer, index)
    return b.call(operator.setitem, place.value, b.freeze(0), item) if place else None


def get_address(b: Builder, value: Value) -> Value:
    """It is valid while a variable holds the array."""
    array = ArrayValue(b, value).plain()
    base = b.op(f"memref.extract_aligned_pointer_as_index {array.typed} -> index")
    shift = array.layout().offset * array.type.dtype.numpy.itemsize
    address = Num(b, b.from_index(base)) + shift
    return Value(types.CPointer(array.type.dtype), address.value.parts)


@rules.attribute(types.Array, "ctypes")
def _get_ctypes(b: Builder, value: Value) -> Value:
    need_host(b, "an array's address")
    return get_address(b, value)


@rules.attribute(types.CPointer, "data")
def _as_integer(b: Builder, pointer: Value) -> Value:
    return Value(types.int64, pointer.parts, origin=origins.PYTHON)


@helper
def _find_bounds(a: Array) -> Given:
    """The addresses of its lowest byte, and of the one after its highest."""
    low = high = a.ctypes.data
    for size, stride in zip(a.shape, a.strides):  # noqa: B905
        low += min((size - 1) * stride, 0)
        high += max((size - 1) * stride, 0)
    return low, high + a.itemsize


@implements(np.may_share_memory)
def may_share_memory(a: Array, b: Array) -> Given:
    first, second = _find_bounds(a), _find_bounds(b)
    return a.size > 0 and b.size > 0 and first[0] < second[1] and second[0] < first[1]


def _read_type(given: Any) -> types.Type:  # noqa: ANN401
    if given is None:
        return types.none
    if given is ctypes.c_void_p:
        return types.voidptr
    if isinstance(given, type) and issubclass(given, ctypes._Pointer):
        return types.CPointer(types.from_dtype(given._type_))
    if isinstance(given, type) and issubclass(given, ctypes._SimpleCData):
        found = types.from_dtype(given)
        if given._type_ in "bBhHiIlLqQfd?":  # type: ignore[attr-defined]
            return found
    raise TypeError(f"{given!r} is neither a number nor a pointer")


def _promote(b: Builder, value: Value) -> Value:
    """C's callers widen a narrow integer."""
    is_narrow = isinstance(value.type, types.Scalar) and value.type.bitwidth < 32
    return b.cast(value, types.int32) if is_narrow else value


def call_address(
    b: Builder, address: Value, result: types.Type, args: Sequence[Value]
) -> Value:
    target = b.op(f"llvm.inttoptr {address.ir} : i64 to !llvm.ptr")
    names = b.ops(
        len(result.ir_types),
        f"llvm.call {target}({', '.join(x.ir for x in args)}) : !llvm.ptr, "
        f"({', '.join(x.type.ir for x in args)}) -> ({', '.join(result.ir_types)})",
    )
    return with_origin(Value(result, tuple(names)), origins.EITHER) if names else NONE


@rules.instance_call(ctypes._CFuncPtr)  # type: ignore[attr-defined]
def _call(b: Builder, callee: Value, *args: Value) -> Value:
    need_host(b, "a call through ctypes")
    function = callee.constant
    name = getattr(function, "__name__", "the C function")
    try:
        if function.argtypes is None:
            raise TypeError("its argtypes are not set")
        if function._flags_ & _PYTHON_API or function.errcheck:
            raise TypeError("it needs Python to run")
        result = _read_type(function.restype)
        signature = result(*map(_read_type, function.argtypes))
    except TypeError as problem:
        raise b.error(f"cannot call {name}: {problem}") from None
    if not (address := ctypes.cast(function, ctypes.c_void_p).value):
        raise b.error(f"cannot call {name}: it is a null pointer")
    signatures.select(name, [signature], [each.type for each in args], b.error)
    given = [
        _promote(b, b.cast(*pair)) for pair in zip(args, signature.args, strict=True)
    ]
    return call_address(b, integer(b, address).value, result, given)
