"""`kin.kernel` and `kin.device_func`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar, overload

from kin import errors, types
from kin.compilation import settings
from kin.errors import Note
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.program import FunctionOptions, Program
from kin.kernels.compiling import Kernel
from kin.kernels.variants import in_space
from kin.pickling.portable import Portable
from kin.pickling.state import Arguments

_T = TypeVar("_T")
_Signatures = str | list[Any] | tuple[types.Type, ...] | types.Signature | None


class DeviceFunction(Portable):
    """What `kin.device_func` makes: a function for kernels to call."""

    def __init__(self, routine: Routine) -> None:
        functools.update_wrapper(self, routine.function)
        self._routine = routine
        self.py_func = routine.function

    def __repr__(self) -> str:
        return f"<kin.device_func {self.py_func.__qualname__}>"

    def __call__(self, *args: object, **kwargs: object) -> Any:  # noqa: ANN401
        raise errors.ArgumentError(
            f"'{self.py_func.__name__}' is a device function; only kernels call it",
            notes=[Note("use its py_func, or decorate it with kin.jit instead")],
        )

    def _get_arguments(self) -> Arguments:
        return (self._routine,), {}

    @property
    def signatures(self) -> list[tuple[types.Type, ...]]:
        return [signature.args for signature in self._routine.signatures]


def _decorate(
    first: object, fields: dict[str, Any], make: Callable[[Routine], _T]
) -> _T | Callable[[Callable[..., Any]], _T]:
    """Serves both `@name` and `@name(signatures, ...)`."""
    is_function, written = settings.read_first(first)
    listed = tuple(
        # `kin.typeof` gives a device array's type a place.
        types.Signature(each.return_type, tuple(in_space(t, "") for t in each.args))
        for each in written
    )

    def apply(function: object) -> _T:
        return make(settings.make_routine(function, listed, fields))

    return apply(first) if is_function else apply


def _read_options(options: dict[str, object], *more: str) -> dict[str, Any]:
    # It is numba-dpex's hint. Kin chooses for itself what to inline.
    threshold = options.pop("inline_threshold", None)
    if threshold is not None and not (isinstance(threshold, int) and threshold >= 0):
        raise errors.ArgumentError(
            f"inline_threshold is an integer of 0 or more, not {threshold!r}"
        )
    return settings.read_options(
        options, ("fastmath", "boundscheck", "error_model", "locals", *more)
    )


@overload
def kernel(function: Callable[..., Any], /, **options: object) -> Kernel: ...
@overload
def kernel(
    signatures: _Signatures = ..., /, **options: object
) -> Callable[[Callable[..., Any]], Kernel]: ...
def kernel(first: object = None, /, **options: object) -> object:
    """Makes a kernel, whose first parameter is its work item.

    With signatures, which may list or omit the item's type, it is compiled at once
    and refuses other types. `hardware` is where it runs when it is given NumPy arrays,
    which are then copied there and back. `fastmath`, `boundscheck`, `locals` and
    `cache` are those of `kin.jit`.
    """
    cache = settings.read_flag("cache", options.pop("cache", None))

    def make(routine: Routine) -> Kernel:
        made = Kernel(routine, cache=cache)
        for signature in routine.signatures:
            if signature.return_type not in (None, types.none):
                raise errors.ArgumentError(
                    f"a kernel returns nothing, but its signature is {signature}"
                )
            made._compile_signature(signature)
        return made

    return _decorate(first, _read_options(options, "hardware"), make)


@overload
def device_func(
    function: Callable[..., Any], /, **options: object
) -> DeviceFunction: ...
@overload
def device_func(
    signatures: _Signatures = ..., /, **options: object
) -> Callable[[Callable[..., Any]], DeviceFunction]: ...
def device_func(first: object = None, /, **options: object) -> object:
    """Makes a function that kernels can call. It may take the item, and return values.

    With signatures it is compiled to Kin IR at once, and refuses other types. Its
    machine code is made, and cached, with that of each kernel that calls it.
    """
    settings.read_flag("cache", options.pop("cache", None))

    def make(routine: Routine) -> DeviceFunction:
        for signature in routine.signatures:
            program = Program(FunctionOptions(kernel=True))
            infos = tuple(map(TypeInfo, signature.args))
            program.function(None, routine, infos, signature.return_type)
        return DeviceFunction(routine)

    return _decorate(first, _read_options(options), make)
