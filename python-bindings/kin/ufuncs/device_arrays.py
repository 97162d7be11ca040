"""Maps arrays where they live, on a device."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from kin import errors, types
from kin.errors import Note
from kin.frontend.definitions.registry import Routine
from kin.mlir import hardware
from kin.runtime import device_arrays, pending
from kin.runtime.device_arrays import DeviceArray
from kin.runtime.devices import Device
from kin.ufuncs import promotion
from kin.ufuncs.loops import Loops, Variant


def _find_device(name: str, operands: Sequence[object]) -> Device:
    """Compute follows data, so the arrays must all be in one place."""
    first: dict[Device | None, int] = {}
    for number, value in enumerate(operands, start=1):
        if isinstance(value, DeviceArray):
            first.setdefault(value.device, number)
        elif value is not None and not promotion.is_number(value):
            first.setdefault(None, number)
    device = next(iter(first))
    if len(first) > 1 or device is None:
        places = (f"argument {n} is on {on or 'the host'}" for on, n in first.items())
        raise errors.ArgumentError(
            f"'{name}' has arrays in two places: {', but '.join(places)}",
            notes=[Note("move them with kin.to_device or kin.to_host")],
        )
    return device


def _choose_node(routine: Routine, device: Device) -> str:
    own = hardware.lookup(device.hardware)
    if routine.hardware is None:
        return own.name
    pinned = hardware.lookup(routine.hardware)
    if device.family in pinned.path[1:]:
        return pinned.name
    if pinned.name in own.path:
        return own.name
    raise errors.ArgumentError(
        f"'{routine.function.__name__}' runs on {routine.hardware}, "
        f"but its arrays are on {device}",
        notes=[Note("move them, or leave out hardware= and it will follow them")],
    )


def _type_of(value: object) -> types.Type:
    """One variant serves every layout."""
    type = types.typeof(value)
    return (
        type.copy(layout="A", readonly=False) if isinstance(type, types.Array) else type
    )


def _check_output(name: str, out: DeviceArray, result: types.Scalar) -> None:
    if not np.can_cast(result.numpy, out.dtype, "same_kind"):
        raise errors.ArgumentError(
            f"'{name}' returns {result}, which does not fit in an array of {out.dtype}"
        )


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
    device = _find_device(name, [*args, *outs])
    node = _choose_node(routine, device)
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
        device_arrays.empty(shape, result.numpy, device) if out is None else out
        for out, result in zip(outs, loop.outputs, strict=True)
    ]
    for out, result in zip(outputs, loop.outputs, strict=True):
        _check_output(name, out, result)
        if out.shape != shape:
            raise errors.ShapeError(
                f"the result of '{name}' has the shape {shape}, not {out.shape}"
            )

    operands = (*inputs, *outputs)
    function = loops.load(Variant(loop, node, tuple(map(_type_of, operands))))
    pending.wait()
    function(*operands)
    return outputs
