"""Means and variances, and the reductions that leave NaNs out."""

from __future__ import annotations

import numpy as np

from kin.rules.library.definitions import (
    Array,
    Axis,
    Flag,
    Given,
    Index,
    Operand,
    check,
    helper,
    implements,
    static,
)
from kin.rules.library.reductions import (
    list_reduced,
    make_range,
    multiply_sizes,
    reduce,
    widen_half,
)

_BAND = 192


@static
def to_inexact(own: Given, dtype: Given = None) -> Given:
    return np.dtype(dtype or (own if own.kind in "fc" else np.float64))


@static
def _get_real_dtype(dtype: Given) -> Given:
    return np.empty(0, dtype).real.dtype


@helper
def _divide(total: Operand, count: Operand) -> Array:
    """In the type of `total`."""
    if total.dtype.kind in ("f", "c"):
        return total / count.astype(_get_real_dtype(total.dtype))
    return (total / count).astype(total.dtype)


@helper
def square_magnitude(x: Operand) -> Array:
    return x.real * x.real + x.imag * x.imag if x.dtype.kind == "c" else x * x


@helper
def _count_terms(a: Array, axis: Axis, keepdims: Flag, where: Given) -> Array:
    if where is None:
        return np.int64(multiply_sizes(a.shape, list_reduced(axis, a.ndim)))
    return np.sum(np.broadcast_to(where, a.shape), axis, keepdims=keepdims)


@implements(np.mean, method="mean")
def mean(
    a: Array,
    axis: Axis = None,
    dtype: Given = None,
    *,
    keepdims: Flag = False,
    where: Given = None,
) -> Array:
    result = to_inexact(a.dtype, dtype)
    total = np.sum(a, axis, widen_half(result), keepdims=keepdims, where=where)
    return _divide(total, _count_terms(a, axis, keepdims, where)).astype(
        result, copy=False
    )


@implements(np.var, method="var")
def variance(
    a: Array,
    axis: Axis = None,
    dtype: Given = None,
    *,
    ddof: Index = 0,
    keepdims: Flag = False,
    where: Given = None,
) -> Array:
    result = to_inexact(a.dtype, dtype)
    wide = widen_half(result)
    center = mean(a, axis, wide, keepdims=axis is not None, where=where)
    squares = square_magnitude(a - center)
    total = np.sum(squares, axis, _get_real_dtype(wide), keepdims=keepdims, where=where)
    freedom = np.maximum(_count_terms(a, axis, keepdims, where) - ddof, 0)
    return _divide(total, freedom).astype(_get_real_dtype(result), copy=False)


@implements(np.std, method="std")
def deviation(
    a: Array,
    axis: Axis = None,
    dtype: Given = None,
    *,
    ddof: Index = 0,
    keepdims: Flag = False,
    where: Given = None,
) -> Array:
    return np.sqrt(variance(a, axis, dtype, ddof=ddof, keepdims=keepdims, where=where))


@implements(np.average)
def average(
    a: Array, axis: Axis = None, weights: Array = None, *, keepdims: Flag = False
) -> Array:
    if weights is None:
        return mean(a, axis, keepdims=keepdims)
    if weights.ndim != a.ndim:
        check(
            weights.ndim == 1 and axis is not None,
            "weights need the shape of the array, or of its axis",
        )
        check(
            len(weights) == a.shape[axis],
            "the weights do not have the size of the axis",
        )
        weights = np.expand_dims(weights, make_range(1, a.ndim - axis))
    else:
        check(
            weights.shape == a.shape, "the weights do not have the shape of the array"
        )
    dtype = np.result_type(to_inexact(a.dtype), weights)
    scale = np.sum(np.broadcast_to(weights, a.shape), axis, dtype, keepdims=keepdims)
    if np.any(scale == 0):
        raise ZeroDivisionError("Weights sum to zero, can't be normalized")
    return (
        np.sum(a.astype(dtype, copy=False) * weights, axis, keepdims=keepdims) / scale
    )


@implements(np.cov)
def covariance(
    m: Array,
    y: Array = None,
    rowvar: Flag = True,
    bias: Given = False,
    ddof: Index = None,
) -> Array:
    """Of one vector it has no axes, and is otherwise a matrix."""
    rows = _as_variables(m, rowvar)
    if y is not None:
        rows = np.concatenate((rows, _as_variables(y, rowvar)))
    rows = rows.astype(np.result_type(rows, np.float64), copy=False)
    centered = rows - np.mean(rows, 1, keepdims=True)
    freedom = rows.shape[1] - ((0 if bias else 1) if ddof is None else ddof)
    result = _multiply_rows(centered) * (1 / np.float64(max(freedom, 0)))
    return result.reshape(()) if m.ndim < 2 and y is None else result


@helper
def _multiply_rows(x: Array) -> Array:
    """Each with each. The result is Hermitian, so only its upper bands are computed."""
    result = np.empty((len(x), len(x)), x.dtype)
    for first in range(0, len(x), _BAND):
        end = first + _BAND
        band = x[first:end] @ x[first:].T.conj()
        result[first:end, first:] = band
        result[end:, first:end] = band[:, _BAND:].T.conj()
    return result


@helper
def _as_variables(a: Array, rowvar: Flag) -> Array:
    check(a.ndim <= 2, "cov takes at most 2 dimensions")
    return np.atleast_2d(a) if rowvar or a.ndim < 2 else a.T


@implements(np.corrcoef)
def correlation(x: Array, y: Array = None, rowvar: Flag = True) -> Array:
    c = covariance(x, y, rowvar)
    if x.ndim < 2 and y is None:
        return c / c
    scale = np.sqrt(np.diagonal(c).real)
    c = c / scale[:, None] / scale
    return c if c.dtype.kind == "c" else np.clip(c, -1, 1)


# Without NaNs


@helper
def _replace_nans(a: Array, number: Given) -> Array:
    return np.where(a != a, number, a) if a.dtype.kind in ("f", "c") else a


@implements(np.nansum)
def nansum(
    a: Array, axis: Axis = None, dtype: Given = None, *, keepdims: Flag = False
) -> Array:
    return np.sum(_replace_nans(a, 0), axis, dtype, keepdims=keepdims)


@implements(np.nanprod)
def nanprod(
    a: Array, axis: Axis = None, dtype: Given = None, *, keepdims: Flag = False
) -> Array:
    return np.prod(_replace_nans(a, 1), axis, dtype, keepdims=keepdims)


@implements(np.nancumsum)
def nancumsum(a: Array, axis: Axis = None, dtype: Given = None) -> Array:
    return np.cumsum(_replace_nans(a, 0), axis, dtype)


@implements(np.nancumprod)
def nancumprod(a: Array, axis: Axis = None, dtype: Given = None) -> Array:
    return np.cumprod(_replace_nans(a, 1), axis, dtype)


@implements(np.nanmin)
def nanmin(a: Array, axis: Axis = None, *, keepdims: Flag = False) -> Array:
    return reduce(a, np.fmin, axis, keepdims=keepdims)


@implements(np.nanmax)
def nanmax(a: Array, axis: Axis = None, *, keepdims: Flag = False) -> Array:
    return reduce(a, np.fmax, axis, keepdims=keepdims)


@implements(np.nanargmin)
def nanargmin(a: Array, axis: Axis = None, *, keepdims: Flag = False) -> Array:
    check(np.all(np.any(a == a, axis)), "All-NaN slice encountered")
    return np.argmin(_replace_nans(a, np.inf), axis, keepdims=keepdims)


@implements(np.nanargmax)
def nanargmax(a: Array, axis: Axis = None, *, keepdims: Flag = False) -> Array:
    check(np.all(np.any(a == a, axis)), "All-NaN slice encountered")
    return np.argmax(_replace_nans(a, -np.inf), axis, keepdims=keepdims)


@implements(np.nanmean)
def nanmean(
    a: Array, axis: Axis = None, dtype: Given = None, *, keepdims: Flag = False
) -> Array:
    return mean(a, axis, dtype, keepdims=keepdims, where=a == a)


@implements(np.nanvar)
def nanvar(
    a: Array,
    axis: Axis = None,
    dtype: Given = None,
    *,
    ddof: Index = 0,
    keepdims: Flag = False,
) -> Array:
    result = variance(a, axis, dtype, ddof=ddof, keepdims=keepdims, where=a == a)
    if a.dtype.kind not in ("f", "c"):
        return result
    return np.where(np.sum(a == a, axis, keepdims=keepdims) > ddof, result, np.nan)


@implements(np.nanstd)
def nanstd(
    a: Array,
    axis: Axis = None,
    dtype: Given = None,
    *,
    ddof: Index = 0,
    keepdims: Flag = False,
) -> Array:
    return np.sqrt(nanvar(a, axis, dtype, ddof=ddof, keepdims=keepdims))
