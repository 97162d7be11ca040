"""The globals, closure values and defaults that a function was compiled with.

They are frozen at their first use. A function may be compiled again for the same types,
after a later overload or for another of a ufunc's loops. It then starts from what was
frozen before, and so never sees a global that has changed since.
"""

from __future__ import annotations

import builtins
import operator
import weakref
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kin.types.data import check_tuple

# The latest copy of each array, by the array's identity.
_copies: weakref.WeakValueDictionary[int, NDArray[Any]] = weakref.WeakValueDictionary()


def _have_same_bits(a: NDArray[Any], b: NDArray[Any]) -> bool:
    if (type(a), a.dtype, a.shape) != (type(b), b.dtype, b.shape) or a.dtype.hasobject:
        return False
    pieces = np.nditer([a, b], ["external_loop", "buffered", "zerosize_ok"])
    return all(x.tobytes() == y.tobytes() for x, y in pieces)


def _preserve(value: object) -> object:
    """`value` as it is now. An array that has not changed is copied only once."""
    if isinstance(value, tuple):
        items = list(map(_preserve, value))
        is_same = all(map(operator.is_, items, value))
        return value if is_same else tuple.__new__(type(value), items)
    if not isinstance(value, np.ndarray):
        return value
    copy = _copies.get(id(value))
    if copy is None or not _have_same_bits(copy, value):
        copy = _copies[id(value)] = value.copy("A")
        copy.flags.writeable = False
    return copy


def _look_up(function: FunctionType, name: str) -> object:
    names = function.__code__.co_freevars
    if name in names and function.__closure__:
        try:
            return function.__closure__[names.index(name)].cell_contents
        except ValueError:  # The cell is empty.
            raise KeyError(name) from None
    scope = function.__globals__
    return scope[name] if name in scope else vars(builtins)[name]


class Frozen:
    """Values are kept for each reader, so a new overload sees the present ones."""

    def __init__(self) -> None:
        #: Each is kept with the object whose identity is in its key.
        self._values: dict[Hashable, tuple[object, object]] = {}
        #: For an overload and types, its implementation, or a string on why not.
        self.answers: dict[Hashable, object] = {}
        #: The files and lines that have been warned of.
        self.warned: set[tuple[str, int]] = set()

    def variable(self, reader: FunctionType, name: str) -> object:
        """A global, a built-in or a closure's variable. Raises `KeyError`."""
        return self._read(reader, reader, name, lambda: _look_up(reader, name))

    def attribute(self, reader: FunctionType, owner: object, name: str) -> object:
        """Raises `AttributeError`."""
        return self._read(reader, owner, f".{name}", lambda: getattr(owner, name))

    def default(self, reader: FunctionType, value: object) -> object:
        """The default of one of its parameters."""
        return self._read(reader, value, "=", lambda: value)

    def bind(self, reader: FunctionType, name: str, value: object) -> None:
        """Gives a variable its value, unless it has been read."""
        self._read(reader, reader, name, lambda: value)

    def update(self, other: Frozen) -> None:
        self._values |= other._values
        self.answers |= other.answers
        self.warned |= other.warned

    def _read(
        self, reader: FunctionType, owner: object, name: str, get: Callable[[], object]
    ) -> object:
        key = reader, id(owner), name
        if key not in self._values:
            check_tuple(value := get())
            self._values[key] = _preserve(value), owner
        return self._values[key][0]


class Snapshots:
    """What one function has frozen, for each set of types."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, Frozen] = {}

    def peek(self, key: Hashable) -> Frozen:
        """A copy, for a program that will not run and so must freeze nothing."""
        frozen = Frozen()
        if kept := self._kept.get(key):
            frozen.update(kept)
        return frozen

    @contextmanager
    def extend(self, key: Hashable) -> Iterator[Frozen]:
        """Keeps what is read inside, unless it fails: the user may mend a global."""
        yield (frozen := self.peek(key))
        self._kept.setdefault(key, Frozen()).update(frozen)

    def copy(self) -> Snapshots:
        made = Snapshots()
        made._kept = {key: self.peek(key) for key in list(self._kept)}
        return made
