"""Describes types to the extension, which makes Python's objects of records."""

import enum
from collections.abc import Sequence
from typing import NamedTuple

from kin import types
from kin.frontend.ir import records
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.ir.values import Value
from kin.types.containers import unknown


class Kind(enum.IntEnum):
    """As `Form::Kind` in src/Records.h."""

    NUMBER, ARRAY, LIST, TUPLE, OPTIONAL, CHOICE, CONSTANT, BUFFER, GENERATOR = range(9)


class Form(NamedTuple):
    kind: Kind
    object: object = None
    rank: int = 0
    parts: Sequence["Form"] = ()


def describe(type: types.Type) -> Form:
    """Raises `TypeError` if a record of this type means nothing to Python."""
    match type:
        case types.Scalar():
            return Form(Kind.NUMBER, type.numpy)
        case types.Array(space=""):
            return Form(Kind.ARRAY, type.dtype.numpy, type.ndim)
        case types.List():
            return Form(Kind.LIST, parts=[describe(type.dtype)])
        case types.Tuple():
            return Form(Kind.TUPLE, type.python_class, parts=[*map(describe, type)])
        case types.Optional():
            return Form(Kind.OPTIONAL, parts=[describe(type.type)])
        case types.Choice():
            return Form(Kind.CHOICE, tuple(each.value for each in type.options))
        case types.Constant():
            return Form(Kind.CONSTANT, type.value)
    if type not in (types.none, unknown):
        raise TypeError(f"Python has no object for {type}")
    return Form(Kind.CONSTANT)


def describe_argument(leaf: types.Type) -> Form | None:
    """None for a number or an array."""
    if isinstance(leaf, types.Buffer):
        return Form(Kind.BUFFER)
    if leaf == types.npy_rng:
        return Form(Kind.GENERATOR)
    return describe(leaf) if isinstance(leaf, types.List) else None


def write_record(b: Builder, value: Value, *, is_owned: bool) -> Value:
    """A new array of bytes that holds `value`, and perhaps references of its own."""
    info, record = TypeInfo(value.type, has_owners=True), records.lay_out(value.type)
    if is_owned:
        fields = info.pass_owned(b, value, is_last_use=True)
    else:
        fields = info.pass_borrowed(b, value)
    array = b.allocate(types.uint8, [b.index(max(record.size, 1))])
    assert array.owner
    record.store(b, records.Bytes(array.owner, records.BLOCK), fields)
    return array
