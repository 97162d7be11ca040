"""Functions that store into an array that they are given."""

from __future__ import annotations

import numpy as np

from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import (
    NONE,
    Value,
)
from kin.rules.arrays.assignment import assign_output
from kin.rules.library.definitions import (
    Array,
    Axis,
    Given,
    Operand,
    check,
    implements,
    need_cast,
    refuse,
)
from kin.rules.library.selection import apply_mode, cycle, index_along, unravel


@rules.primitive
def _store_where(b: Builder, target: Value, values: Value, mask: Value) -> Value:
    """`values` must not overlap `target`."""
    assign_output(b, target, values, mask)
    return NONE


@implements(np.copyto)
def copyto(
    dst: Given, src: Operand, casting: Given = "same_kind", where: Given = None
) -> None:
    is_array = isinstance(src, np.ndarray)
    need_cast(src.dtype if is_array else np.result_type(src, dst), dst.dtype, casting)
    values = (
        src.real if src.dtype.kind == "c" and dst.dtype.kind not in ("b", "c") else src
    )
    if where is None:
        dst[...] = values
    else:
        _store_where(dst, np.array(values, dst.dtype), where)


@implements(np.put, method="put")
def put(a: Given, ind: Given, v: Given, mode: Given = "raise") -> None:
    target = a if a.ndim else a[None]
    at, values = apply_mode(ind, a.size, mode).ravel(), np.asarray(v, a.dtype)
    if len(at) and not a.size:
        raise IndexError("cannot put elements in an empty array")
    if values.size:
        # A position that is out of bounds is so in the first axis, which checks it.
        target[unravel(at, target.shape)] = cycle(values, len(at))


@implements(np.putmask)
def putmask(a: Given, mask: Array, values: Given) -> None:
    check(mask.size == a.size, "the mask of putmask needs the size of the array")
    flags = mask.astype(bool, copy=False).reshape(a.shape)
    if isinstance(values, np.ndarray):
        need_cast(values.dtype, a.dtype, "safe")
    given = np.array(values, a.dtype)
    if given.ndim == 0:
        _store_where(a, given, flags)
    elif given.size:
        _store_where(a, cycle(given, a.size).reshape(a.shape), flags)


@implements(np.put_along_axis)
def put_along_axis(arr: Given, indices: Array, values: Given, axis: Axis) -> None:
    if axis is None:
        refuse("numpy.put_along_axis with axis=None")
    arr[index_along(arr.shape, indices, axis)] = values
