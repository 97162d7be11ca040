"""`a += b` and its like, on whole arrays."""

import operator

import numpy as np

from kin import types
from kin.frontend import rules
from kin.frontend.builder import Builder
from kin.frontend.values import Value
from kin.library.arrays import Array
from kin.library.assignment import assign_array, get_writable
from kin.library.num import Num


def _register_update(name: str) -> None:
    plain = getattr(operator, name)

    @rules.function(rules.in_place(plain))
    def update(b: Builder, target: Value, value: Value) -> Value | None:
        """`a += b`, for each element."""
        if not isinstance(target.type, types.Array):
            return None
        array = get_writable(b, target)

        def store(operand: Value, position: list[str]) -> None:
            result = Num(b, b.call(plain, array.load(position), operand))
            if not np.can_cast(result.type.numpy, array.type.dtype.numpy, "same_kind"):
                raise b.error(f"cannot update {array.type} in place with {result.type}")
            array.store(result.value, position)

        if isinstance(value.type, types.Array):
            assign_array(array, Array(b, value), store)
        else:
            array.for_each(lambda position: store(value, position))
        return target


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow"):
    _register_update(_name)
for _name in ("lshift", "rshift", "and_", "or_", "xor"):
    _register_update(_name)
