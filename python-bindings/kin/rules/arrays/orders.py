"""The order of an array's axes in memory, and new arrays that have NumPy's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from kin import errors, types
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value
from kin.rules.arrays.arrays import ArrayValue, memref_type


def permute(source: ArrayValue, axes: Sequence[int]) -> ArrayValue:
    """The view whose axis `i` is `axes[i]` of `source`."""
    array, same = source.plain(), list(range(source.type.ndim))
    if list(axes) == same:
        return array
    b, old = array.b, array.type
    order = [axes.index(axis) for axis in array.order]
    layout = "C" if order == same else "F" if order == same[::-1] else "A"
    type = old.copy(layout="A" if old.layout == "A" else layout)

    fastest = {"C": old.ndim - 1, "F": 0}.get(old.layout)
    strides = ", ".join("1" if axis == fastest else "?" for axis in axes)
    exact = memref_type(
        old.dtype.ir, old.space, "?x" * old.ndim, f"strided<[{strides}], offset: ?>"
    )
    before, after = (", ".join(f"d{axis}" for axis in each) for each in (same, axes))
    text = f"memref.transpose {array.value.ir} ({before}) -> ({after})"
    view = array.view(b.op(f"{text} : {old.ir} to {exact}"), type).retype(exact, type)
    return view.with_axes(order, (axes.index(axis) for axis in array.value.units))


def allocate(
    b: Builder,
    dtype: types.Scalar,
    sizes: Sequence[str],
    order: Sequence[int] = (),
    units: Iterable[int] = (),
) -> ArrayValue:
    """A new array, whose axes lie in `order` from the slowest, or else as in C."""
    order = order or range(len(sizes))
    dense = ArrayValue(b, b.allocate(dtype, [sizes[axis] for axis in order]))
    array = permute(dense, [order.index(axis) for axis in range(len(sizes))])
    ones = [axis for axis, size in enumerate(sizes) if size == b.index(1)]
    return ArrayValue(b, replace(array.value, units=frozenset([*units, *ones])))


def choose_order(arrays: Sequence[ArrayValue], rank: int) -> list[int]:
    """NumPy's for a result of these operands: as they agree, and otherwise as in C."""
    places = [
        {
            axis + rank - array.type.ndim: place
            for place, axis in enumerate(array.order)
            if axis not in array.value.units
        }
        for array in arrays
    ]
    fastest_first: list[int] = []
    for axis in reversed(range(rank)):
        position = len(fastest_first)
        for earlier, other in reversed(list(enumerate(fastest_first))):
            votes = [
                at[axis] > at[other] for at in places if {axis, other} <= at.keys()
            ]
            if not all(votes):
                break
            position = earlier if votes else position
        fastest_first.insert(position, axis)
    return fastest_first[::-1]


def read_order(
    b: Builder, given: Value | None, default: str, rank: int, like: ArrayValue | None
) -> list[int]:
    """What an `order=` argument asks for. "K" and "A" follow `like`."""
    letter = default if given is None or given.type == types.none else given.constant
    if letter not in ("C", "F", *(("A", "K") if like else ())):
        raise b.error(f"{letter!r} is no order here", kind=errors.TypingValueError)
    if like and letter == "K" and like.type.ndim == rank:
        return choose_order([like], rank)
    is_fortran = letter == "F" or (like and letter == "A" and like.type.layout == "F")
    return list(range(rank))[:: -1 if is_fortran else 1]
