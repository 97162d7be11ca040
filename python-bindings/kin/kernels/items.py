"""Work items and groups, and what they can be asked."""

import functools
import operator
from typing import NoReturn, Protocol

from kin import errors, types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value
from kin.rules.scalars.num import Num
from kin.types.items import GroupType, ItemType, NdItemType, PositionType


class WrongItemError(errors.TypingError):
    """The kernel was written for another kind of range."""


def refuse_item(b: Builder, message: str, hint: str) -> WrongItemError:
    return WrongItemError(message, b.location, hint=hint)


def refuse_call(name: str) -> NoReturn:
    """The body of each name that Python itself cannot call."""
    raise errors.UnsupportedError(f"{name} can be used only inside a kernel")


def has_group(value: Value) -> bool:
    """Whether it is a group, or a work item that stands for its group."""
    return isinstance(value.type, GroupType | NdItemType)


class Item(Protocol):
    """A work item of a `Range`. It annotates a kernel's first parameter."""

    dimensions: int

    def get_id(self, dim: int) -> int: ...
    def get_range(self, dim: int) -> int: ...
    def get_linear_id(self) -> int: ...
    def get_linear_range(self) -> int: ...


class _InGroup(Protocol):
    dimensions: int

    def get_local_id(self, dim: int) -> int: ...
    def get_local_range(self, dim: int) -> int: ...
    def get_local_linear_id(self) -> int: ...
    def get_local_linear_range(self) -> int: ...
    def get_group_id(self, dim: int) -> int: ...
    def get_group_range(self, dim: int) -> int: ...
    def get_group_linear_id(self) -> int: ...
    def get_group_linear_range(self) -> int: ...


class Group(_InGroup, Protocol):
    """A work item's group."""

    #: Whether this work item is its first.
    leader: bool


class NdItem(_InGroup, Protocol):
    """A work item of an `NdRange`. It annotates a kernel's first parameter."""

    def get_global_id(self, dim: int) -> int: ...
    def get_global_range(self, dim: int) -> int: ...
    def get_global_linear_id(self) -> int: ...
    def get_global_linear_range(self) -> int: ...
    def get_group(self) -> Group: ...


def _query_all(b: Builder, item: Value, op: str, level: str) -> list[Num]:
    """`kin.id` or `kin.range` in each dimension. Those that go unused cost nothing."""
    assert isinstance(item.type, PositionType)
    axes = range(item.type.ndim)
    names = (b.op(f"kin.{op} {level} {item.ir}[{i}] : {item.type.ir}") for i in axes)
    return [Num(b, b.from_index(name)) for name in names]


def _query(op: str, level: str, b: Builder, item: Value, dim: Value) -> Value:
    if not isinstance(dim.type, types.Integer):
        raise b.error(f"a dimension is an integer, not {dim.type}")
    answers = _query_all(b, item, op, level)
    if dim.constant is not None:
        if dim.constant not in range(len(answers)):
            raise refuse_item(
                b,
                f"{item.type} has no dimension {dim.constant}",
                "a work item has as many dimensions as the range of its launch",
            )
        return answers[int(dim.constant)].value
    wanted, answer = Num(b, dim).to(types.uint64), answers[0]
    b.require(
        (wanted < len(answers)).ir, IndexError, f"{item.type} has no such dimension"
    )
    for axis, other in enumerate(answers[1:], start=1):
        answer = answer.unless(wanted.equals(axis), other)
    return answer.value


def get_linear_id(b: Builder, item: Value, level: str) -> Num:
    first, *rest = _query_all(b, item, "id", level)
    for position, size in zip(rest, get_sizes(b, item, level)[1:], strict=True):
        first = first * size + position
    return first


def get_ids(b: Builder, item: Value, level: str) -> list[Num]:
    return _query_all(b, item, "id", level)


def get_sizes(b: Builder, item: Value, level: str) -> list[Num]:
    return _query_all(b, item, "range", level)


def _register_queries(owner: type[PositionType], level: str, prefix: str) -> None:
    for op in ("id", "range"):
        rules.method(owner, prefix + op)(functools.partial(_query, op, level))

    @rules.method(owner, f"{prefix}linear_id")
    def linear_id(b: Builder, item: Value) -> Value:
        return get_linear_id(b, item, level).value

    @rules.method(owner, f"{prefix}linear_range")
    def linear_range(b: Builder, item: Value) -> Value:
        total = functools.reduce(operator.mul, get_sizes(b, item, level))
        return total.value


_register_queries(ItemType, "global", "get_")
_register_queries(NdItemType, "global", "get_global_")
for _owner in (NdItemType, GroupType):
    _register_queries(_owner, "local", "get_local_")
    _register_queries(_owner, "group", "get_group_")


@rules.method(NdItemType, "get_id", "get_range", "get_linear_id", "get_linear_range")
def refuse_on_nd_item(b: Builder, item: Value, *args: Value) -> Value:
    raise refuse_item(
        b,
        "this is a method of a Range's work items, but an NdRange launches the kernel",
        "use get_global_id and the like, or launch it with kin.Range",
    )


@rules.method(
    ItemType,
    "get_group",
    "get_global_id",
    "get_local_id",
    "get_global_range",
    "get_local_range",
    "get_global_linear_id",
    "get_local_linear_id",
)
def refuse_on_item(b: Builder, item: Value, *args: Value) -> Value:
    raise refuse_item(
        b,
        "this is a method of an NdRange's work items, but a Range launches the kernel",
        "use get_id and the like, or launch it with kin.NdRange",
    )


@rules.method(NdItemType, "get_group")
def get_group(b: Builder, item: Value) -> Value:
    assert isinstance(item.type, NdItemType)
    return Value(GroupType(item.type.ndim), item.parts)


@rules.attribute(GroupType, "leader")
def is_leader(b: Builder, group: Value) -> Value:
    return get_linear_id(b, group, "local").equals(0).value


@rules.attribute(PositionType, "dimensions")
def dimensions(b: Builder, item: Value) -> Value:
    assert isinstance(item.type, PositionType)
    return b.freeze(item.type.ndim)
