"""Kin: hardware-aware dispatch, ufuncs and kernels for Python."""

import importlib
from typing import TYPE_CHECKING

from kin import errors, types
from kin import rules as _rules  # noqa: F401  It registers its rules.
from kin.errors import Error
from kin.extending.externs import extern
from kin.extending.intrinsics import intrinsic
from kin.extending.overloads import (
    overload,
    overload_attribute,
    overload_method,
    register_jitable,
)
from kin.jitted.dispatcher import Dispatcher, jit, njit
from kin.mlir.hardware import target
from kin.mlir.module import Module
from kin.mlir.providers import Declined, provider
from kin.rules.objects.ranges import prange
from kin.runtime.device_arrays import DeviceArray, empty, to_device, to_host, zeros
from kin.runtime.devices import Device, devices
from kin.runtime.threads import get_num_threads, set_num_threads
from kin.types import typeof

if TYPE_CHECKING:
    from kin import fft, kernels
    from kin.kernels import *  # noqa: F403
    from kin.ufuncs import Ufunc, vectorize

__version__ = "0.1.0"

# ruff: noqa: F405
__all__ = [
    "AddressSpace",
    "AtomicRef",
    "Declined",
    "Device",
    "DeviceArray",
    "DeviceFunction",
    "Dispatcher",
    "Error",
    "Group",
    "GroupArray",
    "GroupType",
    "Item",
    "ItemType",
    "Kernel",
    "LocalAccessor",
    "MemoryOrder",
    "MemoryScope",
    "Module",
    "NdItem",
    "NdItemType",
    "NdRange",
    "PrivateArray",
    "Range",
    "Ufunc",
    "atomic_fence",
    "call_kernel",
    "call_kernel_async",
    "device_func",
    "devices",
    "empty",
    "errors",
    "exclusive_scan_over_group",
    "extern",
    "fft",
    "get_num_threads",
    "group_barrier",
    "group_broadcast",
    "inclusive_scan_over_group",
    "intrinsic",
    "jit",
    "kernel",
    "kernels",
    "njit",
    "overload",
    "overload_attribute",
    "overload_method",
    "prange",
    "provider",
    "reduce_over_group",
    "register_jitable",
    "set_num_threads",
    "target",
    "to_device",
    "to_host",
    "typeof",
    "types",
    "usm_ndarray",
    "vectorize",
    "zeros",
]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> object:
    """Imports kernels and ufuncs on first use. As in Numba, `kin.float64` is a type."""
    if name in ("fft", "kernels"):
        return importlib.import_module(f"kin.{name}")
    if name in __all__:
        home = "kin.ufuncs" if name in ("Ufunc", "vectorize") else "kin.kernels"
        globals()[name] = getattr(importlib.import_module(home), name)
        return globals()[name]
    found = getattr(types, name, None)
    if not isinstance(found, types.Type):
        raise AttributeError(f"module 'kin' has no attribute '{name}'")
    return found
