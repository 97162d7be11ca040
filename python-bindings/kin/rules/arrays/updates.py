"""`a += b` and its like, on whole arrays."""

import operator

import numpy as np

from kin import errors, types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value
from kin.rules.arrays import ufuncs
from kin.rules.arrays.assignment import as_source, get_writable
from kin.rules.arrays.creation import to_array
from kin.rules.arrays.maps import map_into
from kin.rules.scalars.python_numbers import beside_array


def _register_update(name: str) -> None:
    plain = getattr(operator, name)
    in_place = rules.in_place(plain)

    @rules.function(in_place)
    def update_array(b: Builder, target: Value, value: Value) -> Value | None:
        """What the statement would do to each element, overloads included."""
        if not isinstance(target.type, types.Array):
            return None
        array = get_writable(b, target)

        def update(b: Builder, old: Value, operand: Value) -> Value:
            # Dividing a whole array by zero never raises.
            with b.using(error_model="numpy"):
                result = b.try_overload(in_place, old, operand)
                result = result or ufuncs.apply(b, plain, [old, operand])
            if not isinstance(result.type, types.Scalar) or not np.can_cast(
                result.type.numpy, array.type.dtype.numpy, "same_kind"
            ):
                raise b.error(
                    f"cannot update {array.type} in place with {result.type}",
                    "assign a new array, as in a = a / 2",
                )
            return result

        if isinstance(value.type, types.Tuple):
            value = to_array(b, value).value
        if not isinstance(value.type, types.Scalar | types.Array):
            return None
        if not isinstance(value.type, types.Array):
            value = beside_array(b, value, array.type.dtype)
        elif value.type.ndim > array.type.ndim:
            problem = f"cannot update {array.type} in place with {value.type}"
            raise b.error(problem, kind=errors.TypingValueError)
        else:
            value = as_source(array, value)

        # A power has a check, which needs this line, and special forms for constants.
        is_power = plain is operator.pow
        if isinstance(value.type, types.Array) or not is_power:
            key = plain, b.dispatch, b.location if is_power else None
            map_into(array, key, update, target, value)
        else:
            array.for_each(lambda at: array.store(update(b, array.load(at), value), at))
        return target


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow"):
    _register_update(_name)
for _name in ("lshift", "rshift", "and_", "or_", "xor"):
    _register_update(_name)
