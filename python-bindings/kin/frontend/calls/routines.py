"""Emits calls of compiled functions: binds arguments, and picks the instance."""

from collections.abc import Callable, Mapping, Sequence

from kin import errors, types
from kin.errors import Note
from kin.frontend.calls.instances import (
    FunctionBuilder,
    Instance,
    InstanceKey,
    UnknownResultError,
)
from kin.frontend.definitions import scopes, signatures
from kin.frontend.definitions.options import FunctionOptions
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir import lifetimes, memory
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.ir.values import Value, describe, leaves, make_tuple
from kin.mlir import hardware

# Generated code checks the stack, but LLVM may turn recursion into an endless loop.
_DEEPEST_RECURSION = 1 << 20
_MAX_NOTES = 6
_INHERITED = ("offload", "offload_loops", "fastmath", "boundscheck", "error_model")


def options_for(routine: Routine, caller: FunctionOptions) -> FunctionOptions:
    """Hardware flows down, unless the routine names a node that is not above it."""
    changes = {
        name: value
        for name in _INHERITED
        if (value := getattr(routine, name)) is not None
    }
    if routine.parallel is not None:
        changes["serial"] = not routine.parallel
    node = hardware.lookup(routine.hardware or "generic").name
    if node not in hardware.lookup(caller.hardware).path:
        changes |= {"hardware": node, "offload": routine.offload}
    if routine.scopes:
        changes["scopes"] = scopes.join(caller.scopes, routine.scopes)
    return caller._replace(**changes) if changes else caller


def infer_parameters(args: Sequence[Value]) -> tuple[TypeInfo, ...]:
    """The parameters of a callee that takes `args` as they are."""
    return tuple(TypeInfo.of(value).as_parameter() for value in args)


def instantiate(
    args: Sequence[Value],
    infos: tuple[TypeInfo, ...],
    make: Callable[[tuple[TypeInfo, ...]], Instance],
) -> Instance:
    """A callee gets its arguments' owners only if it may keep a view of one."""
    instance = make(infos)
    keepers = [info.type for info in infos if memory.has_lists(info.type)]
    keepers += [instance.result] if instance.returns else []
    arrays = (x for arg in args for x in leaves(arg) if isinstance(x.type, types.Array))
    if any(map(memory.has_arrays, keepers)) and memory.owners(arrays):
        return make(tuple(info._replace(has_owners=True) for info in infos))
    return instance


def _pass_depth(b: FunctionBuilder, callee: Instance) -> str:
    """The depth to give `callee`. A device's back end refuses recursion itself."""
    if b.depth is None:
        return b.index(0)
    if (
        callee not in b.table.stack
        or hardware.lookup(b.options.hardware).backend != "host"
    ):
        return b.depth
    depth = b.op(f"arith.addi {b.depth}, {b.index(1)} : index")
    fits = b.op(f"arith.cmpi ult, {depth}, {b.index(_DEEPEST_RECURSION)} : index")
    b.require(fits, RecursionError, "maximum recursion depth exceeded")
    return depth


def emit_call(
    b: FunctionBuilder,
    callee: Instance,
    args: Sequence[Value],
    op: str = "func.call",
    on: str = "",
) -> Value:
    if callee.returns is None:
        raise UnknownResultError(
            "cannot tell what this recursive call returns",
            b.location,
            hint="give the function a return that does not recurse, or a signature",
        )
    operands = []
    for info, value in zip(callee.parameters, args, strict=True):
        operands += info.pass_borrowed(b, value)
    if callee.implicit:
        assert b.implicit
        operands += b.implicit.parts
    b.effects |= callee.effects
    if callee.counts_depth:
        operands.append(_pass_depth(b, callee))
    results = callee.returns.ir_types
    placement = f" on {on}" if on else callee.placement
    names = b.ops(
        len(results),
        f"{op} {callee.symbol}({', '.join(operands)}){placement} : "
        f"({', '.join(callee.ir_types)}) -> ({', '.join(results)})",
    )
    result = callee.returns.receive_owned(b, iter(names))
    return (
        lifetimes.trace_result(result, args, b.location) if b.options.kernel else result
    )


def _move_to_spaces(
    signature: types.Signature, given: Sequence[types.Type]
) -> types.Signature:
    """A signature holds wherever its arrays live, as in group memory."""
    moved = list(signature.args)
    for number, (taken, type) in enumerate(zip(moved, given, strict=False)):
        if isinstance(taken, types.Array) and isinstance(type, types.Array):
            moved[number] = taken.copy(space=type.space)
    return types.Signature(signature.return_type, tuple(moved))


def call_routine(
    b: FunctionBuilder,
    routine: Routine,
    args: Sequence[Value],
    kwargs: Mapping[str, Value],
) -> Value:
    name, function = routine.name, routine.function

    def freeze(default: object) -> Value:
        return b.freeze(b.table.frozen.default(function, default))

    try:
        stub = routine.inner.stub if routine.inner else function
        bound = signatures.bind(stub, args, kwargs, freeze, make_tuple)
    except TypeError as error:
        raise b.error(f"in this call of '{name}': {error}") from None
    parameters, result = infer_parameters(bound), None
    if routine.signatures:
        given = [value.type for value in bound]
        listed = [_move_to_spaces(each, given) for each in routine.signatures]
        signature = signatures.select(name, listed, given, b.error)
        parameters, result = tuple(map(TypeInfo, signature.args)), signature.return_type
    options = options_for(routine, b.options)
    options = options._replace(implicit=b.implicit.type if b.implicit else None)
    key = InstanceKey(routine, parameters, result, options)
    try:
        callee = instantiate(
            bound, parameters, lambda infos: b.table.get(key._replace(parameters=infos))
        )
    except errors.CompileError as error:
        if len(error.notes) >= _MAX_NOTES:
            raise
        note = Note(f"in '{name}', called here with {describe(bound)}", b.location)
        notes = [*error.notes, note]
        raise type(error)(error.message, error.location, notes) from error.__cause__
    if options.hardware == b.options.hardware:
        return emit_call(b, callee, bound)
    return emit_call(b, callee, bound, "kin.dispatch", options.hardware)
