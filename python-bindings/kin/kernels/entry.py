"""The module that launches one kernel on one set of types."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kin import errors, hardware, types
from kin.errors import Note
from kin.frontend.program import Instance, Options, Program
from kin.frontend.registry import Routine
from kin.frontend.writer import declare_values, list_operands
from kin.kernels.items import NdItemType, PositionType
from kin.kernels.memory import GROUP_SPACE, WholeArray

ENTRY = "__launch"


def _flatten(type: types.Type) -> Iterator[types.Type]:
    if isinstance(type, types.Tuple):
        for item in type:
            yield from _flatten(item)
    elif type.ir_types:
        yield type


def _is_local(type: types.Type) -> bool:
    """Whether it is a `LocalAccessor`'s, which a launch passes as its sizes."""
    return isinstance(type, WholeArray) and type.space == GROUP_SPACE


def map_arrays(type: types.Type, space: str) -> types.Type:
    """`type` with the arrays of the launch in `space`."""
    if isinstance(type, types.Tuple):
        return types.Tuple(map_arrays(item, space) for item in type)
    if isinstance(type, types.Array) and not _is_local(type):
        return type.copy(space=space)
    return type


def find_space(routine: Routine, arguments: Sequence[types.Type]) -> str:
    """Compute follows data, so the arrays must all be in one memory space."""
    name = routine.function.__name__
    first: dict[str, int] = {}
    for number, argument in enumerate(arguments, start=1):
        for type in _flatten(argument):
            if isinstance(type, types.Array) and not _is_local(type):
                first.setdefault(type.space, number)
    if len(first) > 1:
        places = (f"argument {n} is on {space or 'the host'}" for space, n in first.items())
        raise errors.ArgumentError(
            f"'{name}' has arrays in two places: {', but '.join(places)}",
            notes=[Note("move them with kin.to_device or kin.to_host")],
        )
    if not first and routine.hardware is None:
        raise errors.ArgumentError(
            f"'{name}' has no array to say where it runs",
            notes=[Note("pass one, or give kin.kernel a hardware=")],
        )
    return next(iter(first), "")


@dataclass(frozen=True)
class Entry:
    program: Program
    #: The dtype of each of the entry's parameters.
    dtypes: list[str]


def _define_kernel(body: Instance, item: PositionType, passed: list[types.Type]) -> str:
    """Wraps `body`, and makes the group memory that it takes."""
    names, ir_types, given, lines = ["%item"], [item.ir], ["%item"], []
    for number, type in enumerate(passed):
        given.append(f"%a{number}")
        if not (isinstance(type, WholeArray) and _is_local(type)):
            names.append(given[-1])
            ir_types.append(type.ir)
            continue
        sizes = [f"%a{number}_{axis}" for axis in range(type.ndim)]
        names += sizes
        ir_types += ["index"] * type.ndim
        lines.append(f"{given[-1]} = kin.group_memory({', '.join(sizes)}) : {type.ir}")
    if body.measures_stack:
        lines.append("%stack = arith.constant 0 : index")
        given.append("%stack")
    lines.append(f"func.call {body.symbol}({', '.join(given)}) : ({', '.join(body.ir_types)}) -> ()")
    text = "\n".join(f"{line} {body.loc}" for line in [*lines, "kin.return"])
    return f"kin.kernel @{ENTRY}_kernel({declare_values(names, ir_types)}) {{\n{text}\n}} {body.loc}"


def _define_launch(
    item: PositionType, passed: list[types.Type], on: str, loc: str
) -> tuple[str, list[str]]:
    """Takes the range, the local sizes and then the arguments."""
    count = item.ndim * (2 if isinstance(item, NdItemType) else 1)
    ir_types, dtypes = ["index"] * count, ["int64"] * count
    for type in passed:
        if isinstance(type, WholeArray) and _is_local(type):
            ir_types += ["index"] * type.ndim
            dtypes += ["int64"] * type.ndim
        else:
            ir_types.append(type.ir)
            dtypes.append((type.dtype if isinstance(type, types.Array) else type).name)
    names = [f"%p{number}" for number in range(len(ir_types))]
    shape = f"range({', '.join(names[: item.ndim])})"
    if count > item.ndim:
        shape += f" local({', '.join(names[item.ndim : count])})"
    text = (
        f"func.func @{ENTRY}({declare_values(names, ir_types)}) {{\n"
        f"kin.launch @{ENTRY}_kernel {shape}"
        f" args({list_operands(names[count:], ir_types[count:])}) on {on} {loc}\n"
        f"return {loc}\n}} {loc}"
    )
    return text, dtypes


def build_entry(
    routine: Routine,
    item: PositionType,
    arguments: Sequence[types.Type],
    space: str,
    node: str,
) -> Entry:
    """`arguments` are as the kernel sees them, and their arrays live in `space`."""
    name = routine.function.__name__
    program = Program(Options(hardware=hardware.lookup(node).name, kernel=True))
    count = routine.function.__code__.co_argcount
    if count != 1 + len(arguments):
        raise errors.ArgumentError(
            f"'{name}' takes {count - 1} arguments after the work item, not {len(arguments)}"
        )
    body = program.function(routine, [item, *arguments])
    if body.result != types.none:
        raise errors.TypingError(
            f"a kernel returns nothing, but '{name}' returns {body.result}",
            body.place,
            [Note("store the result in an array")],
        )
    passed = [part for argument in arguments for part in _flatten(argument)]
    program.add(_define_kernel(body, item, passed))
    placed = [map_arrays(type, space) for type in passed]
    text, dtypes = _define_launch(item, placed, program.options.hardware, body.loc)
    program.add(text)
    return Entry(program, dtypes)
