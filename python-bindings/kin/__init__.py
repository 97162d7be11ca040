"""Kin: hardware-aware dispatch, ufuncs and kernels for Python."""

from kin import errors, types
from kin.device_arrays import DeviceArray, to_device, to_host
from kin.errors import Error
from kin.hardware import target
from kin.ir import Module
from kin.machine import Device, devices
from kin.threads import get_num_threads, set_num_threads

__version__ = "0.1.0"

__all__ = [
    "Device",
    "DeviceArray",
    "Error",
    "Module",
    "devices",
    "errors",
    "get_num_threads",
    "set_num_threads",
    "target",
    "to_device",
    "to_host",
    "types",
]
