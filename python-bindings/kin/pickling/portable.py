"""The base of what the decorators make."""

from __future__ import annotations

import sys
from abc import abstractmethod
from types import FunctionType

from kin import _kin, errors
from kin.frontend.definitions.scopes import LUGGAGE, Traveller, get_luggage

_LIBRARIES = sys.stdlib_module_names | {"kin", "numpy"}

#: Positional and keyword arguments.
Arguments = tuple[tuple[object, ...], dict[str, object]]


class Portable(Traveller):
    """It pickles with its source and all that it uses, and without machine code."""

    @abstractmethod
    def _get_arguments(self) -> Arguments:
        """What `__init__` was given. It must not compile for them."""

    def __reduce__(self) -> tuple[object, ...]:
        # Few programs pickle, and the rest should not wait for the import.
        from kin.pickling import pickler

        return pickler.load, pickler.dump(self)


class Luggage(Portable):
    """Takes the overloads of a function that is not Kin's to another process.

    Kin has no say when such a function is pickled. But one that goes by value takes
    its `__dict__`, so that holds one of these.
    """

    def __init__(self, function: object) -> None:
        self._original = function

    def _get_arguments(self) -> Arguments:
        return (self._original,), {}

    def __repr__(self) -> str:
        return f"an overload of {self._original!r}"

    def __reduce__(self) -> tuple[object, ...]:
        try:
            return super().__reduce__()
        except errors.PicklingError:
            # Python can still call the function. Compiled code finds no overload.
            return type(None), ()


def is_from_library(function: object) -> bool:
    """Such a function may have overloads, but its code is never compiled or sent."""
    return str(getattr(function, "__module__", "")).partition(".")[0] in _LIBRARIES


def pack(callee: object) -> None:
    """Has a plain Python function's overloads go wherever it is sent by value."""
    is_plain = isinstance(callee, FunctionType) and not is_from_library(callee)
    if is_plain and get_luggage(callee) is None:
        vars(callee)[LUGGAGE] = Luggage(callee)


def identify(callee: object) -> object:
    """What compiled code knows it as.

    That is the wrapper of a ufunc of Kin's, and one function for all the copies that
    are loaded from equal pickles, so that many tasks compile once.
    """
    if luggage := get_luggage(callee):
        return luggage._original
    return _kin.get_ufunc_owner(callee) or callee
