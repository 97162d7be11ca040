"""Stores nested tuples of numbers into arrays, as the arrays that they spell."""

import numpy as np

from kin import errors, types
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value
from kin.rules.arrays.arrays import ArrayValue


def get_shape(b: Builder, value: Value) -> tuple[int, ...]:
    if not isinstance(value.type, types.Tuple):
        return ()
    shapes = {get_shape(b, item) for item in value.items} or {()}
    if len(shapes) > 1:
        raise b.error(
            f"the items of {value.type} must all have one shape",
            kind=errors.TypingValueError,
        )
    return len(value.items), *shapes.pop()


def broadcast(
    target: ArrayValue, shape: tuple[int, ...], elements: list[Value]
) -> None:
    """Stores `elements`, which are in row-major order, and have `shape`."""
    b, rank = target.b, target.type.ndim
    if any(size != 1 for size in shape[: max(len(shape) - rank, 0)]):
        raise b.error(f"cannot assign a tuple of shape {shape} to {target.type}")
    sizes = ((1,) * rank + shape)[len(shape) :]
    for axis, size in enumerate(sizes):
        if size != 1:
            message = f"cannot assign {size} values to an axis of size {{0}}"
            fits = target.size(axis).equals(size)
            b.check(fits.ir, "shape", message, target.extent(axis))
    repeated = [axis for axis, size in enumerate(sizes) if size == 1]

    def store_all(counters: list[str]) -> None:
        moving = dict(zip(repeated, counters, strict=True))
        for place, element in zip(np.ndindex(sizes), elements, strict=True):
            position = [moving.get(axis) or b.index(i) for axis, i in enumerate(place)]
            target.store(element, position)

    target.for_each(store_all, repeated)
