"""The extension over Kin's C API. Whatever fails raises one of `kin.errors`."""

# ruff: noqa: ANN401

from collections.abc import Callable, Sequence
from typing import Any, Final, Self, TypeAlias, final

import numpy as np

from kin.runtime.devices import Device

# A dtype's name, for a scalar or an array; None; a list of one object that is returned
# as it is; or a tuple of such.
_Results: TypeAlias = str | list[object] | tuple[_Results, ...] | None

@final
class Options:
    """The settings of a compilation."""

    def __init__(
        self,
        *,
        hardware: str = "",
        offload: str = "",
        ops: Sequence[str] = (),
        libraries: Sequence[str] = (),
        shared_libraries: Sequence[str] = (),
        check: bool = False,
        explain: bool = False,
        cache: bool = False,
        debug: bool = False,
    ) -> None: ...

class Context:
    """An MLIR context with all of Kin. One thread may use it at a time."""

    def __init__(self) -> None: ...
    def parse(self, source: bytes, name: str) -> ModuleHandle: ...
    def add_hardware(
        self,
        name: str,
        parent: str,
        backend: str,
        chip: str,
        driver: str,
        capabilities: dict[str, bool],
    ) -> None: ...
    def lookup_hardware(self, name: str) -> tuple[Any, ...]: ...
    def list_hardware(self) -> list[tuple[Any, ...]]: ...
    def list_devices(self, driver: str) -> list[tuple[Any, ...]]: ...
    def add_provider(
        self,
        name: str,
        callee: str,
        hardware: str,
        provide: Callable[..., bytes | str],
    ) -> None: ...
    def normalize_type(self, text: str) -> str: ...
    def query(
        self, descriptor: str, key: str, hardware: str = ""
    ) -> int | str | tuple[int, ...] | dict[str, Any]: ...
    def take_remarks(self) -> list[tuple[str, str, str, int, int]]: ...

@final
class ModuleHandle:
    """A module, which keeps its context alive."""

    def close(self) -> None: ...
    def text(self, locations: bool = False) -> str: ...
    def bytecode(self) -> bytes: ...
    def public_functions(self) -> list[str]: ...
    def targets(self) -> list[dict[str, Any]]: ...
    def set_globals(
        self, contents: dict[str, np.ndarray[Any, np.dtype[np.uint8]]]
    ) -> None: ...
    def run_passes(self, pipeline: str) -> None: ...
    def compile(self, names: Sequence[str], options: Options) -> list[Function]: ...
    def compile_to_file(
        self, format: str, prefix: str, path: str, options: Options
    ) -> None: ...

@final
class Function:
    """Machine code. It needs neither its module nor its context."""

    # The text of files that errors may quote, by name.
    sources: dict[str, str]
    timings: Final[list[tuple[str, int, float]]]
    def typed(
        self, name: str, arguments: Sequence[str], results: _Results
    ) -> Function: ...
    def formed(self, forms: Sequence[object], draws: bool) -> Function: ...
    def __call__(self, *arguments: Any) -> Any: ...

class DispatcherBase:
    """Calls the function that was compiled for the types of the arguments.

    Tuples are flattened. None and other objects that are no number or array pass
    nothing. A DLPack producer first becomes a NumPy array or a device array.
    """

    def __new__(cls, *args: object, **kwargs: object) -> Self: ...
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...
    def _set_parameters(
        self, names: tuple[str, ...], defaults: tuple[object, ...]
    ) -> None: ...
    def _set_variadic(self) -> None: ...
    # A subclass defines these two.
    def _specialize(self, *args: object) -> Function: ...
    def _bind(self, *args: object, **kwargs: object) -> tuple[object, ...]: ...

def invalidate_dispatchers() -> None: ...

class DeviceView:
    """Strided elements in the memory of a device."""

    device: Final[Device]
    dtype: Final[np.dtype[Any]]
    shape: Final[tuple[int, ...]]
    strides: Final[tuple[int, ...]]
    readonly: Final[bool]
    _address: Final[int]
    _owner: Final[object]
    def __init__(
        self,
        device: Device,
        address: int,
        dtype: np.dtype[Any],
        shape: Sequence[int],
        strides: Sequence[int],
        owner: object,
        readonly: bool = False,
    ) -> None: ...
    def _is_dense(self, row_major: bool) -> bool: ...

@final
class Block:
    """A block of a device's memory."""

    address: Final[int]
    def __init__(self, driver: str, ordinal: int, size: int) -> None: ...

def copy(to: object, source: object) -> None: ...
def to_dlpack(view: DeviceView, device_type: int, ordinal: int) -> Any: ...
def from_dlpack(
    capsule: object,
) -> tuple[int, str, list[int], list[int], object, bool]: ...

LOOP_RANK: int
MAX_OPERANDS: int
LOOP_MAP: int
LOOP_REDUCE: int
MIN_MAPPED_WHOLE: int
MIN_RESOURCE_BYTES: int

def suits_numpy(operands: tuple[object, ...]) -> bool: ...
def make_ufunc(
    owner: object,
    name: str,
    doc: str,
    nin: int,
    nout: int,
    identity: object,
    reorderable: bool,
    layout: str = "",
) -> np.ufunc: ...
def mark_written(ufunc: np.ufunc, loop: Function) -> None: ...
def add_format(key: int, form: object, write: Callable[..., None]) -> None: ...
def add_loop(ufunc: np.ufunc, dtypes: tuple[np.dtype[Any], ...]) -> None: ...
def get_ufunc_owner(ufunc: object) -> object: ...
def after_launches(callable: Callable[..., Any]) -> Callable[..., Any]: ...
def expect_launches(wait: Callable[[], None]) -> None: ...
def add_cuda_home(folder: bytes) -> None: ...
def fail_at_exit() -> None: ...
def use_lapack(capsules: dict[str, object]) -> None: ...
def set_num_threads(count: int) -> None: ...
def get_num_threads() -> int: ...
