"""`a.flat`, `np.ndindex` and `np.ndenumerate`, which all count in row-major order."""

import operator
from collections.abc import Sequence
from functools import reduce

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import (
    NONE,
    Iteration,
    IteratorType,
    Transient,
    Value,
    make_tuple,
)
from kin.rules.arrays.arrays import ArrayValue, is_array
from kin.rules.arrays.assignment import as_element, get_writable
from kin.rules.arrays.creation import get_extents
from kin.rules.arrays.indexing import wrap_index


class Flat(Transient):
    name = "flatiter"


class Positions(IteratorType):
    name = "ndindex"


class Elements(IteratorType):
    name = "ndenumerate"


def _count(b: Builder, sizes: Sequence[str]) -> str:
    return reduce(lambda x, y: b.op(f"arith.muli {x}, {y} : index"), sizes, b.index(1))


def _locate(b: Builder, number: str, sizes: Sequence[str]) -> list[str]:
    position = []
    for size in sizes[:0:-1]:
        position.append(b.op(f"arith.remui {number}, {size} : index"))
        number = b.op(f"arith.divui {number}, {size} : index")
    return [number, *position[::-1]] if sizes else []


@rules.attribute(types.Array, "flat")
def flat(b: Builder, a: Value) -> Value:
    is_dense = ArrayValue(b, a).type.layout == "C"
    return Value(Flat(), items=(b.call(np.ravel, a) if is_dense else a,))


@rules.iteration(Flat)
def iterate_flat(b: Builder, value: Value) -> Iteration:
    array = ArrayValue(b, value.items[0])
    sizes = array.extents()
    return Iteration(_count(b, sizes), lambda i: array.load(_locate(b, i, sizes)))


def _find_element(array: ArrayValue, index: Value) -> list[str]:
    b, sizes = array.b, array.extents()
    return _locate(b, wrap_index(b, index, _count(b, sizes), 0), sizes)


@rules.function(operator.getitem)
def get_flat(b: Builder, value: Value, index: Value) -> Value | None:
    if not isinstance(value.type, Flat):
        return None
    array = ArrayValue(b, value.items[0])
    if isinstance(index.type, types.Integer):
        return array.load(_find_element(array, index))
    return b.call(
        np.copy, b.call(operator.getitem, b.call(np.ravel, array.value), index)
    )


@rules.function(operator.setitem)
def set_flat(b: Builder, value: Value, index: Value, new: Value) -> Value | None:
    if not isinstance(value.type, Flat):
        return None
    array = get_writable(b, value.items[0])
    if isinstance(index.type, types.Integer):
        array.store(as_element(array, new), _find_element(array, index))
    elif array.type.ndim == 1 and isinstance(new.type, types.Scalar):
        b.call(operator.setitem, array.value, index, new)
    else:
        return None
    return NONE


@rules.function(len)
def count_flat(b: Builder, value: Value) -> Value | None:
    return b.call(np.size, value.items[0]) if isinstance(value.type, Flat) else None


@rules.function(np.ndindex)
def ndindex(b: Builder, *shape: Value) -> Value:
    sizes = get_extents(b, shape[0] if len(shape) == 1 else make_tuple(shape))
    return Value(Positions(), items=tuple(map(b.from_index, sizes)))


@rules.iteration(Positions)
def iterate_positions(b: Builder, value: Value) -> Iteration:
    sizes = list(map(b.to_index, value.items))
    return Iteration(
        _count(b, sizes), lambda i: make_tuple(map(b.from_index, _locate(b, i, sizes)))
    )


@rules.function(np.ndenumerate)
def ndenumerate(b: Builder, arr: Value) -> Value | None:
    return Value(Elements(), items=(arr,)) if is_array(arr) else None


@rules.iteration(Elements)
def iterate_elements(b: Builder, value: Value) -> Iteration:
    array = ArrayValue(b, value.items[0])
    sizes = array.extents()

    def get_item(number: str) -> Value:
        position = _locate(b, number, sizes)
        return make_tuple(
            [make_tuple(map(b.from_index, position)), array.load(position)]
        )

    return Iteration(_count(b, sizes), get_item)
