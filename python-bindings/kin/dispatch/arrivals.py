"""Installs the overloads that come with a pickle, beside this process's own.

A forked child has its parent's already, and a spawned one has declared those of each
module again. A second copy of one would make every call of it ambiguous.
"""

from __future__ import annotations

import importlib
import threading
from collections.abc import Sequence
from contextlib import suppress
from types import FunctionType

from kin import types
from kin.frontend import registry, source
from kin.frontend.registry import Overload

_tokens: set[str] = set()
_lock = threading.Lock()


def _describe(overload: Overload) -> tuple[object, ...]:
    """The same in two processes that have each run its declaration."""
    choose = overload.choose
    written: object = source.locate(choose).line
    if isinstance(choose, FunctionType):
        cells = (cell.cell_contents for cell in choose.__closure__ or ())
        simple = types.Type | str | int | float
        written = choose.__code__, [x for x in cells if isinstance(x, simple)]
    return overload.hardware, overload.priority, overload.owner, written


def _import_declarer(overload: Overload) -> None:
    """If that module were imported later, it would declare the overload again."""
    choose = overload.choose
    if isinstance(choose, FunctionType) and "<locals>" not in choose.__qualname__:
        with suppress(ImportError):
            importlib.import_module(choose.__module__ or "__main__")


def _is_present(overload: Overload) -> bool:
    """One that an earlier sender declared in the same way may have other globals."""
    can_replace = getattr(overload.choose, "__name__", "<lambda>") != "<lambda>"
    return any(
        known.token == overload.token
        or (
            not (can_replace and known.token in _tokens)
            and _describe(known) == _describe(overload)
        )
        for known in registry.find(overload.callee)
    )


def install(overloads: Sequence[Overload]) -> None:
    for overload in overloads:
        _import_declarer(overload)
    with _lock:
        # Those that one loop has declared share a name, and all stay.
        names: set[tuple[object, ...]] = set()
        for overload in overloads:
            qualified = getattr(overload.choose, "__qualname__", "")
            name = overload.callee, overload.hardware, overload.owner, qualified
            if not _is_present(overload):
                _tokens.add(overload.token)
                registry.add(overload, may_redefine=name not in names)
            names.add(name)
