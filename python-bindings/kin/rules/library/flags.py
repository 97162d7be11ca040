"""`a.flags`, as far as it tells whether an array is contiguous."""

from __future__ import annotations

import operator
from functools import partial

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import (
    Transient,
    Value,
    with_origin,
)
from kin.rules.arrays.arrays import ArrayValue
from kin.rules.arrays.views import is_dense


class Flags(Transient):
    name = "flagsobj"


@rules.attribute(types.Array, "flags")
def flags(b: Builder, a: Value) -> Value:
    return Value(Flags(), items=(a,))


def _is_contiguous(order: str, b: Builder, value: Value) -> Value:
    (a,) = value.items
    array = ArrayValue(b, a if order == "C" else b.call(np.transpose, a))
    if array.type.layout == "C":
        return b.freeze(True)
    return with_origin(is_dense(array).value, origins.PYTHON)


rules.attribute(Flags, "c_contiguous", "contiguous")(partial(_is_contiguous, "C"))
rules.attribute(Flags, "f_contiguous")(partial(_is_contiguous, "F"))


@rules.function(operator.getitem)
def get_flag(b: Builder, value: Value, key: Value) -> Value | None:
    if not isinstance(value.type, Flags):
        return None
    if key.constant not in ("C", "C_CONTIGUOUS", "F", "F_CONTIGUOUS"):
        raise b.unsupported("a flag other than 'C_CONTIGUOUS' and 'F_CONTIGUOUS'")
    return _is_contiguous(key.constant[0], b, value)
