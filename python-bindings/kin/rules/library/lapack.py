"""Calls the routines of SciPy's LAPACK, in double precision as NumPy does.

    gesv(n, k, a, n, pivots, b, n, info)    # In LAPACK's manual
    info = call_lapack("gesv", a.dtype, n, k, a, n, pivots, b, n)

Its matrices are in Fortran's order, so they are the transposes of C-contiguous arrays.
"""

from __future__ import annotations

import importlib
import operator
import sys

import numpy as np

from kin import _kin, types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value
from kin.rules.arrays.arrays import ArrayValue, integer, is_array
from kin.rules.library.definitions import Array, Given, helper, on_host, static
from kin.rules.library.native import call_c
from kin.rules.library.pointers import call_address, get_address
from kin.rules.library.reductions import make_range, multiply_sizes
from kin.rules.scalars.num import Num

uses_lapack = on_host("it calls LAPACK")


def _find_routine(b: Builder, name: str) -> Value:
    """Its address is looked up when the code runs, so that the code can be cached."""
    try:
        module = importlib.import_module("scipy.linalg.cython_lapack")
    except ImportError:
        raise b.unsupported("a factorization without SciPy", "install scipy") from None
    key = int.from_bytes(name.encode(), sys.byteorder)
    _kin.use_lapack({name: module.__pyx_capi__[name]})
    return call_c(b, "kinPythonFindRoutine", types.int64, integer(b, key).value)


@rules.primitive
def call_lapack(b: Builder, name: Value, dtype: Value, *args: Value) -> Value:
    """Takes contiguous arrays, integers and letters. It adds and gives `info`."""
    prefix = "z" if dtype.constant.kind == "c" else "d"
    routine = _find_routine(b, prefix + name.constant)
    # Fortran takes numbers by reference too.
    cells = ArrayValue(b, b.allocate(types.int32, [b.index(len(args) + 1)]))
    first = Num(b, Value(types.int64, get_address(b, cells.value).parts))
    addresses = []
    for place, value in enumerate([*args, b.freeze(0)]):
        if is_array(value):
            addresses.append(get_address(b, value))
            continue
        is_letter = isinstance(value.constant, str)
        number = Num(b, b.freeze(ord(value.constant)) if is_letter else value)
        fits = number <= types.int32.maxval
        b.require(fits.ir, MemoryError, "this matrix is too large for LAPACK")
        cells.store(number.to(types.int32).value, [b.index(place)])
        addresses.append((first + 4 * place).value)
    call_address(b, routine, types.none, addresses)
    return b.call(operator.getitem, cells.value, b.freeze(len(args)))


@helper
def call_with_workspace(
    name: Given, dtype: Given, before: Given, after: Given
) -> Given:
    """For a routine that takes `work` and its length between these arguments."""
    wanted = np.empty(1, dtype)
    call_lapack(name, dtype, *before, wanted, -1, *after)
    work = np.empty(max(int(wanted[0].real), 1), dtype)
    return call_lapack(name, dtype, *before, work, len(work), *after)


@static
def choose_dtypes(*given: Given) -> Given:
    """The type to compute in, and the result's."""
    if np.float16 in given:
        raise TypeError("array type float16 is unsupported in linalg")
    result = np.result_type(
        *(each if each.kind in "fc" else np.float64 for each in given)
    )
    return np.result_type(result, np.float64), result


@static
def real_part(dtype: Given) -> Given:
    return np.finfo(dtype).dtype


@static
def need_matrices(rank: int) -> None:
    if rank < 2:
        raise ValueError(f"a matrix needs at least 2 dimensions, not {rank}")


@helper
def check_square(a: Array) -> None:
    need_matrices(a.ndim)
    if a.shape[-1] != a.shape[-2]:
        raise np.linalg.LinAlgError("Last 2 dimensions of the array must be square")


@helper
def to_lapack(a: Array, dtype: Given) -> Array:
    """A copy with one axis for the batch, and each matrix in Fortran's order."""
    count = multiply_sizes(a.shape, make_range(0, a.ndim - 2))
    copy = np.swapaxes(a, -1, -2).astype(dtype, "C")
    return copy.reshape(count, a.shape[-1], a.shape[-2])


@helper
def from_lapack(stack: Array, batch: Given, dtype: Given) -> Array:
    matrices = stack.reshape(batch + stack.shape[1:])
    return np.swapaxes(matrices, -1, -2).astype(dtype, "C")
