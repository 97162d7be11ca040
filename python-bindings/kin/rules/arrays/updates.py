"""`a += b` and its like, on whole arrays."""

import operator

import numpy as np

from kin import types
from kin.frontend.calls.outlining import call_outlined
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import NONE, Value
from kin.rules.arrays.arrays import ArrayValue
from kin.rules.arrays.assignment import (
    check_source,
    get_writable,
    require_done,
    try_broadcast,
)
from kin.rules.scalars.python_numbers import beside_array


def _register_update(name: str) -> None:
    plain = getattr(operator, name)
    in_place = rules.in_place(plain)

    def update_elements(b: Builder, target: Value, value: Value) -> Value:
        array = ArrayValue(b, target)

        def store(operand: Value, position: list[str]) -> None:
            old = array.load(position)
            # Dividing a whole array by zero never raises.
            with b.using(error_model="numpy"):
                result = b.try_operate(in_place, old, operand)
                result = result or b.operate(plain, old, operand)
            if not isinstance(result.type, types.Scalar) or not np.can_cast(
                result.type.numpy, array.type.dtype.numpy, "same_kind"
            ):
                raise b.error(f"cannot update {array.type} in place with {result.type}")
            array.store(result, position)

        if isinstance(value.type, types.Array):
            return try_broadcast(array, ArrayValue(b, value), store)
        array.for_each(lambda position: store(value, position))
        return NONE

    @rules.function(in_place)
    def update(b: Builder, target: Value, value: Value) -> Value | None:
        """What the statement would do to each element, overloads included."""
        if not isinstance(target.type, types.Array):
            return None
        array = get_writable(b, target)
        if not isinstance(value.type, types.Array):
            value = beside_array(b, value, array.type.dtype)
        elif value.type.ndim > array.type.ndim:
            raise b.error(f"cannot update {array.type} in place with {value.type}")
        else:
            check_source(array, ArrayValue(b, value))
        if plain is operator.pow:
            # It has a check, which needs this line, and special forms for constants.
            is_done = update_elements(b, target, value)
        else:
            is_done = call_outlined(b, update_elements, target, value, dispatches=True)
        require_done(b, is_done)
        return target


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow"):
    _register_update(_name)
for _name in ("lshift", "rshift", "and_", "or_", "xor"):
    _register_update(_name)
