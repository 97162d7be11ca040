"""Medians and quantiles, with NaNs and without."""

from __future__ import annotations

import numpy as np

from kin.rules.library.definitions import (
    Array,
    Axis,
    Flag,
    Given,
    Operand,
    check,
    helper,
    implements,
    need_kinds,
    static,
)
from kin.rules.library.reductions import (
    list_reduced,
    make_ones,
    multiply_sizes,
    widen_half,
)
from kin.rules.library.sorting import sort_columns
from kin.rules.library.statistics import to_inexact

_SHORT = 64


@static
def _list_kept(axes: tuple[int, ...], rank: int) -> tuple[int, ...]:
    return tuple(axis for axis in range(rank) if axis not in axes)


@helper
def _as_rows(a: Array, axis: Axis) -> Array:
    """The reduced axes become one, which is the last."""
    axes = list_reduced(axis, a.ndim)
    moved = np.transpose(a, _list_kept(axes, a.ndim) + axes)
    return moved.reshape(
        *moved.shape[: a.ndim - len(axes)], multiply_sizes(a.shape, axes)
    )


@helper
def _finish(result: Operand, a: Array, axis: Given, keepdims: Flag) -> Array:
    if keepdims:
        return np.expand_dims(result, _count_back(list_reduced(axis, a.ndim), a.ndim))
    return result[()] if isinstance(result, np.ndarray) and result.ndim == 0 else result


@static
def _count_back(axes: tuple[int, ...], rank: int) -> tuple[int, ...]:
    return tuple(axis - rank for axis in axes)


@helper
def _keep_nans(result: Operand, rows: Array) -> Array:
    if rows.dtype.kind not in ("f", "c"):
        return result
    return np.where(np.any(rows != rows, -1), np.nan, result)


@helper
def _select_middle(a: Array, axis: Axis, count: Given) -> Given:
    """The two elements in the middle. Of an odd count, the second is the median."""
    rows, half = _as_rows(a, axis), count // 2
    # One selection, and the largest of what it puts below, is faster than two.
    parted = (
        np.partition(rows, half) if count else np.zeros((*rows.shape[:-1], 1), a.dtype)
    )
    return np.max(parted[..., : max(half, 1)], -1), parted[..., half][()]


@helper
def _sort_to_middle(a: Array, axis: Axis, count: Given) -> Given:
    """The same for many short rows, as a filter's windows are."""
    axes = list_reduced(axis, a.ndim)
    moved = np.transpose(a, axes + _list_kept(axes, a.ndim)).astype(a.dtype, "C")
    table, shape = moved.reshape(count, -1), moved.shape[len(axes) :]
    sort_columns(table)
    return table[(count - 1) // 2].reshape(shape), table[count // 2].reshape(shape)


@implements(np.median)
def median(a: Array, axis: Axis = None, *, keepdims: Flag = False) -> Array:
    axes = list_reduced(axis, a.ndim)
    count, dtype = multiply_sizes(a.shape, axes), to_inexact(a.dtype)
    if (
        a.dtype.kind != "c"
        and len(axes) < a.ndim
        and 0 < count <= min(_SHORT, a.size // _SHORT)
    ):
        low, high = _sort_to_middle(a, axis, count)
    else:
        low, high = _select_middle(a, axis, count)
    wide = widen_half(dtype)
    mean = (low.astype(wide) + high.astype(wide)) / 2
    middle = np.where(count % 2 == 1, high.astype(wide), mean).astype(dtype)
    is_missing = np.any(a != a, axis) if a.dtype.kind in ("f", "c") else False
    return _finish(
        np.where(is_missing | (count == 0), np.nan, middle), a, axis, keepdims
    )


@helper
def _interpolate(low: Operand, high: Operand, part: Operand) -> Array:
    gap = high - low
    return np.where(part >= 0.5, high - gap * (1 - part), low + gap * part)


@helper
def _choose_dtype(a: Array, q: Operand) -> Given:
    """An integer for `q` picks an element as it is."""
    return a.dtype if q.dtype.kind != "f" else np.result_type(a, q)


@implements(np.quantile)
def quantile(
    a: Array, q: Operand, axis: Axis = None, *, keepdims: Flag = False
) -> Array:
    need_kinds("a quantile", "iuf", a.dtype)
    check(np.all((q >= 0) & (q <= 1)), "quantiles must be in the range [0, 1]")
    rows = _as_rows(a, axis)
    last = rows.shape[-1] - 1
    if last < 0:
        raise IndexError("an empty array has no quantile")
    dtype = _choose_dtype(a, q)
    place = np.asarray(q, np.float64) * last
    below = np.floor(place).astype(np.int64)
    above = np.minimum(below + 1, last)
    ranked = np.moveaxis(np.sort(rows), -1, 0).astype(dtype, copy=False)
    if q.dtype.kind != "f":
        return _finish(_keep_nans(ranked[below], rows), a, axis, keepdims)
    part = np.asarray(place - below, dtype)
    part = part.reshape(*part.shape, *make_ones(rows.ndim - 1))
    found = _keep_nans(_interpolate(ranked[below], ranked[above], part), rows)
    return _finish(found, a, axis, keepdims)


@implements(np.percentile)
def percentile(
    a: Array, q: Operand, axis: Axis = None, *, keepdims: Flag = False
) -> Array:
    return quantile(a, q / 100, axis, keepdims=keepdims)


@helper
def _sort_with_nan(rows: Array) -> Array:
    """NaNs sort last, and one more serves a row that has nothing else."""
    return np.sort(
        np.concatenate((rows, np.full((*rows.shape[:-1], 1), np.nan, rows.dtype)), -1)
    )


@implements(np.nanmedian)
def nanmedian(a: Array, axis: Axis = None, *, keepdims: Flag = False) -> Array:
    rows = _as_rows(a, axis).astype(to_inexact(a.dtype), copy=False)
    ranked = _sort_with_nan(rows)
    count = np.sum(rows == rows, -1, keepdims=True)
    middle = np.concatenate(((count - 1) // 2, count // 2), -1)
    return _finish(
        np.mean(np.take_along_axis(ranked, middle, -1), -1), a, axis, keepdims
    )


@implements(np.nanquantile)
def nanquantile(
    a: Array, q: Operand, axis: Axis = None, *, keepdims: Flag = False
) -> Array:
    if a.dtype.kind != "f":
        return quantile(a, q, axis, keepdims=keepdims)
    check(np.all((q >= 0) & (q <= 1)), "quantiles must be in the range [0, 1]")
    wanted = np.asarray(q, np.float64)
    # NumPy's result would lack the axes of `q`.
    check(a.size > 0 or wanted.ndim == 0, "an empty array has no quantiles")
    rows = _as_rows(a, axis).astype(_choose_dtype(a, q), copy=False)
    last = np.maximum(np.sum(rows == rows, -1, keepdims=True) - 1, 0)
    place = wanted.ravel() * last
    below, ranked = np.floor(place).astype(np.int64), _sort_with_nan(rows)
    found = _interpolate(
        np.take_along_axis(ranked, below, -1),
        np.take_along_axis(ranked, np.minimum(below + 1, last), -1),
        (place - below).astype(rows.dtype),
    )
    result = np.moveaxis(found, -1, 0).reshape(wanted.shape + rows.shape[:-1])
    return _finish(result, a, axis, keepdims)


@implements(np.nanpercentile)
def nanpercentile(
    a: Array, q: Operand, axis: Axis = None, *, keepdims: Flag = False
) -> Array:
    return nanquantile(a, q / 100, axis, keepdims=keepdims)
