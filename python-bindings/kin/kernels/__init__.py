"""Kernels, with the names that numba-dpex gives them."""

from kin.kernels.atomics import (
    AddressSpace,
    AtomicRef,
    MemoryOrder,
    MemoryScope,
    atomic_fence,
)
from kin.kernels.collectives import (
    exclusive_scan_over_group,
    group_barrier,
    group_broadcast,
    inclusive_scan_over_group,
    reduce_over_group,
)
from kin.kernels.decorators import DeviceFunction, device_func, kernel
from kin.kernels.dispatcher import Kernel
from kin.kernels.items import Group, Item, NdItem
from kin.kernels.launching import call_kernel, call_kernel_async
from kin.kernels.memory import GroupArray, LocalAccessor, PrivateArray
from kin.kernels.ranges import NdRange, Range
from kin.types.items import GroupType, ItemType, NdItemType, usm_ndarray

__all__ = [
    "AddressSpace",
    "AtomicRef",
    "DeviceFunction",
    "Group",
    "GroupArray",
    "GroupType",
    "Item",
    "ItemType",
    "Kernel",
    "LocalAccessor",
    "MemoryOrder",
    "MemoryScope",
    "NdItem",
    "NdItemType",
    "NdRange",
    "PrivateArray",
    "Range",
    "atomic_fence",
    "call_kernel",
    "call_kernel_async",
    "device_func",
    "exclusive_scan_over_group",
    "group_barrier",
    "group_broadcast",
    "inclusive_scan_over_group",
    "kernel",
    "reduce_over_group",
    "usm_ndarray",
]
