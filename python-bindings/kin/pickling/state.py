"""The state of an object in a pickle, and how the object is restored from it."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from kin.frontend.definitions import registry, scopes
from kin.frontend.definitions.registry import Overload, Routine, Scope, Scoped

#: Positional and keyword arguments.
Arguments = tuple[tuple[object, ...], dict[str, object]]


class Restorable(Scoped):
    """A pickle allocates it first and initializes it last, as it may be in a cycle."""

    @abstractmethod
    def _get_arguments(self) -> Arguments:
        """What `__init__` was given. It must not compile for them."""


class OverloadsOf(Restorable):
    """Stands for a function that is not Kin's, so that its overloads can be pickled."""

    def __init__(self, function: object) -> None:
        self._original = function

    def _get_arguments(self) -> Arguments:
        return (self._original,), {}

    def __repr__(self) -> str:
        return f"an overload of {self._original!r}"


class State(NamedTuple):
    arguments: Arguments
    original: object
    scopes: tuple[Scope, ...]

    @staticmethod
    def of(value: Restorable) -> State:
        return State(value._get_arguments(), value._original, value._scopes)


def make_scopes(
    overloads: Sequence[Overload], deferred: Mapping[str, Callable[[], Scoped]]
) -> tuple[Scope, ...]:
    """The scope of a pickle's overloads, or no scope if it would be empty."""
    scope = Scope()
    scope.deferred.update(deferred)
    for each in overloads:
        known = scope.overloads.get(each.callee, ())
        scope.overloads[each.callee] = *known, replace(each, scopes=(scope,))
    return (scope,) if overloads or deferred else ()


def restore(value: Restorable, state: State, brought: tuple[Scope, ...]) -> None:
    """Initializes `value`, whose code will see the overloads of `brought` too."""
    brought = scopes.join(brought, state.scopes)
    args, kwargs = state.arguments
    given = [replace(a, scopes=brought) if isinstance(a, Routine) else a for a in args]
    type(value).__init__(value, *given, **kwargs)
    value._original, value._scopes = state.original, brought


def _adds_overloads(scope: Scope) -> bool:
    return bool(scope.deferred) or any(
        scopes.subtract(overloads, registry.find(callee))
        for callee, overloads in scope.overloads.items()
    )


def with_scopes(imported: Restorable, brought: tuple[Scope, ...]) -> Restorable:
    """What came by name is this process's own, so only a copy gets more overloads."""
    if not any(map(_adds_overloads, brought)):
        return imported
    copy = type(imported).__new__(type(imported))
    restore(copy, State.of(imported)._replace(original=imported), brought)
    return copy
