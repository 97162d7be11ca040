"""Hands objects to Kin's pickler, whichever pickler meets them."""

from types import FunctionType

from kin import _kin, errors
from kin.frontend.definitions.scopes import CARRIER_KEY, get_carrier, is_predefined
from kin.pickling.state import OverloadsOf, Restorable


class Portable(Restorable):
    """It pickles with its source and all that it uses, and without machine code."""

    def __reduce__(self) -> tuple[object, ...]:
        # Few programs pickle, and the rest should not wait for the import.
        from kin.pickling import pickler

        return pickler.load, pickler.dump(self)


class _Carrier(OverloadsOf, Portable):
    """Takes the overloads of a plain function to another process.

    Kin has no say when such a function is pickled. But one that goes by value takes
    its `__dict__`, so that holds one of these.
    """

    def __reduce__(self) -> tuple[object, ...]:
        try:
            return super().__reduce__()
        except errors.PicklingError:
            # Python can still call the function. Compiled code finds no overload.
            return type(None), ()


def attach_carrier(callee: object) -> None:
    """Has a plain Python function's overloads go wherever it is sent by value."""
    is_plain = isinstance(callee, FunctionType) and not is_predefined(callee)
    if is_plain and get_carrier(callee) is None:
        vars(callee)[CARRIER_KEY] = _Carrier(callee)


def canonicalize_callee(callee: object) -> object:
    """The object by which compiled code knows `callee`.

    That is the wrapper of a ufunc of Kin's, and one function for all the copies that
    are loaded from equal pickles, so that many tasks compile once.
    """
    if carrier := get_carrier(callee):
        return carrier._original
    return _kin.get_ufunc_owner(callee) or callee
