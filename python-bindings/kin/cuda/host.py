"""The current device, its arrays, and streams."""

# ruff: noqa: ANN401

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from kin import _kin, errors
from kin.runtime import device_arrays, devices, pending
from kin.runtime.device_arrays import DeviceArray
from kin.runtime.devices import Device

_current: Device | None = None


def list_devices() -> list[Device]:
    """The GPUs of any vendor, or else the CPU."""
    for family in ("cuda", "rocm", "spirv"):
        numbers = range(devices.count_devices(family))
        found = (devices.find_device(f"{family}:{number}") for number in numbers)
        if gpus := [each for each in found if each.info and not each.info.is_cpu]:
            return gpus
    return [devices.find_device("cpu")]


def get_current_device() -> Device:
    return _current or select_device(0)


def select_device(device_id: int | str) -> Device:
    """Takes a position in `list_devices()`, or a name such as "spirv"."""
    global _current
    if isinstance(device_id, str):
        _current = devices.find_device(device_id)
    elif device_id in range(len(listed := list_devices())):
        _current = listed[device_id]
    else:
        raise errors.DeviceError(f"there is no device {device_id!r} among {listed}")
    _kin.invalidate_dispatchers()
    return _current


def is_available() -> bool:
    """Kernels always have somewhere to run."""
    return True


def synchronize() -> None:
    """Waits for `kin.call_kernel_async`. Any other launch has ended when it returns."""
    pending.wait()


close = synchronize


class Stream:
    """Work is done when it is asked for, and so in the order of any stream."""

    def synchronize(self) -> None:
        synchronize()

    @contextmanager
    def auto_synchronize(self) -> Iterator[Stream]:
        yield self
        synchronize()


stream = default_stream = Stream


def to_device(
    obj: ArrayLike, stream: object = 0, copy: bool = True, to: DeviceArray | None = None
) -> DeviceArray:
    if to is None:
        if copy:
            return device_arrays.to_device(obj, get_current_device())
        return device_array_like(np.asarray(obj))
    if copy:
        to.copy_to_device(obj)
    return to


def device_array(
    shape: Any,
    dtype: DTypeLike = np.float64,
    strides: None = None,
    order: str = "C",
    stream: object = 0,
) -> DeviceArray:
    if strides is not None or order not in ("C", "F"):
        raise errors.ArgumentError(
            "a device array has no strides=, and the order C or F"
        )
    sizes, dtype = np.broadcast_shapes(shape), getattr(dtype, "numpy", dtype)
    made = device_arrays.empty(
        sizes[:: 1 if order == "C" else -1], dtype, device=get_current_device()
    )
    return made if order == "C" else made.T


def device_array_like(ary: Any, stream: object = 0) -> DeviceArray:
    return device_array(ary.shape, ary.dtype)


def pinned_array(
    shape: Any, dtype: DTypeLike = np.float64, order: Any = "C"
) -> NDArray[Any]:
    """An ordinary array, since no copy overlaps other work."""
    return np.empty(shape, dtype, order)


def pinned_array_like(ary: Any) -> NDArray[Any]:
    return pinned_array(ary.shape, ary.dtype)


def is_cuda_array(obj: object) -> bool:
    return isinstance(obj, DeviceArray) or hasattr(obj, "__cuda_array_interface__")


def as_cuda_array(obj: object, sync: bool = True) -> DeviceArray:
    if not isinstance(found := device_arrays.as_array(obj), DeviceArray):
        raise errors.ArgumentError(f"{type(obj).__name__} is no array on a device")
    return found
