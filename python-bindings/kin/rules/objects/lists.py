"""Making lists, and their items one by one. The library builds the rest on these.

The type of a list's items is that of all that its function puts in it. Where one does
not fit, the list's site gets a wider type, and the function is emitted again:

    found = []                  # First a list(unknown), and then a list(float64).
    found.append(0.5)
"""

import operator
from collections.abc import Hashable
from dataclasses import replace

from kin import typed, types
from kin.frontend.calls.instances import FunctionBuilder
from kin.frontend.definitions import rules, signatures
from kin.frontend.definitions.effects import ChangesList
from kin.frontend.ir import casts, lists, memory, origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.lists import Storage
from kin.frontend.ir.type_info import TypeInfo, join_values
from kin.frontend.ir.values import (
    NONE,
    Iteration,
    Transient,
    Value,
    make_list,
    make_strong,
    reachable_types,
)
from kin.mlir import hardware
from kin.rules.scalars.python_numbers import adapt, narrow
from kin.types.containers import unify, unknown

_STATE_TYPE = "put an item in it, or make it with kin.typed.List.empty_list(type)"


def is_list(value: Value) -> bool:
    return isinstance(value.type, types.List)


def _get_storage(b: Builder, value: Value) -> Storage:
    assert isinstance(value.type, types.List)
    return Storage(b, value.type, value.ir)


def _describe_item(type: types.Type) -> TypeInfo:
    """Booleans add as Python's do."""
    origin = origins.PYTHON if type is types.boolean else origins.EITHER
    return TypeInfo(type, has_owners=True, origin=origin)


def _allocate(b: Builder, type: types.List) -> Value:
    if b.options.kernel or hardware.lookup(b.options.hardware).backend != "host":
        raise b.unsupported(
            "a list in a kernel or on a device", "use a tuple, or an array"
        )
    for each in reachable_types(type):
        if isinstance(each, Transient | types.Buffer):
            raise b.unsupported(f"a list of {each}")
    made = make_list(type, lists.allocate(b, type))
    b.region.held += memory.owners([made])
    return made


def _allocate_at(b: Builder, site: Hashable, item: types.Type) -> Value:
    known = b.lists.items
    known[site] = unify(known.get(site, unknown), item) or item
    return _allocate(b, types.List(known[site], sites=[site]))


@rules.primitive
def new_list(b: Builder, name: Value) -> Value:
    """The library's lists are all at the user's line, so `name` tells them apart."""
    return _allocate_at(b, (b.location, name.constant or name.type), unknown)


@rules.primitive
def new_like(b: Builder, like: Value) -> Value:
    return _allocate(b, _get_storage(b, like).type)


@rules.function(typed.List.empty_list)
def _empty_list(b: Builder, item_type: Value, allocated: Value | None = None) -> Value:
    if not isinstance(item_type.constant, types.Type):
        raise b.error(f"empty_list takes a type of Kin's, not {item_type.type}")
    return _allocate(b, types.List(item_type.constant))


@rules.function(list, typed.List)
def _from_tuple(b: Builder, iterable: Value | None = None) -> Value | None:
    if iterable and not isinstance(iterable.type, types.Tuple):
        return None
    items = [make_strong(narrow(b, x)) for x in iterable.items] if iterable else []
    info = join_values(items) if items else TypeInfo(unknown)
    if info is None:
        kinds = " and ".join(map(str, dict.fromkeys(x.type for x in items)))
        raise b.error(
            f"a list's items have one type, but these are {kinds}", "use a tuple"
        )
    made = _allocate_at(b, b.location, info.type)
    for item in items:
        append(b, made, item)
    return made


def _convert(b: Builder, target: Value, item: Value) -> list[str] | None:
    """Its fields, with references of their own; or None if the list must widen."""
    type, item = _get_storage(b, target).type, make_strong(narrow(b, item))
    wider = unify(type.dtype, item.type)
    if wider not in (None, type.dtype):
        if casts.widen_list(b.lists, type, item.type):
            return None
        # The caller that has made it is emitted again, with another instance of this.
        callers = b.table.stack[::-1] if isinstance(b, FunctionBuilder) else []
        if any(casts.widen_list(each.lists, type, item.type) for each in callers):
            raise b.error(f"cannot put {item.type} in a {type}")
    if type.dtype == unknown:
        raise b.error("cannot tell the type of this list's items", _STATE_TYPE)
    if not signatures.converts(item.type, type.dtype) or (
        wider is None and type.sites and item.origin != origins.LITERAL
    ):
        raise b.error(
            f"cannot put {item.type} in a {type}",
            "a list's items have one type, which is fixed once its maker has returned",
        )
    if isinstance(item.type, types.Scalar) and isinstance(type.dtype, types.Scalar):
        item = adapt(b, item, type.dtype)
    return _describe_item(type.dtype).pass_owned(b, item, is_last_use=False)


def _load(b: Builder, source: Value, position: str) -> Value:
    storage = _get_storage(b, source)
    if storage.type.dtype == unknown:
        if storage.type.sites:
            raise b.error("cannot tell the type of this list's items", _STATE_TYPE)
        # Its caller has put nothing in it, so no run gets here.
        return replace(b.literal(0, types.int64), constant=None)
    item = _describe_item(storage.type.dtype).receive_owned(
        b, iter(storage.load(position))
    )
    for owner in memory.owners([item]):
        memory.retain(b, owner)
    return item


def _check(b: Builder, storage: Storage, position: str) -> str:
    inside = b.op(f"arith.cmpi ult, {position}, {storage.length()} : index")
    b.require(inside, IndexError, "list index out of range")
    return position


def _locate(b: Builder, storage: Storage, index: Value) -> str:
    """A negative index counts from the end."""
    position = b.to_index(index)
    if index.type in types.signed_domain:
        wrapped = b.op(f"arith.addi {position}, {storage.length()} : index")
        is_negative = b.op(f"arith.cmpi slt, {position}, {b.index(0)} : index")
        position = b.op(f"arith.select {is_negative}, {wrapped}, {position} : index")
    return _check(b, storage, position) if b.options.boundscheck else position


def _names_item(target: Value, index: Value) -> bool:
    return is_list(target) and isinstance(index.type, types.Integer | types.Boolean)


@rules.function(len)
def _len(b: Builder, value: Value) -> Value | None:
    return b.from_index(_get_storage(b, value).length()) if is_list(value) else None


@rules.function(operator.getitem)
def _getitem(b: Builder, source: Value, index: Value) -> Value | None:
    if not _names_item(source, index):
        return None
    return _load(b, source, _locate(b, _get_storage(b, source), index))


@rules.function(operator.setitem)
def _setitem(b: Builder, target: Value, index: Value, item: Value) -> Value | None:
    if not _names_item(target, index):
        return None
    storage = _get_storage(b, target)
    if (fields := _convert(b, target, item)) is not None:
        position = _locate(b, storage, index)
        storage.release_item(position)
        storage.store(position, fields)
    return NONE


@rules.iteration(types.List)
def _iterate(b: Builder, source: Value) -> Iteration:
    storage = _get_storage(b, source)
    return Iteration(
        storage.length(),
        lambda i: _load(b, source, _check(b, storage, i)),
        storage.length,
    )


def _resize(b: Builder, storage: Storage, length: str) -> None:
    b.effects.add(ChangesList(storage.type))
    storage.reserve(length)
    storage.set_length(length)


@rules.method(types.List, "append")
def append(b: Builder, target: Value, item: Value) -> Value:
    storage = _get_storage(b, target)
    if (fields := _convert(b, target, item)) is not None:
        length = storage.length()
        _resize(b, storage, b.op(f"arith.addi {length}, {b.index(1)} : index"))
        storage.store(length, fields)
    return NONE


# These count no references, and check no position.


@rules.primitive
def resize(b: Builder, target: Value, length: Value) -> Value:
    _resize(b, _get_storage(b, target), b.to_index(length))
    return NONE


@rules.primitive
def move(b: Builder, target: Value, to: Value, source: Value, at: Value) -> Value:
    storage = _get_storage(b, target)
    b.effects.add(ChangesList(storage.type))
    storage.store(b.to_index(to), _get_storage(b, source).load(b.to_index(at)))
    return NONE


@rules.primitive
def drop(b: Builder, target: Value, at: Value) -> Value:
    _get_storage(b, target).release_item(b.to_index(at))
    return NONE


@rules.primitive
def as_array(b: Builder, source: Value) -> Value:
    """A view of a list of numbers, which lasts until that changes; or else None."""
    storage = _get_storage(b, source)
    if not isinstance(storage.type.dtype, types.Scalar):
        return NONE
    (name, ir), type = storage.items(), types.Array(storage.type.dtype, 1, "C")
    part = f"memref<?x{type.dtype.ir}, strided<[1]>>"
    view = b.op(f"memref.subview {name}[0] [{storage.length()}] [1] : {ir} to {part}")
    return b.value(type, f"memref.cast {view} : {part} to {type.ir}")


@rules.primitive
def is_untyped(b: Builder, source: Value) -> Value:
    """Whether nothing is ever put in it, as far as is known."""
    return b.freeze(_get_storage(b, source).type.dtype == unknown)
