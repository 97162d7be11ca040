"""Diagonals and triangles, and their positions."""

from __future__ import annotations

import numpy as np

from kin.rules.arrays.reductions import positions
from kin.rules.arrays.views import read_only, strided
from kin.rules.library.definitions import (
    Array,
    Axis,
    Given,
    Index,
    Operand,
    check,
    helper,
    implements,
    refuse,
)
from kin.rules.library.reductions import (
    make_ones,
)
from kin.rules.library.selection import cycle


@implements(np.diagonal, method="diagonal")
def diagonal(a: Array, offset: Index = 0, axis1: Axis = 0, axis2: Given = 1) -> Array:
    check(a.ndim >= 2, "a diagonal needs at least 2 dimensions")
    return read_only(get_diagonal(np.moveaxis(a, (axis1, axis2), (-2, -1)), offset))


@helper
def get_diagonal(a: Array, offset: Given) -> Array:
    corner = a[..., max(-offset, 0) :, max(offset, 0) :]
    shape = (*a.shape[:-2], min(corner.shape[-2], corner.shape[-1]))
    return strided(corner, shape, (*a.strides[:-2], a.strides[-2] + a.strides[-1]))


@implements(np.diag)
def diag(v: Array, k: Index = 0) -> Array:
    check(v.ndim in (1, 2), "diag takes 1 or 2 dimensions")
    if v.ndim == 2:
        return diagonal(v, k)
    result = np.zeros((len(v) + abs(k), len(v) + abs(k)), v.dtype)
    get_diagonal(result, k)[...] = v
    return result


@implements(np.fill_diagonal)
def fill_diagonal(a: Array, val: Operand) -> None:
    if a.ndim != 2:
        refuse("numpy.fill_diagonal of other than a matrix")
    line = get_diagonal(a, 0)
    if not isinstance(val, np.ndarray):
        line[...] = val
    elif val.size:
        line[...] = cycle(val, len(line))


@implements(np.tri)
def tri(N: Index, M: Index = None, k: Index = 0, dtype: Given = float) -> Array:  # noqa: N803
    columns = N if M is None else M
    below = positions(max(N, 0))[:, None] >= positions(max(columns, 0)) - k
    return below.astype(dtype, copy=False)


@implements(np.tril)
def tril(m: Array, k: Index = 0) -> Array:
    return np.where(tri(*m.shape[-2:], k=k, dtype=bool), m, m.dtype.type(0))


@implements(np.triu)
def triu(m: Array, k: Index = 0) -> Array:
    return np.where(tri(*m.shape[-2:], k=k - 1, dtype=bool), m.dtype.type(0), m)


@implements(np.tril_indices)
def tril_indices(n: Index, k: Index = 0, m: Index = None) -> Given:
    return np.nonzero(tri(n, m, k, bool))


@implements(np.triu_indices)
def triu_indices(n: Index, k: Index = 0, m: Index = None) -> Given:
    return np.nonzero(~tri(n, m, k - 1, bool))


@implements(np.tril_indices_from)
def tril_indices_from(arr: Array, k: Index = 0) -> Given:
    check(arr.ndim == 2, "a triangle needs 2 dimensions")
    return tril_indices(arr.shape[0], k, arr.shape[1])


@implements(np.triu_indices_from)
def triu_indices_from(arr: Array, k: Index = 0) -> Given:
    check(arr.ndim == 2, "a triangle needs 2 dimensions")
    return triu_indices(arr.shape[0], k, arr.shape[1])


@helper
def _repeat_item(item: Given, ones: Given) -> Given:
    return (item, *_repeat_item(item, ones[1:])) if ones else ()


@implements(np.diag_indices)
def diag_indices(n: Index, ndim: Given = 2) -> Given:
    return _repeat_item(np.arange(n), make_ones(ndim))


@implements(np.diag_indices_from)
def diag_indices_from(arr: Array) -> Given:
    check(arr.ndim >= 2, "a diagonal needs at least 2 dimensions")
    check(min(arr.shape) == max(arr.shape), "all axes must have one size")
    return diag_indices(len(arr), arr.ndim)
