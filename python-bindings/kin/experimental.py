"""Numba's features that Kin refuses. Their names fail only where they are used."""

from typing import NoReturn

from kin import errors


def jitclass(*args: object, **kwargs: object) -> NoReturn:
    raise errors.UnsupportedError(
        "jitclass is not supported",
        hint="pass a named tuple of numbers, arrays and lists to jit functions",
    )


def objmode(*args: object, **kwargs: object) -> NoReturn:
    raise errors.UnsupportedError(
        "object mode is not supported", hint="move that code to the caller"
    )
