"""The types of Python objects."""

import enum

import numpy as np

from kin.types import data
from kin.types.base import Constant, Type, none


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
    # A device array states its own type, since this layer cannot import its class.
    stated = getattr(value, "_kin_type_", None)
    if isinstance(stated, Type):
        return stated
    if isinstance(value, str | np.dtype | enum.Enum) or callable(value):
        return Constant(value)
    raise TypeError(f"values of type {type(value).__name__} are not supported")
