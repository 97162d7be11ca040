"""Matches a call's arguments to parameters, and to listed signatures."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType
from typing import Any, TypeVar

import numpy as np

from kin import errors, types
from kin.types.containers import strip_optional, unify

_T = TypeVar("_T")
_VARIADIC = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS


def count_parameters(function: object) -> int | None:
    """None unless it is a Python function whose parameters are all positional."""
    if not isinstance(function, FunctionType):
        return None
    code = function.__code__
    is_plain = not (code.co_kwonlyargcount or code.co_flags & _VARIADIC)
    return code.co_argcount if is_plain else None


def is_arity_error(error: Exception) -> bool:
    """Whether the call that raised `error` failed before it entered its callee."""
    traceback = error.__traceback__
    return isinstance(error, TypeError) and not (traceback and traceback.tb_next)


def bind(
    function: Callable[..., Any],
    args: Sequence[_T],
    kwargs: Mapping[str, _T],
    default: Callable[[Any], _T],
    pack: Callable[[tuple[_T, ...]], _T],
) -> list[_T]:
    """An argument for each parameter, in their order. Raises `TypeError`."""
    if not kwargs and count_parameters(function) == len(args):
        return list(args)
    signature = inspect.signature(function, follow_wrapped=False)
    given = signature.bind(*args, **kwargs).arguments
    bound = []
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            bound.append(pack(given.get(name, ())))
        elif parameter.kind is not parameter.VAR_KEYWORD:
            bound.append(given[name] if name in given else default(parameter.default))
    return bound


def _cost(source: types.Type, to: types.Type) -> int | None:
    """How poorly `source` fits `to`, or None if it does not."""
    if source == to:
        return 0
    if isinstance(source, types.Optional) or isinstance(to, types.Optional):
        held = _cost(strip_optional(source), strip_optional(to))
        return 1 if source == types.none else None if held is None else held + 1
    if isinstance(to, types.CPointer):
        return 1 if isinstance(source, types.CPointer | types.Integer) else None
    if isinstance(source, types.Scalar) and isinstance(to, types.Scalar):
        kinds = [
            max("bifc".find(each.numpy.kind), each.numpy.kind == "u")
            for each in (source, to)
        ]
        if kinds[0] > kinds[1]:
            return None
        if np.can_cast(source.numpy, to.numpy):
            return 1000 * (kinds[1] - kinds[0]) + to.bitwidth
        return 1_000_000 + 1000 * (kinds[1] - kinds[0]) - to.bitwidth
    if isinstance(source, types.Tuple) and isinstance(to, types.Tuple):
        return _total_cost(source.types, to.types)
    return 1 if unify(to, source) == to else None


def converts(source: types.Type, to: types.Type) -> bool:
    """Whether a parameter of the type `to` takes `source`."""
    return _cost(source, to) is not None


def _total_cost(given: Sequence[types.Type], taken: Sequence[types.Type]) -> int | None:
    if len(given) != len(taken):
        return None
    costs = list(map(_cost, given, taken))
    return None if None in costs else sum(filter(None, costs))


def select(
    name: str,
    signatures: Sequence[types.Signature],
    given: Sequence[types.Type],
    refuse: Callable[[str], Exception] = errors.ArgumentError,
) -> types.Signature:
    """The signature that needs the mildest conversions. `refuse` makes the error.

    A number may be narrowed, but not to a lower kind, as from float to integer.
    """
    costs = [_total_cost(given, signature.args) for signature in signatures]
    fitting = [cost for cost in costs if cost is not None]
    if not fitting:
        raise refuse(
            f"no signature of '{name}' accepts {types.Signature(None, tuple(given))}; "
            f"it has {', '.join(map(str, signatures))}"
        )
    return signatures[costs.index(min(fitting))]
