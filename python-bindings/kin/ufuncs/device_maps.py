"""Maps arrays where they live, on a device."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kin import errors, types
from kin.compilation import placement
from kin.compilation.arguments import change_arrays
from kin.frontend.definitions.registry import Routine
from kin.runtime import device_arrays, pending
from kin.runtime.device_arrays import DeviceArray
from kin.ufuncs import promotion
from kin.ufuncs.loops import LoopKey, Loops


def _type_of(value: object) -> types.Type:
    """One entry serves every layout."""
    return change_arrays(types.typeof(value), layout="A", readonly=False)


def run_map(
    routine: Routine,
    loops: Loops,
    given: Sequence[Any],
    outs: Sequence[Any],
    dtype: np.dtype[Any] | None,
) -> list[DeviceArray]:
    """An output that is None is allocated. `dtype` is demanded of the outputs."""
    name = routine.function.__name__
    args = [x[()] if isinstance(x, np.ndarray) and x.ndim == 0 else x for x in given]
    if any(map(promotion.is_number, outs)):
        raise errors.ArgumentError(f"the output of '{name}' must be an array")
    located = (
        (f"argument {number}", x.device if isinstance(x, DeviceArray) else None)
        for number, x in enumerate([*args, *outs], start=1)
        if x is not None and not promotion.is_number(x)
    )
    device = placement.find_common_device(routine, located)
    assert device is not None
    node = placement.choose_hardware(routine, device)
    demand = None if dtype is None else promotion.as_demand(name, np.dtype(dtype))
    demands = [None] * len(args) + [demand] * len(outs)
    loop = loops.choose([promotion.operand_of(name, x) for x in args], demands, node)

    inputs = [
        value if isinstance(value, DeviceArray) else wanted(value)
        for value, wanted in zip(args, loop.inputs, strict=True)
    ]
    arrays = [x for x in (*inputs, *outs) if isinstance(x, DeviceArray)]
    try:
        shape = np.broadcast_shapes(*(array.shape for array in arrays))
    except ValueError:
        shapes = ", ".join(str(array.shape) for array in arrays)
        raise errors.ShapeError(f"'{name}' cannot broadcast {shapes}") from None
    outputs = [
        device_arrays.empty(shape, result.numpy, device=device) if out is None else out
        for out, result in zip(outs, loop.outputs, strict=True)
    ]
    for out, result in zip(outputs, loop.outputs, strict=True):
        if not np.can_cast(result.numpy, out.dtype, "same_kind"):
            raise errors.ArgumentError(
                f"'{name}' returns {result}, which does not fit in an array of "
                f"{out.dtype}"
            )
        if out.shape != shape:
            raise errors.ShapeError(
                f"the result of '{name}' has the shape {shape}, not {out.shape}"
            )

    operands = (*inputs, *outputs)
    function = loops.load(LoopKey(loop, node, tuple(map(_type_of, operands))))
    pending.wait()
    function(*operands)
    return outputs
