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
from kin.frontend.ir import memory
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.ir.values import leaf_types
from kin.frontend.program import FunctionOptions, Program
from kin.frontend.syntax import source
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
    return b.add_entry(f"'{routine.function.__name__}'", host, result)
