"""Arrays as sets of values."""

from __future__ import annotations

import numpy as np

from kin.rules.library.definitions import (
    Array,
    Flag,
    Given,
    helper,
    implements,
)
from kin.rules.library.sorting import argsort, searchsorted, sort

# Up to here, a pass for each value beats a search for each element.
_MAX_COMPARED = 32


@implements(np.unique)
def unique(
    ar: Array,
    return_index: Flag = False,
    return_inverse: Flag = False,
    return_counts: Flag = False,
) -> Given:
    flat = ar.ravel()
    if return_index or return_inverse:
        order = argsort(flat, stable=return_index)
        ranked = flat[order]
    else:
        ranked = sort(flat)
    is_first = np.ones(len(flat), bool)
    is_first[1:] = (ranked[1:] != ranked[:-1]) & (ranked[:-1] == ranked[:-1])
    starts = np.flatnonzero(is_first)
    results: Given = (ranked[starts],)
    if return_index:
        results += (order[starts],)
    if return_inverse:
        inverse = np.empty(len(flat), np.int64)
        inverse[order] = np.cumsum(is_first) - 1
        results += (inverse.reshape(ar.shape),)
    if return_counts:
        results += (np.diff(starts, append=len(flat)),)
    return results if len(results) > 1 else results[0]


@implements(np.isin)
def isin(
    element: Array,
    test_elements: Array,
    assume_unique: Given = False,
    invert: Given = False,
) -> Array:
    if test_elements.size <= _MAX_COMPARED:
        is_found = np.zeros(element.shape, bool)
        for each in test_elements.ravel():
            is_found |= element == each
        return np.asarray(is_found != bool(invert))
    table = sort(test_elements, None)
    # A last entry, which matches nothing, serves the keys beyond all others.
    at = searchsorted(table, element)
    padded = np.concatenate((table, np.zeros(1, table.dtype)))
    return np.asarray(((padded[at] == element) & (at < len(table))) != bool(invert))


@implements(np.union1d)
def union1d(ar1: Array, ar2: Array) -> Array:
    return unique(np.concatenate((ar1, ar2), None))


@helper
def _as_set(a: Array, is_one: Flag) -> Array:
    return a.ravel() if is_one else unique(a)


@implements(np.intersect1d)
def intersect1d(
    ar1: Array, ar2: Array, assume_unique: Flag = False, return_indices: Flag = False
) -> Given:
    if not return_indices:
        both = sort(
            np.concatenate((_as_set(ar1, assume_unique), _as_set(ar2, assume_unique)))
        )
        return both[:-1][both[1:] == both[:-1]]
    if not assume_unique:
        (x, x_at), (y, y_at) = unique(ar1, True), unique(ar2, True)
        shared, in_x, in_y = intersect1d(x, y, True, True)
        return shared, x_at[in_x], y_at[in_y]
    both = np.concatenate((ar1, ar2), None)
    order = argsort(both, stable=True)
    pairs = np.flatnonzero(both[order[1:]] == both[order[:-1]])
    return both[order[pairs]], order[pairs], order[pairs + 1] - ar1.size


@implements(np.setdiff1d)
def setdiff1d(ar1: Array, ar2: Array, assume_unique: Flag = False) -> Array:
    values = _as_set(ar1, assume_unique)
    return values[isin(values, ar2, invert=True)]
