"""`kin.kernel` and `kin.device_func`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import replace
from types import FunctionType
from typing import Any, NoReturn, TypeVar

from kin import errors, types
from kin.errors import Note
from kin.frontend.program import Options, Program
from kin.frontend.registry import Routine
from kin.kernels.launching import Kernel

_T = TypeVar("_T")


class DeviceFunction:
    """What `kin.device_func` makes: a function for kernels to call."""

    def __init__(self, routine: Routine) -> None:
        functools.update_wrapper(self, routine.function)
        self._routine = routine
        self.py_func = routine.function

    def __repr__(self) -> str:
        return f"<device function {self.py_func.__qualname__}>"

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise errors.ArgumentError(
            f"'{self.py_func.__name__}' is a device function, which only compiled code can call",
            notes=[Note("use its py_func, or decorate it with kin.jit instead")],
        )

    def __reduce__(self) -> tuple[object, ...]:
        from kin.dispatch.pickling import Shipped

        settings = replace(self._routine, function=None)  # type: ignore[arg-type]
        return _rebuild, (Shipped(self.py_func), settings)

    @property
    def signatures(self) -> list[tuple[types.Type, ...]]:
        return [signature.args for signature in self._routine.signatures]

    def compile_signatures(self) -> None:
        """Its machine code is made with that of each kernel that calls it."""
        for signature in self._routine.signatures:
            program = Program(Options(kernel=True))
            program.function(self._routine, signature.args, signature.return_type)


def _rebuild(function: FunctionType, settings: Routine) -> DeviceFunction:
    return DeviceFunction(replace(settings, function=function))


def _read_signatures(written: object) -> tuple[types.Signature, ...]:
    if written is None:
        return ()
    try:
        return tuple(map(types.as_signature, written if isinstance(written, list) else [written]))
    except TypeError as problem:
        raise errors.ArgumentError(str(problem)) from None


def _decorate(
    first: object, settings: dict[str, Any], make: Callable[[Routine], _T]
) -> _T | Callable[[FunctionType], _T]:
    """Serves both `@name` and `@name(signatures, ...)`."""
    is_function = isinstance(first, FunctionType)
    listed = _read_signatures(None if is_function else first)

    def apply(function: FunctionType) -> _T:
        if not isinstance(function, FunctionType):
            raise errors.ArgumentError(f"expected a Python function, not {function!r}")
        return make(Routine(function, signatures=listed, **settings))

    return apply(first) if isinstance(first, FunctionType) else apply


def _read_fastmath(given: bool | set[str] | None) -> bool | frozenset[str] | None:
    return given if given is None or isinstance(given, bool) else frozenset(given)


def kernel(
    function_or_signatures: object = None,
    *,
    hardware: str | None = None,
    fastmath: bool | set[str] | None = None,
    boundscheck: bool | None = None,
    cache: bool = False,
) -> Any:  # noqa: ANN401
    """Makes a kernel, whose first parameter is its work item.

    With signatures, which may list or omit the item's type, it is compiled at once
    and refuses other types. `hardware` is where it runs when it is given NumPy arrays,
    which are then copied there and back.
    """

    def make(routine: Routine) -> Kernel:
        if any(each.return_type not in (None, types.none) for each in routine.signatures):
            raise errors.ArgumentError("a kernel returns nothing, and so must its signature")
        made = Kernel(routine, cache)
        made.compile_signatures()
        return made

    settings = {"hardware": hardware, "fastmath": _read_fastmath(fastmath), "boundscheck": boundscheck}
    return _decorate(function_or_signatures, settings, make)


def device_func(
    function_or_signatures: object = None,
    *,
    fastmath: bool | set[str] | None = None,
    boundscheck: bool | None = None,
) -> Any:  # noqa: ANN401
    """Makes a function that kernels can call. It may take the item, and return values.

    With signatures it is checked at once, and refuses other types.
    """

    def make(routine: Routine) -> DeviceFunction:
        made = DeviceFunction(routine)
        made.compile_signatures()
        return made

    settings = {"fastmath": _read_fastmath(fastmath), "boundscheck": boundscheck}
    return _decorate(function_or_signatures, settings, make)
