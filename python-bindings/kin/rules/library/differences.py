"""Differences between neighbours, and the derivatives and integrals made of them."""

from __future__ import annotations

import numpy as np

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
    is_constant,
    need_cast,
    need_kinds,
    refuse,
    static,
)
from kin.rules.library.reductions import (
    list_reduced,
    make_range,
)
from kin.rules.library.shapes import cut
from kin.rules.library.statistics import to_inexact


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
    a: Array, n: Index = 1, axis: Axis = -1, prepend: Array = None, append: Array = None
) -> Array:
    if is_constant(n) and n == 0:
        return a
    given = a
    check(a.ndim > 0, "diff needs at least 1 dimension")
    check(n >= 0, "the order of diff must not be negative")
    if prepend is not None:
        a = np.concatenate((_as_edge(prepend, a, axis), a), axis)
    if append is not None:
        a = np.concatenate((a, _as_edge(append, a, axis)), axis)
    if n == 0:
        return given.astype(a.dtype, copy=False)
    if n == 1:
        return _differ(a, axis)
    for _ in range(n):
        a = _differ(a, axis)
    return a


@helper
def _as_end(given: Array, dtype: Given) -> Array:
    need_cast(given.dtype, dtype, "same_kind")
    return given.ravel().astype(dtype, copy=False)


@implements(np.ediff1d)
def ediff1d(ary: Array, to_end: Array = None, to_begin: Array = None) -> Array:
    flat = ary.ravel()
    steps = flat[1:] - flat[:-1]
    if to_begin is not None:
        steps = np.concatenate((_as_end(to_begin, ary.dtype), steps))
    if to_end is not None:
        steps = np.concatenate((steps, _as_end(to_end, ary.dtype)))
    return steps


@helper
def _find_edge_slope(y: Array, near: Given, far: Given, order: Given) -> Array:
    """At the start of the last axis, whose first two steps are `near` and `far`."""
    if order == 1:
        return (y[..., 1] - y[..., 0]) / near
    both = near + far
    return (
        -(near + both) / (near * both) * y[..., 0]
        + both / (near * far) * y[..., 1]
        - near / (far * both) * y[..., 2]
    )


@helper
def _differentiate(f: Array, axis: Axis, spacing: Operand, order: Given) -> Array:
    check(f.shape[axis] > order, "a gradient needs more elements than its edge_order")
    result = np.empty_like(f)
    y, slopes = np.moveaxis(f, axis, -1), np.moveaxis(result, axis, -1)
    if not isinstance(spacing, np.ndarray) or spacing.ndim == 0:
        step = spacing * 1.0
        slopes[..., 1:-1] = (y[..., 2:] - y[..., :-2]) / (2.0 * step)
        slopes[..., 0] = _find_edge_slope(y, step, step, order)
        slopes[..., -1] = _find_edge_slope(y[..., ::-1], -step, -step, order)
        return result
    check(spacing.shape == (f.shape[axis],), "coordinates need the size of their axis")
    steps = diff(spacing.astype(to_inexact(spacing.dtype), copy=False))
    left, right = steps[:-1], steps[1:]
    if np.all(left == right):
        # The middle element has no weight, so a NaN there does no harm.
        slopes[..., 1:-1] = (y[..., 2:] - y[..., :-2]) / (2.0 * left)
    else:
        slopes[..., 1:-1] = (
            -right / (left * (left + right)) * y[..., :-2]
            + (right - left) / (left * right) * y[..., 1:-1]
            + left / (right * (left + right)) * y[..., 2:]
        )
    slopes[..., 0] = _find_edge_slope(y, steps[0], steps[order - 1], order)
    slopes[..., -1] = _find_edge_slope(y[..., ::-1], -steps[-1], -steps[-order], order)
    return result


@helper
def _differentiate_nth(
    number: Given, f: Array, axes: Given, spacings: Given, order: Given
) -> Array:
    spacing = spacings[number % len(spacings)] if spacings else 1.0
    return _differentiate(f, axes[number], spacing, order)


@implements(np.gradient)
def gradient(
    f: Array, *varargs: Given, axis: Axis = None, edge_order: Index = 1
) -> Given:
    need_kinds("gradient", "iufc", f.dtype)
    check(edge_order in (1, 2), "edge_order is 1 or 2")
    axes = list_reduced(axis, f.ndim)
    if len(varargs) not in (0, len(axes)) and (
        len(varargs) > 1 or np.asarray(varargs[0]).ndim
    ):
        _reject_spacings()
    y = f.astype(to_inexact(f.dtype), copy=False)
    slopes = each(
        _differentiate_nth, make_range(0, len(axes)), y, axes, varargs, edge_order
    )
    return slopes[0] if len(axes) == 1 else slopes


@static
def _reject_spacings() -> None:
    raise TypeError("gradient takes one number as the spacing, or one for each axis")


@implements(np.trapezoid)
def trapezoid(y: Array, x: Array = None, dx: Operand = 1.0, axis: Axis = -1) -> Array:
    if x is None:
        widths = dx
    elif x.ndim == 1:
        widths = np.expand_dims(diff(x), make_range(1, y.ndim - axis))
    else:
        if x.ndim != y.ndim:
            refuse("numpy.trapezoid with an x that has neither 1 dimension nor y's")
        widths = diff(x, axis=axis)
    return np.sum(widths * (cut(y, axis, 1, None) + cut(y, axis, 0, -1)) / 2.0, axis)


@implements(np.unwrap)
def unwrap(
    p: Array, discont: Operand = None, axis: Axis = -1, *, period: Given = 2 * np.pi
) -> Array:
    steps = diff(p, axis=axis)
    dtype = np.result_type(steps, period)
    is_whole = dtype.kind in ("i", "u")
    half = period // 2 if is_whole else period / 2
    wrapped = (steps - -half) % period + -half
    # A step of half a period keeps its sign.
    is_tie = (wrapped == -half) & (steps > 0) & (not is_whole or period % 2 == 0)
    is_small = np.abs(steps) < (period / 2 if discont is None else discont)
    shifts = np.where(is_small, 0, np.where(is_tie, half, wrapped) - steps)
    result = p.astype(dtype)
    cut(result, axis, 1, None)[...] = cut(p, axis, 1, None) + np.cumsum(shifts, axis)
    return result
