"""Sorting, with NumPy's own routines, and searching what is sorted."""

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
    on_host,
    refuse,
    static,
)
from kin.rules.library.native import call_native, uses_threads
from kin.rules.objects.ranges import prange

_SORTS = "it sorts"
_COLUMNS_PER_TILE = 512


@static
def _is_stable(kind: Given, stable: bool | None) -> bool:
    np.sort(np.empty(0), kind=kind, stable=stable)
    return bool(stable or (kind and kind[0] in "sm"))


@helper
def _describe(rows: Array) -> Given:
    """What each routine takes after its arrays."""
    return rows.dtype.num, rows.size // max(rows.shape[-1], 1), rows.shape[-1]


@on_host(_SORTS)
def _sort_rows(rows: Array, is_stable: bool) -> None:
    call_native("sort", rows, *_describe(rows), is_stable, uses_threads())


@on_host(_SORTS)
def _rank_rows(rows: Array, order: Array, is_stable: bool) -> None:
    call_native("argsort", rows, order, *_describe(rows), is_stable, uses_threads())


@on_host(_SORTS)
def _part_rows(rows: Array, ranks: Array) -> None:
    call_native("partition", rows, ranks, *_describe(rows), len(ranks), uses_threads())


@on_host(_SORTS)
def _part_ranks(rows: Array, order: Array, ranks: Array) -> None:
    sizes = *_describe(rows), len(ranks)
    call_native("argpartition", rows, order, ranks, *sizes, uses_threads())


@on_host(_SORTS)
def sort_columns(table: Array) -> None:
    """By Batcher's merge exchange, whose steps do not depend on the elements.

    So lanes sort many short columns at once. One with a NaN is left in any order.
    """
    count, top = len(table), 1
    while 2 * top < count:
        top *= 2
    for first in prange(0, table.shape[1], _COLUMNS_PER_TILE):
        tile, bit = table[:, first : first + _COLUMNS_PER_TILE], top
        while bit:
            span, wanted, distance = top, 0, bit
            while distance:
                for row in range(count - distance):
                    if row & bit == wanted:
                        _exchange(tile[row], tile[row + distance])
                span, wanted, distance = span >> 1, bit, span - bit
            bit >>= 1


@helper
def _exchange(low: Array, high: Array) -> None:
    for i in range(len(low)):
        x, y = low[i], high[i]
        low[i], high[i] = (y, x) if y < x else (x, y)


@helper
def _copy_rows(a: Array, axis: Axis) -> Array:
    check(a.ndim > 0, "an array of no dimensions has no axis to sort")
    return np.moveaxis(a, axis, -1).astype(a.dtype, "C")


@helper
def _restore_axis(rows: Array, axis: Axis) -> Array:
    return np.ascontiguousarray(np.moveaxis(rows, -1, axis))


@implements(np.sort)
def sort(
    a: Array, axis: Axis = -1, kind: Given = None, *, stable: Given = None
) -> Array:
    if axis is None:
        return sort(a.ravel(), 0, kind, stable=stable)
    rows = _copy_rows(a, axis)
    _sort_rows(rows, _is_stable(kind, stable))
    return _restore_axis(rows, axis)


@implements(method="sort")
def sort_in_place(
    a: Array, axis: Axis = -1, kind: Given = None, *, stable: Given = None
) -> None:
    a[...] = sort(a, axis, kind, stable=stable)


@implements(np.argsort, method="argsort")
def argsort(
    a: Array, axis: Axis = -1, kind: Given = None, *, stable: Given = None
) -> Array:
    if axis is None or a.ndim == 0:
        return argsort(a.ravel(), 0, kind, stable=stable)
    rows = _copy_rows(a, axis)
    order = np.empty(rows.shape, np.int64)
    _rank_rows(rows, order, _is_stable(kind, stable))
    return _restore_axis(order, axis)


@helper
def _refine_order(key: Array, order: Array, axis: Axis) -> Array:
    """Sorts by `key`, and keeps `order` among equals."""
    check(key.shape == order.shape, "the keys of lexsort must have one shape")
    ranks = argsort(np.take_along_axis(key, order, axis), axis, stable=True)
    return np.take_along_axis(order, ranks, axis)


@implements(np.lexsort)
def lexsort(keys: Given, axis: Given = -1) -> Array:
    if isinstance(keys, tuple) and len(keys) > 1:
        return _refine_order(keys[-1], lexsort(keys[:-1], axis), axis)
    first = np.asarray(keys[0])
    if first.ndim == 0:
        refuse("numpy.lexsort of keys that are numbers")
    order = argsort(first, axis, stable=True)
    if not isinstance(keys, tuple):
        for key in keys[1:]:
            order = _refine_order(key, order, axis)
    return order


@helper
def _list_ranks(kth: Array, a: Array, axis: Given) -> Array:
    check(
        kth.dtype.kind in ("i", "u") and kth.ndim <= 1,
        "kth is an integer, or a list of them",
    )
    ranks, count = np.atleast_1d(kth).astype(np.int64), a.shape[axis]
    check(
        a.size == 0 or np.all((ranks >= -count) & (ranks < count)),
        "kth is out of bounds",
    )
    return ranks


@implements(np.partition)
def partition(a: Array, kth: Array, axis: Axis = -1) -> Array:
    if axis is None:
        return partition(a.ravel(), kth, 0)
    rows = _copy_rows(a, axis)
    _part_rows(rows, _list_ranks(kth, a, axis))
    return _restore_axis(rows, axis)


@implements(method="partition")
def partition_in_place(a: Array, kth: Array, axis: Axis = -1) -> None:
    a[...] = partition(a, kth, axis)


@implements(np.argpartition, method="argpartition")
def argpartition(a: Array, kth: Array, axis: Axis = -1) -> Array:
    if axis is None:
        return argpartition(a.ravel(), kth, 0)
    rows = np.ascontiguousarray(np.moveaxis(a, axis, -1))
    order = np.empty(rows.shape, np.int64)
    _part_ranks(rows, order, _list_ranks(kth, a, axis))
    return _restore_axis(order, axis)


# Searching


@helper
def _is_less(x: Given, y: Given) -> Given:
    """As in a sort, which puts NaNs last."""
    return np.less(x, y) | ((y != y) & (x == x))


@helper
def bisect(table: Array, key: Given, is_right: Flag) -> int:
    """It takes the same steps for each key, so lanes can search for several."""
    low, length = 0, len(table)
    while length > 0:
        half = length >> 1
        entry = table[low + half]
        is_before = ~_is_less(key, entry) if is_right else _is_less(entry, key)
        low += (length - half) * int(is_before)
        length = half
    return low


@implements(np.searchsorted, method="searchsorted")
def searchsorted(
    a: Array, v: Operand, side: Given = "left", sorter: Array = None
) -> Array:
    check(side in ("left", "right"), "side is 'left' or 'right'")
    check(a.ndim == 1, "searchsorted needs a table of one dimension")
    dtype = np.result_type(a.dtype, v.dtype)
    table = (a if sorter is None else a[sorter]).astype(dtype, copy=False)
    if not isinstance(v, np.ndarray):
        return np.int64(bisect(table, v.astype(dtype), side == "right"))
    found = np.empty(v.size, np.int64)
    _bisect_each(table, v.ravel().astype(dtype, copy=False), found, side == "right")
    return found.reshape(v.shape) if v.ndim else found[0]


@on_host("it searches")
def _bisect_each(table: Array, keys: Array, found: Array, is_right: bool) -> None:
    if is_right:
        for i in range(len(keys)):
            found[i] = bisect(table, keys[i], True)
    else:
        for i in range(len(keys)):
            found[i] = bisect(table, keys[i], False)


@implements(np.digitize)
def digitize(x: Operand, bins: Array, right: Flag = False) -> Array:
    need_kinds("digitize", "biuf", x.dtype)
    side = "left" if right else "right"
    if np.all(bins[1:] >= bins[:-1]):
        return searchsorted(bins, x, side)
    check(
        np.all(bins[1:] <= bins[:-1]),
        "bins must be monotonically increasing or decreasing",
    )
    return len(bins) - searchsorted(bins[::-1], x, side)


@implements(np.interp)
def interp(
    x: Array, xp: Array, fp: Array, left: Given = None, right: Given = None
) -> Array:
    need_kinds("interp", "biuf", np.result_type(x, xp))
    check(xp.ndim == 1 and fp.ndim == 1, "xp and fp have one dimension")
    check(len(xp) == len(fp), "fp and xp are not of the same length")
    check(len(xp) > 0, "array of sample points is empty")
    xs, ys = (
        np.ascontiguousarray(xp, np.float64),
        np.ascontiguousarray(fp, np.result_type(fp, np.float64)),
    )
    below = ys[0] if left is None else ys.dtype.type(left)
    above = ys[-1] if right is None else ys.dtype.type(right)
    result = np.empty(x.size, ys.dtype)
    _interpolate(x.ravel().astype(np.float64, copy=False), xs, ys, below, above, result)
    return result.reshape(x.shape) if x.ndim else result[0]


@on_host("it searches")
def _interpolate(
    points: Array, xs: Array, ys: Array, below: Given, above: Given, result: Array
) -> None:
    last = len(xs) - 1
    for i in range(len(points)):
        x = points[i]
        j = max(bisect(xs, x, True) - 1, 0)
        k = min(j + 1, last)
        slope = (ys[k] - ys[j]) / (xs[k] - xs[j])
        y = slope * (x - xs[j]) + ys[j]
        # An infinite sample may leave a number from the other side.
        y = y if y == y else slope * (x - xs[k]) + ys[k]
        y = ys[j] if x == xs[j] or j == last or (y != y and ys[j] == ys[k]) else y
        y = below if x < xs[0] else above if x > xs[last] else y
        result[i] = x if x != x and last > 0 else y
