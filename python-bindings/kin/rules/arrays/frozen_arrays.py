"""A global or a closure's array is a constant of the compiled code."""

from typing import Any

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value
from kin.rules.arrays.arrays import ArrayValue, memref_type

# It may be viewed as any dtype.
_ALIGNMENT = 16


@rules.frozen(np.ndarray)
def freeze(b: Builder, array: np.ndarray[Any, Any]) -> Value:
    """The text has only its size. It is a view of bytes, which any dtype can be."""
    try:
        if isinstance(array, np.ma.MaskedArray):
            raise TypeError("masked arrays are not supported")
        element = types.from_dtype(array.dtype.newbyteorder("="))
    except TypeError as problem:
        raise b.error(f"cannot use this array: {problem}") from None
    is_fortran = array.flags.f_contiguous and not array.flags.c_contiguous
    shape = array.shape[::-1] if is_fortran else array.shape
    block = f"memref<{max(array.nbytes, 1)}xi8>"

    def define(symbol: str) -> str:
        b.symbols.arrays[symbol.removeprefix("@")] = array
        return (
            f'memref.global "private" constant {symbol} : {block} = uninitialized '
            f"{{alignment = {_ALIGNMENT}}} {b.loc}"
        )

    symbol = b.symbols.declare((freeze, id(array)), define, hint="array")
    start = b.op(f"memref.get_global {symbol} : {block}")
    dense = memref_type(element.ir, "", "".join(f"{size}x" for size in shape))
    view = b.op(f"memref.view {start}[{b.index(0)}][] : {block} to {dense}")
    type = types.Array(element, array.ndim, "C", readonly=True)
    whole = ArrayValue(b, Value(type, (view,))).retype(dense, type).value
    return b.call(np.transpose, whole) if is_fortran else whole
