"""`bytes` and the other buffers, whose items are Python's numbers."""

import operator
from dataclasses import replace

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Iteration, Value


def _as_array(value: Value) -> Value | None:
    type = value.type
    return replace(value, type=type.array) if isinstance(type, types.Buffer) else None


def _as_item(b: Builder, buffer: Value, found: Value) -> Value:
    assert isinstance(buffer.type, types.Buffer)
    if isinstance(found.type, types.Array):
        return Value(types.Buffer(found.type, buffer.type.kind), found.parts)
    item: Value = b.apply(rules.for_class("method", type(found.type), "item"), found)
    return item


@rules.function(len)
def _len(b: Builder, buffer: Value) -> Value | None:
    array = _as_array(buffer)
    return array and b.call(len, array)


@rules.function(operator.getitem)
def _getitem(b: Builder, buffer: Value, index: Value) -> Value | None:
    if not (array := _as_array(buffer)):
        return None
    found = b.call(operator.getitem, array, index)
    if found.owner:
        raise b.error(f"a buffer takes integers and slices, not {index.type}")
    if isinstance(found.type, types.Array) and "memoryview" not in buffer.type.name:
        # Python's slice would be a copy, so no store may go through this one.
        found = replace(found, type=found.type.copy(readonly=True))
    return _as_item(b, buffer, found)


@rules.function(operator.setitem)
def _setitem(b: Builder, buffer: Value, index: Value, item: Value) -> Value | None:
    array = _as_array(buffer)
    return array and b.call(operator.setitem, array, index, _as_array(item) or item)


@rules.iteration(types.Buffer)
def _iterate(b: Builder, buffer: Value) -> Iteration | None:
    if not (array := _as_array(buffer)):
        return None
    inner = b.iterate(array)
    return Iteration(inner.length, lambda i: _as_item(b, buffer, inner.item(i)))


@rules.function(np.frombuffer)
def _from_buffer(b: Builder, buffer: Value, dtype: Value | None = None) -> Value | None:
    if not (array := _as_array(buffer)):
        return None
    if getattr(array.type, "layout", "") != "C":
        raise b.error("np.frombuffer needs a contiguous buffer")
    view = rules.for_class("method", types.Array, "view")
    found: Value = b.apply(view, b.call(np.ravel, array), dtype or b.freeze(np.float64))
    return found
