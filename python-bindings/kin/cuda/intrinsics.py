"""What a CUDA kernel can ask of its thread, its block and their memory."""

# ruff: noqa: ANN401

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from kin import types
from kin.frontend.calls.instances import FunctionBuilder
from kin.frontend.definitions import rules
from kin.frontend.ir import origins
from kin.frontend.ir.values import Value, are_numbers, as_items, make_tuple, promote
from kin.kernels import atomics, collectives, items, memory
from kin.kernels.atomics import MemoryOrder, MemoryScope
from kin.kernels.implicit import get_implicit
from kin.rules.arrays.arrays import ArrayValue, integer
from kin.rules.arrays.indexing import take_range
from kin.rules.scalars.conversions import as_dtype
from kin.rules.scalars.num import Num


def intrinsic(name: str, rule: Callable[..., Value | None]) -> Any:
    """A function that only a kernel can call."""

    def refuse(*args: object, **kwargs: object) -> None:
        items.refuse_call(f"cuda.{name}")

    refuse.__name__, refuse.__doc__ = f"cuda.{name}", rule.__doc__
    rules.function(refuse)(rule)
    return refuse


def _get_item(b: FunctionBuilder) -> Value:
    item = get_implicit(b).item
    if item.type == types.none:
        raise b.error(
            "only a kernel of cuda.jit, and the functions that it calls, have threads",
            "an overload has none; pass it what it needs",
        )
    return item


@dataclass(frozen=True)
class _Dim3:
    """Has the attributes x, y and z inside a kernel."""

    level: str
    is_size: bool

    def list_values(self, b: FunctionBuilder) -> list[Value]:
        query = items.get_sizes if self.is_size else items.get_ids
        found = [each.value for each in reversed(query(b, _get_item(b), self.level))]
        return found + [integer(b, self.is_size).value] * (3 - len(found))


def _get_axis(axis: int, b: FunctionBuilder, source: Value) -> Value:
    found: Value = source.constant.list_values(b)[axis]
    # A rank is a launch's own affair, so no branch may be dropped for it.
    return Value(found.type, found.parts, origin=origins.PYTHON)


for _axis, _name in enumerate("xyz"):
    rules.attribute(_Dim3, _name)(partial(_get_axis, _axis))
threadIdx, blockDim = _Dim3("local", False), _Dim3("local", True)  # noqa: N816
blockIdx, gridDim = _Dim3("group", False), _Dim3("group", True)  # noqa: N816


def _query_grid(is_size: bool, b: FunctionBuilder, ndim: Value) -> Value:
    if ndim.constant not in (1, 2, 3):
        raise b.error("a grid has 1, 2 or 3 dimensions, which must be a constant")
    source = b.freeze(_Dim3("global", is_size))
    found = [_get_axis(axis, b, source) for axis in range(ndim.constant)]
    return make_tuple(found) if found[1:] else found[0]


grid = intrinsic("grid", partial(_query_grid, False))
gridsize = intrinsic("gridsize", partial(_query_grid, True))


def _make_shared(b: FunctionBuilder, shape: Value, dtype: Value) -> Value:
    """With the size 0, a view of the bytes that the launch has asked for."""
    _get_item(b)
    shared = get_implicit(b).shared
    if [size.constant for size in as_items(shape)] != [0] or shared.type == types.none:
        return memory.make_shared(b, shape, dtype)
    whole = ArrayValue(b, shared).plain()
    count = whole.size(0) & -as_dtype(b, dtype).numpy.itemsize
    part = take_range(whole, 0, integer(b, 0), count).value
    found: Value = b.apply(rules.for_class("method", types.Array, "view"), part, dtype)
    return found


def _make_local(b: FunctionBuilder, shape: Value, dtype: Value) -> Value:
    return memory.make_private(b, shape, dtype)


def _keep_constant(b: FunctionBuilder, ary: Value) -> Value | None:
    """A global array is a constant of the kernel already."""
    return ary if isinstance(ary.type, types.Array) else None


shared = SimpleNamespace(array=intrinsic("shared.array", _make_shared))
local = SimpleNamespace(array=intrinsic("local.array", _make_local))
const = SimpleNamespace(array_like=intrinsic("const.array_like", _keep_constant))


def _synchronize(b: FunctionBuilder) -> Value:
    return collectives.barrier(b, _get_item(b))


def _vote(op: object, b: FunctionBuilder, predicate: Value) -> Value:
    _synchronize(b)
    vote = b.cast(b.truth(predicate), types.int32)
    return b.call(collectives.reduce_over_group, _get_item(b), vote, b.freeze(op))


def _fence(scope: MemoryScope, b: FunctionBuilder) -> Value:
    return atomics.fence(b, b.freeze(MemoryOrder.SEQ_CST), b.freeze(scope))


syncthreads = intrinsic("syncthreads", _synchronize)
syncthreads_count = intrinsic("syncthreads_count", partial(_vote, operator.add))
syncthreads_and = intrinsic("syncthreads_and", partial(_vote, min))
syncthreads_or = intrinsic("syncthreads_or", partial(_vote, max))
threadfence_block = intrinsic(
    "threadfence_block", partial(_fence, MemoryScope.WORK_GROUP)
)
threadfence = intrinsic("threadfence", partial(_fence, MemoryScope.DEVICE))
threadfence_system = intrinsic(
    "threadfence_system", partial(_fence, MemoryScope.SYSTEM)
)


def _multiply_and_add(b: FunctionBuilder, x: Value, y: Value, z: Value) -> Value | None:
    if not (are_numbers(x, y, z) and (type := promote(x, y, z)) in types.floats):
        return None
    first, *rest = (Num(b, b.cast(each, type)) for each in (x, y, z))
    return first.math("fma", *rest).value


fma = intrinsic("fma", _multiply_and_add)
selp = intrinsic("selp", lambda b, test, x, y: b.call(np.where, test, x, y))
