"""Overloads that came from another process, and serve only what brought them.

A pickle's overloads form a scope, which flows from the pickle's functions down to
their callees, as hardware does. The rest of the process never sees them.
"""

import sys
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from types import FunctionType

from kin import types
from kin.frontend.definitions import registry
from kin.frontend.definitions.registry import Overload, Scope, Scoped
from kin.frontend.syntax import source

#: The key in a plain function's `__dict__` of the object that carries its overloads.
CARRIER_KEY = "__kin_overloads__"
_PREDEFINED = sys.stdlib_module_names | {"kin", "numpy"}


def join(outer: tuple[Scope, ...], inner: tuple[Scope, ...]) -> tuple[Scope, ...]:
    return tuple(dict.fromkeys(outer + inner))


def is_predefined(function: object) -> bool:
    """Whether it is Python's, NumPy's or Kin's, whose code is never sent."""
    return str(getattr(function, "__module__", "")).partition(".")[0] in _PREDEFINED


def name_for_import(callee: object) -> str:
    """The same in each process, for what `pickle` sends by name."""
    module = getattr(callee, "__module__", None)
    name = getattr(callee, "__qualname__", None) or getattr(callee, "__name__", None)
    return f"{'__main__' if module == '__mp_main__' else module}:{name}"


def get_carrier(function: object) -> Scoped | None:
    """Not that which `functools.wraps` has copied from another function."""
    if not isinstance(function, FunctionType):
        return None
    found = vars(function).get(CARRIER_KEY)
    wrapped = getattr(vars(function).get("__wrapped__"), CARRIER_KEY, None)
    return found if isinstance(found, Scoped) and found is not wrapped else None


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
    return overload.hardware, overload.rank, overload.owner, written


def subtract(
    overloads: Iterable[Overload], others: Sequence[Overload]
) -> list[Overload]:
    """Those that are no copy of one of `others`, which would be ambiguous with it.

    A forked child has its parent's overloads, and a spawned one has declared those of
    each module again.
    """
    known = {each.token for each in others} | set(map(_describe, others))
    return [o for o in overloads if o.token not in known and _describe(o) not in known]


def _find_scoped(callee: object, scopes: Sequence[Scope]) -> Scoped | None:
    if isinstance(callee, Scoped):
        return callee
    carrier = get_carrier(callee)
    if carrier and carrier._scopes:
        return carrier
    for scope in reversed(scopes):
        if load := scope.deferred.get(name_for_import(callee)):
            return load()
    return carrier


def find(callee: object, scopes: tuple[Scope, ...]) -> tuple[Overload, ...]:
    """This process's overloads of `callee`, and those that have been brought."""
    callees = [callee]
    if scoped := _find_scoped(callee, scopes):
        scopes = join(scopes, scoped._scopes)
        if scoped._original is not None and scoped._original is not callee:
            callees.append(scoped._original)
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
