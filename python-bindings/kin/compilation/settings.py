"""Reads the options and signatures that decorators are given."""

import os
import warnings
from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from kin import errors, types
from kin.frontend.definitions.registry import Routine
from kin.frontend.syntax import source
from kin.mlir import hardware
from kin.mlir.module import Paths, add_targets, list_strings
from kin.types.parse import as_signature

_FASTMATH_FLAGS = ("afn", "arcp", "contract", "fast", "ninf", "nnan", "nsz", "reassoc")
# Numba's names for the host, where it compiles for the machine at hand.
HOST_TARGETS = ("cpu", "parallel")
# Numba's and numba-dpex's hints, which cannot change what a program does.
_HINTS = ("forceinline", "no_cpython_wrapper", "nogil", "nopython")
_ERROR_MODELS = ("python", "numpy")


def read_flag(name: str, given: object) -> bool:
    """Takes a boolean, 0 or 1, or None for false."""
    is_number = isinstance(given, int | np.integer | np.bool_)
    if not (given is None or (is_number and given in (0, 1))):
        raise errors.ArgumentError(f"{name} is True or False, not {given!r}")
    return bool(given)


def pop_flag(options: dict[str, Any], name: str) -> bool:
    return read_flag(name, options.pop(name, None))


def read_function(function: object) -> FunctionType:
    """The Python function to compile. Its source is read now, before any edit."""
    function = getattr(function, "py_func", function)
    if not isinstance(function, FunctionType):
        raise errors.ArgumentError(f"expected a Python function, not {function!r}")
    source.remember(function)
    return function


def make_routine(
    given: object, listed: tuple[types.Signature, ...], fields: Mapping[str, Any]
) -> Routine:
    """`fields` come from `read_options`."""
    function = read_function(given)
    known = function.__code__.co_varnames + function.__code__.co_cellvars
    for name, _ in fields.get("locals", ()):
        if name not in known:
            # Numba ignores it, and libraries share one dict among their functions.
            hint = errors.suggest(str(name), known) or "leave it out"
            problem = (
                f"locals names {name!r}, which is no variable of '{function.__name__}'"
            )
            warnings.warn_explicit(
                f"{problem}; {hint}", UserWarning, *source.locate(function)[:2]
            )
    return Routine(function, signatures=listed, **fields)


def read_signatures(written: object) -> tuple[types.Signature, ...]:
    """Takes None, one signature, or a list of them."""
    if written is None:
        return ()
    listed = written if isinstance(written, list) else [written]
    try:
        return tuple(map(as_signature, listed))
    except TypeError as problem:
        raise errors.ArgumentError(str(problem)) from None


def read_hardware(name: str | None, target: str | None = None) -> str | None:
    """`hardware=` or `target=`. "native" stays, as each machine has its own."""
    if name is not None and target is not None:
        raise errors.ArgumentError("target= is another name for hardware=; give one")
    name = target if name is None else name
    if name is None:
        return None
    node = hardware.lookup(name)
    return "native" if name.lower() == "native" else node.name


def _read_fastmath(given: object) -> bool | frozenset[str]:
    if isinstance(given, bool):
        return given
    if isinstance(given, Mapping):  # As in Numba.
        given = {flag for flag, is_set in given.items() if is_set}
    if not isinstance(given, set | frozenset) or not given.issubset(_FASTMATH_FLAGS):
        raise errors.ArgumentError(
            f"fastmath is True, False, or a set of {', '.join(_FASTMATH_FLAGS)}; "
            f"not {given!r}"
        )
    return "fast" in given or frozenset(given)


def _read_locals(given: object) -> tuple[tuple[str, types.Type], ...]:
    if not isinstance(given, Mapping) or not all(
        isinstance(each, types.Type) for each in given.values()
    ):
        raise errors.ArgumentError(f"locals maps names to types; it is not {given!r}")
    return tuple(given.items())


def _read_error_model(given: object) -> str:
    if not (isinstance(given, str) and given in _ERROR_MODELS):
        raise errors.ArgumentError(f"error_model is 'python' or 'numpy', not {given!r}")
    return given


def _read_libraries(given: Paths) -> tuple[str, ...]:
    try:
        paths = tuple(map(os.path.abspath, list_strings(given)))
    except TypeError:
        raise errors.ArgumentError(
            f"libraries is a path or a list of them, not {given!r}"
        ) from None
    for path in paths:
        add_targets(Path(path))
    return paths


_READERS: dict[str, Callable[[Any], object]] = {
    "offload": read_hardware,
    "offload_loops": partial(read_flag, "offload_loops"),
    "fastmath": _read_fastmath,
    "boundscheck": partial(read_flag, "boundscheck"),
    "debug": partial(read_flag, "debug"),
    "error_model": _read_error_model,
    "parallel": partial(read_flag, "parallel"),
    "locals": _read_locals,
}
_JIT_OPTIONS = ("hardware", "target", "libraries", *_READERS)


def _check_hint(name: str, given: object, allowed: Collection[str]) -> None:
    """Accepts Numba's options that cannot matter in Kin, and refuses all others."""
    if name == "forceobj":
        if read_flag(name, given):
            raise errors.ArgumentError(
                "Kin has no object mode, so forceobj cannot be set",
                hint="call the plain Python function instead",
            )
    elif name == "inline":
        is_word = isinstance(given, str) and given in ("always", "never")
        if not (is_word or isinstance(given, bool) or callable(given)):
            raise errors.ArgumentError(
                f"inline is 'always', 'never' or a function, not {given!r}"
            )
    elif name in _HINTS:
        read_flag(name, given)
    else:
        hint = errors.suggest(name, [*allowed, "cache", "inline", *_HINTS])
        raise errors.ArgumentError(
            f"unknown option '{name}'",
            hint=hint or f"the options include {', '.join(allowed)}",
        )


def _check_offload(name: str | None, offload: str | None) -> None:
    if not name or not offload or name == "generic":
        return
    path = hardware.lookup(name).path
    if "cpu" not in path and offload not in path:
        raise errors.ArgumentError(
            f"offload= moves work from the host, but this function runs on {name}",
            hint="leave out hardware= or offload=",
        )


def read_options(
    given: Mapping[str, Any], allowed: Collection[str] = _JIT_OPTIONS
) -> dict[str, Any]:
    """The fields of a `Routine` that a decorator's keyword arguments set."""
    options = {name: value for name, value in given.items() if value is not None}
    fields: dict[str, Any] = {}
    # They may declare the hardware that the other options name.
    if "libraries" in options and "libraries" in allowed:
        fields["libraries"] = _read_libraries(options.pop("libraries"))
    if "hardware" in allowed:
        target = options.pop("target", None) if "target" in allowed else None
        target = "native" if target in HOST_TARGETS else target
        fields["hardware"] = read_hardware(options.pop("hardware", None), target)
    for name, value in options.items():
        if name in allowed:
            fields[name] = _READERS[name](value)
        else:
            _check_hint(name, value, allowed)
    _check_offload(fields.get("hardware"), fields.get("offload"))
    return fields
