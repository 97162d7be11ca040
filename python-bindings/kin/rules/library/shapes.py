"""Functions that move and repeat the elements of arrays."""

from __future__ import annotations

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value
from kin.rules.arrays.advanced_indexing import rotate
from kin.rules.arrays.views import contiguous, read_only, strided
from kin.rules.library.definitions import (
    Array,
    Axis,
    Given,
    Index,
    NewAxis,
    Operand,
    as_index,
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


@helper
def _with_rank(a: Array, rank: Given) -> Array:
    if a.ndim >= rank:
        return a
    return _with_rank(a[..., None] if a.ndim == 2 else a[None], rank)


@helper
def _each_with_rank(arrays: Given, rank: Given) -> Given:
    grown = each(_with_rank, arrays, rank)
    return grown[0] if len(grown) == 1 else grown


@implements(np.atleast_1d)
def atleast_1d(*arrays: Given) -> Given:
    return _each_with_rank(arrays, 1)


@implements(np.atleast_2d)
def atleast_2d(*arrays: Given) -> Given:
    return _each_with_rank(arrays, 2)


@implements(np.atleast_3d)
def atleast_3d(*arrays: Given) -> Given:
    return _each_with_rank(arrays, 3)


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


@implements(np.rot90)
def rot90(m: Array, k: Index = 1, axes: Axis = (0, 1)) -> Array:
    check(len(axes) == 2, "rot90 turns the plane of 2 axes")
    if k % 4 == 0:
        return m[...]
    if k % 4 == 2:
        return flip(m, axes)
    return swapaxes(flip(m, axes[1] if k % 4 == 1 else axes[0]), *axes)


@implements(np.matrix_transpose)
def matrix_transpose(x: Array) -> Array:
    check(x.ndim >= 2, "a matrix needs at least 2 dimensions")
    return swapaxes(x, -1, -2)


@rules.attribute(types.Array, "mT")
def get_matrix_transpose(b: Builder, a: Value) -> Value:
    return b.call(matrix_transpose, a)


@implements(np.broadcast_arrays)
def broadcast_arrays(*args: Given) -> Given:
    arrays = each(np.asarray, args)
    return each(np.broadcast_to, arrays, np.broadcast_shapes(*each(np.shape, arrays)))


@helper
def cut(a: Array, axis: Axis, start: Given, stop: Given) -> Array:
    return a[(*before(axis), slice(start, stop))]


@helper
def _add_shifts(shift: Operand) -> int:
    return int(np.sum(shift) if isinstance(shift, np.ndarray) else shift)


@helper
def _list_shifts(a: Array, axes: Given, shifts: Given, at: Given = 0) -> Given:
    """For each axis from `at` on, the sum of its shifts, or None."""
    if at == a.ndim:
        return ()
    rest = _list_shifts(a, axes, shifts, at + 1)
    if not _find(axes, at):
        return (None, *rest)
    total = sum(shifts[number] for number in _find(axes, at))
    return (total % max(a.shape[at], 1), *rest)


@static
def _find(axes: tuple[int, ...], axis: int) -> tuple[int, ...]:
    return tuple(number for number, each in enumerate(axes) if each == axis)


@helper
def _roll_axis(a: Array, shift: Given, axis: Axis) -> Array:
    return rotate(a, _list_shifts(a, (axis,), (_add_shifts(shift),)))


@implements(np.roll)
def roll(a: Array, shift: Index, axis: Given = None) -> Array:
    if axis is None:
        return _roll_axis(a.ravel(), shift, 0).reshape(a.shape)
    if not isinstance(axis, tuple):
        return _roll_axis(a, shift, axis)
    if len(axis) == 1:
        return _roll_axis(a, shift, axis[0])
    shifts = np.broadcast_to(shift, len(axis)).astype(np.int64)
    return rotate(a, _list_shifts(a, _normalize(axis, a.ndim), shifts))


@static
def _normalize(axes: tuple[int, ...], rank: int) -> tuple[int, ...]:
    return np.lib.array_utils.normalize_axis_tuple(axes, rank, allow_duplicate=True)


@implements(np.repeat, method="repeat")
def repeat(a: Array, repeats: Operand, axis: Axis = None) -> Array:
    if axis is None or a.ndim == 0:
        return repeat(a.ravel(), repeats, 0)
    count, head, tail = a.shape[axis], a.shape[:axis], a.shape[axis + 1 :]
    if isinstance(repeats, np.ndarray):
        return np.take(a, list_repeats(np.broadcast_to(repeats, (count,))), axis)
    result = np.empty((*head, count, repeats, *tail), a.dtype)
    result[...] = np.expand_dims(a, axis + 1)
    return result.reshape(*head, count * as_index(repeats), *tail)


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
def tile(A: Array, reps: Index) -> Array:  # noqa: N803
    if isinstance(reps, np.ndarray):
        refuse("an array for the repetitions of numpy.tile")
    counts = reps if isinstance(reps, tuple) else (reps,)
    counts = make_ones(A.ndim - len(counts)) + counts
    source = np.expand_dims(A, make_range(0, len(counts) - A.ndim))
    result = np.empty(_interleave(counts, source.shape), A.dtype)
    result[...] = np.expand_dims(source, _list_even(len(counts)))
    return result.reshape(multiply_each(counts, source.shape))


@static
def _list_even(count: int) -> tuple[int, ...]:
    return tuple(range(0, 2 * count, 2))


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
def sliding_window_view(x: Array, window_shape: Index, axis: Axis = None) -> Array:
    windows = window_shape if isinstance(window_shape, tuple) else (window_shape,)
    axes = list_reduced(axis, x.ndim)
    check(len(windows) == len(axes), "give a window's size for each axis")
    return read_only(_slide(x, windows, axes))
