"""Emits `assert` and `raise`, as checks that carry an exception."""

import ast
from collections.abc import Sequence

from kin import types
from kin.frontend.ir.values import Value
from kin.frontend.lowering.expressions import Expressions
from kin.mlir.failures import RunTimeValue

# The most that `kin.check` can show.
_MAX_RUN_TIME_ARGUMENTS = 10


def emit_assert(e: Expressions, node: ast.Assert) -> None:
    b, holds, message = e.env.b, e.test(node.test), node.msg
    match message:
        case None | ast.Constant(str()):
            e.env.move_to(node)
            text = str(message.value) if message else "assertion failed"
            b.require(holds.ir, AssertionError, text)
        case _:
            b.choose(
                holds, lambda: holds, lambda: _fail(e, node, AssertionError, [message])
            )
    e.env.narrow(node.test, True)
    if holds.constant is False:
        e.env.falls_through = False


def emit_raise(e: Expressions, node: ast.Raise) -> None:
    b = e.env.b
    if node.exc is None:
        raise b.unsupported("a bare 'raise'", "name the exception")
    if node.cause is not None:
        raise b.unsupported("'raise ... from'", "leave out the cause")
    call = node.exc if isinstance(node.exc, ast.Call) else ast.Call(node.exc, [], [])
    exception = e.evaluate(call.func).constant
    if not (isinstance(exception, type) and issubclass(exception, BaseException)):
        raise b.error("expected an exception class, or a call of one")
    if call.keywords:
        raise b.unsupported("an exception's keyword argument", "pass it by position")
    _fail(e, node, exception, call.args)
    e.env.falls_through = False


def _fail(
    e: Expressions,
    node: ast.stmt,
    raised: type[BaseException],
    args: Sequence[ast.expr],
) -> Value:
    b, values = e.env.b, e.evaluate_all(args)
    e.env.move_to(node)
    arguments: list[object] = []
    words = []
    for value in values:
        type = value.type
        if type == types.none or isinstance(value.constant, str | int | float):
            arguments.append(value.constant)
            continue
        if not isinstance(type, types.Integer | types.Float | types.Boolean):
            hint = "give it constant strings and real numbers"
            raise b.error(f"an exception cannot carry {type}", hint)
        arguments.append(RunTimeValue(type.numpy.kind))
        if isinstance(type, types.Float):
            wide = b.cast(value, types.float64)
            words.append(b.op(f"arith.bitcast {wide.ir} : f64 to i64"))
        else:
            words.append(b.cast(value, types.int64).ir)
    if len(words) > _MAX_RUN_TIME_ARGUMENTS:
        raise b.error(
            f"an exception can carry {_MAX_RUN_TIME_ARGUMENTS} variables at most"
        )
    never = b.boolean(False)
    b.raise_unless(never.ir, raised, arguments, words)
    return never
