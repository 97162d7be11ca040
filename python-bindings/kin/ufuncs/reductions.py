"""Steers NumPy's reductions past the places where their own choices would fail."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kin import errors, types
from kin.ufuncs.loops import Loops

# How many arguments come between the array and `dtype`.
_BEFORE_DTYPE = {"reduce": 1, "accumulate": 1, "reduceat": 2}


def _choose_for_integers(loops: Loops, dtype: np.dtype[Any]) -> np.dtype[Any]:
    """64 bits as in NumPy, if any signature takes them."""
    wide = types.uint64 if dtype.kind == "u" else types.int64
    try:
        return loops.choose([wide, wide]).dtypes[-1]
    except errors.ArgumentError:
        own = types.from_dtype(dtype.newbyteorder("="))
        return loops.choose([own, own]).dtypes[-1]


def convert_identity(name: str, identity: complex, dtype: np.dtype[Any]) -> object:
    """A float may be rounded, and as in NumPy -1 is all the bits of any integer."""
    if dtype.kind == "c":
        return identity
    if identity.imag == 0:
        if dtype.kind not in "iu":
            return identity.real
        value, limits = np.asarray(identity.real).item(), np.iinfo(dtype)
        if value == -1 or (value == int(value) and limits.min <= value <= limits.max):
            return np.array(int(value)).astype(dtype)[()]
    raise errors.ArgumentRangeError(
        f"the identity of '{name}', {identity}, does not fit in {dtype}",
        hint="give the reduction an initial= or a dtype=",
    )


def run(
    ufunc: np.ufunc,
    loops: Loops,
    method: str,
    array: Any,  # noqa: ANN401
    args: Sequence[Any],
    kwargs: dict[str, Any],
) -> Any:  # noqa: ANN401
    if type(array) in (list, tuple):
        array = np.asarray(array)
    if type(array) is not np.ndarray or (ufunc.nin, ufunc.nout) != (2, 1):
        return getattr(ufunc, method)(array, *args, **kwargs)

    later = args[_BEFORE_DTYPE[method] :]
    dtype = later[0] if later else kwargs.get("dtype")
    # NumPy demands a loop of 64-bit integers of any ufunc with one of these names.
    is_widened = ufunc.__name__ in ("add", "multiply") and array.dtype.kind in "biu"
    if is_widened and dtype is None and not later and kwargs.get("out") is None:
        dtype = kwargs["dtype"] = _choose_for_integers(loops, array.dtype)

    # These need one type throughout, but NumPy takes any loop (A, B) -> A that it has.
    if method != "reduce" and any(t[0] == t[-1] != t[1] for t in ufunc.types):
        if dtype is None:
            given: Any = None, array.dtype, None
            dtype = ufunc.resolve_dtypes(given, reduction=True)[0]
        array = array.astype(dtype, copy=False)
    return getattr(ufunc, method)(array, *args, **kwargs)
