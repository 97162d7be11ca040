"""Sums, extremes and scans, and the methods of ufuncs."""

from __future__ import annotations

import operator

import numpy as np

from kin.rules.arrays.reductions import positions, reduce_axes
from kin.rules.arrays.ufuncs import combine
from kin.rules.library.definitions import (
    Array,
    Axis,
    Flag,
    Given,
    builtin,
    check,
    helper,
    if_present,
    implements,
    need_kinds,
    static,
    ufunc_method,
)


@static
def list_reduced(axis: Given, rank: int) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(rank))
    return axis if isinstance(axis, tuple) else (axis,)[:rank]


@static
def _choose_dtype(ufunc: np.ufunc, own: Given, dtype: Given) -> Given:
    return ufunc.reduce(np.ones(1, own), dtype=dtype).dtype


@static
def widen_half(dtype: Given) -> Given:
    return np.dtype(np.float32 if dtype == np.float16 else dtype)


@static
def _find_neutral(ufunc: np.ufunc, dtype: Given) -> Given:
    """What changes no result, or None. NumPy has no identity for an extreme."""
    if ufunc.identity is not None:
        return np.array(ufunc.identity).astype(dtype)[()]
    if ufunc not in (np.minimum, np.maximum, np.fmin, np.fmax):
        return None
    if dtype.kind in "fc" and ufunc in (np.fmin, np.fmax):
        return dtype.type(np.nan)
    far = {"f": np.inf, "c": complex(np.inf, np.inf)}.get(dtype.kind)
    limits = (-far, far) if far else (False, True) if dtype.kind == "b" else None
    low, high = limits or (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return dtype.type(high if ufunc in (np.minimum, np.fmin) else low)


@helper
def multiply_sizes(shape: Given, axes: Given) -> int:
    if not axes:
        return 1
    count: int = shape[axes[0]] * multiply_sizes(shape, axes[1:])
    return count


@helper
def _reduce_from_first(
    a: Array, ufunc: Given, axes: Given, dtype: Given, keepdims: Flag
) -> Array:
    check(len(axes) == 1, "this ufunc reduces only one axis at a time")
    rows = np.moveaxis(a, axes[0], 0)
    total = reduce_axes(ufunc, rows[1:], 0, dtype, rows[0], False)
    return np.expand_dims(total, axes[0]) if keepdims else total


@ufunc_method("reduce")
def reduce(
    array: Array,
    ufunc: Given,
    axis: Axis = 0,
    dtype: Given = None,
    *,
    keepdims: Flag = False,
    initial: Given = None,
    where: Given = None,
) -> Array:
    axes = list_reduced(axis, array.ndim)
    result = _choose_dtype(ufunc, array.dtype, dtype)
    wide = widen_half(result)
    neutral = _find_neutral(ufunc, wide)
    if ufunc.identity is None and initial is None:
        check(
            where is None,
            "with where=, a reduction that has no identity needs initial=",
        )
        check(
            multiply_sizes(array.shape, axes) > 0,
            "zero-size array to a reduction that has no identity",
        )
    if where is not None:
        need_kinds("where=", "b", np.asarray(where).dtype)
        chosen = np.broadcast_to(where, array.shape)
        array = np.asarray(np.where(chosen, array.astype(wide), neutral))
    if initial is not None:
        total = reduce_axes(ufunc, array, axes, wide, initial, keepdims)
    elif neutral is not None:
        total = reduce_axes(ufunc, array, axes, wide, neutral, keepdims)
    else:
        total = _reduce_from_first(array, ufunc, axes, wide, keepdims)
    return total.astype(result, copy=False)


@implements(np.sum, method="sum")
def total(
    a: Array,
    axis: Axis = None,
    dtype: Given = None,
    *,
    keepdims: Flag = False,
    initial: Given = None,
    where: Given = None,
) -> Array:
    return reduce(
        a, np.add, axis, dtype, keepdims=keepdims, initial=initial, where=where
    )


@implements(np.prod, method="prod")
def product(
    a: Array,
    axis: Axis = None,
    dtype: Given = None,
    *,
    keepdims: Flag = False,
    initial: Given = None,
    where: Given = None,
) -> Array:
    return reduce(
        a, np.multiply, axis, dtype, keepdims=keepdims, initial=initial, where=where
    )


@implements(np.min, np.amin, method="min")
def minimum(
    a: Array,
    axis: Axis = None,
    *,
    keepdims: Flag = False,
    initial: Given = None,
    where: Given = None,
) -> Array:
    return reduce(a, np.minimum, axis, keepdims=keepdims, initial=initial, where=where)


@implements(np.max, np.amax, method="max")
def maximum(
    a: Array,
    axis: Axis = None,
    *,
    keepdims: Flag = False,
    initial: Given = None,
    where: Given = None,
) -> Array:
    return reduce(a, np.maximum, axis, keepdims=keepdims, initial=initial, where=where)


@implements(np.any, method="any")
def any_true(
    a: Array, axis: Axis = None, *, keepdims: Flag = False, where: Given = None
) -> Array:
    return reduce(a, np.logical_or, axis, bool, keepdims=keepdims, where=where)


@implements(np.all, method="all")
def all_true(
    a: Array, axis: Axis = None, *, keepdims: Flag = False, where: Given = None
) -> Array:
    return reduce(a, np.logical_and, axis, bool, keepdims=keepdims, where=where)


@implements(np.ptp)
def peak_to_peak(a: Array, axis: Axis = None, *, keepdims: Flag = False) -> Array:
    return np.max(a, axis, keepdims=keepdims) - np.min(a, axis, keepdims=keepdims)


@implements(np.count_nonzero)
def count_nonzero(a: Array, axis: Axis = None, *, keepdims: Flag = False) -> Array:
    return np.sum(a.astype(bool, copy=False), axis, keepdims=keepdims)


@helper
def _find_extreme(a: Array, ufunc: Given, axis: Axis, keepdims: Flag) -> Array:
    """The lowest position that holds the extreme. Both steps may be regrouped."""
    if axis is None or a.ndim == 0:
        found = _find_extreme(a.ravel(), ufunc, 0, False)
        return np.reshape(found, make_ones(a.ndim)) if keepdims else found
    check(a.shape[axis] > 0, "attempt to get argmin or argmax of an empty sequence")
    rows = np.moveaxis(a, axis, -1)
    best = reduce(rows, ufunc, -1, keepdims=True)
    is_best = rows == best
    if a.dtype.kind in ("f", "c"):
        is_best = is_best | (rows != rows)
    count = a.shape[axis]
    found = np.min(np.where(is_best, positions(count), count), -1)
    return np.expand_dims(found, axis) if keepdims else found


@static
def make_ones(count: int) -> tuple[int, ...]:
    return (1,) * count


@implements(np.argmin, method="argmin")
def argmin(a: Array, axis: Axis = None, *, keepdims: Flag = False) -> Array:
    return _find_extreme(a, np.minimum, axis, keepdims)


@implements(np.argmax, method="argmax")
def argmax(a: Array, axis: Axis = None, *, keepdims: Flag = False) -> Array:
    return _find_extreme(a, np.maximum, axis, keepdims)


@ufunc_method("reduceat")
def reduceat(
    array: Array, ufunc: Given, indices: Array, axis: Axis = 0, dtype: Given = None
) -> Array:
    need_kinds("the index of reduceat", "biu", indices.dtype)
    check(indices.ndim == 1, "reduceat takes a vector of positions")
    starts, rows = indices.astype(np.int64, copy=False), np.moveaxis(array, axis, 0)
    if np.any((starts < 0) | (starts >= len(rows))):
        raise IndexError("a position of reduceat is out of bounds")
    shape = (*array.shape[:axis], len(starts), *array.shape[axis + 1 :])
    result = np.empty(shape, _choose_dtype(ufunc, array.dtype, dtype))
    totals, wide = np.moveaxis(result, axis, 0), widen_half(result.dtype)
    for i in range(len(starts)):
        stop = starts[i + 1] if i + 1 < len(starts) else len(rows)
        first = rows[starts[i]].astype(wide, copy=False)
        totals[i] = reduce_axes(
            ufunc, rows[starts[i] + 1 : stop], 0, wide, first, False
        )
    return result


# Scans


@ufunc_method("accumulate")
def accumulate(
    array: Array, ufunc: Given, axis: Axis = 0, dtype: Given = None
) -> Array:
    check(array.ndim > 0, "cannot accumulate on a scalar")
    result = np.empty(array.shape, _choose_dtype(ufunc, array.dtype, dtype))
    length = array.shape[axis]
    outer = multiply_sizes(array.shape[:axis], list_reduced(None, axis))
    rest = array.shape[axis + 1 :]
    shape = (outer, length, multiply_sizes(rest, list_reduced(None, len(rest))))
    if not rest:
        terms, totals = array.reshape(shape[:2]), result.reshape(shape[:2])
        for i in range(outer if length else 0):
            so_far = totals[i, 0] = terms[i, 0].astype(result.dtype)
            for j in range(1, length):
                so_far = totals[i, j] = combine(
                    ufunc, so_far, terms[i, j].astype(result.dtype)
                )
    else:
        terms, totals = array.reshape(shape), result.reshape(shape)
        for i in range(outer if length else 0):
            for k in range(shape[2]):
                totals[i, 0, k] = terms[i, 0, k].astype(result.dtype)
            for j in range(1, length):
                for k in range(shape[2]):
                    term = terms[i, j, k].astype(result.dtype)
                    totals[i, j, k] = combine(ufunc, totals[i, j - 1, k], term)
    return result


@implements(np.cumsum, method="cumsum")
def cumsum(a: Array, axis: Axis = None, dtype: Given = None) -> Array:
    if axis is None or a.ndim == 0:
        return accumulate(a.ravel(), np.add, 0, dtype)
    return accumulate(a, np.add, axis, dtype)


@implements(np.cumprod, method="cumprod")
def cumprod(a: Array, axis: Axis = None, dtype: Given = None) -> Array:
    if axis is None or a.ndim == 0:
        return accumulate(a.ravel(), np.multiply, 0, dtype)
    return accumulate(a, np.multiply, axis, dtype)


@helper
def _scan(
    x: Array, ufunc: Given, axis: Axis, dtype: Given, include_initial: Flag
) -> Array:
    check(axis is not None or x.ndim <= 1, "an array of several dimensions needs axis=")
    along = 0 if axis is None else axis
    totals = accumulate(np.atleast_1d(x), ufunc, along, dtype)
    if not include_initial:
        return totals
    shape = (*totals.shape[:along], 1, *totals.shape[along + 1 :])
    return np.concatenate((np.full(shape, ufunc.identity, totals.dtype), totals), along)


@implements(*if_present("cumulative_sum"))
def cumulative_sum(
    x: Array, *, axis: Axis = None, dtype: Given = None, include_initial: Flag = False
) -> Array:
    return _scan(x, np.add, axis, dtype, include_initial)


@implements(*if_present("cumulative_prod"))
def cumulative_prod(
    x: Array, *, axis: Axis = None, dtype: Given = None, include_initial: Flag = False
) -> Array:
    return _scan(x, np.multiply, axis, dtype, include_initial)


@ufunc_method("outer")
def outer(a: Array, ufunc: Given, b: Array) -> Array:
    return ufunc(np.expand_dims(a, make_range(a.ndim, a.ndim + b.ndim)), b)


@static
def make_range(start: int, stop: int) -> tuple[int, ...]:
    return tuple(range(start, stop))


# Python's own


@builtin(sum)
def python_sum(iterable: Array, start: Given = 0) -> Array:
    return start + np.sum(iterable, 0, np.result_type(iterable, start))


@builtin(min)
def python_min(iterable: Array) -> Array:
    check(iterable.ndim == 1, "min() needs an array of one dimension")
    check(len(iterable) > 0, "min() of an empty array")
    # A NaN wins only if it is the first.
    first = iterable[0]
    return first if first != first else np.fmin.reduce(iterable)


@builtin(max)
def python_max(iterable: Array) -> Array:
    check(iterable.ndim == 1, "max() needs an array of one dimension")
    check(len(iterable) > 0, "max() of an empty array")
    first = iterable[0]
    return first if first != first else np.fmax.reduce(iterable)


@builtin(any)
def python_any(iterable: Array) -> bool:
    check(iterable.ndim == 1, "any() needs an array of one dimension")
    return bool(np.any(iterable))


@builtin(all)
def python_all(iterable: Array) -> bool:
    check(iterable.ndim == 1, "all() needs an array of one dimension")
    return bool(np.all(iterable))


@builtin(operator.contains)
def contains(a: Array, item: Given) -> bool:
    return bool(np.any(a == item))
