"""Kin's exceptions, and how they show the user's own line."""

import linecache
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

# A chain of calls or a list of candidates can be of any length.
_MAX_NOTES = 8
_WIDEST_LINE = 160


class Location(NamedTuple):
    """A place in a source. As in MLIR, both count from 1 and a column is in bytes."""

    file: str
    line: int
    column: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part)


class Note(NamedTuple):
    message: str
    location: Location | None = None


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def _quote(location: Location, text: str | None) -> list[str]:
    """The line at `location`, with a caret beneath. `text` is the file's, if known."""
    if text is None:
        line = linecache.getline(location.file, location.line)
    else:
        line = "".join(text.split("\n")[location.line - 1 : location.line])
    if not line.strip():
        return []
    before = line.encode()[: max(location.column - 1, 0)].decode(errors="ignore")
    indent = len(line) - len(line.lstrip())
    start = max(indent, len(before) - _WIDEST_LINE // 2)
    start = start if len(line) > _WIDEST_LINE else indent
    shown = line[start : start + _WIDEST_LINE].rstrip().replace("\t", " ")
    return [f"    {shown}", f"    {' ' * _width(before[start:])}^"]


def describe(
    message: str,
    location: Location | None,
    notes: Sequence[Note] = (),
    sources: dict[str, str] | None = None,
) -> str:
    """`sources` has the text of files that are not on disk, by name."""
    lines = [f"{location}: {message}" if location else message]
    if location:
        lines += _quote(location, (sources or {}).get(location.file))
    for note, place in notes[:_MAX_NOTES]:
        prefix = f"{place}: " if place and place != location else ""
        lines.append(f"{prefix}note: {note}")
    if len(notes) > _MAX_NOTES:
        lines.append(f"note: and {len(notes) - _MAX_NOTES} more, in `notes`")
    return "\n".join(lines)


def suggest(name: str, known: Iterable[str]) -> str:
    """The note for a name that looks like one of `known` misspelled, or else ""."""
    import difflib

    near = difflib.get_close_matches(name, sorted(set(known) - {name}), 1, 0.7)
    return f"did you mean '{near[0]}'?" if near else ""


class Error(Exception):
    """Whatever Kin refuses, and whatever check fails in compiled code."""

    def __init__(
        self,
        message: str,
        location: Location | None = None,
        notes: Iterable[Note] = (),
        *,
        hint: str = "",
    ) -> None:
        self.message = message
        self.location = location
        self.notes = (*notes, Note(hint)) if hint else tuple(notes)
        # From Python 3.14, `super()` may be a class of NumPy's that does not set this.
        self.args = (describe(message, location, self.notes),)

    def quote_from(self, sources: dict[str, str]) -> None:
        """Shows the line from one of these texts, if the error is in one."""
        if self.location and self.location.file in sources:
            self.args = (describe(self.message, self.location, self.notes, sources),)

    def __reduce__(self) -> tuple[object, ...]:
        # Another process may not have the source, so the text goes as it is.
        return Exception.__new__, (type(self), *self.args), self.__dict__


class CompileError(Error):
    """A program cannot be compiled."""


class ParseError(CompileError):
    """Text or bytecode is not valid IR."""


class HardwareError(CompileError, ValueError):
    """No hardware has the name."""


class UnsupportedError(CompileError):
    """A function uses what is not in the compiled subset of Python."""


class TypingError(CompileError, TypeError):
    """An operation does not accept the types that it is given."""


class TypingValueError(TypingError, ValueError):
    """The types alone show what NumPy would raise, such as a wrong rank."""


class TypingIndexError(TypingError, IndexError):
    pass


class TypingAxisError(TypingError, np.exceptions.AxisError):
    axis = ndim = None

    def __str__(self) -> str:
        return str(self.args[0])


class TypingOverflowError(TypingError, OverflowError):
    pass


class ArgumentError(Error, TypeError, ValueError):
    """An argument has the wrong type, rank, layout or device, or is read-only."""


class ArgumentRangeError(ArgumentError, OverflowError):
    """A number does not fit its parameter's type."""


class PicklingError(Error, TypeError):
    """A function cannot be sent to another process, or be loaded in this one."""


class RunError(Error):
    """A check failed in compiled code."""

    #: The lowest failing index, if the check was in parallel code.
    index: int | None = None


class AssertionFailure(RunError, AssertionError):  # noqa: N818
    pass


class ShapeError(RunError, ValueError):
    """Shapes differ, outputs overlap, or a range is invalid."""


class DomainError(RunError, ValueError):
    """An operation is not defined for a value, as a slice is not for a step of 0."""


class BoundsError(RunError, IndexError):
    pass


class DivisionError(RunError, ZeroDivisionError):
    pass


class IntegerOverflowError(RunError, OverflowError):
    pass


class OutOfMemoryError(RunError, MemoryError):
    pass


class StackOverflowError(OutOfMemoryError, RecursionError):
    """A recursion or an array needs more than the thread's stack has left."""


class DeviceError(RunError, RuntimeError):
    """A device or its driver is missing, has failed, or cannot do what is asked."""


class BarrierError(RunError, RuntimeError):
    """Not every work item of a group reached a barrier."""
