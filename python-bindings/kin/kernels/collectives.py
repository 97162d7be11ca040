"""What all the work items of a group do together."""

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeVar

from kin import errors, types
from kin.frontend.calls.instances import FunctionBuilder
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import NONE, Value
from kin.frontend.ir.writer import Region
from kin.kernels.atomics import MemoryScope, name_scope, read_enum
from kin.kernels.items import (
    Group,
    get_linear_id,
    get_sizes,
    has_group,
    refuse_call,
    refuse_item,
)
from kin.rules.scalars.num import Num

_T = TypeVar("_T")
_Operation = Callable[[Any, Any], Any]

_COMBINERS: dict[object, str] = {
    operator.add: "add",
    operator.mul: "mul",
    operator.and_: "and",
    operator.or_: "or",
    operator.xor: "xor",
    min: "min",
    max: "max",
}


def group_barrier(
    group: Group, fence_scope: MemoryScope = MemoryScope.WORK_GROUP
) -> None:
    """Waits for every work item of the group, and shows each what the others wrote."""
    refuse_call("group_barrier")


def reduce_over_group(group: Group, x: _T, op: _Operation = operator.add) -> _T:
    """Combines each item's `x` with min, max, or add, mul, and_, or_ or xor."""
    refuse_call("reduce_over_group")


def inclusive_scan_over_group(group: Group, x: _T, op: _Operation = operator.add) -> _T:
    """Combines the `x` of each item up to this one."""
    refuse_call("inclusive_scan_over_group")


def exclusive_scan_over_group(group: Group, x: _T, op: _Operation = operator.add) -> _T:
    """Combines the `x` of each item before this one."""
    refuse_call("exclusive_scan_over_group")


def group_broadcast(group: Group, x: _T, local_id: int | tuple[int, ...] = 0) -> _T:
    """The `x` of the item with this linear local id, or these local ids."""
    refuse_call("group_broadcast")


def _check_group(b: Builder, group: Value) -> None:
    if not has_group(group):
        raise refuse_item(
            b,
            f"expected a group, not {group.type}",
            "pass item.get_group(), and launch the kernel with kin.NdRange",
        )


@rules.function(group_barrier)
def barrier(b: Builder, group: Value, fence_scope: Value | None = None) -> Value:
    _check_group(b, group)
    scope = name_scope(read_enum(b, fence_scope, MemoryScope.WORK_GROUP))
    b.emit(f"kin.barrier {group.ir} scope({scope}) : {group.type.ir}")
    return NONE


def _as_number(b: Builder, x: Value) -> Num:
    if not isinstance(x.type, types.Integer | types.Float | types.Boolean):
        raise b.error(f"a group shares integers, floats and booleans, not {x.type}")
    return Num(b, x)


def _find_overloaded(b: FunctionBuilder, op: object, x: Value) -> types.Type | None:
    """The type that `op` gives for two like `x`, if an overload takes that call."""
    if not b.overloads(op):
        return None
    before = b.table.overloaded_operations
    with b.inside(Region()):
        result = b.operate(op, x, x)
    return result.type if b.table.overloaded_operations > before else None


def _combine_in_order(
    b: Builder, group: Value, x: Value, op: object, count: Num | None
) -> Value:
    """Combines the first `count` items, or all, and at least one.

    An overload need not be associative, and no op of Kin's would call it.
    """

    def step(position: str, total: Value) -> Value:
        source = b.from_index(position)
        other = broadcast(b, group, x, source)
        if count is None:
            return b.operate(op, total, other)
        is_wanted = Num(b, source) < count
        return b.branch(
            is_wanted.ir, lambda: b.operate(op, total, other), lambda: total
        )

    size = functools.reduce(operator.mul, get_sizes(b, group, "local"))
    return b.accumulate(
        b.index(1), b.to_index(size.value), broadcast(b, group, x), step
    )


def _combine(b: Builder, group: Value, x: Value, op: object, spelling: str) -> Value:
    kind, combiner = _as_number(b, x).kind, _COMBINERS[op]
    if kind == "f" and combiner in ("and", "or", "xor"):
        raise _refuse_combining(b, x)
    if kind == "b" and combiner == "add":
        combiner = "or"
    sign = "u" if kind in "bu" and combiner in ("min", "max") else ""
    operands = f"{x.ir} in {group.ir} : {x.type.ir}, {group.type.ir}"
    return b.value(x.type, f"{spelling} {sign}{combiner} {operands}")


def _refuse_combining(b: Builder, x: Value) -> errors.CompileError:
    return b.error(
        f"a group cannot combine {x.type} in this way",
        "use min, max, or operator's add, mul, or on integers and_, or_ or xor",
    )


def _register_combining(function: Callable[..., object], spelling: str) -> None:
    @rules.function(function)
    def combine(
        b: FunctionBuilder, group: Value, x: Value, op: Value | None = None
    ) -> Value:
        _check_group(b, group)
        _as_number(b, x)
        applied = op.constant if op else operator.add
        if not callable(applied) or applied not in _COMBINERS:
            raise _refuse_combining(b, x)
        x = Value(x.type, x.parts)  # A constant too has its own type here.
        type = _find_overloaded(b, applied, x)
        if type is None:
            return _combine(b, group, x, applied, spelling)
        is_kept = x.type.unify(type) == type
        if not is_kept or _find_overloaded(b, applied, b.cast(x, type)) != type:
            raise b.error(
                f"a group cannot combine {x.type} with an overload that gives {type}",
                "have it return its operands' type",
            )
        x = b.cast(x, type)
        if function is reduce_over_group:
            return _combine_in_order(b, group, x, applied, None)
        own = get_linear_id(b, group, "local")
        if function is inclusive_scan_over_group:
            return _combine_in_order(b, group, x, applied, own + 1)
        # The first item gets the identity, to which no operator is applied.
        identity = Num(b, _combine(b, group, x, applied, spelling))
        total = Num(b, _combine_in_order(b, group, x, applied, own))
        return total.unless(own.equals(0), identity).value


_register_combining(reduce_over_group, "kin.group_reduce")
_register_combining(inclusive_scan_over_group, "kin.group_scan")
_register_combining(exclusive_scan_over_group, "kin.group_scan exclusive")


@rules.function(group_broadcast)
def broadcast(
    b: Builder, group: Value, x: Value, local_id: Value | None = None
) -> Value:
    _check_group(b, group)
    _as_number(b, x)
    sizes, source = get_sizes(b, group, "local"), local_id or b.freeze(0)
    if isinstance(source.type, types.Tuple):
        if len(source.items) != len(sizes):
            raise b.error(f"a local id of {group.type} has {len(sizes)} parts")
        ids = list(source.items)
    else:
        b.to_index(source)
        rest, ids = Num(b, source).to(types.int64), []
        for size in reversed(sizes[1:]):
            ids.insert(0, rest.apply("arith.remui", size).value)
            rest = rest.apply("arith.divui", size)
        ids.insert(0, rest.value)
    place = f"{group.ir}[{', '.join(map(b.to_index, ids))}]"
    return b.value(
        x.type,
        f"kin.group_broadcast {x.ir} from {place} : {x.type.ir}, {group.type.ir}",
    )
