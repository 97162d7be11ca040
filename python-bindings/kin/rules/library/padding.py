"""`np.pad`."""

from __future__ import annotations

import numpy as np

from kin.rules.library.definitions import (
    Array,
    Given,
    Index,
    check,
    helper,
    implements,
    refuse,
)
from kin.rules.library.shapes import cut


@helper
def _get_pair(given: Given, axis: Given) -> Given:
    """What `pad_width` or `constant_values` has for the two ends of an axis."""
    if not isinstance(given, tuple):
        return given, given
    own = given[axis if len(given) > 1 else 0] if isinstance(given[0], tuple) else given
    check(len(own) <= 2, "pad takes a number, a pair, or a pair for each axis")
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
    pad_width: Index,
    mode: Given = "constant",
    *,
    constant_values: Given = None,
) -> Array:
    if isinstance(pad_width, np.ndarray) or isinstance(constant_values, np.ndarray):
        refuse("an array for the widths or the values of numpy.pad")
    if isinstance(pad_width, tuple) and isinstance(pad_width[0], tuple):
        check(len(pad_width) in (1, array.ndim), "pad needs a pair for each axis")
    check(
        constant_values is None or mode == "constant",
        "only the mode 'constant' takes constant_values",
    )
    values = 0 if constant_values is None else constant_values
    result = np.empty(_widen(array.shape, pad_width, 0), array.dtype)
    _fill_padded(result, array, pad_width, mode, values, array.ndim - 1)
    return result
