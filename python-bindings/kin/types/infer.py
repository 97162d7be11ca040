"""The types of Python objects."""

import array
import enum

import numpy as np

from kin.types import containers, data, foreign
from kin.types.base import Constant, Type, none

BUFFERS = (bytes, bytearray, memoryview, array.array)


def _type_list(items: list[object]) -> Type:
    classes = set(map(type, items))
    if classes == {int}:
        items = [min(items), max(items)]  # type: ignore[type-var]
        if typeof(items[1]) is data.uint64 and items[0] >= 0:  # type: ignore[operator]
            return containers.List(data.uint64)
    elif len(classes) == 1 and isinstance(items[0], float | complex | np.number):
        items = items[:1]
    found: Type = containers.unknown
    try:
        distinct = dict.fromkeys(map(typeof, items))
    except RecursionError:
        raise data.LimitError("the list holds itself, or nests too deeply") from None
    for own in distinct:
        if (joined := containers.unify(found, own)) is None:
            raise TypeError(
                f"a list's items have one type, but these are {found} and {own}"
            )
        found = joined
    return containers.List(found)


def typeof(value: object) -> Type:
    """The type that `value` has as an argument of a compiled function.

    Raises `TypeError` if it has none.
    """
    if isinstance(value, np.ndarray):
        if isinstance(value, np.ma.MaskedArray):
            raise TypeError("masked arrays are not supported")
        flags = value.flags
        layout = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
        dtype = data.from_dtype(value.dtype)
        return data.Array(dtype, value.ndim, layout, not flags.writeable)
    if isinstance(value, np.generic):
        return data.from_dtype(value.dtype)
    if isinstance(value, bool):
        return data.boolean
    if isinstance(value, int):
        for integer in (data.int64, data.uint64):
            if integer.minval <= value <= integer.maxval:
                return integer
        raise TypeError(f"the integer {value} does not fit in 64 bits")
    if isinstance(value, float):
        return data.float64
    if isinstance(value, complex):
        return data.complex128
    if isinstance(value, tuple):
        data.check_tuple(value)
        return data.Tuple(map(typeof, value), [type(value)])
    if value is None:
        return none
    # A device array or a typed list states its type, as this layer lacks their classes.
    stated = getattr(value, "_kin_type_", None)
    if isinstance(stated, Type):
        return stated
    if isinstance(value, list):
        return _type_list(value)
    if isinstance(value, BUFFERS):
        elements = typeof(np.asarray(memoryview(value)))
        assert isinstance(elements, data.Array)
        return foreign.Buffer(elements, type(value).__name__)
    # Few programs import `numpy.random`, and the others should not wait for it.
    if repr(type(value)) == "<class 'numpy.random._generator.Generator'>":
        return foreign.npy_rng
    if isinstance(value, str | np.dtype | enum.Enum) or callable(value):
        return Constant(value)
    raise TypeError(f"values of type {type(value).__name__} are not supported")
