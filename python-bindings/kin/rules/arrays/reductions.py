"""The one primitive that reduces. `rules.library` spells NumPy's functions with it."""

from functools import partial

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value, make_constant
from kin.rules.arrays import orders, structured, ufuncs
from kin.rules.arrays.arrays import ArrayValue, is_array
from kin.rules.arrays.axes import get_flag, list_axes
from kin.rules.arrays.creation import cast_element
from kin.rules.arrays.structured import Operand
from kin.rules.scalars.conversions import as_dtype

# The same on booleans, and in a form that the compiler knows it may regroup.
_ON_BOOLEANS = {
    np.logical_and: np.bitwise_and,
    np.logical_or: np.bitwise_or,
    np.logical_xor: np.bitwise_xor,
}


@rules.primitive
def reduce_axes(
    b: Builder,
    ufunc: Value,
    a: Value,
    axes: Value,
    dtype: Value,
    initial: Value,
    keepdims: Value,
) -> Value:
    """`initial` is a number, or an array of the result's shape."""
    array, element = ArrayValue(b, a), as_dtype(b, dtype)
    rank, keeps = array.type.ndim, get_flag(b, keepdims, "keepdims")
    reduced = range(rank) if axes.type == types.none else list_axes(b, axes, rank)
    kept = [axis for axis in range(rank) if keeps or axis not in reduced]
    loops = [None if axis in reduced else axis for axis in kept]
    total = orders.allocate(
        b,
        element,
        [b.index(1) if loop is None else array.extent(loop) for loop in loops],
        [kept.index(axis) for axis in array.order if axis in kept],
        [kept.index(axis) for axis in a.units if axis in kept],
    )
    if is_array(initial):
        first = ArrayValue(b, initial)
        convert = partial(cast_element, b, dtype=element)
        structured.emit_generic(
            [Operand(first, range(len(kept)))],
            Operand(total, range(len(kept))),
            structured.write_body(b, [first.type.dtype], convert),
        )
    else:
        structured.fill(total, initial)

    if element is types.boolean:
        ufunc = make_constant(_ON_BOOLEANS.get(ufunc.constant, ufunc.constant))

    def add_term(term: Value, so_far: Value) -> Value:
        return b.call(ufuncs.combine, ufunc, so_far, cast_element(b, term, element))

    body = structured.write_body(b, [array.type.dtype, element], add_term)
    structured.emit_generic([Operand(array, range(rank))], Operand(total, loops), body)
    return total.value if kept else total.load([])


@rules.primitive
def positions(b: Builder, count: Value) -> Value:
    """`np.arange(count)`, for a count that is not negative."""
    result = orders.allocate(b, types.int64, [b.to_index(count)])
    body = structured.write_body(
        b, [], lambda: b.from_index(structured.get_position(b, 0))
    )
    structured.emit_generic([], Operand(result, [0]), body)
    return result.value
