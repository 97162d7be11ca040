"""Kin: hardware-aware dispatch, ufuncs and kernels for Python."""

import importlib
from typing import TYPE_CHECKING

from kin import config, errors, experimental, extending, typed, types
from kin import rules as _rules  # noqa: F401  It registers its rules.
from kin.errors import Error
from kin.experimental import objmode
from kin.extending.externs import extern
from kin.extending.intrinsics import intrinsic
from kin.extending.overloads import (
    overload,
    overload_attribute,
    overload_method,
    register_jitable,
)
from kin.jitted.dispatcher import Dispatcher, jit, njit
from kin.jitted.dispatcher import jit as dpjit
from kin.mlir.hardware import target
from kin.mlir.module import Module
from kin.mlir.providers import Declined, provider
from kin.rules.library.pointers import carray, farray
from kin.rules.objects.ranges import prange
from kin.runtime.device_arrays import DeviceArray, empty, to_device, to_host, zeros
from kin.runtime.devices import Device, devices
from kin.runtime.threads import get_num_threads, get_thread_id, set_num_threads
from kin.types import from_dtype, optional, typeof

if TYPE_CHECKING:
    from kin import cuda, fft, kernel_api, kernels
    from kin.jitted.cfuncs import cfunc
    from kin.jitted.stencils import stencil
    from kin.kernels import *  # noqa: F403
    from kin.ufuncs import GUFunc, Ufunc, guvectorize, vectorize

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
    "GUFunc",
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
    "carray",
    "cfunc",
    "config",
    "cuda",
    "device_func",
    "devices",
    "dpjit",
    "empty",
    "errors",
    "exclusive_scan_over_group",
    "experimental",
    "extending",
    "extern",
    "farray",
    "fft",
    "from_dtype",
    "get_num_threads",
    "get_thread_id",
    "group_barrier",
    "group_broadcast",
    "guvectorize",
    "inclusive_scan_over_group",
    "intrinsic",
    "jit",
    "kernel",
    "kernel_api",
    "kernels",
    "njit",
    "objmode",
    "optional",
    "overload",
    "overload_attribute",
    "overload_method",
    "prange",
    "provider",
    "reduce_over_group",
    "register_jitable",
    "set_num_threads",
    "stencil",
    "target",
    "to_device",
    "to_host",
    "typed",
    "typeof",
    "types",
    "usm_ndarray",
    "vectorize",
    "zeros",
]

_HOMES = {
    **dict.fromkeys(("GUFunc", "Ufunc", "guvectorize", "vectorize"), "kin.ufuncs"),
    "cfunc": "kin.jitted.cfuncs",
    "stencil": "kin.jitted.stencils",
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> object:
    """Imports kernels and ufuncs on first use. As in Numba, `kin.float64` is a type."""
    if name in ("cuda", "fft", "kernel_api", "kernels"):
        return importlib.import_module(f"kin.{name}")
    if name in __all__:
        home = _HOMES.get(name, "kin.kernels")
        globals()[name] = getattr(importlib.import_module(home), name)
        return globals()[name]
    found = getattr(types, name, None)
    if not isinstance(found, types.Type):
        raise AttributeError(f"module 'kin' has no attribute '{name}'")
    return found
