"""Functions that test elements, find them, and pick them by their positions."""

from __future__ import annotations

import numpy as np

from kin.rules.arrays.reductions import positions
from kin.rules.library.definitions import (
    Array,
    Axis,
    Given,
    Index,
    Operand,
    check,
    each,
    helper,
    implements,
    need_kinds,
    on_host,
    static,
)
from kin.rules.library.reductions import make_range

_SIZED_BY_DATA = "the size of its result depends on the data"
_ONES, _LOW_BITS, _TO_BITS = 0x0101010101010101, 0x7F7F7F7F7F7F7F7F, 0x0102040810204080
#: For each byte, the positions of its bits, those that are set first.
_TRUE_BITS = np.argsort(~np.arange(256)[:, None] >> np.arange(8) & 1, stable=True)


@implements(np.clip, method="clip")
def clip(
    a: Operand,
    a_min: Operand = None,
    a_max: Operand = None,
    *,
    min: Operand = None,
    max: Operand = None,
) -> Array:
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    raised = a if low is None else np.maximum(a, _bring_in_range(low, a))
    if high is None:
        return np.copy(a) if low is None else raised
    return np.minimum(raised, _bring_in_range(high, a))


@helper
def _bring_in_range(bound: Given, a: Given) -> Given:
    """Python's integer may lie beyond what the elements can be."""
    if isinstance(bound, int) and a.dtype.kind in ("i", "u") and a.dtype != np.int64:
        limits = np.iinfo(a.dtype)
        bound = max(bound, limits.min)
        return bound if a.dtype == np.uint64 else min(bound, limits.max)
    return bound


@implements(np.isclose)
def isclose(
    a: Operand,
    b: Operand,
    rtol: Operand = 1e-5,
    atol: Operand = 1e-8,
    equal_nan: Given = False,
) -> Array:
    y = b * 1.0
    is_close = (np.abs(a - y) <= atol + rtol * abs(y)) & np.isfinite(y) | (a == y)
    return is_close | ((a != a) & (y != y) & bool(equal_nan))


@implements(np.allclose)
def allclose(
    a: Operand,
    b: Operand,
    rtol: Operand = 1e-5,
    atol: Operand = 1e-8,
    equal_nan: Given = False,
) -> bool:
    return bool(np.all(isclose(a, b, rtol, atol, equal_nan)))


@implements(np.array_equal)
def array_equal(a1: Array, a2: Array, equal_nan: Given = False) -> bool:
    if a1.shape != a2.shape:
        return False
    return bool(np.all((a1 == a2) | ((a1 != a1) & (a2 != a2) & bool(equal_nan))))


@implements(np.fix)
def fix(x: Array) -> Array:
    return np.trunc(x)


@implements(np.isreal)
def isreal(x: Operand) -> Array:
    return np.equal(x.imag, 0)


@implements(np.iscomplex)
def iscomplex(x: Operand) -> Array:
    return np.not_equal(x.imag, 0)


@on_host(_SIZED_BY_DATA)
def _list_true(flags: Array) -> Array:
    """Eight flags at a time. Eight positions are stored, and the true ones are kept."""
    found = np.empty(np.count_nonzero(flags) + 8, np.int64)
    whole = len(flags) & -32
    words, count = flags[:whole].view(np.uint64), 0
    for first in range(0, len(words), 4):
        if words[first] | words[first + 1] | words[first + 2] | words[first + 3]:
            for number in range(first, first + 4):
                # Each byte that is not 0 becomes 1, and products gather those.
                word = words[number]
                ones = (((word & _LOW_BITS) + _LOW_BITS | word) >> 7) & _ONES
                offsets = _TRUE_BITS[(ones * _TO_BITS) >> 56]
                for k in range(8):
                    found[count + k] = 8 * number + offsets[k]
                count += int(np.int64((ones * _ONES) >> 56))
    for position in range(whole, len(flags)):
        found[count] = position
        count += int(flags[position])
    return found[:count]


@implements(np.flatnonzero)
def flatnonzero(a: Array) -> Array:
    return _list_true(a.astype(bool, copy=False).ravel())


@helper
def unravel(flat: Given, shape: Given) -> Given:
    if len(shape) == 1:
        return (flat,)
    outer = flat // shape[-1]
    return (*unravel(outer, shape[:-1]), flat - outer * shape[-1])


@implements(np.unravel_index)
def unravel_index(indices: Operand, shape: Index) -> Given:
    need_kinds("unravel_index", "biu", indices.dtype)
    sizes = shape if isinstance(shape, tuple) else (shape,)
    check(
        np.all((indices >= 0) & (indices < np.prod(sizes))),
        "an index is out of bounds for this shape",
    )
    return unravel(indices.astype(np.int64), sizes)


@implements(np.nonzero, method="nonzero")
def nonzero(a: Array) -> Given:
    check(a.ndim > 0, "nonzero needs at least 1 dimension")
    return unravel(flatnonzero(a), a.shape)


@implements(np.where)
def where(condition: Array) -> Given:
    return nonzero(condition)


@implements(np.argwhere)
def argwhere(a: Array) -> Array:
    return np.stack(nonzero(a), 1) if a.ndim else argwhere(a[None])[:, :0]


@helper
def as_operand(given: Operand) -> Given:
    return given


@helper
def as_indices(given: Given) -> Array:
    """Unlike `np.asarray`, it takes an empty list for integers."""
    is_empty = isinstance(given, tuple) and not given
    return np.empty(0, np.int64) if is_empty else np.asarray(given)


@helper
def apply_mode(indices: Given, count: Given, mode: Given) -> Array:
    """Booleans count as numbers. With 'raise', the caller checks the bounds."""
    check(mode in ("raise", "wrap", "clip"), "mode is 'raise', 'wrap' or 'clip'")
    given = as_indices(indices)
    need_kinds("an index", "biu", given.dtype)
    at = given.astype(np.int64, copy=False)
    if mode == "wrap":
        return np.asarray(at % count)
    return np.asarray(np.clip(at, 0, count - 1)) if mode == "clip" else at


@implements(np.take, method="take")
def take(
    a: Array, indices: Given, axis: Axis = None, *, mode: Given = "raise"
) -> Array:
    if axis is None or a.ndim == 0:
        return take(a.ravel(), indices, 0, mode=mode)
    return a[(*before(axis), apply_mode(indices, a.shape[axis], mode))]


@helper
def cycle(values: Array, count: Given) -> Array:
    """The first `count` of its elements, repeated as often as it takes."""
    return values.ravel()[positions(count) % values.size]


@implements(method="compress")
def compress_method(a: Array, condition: Array, axis: Axis = None) -> Array:
    check(condition.ndim == 1, "the condition of compress has one dimension")
    return take(a, flatnonzero(condition), axis)


@implements(np.compress)
def compress(condition: Array, a: Array, axis: Given = None) -> Array:
    return compress_method(a, condition, axis)


@implements(np.extract)
def extract(condition: Array, arr: Array) -> Array:
    return take(arr, flatnonzero(condition))


@helper
def _choose_first(conditions: Given, choices: Given, dtype: Given) -> Array:
    """The last choice is the default."""
    choice = np.asarray(choices[0]).astype(dtype, copy=False)
    if not conditions:
        return choice
    need_kinds("a condition of select", "b", conditions[0].dtype)
    return np.where(
        conditions[0], choice, _choose_first(conditions[1:], choices[1:], dtype)
    )


@implements(np.select)
def select(condlist: Given, choicelist: Given, default: Operand = 0) -> Array:
    conditions, choices = each(as_operand, condlist), each(as_operand, choicelist)
    check(
        0 < len(conditions) == len(choices), "select needs a choice for each condition"
    )
    dtype = np.result_type(*choices, default)
    return np.asarray(_choose_first(conditions, (*choices, default), dtype))


@helper
def _ravel_axes(indices: Given, sizes: Given, axes: Given, mode: Given) -> Array:
    """`axes` begins with the fastest."""
    axis = axes[0]
    at = apply_mode(
        indices[axis], sizes[axis], mode[axis] if isinstance(mode, tuple) else mode
    )
    check(
        np.all((at >= 0) & (at < sizes[axis])),
        "an index is out of bounds for this shape",
    )
    if len(axes) == 1:
        return at + 0
    return _ravel_axes(indices, sizes, axes[1:], mode) * int(sizes[axis]) + at


@implements(np.ravel_multi_index)
def ravel_multi_index(
    multi_index: Given, dims: Index, mode: Given = "raise", order: Given = "C"
) -> Array:
    sizes = dims if isinstance(dims, tuple) else (dims,)
    check(order in ("C", "F"), "order is 'C' or 'F'")
    check(len(multi_index) == len(sizes), "give an index for each axis")
    check(np.prod(sizes, dtype=np.float64) < 2.0**63, "this shape is too large")
    axes = make_range(0, len(sizes))
    return _ravel_axes(multi_index, sizes, axes[::-1] if order == "C" else axes, mode)


@static
def before(axis: int) -> tuple[slice, ...]:
    """The start of an index whose next item is for `axis`."""
    return (slice(None),) * axis


@helper
def index_along(shape: Given, indices: Given, axis: Given, at: Given = 0) -> Given:
    check(
        len(shape) == indices.ndim, "the indices need as many dimensions as the array"
    )
    need_kinds("an index along an axis", "iu", indices.dtype)
    if at == len(shape):
        return ()
    own = (
        indices
        if at == axis
        else np.expand_dims(positions(shape[at]), make_range(1, len(shape) - at))
    )
    return (own, *index_along(shape, indices, axis, at + 1))


@implements(np.take_along_axis)
def take_along_axis(arr: Array, indices: Array, axis: Axis = -1) -> Array:
    if axis is None:
        return take_along_axis(arr.ravel(), indices, 0)
    return arr[index_along(arr.shape, indices, axis)]


@on_host(_SIZED_BY_DATA)
def _count_up(counts: Array) -> Array:
    found, end = np.empty(np.sum(counts), np.int64), 0
    for position in range(len(counts)):
        for _ in range(counts[position]):
            found[end] = position
            end += 1
    return found


@helper
def list_repeats(counts: Array) -> Array:
    """Each position, as often as its count says."""
    check(counts.dtype.kind in ("i", "u", "b"), "the repeats must be integers")
    wide = counts.astype(np.int64)
    check(np.all(wide >= 0), "the repeats must not be negative")
    if np.sum(wide, dtype=np.float64) > 2.0**62:
        raise MemoryError
    return _count_up(wide)
