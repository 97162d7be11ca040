"""Functions that join arrays and split them, and insert and delete elements."""

from __future__ import annotations

import operator

import numpy as np

from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import (
    SliceType,
    Value,
    as_items,
    make_tuple,
)
from kin.rules.arrays.reductions import positions
from kin.rules.library.definitions import (
    Array,
    Axis,
    Given,
    Index,
    NewAxis,
    check,
    each,
    helper,
    implements,
    need_kinds,
    refuse,
    serves,
    static,
)
from kin.rules.library.making import list_steps
from kin.rules.library.reductions import (
    make_range,
)
from kin.rules.library.selection import as_indices, as_operand, before
from kin.rules.library.shapes import cut
from kin.rules.objects.lists import is_list, new_list


@serves(np.concatenate, is_list)
def _concatenate_list(arrays: Given, axis: Axis = 0, *, dtype: Given = None) -> Array:
    if axis is None:
        return _concatenate_list(_each_part(np.ravel, arrays), dtype=dtype)
    parts = _each_part(np.asarray, arrays)
    first, count = parts[0], 0
    check(first.ndim > 0, "the arrays to join must have at least one dimension")
    for part in parts:
        check(
            _resize_axis(part, axis, 0) == _resize_axis(first, axis, 0),
            "the arrays to join differ in the size of another axis",
        )
        count += part.shape[axis]
    result = np.empty_like(first, dtype, shape=_resize_axis(first, axis, count))
    start = 0
    for part in parts:
        cut(result, axis, start, start + part.shape[axis])[...] = part
        start += part.shape[axis]
    return result


@helper
def _resize_axis(a: Array, axis: Given, size: Given) -> Given:
    """The shape of `a`, with another size in one axis."""
    return (*a.shape[:axis], size, *a.shape[axis + 1 :])


@helper
def _each_part(function: Given, arrays: Given, *rest: Given) -> Given:
    """Like `each`, for a tuple or a list of what NumPy takes as arrays."""
    if not isinstance(arrays, list):
        return each(function, each(np.asarray, arrays), *rest)
    check(len(arrays) > 0, "there is no array to join")
    made = new_list((function, rest, arrays))
    for array in arrays:
        made.append(function(np.asarray(array), *rest))
    return made


@implements(np.stack)
def stack(arrays: Given, axis: NewAxis = 0, *, dtype: Given = None) -> Array:
    parts = _each_part(np.expand_dims, arrays, axis)
    return np.concatenate(parts, axis, dtype=dtype)


@implements(np.hstack)
def hstack(tup: Given, *, dtype: Given = None) -> Array:
    parts = _each_part(np.atleast_1d, tup)
    return np.concatenate(parts, 0 if parts[0].ndim == 1 else 1, dtype=dtype)


@implements(np.vstack)
def vstack(tup: Given, *, dtype: Given = None) -> Array:
    return np.concatenate(_each_part(np.atleast_2d, tup), dtype=dtype)


@implements(np.dstack)
def dstack(tup: Given) -> Array:
    return np.concatenate(_each_part(np.atleast_3d, tup), 2)


@helper
def _as_column(a: Array) -> Array:
    return a if a.ndim > 1 else np.atleast_2d(a).T


@implements(np.column_stack)
def column_stack(tup: Given) -> Array:
    return np.concatenate(_each_part(_as_column, tup), 1)


@implements(np.append)
def append(arr: Array, values: Array, axis: Axis = None) -> Array:
    return np.concatenate((arr, values), axis)


@helper
def _join_rows(parts: Given) -> Array:
    return np.concatenate(each(np.atleast_1d, _make_alike(parts)))


@helper
def _join_columns(parts: Given) -> Array:
    return np.concatenate(each(_as_column, _make_alike(parts)), -1)


@helper
def _make_alike(parts: Given) -> Given:
    operands = each(as_operand, parts)
    return each(np.asarray, operands, np.result_type(*operands))


@rules.function(operator.getitem)
def join_items(b: Builder, joiner: Value, index: Value) -> Value | None:
    """`np.r_[...]` and `np.c_[...]`."""
    if joiner.constant is not np.r_ and joiner.constant is not np.c_:
        return None
    if any(isinstance(item.constant, str) for item in as_items(index)):
        raise b.unsupported("a string in numpy.r_ or numpy.c_")
    parts = make_tuple(
        b.call(list_steps, *item.items) if isinstance(item.type, SliceType) else item
        for item in as_items(index)
    )
    return b.call(_join_rows if joiner.constant is np.r_ else _join_columns, parts)


# Splitting


@static
def _list_sections(count: int) -> tuple[int, ...]:
    if count <= 0:
        raise ValueError("the number of sections must be positive")
    return tuple(range(count))


@helper
def _cut_section(number: Given, a: Array, axis: Given, count: Given) -> Array:
    """The first sections have one element more than the others."""
    size, extra = divmod(a.shape[axis], count)
    start = number * size + min(number, extra)
    return cut(a, axis, start, start + size + int(number < extra))


@helper
def _cut_between(number: Given, a: Array, axis: Given, bounds: Given) -> Array:
    return cut(a, axis, bounds[number], bounds[number + 1])


@implements(np.array_split)
def array_split(ary: Array, indices_or_sections: Index, axis: Axis = 0) -> Given:
    """A tuple, where NumPy gives a list."""
    given = indices_or_sections
    if isinstance(given, np.ndarray):
        refuse("splitting at an array of positions, whose length decides the result's")
    if isinstance(given, tuple):
        numbers = make_range(0, len(given) + 1)
        return each(_cut_between, numbers, ary, axis, (0, *given, None))
    return each(_cut_section, _list_sections(given), ary, axis, given)


@implements(np.split)
def split(ary: Array, indices_or_sections: Index, axis: Axis = 0) -> Given:
    parts = array_split(ary, indices_or_sections, axis)
    if not isinstance(indices_or_sections, tuple):
        size = ary.shape[axis]
        check(
            size % len(parts) == 0, "cannot split the size {0} into equal parts", size
        )
    return parts


@implements(np.hsplit)
def hsplit(ary: Array, indices_or_sections: Given) -> Given:
    check(ary.ndim >= 1, "hsplit needs at least 1 dimension")
    return split(ary, indices_or_sections, 1 if ary.ndim > 1 else 0)


@implements(np.vsplit)
def vsplit(ary: Array, indices_or_sections: Given) -> Given:
    check(ary.ndim >= 2, "vsplit needs at least 2 dimensions")
    return split(ary, indices_or_sections)


# Inserting and deleting


@helper
def _lengthen(a: Array, axis: Given, count: Given) -> Array:
    return np.empty_like(a, shape=_resize_axis(a, axis, a.shape[axis] + count))


@helper
def _insert_block(a: Array, at: Given, block: Array, axis: Given) -> Array:
    end = at + block.shape[axis]
    result = _lengthen(a, axis, block.shape[axis])
    cut(result, axis, 0, at)[...] = cut(a, axis, 0, at)
    cut(result, axis, at, end)[...] = block
    cut(result, axis, end, None)[...] = cut(a, axis, at, None)
    return result


@implements(np.insert)
def insert(arr: Array, obj: Given, values: Given, axis: Axis = None) -> Array:
    if axis is None:
        return insert(arr.ravel(), obj, values, 0)
    count = arr.shape[axis]
    given = positions(count)[obj] if isinstance(obj, slice) else as_indices(obj)
    need_kinds("the index of insert", "iu", given.dtype)
    check(given.ndim <= 1, "insert takes a position, or a vector of them")
    at = given.astype(np.int64).ravel()
    if np.any((at < -count) | (at > count)):
        raise IndexError("a position to insert at is out of bounds")
    at = np.where(at < 0, at + count, at)
    new = np.asarray(values, arr.dtype)
    block = np.expand_dims(new, make_range(0, arr.ndim - new.ndim))
    if given.ndim == 0:
        return _insert_block(arr, at[0], np.moveaxis(block, 0, axis), axis)
    if len(at) == 1:
        return _insert_block(arr, at[0], block, axis)
    # Each moves up by the number of those that go in before it.
    at[np.argsort(at, stable=True)] += positions(len(at))
    result = _lengthen(arr, axis, len(at))
    is_old = np.ones(count + len(at), bool)
    is_old[at] = False
    result[(*before(axis), at)] = new
    result[(*before(axis), is_old)] = arr
    return result


@implements(np.delete)
def delete(arr: Array, obj: Given, axis: Axis = None) -> Array:
    if axis is None:
        return delete(arr.ravel(), obj, 0)
    count = arr.shape[axis]
    is_kept = np.ones(count, bool)
    if isinstance(obj, slice):
        is_kept[obj] = False
    else:
        given = as_indices(obj)
        if given.dtype.kind == "b":
            check(given.shape == (count,), "a mask needs the size of the axis")
        is_kept[given] = False
    return arr[(*before(axis), is_kept)]
