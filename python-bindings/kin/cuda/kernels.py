"""`cuda.jit`, and launches. CUDA's x is the last dimension of Kin's ranges."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, NoReturn

import numpy as np

from kin import errors, types
from kin.compilation import arguments, settings
from kin.compilation.decorated import decorate
from kin.cuda import host
from kin.frontend.definitions import signatures
from kin.frontend.definitions.registry import Routine
from kin.kernels import DeviceFunction, Kernel, LocalAccessor, Range
from kin.kernels.keys import LaunchKey
from kin.runtime import device_arrays
from kin.runtime.device_arrays import DeviceArray

_OPTIONS = ("hardware", "fastmath", "boundscheck", "debug", "error_model", "locals")
# They tune NVIDIA's compiler, and cannot change what a kernel does.
_HINTS = ("inline", "launch_bounds", "lineinfo", "lto", "max_registers", "opt")
_FORALL_BLOCK = 256


class _Configuration(NamedTuple):
    sizes: Range
    local: Range
    shared: LocalAccessor | None


def _read_dimensions(name: str, given: Any) -> list[int]:  # noqa: ANN401
    try:
        sizes = list(map(operator.index, given if np.iterable(given) else [given]))
    except TypeError:
        sizes = []
    if not 1 <= len(sizes) <= 3 or min(sizes) < 1:
        raise errors.ArgumentError(
            f"a {name} has 1 to 3 sizes of 1 or more, not {given!r}"
        )
    return sizes + [1] * (3 - len(sizes))


def _configure(given: object) -> _Configuration:
    if not (isinstance(given, tuple) and 2 <= len(given) <= 4):
        raise errors.ArgumentError(
            f"a launch cannot have the configuration {given!r}",
            hint="write kernel[grid, block], and perhaps a stream and shared bytes",
        )
    grid, block = map(_read_dimensions, ("grid", "block"), given)
    sizes = list(map(operator.mul, grid, block))
    rank = 3 if sizes[2] > 1 else 2 if sizes[1] > 1 else 1
    shared = LocalAccessor(given[3], np.uint8) if given[3:] and given[3] else None
    return _Configuration(
        Range(*sizes[:rank][::-1]), Range(*block[:rank][::-1]), shared
    )


_configure_again = functools.lru_cache(maxsize=256)(_configure)


class CudaKernel(Kernel):
    """`kernel[grid, block](*args)` runs it, and waits."""

    _kind = "kin.cuda kernel"

    def __init__(self, routine: Routine, *, cache: bool = False) -> None:
        super().__init__(routine, cache=cache)
        self._usual_count = signatures.count_parameters(routine.function)
        #: As in Numba, another kernel can call it as a function.
        self._routine = replace(routine, hardware=None)

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise errors.ArgumentError(
            f"'{self.py_func.__name__}' is a kernel, and needs a configuration",
            hint="write kernel[grid, block](...)",
        )

    def __getitem__(self, configuration: object) -> Callable[..., None]:  # type: ignore[override]
        try:
            return functools.partial(self._launch, _configure_again(configuration))
        except TypeError:  # It has a list, or is wrong.
            return functools.partial(self._launch, _configure(configuration))

    def forall(
        self, ntasks: int, tpb: int = 0, stream: object = 0, sharedmem: int = 0
    ) -> Callable[..., None]:
        """Enough whole blocks for that many threads."""
        if ntasks < 0:
            raise errors.ArgumentError(f"forall cannot run {ntasks} tasks")
        if ntasks == 0:
            return lambda *args: None
        block = tpb or _FORALL_BLOCK
        return self[-(-ntasks // block), block, stream, sharedmem]

    def _pack(self, index_space: object, args: Sequence[object]) -> tuple[Any, ...]:
        if len(args) != self._usual_count:
            args = arguments.bind("launch", self._definition, args, {})
        is_read = isinstance(index_space, _Configuration)
        return *(index_space if is_read else _configure(index_space)), *args  # type: ignore[misc]

    def _choose(self, *packed: Any) -> LaunchKey:  # noqa: ANN401
        key = super()._choose(*packed)
        if key.device or self._definition.hardware:
            return key
        return key._replace(default=host.get_current_device().hardware)

    def _launch(self, configuration: _Configuration, *args: object) -> None:
        kinds = set(map(type, args))
        if np.ndarray in kinds and DeviceArray in kinds:
            for each in args:
                if isinstance(each, DeviceArray) and each.device.memory_space:
                    return self._launch_staged(configuration, args, each.device)
        self._launcher(*self._pack(configuration, args))
        return None

    def _launch_staged(
        self, configuration: _Configuration, args: Sequence[object], device: str
    ) -> None:
        """NumPy's arrays join those on the device, and are copied back."""
        arrays = {id(each): each for each in args if isinstance(each, np.ndarray)}
        for first, second in itertools.combinations(arrays.values(), 2):
            if np.may_share_memory(first, second):
                raise errors.ArgumentError(
                    "two arrays may overlap, and each would be copied back",
                    hint="pass views of one array from cuda.to_device",
                )
        copies = {key: device_arrays.to_device(x, device) for key, x in arrays.items()}
        self._launcher(*self._pack(configuration, [copies.get(id(x), x) for x in args]))
        for key, array in arrays.items():
            if array.flags.writeable:
                copies[key].copy_to_host(array)


def jit(func_or_sig: object = None, /, *, device: bool = False, **options: Any) -> Any:  # noqa: ANN401
    """Makes a kernel, or with `device` a function for kernels to call.

    A kernel runs where its device arrays are, or else on `hardware`, or else on the
    current device. The other options are those of `kin.kernel`.
    """
    cache = settings.pop_flag(options, "cache")
    if options.pop("link", None):
        raise errors.ArgumentError(
            "link= is not supported", hint="declare the function with kin.extern"
        )
    kept = {name: value for name, value in options.items() if name not in _HINTS}
    is_function = settings.read_flag("device", device)
    fields = settings.read_options(kept, _OPTIONS[is_function:])

    def make(routine: Routine) -> DeviceFunction | CudaKernel:
        if is_function:
            return DeviceFunction(routine)
        for signature in routine.signatures:
            if signature.return_type not in (None, types.none):
                raise errors.ArgumentError(
                    f"a kernel returns nothing, but its signature is {signature}"
                )
        own = replace(
            routine, hides_item=True, error_model=routine.error_model or "numpy"
        )
        return CudaKernel(own, cache=cache)

    return decorate(func_or_sig, fields, make)
