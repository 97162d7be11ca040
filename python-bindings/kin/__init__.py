"""Kin: hardware-aware dispatch, ufuncs and kernels for Python."""

from kin import errors, types
from kin.device_arrays import DeviceArray, to_device, to_host
from kin.dispatch.dispatcher import Dispatcher, jit, njit
from kin.dispatch.externs import extern
from kin.dispatch.intrinsics import intrinsic
from kin.dispatch.overloads import (
    overload,
    overload_attribute,
    overload_method,
    register_jitable,
)
from kin.errors import Error
from kin.frontend.iterables import prange
from kin.hardware import target
from kin.ir import Module
from kin.machine import Device, devices
from kin.threads import get_num_threads, set_num_threads
from kin.types import typeof

__version__ = "0.1.0"

__all__ = [
    "Device",
    "DeviceArray",
    "Dispatcher",
    "Error",
    "Module",
    "devices",
    "errors",
    "extern",
    "get_num_threads",
    "intrinsic",
    "jit",
    "njit",
    "overload",
    "overload_attribute",
    "overload_method",
    "prange",
    "register_jitable",
    "set_num_threads",
    "target",
    "to_device",
    "to_host",
    "typeof",
    "types",
]


def __getattr__(name: str) -> types.Type:
    """As in Numba, `kin.float64` is `kin.types.float64`."""
    found = getattr(types, name, None)
    if not isinstance(found, types.Type):
        raise AttributeError(f"module 'kin' has no attribute '{name}'")
    return found
