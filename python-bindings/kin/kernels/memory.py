"""Arrays that belong to a work item or to a group."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex

import numpy as np

from kin import errors, types
from kin.frontend import rules
from kin.frontend.builder import Builder
from kin.frontend.values import Value
from kin.kernels.placeholders import refuse_call, require_kernel
from kin.library.arrays import Array, memref_type
from kin.library.assignment import fill
from kin.library.builtin_functions import as_dtype
from kin.library.creation import get_extents
from kin.types import parse

GROUP_SPACE = "#gpu.address_space<workgroup>"

_Shape = SupportsIndex | Iterable[SupportsIndex]


class WholeArray(types.Array):
    """All of a private array or of group memory. A size of None is known at run time."""

    def __init__(self, dtype: types.Scalar, shape: Sequence[int | None], space: str) -> None:
        super().__init__(dtype, len(shape), "C", space=space)
        self._dimensions = "".join(f"{'?' if size is None else size}x" for size in shape)
        owner = "group" if space else "private"
        self.name = f"{owner} array({self._dimensions}{dtype})"

    @property
    def ir_types(self) -> tuple[str, ...]:
        return (memref_type(self.dtype.ir, self.space, self._dimensions),)


class PrivateArray:
    """An array of one work item's own, whose shape is known when compiling."""

    def __init__(self, shape: _Shape, dtype: object, fill_zeros: bool = False) -> None:
        refuse_call("PrivateArray")


class GroupArray:
    """An array that a group shares. It starts undefined.

    Its shape may depend on the kernel's scalar arguments, the shapes of its arrays,
    and the ranges.
    """

    def __init__(self, shape: _Shape, dtype: object) -> None:
        refuse_call("GroupArray")


class LocalAccessor:
    """An argument of a launch that becomes a `GroupArray` in the kernel."""

    def __init__(self, shape: _Shape, dtype: object) -> None:
        try:
            sizes = shape if isinstance(shape, Iterable) else [shape]
            self.shape = tuple(map(operator.index, sizes))
            self.dtype: np.dtype[Any] = types.from_dtype(dtype).numpy
        except TypeError as problem:
            raise errors.ArgumentError(f"cannot make a LocalAccessor: {problem}") from None


def usm_ndarray(
    ndim: int, layout: str = "C", dtype: object = types.float64, **placement: object
) -> types.Array:
    """The type of an array in a signature. A signature holds wherever its arrays live."""
    return types.Array(types.from_dtype(dtype), ndim, layout)


parse.NAMES["usm_ndarray"] = usm_ndarray


def _get_constants(b: Builder, shape: Value) -> list[int | None]:
    sizes = shape.items if isinstance(shape.type, types.Tuple) else (shape,)
    for size in sizes:
        if size.constant is not None and size.constant < 0:
            raise b.error(f"an array cannot have the negative size {size.constant}")
    return [None if size.constant is None else int(size.constant) for size in sizes]


@rules.function(PrivateArray)
def make_private(
    b: Builder, shape: Value, dtype: Value, fill_zeros: Value | None = None
) -> Value:
    require_kernel(b, "PrivateArray")
    get_extents(b, shape)
    sizes = _get_constants(b, shape)
    if None in sizes or (fill_zeros is not None and fill_zeros.constant is None):
        raise b.error(
            "a PrivateArray's shape and fill_zeros must be known when compiling",
            "use a literal, a global or a closure's value",
        )
    type = WholeArray(as_dtype(b, dtype), sizes, "")
    array = Value(type, (b.prologue(f"memref.alloca() : {type.ir}"),))
    if fill_zeros is not None and fill_zeros.constant:
        fill(Array(b, array), b.freeze(0))
    return array


@rules.function(GroupArray)
def make_shared(b: Builder, shape: Value, dtype: Value) -> Value:
    require_kernel(b, "GroupArray")
    extents, sizes = get_extents(b, shape), _get_constants(b, shape)
    dynamic = [name for name, size in zip(extents, sizes, strict=True) if size is None]
    type = WholeArray(as_dtype(b, dtype), sizes, GROUP_SPACE)
    return b.value(type, f"kin.group_memory({', '.join(dynamic)}) : {type.ir}")
