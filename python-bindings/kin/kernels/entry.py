"""The module that launches one kernel on one set of types.

A `LocalAccessor` is passed as its sizes, and a wrapper makes its group memory:

    kin.kernel @py.f_kernel(%item, %x, %size) {
      %local = kin.group_memory(%size)
      func.call @py.f(%item, %x, %local)
    }
    func.func @__launch(%n, %m, %x, %size) {
      kin.launch @py.f_kernel range(%n) local(%m) args(%x, %size) on native
    }
"""

import ast
from dataclasses import replace
from itertools import islice

from kin import errors, types
from kin.compilation.arguments import change_arrays
from kin.compilation.compiled import Unit, list_passed_types
from kin.compilation.entry import INDEX, EntryBuilder
from kin.errors import Location
from kin.frontend.calls import routines
from kin.frontend.definitions.effects import Effect
from kin.frontend.definitions.frozen import Frozen
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir import memory
from kin.frontend.ir.values import NONE, assemble, make_tuple
from kin.frontend.ir.writer import list_operands
from kin.frontend.program import FunctionOptions, Instance, Program
from kin.frontend.syntax import source
from kin.kernels import printing
from kin.kernels.keys import LaunchKey
from kin.kernels.memory import WholeArray, check_lifetimes


def _list_passed(key: LaunchKey) -> list[types.Type]:
    """The numbers and arrays of a launch. A `LocalAccessor` is passed as its sizes."""
    return [
        part
        for leaf in list_passed_types(key.arguments)
        for part in ([INDEX] * leaf.ndim if isinstance(leaf, WholeArray) else [leaf])
    ]


def _add_kernel(
    program: Program, name: str, body: Instance, key: LaunchKey, logs: list[types.Type]
) -> str:
    symbol = program.table.symbols.fresh(f"{name}_kernel")
    parameters = [key.item, *_list_passed(key), *logs]
    b = EntryBuilder(program, symbol, parameters, body.location)
    passed = (value.ir for value in b.arguments)
    names = [next(passed)]
    for leaf in list_passed_types(key.arguments):
        if isinstance(leaf, WholeArray):
            sizes = ", ".join(islice(passed, leaf.ndim))
            names.append(b.op(f"kin.group_memory({sizes}) : {leaf.ir}"))
        else:
            names.append(next(passed))
    parts = iter(names)
    args = [assemble(each, parts) for each in key.signature]
    hidden = args[: key.num_hidden] or [NONE, NONE]
    b.implicit = make_tuple([*hidden, b.arguments[-1] if logs else NONE])
    routines.emit_call(b, body, args[key.num_hidden :], body.call_op)
    return b.add_function("kin.kernel", "kin.return").symbol


def _refuse_result(routine: Routine, body: Instance) -> errors.CompileError:
    place = body.location
    for node in ast.walk(source.find_definition(routine.function)):
        if isinstance(node, ast.Return) and node.value:
            place = Location(place.file, node.lineno, node.col_offset + 1)
            break
    return errors.TypingError(
        f"a kernel returns nothing, but this returns {body.result}",
        place,
        hint="store the result in an array",
    )


def build_entry(
    callee: object,
    routine: Routine,
    key: LaunchKey,
    node: str,
    frozen: Frozen,
    *,
    explain: bool = False,
) -> Unit:
    """The launch is on `node`, and its caller on the host."""
    routine = replace(routine, signatures=(), hardware=None)

    def compile(log: types.Type) -> tuple[Program, Instance]:
        hidden = key.signature[: key.num_hidden] or (types.none, types.none)
        implicit = types.Tuple([*hidden, log])
        options = FunctionOptions(hardware=node, kernel=True, explain=explain)
        program = Program(options._replace(implicit=implicit), frozen)
        return program, program.function(
            callee, routine, key.parameters[key.num_hidden :]
        )

    program, body = compile(types.none)
    logs: list[types.Type] = [printing.LOG] * (Effect.NEEDS_LOG in body.effects)
    if logs:
        program, body = compile(printing.LOG)
    if body.result != types.none:
        raise _refuse_result(routine, body)
    check_lifetimes(program.table)
    name = routine.function.__name__
    kernel = _add_kernel(program, name, body, key, logs)

    rank, has_groups = key.item.ndim, isinstance(key.item, types.NdItemType)
    count = 2 * rank if has_groups else rank
    space = key.device.memory_space if key.device else ""
    passed = [change_arrays(each, space=space) for each in _list_passed(key)]
    b = EntryBuilder(program, "@__launch", [*[INDEX] * count, *passed], body.location)
    names = [value.ir for value in b.arguments]
    local = f" local({', '.join(names[rank:count])})" if has_groups else ""
    given = [*b.arguments[count:], *(printing.make_log(b) for _ in logs)]
    operands = list_operands([x.ir for x in given], [x.type.ir for x in given])
    marks = " {kin.check_barriers}" * (routine.boundscheck is not False)
    b.emit(
        f"kin.launch {kernel} range({', '.join(names[:rank])}){local} "
        f"args({operands}) on {program.options.hardware}{marks}"
    )
    if logs:
        printing.print_log(b, given[-1])
        memory.release(b)
    # Its arguments are numbered as those of `call_kernel` are.
    return b.add_entry(f"call_kernel({name}, ...)", "native")
