"""Where `kin.rules` says what Python's operations mean.

A rule takes the `Builder` and then `Value`s, bound as Python binds arguments. It
emits ops and returns a `Value`; or it returns None, having emitted only checks, to
leave those types to the next rule; or it raises `b.error(...)`.

    @rules.function(operator.neg)
    def negate(b: Builder, x: Value) -> Value | None:
        if not isinstance(x.type, types.Float):
            return None
        return b.value(x.type, f"arith.negf {x.ir} : {x.type.ir}")

Operators are the functions of `operator`, `getitem` and `setitem` included. An
in-place operator that no rule accepts means the plain one.
"""

import importlib
import operator
import sys
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

Rule = Callable[..., Any]
_R = TypeVar("_R", bound=Rule)

_RULES: defaultdict[tuple[Any, ...], list[Rule]] = defaultdict(list)

_DEFERRED: dict[str, str] = {}


def defer(library: str, module: str) -> None:
    """Imports `module`, for its rules, only once the program has imported `library`."""
    _DEFERRED[library] = module


def _load_deferred() -> None:
    for library in [each for each in list(_DEFERRED) if each in sys.modules]:
        if module := _DEFERRED.get(library):
            importlib.import_module(module)
            _DEFERRED.pop(library, None)


def _register(*keys: tuple[Any, ...]) -> Callable[[_R], _R]:
    def add(rule: _R) -> _R:
        for key in keys:
            _RULES[key].append(rule)
        return rule

    return add


def function(*callees: object) -> Callable[[_R], _R]:
    """`rule(b, *args, **kwargs)` is a call of any of these Python objects."""
    return _register(*(("function", callee) for callee in callees))


def instance_call(owner: type) -> Callable[[_R], _R]:
    """`rule(b, callee, *args, **kwargs)` is a call of an instance of `owner`.

    Here and below, `owner` is a class of types, such as `types.Array`, or the class
    of a compile-time object, such as `np.dtype`.
    """
    return _register(("call", owner))


def attribute(owner: type, *names: str) -> Callable[[_R], _R]:
    """`rule(b, value)` reads the attribute.

    With no rule, a compile-time object's attribute is read by Python, and frozen.
    """
    return _register(*(("attribute", owner, name) for name in names))


def setter(owner: type, name: str) -> Callable[[_R], _R]:
    """`rule(b, value, new)` gives `value` as it is once the attribute is assigned."""
    return _register(("setter", owner, name))


def primitive(rule: Rule) -> Any:  # noqa: ANN401
    """Lets Kin's own compiled code call `rule`, without its builder."""
    return function(rule)(rule)


def method(owner: type, *names: str) -> Callable[[_R], _R]:
    """`rule(b, value, *args, **kwargs)` is a call of the method."""
    return _register(*(("method", owner, name) for name in names))


def iteration(owner: type) -> Callable[[_R], _R]:
    """`rule(b, value)` gives the `Iteration` that a loop over the value makes."""
    return _register(("iteration", owner))


def frozen(owner: type) -> Callable[[_R], _R]:
    """`rule(b, object)` gives the `Value` of a global of this Python class."""
    return _register(("frozen", owner))


def in_place(plain: Callable[..., Any]) -> object:
    """`operator.iadd` for `operator.add`, and so on."""
    return getattr(operator, f"i{plain.__name__.rstrip('_')}")


def for_function(callee: object) -> list[Rule]:
    _load_deferred()
    try:
        return _RULES.get(("function", callee), [])
    except TypeError:  # It is not hashable.
        return []


def list_functions() -> list[object]:
    return [key[1] for key in _RULES if key[0] == "function"]


def list_members(owner: type | None = None) -> list[str]:
    """The attributes and methods that rules give `owner`, or any class."""
    return [
        key[2]
        for key in _RULES
        if key[0] in ("attribute", "method") and (not owner or key[1] in owner.__mro__)
    ]


def for_class(kind: str, owner: type, *name: str) -> list[Rule]:
    """The rules of one kind for `owner`, and then for its bases."""
    _load_deferred()
    return [r for base in owner.__mro__ for r in _RULES.get((kind, base, *name), ())]
