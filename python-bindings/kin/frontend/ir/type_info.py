"""The lattice of type inference, and how values cross the edge of a region.

A phi, a parameter or a result has many values, and its `TypeInfo` is what holds for all
of them. It is the join of theirs:

    x = 1                   # Python's int64
    if c:
        x = a[0]            # NumPy's float32
    return x                # A float64 that may be either's

An array on the heap crosses together with its owner (see `memory`). It is passed
borrowed to a callee, and owned to a phi or a caller, which must then release it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from kin import types
from kin.errors import Location
from kin.frontend.ir import casts, lists, memory, origins, records
from kin.frontend.ir.origins import Origin
from kin.frontend.ir.values import (
    RangeType,
    Transient,
    Value,
    are_numbers,
    assemble,
    leaf_types,
    leaves,
    make_optional,
    make_tuple,
    promote,
)
from kin.frontend.ir.writer import Writer
from kin.types import containers


class TypeInfo(NamedTuple):
    """The defaults are what a signature implies."""

    type: types.Type
    #: Whether each array is followed by its owner.
    has_owners: bool = False
    origin: Origin = origins.EITHER
    wrapped_at: Location | None = None
    #: For each item of a tuple or an optional value; empty if all have the defaults.
    items: tuple[TypeInfo, ...] = ()
    allocation_sites: frozenset[Location] = frozenset()

    @staticmethod
    def of(value: Value) -> TypeInfo:
        if isinstance(value.type, types.Tuple):
            return _of_items(value.type.classes, map(TypeInfo.of, value.items))
        if isinstance(value.type, types.Optional):
            return _make_optional(TypeInfo.of(value.items[1]))
        if isinstance(value.type, types.List):
            return TypeInfo(value.type)
        if not isinstance(value.type, types.Scalar):
            sites = value.allocation_sites
            return TypeInfo(value.type, bool(value.owner), allocation_sites=sites)
        # A literal that has been converted is no longer one.
        is_stale = value.origin == origins.LITERAL and value.type is not types.int64
        origin = origins.PYTHON if is_stale else value.origin
        return TypeInfo(value.type, False, origin, value.wrapped_at)

    @staticmethod
    def of_object(type: types.Type, given: object) -> TypeInfo:
        """For an argument of `type` that Python passes."""
        if isinstance(type, types.Tuple) and isinstance(given, tuple):
            return _of_items(type.classes, map(TypeInfo.of_object, type, given))
        if isinstance(type, types.Scalar) and not isinstance(given, types.Type):
            return TypeInfo(type, origin=origins.of_object(given))
        return TypeInfo(type)

    def as_parameter(self) -> TypeInfo:
        """Drops the facts that are not worth another instance of a callee."""
        origin = origins.PYTHON if self.origin == origins.LITERAL else self.origin
        items = tuple(item.as_parameter() for item in self.items)
        return TypeInfo(self.type, False, origin, None, items)

    def with_type(self, type: types.Type) -> TypeInfo:
        """For the same values, with their arrays described in another way."""
        if self.items and isinstance(type, types.Tuple):
            items = map(TypeInfo.with_type, self._list_items(), type)
            return _of_items(type.classes, items)
        return self._replace(type=type)

    def _list_items(self) -> list[TypeInfo]:
        type = self.type
        held = (
            type if isinstance(type, types.Tuple) else [containers.strip_optional(type)]
        )
        items = self.items or map(TypeInfo, held)
        return [item._replace(has_owners=self.has_owners) for item in items]

    def _strip_optional(self) -> TypeInfo:
        return self._list_items()[0] if isinstance(self.type, types.Optional) else self

    def _widen(self, type: types.Type) -> Origin:
        if not (isinstance(self.type, types.Scalar) and isinstance(type, types.Scalar)):
            return self.origin
        return origins.widen(self.origin, self.type.numpy, type.numpy)

    def join(self, other: TypeInfo) -> TypeInfo | None:
        """The least that covers the values of both, if their types can meet."""
        if self == other:
            return self
        first, second = self.type, other.type
        if any(isinstance(x, types.Optional | types.NoneType) for x in (first, second)):
            held = [x._strip_optional() for x in (self, other) if x.type != types.none]
            joined = held[0].join(held[-1]) if held else None
            return _make_optional(joined) if joined else None if held else self
        if isinstance(first, types.Tuple) and isinstance(second, types.Tuple):
            items = list(map(TypeInfo.join, self._list_items(), other._list_items()))
            if first.count != second.count or None in items:
                return None
            return _of_items(first.classes | second.classes, filter(None, items))
        type = containers.unify(first, second)
        if type is None and first in types.integers and second in types.integers:
            type = _choose_sign(self, other)
        if type is None:
            return None
        wraps = [each.wrapped_at for each in (self, other) if each.type == type]
        return TypeInfo(
            type,
            self.has_owners or other.has_owners,
            origins.join(self._widen(type), other._widen(type)),
            next(filter(None, wraps), None),
            allocation_sites=self.allocation_sites | other.allocation_sites,
        )

    @property
    def ir_types(self) -> list[str]:
        found: list[str] = []
        for leaf in leaf_types(self.type):
            found += leaf.ir_types
            if self.has_owners and isinstance(leaf, types.Array):
                found.append(records.BLOCK)
        return found

    def placeholder(self, w: Writer) -> Value:
        """A value that nothing will read."""
        parts: list[str] = []
        for leaf in leaf_types(self.type):
            if isinstance(leaf, types.Scalar):
                parts.append(w.literal(0, leaf).ir)
            elif isinstance(leaf, types.List):
                parts.append(lists.no_list(w))
            elif isinstance(leaf, types.Choice):
                parts.append(w.literal(0, types.int64).ir)
            else:
                parts += (w.constant(f"ub.poison : {ir}") for ir in leaf.ir_types)
        return self._replace(has_owners=False).receive(iter(parts))

    def convert(self, w: Writer, value: Value) -> Value:
        """`value`, with this type and no more facts than this has."""
        source, type = value.type, self.type
        if isinstance(type, types.Optional):
            held = self._strip_optional()
            if isinstance(source, types.Optional):
                return make_optional(value.items[0], held.convert(w, value.items[1]))
            if source == types.none:
                return make_optional(w.boolean(False), held.placeholder(w))
            return make_optional(w.boolean(True), held.convert(w, value))
        if isinstance(source, types.Optional):
            return self.convert(w, casts.unwrap(w, value))
        if isinstance(source, types.Tuple) and isinstance(type, types.Tuple):
            if source.count == type.count:
                pairs = zip(self._list_items(), value.items, strict=True)
                return make_tuple([s.convert(w, v) for s, v in pairs], type.classes)
        elif isinstance(source, RangeType):
            value = replace(
                value, items=tuple(casts.to_int64(w, x) for x in value.items)
            )
        elif type is types.int64 and value.is_python_uint64:
            value = casts.to_int64(w, value)
        value = casts.cast(w, value, type)
        if not isinstance(type, types.Scalar):
            return value
        return replace(value, origin=self.origin, wrapped_at=self.wrapped_at)

    def pass_borrowed(self, w: Writer, value: Value) -> list[str]:
        """The operands that pass `value` with no reference of their own."""
        return self._pack(w, value, [])

    def pass_owned(self, w: Writer, value: Value, *, is_last_use: bool) -> list[str]:
        """The operands that pass `value` with a reference to each of its blocks."""
        blocks: list[str] = []
        operands = self._pack(w, value, blocks)
        for block in blocks:
            if is_last_use and block in w.region.held:
                w.region.held.remove(block)
            else:
                memory.retain(w, block)
        return operands

    def _pack(self, w: Writer, value: Value, blocks: list[str]) -> list[str]:
        for type in leaf_types(value.type):
            if isinstance(type, Transient) and not type.ir_types:
                raise w.unsupported(
                    f"passing a {type} to a function, or out of a branch or a loop,",
                    "pass the numbers that it is made from",
                )
        operands: list[str] = []
        for leaf in leaves(self.convert(w, value)):
            operands += leaf.parts
            if self.has_owners and isinstance(leaf.type, types.Array):
                operands.append(leaf.owner or memory.no_owner(w))
            if leaf.owner and (self.has_owners or isinstance(leaf.type, types.List)):
                blocks.append(leaf.owner)
        return operands

    def receive(self, names: Iterator[str]) -> Value:
        """The value that `pass_borrowed` passed."""
        type = self.type
        if isinstance(type, types.Tuple):
            items = [item.receive(names) for item in self._list_items()]
            return make_tuple(items, type.classes)
        if isinstance(type, types.Optional):
            is_present = Value(types.boolean, (next(names),), origin=origins.PYTHON)
            return make_optional(is_present, self._strip_optional().receive(names))
        if isinstance(type, types.Scalar):
            return Value(
                type, (next(names),), origin=self.origin, wrapped_at=self.wrapped_at
            )
        value = assemble(type, names)
        if not isinstance(type, types.Array):
            return value
        owner = next(names) if self.has_owners else None
        return replace(value, owner=owner, allocation_sites=self.allocation_sites)

    def receive_owned(self, w: Writer, names: Iterator[str]) -> Value:
        """The value that `pass_owned` passed. The region takes its references."""
        value = self.receive(names)
        w.region.held += memory.owners([value])
        return value


def _of_items(classes: frozenset[type], infos: Iterable[TypeInfo]) -> TypeInfo:
    items = list(infos)
    return TypeInfo(
        types.Tuple([item.type for item in items], classes),
        any(item.has_owners for item in items),
        items=tuple(item._replace(has_owners=False) for item in items),
    )


def _make_optional(held: TypeInfo) -> TypeInfo:
    items = (held._replace(has_owners=False),)
    return TypeInfo(types.Optional(held.type), held.has_owners, items=items)


def _choose_sign(first: TypeInfo, second: TypeInfo) -> types.Type | None:
    """For a uint64 and a signed integer, whose promotion would lose digits."""
    unsigned, signed = (
        (first, second) if first.type is types.uint64 else (second, first)
    )
    if signed.origin == origins.LITERAL:
        return types.uint64
    return types.int64 if origins.is_python(unsigned.origin) else None


def advise_on(first: types.Type, second: types.Type, otherwise: str) -> str:
    """How to give two types that do not meet a common one."""
    if first in types.integers and second in types.integers:
        return "no integer type holds both; convert one with np.uint64() or np.int64()"
    if isinstance(first, types.Array) and isinstance(second, types.Array):
        return "give both one rank and one dtype, as with dtype= or astype"
    if {
        isinstance(x, types.Array)
        for x in (first, second)
        if isinstance(x, types.Array | types.Scalar)
    } == {False, True}:
        return "make the number an array, as with np.zeros or np.full"
    if isinstance(first, types.Constant) and isinstance(second, types.Constant):
        return "such an object must be known when compiling; use each in its own branch"
    return otherwise


def join_values(values: Sequence[Value]) -> TypeInfo | None:
    """For an expression that may have any of `values`. Constants adapt to the rest."""
    adapts = are_numbers(*values) and any(
        not (value.weak or value.is_python_uint64) for value in values
    )
    constants = [value for value in values if adapts and value.weak]
    first, *rest = dict.fromkeys(
        TypeInfo.of(v) for v in values if not (adapts and v.weak)
    )
    found: TypeInfo | None = first
    for info in rest:
        found = found and found.join(info)
    for value in constants:
        if found:
            type = promote(Value(found.type), value)
            found = found.join(TypeInfo.of(value)._replace(type=type))
    return found


def flatten(infos: Iterable[TypeInfo]) -> list[str]:
    return [ir for info in infos for ir in info.ir_types]


def exit_region(
    w: Writer, infos: Iterable[TypeInfo], values: Iterable[Value]
) -> list[str]:
    """Releases the region's references, and returns its terminator's operands."""
    operands: list[str] = []
    for info, value in zip(infos, values, strict=True):
        operands += info.pass_owned(w, value, is_last_use=True)
    memory.release(w)
    return operands
