"""`numba.typed.List`. It is one of Python's lists, which may state its items' type."""

import functools
from typing import Any, NoReturn, Self

from kin import errors, types

# The extension tells types apart by their addresses.
_make_type = functools.cache(types.List)


class List(list[Any]):
    _kin_type_: types.List | None = None

    @classmethod
    def empty_list(cls, item_type: types.Type, allocated: int = 0) -> Self:
        """A list whose items are converted to `item_type` when it is passed."""
        made = cls()
        try:
            made._kin_type_ = _make_type(item_type)
        except TypeError as problem:
            raise errors.ArgumentError(str(problem)) from None
        return made


class Dict:
    """Kin has none. The name exists, so that the error comes where it is used."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        self.empty()

    @staticmethod
    def empty(*args: object, **kwargs: object) -> NoReturn:
        raise errors.UnsupportedError(
            "a dict is not supported in compiled code",
            hint="use sorted arrays of keys and values, with np.searchsorted",
        )
