"""Atomics and fences."""

import enum
from typing import TYPE_CHECKING, SupportsFloat, TypeVar

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import NONE, Value, make_constant
from kin.kernels.items import refuse_call
from kin.rules.arrays.arrays import ArrayValue
from kin.rules.arrays.assignment import as_element
from kin.rules.arrays.indexing import get_position, names_element
from kin.rules.scalars.num import Num

_E = TypeVar("_E", bound=enum.Enum)


class MemoryOrder(enum.IntEnum):
    RELAXED = 0
    ACQUIRE = 1
    RELEASE = 3
    ACQ_REL = 4
    SEQ_CST = 5


class MemoryScope(enum.IntEnum):
    WORK_ITEM = 0
    SUB_GROUP = 1
    WORK_GROUP = 2
    DEVICE = 3
    SYSTEM = 4


class AddressSpace(enum.IntEnum):
    """An array knows its own, so `AtomicRef` only accepts one of these."""

    PRIVATE = 0
    GLOBAL = 1
    CONSTANT = 2
    LOCAL = 3
    GENERIC = 4


@rules.frozen(MemoryOrder)
@rules.frozen(MemoryScope)
@rules.frozen(AddressSpace)
def _keep_member(b: Builder, member: enum.Enum) -> Value:
    """Any other `IntEnum` becomes a number."""
    return make_constant(member)


class AtomicRef:
    """`AtomicRef(array, index)` is atomic access to one element of 32 or 64 bits."""

    def __init__(
        self,
        ref: object,
        index: int | tuple[int, ...],
        memory_order: MemoryOrder = MemoryOrder.RELAXED,
        memory_scope: MemoryScope = MemoryScope.DEVICE,
        address_space: AddressSpace | None = None,
    ) -> None:
        refuse_call("AtomicRef")

    if TYPE_CHECKING:
        # Those that change the element give its old value.
        def load(self) -> float: ...
        def store(self, val: SupportsFloat) -> None: ...
        def exchange(self, val: SupportsFloat) -> float: ...
        def fetch_add(self, val: SupportsFloat) -> float: ...
        def fetch_sub(self, val: SupportsFloat) -> float: ...
        def fetch_min(self, val: SupportsFloat) -> float: ...
        def fetch_max(self, val: SupportsFloat) -> float: ...
        def fetch_and(self, val: SupportsFloat) -> int: ...
        def fetch_or(self, val: SupportsFloat) -> int: ...
        def fetch_xor(self, val: SupportsFloat) -> int: ...
        def compare_exchange(
            self, expected: object, desired: SupportsFloat, expected_idx: int = 0
        ) -> bool: ...


def atomic_fence(memory_order: MemoryOrder, memory_scope: MemoryScope) -> None:
    """Orders this work item's accesses to memory."""
    refuse_call("atomic_fence")


def read_enum(b: Builder, given: Value | None, default: _E) -> _E:
    if given is None or given.type == types.none:
        return default
    if not isinstance(given.constant, type(default)):
        raise b.error(f"expected a kin.{type(default).__name__}, not {given.type}")
    return given.constant


def name_scope(scope: MemoryScope) -> str:
    return "group" if scope <= MemoryScope.WORK_GROUP else scope.name.lower()


class _ReferenceType(types.Type):
    """An array, and a position in it."""

    def __init__(
        self, array: types.Array, order: MemoryOrder, scope: MemoryScope
    ) -> None:
        self.array, self.order, self.scope = array, order, scope
        self.name = f"AtomicRef({array}, {order.name}, {scope.name})"
        self.ir_types = (array.ir, *["index"] * array.ndim)


@rules.function(AtomicRef)
def make_reference(
    b: Builder,
    ref: Value,
    index: Value,
    memory_order: Value | None = None,
    memory_scope: Value | None = None,
    address_space: Value | None = None,
) -> Value:
    if not isinstance(ref.type, types.Array) or not names_element(
        ArrayValue(b, ref), index
    ):
        raise b.error("AtomicRef takes an array, and an integer for each of its axes")
    dtype = ref.type.dtype
    if dtype.numpy.kind not in "iuf" or dtype.bitwidth < 32:
        raise b.error(f"atomics need integers or floats of 32 or 64 bits, not {dtype}")
    read_enum(b, address_space, AddressSpace.GENERIC)
    order = read_enum(b, memory_order, MemoryOrder.RELAXED)
    scope = read_enum(b, memory_scope, MemoryScope.DEVICE)
    parts = (ref.ir, *get_position(ArrayValue(b, ref), index))
    return Value(_ReferenceType(ref.type, order, scope), parts)


class _Reference:
    def __init__(self, b: Builder, value: Value) -> None:
        assert isinstance(value.type, _ReferenceType)
        self.b, self.type = b, value.type
        self.array = ArrayValue(b, Value(self.type.array, value.parts[:1]))
        self.dtype = self.type.array.dtype
        self._place = f"{value.parts[0]}[{', '.join(value.parts[1:])}]"

    def operand(self, value: Value) -> Num:
        return Num(self.b, as_element(self.array, value))

    def format_op(self, op: str, *values: Num, lacks: MemoryOrder | None = None) -> str:
        """A load or a store `lacks` the half of its order that means nothing for it."""
        order = self.type.order
        if order is lacks:
            order = MemoryOrder.RELAXED
        elif order is MemoryOrder.ACQ_REL and lacks is not None:
            is_load = lacks is MemoryOrder.RELEASE
            order = MemoryOrder.ACQUIRE if is_load else MemoryOrder.RELEASE
        if values and self.type.array.readonly:
            raise self.b.error("cannot change a read-only array")
        operands = ", ".join([*(value.ir for value in values), self._place])
        return (
            f"kin.atomic_{op} {operands} order({order.name.lower()})"
            f" scope({name_scope(self.type.scope)}) : {self.type.array.ir}"
        )


def _register_update(method: str, combiner: str) -> None:
    @rules.method(_ReferenceType, method)
    def update(b: Builder, target: Value, val: Value) -> Value:
        reference = _Reference(b, target)
        kind, operand = reference.dtype.numpy.kind, reference.operand(val)
        if kind == "f" and combiner in ("and", "or", "xor"):
            raise b.error(f"{method} needs integers, not {reference.dtype}")
        sign = "u" if kind == "u" and combiner in ("min", "max") else ""
        operand = -operand if method == "fetch_sub" else operand
        return b.value(
            reference.dtype, reference.format_op(f"rmw {sign}{combiner}", operand)
        )


for _combiner in ("add", "min", "max", "and", "or", "xor"):
    _register_update(f"fetch_{_combiner}", _combiner)
_register_update("fetch_sub", "add")
_register_update("exchange", "exchange")


@rules.method(_ReferenceType, "load")
def load(b: Builder, target: Value) -> Value:
    reference = _Reference(b, target)
    return b.value(
        reference.dtype, reference.format_op("load", lacks=MemoryOrder.RELEASE)
    )


@rules.method(_ReferenceType, "store")
def store(b: Builder, target: Value, val: Value) -> Value:
    reference = _Reference(b, target)
    b.emit(
        reference.format_op("store", reference.operand(val), lacks=MemoryOrder.ACQUIRE)
    )
    return NONE


def compare_and_swap(
    b: Builder, target: Value, expected: Value, desired: Value
) -> Value:
    """The old value."""
    reference = _Reference(b, target)
    operands = map(reference.operand, (expected, desired))
    return b.value(reference.dtype, reference.format_op("cas", *operands))


@rules.method(_ReferenceType, "compare_exchange")
def compare_exchange(
    b: Builder,
    target: Value,
    expected: Value,
    desired: Value,
    expected_idx: Value | None = None,
) -> Value:
    """Whether it stored. If `expected` is an array, its element gets the old value."""
    reference, holder = _Reference(b, target), None
    if isinstance(expected.type, types.Array):
        holder, index = ArrayValue(b, expected), expected_idx or b.freeze(0)
        if holder.type.readonly or not names_element(holder, index):
            raise b.error("expected_idx must name one element of a writable array")
        position = get_position(holder, index)
        expected = holder.load(position)
    wanted = reference.operand(expected)
    old = Num(b, compare_and_swap(b, target, wanted.value, desired))
    if holder is not None:
        holder.store(old.value, position)
    bits = types.from_dtype(f"int{reference.dtype.bitwidth}")
    return old.reinterpret(bits).equals(wanted.reinterpret(bits)).value


@rules.function(atomic_fence)
def fence(b: Builder, memory_order: Value, memory_scope: Value) -> Value:
    order = read_enum(b, memory_order, MemoryOrder.ACQ_REL).name.lower()
    scope = name_scope(read_enum(b, memory_scope, MemoryScope.DEVICE))
    b.emit(f"kin.fence order({order}) scope({scope})")
    return NONE
