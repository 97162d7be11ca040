"""The module that calls one function from Python, with one set of types."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from kin import types
from kin.compilation import placement
from kin.compilation.arguments import change_arrays
from kin.compilation.compiled import Unit
from kin.compilation.entry import EntryBuilder
from kin.frontend.calls import routines
from kin.frontend.definitions.frozen import Frozen
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir import forms, memory
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.ir.values import leaf_types, leaves, make_tuple, reachable_types
from kin.frontend.program import FunctionOptions, Program
from kin.frontend.syntax import source
from kin.frontend.syntax.closures import Inner
from kin.mlir import hardware


class CallKey(NamedTuple):
    """What an entry is compiled for."""

    parameters: tuple[TypeInfo, ...]
    return_type: types.Type | None = None

    @staticmethod
    def of(signature: types.Signature) -> CallKey:
        return CallKey(tuple(map(TypeInfo, signature.args)), signature.return_type)

    @property
    def args(self) -> tuple[types.Type, ...]:
        return tuple(info.type for info in self.parameters)


def _place(result: TypeInfo | None, call: CallKey) -> TypeInfo | None:
    """Its arrays are on the device if any argument's is."""
    leaves = (leaf for each in call.args for leaf in leaf_types(each))
    space = next(
        (x.space for x in leaves if isinstance(x, types.Array) and x.space), ""
    )
    return result and result.with_type(change_arrays(result.type, space=space))


def _needs_record(b: EntryBuilder, call: CallKey, result: types.Type) -> bool:
    """Whether the result is more than numbers, and arrays whose owners are known."""
    try:
        # An array in a list must be on the host, but any other may be on a device.
        if not isinstance(result, types.CPointer):
            forms.describe(change_arrays(result, space=""))
        for each in call.args:
            list(map(forms.describe_argument, leaf_types(each)))
    except TypeError as problem:
        raise b.error(f"Python cannot call this function: {problem}") from None
    if any(
        isinstance(getattr(x, "value", None), Inner) for x in reachable_types(result)
    ):
        raise b.unsupported("returning an inner function to Python", "call it here")
    has_lists = any(map(memory.has_lists, call.args))
    return not _is_plain(result) or (has_lists and memory.has_arrays(result))


def _is_plain(type: types.Type) -> bool:
    if isinstance(type, types.Tuple):
        return all(map(_is_plain, type))
    return not isinstance(type, types.List | types.Optional | types.Choice)


def build_entry(
    callee: object,
    routine: Routine,
    call: CallKey,
    frozen: Frozen,
    *,
    explain: bool = False,
) -> Unit:
    node = hardware.lookup(placement.choose_hardware(routine))
    if not node.driver:
        placement.refuse_device_arrays(routine, call.args)
    program = Program(FunctionOptions(hardware=node.name, explain=explain), frozen)
    infos = call.parameters
    inside = tuple(each.with_type(change_arrays(each.type, space="")) for each in infos)
    found = program.function(callee, routine, inside, call.return_type)

    b = EntryBuilder(program, "@__call", infos, source.locate(routine.function))
    if node.can_run_entry:
        result = routines.emit_call(b, found, b.arguments, found.call_op)
    else:
        # Only the host's side of the call has the arrays' memory spaces.
        placed = replace(found, parameters=infos, returns=_place(found.returns, call))
        result = routines.emit_call(b, placed, b.arguments, "kin.dispatch", node.name)
        # A new array is copied to the device's own memory, which counts no references.
        if placed.returns != found.returns:
            memory.release(b)
    host = node.name if node.can_run_entry else "native"
    name = f"'{routine.function.__name__}'"
    if not _needs_record(b, call, result.type):
        return b.add_entry(name, host, result)
    fields = [leaf for leaf in leaves(result) if leaf.parts]
    if any(isinstance(each.type, types.Array | types.List) for each in fields):
        record = forms.write_record(b, result, is_owned=True)
    else:
        record = make_tuple(fields)
    return b.add_entry(name, host, record)._replace(recorded=result.type)
