"""Prepares the operands that few rules know of: optional values, and lists."""

import operator
from collections.abc import Mapping, Sequence

import numpy as np

from kin import types
from kin.frontend.definitions.registry import Member
from kin.frontend.ir import casts
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value, as_items, make_tuple

#: These ask what a value is, or pass it on.
TAKE_ANY = (print, operator.truth, operator.not_, bool)
_TAKE_NONE = (*TAKE_ANY, operator.is_, operator.is_not, operator.eq, operator.ne, slice)
_SUBSCRIPTS = (operator.getitem, operator.setitem, operator.delitem)
_JOINS = (np.concatenate, np.stack, np.hstack, np.vstack, np.dstack, np.column_stack)


def is_among(callee: object, functions: Sequence[object]) -> bool:
    return any(callee is each for each in functions)


def _unwrap_index(b: Builder, index: Value) -> Value:
    if not isinstance(index.type, types.Tuple):
        return casts.unwrap(b, index)
    return make_tuple([casts.unwrap(b, x) for x in index.items], index.type.classes)


def _as_array(b: Builder, value: Value) -> Value:
    if isinstance(value.type, types.Tuple) and any(map(is_list, value.items)):
        return make_tuple([_as_array(b, x) for x in value.items], value.type.classes)
    return b.call(np.asarray, value) if is_list(value) else value


def is_list(value: Value) -> bool:
    return isinstance(value.type, types.List)


def _takes_lists(callee: object) -> bool:
    is_shuffle = getattr(callee, "__name__", "") == "shuffle"
    return is_shuffle or is_among(callee, (np.asarray, np.array, *_JOINS))


def prepare(
    b: Builder, callee: object, args: Sequence[Value], kwargs: Mapping[str, Value]
) -> tuple[Sequence[Value], Mapping[str, Value]]:
    """None raises `TypeError` here, and to NumPy a list is an array."""
    given = [part.type for x in (*args, *kwargs.values()) for part in as_items(x)]
    if not any(isinstance(each, types.Optional | types.List) for each in given):
        return args, kwargs
    if callee is isinstance:
        return args, kwargs
    if is_among(callee, _TAKE_NONE):
        if not any(isinstance(x.type, types.Array) for x in args) or callee is print:
            return args, kwargs
    else:
        first = [casts.unwrap(b, x) for x in args[:1]]
        if first and is_among(callee, _SUBSCRIPTS):
            first.append(_unwrap_index(b, args[1]))
        is_holder = isinstance(callee, Member) or is_among(callee, _SUBSCRIPTS)
        if callee is operator.contains or (is_holder and is_list(first[0])):
            return [*first, *args[len(first) :]], kwargs
        args = [*first, *(casts.unwrap(b, x) for x in args[len(first) :])]
        kwargs = {name: casts.unwrap(b, x) for name, x in kwargs.items()}
    module = (
        "numpy" if isinstance(callee, np.ufunc) else getattr(callee, "__module__", "")
    )
    meets_array = (module == "_operator" or isinstance(callee, Member)) and any(
        isinstance(x.type, types.Array) for x in args
    )
    is_numpy = str(module).startswith("numpy") and not _takes_lists(callee)
    if not (is_numpy or meets_array) or (callee is operator.iadd and is_list(args[0])):
        return args, kwargs
    return [_as_array(b, x) for x in args], {
        k: _as_array(b, x) for k, x in kwargs.items()
    }
