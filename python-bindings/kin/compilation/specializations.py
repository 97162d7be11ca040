"""Compiles each specialization of a function once, whatever threads ask for it."""

import copy
import os
import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from kin import errors
from kin.frontend.calls.misspellings import UndefinedNameError
from kin.frontend.definitions import registry
from kin.frontend.definitions.frozen import Frozen, Snapshots
from kin.frontend.program import Program

_Key = TypeVar("_Key", bound=Hashable)
_Result = TypeVar("_Result")
_Compile = Callable[[Frozen], tuple[Program, _Result]]

# One for each specialization that is being compiled.
_locks: dict[tuple[int, Hashable], threading.RLock] = {}
# The threads that held them are not in the child.
os.register_at_fork(after_in_child=_locks.clear)


class Specializations(Generic[_Key, _Result]):
    """A result lasts as long as its program, and a failure until overloads change."""

    def __init__(self, snapshots: Snapshots | None = None) -> None:
        self.snapshots = snapshots or Snapshots()
        self._compiled: dict[_Key, tuple[Program, _Result]] = {}
        #: Each with the version of the registry in which it failed.
        self._failures: dict[_Key, tuple[errors.CompileError, int]] = {}

    def results(self) -> dict[_Key, _Result]:
        return {key: each for key, (_, each) in self._compiled.copy().items()}

    def clear(self) -> None:
        self._compiled.clear()
        self._failures.clear()
        self.snapshots = Snapshots()

    def get(self, key: _Key, types: Hashable, compile: _Compile[_Result]) -> _Result:
        """Keys with equal `types` share the values that they freeze."""
        while (found := self._find(key)) is None:
            name = id(self), key
            with (lock := _locks.setdefault(name, threading.RLock())):
                # Otherwise another thread has had its turn meanwhile.
                if _locks.get(name) is lock:
                    try:
                        return self._find(key) or self._add(key, types, compile)
                    finally:
                        _locks.pop(name, None)
        return found

    def _find(self, key: _Key) -> _Result | None:
        error, version = self._failures.get(key, (None, None))
        if error and version == registry.version:
            raise copy.copy(error)
        found = self._compiled.get(key)
        return found[1] if found and found[0].is_current() else None

    def _add(self, key: _Key, types: Hashable, compile: _Compile[_Result]) -> _Result:
        version = registry.version
        try:
            with self.snapshots.extend(types) as frozen:
                entry = compile(frozen)
        except errors.CompileError as error:
            self._compiled.pop(key, None)
            if not isinstance(error, UndefinedNameError):
                # A copy has no traceback, which would keep the arguments alive.
                self._failures[key] = copy.copy(error), version
            raise error.with_traceback(None) from error.__cause__
        self._compiled[key] = entry
        self._failures.pop(key, None)
        return entry[1]
