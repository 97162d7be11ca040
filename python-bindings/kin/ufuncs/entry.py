"""The module that runs one loop of a ufunc over arrays."""

from __future__ import annotations

from collections.abc import Sequence

from kin import _kin, types
from kin.frontend.calls.instances import Instance
from kin.frontend.ir.writer import declare_values, list_operands
from kin.ufuncs.promotion import Loop

ENTRY = "__ufunc"


def format_map(
    element: Instance, names: Sequence[str], ir_types: Sequence[str], node: str
) -> str:
    """The operands are the inputs and then the outputs."""
    count = len(element.parameters)
    inputs = list_operands(names[:count], ir_types[:count])
    outputs = list_operands(names[count:], ir_types[count:])
    return f"kin.map {element.symbol} ins({inputs}) outs({outputs}) on {node}"


def _define(head: str, parameters: str, lines: Sequence[str], loc: str) -> str:
    """A line that opens a region, or is between two, has no location."""
    body = (line if line.endswith("{") else f"{line} {loc}" for line in lines)
    opening = f"func.func {head}({parameters}) {{"
    return "\n".join([opening, *body, f"return {loc}", f"}} {loc}"])


def define_map(element: Instance, operands: Sequence[types.Type], node: str) -> str:
    """An entry that only maps. Its operands are arrays of any rank, or scalars."""
    names = [f"%a{number}" for number in range(len(operands))]
    ir_types = [each.ir for each in operands]
    lines = [format_map(element, names, ir_types, node)]
    return _define(f"@{ENTRY}", declare_values(names, ir_types), lines, element.loc)


class _HostLoop:
    """Writes the function that `UfuncLoop.h` describes."""

    def __init__(self, element: Instance, loop: Loop, node: str) -> None:
        self._element, self._loop, self._node = element, loop, node
        self._names = [f"%a{number}" for number in range(len(loop.operands))]
        self._types = [types.Array(each, _kin.LOOP_RANK).ir for each in loop.operands]
        self._parameters = declare_values(self._names, self._types)

    def _at(self, operand: int, position: str) -> str:
        indices = ", ".join(["%zero"] * (_kin.LOOP_RANK - 1) + [position])
        return f"{self._names[operand]}[{indices}] : {self._types[operand]}"

    def _define_ordered(self) -> str:
        inputs, outputs = ([each.ir for each in side] for side in self._loop)
        loaded = [f"%x{number}" for number in range(len(inputs))]
        results = [f"%y{number}" for number in range(len(outputs))]
        lines = [
            "%zero = arith.constant 0 : index",
            "%one = arith.constant 1 : index",
            f"%last = arith.constant {_kin.LOOP_RANK - 1} : index",
            f"%count = memref.dim %a0, %last : {self._types[0]}",
            "scf.for %i = %zero to %count step %one {",
            *(f"{x} = memref.load {self._at(n, '%i')}" for n, x in enumerate(loaded)),
            f"{', '.join(results)} = func.call {self._element.symbol}"
            f"({', '.join(loaded)}) : ({', '.join(inputs)}) -> ({', '.join(outputs)})",
            *(
                f"memref.store {y}, {self._at(n, '%i')}"
                for n, y in enumerate(results, start=len(inputs))
            ),
            "}",
        ]
        head = f"private @{ENTRY}_ordered"
        return _define(head, self._parameters, lines, self._element.loc)

    def _fold(self, callee: str) -> list[str]:
        return [
            "%zero = arith.constant 0 : index",
            f"%init = memref.load {self._at(0, '%zero')}",
            f"%total = kin.reduce {callee} "
            f"ins(%a1 : {self._types[1]}) init(%init : {self._loop.inputs[0].ir}) "
            f"on {self._node}",
            f"memref.store %total, {self._at(2, '%zero')}",
        ]

    def define(self, fold: str | None) -> str:
        lines = [
            f"scf.index_switch %mode case {_kin.LOOP_MAP} {{",
            format_map(self._element, self._names, self._types, self._node),
        ]
        if fold:
            lines += ["scf.yield", f"}} case {_kin.LOOP_REDUCE} {{", *self._fold(fold)]
        lines += [
            "scf.yield",
            "} default {",
            f"kin.dispatch @{ENTRY}_ordered({', '.join(self._names)}) "
            f"on {self._node} : ({', '.join(self._types)}) -> ()",
            "}",
        ]
        parameters = f"%mode: index, {self._parameters}"
        entry = _define(f"@{ENTRY}", parameters, lines, self._element.loc)
        return f"{self._define_ordered()}\n{entry}"


def define_host_loop(element: Instance, loop: Loop, node: str, fold: str | None) -> str:
    """An entry for NumPy's arrays, which maps, folds or runs in order.

    `fold` is the callee of its `kin.reduce`, if it may have one.
    """
    return _HostLoop(element, loop, node).define(fold)
