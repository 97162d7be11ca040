"""Counts of values, and histograms."""

from __future__ import annotations

import numpy as np

from kin.rules.library.definitions import (
    Array,
    Flag,
    Given,
    Index,
    Operand,
    as_index,
    check,
    helper,
    implements,
    need_kinds,
    on_host,
    static,
)
from kin.rules.library.sorting import bisect
from kin.rules.library.statistics import to_inexact

_COUNTS = "its elements add to the same totals"


@on_host(_COUNTS)
def _tally(bins: Array, weights: Given, totals: Array) -> None:
    for i in range(len(bins)):
        totals[bins[i]] += 1 if weights is None else weights[i]


@implements(np.bincount)
def bincount(x: Array, weights: Array = None, minlength: Index = 0) -> Array:
    check(x.ndim == 1, "bincount takes an array of one dimension")
    check(minlength >= 0, "minlength must not be negative")
    need_kinds("bincount", "biu", x.dtype)
    bins = x.astype(np.int64) if x.dtype in (np.uint64, np.bool_) else x
    check(np.min(bins, initial=0) >= 0, "bincount takes no negative numbers")
    length = max(int(np.max(bins)) + 1 if len(x) else 0, minlength)
    totals = np.zeros(length, np.int64 if weights is None else np.float64)
    if weights is not None:
        check(
            weights.shape == x.shape,
            "the weights and the list do not have the same length",
        )
    _tally(bins, weights, totals)
    return totals


@helper
def _find_limits(a: Array, limits: Given) -> Given:
    if limits is None:
        dtype = to_inexact(a.dtype)
        first = np.min(a).astype(dtype) if a.size else dtype.type(0)
        last = np.max(a).astype(dtype) if a.size else dtype.type(1)
    else:
        first, last = limits[0] * 1.0, limits[1] * 1.0
        check(not first > last, "max must be larger than min in range parameter")
    check(
        np.isfinite(first) and np.isfinite(last),
        "the range of a histogram is not finite",
    )
    return (first - 0.5, last + 0.5) if first == last else (first, last)


@on_host(_COUNTS)
def _tally_even(values: Array, edges: Array, weights: Given, totals: Array) -> None:
    """Lanes find the bins first. A value outside them gets one that is dropped."""
    count = len(edges) - 1
    first, last = edges[0], edges[count]
    scale = count / (np.float64(last) - first)
    # How far, in bins, rounding may have moved an edge or an estimate.
    doubt = 16 * np.finfo(edges.dtype).eps * scale * max(abs(first), abs(last))
    bins = np.empty(len(values), np.int64)
    for i in range(len(values)):
        x = values[i]
        is_inside = (first <= x) & (x <= last)
        place = (np.float64(x) - first) * scale if is_inside else 0.5
        k: Given = min(max(np.int64(place), 0), count - 1)
        if not doubt < place - k < 1 - doubt:
            k -= int(x < edges[k])
            k += int((x >= edges[k + 1]) & (k != count - 1))
        bins[i] = k if is_inside else count
    sums = np.zeros(count + 1, totals.dtype)
    _tally(bins, weights, sums)
    totals[:] = sums[:count]


@on_host(_COUNTS)
def _tally_uneven(values: Array, edges: Array, weights: Given, totals: Array) -> None:
    count = len(edges) - 1
    for i in range(len(values) if count > 0 else 0):
        if edges[0] <= values[i] <= edges[count]:
            k = min(bisect(edges, values[i], True), count) - 1
            totals[k] += 1 if weights is None else weights[i]


@implements(np.histogram)
def histogram(
    a: Array,
    bins: Operand = 10,
    range: Given = None,
    density: Flag = False,
    weights: Array = None,
) -> Given:
    need_kinds("histogram", "biuf", a.dtype)
    values = a.ravel()
    if weights is not None:
        check(weights.shape == a.shape, "weights should have the same shape as a")
        weights = weights.ravel()
    dtype = np.dtype(np.int64) if weights is None else weights.dtype
    if isinstance(bins, np.ndarray):
        check(bins.ndim == 1, "the edges of the bins have one dimension")
        check(not np.any(bins[:-1] > bins[1:]), "bins must increase monotonically")
        edges = bins
        totals = np.zeros(max(len(bins) - 1, 0), _widen(dtype))
        _tally_uneven(values, edges, weights, totals)
    else:
        check(bins >= 1, "the number of bins must be positive")
        first, last = _find_limits(values, range)
        edges = np.linspace(
            first,
            last,
            as_index(bins) + 1,
            dtype=to_inexact(np.result_type(first, last, a)),
        )
        check(
            not np.any(edges[:-1] >= edges[1:]),
            "too many bins for the range of the data",
        )
        totals = np.zeros(bins, _widen(dtype))
        _tally_even(values.astype(edges.dtype, copy=False), edges, weights, totals)
    totals = totals.astype(dtype, copy=False)
    if density:
        return totals / np.diff(edges).astype(np.float64) / np.sum(totals), edges
    return totals, edges


@static
def _widen(dtype: Given) -> Given:
    return np.result_type(dtype, np.float64) if dtype.kind in "fc" else dtype


@helper
def _find_edges(values: Array, bins: Operand, limits: Given) -> Array:
    if isinstance(bins, np.ndarray):
        check(bins.ndim == 1, "the edges of the bins have one dimension")
        check(not np.any(bins[:-1] > bins[1:]), "bins must increase monotonically")
        return bins
    check(bins >= 1, "the number of bins must be positive")
    first, last = _find_limits(values, limits)
    return np.linspace(first, last, as_index(bins) + 1)


@helper
def _find_bins(values: Array, edges: Array) -> Array:
    """They count from 1, with one more at each end for what lies outside."""
    return np.searchsorted(edges, values, "right") - (values == edges[-1])


@implements(np.histogram2d)
def histogram2d(
    x: Array,
    y: Array,
    bins: Given = 10,
    range: Given = None,
    density: Flag = False,
    weights: Array = None,
) -> Given:
    dtype = np.result_type(x, y)
    need_kinds("histogram2d", "biuf", dtype)
    check(x.ndim == 1 and x.shape == y.shape, "x and y are vectors of one length")
    if isinstance(bins, np.ndarray):
        check(len(bins) > 2, "give the bins of the two axes as a tuple")
    x_bins, y_bins = (
        bins if isinstance(bins, tuple) and len(bins) == 2 else (bins, bins)
    )
    xs, ys = x.astype(dtype, copy=False), y.astype(dtype, copy=False)
    x_edges = _find_edges(xs, x_bins, None if range is None else range[0])
    y_edges = _find_edges(ys, y_bins, None if range is None else range[1])
    rows, columns = len(x_edges) + 1, len(y_edges) + 1
    cells = _find_bins(xs, x_edges) * columns + _find_bins(ys, y_edges)
    counts = bincount(cells, weights, rows * columns).reshape(rows, columns)
    totals = counts[1:-1, 1:-1].astype(np.float64)
    if density:
        totals = totals / np.diff(x_edges)[:, None] / np.diff(y_edges) / np.sum(totals)
    return totals, x_edges, y_edges
