"""Stores into elements and slices, as NumPy makes them."""

import operator
from dataclasses import replace

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import NONE, Value, leaves
from kin.rules.arrays import tuple_assignment
from kin.rules.arrays.arrays import ArrayValue
from kin.rules.arrays.indexing import get_position, get_view, names_element
from kin.rules.arrays.maps import map_into
from kin.rules.scalars.num import Num
from kin.rules.scalars.promotion import convert
from kin.rules.scalars.python_numbers import adapt, python_class, to_python_int


def _check_dtype(b: Builder, source: types.Type, target: ArrayValue) -> None:
    dtype = target.type.dtype
    if not isinstance(source, types.Scalar):
        raise b.error(f"cannot store {source} in an element of {target.type}")
    if isinstance(source, types.Complex) and dtype.numpy.kind not in "bc":
        raise b.error(f"cannot store {source} as {dtype}", hint="take its .real")


def as_element(array: ArrayValue, value: Value) -> Value:
    """NumPy's numbers are cast, and Python's must fit, except in a kernel."""
    b, dtype = array.b, array.type.dtype
    _check_dtype(b, value.type, array)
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


def as_source(target: ArrayValue, value: Value) -> Value:
    """The array `value`, less the leading axes of size 1 that `target` lacks."""
    b = target.b
    # With static shapes on both sides, a mismatch would not wait for the run.
    source = ArrayValue(b, value).plain()
    _check_dtype(b, source.type.dtype, target)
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
            hint="pass a writable one; a global array is frozen when compiling",
        )
    return array


@rules.function(operator.setitem)
def set_item(b: Builder, target: Value, index: Value, value: Value) -> Value | None:
    if not isinstance(target.type, types.Array):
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
