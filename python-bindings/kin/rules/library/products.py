"""Products of vectors and matrices, and convolutions."""

from __future__ import annotations

import numpy as np

from kin.rules.arrays.contractions import contract_axes
from kin.rules.arrays.views import strided
from kin.rules.library.definitions import (
    Array,
    Axis,
    Given,
    Index,
    check,
    each,
    helper,
    if_present,
    implements,
    refuse,
    static,
)
from kin.rules.library.shapes import multiply_each


@static
def _pair_axes(axes: Given, left: int, right: int) -> Given:
    if isinstance(axes, int):
        axes = tuple(range(left - axes, left)), tuple(range(axes))
    first, second = (
        np.lib.array_utils.normalize_axis_tuple(own, rank)
        for own, rank in zip(axes, (left, right), strict=True)
    )
    if len(first) != len(second):
        raise ValueError("shape-mismatch for sum")
    return first, second


@helper
def _contract(a: Array, b: Array, axes: Given) -> Array:
    return contract_axes(a, b, *_pair_axes(axes, a.ndim, b.ndim))


@implements(np.tensordot)
def tensordot(a: Array, b: Array, axes: Given = 2) -> Array:
    return np.asarray(_contract(a, b, axes))


@implements(np.dot, method="dot")
def dot(a: Array, b: Array) -> Array:
    if a.ndim == 0 or b.ndim == 0:
        return a * b
    return _contract(a, b, (-1, 0 if b.ndim == 1 else -2))


@implements(np.inner)
def inner(a: Array, b: Array) -> Array:
    return a * b if a.ndim == 0 or b.ndim == 0 else _contract(a, b, (-1, -1))


@helper
def as_vector(a: Array) -> Array:
    """Unlike `ravel`, it leaves a strided vector where it is."""
    return a if a.ndim == 1 else a.ravel()


@implements(np.vdot)
def vdot(a: Array, b: Array) -> Array:
    return dot(as_vector(a).conj(), as_vector(b))


@helper
def _check_depths(left: Given, right: Given) -> None:
    check(
        left == right,
        "the axes that are summed have the sizes {0} and {1}",
        left,
        right,
    )


@implements(np.vecdot, np.linalg.vecdot)
def vecdot(x1: Array, x2: Array, *, axis: Given = -1) -> Array:
    x, y = np.moveaxis(x1, axis, -1), np.moveaxis(x2, axis, -1)
    _check_depths(x.shape[-1], y.shape[-1])
    return np.einsum("...i,...i->...", x.conj(), y)


@implements(*if_present("matvec"))
def matvec(x1: Array, x2: Array) -> Array:
    check(x1.ndim >= 2 and x2.ndim >= 1, "matvec takes matrices and vectors")
    _check_depths(x1.shape[-1], x2.shape[-1])
    return np.einsum("...ij,...j->...i", x1, x2)


@implements(*if_present("vecmat"))
def vecmat(x1: Array, x2: Array) -> Array:
    check(x1.ndim >= 1 and x2.ndim >= 2, "vecmat takes vectors and matrices")
    _check_depths(x1.shape[-1], x2.shape[-2])
    return np.einsum("...i,...ij->...j", x1.conj(), x2)


@implements(np.linalg.multi_dot)
def multi_dot(arrays: Given) -> Array:
    """It multiplies from the end at which the product stays smaller."""
    parts = each(np.asarray, arrays)
    check(len(parts) >= 2, "multi_dot needs at least 2 arrays")
    if len(parts) == 2:
        return dot(*parts)
    first, last = parts[0], parts[-1]
    if not _are_chain(each(np.ndim, parts)):
        raise np.linalg.LinAlgError("multi_dot takes matrices, and vectors at the ends")
    if first.ndim == 1 or (last.ndim == 2 and len(first) <= last.shape[1]):
        return _multiply_from_left(parts)
    return _multiply_from_right(parts)


@static
def _are_chain(ranks: tuple[int, ...]) -> bool:
    return set(ranks) <= {1, 2} and set(ranks[1:-1]) == {2}


@helper
def _multiply_from_left(parts: Given) -> Array:
    return dot(_multiply_from_left(parts[:-1]), parts[-1]) if parts[1:] else parts[0]


@helper
def _multiply_from_right(parts: Given) -> Array:
    return dot(parts[0], _multiply_from_right(parts[1:])) if parts[1:] else parts[0]


@implements(np.outer)
def outer(a: Array, b: Array) -> Array:
    return as_vector(a)[:, None] * as_vector(b)


@implements(np.kron)
def kron(a: Array, b: Array) -> Array:
    if a.ndim != b.ndim or a.ndim not in (1, 2):
        refuse("numpy.kron of other than two vectors or two matrices")
    blocks = outer(a, b) if a.ndim == 1 else a[:, None, :, None] * b[:, None, :]
    return blocks.reshape(multiply_each(a.shape, b.shape))


@implements(np.trace, method="trace")
def trace(
    a: Array, offset: Index = 0, axis1: Axis = 0, axis2: Given = 1, dtype: Given = None
) -> Array:
    return np.sum(np.diagonal(a, offset, axis1, axis2), -1, dtype)


@implements(np.cross, np.linalg.cross)
def cross(a: Array, b: Array, *, axis: Given = -1) -> Array:
    x, y = np.moveaxis(a, axis, 0), np.moveaxis(b, axis, 0)
    check(
        len(x) == 3 and len(y) == 3,
        "cross takes vectors of 3 elements, not {0} and {1}",
        len(x),
        len(y),
    )
    parts = (
        x[1] * y[2] - x[2] * y[1],
        x[2] * y[0] - x[0] * y[2],
        x[0] * y[1] - x[1] * y[0],
    )
    return np.array(parts) if a.ndim == b.ndim == 1 else np.stack(parts, axis)


@helper
def _slide(signal: Array, taps: Array, left: Given, right: Given) -> Array:
    """The dot products with `taps`, which hang over the ends by up to so many."""
    length, count = len(signal), len(taps)
    inside = length - count + 1
    result = np.empty(left + inside + right, signal.dtype)
    windows = strided(signal, (count, inside), (signal.itemsize, signal.itemsize))
    result[left : left + inside] = taps @ windows
    for number in range(left + right):
        at = number if number < left else number + inside
        first, end = max(left - at, 0), min(length + left - at, count)
        result[at] = taps[first:end] @ signal[at - left + first : at - left + end]
    return result


@helper
def _count_overhang(count: Given, mode: Given) -> Given:
    check(mode in ("valid", "same", "full"), "mode is 'valid', 'same' or 'full'")
    if mode == "same":
        return count // 2, count - count // 2 - 1
    return (count - 1, count - 1) if mode == "full" else (0, 0)


@helper
def _as_signal(a: Array, other: Array) -> Array:
    check(a.ndim <= 1, "a signal has one dimension")
    check(a.size > 0, "a signal cannot be empty")
    return np.ascontiguousarray(a, np.result_type(a, other))


@implements(np.convolve)
def convolve(a: Array, v: Array, mode: Given = "full") -> Array:
    x, y = _as_signal(a, v), _as_signal(v, a)
    signal, taps = (x, y) if len(x) >= len(y) else (y, x)
    return _slide(signal, taps[::-1].copy(), *_count_overhang(len(taps), mode))


@implements(np.correlate)
def correlate(a: Array, v: Array, mode: Given = "valid") -> Array:
    x, y = _as_signal(a, v), _as_signal(v, a).conj()
    signal, taps = (x, y) if len(x) >= len(y) else (y, x)
    result = _slide(signal, taps, *_count_overhang(len(taps), mode))
    return result if len(x) >= len(y) else result[::-1].copy()


@implements(np.polyval)
def polyval(p: Array, x: Array) -> Array:
    check(p.ndim == 1, "the coefficients have one dimension")
    result = np.zeros(x.shape, np.result_type(p, x))
    for coefficient in p:
        result[...] = result * x + coefficient
    return result if x.ndim else result[()]
