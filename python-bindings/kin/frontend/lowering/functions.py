"""Compiles one instance, by emitting it until its result's type is a fixed point.

    def f(n):
        if n == 0:
            return 1            # The first round finds an int64 here,
        return f(n - 1) / 2     # assumes it for this call, and then finds a float64.

Another round is needed only if a recursive call has assumed a type that then widened,
or if a list has been given an item that it could not hold.
"""

import ast
import itertools
from collections.abc import Sequence
from functools import cache
from types import FunctionType

from kin import types
from kin.frontend.calls import routines
from kin.frontend.calls.instances import (
    FoundRecursion,
    FunctionBuilder,
    GrowthError,
    Instance,
    InstanceKey,
    InstanceTable,
    UnknownResultError,
)
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.ir.values import NONE, Value
from kin.frontend.lowering import missing
from kin.frontend.lowering.environment import Environment
from kin.frontend.lowering.statements import Statements
from kin.frontend.syntax import closures, flow, refusals, source
from kin.types.data import LimitError

_MAX_ROUNDS = 200


def _list_statements(node: source.Definition) -> list[ast.stmt]:
    """The body, which always ends in a `return`."""
    if isinstance(node, ast.Lambda):
        return [ast.copy_location(ast.Return(node.body), node.body)]
    return [*node.body, ast.copy_location(ast.Return(None), node.body[-1])]


def _list_parameters(
    b: FunctionBuilder, node: source.Definition, count: int
) -> list[str]:
    a = node.args
    if isinstance(node, ast.AsyncFunctionDef):
        raise b.unsupported(*refusals.describe(node))
    if a.kwarg:
        raise b.unsupported(f"'**{a.kwarg.arg}'", "name each parameter")
    listed = [*a.posonlyargs, *a.args, a.vararg, *a.kwonlyargs]
    names = [parameter.arg for parameter in listed if parameter]
    if len(names) != count:
        name = getattr(node, "name", "<lambda>")
        raise b.error(f"'{name}' takes {len(names)} arguments, not {count}")
    return names


def _returns_values(body: list[ast.stmt]) -> bool:
    nodes = (each for statement in body for each in ast.walk(statement))
    return any(isinstance(each, ast.Return) and each.value for each in nodes)


def _emit_rounds(table: InstanceTable, key: InstanceKey, instance: Instance) -> None:
    function, inner = key.routine.function, key.routine.inner
    node = inner.node if inner else closures.find_lifted(function)
    body = _list_statements(node)
    liveness = cache(lambda: flow.Liveness(body))
    count = len(table.known)
    if key.options.recursive and not _returns_values(body):
        instance.returns = instance.returns or TypeInfo(types.none)
    for rounds in itertools.count():
        instance.lists.have_changed = False
        b, assumed = FunctionBuilder(table, instance, key.options), instance.returns
        env = Environment(b, dict(key.routine.locals))
        names = _list_parameters(b, node, len(b.arguments))
        for name, value in zip(names, b.arguments, strict=True):
            env.assign(name, value)
        try:
            Statements(env, key, liveness).emit_block(body)
        except LimitError as problem:
            raise table.refuse_growth(instance, str(problem), "", b.location) from None
        except RecursionError:
            hint = "split its longest expression, or the chain of calls to it"
            message = "this nests too deeply to compile"
            raise GrowthError(message, b.location, hint=hint) from None
        if rounds == _MAX_ROUNDS:
            message = "the types of this function grow without end"
            raise table.refuse_growth(instance, message, "", instance.location)
        if instance.lists.have_changed and not instance.is_reentered:
            instance.returns = assumed
            continue
        if not instance.lists.have_changed and (
            not instance.is_reentered or instance.returns == assumed
        ):
            break
        # Its callees may have been compiled with the narrower result too.
        table.roll_back(count)

    if error := env.error or env.unknown_result:
        # A caller's next round compiles this one again, knowing its own result.
        waits = any(
            outer.is_reentered and not outer.returns for outer in table.stack[:-1]
        )
        if not (isinstance(error, UnknownResultError) and waits and instance.returns):
            raise missing.add_all(error, env, function)
        return
    instance.returns = instance.returns or TypeInfo(types.none)
    returns = flow.RETURN in env.values
    result = env.values.get(flow.RESULT) if returns else None
    head = f"func.func private {instance.symbol}"
    instance.text = b.finish(head, result, on_host=key.routine.on_host)


def define(table: InstanceTable, key: InstanceKey, instance: Instance) -> None:
    count = len(table.known)
    table.debug |= key.routine.debug
    table.libraries |= dict.fromkeys(key.routine.libraries)
    instance.returns = TypeInfo(key.return_type) if key.return_type else None
    try:
        _emit_rounds(table, key, instance)
    except FoundRecursion as recursion:
        if recursion.instance is not instance:
            raise
        # It becomes a wrapper of an instance that counts its depth.
        table.roll_back(count)
        counting = key.options._replace(recursive=True)
        inner = table.get(key._replace(options=counting))
        b = FunctionBuilder(table, instance, key.options)
        result = routines.emit_call(b, inner, b.arguments)
        instance.returns = inner.returns
        instance.text = b.finish(f"func.func private {instance.symbol}", result)


@cache
def _read_own(
    function: FunctionType,
) -> tuple[source.Definition, list[ast.stmt], flow.Liveness]:
    node = source.find_definition(function)
    body = _list_statements(node)
    return node, body, flow.Liveness(body)


def expand(b: FunctionBuilder, function: FunctionType, args: Sequence[Value]) -> Value:
    """Emits `function` in place, so that its arguments stay the constants they are."""
    node, body, liveness = _read_own(function)
    env = Environment(b, {}, Instance("", (), b.location, False))
    env.values.update(zip(_list_parameters(b, node, len(args)), args, strict=True))
    # Its statements release what they no longer need, but not what the caller holds.
    held, b.region.held = b.region.held, []
    try:
        with b.using(error_model="numpy"):
            key = InstanceKey(Routine(function, literal=True), (), None, b.options)
            Statements(env, key, lambda: liveness).emit_block(body)
    finally:
        b.region.held = held + b.region.held
    if env.error:
        raise env.error
    return env.values.get(flow.RESULT, NONE)
