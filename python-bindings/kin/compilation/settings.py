"""Reads the options and signatures that decorators are given."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from kin import errors, types
from kin.errors import Note
from kin.frontend.definitions.registry import Routine
from kin.frontend.syntax import source
from kin.mlir import hardware

_FASTMATH_FLAGS = ("afn", "arcp", "contract", "fast", "ninf", "nnan", "nsz", "reassoc")
# Numba's names for the host, where it compiles for the machine at hand.
_HOST_TARGETS = ("cpu", "parallel")
# Numba's and numba-dpex's hints, which cannot change what a program does.
_HINTS = ("debug", "forceinline", "no_cpython_wrapper", "nogil", "nopython")
_ERROR_MODELS = ("python", "numpy")


def read_flag(name: str, given: object) -> bool:
    """None is false."""
    is_number = isinstance(given, int | np.integer | np.bool_)
    if not (given is None or (is_number and given in (0, 1))):
        raise errors.ArgumentError(f"{name} is True or False, not {given!r}")
    return bool(given)


def read_function(function: object) -> FunctionType:
    """The Python function to compile. Its source is read now, before any edit."""
    function = getattr(function, "py_func", function)
    if not isinstance(function, FunctionType):
        raise errors.ArgumentError(f"expected a Python function, not {function!r}")
    source.remember(function)
    return function


def check_locals(fields: Mapping[str, Any], name: str, known: Collection[str]) -> None:
    """`known` are the variables of the function called `name`."""
    for variable, _ in fields.get("locals", ()):
        if variable not in known:
            raise errors.ArgumentError(
                f"locals names {variable!r}, which is no variable of '{name}'",
                notes=[Note(errors.suggest(str(variable), known) or "leave it out")],
            )


def make_routine(
    given: object, listed: tuple[types.Signature, ...], fields: Mapping[str, Any]
) -> Routine:
    """`fields` come from `read_options`."""
    function = read_function(given)
    code = function.__code__
    check_locals(fields, function.__name__, code.co_varnames + code.co_cellvars)
    return Routine(function, signatures=listed, **fields)


def read_signatures(written: object) -> tuple[types.Signature, ...]:
    """None, one signature, or a list of them."""
    if written is None:
        return ()
    listed = written if isinstance(written, list) else [written]
    try:
        return tuple(map(types.as_signature, listed))
    except TypeError as problem:
        raise errors.ArgumentError(str(problem)) from None


def read_first(first: object) -> tuple[bool, tuple[types.Signature, ...]]:
    """Whether a decorator's first argument is its function, and else its signatures."""
    is_function = callable(first) and not isinstance(first, types.Type)
    return is_function, read_signatures(None if is_function else first)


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
    if isinstance(given, Mapping):
        given = [flag for flag, is_set in given.items() if is_set]
    if not isinstance(given, set | frozenset | list | tuple) or not all(
        flag in _FASTMATH_FLAGS for flag in given
    ):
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


_READERS: dict[str, Callable[[Any], object]] = {
    "offload": read_hardware,
    "fastmath": _read_fastmath,
    "boundscheck": partial(read_flag, "boundscheck"),
    "error_model": _read_error_model,
    "parallel": partial(read_flag, "parallel"),
    "locals": _read_locals,
}


def _check_hint(name: str, given: object, allowed: Collection[str]) -> None:
    """For an option that sets no field."""
    if name == "forceobj":
        if read_flag(name, given):
            raise errors.ArgumentError(
                "Kin has no object mode, so forceobj cannot be set",
                notes=[Note("call the plain Python function instead")],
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
            notes=[Note(hint or f"the options include {', '.join(allowed)}")],
        )


def _check_offload(name: str | None, offload: str | None) -> None:
    if not name or not offload or name == "generic":
        return
    path = hardware.lookup(name).path
    if "cpu" not in path and offload not in path:
        raise errors.ArgumentError(
            f"offload= moves work from the host, but this function runs on {name}",
            notes=[Note("leave out hardware= or offload=")],
        )


def read_options(
    given: Mapping[str, Any], allowed: Collection[str] = ("hardware", *_READERS)
) -> dict[str, Any]:
    """The fields of a `Routine` that a decorator's keyword arguments set."""
    options = {name: value for name, value in given.items() if value is not None}
    fields: dict[str, Any] = {}
    if read_flag("debug", options.get("debug")):
        # This is all that it changes of a program's results, in Numba too.
        options.setdefault("boundscheck", True)
    if "hardware" in allowed:
        name, target = options.pop("hardware", None), options.pop("target", None)
        target = "native" if target in _HOST_TARGETS else target
        fields["hardware"] = read_hardware(name, target)
    for name, value in options.items():
        if name in allowed:
            fields[name] = _READERS[name](value)
        else:
            _check_hint(name, value, allowed)
    _check_offload(fields.get("hardware"), fields.get("offload"))
    return fields
