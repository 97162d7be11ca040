"""Binds and types the arguments that Python passes, and advises on bad ones."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from kin import errors, types
from kin.frontend.definitions import signatures
from kin.frontend.definitions.registry import Routine
from kin.pickling.portable import canonicalize_callee
from kin.runtime import device_arrays
from kin.types.data import SCALARS, LimitError


def _canonicalize_functions(type: types.Type) -> types.Type:
    if isinstance(type, types.Tuple):
        return types.Tuple(map(_canonicalize_functions, type), type.classes)
    if isinstance(type, types.Constant):
        return types.Constant(canonicalize_callee(type.value))
    return type


def typeof(value: object) -> types.Type:
    """Raises `TypeError`."""
    return _canonicalize_functions(types.typeof(device_arrays.as_array(value)))


def bind(
    what: str,
    routine: Routine,
    args: Sequence[object],
    kwargs: Mapping[str, object],
) -> list[object]:
    """A value for each parameter. `what` is "call" or "launch", for the error."""
    try:
        return signatures.bind(
            routine.function, args, kwargs, lambda default: default, tuple
        )
    except TypeError as problem:
        message = f"in this {what} of '{routine.function.__name__}': {problem}"
        raise errors.ArgumentError(message) from None


def change_arrays(given: types.Type, **changes: object) -> types.Type:
    """Changes each array type in `given`, but not a subclass such as group memory."""
    if isinstance(given, types.Tuple):
        return types.Tuple([change_arrays(t, **changes) for t in given], given.classes)
    return given.copy(**changes) if type(given) is types.Array else given


def _list_leaves(value: object) -> Iterator[object]:
    if isinstance(value, tuple):
        for item in value:
            yield from _list_leaves(item)
    else:
        yield value


def _advise(value: object) -> str | None:
    if isinstance(value, np.ma.MaskedArray):
        return "pass its filled(), or its data and its mask as two arrays"
    if isinstance(value, np.ndarray):
        if not value.dtype.isnative:
            return (
                "it does not have this machine's byte order; convert it with "
                "a.astype(a.dtype.newbyteorder('='))"
            )
        if value.dtype.names:
            return "pass each field as an array of its own"
        if value.dtype not in SCALARS:
            return "convert it with astype(), to numbers of up to 64 bits"
    elif hasattr(type(value), "to_numpy"):
        return "convert it with its to_numpy()"
    elif isinstance(value, range) or (
        hasattr(type(value), "__array__")
        and not hasattr(value, "__dlpack__")
        and not hasattr(value, "__cuda_array_interface__")
        and not hasattr(value, "__array_interface__")
    ):
        return "convert it with np.asarray()"
    return None


def infer_type(
    which: str, value: object, infer: Callable[[object], types.Type] = typeof
) -> types.Type:
    """`which` names the argument, in the error for one that has no type."""
    try:
        return infer(value)
    except LimitError as problem:
        raise errors.ArgumentError(f"{which}: {problem}") from None
    except TypeError as problem:
        general = "pass numbers, NumPy arrays, tuples and lists of them, or None"
        advice = next(filter(None, map(_advise, _list_leaves(value))), general)
        raise errors.ArgumentError(f"{which}: {problem}", hint=advice) from None
