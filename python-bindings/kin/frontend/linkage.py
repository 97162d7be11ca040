"""Emits calls of compiled functions."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from kin import errors, hardware, types
from kin.errors import Note
from kin.frontend import memory, signatures
from kin.frontend.instances import Body, Instance, Request, UnknownResultError
from kin.frontend.memory import Slot
from kin.frontend.options import Options
from kin.frontend.registry import Routine
from kin.frontend.values import Value, describe, make_tuple

# Recursion may use this much of a thread's stack, by a generous estimate of each frame.
_STACK_BYTES = 4 << 20
_FRAME_BYTES = 64
_BYTES_PER_WORD = 16
_MOST_NOTES = 6


def options_for(routine: Routine, caller: Options) -> Options:
    """Hardware flows down, unless the routine names some that the caller's is not."""
    changes = {
        name: value
        for name in ("offload", "fastmath", "boundscheck")
        if (value := getattr(routine, name)) is not None
    }
    node = hardware.lookup(routine.hardware or "generic").name
    if node not in hardware.lookup(caller.hardware).path:
        changes |= {"hardware": node, "offload": routine.offload}
    return caller._replace(**changes) if changes else caller


def instantiate(
    args: Sequence[Value],
    arg_types: Sequence[types.Type],
    make: Callable[[tuple[Slot, ...]], Instance],
) -> Instance:
    """A callee gets its arguments' owners only if it may return a view of one."""
    instance = make(tuple(map(Slot, arg_types)))
    if instance.slot and memory.has_arrays(instance.result) and memory.owners(args):
        return make(tuple(Slot(type, True) for type in arg_types))
    return instance


def _measure_stack(b: Body, callee: Instance) -> str:
    if b.stack_used is None:
        return b.index(0)
    words = sum(3 + ir.count("?") if "memref" in ir else 1 for ir in callee.ir_types)
    frame = b.index(_FRAME_BYTES + _BYTES_PER_WORD * words)
    used = b.op(f"arith.addi {b.stack_used}, {frame} : index")
    if callee.is_open:
        fits = b.op(f"arith.cmpi ult, {used}, {b.index(_STACK_BYTES)} : index")
        b.require(fits, RecursionError, "maximum recursion depth exceeded")
    return used


def emit_call(
    b: Body,
    callee: Instance,
    args: Sequence[Value],
    op: str = "func.call",
    on: str = "",
) -> Value:
    if callee.slot is None:
        raise UnknownResultError(
            "cannot tell what this recursive call returns",
            b.place,
            [Note("give the function a return that does not recurse, or a signature")],
        )
    operands = []
    for slot, value in zip(callee.parameters, args, strict=True):
        operands += slot.lend(b, value)
    if callee.measures_stack:
        operands.append(_measure_stack(b, callee))
    results = callee.slot.ir_types
    names = b.ops(
        len(results),
        f"{op} {callee.symbol}({', '.join(operands)}){on and f' on {on}'} : "
        f"({', '.join(callee.ir_types)}) -> ({', '.join(results)})",
    )
    return callee.slot.take(b, iter(names))


def call_routine(
    b: Body, routine: Routine, args: Sequence[Value], kwargs: Mapping[str, Value]
) -> Value:
    name = routine.function.__name__
    try:
        bound = signatures.bind(routine.function, args, kwargs, b.freeze, make_tuple)
    except TypeError as error:
        raise b.error(f"in this call of '{name}': {error}") from None
    signature = types.Signature(None, tuple(value.type for value in bound))
    if routine.signatures:
        try:
            signature = signatures.select(name, routine.signatures, signature.args)
        except TypeError as error:
            raise b.error(str(error)) from None
    options = options_for(routine, b.options)
    try:
        callee = instantiate(
            bound,
            signature.args,
            lambda slots: b.table.get(
                Request(routine, slots, signature.return_type, options)
            ),
        )
    except errors.CompileError as error:
        if len(error.notes) >= _MOST_NOTES:
            raise
        note = Note(f"in '{name}', called here with {describe(bound)}", b.place)
        notes = [*error.notes, note]
        raise type(error)(error.message, error.location, notes) from error.__cause__
    if options.hardware == b.options.hardware:
        return emit_call(b, callee, bound)
    return emit_call(b, callee, bound, "kin.dispatch", options.hardware)
