"""The extension over Kin's C API. Whatever fails raises one of `kin.errors`."""

# ruff: noqa: ANN401

from collections.abc import Callable, Sequence
from typing import Any, Self, TypeAlias, final

import numpy as np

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
    ) -> None: ...

@final
class Hardware:
    """A copy of a node of the hardware tree."""

    name: str
    # Its own name, and then its ancestors' up to "generic".
    path: list[str]
    backend: str
    chip: str
    # Empty if its arrays are in the host's memory.
    driver: str
    # Of "f16", "f64", "atomics64", "fma" and "own_memory".
    capabilities: list[str]
    can_run_entry: bool

@final
class DeviceInfo:
    """A device that a driver has found."""

    family: str
    ordinal: int
    hardware: str
    name: str
    memory_bytes: int
    max_group_items: int
    max_group_bytes: int
    capabilities: list[str]

@final
class Call:
    """What a provider is asked about. Types and attributes are MLIR text."""

    callee: str
    hardware: Hardware
    arguments: list[str]
    results: list[str]
    attributes: dict[str, str]

@final
class Declined:
    """A provider's answer that leaves a call to the other candidates."""

    reason: str
    def __init__(self, reason: str) -> None: ...

@final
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
        capabilities: dict[str, bool],
    ) -> None: ...
    def lookup_hardware(self, name: str) -> Hardware: ...
    def list_hardware(self) -> list[Hardware]: ...
    def list_devices(self) -> list[DeviceInfo]: ...
    def add_provider(
        self,
        name: str,
        callee: str,
        hardware: str,
        provide: Callable[[Call], object],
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
    @property
    def timings(self) -> list[tuple[str, int, float]]: ...
    def typed(
        self, name: str, arguments: Sequence[str], results: _Results
    ) -> Function: ...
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
    def _forget(self) -> None: ...
    # A subclass defines these two.
    def _specialize(self, *args: object) -> Function: ...
    def _bind(self, *args: object, **kwargs: object) -> tuple[object, ...]: ...

def invalidate_dispatchers() -> None: ...

class DeviceView:
    """Strided elements in the memory of a device."""

    def __init__(
        self,
        address: int,
        dtype: np.dtype[Any],
        shape: Sequence[int],
        strides: Sequence[int],
        place: str,
        owner: object,
        readonly: bool,
    ) -> None: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def strides(self) -> tuple[int, ...]: ...
    @property
    def readonly(self) -> bool: ...
    @property
    def _address(self) -> int: ...
    @property
    def _owner(self) -> object: ...
    def _is_dense(self, row_major: bool) -> bool: ...

@final
class Block:
    """A block of a device's memory."""

    def __init__(self, driver: str, ordinal: int, size: int) -> None: ...
    @property
    def address(self) -> int: ...

def copy(to: object, source: object) -> None: ...
def to_dlpack(view: DeviceView, device_type: int, ordinal: int) -> Any: ...
def from_dlpack(
    capsule: object,
) -> tuple[int, str, list[int], list[int], object, bool]: ...

LOOP_RANK: int
MOST_OPERANDS: int
LOOP_MAP: int
LOOP_REDUCE: int
FEWEST_MAPPED_WHOLE: int
FEWEST_RESOURCE_BYTES: int

def suits_numpy(operands: tuple[object, ...]) -> bool: ...
def make_ufunc(
    owner: object,
    name: str,
    doc: str,
    nin: int,
    nout: int,
    identity: object,
    reorderable: bool,
) -> np.ufunc: ...
def add_loop(ufunc: np.ufunc, dtypes: tuple[np.dtype[Any], ...]) -> None: ...
def get_ufunc_owner(ufunc: object) -> object: ...
def expect_launches(wait: Callable[[], None]) -> None: ...
def fail_at_exit() -> None: ...
def set_num_threads(count: int) -> None: ...
def get_num_threads() -> int: ...
