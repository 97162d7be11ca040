"""Functions that move, repeat, join and cut the elements of arrays."""

from __future__ import annotations

import numpy as np

from kin.rules.arrays.reductions import positions
from kin.rules.arrays.views import contiguous, read_only, strided
from kin.rules.library.definitions import (
    Array,
    Axis,
    Given,
    NewAxis,
    Operand,
    check,
    each,
    helper,
    implements,
    refuse,
    static,
)
from kin.rules.library.reductions import list_reduced, make_ones, make_range
from kin.rules.library.selection import before, list_repeats


@static
def _move(rank: int, source: Given, destination: Given) -> tuple[int, ...]:
    """Each axis has its own number as its size, so NumPy shows where that goes."""
    return np.moveaxis(np.empty(range(rank)), source, destination).shape


@implements(np.moveaxis)
def moveaxis(a: Array, source: Axis, destination: Axis) -> Array:
    return np.transpose(a, _move(a.ndim, source, destination))


@static
def _swap(rank: int, first: int, second: int) -> tuple[int, ...]:
    return np.empty(range(rank)).swapaxes(first, second).shape


@implements(np.swapaxes, method="swapaxes")
def swapaxes(a: Array, axis1: Axis, axis2: Axis) -> Array:
    return np.transpose(a, _swap(a.ndim, axis1, axis2))


@static
def _index_new_axes(rank: int, axis: Given) -> tuple[object, ...]:
    shape = np.expand_dims(np.empty((0,) * rank), axis).shape
    return (*(None if size else slice(None) for size in shape), ...)


@helper
def _insert_axis(a: Array, axis: NewAxis) -> Array:
    return a[_index_new_axes(a.ndim, axis)]


@implements(np.expand_dims)
def expand_dims(a: Array, axis: Given) -> Array:
    if isinstance(axis, tuple):
        return a[_index_new_axes(a.ndim, axis)]
    return _insert_axis(a, axis)


@implements(np.atleast_1d)
def atleast_1d(a: Array) -> Array:
    return a if a.ndim else a[None]


@implements(np.atleast_2d)
def atleast_2d(a: Array) -> Array:
    return a if a.ndim > 1 else atleast_1d(a)[None]


@implements(np.atleast_3d)
def atleast_3d(a: Array) -> Array:
    return a if a.ndim > 2 else atleast_2d(a)[..., None]


@implements(np.ascontiguousarray)
def ascontiguousarray(a: Array, dtype: Given = None) -> Array:
    if dtype is None or a.dtype == np.dtype(dtype):
        return contiguous(atleast_1d(a))
    return atleast_1d(a).astype(dtype, "C")


@implements(np.asfortranarray)
def asfortranarray(a: Array, dtype: Given = None) -> Array:
    return ascontiguousarray(a.T, dtype).T


@static
def _index_backwards(rank: int, axes: tuple[int, ...]) -> tuple[slice, ...]:
    return tuple(slice(None, None, -1 if x in axes else None) for x in range(rank))


@implements(np.flip)
def flip(m: Array, axis: Axis = None) -> Array:
    return m[_index_backwards(m.ndim, list_reduced(axis, m.ndim))]


@implements(np.flipud)
def flipud(m: Array) -> Array:
    check(m.ndim >= 1, "flipud needs at least 1 dimension")
    return m[::-1]


@implements(np.fliplr)
def fliplr(m: Array) -> Array:
    check(m.ndim >= 2, "fliplr needs at least 2 dimensions")
    return m[:, ::-1]


@helper
def cut(a: Array, axis: Axis, start: Given, stop: Given) -> Array:
    return a[(*before(axis), slice(start, stop))]


@helper
def _roll_axis(a: Array, shift: Given, axis: Axis) -> Array:
    count = a.shape[axis]
    split = shift % max(count, 1)
    result = np.empty_like(a)
    cut(result, axis, split, None)[...] = cut(a, axis, 0, count - split)
    cut(result, axis, 0, split)[...] = cut(a, axis, count - split, None)
    return result


@implements(np.roll)
def roll(a: Array, shift: Given, axis: Given = None) -> Array:
    if axis is None:
        return _roll_axis(a.ravel(), np.sum(shift), 0).reshape(a.shape)
    if not isinstance(axis, tuple):
        return _roll_axis(a, np.sum(shift) if isinstance(shift, tuple) else shift, axis)
    shifts = shift if isinstance(shift, tuple) else (shift, shift)
    rolled = _roll_axis(a, shifts[0], axis[0])
    if len(axis) == 1:
        return rolled
    return roll(
        rolled,
        shifts[1:] if isinstance(shift, tuple) and len(shift) > 1 else shifts[0],
        axis[1:],
    )


@implements(np.repeat, method="repeat")
def repeat(a: Array, repeats: Operand, axis: Axis = None) -> Array:
    if axis is None or a.ndim == 0:
        return repeat(a.ravel(), repeats, 0)
    count, head, tail = a.shape[axis], a.shape[:axis], a.shape[axis + 1 :]
    if isinstance(repeats, np.ndarray):
        return np.take(a, list_repeats(np.broadcast_to(repeats, (count,))), axis)
    result = np.empty((*head, count, repeats, *tail), a.dtype)
    result[...] = np.expand_dims(a, axis + 1)
    return result.reshape(*head, count * repeats, *tail)


@helper
def _interleave(first: Given, second: Given) -> Given:
    if not first:
        return ()
    return (first[0], second[0], *_interleave(first[1:], second[1:]))


@helper
def multiply_each(first: Given, second: Given) -> Given:
    if not first:
        return ()
    return (first[0] * second[0], *multiply_each(first[1:], second[1:]))


@implements(np.tile)
def tile(A: Array, reps: Given) -> Array:  # noqa: N803
    counts = reps if isinstance(reps, tuple) else (reps,)
    counts = make_ones(A.ndim - len(counts)) + counts
    source = np.expand_dims(A, make_range(0, len(counts) - A.ndim))
    result = np.empty(_interleave(counts, source.shape), A.dtype)
    result[...] = np.expand_dims(source, _list_even(len(counts)))
    return result.reshape(multiply_each(counts, source.shape))


@static
def _list_even(count: int) -> tuple[int, ...]:
    return tuple(range(0, 2 * count, 2))


# Padding


@helper
def _get_pair(given: Given, axis: Given) -> Given:
    """What `pad_width` or `constant_values` has for the two ends of an axis."""
    if not isinstance(given, tuple):
        return given, given
    own = given[axis if len(given) > 1 else 0] if isinstance(given[0], tuple) else given
    return own[0], own[-1]


@helper
def _widen(shape: Given, widths: Given, axis: Given) -> Given:
    if axis == len(shape):
        return ()
    left, right = _get_pair(widths, axis)
    check(left >= 0 and right >= 0, "a pad's width cannot be negative")
    return (left + shape[axis] + right, *_widen(shape, widths, axis + 1))


@helper
def _find_source(position: Given, count: Given, mode: Given) -> Given:
    """Which of `count` elements a position beyond them repeats."""
    if mode == "edge":
        return min(max(position, 0), count - 1)
    if mode == "wrap":
        return position % count
    if mode == "symmetric":
        folded = position % (2 * count)
        return min(folded, 2 * count - 1 - folded)
    if mode != "reflect":
        refuse("this mode of numpy.pad")
    folded = position % max(2 * count - 2, 1)
    return min(folded, 2 * count - 2 - folded)


@helper
def _fill_padded(
    result: Array, a: Array, widths: Given, mode: Given, values: Given, axis: Given
) -> None:
    """The axes up to `axis` are still to pad, and NumPy begins with the first."""
    if axis < 0:
        result[...] = a
        return
    left, right = _get_pair(widths, axis)
    count = a.shape[axis]
    _fill_padded(
        cut(result, axis, left, left + count), a, widths, mode, values, axis - 1
    )
    if mode == "constant":
        low, high = _get_pair(values, axis)
        cut(result, axis, 0, left)[...] = low
        cut(result, axis, left + count, None)[...] = high
        return
    check(count > 0 or left + right == 0, "only a constant can pad an empty axis")
    rows = np.moveaxis(result, axis, 0)
    for number in range(left + right):
        position = number if number < left else number + count
        rows[position] = rows[left + _find_source(position - left, count, mode)]


@implements(np.pad)
def pad(
    array: Array,
    pad_width: Given,
    mode: Given = "constant",
    *,
    constant_values: Given = 0,
) -> Array:
    result = np.empty(_widen(array.shape, pad_width, 0), array.dtype)
    _fill_padded(result, array, pad_width, mode, constant_values, array.ndim - 1)
    return result


# Joining


@implements(np.stack)
def stack(arrays: Given, axis: NewAxis = 0, *, dtype: Given = None) -> Array:
    parts = each(np.expand_dims, arrays, axis)
    return np.concatenate(parts, axis, dtype=dtype)


@implements(np.hstack)
def hstack(tup: Given, *, dtype: Given = None) -> Array:
    parts = each(np.atleast_1d, tup)
    return np.concatenate(parts, 0 if parts[0].ndim == 1 else 1, dtype=dtype)


@implements(np.vstack)
def vstack(tup: Given, *, dtype: Given = None) -> Array:
    return np.concatenate(each(np.atleast_2d, tup), dtype=dtype)


@implements(np.dstack)
def dstack(tup: Given) -> Array:
    return np.concatenate(each(np.atleast_3d, tup), 2)


@helper
def _as_column(a: Array) -> Array:
    return a if a.ndim > 1 else np.atleast_2d(a).T


@implements(np.column_stack)
def column_stack(tup: Given) -> Array:
    return np.concatenate(each(_as_column, tup), 1)


@implements(np.append)
def append(arr: Array, values: Array, axis: Axis = None) -> Array:
    return np.concatenate((arr, values), axis)


# Diagonals, triangles and differences


@implements(np.diagonal, method="diagonal")
def diagonal(a: Array, offset: Given = 0, axis1: Axis = 0, axis2: Given = 1) -> Array:
    check(a.ndim >= 2, "a diagonal needs at least 2 dimensions")
    return read_only(get_diagonal(np.moveaxis(a, (axis1, axis2), (-2, -1)), offset))


@helper
def get_diagonal(a: Array, offset: Given) -> Array:
    corner = a[..., max(-offset, 0) :, max(offset, 0) :]
    shape = (*a.shape[:-2], min(corner.shape[-2], corner.shape[-1]))
    return strided(corner, shape, (*a.strides[:-2], a.strides[-2] + a.strides[-1]))


@implements(np.diag)
def diag(v: Array, k: Given = 0) -> Array:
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
    get_diagonal(a, 0)[...] = val


@implements(np.tri)
def tri(N: Given, M: Given = None, k: Given = 0, dtype: Given = float) -> Array:  # noqa: N803
    columns = N if M is None else M
    below = positions(max(N, 0))[:, None] >= positions(max(columns, 0)) - k
    return below.astype(dtype, copy=False)


@implements(np.tril)
def tril(m: Array, k: Given = 0) -> Array:
    return np.where(tri(*m.shape[-2:], k=k, dtype=bool), m, m.dtype.type(0))


@implements(np.triu)
def triu(m: Array, k: Given = 0) -> Array:
    return np.where(tri(*m.shape[-2:], k=k - 1, dtype=bool), m.dtype.type(0), m)


@helper
def _differ(a: Array, axis: Axis) -> Array:
    later, earlier = cut(a, axis, 1, None), cut(a, axis, 0, -1)
    return later != earlier if a.dtype.kind == "b" else later - earlier


@helper
def _as_edge(given: Array, a: Array, axis: Given) -> Array:
    if given.ndim:
        return given
    return np.broadcast_to(given, (*a.shape[:axis], 1, *a.shape[axis + 1 :]))


@implements(np.diff)
def diff(
    a: Array, n: Given = 1, axis: Axis = -1, prepend: Array = None, append: Array = None
) -> Array:
    check(a.ndim > 0, "diff needs at least 1 dimension")
    check(n >= 0, "the order of diff must not be negative")
    if prepend is not None:
        a = np.concatenate((_as_edge(prepend, a, axis), a), axis)
    if append is not None:
        a = np.concatenate((a, _as_edge(append, a, axis)), axis)
    if n == 1:
        return _differ(a, axis)
    for _ in range(n):
        a = _differ(a, axis)
    return a


@helper
def _slide(x: Array, windows: Given, axes: Given) -> Array:
    if not axes:
        return x
    axis, size = axes[0], windows[0]
    check(0 <= size <= x.shape[axis], "a window must fit in its axis")
    shape = (*x.shape[:axis], x.shape[axis] - size + 1, *x.shape[axis + 1 :], size)
    return _slide(
        strided(x, shape, (*x.strides, x.strides[axis])), windows[1:], axes[1:]
    )


@implements(np.lib.stride_tricks.sliding_window_view)
def sliding_window_view(x: Array, window_shape: Given, axis: Axis = None) -> Array:
    windows = window_shape if isinstance(window_shape, tuple) else (window_shape,)
    axes = list_reduced(axis, x.ndim)
    check(len(windows) == len(axes), "give a window's size for each axis")
    return read_only(_slide(x, windows, axes))
