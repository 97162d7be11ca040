"""Arrays in the memory of a device, and exchanging them with other libraries."""

# ruff: noqa: ANN401

from __future__ import annotations

import math
import weakref
from collections.abc import Sequence
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from kin import _kin, errors, types
from kin.runtime import pending, producers
from kin.runtime.devices import find_device
from kin.runtime.producers import Kind

# An address on OpenCL is Kin's own, and must not be taken for a `cl_mem`.
_KINDS = {"": Kind.CPU, "cuda": Kind.CUDA, "opencl": Kind.EXTENSION, "hip": Kind.ROCM}

# Any library may use the kind `EXTENSION`. Only these addresses are known to be Kin's.
_exported: weakref.WeakValueDictionary[int, DeviceArray] = weakref.WeakValueDictionary()


class Flags(NamedTuple):
    c_contiguous: bool
    f_contiguous: bool
    writeable: bool


class DeviceArray(_kin.DeviceView):
    """An array that kernels and ufuncs use where it is. `to_device` makes one.

    A basic index gives a view of it, and assigning to one copies into it. `to_host`
    reads its elements, and `item`, `int` or `float` its only one.
    """

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def flags(self) -> Flags:
        return Flags(self._is_dense(True), self._is_dense(False), not self.readonly)

    @property
    def _kin_type_(self) -> types.Array:
        layout = "C" if self._is_dense(True) else "F" if self._is_dense(False) else "A"
        element, space = types.from_dtype(self.dtype), self.device.memory_space
        return types.Array(element, self.ndim, layout, self.readonly, space)

    def __len__(self) -> int:
        return len(self._as_numpy())

    def __repr__(self) -> str:
        return f"<{self.dtype} array of shape {self.shape} on {self.device}>"

    def __reduce__(self) -> tuple[object, ...]:
        return to_device, (to_host(self), str(self.device))

    def _as_numpy(self) -> NDArray[Any]:
        """Its layout as NumPy's array. With a driver, never read the elements."""
        layout = self.dtype, self.shape, self.strides
        return producers.wrap_address(self._address, *layout, self, self.readonly)

    def _view(self, like: NDArray[Any]) -> DeviceArray:
        address, readonly = like.__array_interface__["data"]
        layout = like.dtype, like.shape, like.strides
        return DeviceArray(self.device, address, *layout, self._owner, readonly)

    def __getitem__(self, index: object) -> DeviceArray:
        parts: tuple[Any, ...] = index if isinstance(index, tuple) else (index,)
        for part in parts:
            is_integer = isinstance(part, int | np.integer) and type(part) is not bool
            if not (is_integer or part is None or part is ... or type(part) is slice):
                raise errors.ArgumentError(
                    "a device array takes only integers and slices as indices, "
                    f"not {type(part).__name__}; use kin.to_host"
                )
        # With an ellipsis, NumPy makes a view even of one element.
        return self._view(self._as_numpy()[parts if ... in parts else (*parts, ...)])

    def __setitem__(self, index: object, value: ArrayLike | DeviceArray) -> None:
        view, source = self[index], as_array(value)
        if view.readonly:
            raise errors.ArgumentError("the array is read-only")
        is_alike = isinstance(source, DeviceArray) and source.dtype == view.dtype
        if not is_alike or source.shape != view.shape:
            # NumPy converts and broadcasts.
            staged = np.empty(view.shape, view.dtype)
            staged[...] = to_host(source) if isinstance(source, DeviceArray) else source
            source = staged
        _copy(view, source)

    def copy_to_host(
        self, ary: NDArray[Any] | None = None, stream: object = 0
    ) -> NDArray[Any]:
        """`to_host`, or a copy into `ary`, as in numba.cuda."""
        if ary is None:
            return to_host(self)
        self._check_alike(ary)
        if not ary.flags.writeable:
            raise errors.ArgumentError("the array is read-only")
        _copy(ary, self)
        return ary

    def copy_to_device(self, ary: ArrayLike | DeviceArray, stream: object = 0) -> None:
        self._check_alike(source := as_array(ary))
        self[...] = source

    def _check_alike(self, other: Any) -> None:
        if (getattr(other, "shape", None), getattr(other, "dtype", None)) != (
            self.shape,
            self.dtype,
        ):
            raise errors.ArgumentError(
                f"a copy needs another {self.dtype} array of shape {self.shape}"
            )

    def item(self) -> Any:
        """Its only element, as a Python number."""
        if self.size != 1:
            raise errors.ArgumentError(f"{self!r} is not one number; use kin.to_host")
        return to_host(self).item()

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __eq__(self, other: object) -> Any:
        """Python's default would make `a[0] == 1` false whatever the element is."""
        if not isinstance(other, Number | np.generic | np.ndarray | DeviceArray):
            return NotImplemented
        return self.item() == other

    @property
    def T(self) -> DeviceArray:  # noqa: N802
        return self._view(self._as_numpy().T)

    def reshape(self, *shape: Any) -> DeviceArray:
        """A view of a C-contiguous array."""
        if not self._is_dense(True):
            raise errors.ArgumentError("only a C-contiguous device array is reshaped")
        return self._view(self._as_numpy().reshape(*shape))

    def ravel(self) -> DeviceArray:
        return self.reshape(-1)

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]:
        if self.device.family != "cpu":
            raise errors.ArgumentError(
                f"the array is on {self.device}, not on the host; use kin.to_host"
            )
        pending.wait()
        return np.array(self._as_numpy(), dtype, copy=copy)

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *args: object, **kwargs: Any
    ) -> Any:
        """Kin's ufuncs run where it is. All else needs it on the host."""
        owner: Any = _kin.get_ufunc_owner(ufunc)
        if owner is not None and method == "__call__":
            return owner._call_on_device(args, kwargs)

        def on_host(value: object) -> object:
            if isinstance(value, tuple):
                return tuple(map(on_host, value))
            return np.asarray(value) if isinstance(value, DeviceArray) else value

        options = {name: on_host(value) for name, value in kwargs.items()}
        return getattr(ufunc, method)(*map(on_host, args), **options)

    def __dlpack_device__(self) -> tuple[int, int]:
        driver = self.device.driver
        return _KINDS[driver], self.device.ordinal if driver else 0

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """No stream need wait, since each of Kin's calls waits for its own work."""
        pending.wait()
        kind, ordinal = self.__dlpack_device__()
        if dl_device not in (None, (kind, ordinal)):
            if dl_device != (Kind.CPU, 0) or copy is False:
                raise BufferError(f"an array on {self.device} cannot be shared there")
            return to_device(self, "cpu").__dlpack__(max_version=max_version)
        shared = to_device(self, self.device) if copy else self
        if kind == Kind.EXTENSION:
            shared = shared[...]
            _exported[id(shared)] = shared
        return _kin.to_dlpack(shared, kind, ordinal).__dlpack__(max_version=max_version)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self.device.driver != "cuda":
            raise AttributeError(f"an array on {self.device} is not CUDA's")
        pending.wait()
        data = (self._address if self.size else 0, self.readonly)
        return self._as_numpy().__array_interface__ | {"data": data, "stream": None}


def wrap_memory(family: str, ordinal: int, *view: Any) -> DeviceArray:
    """An array over memory that compiled code returned, or that DLPack shared."""
    return DeviceArray(find_device(f"{family}:{ordinal}"), *view)


def as_array(value: Any) -> Any:
    """A view of another library's array, or else `value` itself."""
    if isinstance(value, np.ndarray | np.generic | DeviceArray | type):
        return value
    shared = producers.share(value)
    if shared is None:
        return np.asarray(value) if hasattr(value, "__array_interface__") else value
    if shared.family == "cpu":
        return producers.wrap_address(*shared.view)
    own = (each._address for each in list(_exported.values()))
    if shared.family == "spirv" and shared.view.address not in own:
        raise producers.refuse_kind(Kind.EXTENSION)
    return wrap_memory(shared.family, shared.ordinal, *shared.view)


def import_all(values: tuple[object, ...]) -> tuple[object, ...]:
    """`as_array` of each value, through tuples, which keep their classes."""
    items = (import_all(v) if isinstance(v, tuple) else as_array(v) for v in values)
    return tuple.__new__(type(values), items)


def empty(
    shape: int | Sequence[int], dtype: DTypeLike = float, *, device: str
) -> DeviceArray:
    """A C-contiguous array on a device, whose elements are not set."""
    # NumPy checks the shape, and allocates nothing.
    shape = np.broadcast_to(0, shape).shape
    place, dtype = find_device(device), np.dtype(dtype).newbyteorder("=")
    if dtype not in types.data.SCALARS:
        raise errors.ArgumentError(
            f"a device array holds booleans or numbers of up to 64 bits, not {dtype}"
        )
    strides = [dtype.itemsize * math.prod(shape[d + 1 :]) for d in range(len(shape))]
    if place.driver:
        size = dtype.itemsize * math.prod(shape)
        block = _kin.Block(place.driver, place.ordinal, size)
        return DeviceArray(place, block.address, dtype, shape, strides, block)
    host = np.empty(shape, dtype)
    address = host.__array_interface__["data"][0]
    return DeviceArray(place, address, dtype, shape, strides, host)


def zeros(
    shape: int | Sequence[int], dtype: DTypeLike = float, *, device: str
) -> DeviceArray:
    """A C-contiguous array of zeros on a device."""
    made = empty(shape, dtype, device=device)
    made[...] = 0
    return made


def _copy(to: DeviceArray | NDArray[Any], source: DeviceArray | NDArray[Any]) -> None:
    pending.wait()
    sides = [
        side._as_numpy()
        if isinstance(side, DeviceArray) and not side.device.driver
        else side
        for side in (to, source)
    ]
    if isinstance(sides[0], np.ndarray) and isinstance(sides[1], np.ndarray):
        np.copyto(sides[0], sides[1])
        return
    if isinstance(origin := sides[1], np.ndarray) and (
        origin.dtype != to.dtype or any(s % to.itemsize for s in origin.strides)
    ):
        sides[1] = origin.astype(to.dtype)
    _kin.copy(*sides)


def to_device(array: ArrayLike | DeviceArray, device: str) -> DeviceArray:
    """A C-contiguous copy of an array, on a device such as "spirv" or "cuda:1"."""
    source = as_array(array)
    if hasattr(source, "mask") and isinstance(source, np.ma.MaskedArray):
        raise errors.ArgumentError(
            "a masked array would lose its mask; use its filled()"
        )
    if not isinstance(source, DeviceArray):
        pending.wait()
        source = np.asarray(source)
    copied = empty(source.shape, source.dtype, device=device)
    _copy(copied, source)
    return copied


def to_host(array: ArrayLike | DeviceArray) -> NDArray[Any]:
    """A copy of an array, from any device, as a NumPy array."""
    source = as_array(array)
    if not isinstance(source, DeviceArray):
        pending.wait()
        host = np.array(source)
        if host.dtype == object and not isinstance(source, np.ndarray):
            raise errors.ArgumentError(
                f"{type(source).__name__} is not an array of numbers that Kin can read"
            )
        return host
    copied = np.empty(source.shape, source.dtype)
    _copy(copied, source)
    return copied
