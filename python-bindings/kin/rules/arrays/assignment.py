"""Stores into elements and slices, as NumPy makes them."""

import operator
from dataclasses import replace
from functools import partial

import numpy as np

from kin import errors, types
from kin.frontend.definitions import rules
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import NONE, Value, leaves
from kin.rules.arrays import structured, tuple_assignment
from kin.rules.arrays.arrays import ArrayValue, is_array
from kin.rules.arrays.indexing import get_position, get_view, is_advanced, names_element
from kin.rules.arrays.maps import map_into
from kin.rules.scalars.num import Num
from kin.rules.scalars.promotion import convert
from kin.rules.scalars.python_numbers import adapt, python_class, to_python_int


def _check_dtype(b: Builder, source: types.Type, dtype: types.Scalar) -> None:
    if isinstance(source, types.Complex) and dtype.numpy.kind not in "bc":
        raise b.error(f"cannot store {source} as {dtype}", hint="take its .real")


def as_element(array: ArrayValue, value: Value) -> Value:
    """NumPy's numbers are cast, and Python's must fit, except in a kernel."""
    b, dtype = array.b, array.type.dtype
    if isinstance(value.type, types.Array) and not value.type.ndim:
        value = ArrayValue(b, value).load([])
    if not isinstance(value.type, types.Scalar):
        problem = f"cannot store {value.type} in an element of {array.type}"
        raise b.error(problem, kind=errors.TypingValueError)
    _check_dtype(b, value.type, dtype)
    if value.weak and not isinstance(value.constant, float):
        return convert(b, value, dtype).value
    if b.options.kernel:
        return b.cast(value, dtype)
    # It would have to pass through an int64, which not every uint64 fits.
    if python_class(value) is float and dtype in types.integers - {types.uint64}:
        whole = to_python_int(Num(b, value)).value
        value = replace(whole, origin=origins.PYTHON, weak=False)
    return adapt(b, value, dtype)


def _copy(b: Builder, element: Value) -> Value:
    return element


def fill(array: ArrayValue, value: Value) -> None:
    map_into(array, _copy, _copy, as_element(array, value))


def as_source(
    target: ArrayValue, value: Value, dtype: types.Scalar | None = None
) -> Value:
    """The array `value`, less the leading axes of size 1 that `target` lacks."""
    b = target.b
    # With static shapes on both sides, a mismatch would not wait for the run.
    source = ArrayValue(b, value).plain()
    _check_dtype(b, source.type.dtype, dtype or target.type.dtype)
    extra = source.type.ndim - target.type.ndim
    if extra <= 0:
        return source.value
    for axis in range(extra):
        message = "cannot assign an axis of size {0} to one of size 1"
        b.check(source.size(axis).equals(1).ir, "shape", message, source.extent(axis))
    return get_view(source, b.freeze((0,) * extra)).value


def assign(target: ArrayValue, value: Value) -> None:
    """`target[...] = value`."""
    b = target.b
    if isinstance(value.type, types.Tuple) and any(map(is_array, leaves(value))):
        value = b.call(np.array, value)
    if isinstance(value.type, types.Tuple):
        shape = tuple_assignment.get_shape(b, value)
        elements = [as_element(target, leaf) for leaf in leaves(value)]
        tuple_assignment.broadcast(target, shape, elements)
    elif not isinstance(value.type, types.Array):
        fill(target, value)
    else:
        map_into(target, _copy, _copy, as_source(target, value))


def get_writable(b: Builder, target: Value) -> ArrayValue:
    array = ArrayValue(b, target)
    if array.type.readonly:
        raise b.error(
            "cannot assign to a read-only array",
            "pass a writable one; a global array is frozen when compiling",
            errors.TypingValueError,
        )
    return array


def assign_where(target: ArrayValue, value: Value, mask: ArrayValue) -> None:
    """Leaves the other elements unwritten, since another thread may own them.

    `mask`, and `value` if it is an array, have the target's shape.
    """
    b = target.b
    if target.type.dtype is types.boolean:
        # It may be a view of the target.
        mask = ArrayValue(b, structured.compute([mask], lambda flag: flag))

    def store(position: list[str]) -> Value:
        new = ArrayValue(b, value).load(position) if is_array(value) else value
        target.store(new, position)
        return NONE

    def visit(position: list[str]) -> None:
        b.branch(mask.load(position).ir, lambda: store(position), lambda: NONE)

    target.for_each(visit)


def assign_output(
    b: Builder, out: Value, result: Value, where: Value | None = None
) -> Value:
    """Stores a new `result` as `out=` does, and returns `out`."""
    if not isinstance(out.type, types.Array):
        raise b.error(f"out= needs an array, not {out.type}")
    target = get_writable(b, out)
    dtype = getattr(result.type, "dtype", result.type)
    assert isinstance(dtype, types.Scalar)
    if not np.can_cast(dtype.numpy, out.type.dtype.numpy, "same_kind"):
        raise b.error(f"cannot store a result of {dtype} in {out.type}")
    if getattr(result.type, "ndim", 0) > out.type.ndim:
        problem = f"cannot store {result.type} in {out.type}"
        raise b.error(problem, kind=errors.TypingValueError)
    if where is None or where.constant is True:
        assign(target, result)
        return out
    shape = b.call(np.shape, out)
    mask, values = (b.call(np.broadcast_to, each, shape) for each in (where, result))
    if ArrayValue(b, mask).type.dtype is not types.boolean:
        raise b.error(f"where= needs booleans, not {where.type}")
    assign_where(target, values, ArrayValue(b, mask))
    return out


@rules.function(operator.setitem)
def set_item(b: Builder, target: Value, index: Value, value: Value) -> Value | None:
    if not isinstance(target.type, types.Array) or is_advanced(index):
        return None
    array = get_writable(b, target)
    if names_element(array, index):
        array.store(as_element(array, value), get_position(array, index))
        return NONE
    view, shape = get_view(array, index), tuple_assignment.get_shape(b, value)
    if len(shape) > view.type.ndim:
        raise b.error(f"cannot assign a tuple of shape {shape} to {view.type}")
    assign(view, value)
    return NONE


def _set_part(name: str, b: Builder, a: Value, value: Value) -> Value:
    part = b.apply(rules.for_class("attribute", types.Array, name), a)
    assign(get_writable(b, part), value)
    return NONE


for _name in ("real", "imag"):
    rules.setter(types.Array, _name)(partial(_set_part, _name))
