"""Decides where a function runs, from its `hardware=` and from where its arrays are.

For kernels and ufuncs, compute follows data. `hardware=` can only make that more exact:

    hardware=       NumPy's arrays      arrays on an sm_90 card
    none            native              sm_90
    "gpu", "cuda"   there, with copies  sm_90
    "sm_80"         there, with copies  sm_80
    "spirv"         there, with copies  an error

A `jit` function never follows its arrays. It takes those of a device only if its own
hardware has a driver.
"""

from collections.abc import Iterable

from kin import errors, types
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.values import leaf_types
from kin.mlir import hardware
from kin.runtime.devices import Device

_MOVE = "move them with kin.to_device or kin.to_host"


def find_common_device(
    routine: Routine, arrays: Iterable[tuple[str, Device | None]]
) -> Device | None:
    """Takes each array's name in messages and its device, which is None on the host."""
    first: dict[Device | None, str] = {}
    for which, device in arrays:
        first.setdefault(device, which)
    if len(first) > 1:
        places = (f"{which} is on {on or 'the host'}" for on, which in first.items())
        raise errors.ArgumentError(
            f"'{routine.function.__name__}' has arrays in two places: "
            f"{', but '.join(places)}",
            hint=_MOVE,
        )
    return next(iter(first), None)


def choose_hardware(routine: Routine, device: Device | None = None) -> str:
    """The node that runs `routine` on the arrays of `device`, or on NumPy's."""
    pinned = None if routine.hardware == "generic" else routine.hardware
    if device is None:
        return pinned or "native"
    if pinned is None or pinned in hardware.lookup(device.family).path:
        return device.hardware
    if device.family in (node := hardware.lookup(pinned)).path:
        return node.name
    raise errors.ArgumentError(
        f"'{routine.function.__name__}' runs on {pinned}, "
        f"but its arrays are on {device}",
        hint=f"{_MOVE}, or leave out hardware=",
    )


def refuse_device_arrays(routine: Routine, arguments: Iterable[types.Type]) -> None:
    for number, argument in enumerate(arguments, start=1):
        if any(isinstance(t, types.Array) and t.space for t in leaf_types(argument)):
            raise errors.ArgumentError(
                f"argument {number} of '{routine.function.__name__}' is on a device, "
                "not on the host",
                hint="use kin.to_host, or pass the array to a kernel or ufunc",
            )
