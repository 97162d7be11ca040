"""Overloads that came from another process, and serve only what brought them.

A pickle's overloads form a scope, which flows from the pickle's functions down to
their callees, as hardware does. The rest of the process never sees them.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from types import FunctionType

from kin import types
from kin.frontend.definitions import registry
from kin.frontend.definitions.registry import Overload
from kin.frontend.syntax import source

#: The key of a plain function's `Traveller`, in the function's `__dict__`.
LUGGAGE = "__kin_luggage__"


class Scope:
    def __init__(self) -> None:
        self.overloads: dict[Hashable, tuple[Overload, ...]] = {}
        #: For each function that may be passed by name, loads what has its overloads.
        self.sealed: dict[str, Callable[[], Traveller]] = {}


class Traveller:
    """What may have come from another process."""

    #: Its pickle's, and those of any pickle that it came in before.
    _scopes: tuple[Scope, ...] = ()
    #: If it stands for another callee, it has that one's overloads too.
    _original: object = None


def join(outer: tuple[Scope, ...], inner: tuple[Scope, ...]) -> tuple[Scope, ...]:
    return tuple(dict.fromkeys(outer + inner))


def name_for_import(callee: object) -> str:
    """The same in each process, for what `pickle` sends by name."""
    module = getattr(callee, "__module__", None)
    name = getattr(callee, "__qualname__", None) or getattr(callee, "__name__", None)
    return f"{'__main__' if module == '__mp_main__' else module}:{name}"


def get_luggage(function: object) -> Traveller | None:
    """Not that which `functools.wraps` has copied from another function."""
    if not isinstance(function, FunctionType):
        return None
    found = vars(function).get(LUGGAGE)
    wrapped = getattr(vars(function).get("__wrapped__"), LUGGAGE, None)
    return found if isinstance(found, Traveller) and found is not wrapped else None


def _describe(overload: Overload) -> Hashable:
    """The same in two processes that have each run its declaration."""
    choose = overload.choose
    written: object = source.locate(choose).line
    if isinstance(choose, FunctionType):
        simple = []
        for cell in choose.__closure__ or ():
            with suppress(ValueError):  # It is empty.
                if isinstance(cell.cell_contents, types.Type | str | int | float):
                    simple.append(cell.cell_contents)
        written = choose.__code__, *simple
    return overload.hardware, overload.priority, overload.owner, written


def subtract(
    overloads: Iterable[Overload], others: Sequence[Overload]
) -> list[Overload]:
    """Those that are no copy of one of `others`, which would be ambiguous with it.

    A forked child has its parent's overloads, and a spawned one has declared those of
    each module again.
    """
    known = {each.token for each in others} | set(map(_describe, others))
    return [o for o in overloads if o.token not in known and _describe(o) not in known]


def _find_traveller(callee: object, scopes: Sequence[Scope]) -> Traveller | None:
    if isinstance(callee, Traveller):
        return callee
    luggage = get_luggage(callee)
    if luggage and luggage._scopes:
        return luggage
    for scope in reversed(scopes):
        if load := scope.sealed.get(name_for_import(callee)):
            return load()
    return luggage


def find(callee: object, scopes: tuple[Scope, ...]) -> tuple[Overload, ...]:
    """This process's overloads of `callee`, and those that have been brought."""
    callees = [callee]
    if traveller := _find_traveller(callee, scopes):
        scopes = join(scopes, traveller._scopes)
        if traveller._original is not None and traveller._original is not callee:
            callees.append(traveller._original)
    found = [overload for each in callees for overload in registry.find(each)]
    for scope in scopes:
        brought = [o for each in callees for o in scope.overloads.get(each, ())]
        if brought:
            found = [
                old
                for old in subtract(found, brought)
                if not any(registry.redefines(new, old) for new in brought)
            ]
            found += brought
    return tuple(found)
