"""The module that calls one function from Python, with one set of types."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from kin import errors, types
from kin.compilation.compiled import Unit
from kin.errors import Note
from kin.frontend.calls import routines
from kin.frontend.calls.instances import FunctionBuilder, Instance
from kin.frontend.definitions.frozen import Frozen
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.ir.values import leaf_types
from kin.frontend.program import FunctionOptions, Program
from kin.frontend.syntax import source
from kin.mlir import hardware

if TYPE_CHECKING:
    from kin._kin import _Results

_ENTRY = "__call"


class Call(NamedTuple):
    """What an entry is compiled for."""

    parameters: tuple[TypeInfo, ...]
    return_type: types.Type | None = None

    @staticmethod
    def of(signature: types.Signature) -> Call:
        return Call(tuple(map(TypeInfo, signature.args)), signature.return_type)

    @property
    def args(self) -> tuple[types.Type, ...]:
        return tuple(info.type for info in self.parameters)


def _name_dtype(type: types.Type) -> str:
    return (type.dtype if isinstance(type, types.Array) else type).name


def list_dtypes(arguments: Sequence[types.Type]) -> list[str]:
    """The dtype of each of the entry's parameters."""
    leaves = (leaf for type in arguments for leaf in leaf_types(type))
    return [_name_dtype(leaf) for leaf in leaves if leaf.ir_types]


def nest_dtypes(result: types.Type) -> _Results:
    if isinstance(result, types.Tuple):
        return tuple.__new__(result.python_class, map(nest_dtypes, result))
    if isinstance(result, types.Constant):
        return [result.value]
    return None if result == types.none else _name_dtype(result)


def change_arrays(type: types.Type, **changes: object) -> types.Type:
    if isinstance(type, types.Tuple):
        return types.Tuple([change_arrays(t, **changes) for t in type], type.classes)
    return type.copy(**changes) if isinstance(type, types.Array) else type


def _check_spaces(name: str, arguments: Sequence[types.Type]) -> None:
    for number, type in enumerate(arguments, start=1):
        if change_arrays(type, space="") != type:
            raise errors.ArgumentError(
                f"argument {number} of '{name}' is on a device, not on the host",
                notes=[Note("use kin.to_host, or pass the array to a kernel or ufunc")],
            )


def build_entry(
    callee: object,
    routine: Routine,
    call: Call,
    frozen: Frozen,
    *,
    explain: bool = False,
) -> tuple[Unit, types.Type]:
    """The module, and the type that it returns."""
    node = hardware.lookup(routine.hardware or "native")
    if node.name == "generic":
        node = hardware.lookup("native")
    host = node if node.can_run_entry else hardware.lookup("native")
    if not node.driver:
        _check_spaces(routine.function.__name__, call.args)

    program = Program(FunctionOptions(hardware=node.name, explain=explain), frozen)
    infos = call.parameters
    inside = tuple(each.with_type(change_arrays(each.type, space="")) for each in infos)
    found = program.function(callee, routine, inside, call.return_type)

    instance = Instance(f"@{_ENTRY}", infos, source.locate(routine.function), False)
    b = FunctionBuilder(
        program.table, instance, program.options._replace(hardware=host.name)
    )
    if host.name == node.name:
        result = routines.emit_call(b, found, b.arguments, found.call_op)
    else:
        placed = replace(found, parameters=infos)
        result = routines.emit_call(b, placed, b.arguments, "kin.dispatch", node.name)
    # The runtime hands the caller the blocks that the results are in.
    b.region.held.clear()
    instance.returns = TypeInfo(result.type)
    program.add(b.finish(f"func.func {instance.symbol}", result))
    return Unit(program, _ENTRY, host.name), result.type
