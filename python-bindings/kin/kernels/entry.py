"""The module that launches one kernel on one set of types."""

from __future__ import annotations

import ast
from dataclasses import replace

from kin import errors, types
from kin.compilation.compiled import Unit
from kin.errors import Location, Note
from kin.frontend.definitions.frozen import Frozen
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.values import leaf_types
from kin.frontend.ir.writer import declare_values, list_operands
from kin.frontend.program import FunctionOptions, Instance, Program
from kin.frontend.syntax import source
from kin.kernels.memory import WholeArray, check_lifetimes
from kin.kernels.variants import Variant, in_space

_ENTRY = "__launch"


def _list_passed(variant: Variant) -> list[types.Type]:
    """The numbers and arrays. A `WholeArray` is a `LocalAccessor`, passed as sizes."""
    leaves = (leaf for type in variant.arguments for leaf in leaf_types(type))
    return [leaf for leaf in leaves if leaf.ir_types]


def list_parameters(variant: Variant) -> list[tuple[str, str]]:
    """The entry's MLIR types and dtypes: the range, local sizes, and arguments."""
    size, item = ("index", "int64"), variant.item
    found = [size] * item.ndim * (2 if isinstance(item, types.NdItemType) else 1)
    for type in _list_passed(variant):
        if isinstance(type, WholeArray):
            found += [size] * type.ndim
        elif isinstance(type, types.Array):
            found.append((in_space(type, variant.space).ir, type.dtype.name))
        else:
            found.append((type.ir, type.name))
    return found


def _define_kernel(symbol: str, body: Instance, variant: Variant) -> str:
    """Wraps `body`, and makes the group memory that it takes."""
    names, ir_types, given, lines = ["%item"], [variant.item.ir], ["%item"], []
    for number, type in enumerate(_list_passed(variant)):
        given.append(f"%a{number}")
        if not isinstance(type, WholeArray):
            names.append(given[-1])
            ir_types.append(type.ir)
            continue
        sizes = [f"%a{number}_{axis}" for axis in range(type.ndim)]
        names += sizes
        ir_types += ["index"] * type.ndim
        lines.append(f"{given[-1]} = kin.group_memory({', '.join(sizes)}) : {type.ir}")
    call = f"{body.symbol}({', '.join(given)}) : ({', '.join(body.ir_types)}) -> ()"
    lines += [f"{body.call_op} {call}", "kin.return"]
    text = "".join(f"{line} {body.loc}\n" for line in lines)
    parameters = declare_values(names, ir_types)
    return f"kin.kernel {symbol}({parameters}) {{\n{text}}} {body.loc}"


def _define_launch(symbol: str, variant: Variant, program: Program, loc: str) -> str:
    ir_types = [ir for ir, _ in list_parameters(variant)]
    names = [f"%p{number}" for number in range(len(ir_types))]
    rank = count = variant.item.ndim
    shape = f"range({', '.join(names[:rank])})"
    if isinstance(variant.item, types.NdItemType):
        count += rank
        shape += f" local({', '.join(names[rank:count])})"
    arguments = list_operands(names[count:], ir_types[count:])
    node = program.options.hardware
    lines = [f"kin.launch {symbol} {shape} args({arguments}) on {node}", "return"]
    text = "".join(f"{line} {loc}\n" for line in lines)
    return f"func.func @{_ENTRY}({declare_values(names, ir_types)}) {{\n{text}}} {loc}"


def _refuse_result(routine: Routine, body: Instance) -> errors.CompileError:
    place = body.location
    for node in ast.walk(source.find_definition(routine.function)):
        if isinstance(node, ast.Return) and node.value:
            place = Location(place.file, node.lineno, node.col_offset + 1)
            break
    return errors.TypingError(
        f"a kernel returns nothing, but this returns {body.result}",
        place,
        [Note("store the result in an array")],
    )


def build_entry(
    callee: object,
    routine: Routine,
    variant: Variant,
    node: str,
    frozen: Frozen,
    *,
    explain: bool = False,
) -> Unit:
    """The launch is on `node`, and its caller on the host."""
    program = Program(
        FunctionOptions(hardware=node, kernel=True, explain=explain), frozen
    )
    routine = replace(routine, signatures=(), hardware=None)
    body = program.function(callee, routine, variant.parameters)
    if body.result != types.none:
        raise _refuse_result(routine, body)
    check_lifetimes(program.table)
    symbol = program.table.symbols.fresh(f"{routine.function.__name__}_kernel")
    program.add(_define_kernel(symbol, body, variant))
    program.add(_define_launch(symbol, variant, program, body.loc))
    return Unit(program, _ENTRY)
