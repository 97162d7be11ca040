"""Lists, and values that may be None or one of several constants."""

from __future__ import annotations

import enum
from collections.abc import Hashable, Iterable

from kin.types.base import Constant, Type, none
from kin.types.data import Float, Integer, LimitError, Tuple

_MAX_CHOICES = 256
_DEEPEST_LIST = 32


class _Unknown(Type):
    """The items of a list that nothing has been put in."""

    name = "unknown"


unknown = _Unknown()


class List(Type):
    """A list whose items have the type `dtype`.

    `sites` are the expressions that may have made it, whose type is still being
    inferred. They are no part of its identity.
    """

    ir_types = ("memref<56xi8>",)

    def __init__(
        self, dtype: Type, reflected: bool = False, *, sites: Iterable[Hashable] = ()
    ) -> None:
        if not isinstance(dtype, Type):
            raise TypeError(f"a List holds a type, not {dtype!r}")
        self.dtype = self.item_type = dtype
        self.sites = frozenset(sites)
        self.name = f"list({dtype})"
        if self.name.count("list(") > _DEEPEST_LIST:
            raise LimitError(f"a list's type holds at most {_DEEPEST_LIST} lists")

    @property
    def key(self) -> Hashable:
        return List, self.dtype

    def unify(self, other: Type) -> Type | None:
        if not isinstance(other, List):
            return None
        item = unify(self.dtype, other.dtype)
        return None if item is None else List(item, sites=self.sites | other.sites)


class Optional(Type):
    """A value of `type`, or None."""

    def __init__(self, type: Type) -> None:
        if not isinstance(type, Type) or type == none:
            raise TypeError(f"an Optional holds a type, not {type!r}")
        self.type: Type = type.type if isinstance(type, Optional) else type
        self.name = f"optional({self.type})"
        self.ir_types = ("i1", *self.type.ir_types)

    @property
    def key(self) -> Hashable:
        return Optional, self.type


class Choice(Type):
    """One of some strings, or of some members of an enum, held as its position."""

    ir_types = ("i64",)

    def __init__(self, options: Iterable[Constant]) -> None:
        self.options = tuple(dict.fromkeys(options))
        self.name = " or ".join(map(str, self.options))

    @property
    def key(self) -> Hashable:
        return self.options


def list_options(type: Type) -> tuple[Constant, ...]:
    """The constants that it may be, if a `Choice` can hold them."""
    if isinstance(type, Constant) and isinstance(type.value, str | enum.Enum):
        return (type,)
    return type.options if isinstance(type, Choice) else ()


def strip_optional(type: Type) -> Type:
    return type.type if isinstance(type, Optional) else type


def unify(first: Type, second: Type) -> Type | None:
    """The type that holds the values of both, with no digit of an integer lost."""
    if unknown in (first, second):
        return second if first == unknown else first
    if first != second and none in (first, second):
        return Optional(second if first == none else first)
    if isinstance(first, Optional) or isinstance(second, Optional):
        inner = unify(strip_optional(first), strip_optional(second))
        return None if inner is None else Optional(inner)
    if isinstance(first, Tuple) and isinstance(second, Tuple):
        items = [x for x in map(unify, first, second) if x is not None]
        is_fit = len(items) == first.count == second.count
        return Tuple(items, first.classes | second.classes) if is_fit else None
    if first != second and list_options(first) and list_options(second):
        choice = Choice(list_options(first) + list_options(second))
        kinds = {type(each.value) for each in choice.options}
        is_fit = len(kinds) == 1 and len(choice.options) <= _MAX_CHOICES
        return choice if is_fit else None
    found = first.unify(second)
    are_integers = isinstance(first, Integer) and isinstance(second, Integer)
    return None if are_integers and isinstance(found, Float) else found


ListType, optional = List, Optional
