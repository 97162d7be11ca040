"""Turns diagnostics and failed checks into exceptions. The extension calls it.

The runtime knows only a code and a message. So a `raise` in compiled code is a failed
assertion whose message encodes the class and the arguments, and the runtime fills in
those that only the run knows. `raise KeyError("no", i)` has the message

    raise ["builtins:KeyError", ["", "i"], ["no", null]] with {0}
"""

import json
import operator
import struct
import sys
import types
from collections.abc import Sequence
from typing import Any, NamedTuple

from kin import errors
from kin.errors import Location, Note

# A severity, a message, a file, a line and a column.
Diagnostic = tuple[str, str, str, int, int]

# By `kin_code`.
_RUN_ERRORS: dict[int, type[errors.RunError]] = {
    1: errors.AssertionFailure,
    2: errors.ShapeError,
    3: errors.ShapeError,
    4: errors.ShapeError,
    5: errors.BoundsError,
    6: errors.DivisionError,
    7: errors.IntegerOverflowError,
    8: errors.OutOfMemoryError,
    9: errors.DeviceError,
    10: errors.BarrierError,
}
_RAISE = "raise "
# The runtime keeps 1,024 bytes of a message, and ten values may take 200.
_LONGEST_MESSAGE = 800

_classes: dict[str, type[BaseException]] = {}
_long_messages: dict[str, str] = {}


def _locate(file: str, line: int, column: int) -> Location | None:
    return Location(file, line, column) if file and line else None


def from_diagnostics(kind: str, diagnostics: Sequence[Diagnostic]) -> errors.Error:
    """The first error with its notes, as the class of `errors` called `kind`."""
    severities = [diagnostic[0] for diagnostic in diagnostics]
    make: type[errors.Error] = getattr(errors, kind)
    if "error" not in severities:
        return make("the compiler failed without a diagnostic")
    first, *rest = diagnostics[severities.index("error") :]
    notes = []
    for severity, message, *place in rest:
        if severity != "note":
            break
        notes.append(Note(message, _locate(*place)))  # type: ignore[arg-type]
    return make(first[1], _locate(*first[2:]), notes)


def format_remark(severity: str, message: str, place: Location | None) -> str:
    return f"{place}: {severity}: {message}" if place else f"{severity}: {message}"


def format_remarks(diagnostics: Sequence[Diagnostic]) -> list[str]:
    return [
        format_remark(severity, message, _locate(file, line, column))
        for severity, message, file, line, column in diagnostics
    ]


class RunTimeValue(NamedTuple):
    """An exception's argument that is the next value of its `kin.check`, an i64.

    `kind` is NumPy's: "i", "u", "b", or "f" for the bits of a float64.
    """

    kind: str


def encode_raise(exception: type[BaseException], arguments: Sequence[object]) -> str:
    """The message, in ASCII, with which `kin.check assertion` raises an exception.

    An argument is None, a bool, an int, a float, a string or a `RunTimeValue`.
    """
    name = f"{exception.__module__}:{exception.__qualname__}"
    while _classes.setdefault(name, exception) is not exception:
        name += "'"
    kinds = [each.kind if isinstance(each, RunTimeValue) else "" for each in arguments]
    constants = [
        None if kind else each for kind, each in zip(kinds, arguments, strict=True)
    ]
    text = json.dumps([name, kinds, constants]).replace("{", r"\u007b")
    if len(text) > _LONGEST_MESSAGE:
        import hashlib

        digest = hashlib.sha256(text.encode()).hexdigest()
        _long_messages[digest] = text
        text = digest
    values = "".join(f" {{{i}}}" for i in range(sum(map(bool, kinds))))
    return f"{_RAISE}{text} with{values}"


def _find_class(name: str) -> Any:  # noqa: ANN401
    """Code from a cache may raise a class that this process has not compiled."""
    if name in _classes:
        return _classes[name]
    module, _, path = name.partition(":")
    return operator.attrgetter(path)(sys.modules[module])


def _decode_value(kind: str, bits: int) -> object:
    code = {"i": "q", "u": "Q", "f": "d", "b": "q"}[kind]
    (value,) = struct.unpack(code, struct.pack("q", bits))
    return bool(value) if kind == "b" else value


def _decode_raise(message: str) -> tuple[type[BaseException], list[object]] | None:
    text, _, values = message.removeprefix(_RAISE).rpartition(" with")
    try:
        name, kinds, constants = json.loads(_long_messages.get(text, text))
        bits = [int(value) for value in values.split()]
        return _find_class(name), [
            _decode_value(kind, bits.pop(0)) if kind else constant
            for kind, constant in zip(kinds, constants, strict=True)
        ]
    except (ValueError, TypeError, LookupError, AttributeError):
        # It is an ordinary assertion, whose message starts with the same word.
        return None


def _raise_at(exception: BaseException, location: Location) -> BaseException:
    """Gives `exception` a traceback that ends at the user's line."""
    code = compile("\n" * (location.line - 1) + "1/0", location.file, "exec")
    # One entry without columns for each 8 code units, so that none is underlined.
    table = b"\xef\x00" * (len(code.co_code) // 16 + 1)
    name = "<compiled by Kin>"
    try:
        exec(
            code.replace(co_name=name, co_firstlineno=location.line, co_linetable=table)
        )
    except ZeroDivisionError as probe:
        frames: types.TracebackType | None = probe.__traceback__
        exception.__traceback__ = frames.tb_next if frames else None
    return exception


def from_check(
    code: int,
    message: str,
    place: tuple[str, int, int],
    index: int | None,
    sources: dict[str, str] | None,
) -> BaseException:
    location = _locate(*place)
    make = _RUN_ERRORS.get(code, errors.RunError)
    if message.startswith(_RAISE) and (raised := _decode_raise(message)):
        if raised[0] is not errors.DomainError:
            exception = raised[0](*raised[1])
            return _raise_at(exception, location) if location else exception
        # It is a check of Kin's own, for which the runtime has no code.
        make, message = errors.DomainError, " ".join(map(str, raised[1]))
    if index is not None:
        message += f" (at index {index})"
    if make is errors.OutOfMemoryError and message.startswith("stack overflow"):
        make = errors.StackOverflowError
    error = make(message, location)
    error.index = index
    error.quote_from(sources or {})
    return error
