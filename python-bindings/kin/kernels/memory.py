"""Arrays that belong to a work item or to a group."""

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kin import errors, types
from kin.frontend.calls.instances import FunctionBuilder, Instance, InstanceTable
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value, as_items, leaf_types
from kin.kernels.items import refuse_call, refuse_item
from kin.kernels.ranges import Shape
from kin.rules.arrays.arrays import ArrayValue, memref_type
from kin.rules.arrays.assignment import fill
from kin.rules.arrays.creation import get_extents
from kin.rules.scalars.conversions import as_dtype

GROUP_SPACE = "#gpu.address_space<workgroup>"
# On a CPU they are on a thread's stack, whose overflow is not checked.
_MAX_PRIVATE_BYTES = 64 << 10
# A private array may be viewed as any dtype.
_ALIGNMENT = 16


class WholeArray(types.Array):
    """All of a private array or of group memory. A size of None is dynamic."""

    def __init__(
        self, dtype: types.Scalar, shape: Sequence[int | None], space: str
    ) -> None:
        super().__init__(dtype, len(shape), "C", space=space)
        self._dimensions = "".join(
            f"{'?' if size is None else size}x" for size in shape
        )
        owner = "group" if space else "private"
        self.name = f"{owner} array({self._dimensions}{dtype})"

    @property
    def ir_types(self) -> tuple[str, ...]:  # type: ignore[override]
        return (memref_type(self.dtype.ir, self.space, self._dimensions),)


def PrivateArray(  # noqa: N802
    shape: Shape, dtype: object, fill_zeros: bool = False
) -> NDArray[Any]:
    """An array of one work item's own, whose shape is known when compiling."""
    refuse_call("PrivateArray")


def GroupArray(shape: Shape, dtype: object) -> NDArray[Any]:  # noqa: N802
    """An array that a group shares. It starts undefined.

    Its shape may depend on the kernel's scalar arguments, the shapes of its arrays,
    and the ranges.
    """
    refuse_call("GroupArray")


class LocalAccessor(tuple[Any, ...]):
    """An argument of a launch that becomes a `GroupArray` in the kernel.

    As a tuple of its dtype and sizes, it is dispatched on and passed with no Python.
    """

    __slots__ = ()

    def __new__(cls, shape: Shape, dtype: object) -> Self:
        try:
            sizes = tuple(
                map(operator.index, shape if isinstance(shape, Iterable) else [shape])
            )
            element = types.from_dtype(dtype).numpy
        except TypeError as problem:
            raise errors.ArgumentError(
                f"cannot make a LocalAccessor: {problem}"
            ) from None
        if not all(0 <= size < 1 << 63 for size in sizes):
            raise errors.ArgumentError(f"a LocalAccessor cannot have the shape {sizes}")
        return super().__new__(cls, (element, *sizes))

    def __getnewargs__(self) -> tuple[object, ...]:
        return self.shape, self.dtype

    def __repr__(self) -> str:
        return f"LocalAccessor({self.shape}, {self.dtype})"

    @property
    def dtype(self) -> np.dtype[Any]:
        element: np.dtype[Any] = self[0]
        return element

    @property
    def shape(self) -> tuple[int, ...]:
        return self[1:]


def _require_kernel(b: Builder, name: str) -> None:
    if not b.options.kernel:
        raise b.error(
            f"{name} can be used only inside a kernel",
            "decorate the function with kin.kernel, and run it with kin.call_kernel",
        )


def _get_constants(b: Builder, shape: Value) -> list[int | None]:
    sizes = as_items(shape)
    for size in sizes:
        if size.constant is not None and size.constant < 0:
            raise b.error(f"an array cannot have the negative size {size.constant}")
    return [None if size.constant is None else int(size.constant) for size in sizes]


def _list_owners(table: InstanceTable) -> list[Instance]:
    """The functions that make private arrays."""
    known = table.known.values()
    return [each for each in known if isinstance(each, Instance) and each.private_bytes]


def check_lifetimes(table: InstanceTable) -> None:
    """A private array ends with its function, so no result may be a view of it."""
    for function in _list_owners(table):
        results = leaf_types(function.result)
        if any(isinstance(each, types.Array) and not each.space for each in results):
            raise errors.TypingError(
                "a function that returns an array cannot make a PrivateArray",
                next(iter(function.private_bytes)),
                hint="make it in the kernel, and pass it to the function",
            )


def _reserve(b: FunctionBuilder, size: int) -> None:
    b.instance.private_bytes[b.location] = size
    total = sum(sum(each.private_bytes.values()) for each in _list_owners(b.table))
    if total > _MAX_PRIVATE_BYTES:
        raise b.error(
            f"a work item has {_MAX_PRIVATE_BYTES} bytes of private memory, "
            f"but needs {total}",
            "pass an array with a row for each work item",
        )


@rules.function(PrivateArray)
def make_private(
    b: FunctionBuilder, shape: Value, dtype: Value, fill_zeros: Value | None = None
) -> Value:
    _require_kernel(b, "PrivateArray")
    get_extents(b, shape)
    sizes = _get_constants(b, shape)
    if None in sizes or (fill_zeros is not None and fill_zeros.constant is None):
        raise b.error(
            "a PrivateArray's shape and fill_zeros must be known when compiling",
            "use a literal, a global or a closure's value",
        )
    type = WholeArray(as_dtype(b, dtype), sizes, "")
    _reserve(b, math.prod(each or 0 for each in sizes) * type.dtype.numpy.itemsize)
    name = b.prologue(f"memref.alloca() {{alignment = {_ALIGNMENT}}} : {type.ir}")
    array = Value(type, (name,), allocation_sites=frozenset({b.location}))
    if fill_zeros is not None and fill_zeros.constant:
        fill(ArrayValue(b, array), b.freeze(0))
    return array


@rules.function(GroupArray)
def make_shared(b: FunctionBuilder, shape: Value, dtype: Value) -> Value:
    _require_kernel(b, "GroupArray")
    if any(isinstance(p.type, types.ItemType) for p in b.table.stack[0].parameters):
        raise refuse_item(
            b,
            "a GroupArray belongs to a group, but a Range launches the kernel",
            "launch it with kin.NdRange",
        )
    extents, sizes = get_extents(b, shape), _get_constants(b, shape)
    dynamic = [name for name, size in zip(extents, sizes, strict=True) if size is None]
    type = WholeArray(as_dtype(b, dtype), sizes, GROUP_SPACE)
    name = b.op(f"kin.group_memory({', '.join(dynamic)}) : {type.ir}")
    return Value(type, (name,), allocation_sites=frozenset({b.location}))
