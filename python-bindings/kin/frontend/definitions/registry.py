"""The functions to compile, and the overloads that the decorators have declared."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from kin import _kin, types
from kin.errors import Location
from kin.frontend.syntax.closures import Inner


@dataclass(frozen=True)
class Routine:
    """A Python function to compile, and how. A setting of None is the caller's."""

    function: FunctionType
    hardware: str | None = None
    offload: str | None = None
    offload_loops: bool | None = None
    fastmath: bool | frozenset[str] | None = None
    boundscheck: bool | None = None
    error_model: str | None = None
    parallel: bool | None = None
    #: Whether any module that it is in has line tables.
    debug: bool = False
    #: Whether its operators and built-in functions ignore overloads.
    literal: bool = False
    #: Why the host runs it even for a device, if it does.
    on_host: str = ""
    #: Files of overloads, which any module that it is in gets.
    libraries: tuple[str, ...] = ()
    #: If there are any, a call's arguments are converted to one of them.
    signatures: tuple[types.Signature, ...] = ()
    #: The types that some of its variables are declared to have.
    locals: tuple[tuple[str, types.Type], ...] = ()
    #: The overload that it implements.
    overload: Overload | None = None
    #: The overloads that it has brought from other processes.
    scopes: tuple[Scope, ...] = ()
    #: What to compile instead of `function`, which then only encloses it.
    inner: Inner | None = None
    #: For a kernel, whether no parameter takes its work item, as in CUDA.
    hides_item: bool = False

    @property
    def name(self) -> str:
        return self.inner.name if self.inner else self.function.__name__


def routine_of(callee: object) -> Routine | None:
    """What a call of a `jit` function or a device function compiles."""
    if isinstance(callee, Routine):
        return callee
    found = getattr(callee, "_routine", None)
    return found if isinstance(found, Routine) else None


@dataclass(frozen=True)
class Member:
    """The callee of the overloads of a method or an attribute."""

    kind: str
    name: str


@dataclass(frozen=True, eq=False)
class Overload:
    callee: Hashable
    hardware: str
    #: Gets the arguments' types, and returns the implementation or None.
    choose: Callable[..., Any]
    priority: int = 0
    #: For a member, the type or class of types that has it.
    owner: Any = None
    #: Fields of the implementation's `Routine`.
    settings: dict[str, Any] = field(default_factory=dict)
    #: Its guard, which gets the arguments' values.
    when: Routine | None = None
    #: The same in each process that it is sent to.
    token: str = ""
    #: If it came from another process, what its implementation is compiled with.
    scopes: tuple[Scope, ...] = ()

    @property
    def rank(self) -> tuple[int, bool]:
        """Of two on one node that accept a call, the greater wins."""
        return self.priority, self.when is not None

    def is_member_of(self, type: types.Type) -> bool:
        owner = self.owner
        return (
            type == owner if isinstance(owner, types.Type) else isinstance(type, owner)
        )


class Scope:
    """The overloads that one pickle has brought; see `scopes`."""

    def __init__(self) -> None:
        self.overloads: dict[Hashable, tuple[Overload, ...]] = {}
        #: For each function that may be passed by name, loads what has its overloads.
        self.deferred: dict[str, Callable[[], Scoped]] = {}


class Scoped:
    """What may have come from another process."""

    #: Its pickle's, and those of any pickle that it came in before.
    _scopes: tuple[Scope, ...] = ()
    #: If it stands for another callee, it has that one's overloads too.
    _original: object = None


class Always:
    """A `choose` that offers one implementation, whatever the types."""

    def __init__(self, implementation: object, location: Location) -> None:
        self.implementation = implementation
        self.location = location

    def __call__(self, *args: types.Type, **kwargs: types.Type) -> object:
        return self.implementation


_overloads: dict[Hashable, tuple[Overload, ...]] = {}
_lock = threading.Lock()

#: Changes whenever any overload does.
version = 0


def find(callee: object) -> tuple[Overload, ...]:
    try:
        return _overloads.get(callee, ())
    except TypeError:  # It is not hashable.
        return ()


def callees() -> list[Hashable]:
    return list(_overloads)


def redefines(new: Overload, old: Overload) -> bool:
    """Whether a notebook's cell or a module that defined `old` has been run again."""
    a, b = new.choose, old.choose
    if not (isinstance(a, FunctionType) and isinstance(b, FunctionType)):
        return False
    is_same_file = a.__code__.co_filename == b.__code__.co_filename
    is_same_line = a.__code__.co_firstlineno == b.__code__.co_firstlineno
    return (
        (new.hardware, new.owner, a.__module__, a.__qualname__)
        == (old.hardware, old.owner, b.__module__, b.__qualname__)
        and a.__code__ is not b.__code__
        and a.__name__ != "<lambda>"
        and (is_same_line if is_same_file else a.__name__ != "_")
    )


def add(overload: Overload) -> None:
    global version
    with _lock:
        kept = [old for old in find(overload.callee) if not redefines(overload, old)]
        _overloads[overload.callee] = (*kept, overload)
        version += 1
    _kin.invalidate_dispatchers()
