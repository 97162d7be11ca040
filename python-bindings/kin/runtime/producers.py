"""Other libraries' arrays, through DLPack or CUDA's array interface."""

# ruff: noqa: ANN401

import ctypes
import math
from collections.abc import Mapping, Sequence
from enum import IntEnum
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kin import _kin, errors, types
from kin.runtime.devices import count_devices


class Kind(IntEnum):
    """DLPack's kinds of device."""

    CPU = 1
    CUDA = 2
    CUDA_HOST = 3
    ROCM = 10
    ROCM_HOST = 11
    EXTENSION = 12
    CUDA_MANAGED = 13


_FAMILIES: dict[int, str] = {
    **dict.fromkeys((Kind.CPU, Kind.CUDA_HOST, Kind.ROCM_HOST), "cpu"),
    **dict.fromkeys((Kind.CUDA, Kind.CUDA_MANAGED), "cuda"),
    Kind.ROCM: "rocm",
    Kind.EXTENSION: "spirv",
}
# Kin's streams wait for these. Unless it is told of one, PyTorch orders nothing.
_DEFAULT_STREAMS = {"cuda": 1, "rocm": 0}


class View(NamedTuple):
    address: int
    dtype: np.dtype[Any]
    shape: Sequence[int]
    strides: Sequence[int]
    #: What keeps the memory alive.
    owner: object
    readonly: bool


class Shared(NamedTuple):
    family: str
    ordinal: int
    view: View


def wrap_address(*parts: Any) -> NDArray[Any]:
    """NumPy's array over the fields of a `View`. `np.from_dlpack` may refuse writes."""
    view = View(*parts)
    interface = {
        "version": 3,
        # NumPy takes a null address for a request to read a buffer.
        "data": (view.address or view.dtype.itemsize, view.readonly),
        "typestr": view.dtype.str,
        "shape": tuple(view.shape),
        "strides": tuple(view.strides),
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=view.owner))


def refuse_kind(kind: int) -> errors.ArgumentError:
    return errors.ArgumentError(
        f"the array is on a DLPack device of type {kind:d}, whose memory Kin cannot "
        "use; copy it to the host"
    )


def _share_tensor(value: Any) -> Shared:
    kind, ordinal = value.__dlpack_device__()
    if kind not in _FAMILIES:
        raise refuse_kind(kind)
    family = _FAMILIES[kind]
    order = {"stream": _DEFAULT_STREAMS[family]} if family in _DEFAULT_STREAMS else {}
    try:
        capsule = value.__dlpack__(**order, max_version=(1, 0))
    except TypeError:  # It predates versions.
        capsule = value.__dlpack__(**order)
    rest: list[Any]
    address, dtype, *rest = _kin.from_dlpack(capsule)
    return Shared(family, ordinal, View(address, np.dtype(dtype), *rest))


def _call_cuda(function: str, *arguments: object) -> None:
    if status := ctypes.CDLL("libcuda.so.1")[function](*arguments):
        raise errors.DeviceError(
            f"cannot use the array: {function} failed with CUDA error {status}"
        )


def _share_cuda_array(value: object, interface: Mapping[str, Any]) -> Shared:
    (address, readonly), shape = interface["data"], interface["shape"]
    dtype = np.dtype(interface["typestr"])
    dense = [dtype.itemsize * math.prod(shape[d + 1 :]) for d in range(len(shape))]
    strides = interface.get("strides") or dense
    if interface.get("mask") is not None:
        raise errors.ArgumentError("a masked array would lose its mask")
    if dtype not in types.data.SCALARS or any(s % dtype.itemsize for s in strides):
        raise errors.ArgumentError(
            "a device array holds booleans or numbers of up to 64 bits, a whole number "
            f"of elements apart; this has {dtype}, with the strides {tuple(strides)}"
        )
    count, ordinal = count_devices("cuda"), ctypes.c_int(0)
    if count > 1 and address:
        device_ordinal = 9
        where = ctypes.c_uint64(address)
        _call_cuda(
            "cuPointerGetAttribute", ctypes.byref(ordinal), device_ordinal, where
        )
    stream = interface.get("stream")
    if count and stream not in (None, _DEFAULT_STREAMS["cuda"]):
        _call_cuda("cuStreamSynchronize", ctypes.c_void_p(stream))
    view = View(address or 0, dtype, shape, strides, value, readonly)
    return Shared("cuda", ordinal.value, view)


def share(value: object) -> Shared | None:
    """Where the elements are, in order with the producer's own work on them."""
    if hasattr(value, "__dlpack__"):
        return _share_tensor(value)
    interface = getattr(value, "__cuda_array_interface__", None)
    return None if interface is None else _share_cuda_array(value, interface)
