"""Makes the objects of a pickle, and gives them the overloads that came with them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from kin.frontend.definitions import registry, scopes
from kin.frontend.definitions.registry import Overload, Routine
from kin.frontend.definitions.scopes import Scope, Traveller
from kin.pickling.portable import Arguments, Portable


class State(NamedTuple):
    """What fills a `Portable` that was written empty."""

    arguments: Arguments
    original: object
    scopes: tuple[Scope, ...]

    @staticmethod
    def of(value: Portable) -> State:
        return State(value._get_arguments(), value._original, value._scopes)


def make_scopes(
    overloads: Sequence[Overload], sealed: Mapping[str, Callable[[], Traveller]]
) -> tuple[Scope, ...]:
    """One, or none if it would be empty."""
    scope = Scope()
    scope.sealed.update(sealed)
    for each in overloads:
        known = scope.overloads.get(each.callee, ())
        scope.overloads[each.callee] = *known, replace(each, scopes=(scope,))
    return (scope,) if overloads or sealed else ()


def fill(value: Portable, state: State, brought: tuple[Scope, ...]) -> None:
    brought = scopes.join(brought, state.scopes)
    args, kwargs = state.arguments
    given = [replace(a, scopes=brought) if isinstance(a, Routine) else a for a in args]
    type(value).__init__(value, *given, **kwargs)
    value._original, value._scopes = state.original, brought


def _is_new(scope: Scope) -> bool:
    return bool(scope.sealed) or any(
        scopes.subtract(overloads, registry.find(callee))
        for callee, overloads in scope.overloads.items()
    )


def adopt(imported: Portable, brought: tuple[Scope, ...]) -> Portable:
    """What came by name is this process's own, so only a copy gets more overloads."""
    if not any(map(_is_new, brought)):
        return imported
    copy = type(imported).__new__(type(imported))
    fill(copy, State.of(imported)._replace(original=imported), brought)
    return copy
