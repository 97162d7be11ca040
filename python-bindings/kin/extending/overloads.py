"""The decorators that give functions, methods and attributes a meaning on hardware."""

import os
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from types import FunctionType
from typing import Any, TypeVar

from kin import errors, types
from kin.compilation import settings
from kin.frontend.definitions import registry
from kin.frontend.definitions.registry import Always, Member, Overload, Routine
from kin.frontend.syntax import source
from kin.mlir import hardware
from kin.pickling import portable

_F = TypeVar("_F", bound=Callable[..., Any])

_ROUTINE_OPTIONS = (
    "fastmath",
    "boundscheck",
    "debug",
    "error_model",
    "parallel",
    "locals",
)


def read_level(name: str | None, target: str | None = None) -> str:
    """The node that an overload is declared on."""
    return hardware.lookup(settings.read_hardware(name, target) or "generic").name


def _add(overload: Overload) -> None:
    portable.attach_carrier(overload.callee)
    registry.add(replace(overload, token=os.urandom(16).hex()))


def _read_options(given: dict[str, Any]) -> dict[str, Any]:
    # The code is part of its caller's, and is cached with that.
    settings.pop_flag(given, "cache")
    return settings.read_options(given, _ROUTINE_OPTIONS)


def _read_overload_options(options: dict[str, Any]) -> dict[str, Any]:
    nested = options.pop("jit_options", None)
    if not isinstance(nested, Mapping | None):
        raise errors.ArgumentError(f"jit_options is a dict of options, not {nested!r}")
    for name, value in (nested or {}).items():
        if options.setdefault(name, value) != value:
            raise errors.ArgumentError(f"{name} has another value in jit_options")
    # Numba compares the two functions' parameters. Kin binds each call to both.
    settings.pop_flag(options, "strict")
    if settings.pop_flag(options, "prefer_literal"):
        raise errors.ArgumentError(
            "prefer_literal=True is not supported",
            hint="a number has no literal type; a string's always has one",
        )
    return _read_options(options)


def _declare(
    callee: Hashable, owner: object, options: dict[str, Any]
) -> Callable[[_F], _F]:
    level = read_level(options.pop("hardware", None), options.pop("target", None))
    priority = options.pop("priority", 0)
    if not isinstance(priority, int) or abs(priority) >= 1 << 63:
        raise errors.ArgumentError(f"priority is a 64-bit integer, not {priority!r}")
    when = options.pop("when", None)
    guard = (
        None if when is None else Routine(settings.read_function(when), literal=True)
    )
    fields = _read_overload_options(options)

    def decorate(choose: _F) -> _F:
        if not callable(choose):
            raise errors.ArgumentError(f"expected a function, not {choose!r}")
        if isinstance(choose, FunctionType):
            source.remember(choose)
        _add(Overload(callee, level, choose, int(priority), owner, fields, guard))
        return choose

    return decorate


def overload(function: object, **options: object) -> Callable[[_F], _F]:
    """Says what a call of `function` means on `hardware`, by default "generic".

    The decorated function gets the arguments' types. It returns the function to
    compile, or None to decline. Of two that accept on one node, the one with the
    higher `priority` wins. `when` is compiled on the arguments' values, but may read
    no element; where it is false, the call goes to the next candidate.
    """
    if not callable(function) or not isinstance(function, Hashable):
        raise errors.ArgumentError(
            f"only a function can be overloaded, not {function!r}",
            hint="for an operator, use its function, such as operator.add",
        )
    return _declare(portable.canonicalize_callee(function), None, options)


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


def implement(
    callee: Hashable, level: str, implementation: object, place: errors.Location
) -> None:
    """Declares an overload that never declines."""
    _add(Overload(callee, level, Always(implementation, place)))


def register_jitable(function: object = None, /, **options: object) -> Any:  # noqa: ANN401
    """Lets compiled code call a plain Python function, which stays as it is."""
    fields = _read_options(options)

    def decorate(plain: object) -> object:
        routine = settings.make_routine(plain, (), fields)
        implement(plain, "generic", routine, source.locate(plain))
        return plain

    return decorate if function is None else decorate(function)
