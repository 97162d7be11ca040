"""What `jit`, `vectorize`, `kernel` and `device_func` share."""

import functools
from abc import abstractmethod
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any, ClassVar, TypeVar

from kin import types
from kin.compilation import settings
from kin.frontend.definitions.registry import Routine
from kin.pickling.portable import Portable
from kin.pickling.state import Arguments

_T = TypeVar("_T")

Function = Callable[..., Any]
Signatures = str | list[Any] | tuple[Any, ...] | types.Signature | None


class Decorated(Portable):
    """Stands in for a Python function. A subclass takes `routine` and `options` too."""

    _kind: ClassVar[str]

    def __init__(self, routine: Routine, **options: Any) -> None:  # noqa: ANN401
        functools.update_wrapper(self, routine.function)
        self._definition, self._options = routine, options

    @abstractmethod
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...  # noqa: ANN401

    @property
    def py_func(self) -> FunctionType:
        return self._definition.function

    def __repr__(self) -> str:
        return f"<{self._kind} {self.py_func.__qualname__}>"

    def _get_arguments(self) -> Arguments:
        return (self._definition,), self._options


def decorate(
    first: object, fields: Mapping[str, Any], make: Callable[[Routine], _T]
) -> _T | Callable[[Function], _T]:
    """Serves both `@name` and `@name(signatures)`. `first` is the first argument."""
    is_function = callable(first) and not isinstance(first, types.Type)
    listed = settings.read_signatures(None if is_function else first)

    def apply(function: object) -> _T:
        return make(settings.make_routine(function, listed, fields))

    return apply(first) if is_function else apply
