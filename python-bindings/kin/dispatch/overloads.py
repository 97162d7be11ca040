"""The decorators that give functions, methods and attributes a meaning on hardware."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Mapping
from types import FunctionType
from typing import Any, TypeVar

from kin import errors, hardware, types
from kin.dispatch import settings
from kin.errors import Note
from kin.frontend import registry, source
from kin.frontend.registry import Member, Overload, Routine

_F = TypeVar("_F", bound=Callable[..., Any])

_ROUTINE_OPTIONS = ("fastmath", "boundscheck", "parallel", "locals")
# Numba's, for how it checks and types an overload.
_NUMBA_ONLY = ("strict", "prefer_literal")


def read_level(name: str | None, target: str | None = None) -> str:
    """The node that an overload is declared on."""
    return hardware.lookup(settings.read_hardware(name, target) or "generic").name


def _declare(
    callee: Hashable, owner: object, options: dict[str, Any]
) -> Callable[[_F], _F]:
    level = read_level(options.pop("hardware", None), options.pop("target", None))
    priority = options.pop("priority", 0)
    if not isinstance(priority, int) or abs(priority) >= 1 << 63:
        raise errors.ArgumentError(f"priority is a 64-bit integer, not {priority!r}")
    nested: Mapping[str, Any] = options.pop("jit_options", None) or {}
    given = {k: v for k, v in {**nested, **options}.items() if k not in _NUMBA_ONLY}
    given.pop("cache", None)  # Its code is part of its caller's.
    fields = settings.read_options(given, _ROUTINE_OPTIONS)

    def decorate(choose: _F) -> _F:
        if not callable(choose):
            raise errors.ArgumentError(f"expected a function, not {choose!r}")
        if isinstance(choose, FunctionType):
            source.remember(choose)
        token = os.urandom(16).hex()
        registry.add(
            Overload(callee, level, choose, int(priority), owner, fields, token)
        )
        return choose

    return decorate


def overload(function: object, **options: object) -> Callable[[_F], _F]:
    """Says what a call of `function` means on `hardware`, by default "generic".

    The decorated function gets the arguments' types. It returns the function to
    compile, or None to decline. Of two that accept on one node, the one with the
    higher `priority` wins.
    """
    if not callable(function) or not isinstance(function, Hashable):
        raise errors.ArgumentError(
            f"only a function can be overloaded, not {function!r}",
            notes=[Note("for an operator, use its function, such as operator.add")],
        )
    return _declare(function, None, options)


def _declare_member(
    member: Member, owner: object, options: dict[str, Any]
) -> Callable[[_F], _F]:
    is_class = owner is types.UniTuple or (
        isinstance(owner, type) and issubclass(owner, types.Type)
    )
    if not (is_class or isinstance(owner, types.Type)):
        raise errors.ArgumentError(
            f"expected a type or a class of types, such as kin.types.Array, "
            f"not {owner!r}"
        )
    if not isinstance(member.name, str):
        raise errors.ArgumentError(f"expected a name, not {member.name!r}")
    return _declare(member, owner, options)


def overload_method(owner: object, name: str, **options: object) -> Callable[[_F], _F]:
    """Like `overload`, for a method of a type or a class of types."""
    return _declare_member(Member("method", name), owner, options)


def overload_attribute(
    owner: object, name: str, **options: object
) -> Callable[[_F], _F]:
    """Like `overload`, for an attribute of a type or a class of types."""
    return _declare_member(Member("attribute", name), owner, options)


class Always:
    """Offers one implementation, whatever the types."""

    def __init__(self, implementation: object, place: errors.Location) -> None:
        self.implementation = implementation
        self.place = place

    def __call__(self, *args: types.Type, **kwargs: types.Type) -> object:
        return self.implementation


def implement(
    callee: Hashable, level: str, implementation: object, place: errors.Location
) -> None:
    """Declares an overload that never declines."""
    choose = Always(implementation, place)
    registry.add(Overload(callee, level, choose, token=os.urandom(16).hex()))


def register_jitable(function: object = None, /, **options: object) -> Any:  # noqa: ANN401
    """Lets compiled code call a plain Python function, which stays as it is."""
    fields = settings.read_options(options, _ROUTINE_OPTIONS)

    def decorate(plain: object) -> object:
        routine = Routine(settings.read_function(plain), **fields)
        implement(plain, "generic", routine, source.locate(plain))
        return plain

    return decorate if function is None else decorate(function)
