"""Reads the options and signatures that decorators are given."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from types import FunctionType
from typing import Any

from kin import errors, hardware, types
from kin.errors import Note
from kin.frontend import source

_FASTMATH_FLAGS = ("afn", "arcp", "contract", "fast", "ninf", "nnan", "nsz", "reassoc")
# Numba's names for the host, where it compiles for the machine at hand.
_HOST_TARGETS = ("cpu", "parallel")
# Numba's options that ask for what Kin always does, or only give it a hint.
_HINTS = (
    "debug",
    "error_model",
    "forceinline",
    "inline",
    "no_cpython_wrapper",
    "nogil",
    "nopython",
)


def read_function(function: object) -> FunctionType:
    """The Python function to compile. Its source is read now, before any edit."""
    function = getattr(function, "py_func", function)
    if not isinstance(function, FunctionType):
        raise errors.ArgumentError(f"expected a Python function, not {function!r}")
    source.remember(function)
    return function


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


_READERS: dict[str, Callable[[Any], object]] = {
    "offload": read_hardware,
    "fastmath": _read_fastmath,
    "boundscheck": bool,
    "parallel": bool,
    "locals": _read_locals,
}


def read_options(
    given: Mapping[str, Any], allowed: Collection[str] = ("hardware", *_READERS)
) -> dict[str, Any]:
    """The fields of a `Routine` that a decorator's keyword arguments set."""
    options = {name: value for name, value in given.items() if value is not None}
    if options.pop("forceobj", False):
        raise errors.ArgumentError(
            "Kin has no object mode, so forceobj cannot be set",
            notes=[Note("call the plain Python function instead")],
        )
    fields: dict[str, Any] = {}
    if "hardware" in allowed:
        name, target = options.pop("hardware", None), options.pop("target", None)
        target = "native" if target in _HOST_TARGETS else target
        fields["hardware"] = read_hardware(name, target)
    for name, value in options.items():
        if name in allowed:
            fields[name] = _READERS[name](value)
        elif name not in _HINTS:
            import difflib

            near = difflib.get_close_matches(name, [*allowed, "cache"], n=1)
            hint = f"did you mean '{near[0]}'?" if near else ""
            raise errors.ArgumentError(
                f"unknown option '{name}'",
                notes=[Note(hint or f"the options include {', '.join(allowed)}")],
            )
    return fields
