"""Arguments that name axes. They decide a result's type, so each case has its code."""

from collections.abc import Callable

import numpy as np

from kin import errors, types
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value, as_items, make_tuple
from kin.rules.scalars.num import Num


def normalize(b: Builder, axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        problem = f"axis {axis} is out of bounds for array of dimension {rank}"
        raise b.error(problem, kind=errors.TypingAxisError)
    return axis % rank


def list_axes(b: Builder, given: Value, rank: int) -> list[int]:
    """For an integer or a tuple of them, all constant."""
    items = as_items(given)
    if not all(isinstance(item.type, types.Integer) for item in items):
        raise b.error(f"an axis is an integer, not {given.type}")
    if any(item.constant is None for item in items):
        hint = "write the numbers in the call, or name a global"
        raise b.error("these axes must be known when compiling", hint)
    axes = [normalize(b, item.constant, rank) for item in items]
    if len(set(axes)) < len(axes):
        raise b.error("an axis is repeated", kind=errors.TypingValueError)
    return axes


def with_axis(
    b: Builder, given: Value, rank: int, emit: Callable[[Value], Value]
) -> Value:
    """Calls `emit` with None, or with constants that count from the first axis."""
    if given.type == types.none:
        return emit(given)
    if not isinstance(given.type, types.Integer) or given.constant is not None:
        axes = [b.freeze(axis) for axis in list_axes(b, given, rank)]
        return emit(
            make_tuple(axes) if isinstance(given.type, types.Tuple) else axes[0]
        )

    number = Num(b, given).to(types.int64)
    fits = (number >= -rank) & (number < rank)
    message = f"the axis is out of bounds for array of dimension {rank}"
    b.require(fits.ir, np.exceptions.AxisError, message)
    number = number.unless(number < 0, number + rank)

    def from_axis(first: int) -> Value:
        if first >= rank - 1:
            return emit(b.freeze(normalize(b, first, rank)))
        return b.branch(
            number.equals(first).ir,
            lambda: emit(b.freeze(first)),
            lambda: from_axis(first + 1),
        )

    return from_axis(0)


def get_flag(b: Builder, given: Value | None, name: str) -> bool:
    """For a flag that decides a result's type."""
    flag = b.truth(given).constant if given else False
    if flag is None:
        hint = "write True or False in the call"
        raise b.error(f"{name} must be known when compiling", hint)
    return bool(flag)
