"""Compiles one instance, by emitting it until the type of its result has settled."""

from __future__ import annotations

import ast
from functools import cache

from kin import types
from kin.errors import Note
from kin.frontend.calls import routines
from kin.frontend.calls.instances import (
    Body,
    EndlessError,
    Instance,
    Instances,
    Recursion,
    Request,
    UnknownResultError,
)
from kin.frontend.ir.type_info import Slot
from kin.frontend.lowering.environment import Frame
from kin.frontend.lowering.refusals import refuse
from kin.frontend.lowering.statements import Statements
from kin.frontend.syntax import flow, mangling, source
from kin.types.data import LimitError


def _list_statements(node: source.Definition) -> list[ast.stmt]:
    """The body, which always ends in a `return`."""
    if isinstance(node, ast.Lambda):
        return [ast.copy_location(ast.Return(node.body), node.body)]
    return [*node.body, ast.copy_location(ast.Return(None), node.body[-1])]


def _list_parameters(b: Body, node: source.Definition) -> list[str]:
    a = node.args
    if isinstance(node, ast.AsyncFunctionDef):
        raise refuse(b, node)
    if a.kwarg:
        raise b.unsupported(f"'**{a.kwarg.arg}'", "name each parameter")
    listed = [*a.posonlyargs, *a.args, a.vararg, *a.kwonlyargs]
    names = [parameter.arg for parameter in listed if parameter]
    if len(names) != len(b.arguments):
        name = getattr(node, "name", "<lambda>")
        raise b.error(f"'{name}' takes {len(names)} arguments, not {len(b.arguments)}")
    return names


def _returns_values(body: list[ast.stmt]) -> bool:
    nodes = (each for statement in body for each in ast.walk(statement))
    return any(isinstance(each, ast.Return) and each.value for each in nodes)


def _emit_rounds(table: Instances, request: Request, instance: Instance) -> None:
    function = request.routine.function
    node = mangling.mangle(source.find_definition(function), function.__code__)
    body = _list_statements(node)
    liveness = cache(lambda: flow.Liveness(body))
    count = len(table.known)
    if request.options.recursive and not _returns_values(body):
        instance.slot = instance.slot or Slot(types.none)
    while True:
        b, assumed = Body(table, instance, request.options), instance.slot
        frame = Frame(b, dict(request.routine.locals))
        for name, value in zip(_list_parameters(b, node), b.arguments, strict=True):
            frame.assign(name, value)
        try:
            Statements(frame, request, liveness).block(body)
        except LimitError as problem:
            raise table.refuse_growth(instance, str(problem), "", b.place) from None
        except RecursionError:
            hint = Note("split its longest expression, or the chain of calls to it")
            raise EndlessError(
                "this nests too deeply to compile", b.place, [hint]
            ) from None
        if not instance.is_assumed or instance.slot == assumed:
            break
        # Its recursive calls, and its callees, took its result to be another.
        table.forget_since(count)

    if error := frame.error or frame.doubt:
        # A caller's next round compiles this one again, knowing its own result.
        waits = any(outer.is_assumed and not outer.slot for outer in table.open[:-1])
        if not (isinstance(error, UnknownResultError) and waits and instance.slot):
            raise error
        return
    instance.slot = instance.slot or Slot(types.none)
    returns = flow.RETURN in frame.values
    result = frame.values.get(flow.RESULT) if returns else None
    instance.text = b.finish(f"func.func private {instance.symbol}", result)


def define(table: Instances, request: Request, instance: Instance) -> None:
    count = len(table.known)
    instance.slot = Slot(request.return_type) if request.return_type else None
    try:
        _emit_rounds(table, request, instance)
    except Recursion as recursion:
        if recursion.instance is not instance:
            raise
        # It becomes the way in to a form that counts its depth.
        table.forget_since(count)
        counting = request.options._replace(recursive=True)
        inner = table.get(request._replace(options=counting))
        b = Body(table, instance, request.options)
        result = routines.emit_call(b, inner, b.arguments)
        instance.slot = inner.slot
        instance.text = b.finish(f"func.func private {instance.symbol}", result)
