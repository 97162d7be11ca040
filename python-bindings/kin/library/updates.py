"""`a += b` and its like, on whole arrays."""

import operator

import numpy as np

from kin import types
from kin.frontend import rules
from kin.frontend.builder import Builder
from kin.frontend.values import Value
from kin.library.arrays import Array
from kin.library.assignment import assign_array, get_writable
from kin.library.python_numbers import beside_array


def _register_update(name: str) -> None:
    plain = getattr(operator, name)
    in_place = rules.in_place(plain)

    @rules.function(in_place)
    def update(b: Builder, target: Value, value: Value) -> Value | None:
        """What the statement would do to each element, overloads included."""
        if not isinstance(target.type, types.Array):
            return None
        array = get_writable(b, target)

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
            if value.type.ndim > array.type.ndim:
                raise b.error(f"cannot update {array.type} in place with {value.type}")
            assign_array(array, Array(b, value), store)
        else:
            operand = beside_array(b, value, array.type.dtype)
            array.for_each(lambda position: store(operand, position))
        return target


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow"):
    _register_update(_name)
for _name in ("lshift", "rshift", "and_", "or_", "xor"):
    _register_update(_name)
