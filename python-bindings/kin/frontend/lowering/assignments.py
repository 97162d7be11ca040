"""Emits assignments: plain, augmented and unpacking."""

import ast
import operator
from collections.abc import Sequence

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir import casts, memory
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.ir.values import Value, make_tuple
from kin.frontend.lowering.expressions import OPERATORS, Expressions
from kin.frontend.syntax import flow, refusals

_Assignment = ast.Assign | ast.AugAssign | ast.AnnAssign


def emit_assignment(e: Expressions, node: _Assignment) -> None:
    env = e.env
    if not env.graph:
        _assign(e, node)
        return
    read = {n: env.values[n] for n in flow.read(node) if n in env.values}
    written = flow.assigned(node)

    def retype(infos: Sequence[TypeInfo | None]) -> list[TypeInfo]:
        values = {
            name: info.receive(iter(env.b.fresh, "")) if info else value
            for (name, value), info in zip(read.items(), infos, strict=True)
        }
        with env.dry_run(values):
            _assign(e, node)
        return [TypeInfo.of(values[name]) for name in written]

    _assign(e, node)
    env.graph.add(list(read.values()), [env.values[name] for name in written], retype)


def _is_part_of_array(e: Expressions, target: ast.expr) -> bool:
    root = target
    while isinstance(root, ast.Subscript | ast.Attribute):
        root = root.value
    whole = e.env.values.get(root.id) if isinstance(root, ast.Name) else None
    return root is not target and not (whole and memory.has_lists(whole.type))


def _assign(e: Expressions, node: _Assignment) -> None:
    if isinstance(node, ast.AugAssign):
        _update(e, node)
    elif node.value:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        is_stored = all(_is_part_of_array(e, target) for target in targets)
        value = e.evaluate_for(node.value, is_stored)
        for target in targets:
            store(e, target, value)


def store(e: Expressions, target: ast.expr, value: Value) -> None:
    e.env.move_to(target)
    match target:
        case ast.Name(name):
            e.check_not_escaping(value)
            e.env.assign(name, value)
        case ast.Tuple(targets) | ast.List(targets):
            items = _unpack(e.env.b, value, targets)
            for each, item in zip(targets, items, strict=True):
                store(e, each.value if isinstance(each, ast.Starred) else each, item)
        case ast.Subscript(container, index):
            operands = [*e.evaluate_subscript(container, index), value]
            e.operate(target, operator.setitem, operands)
        case ast.Attribute(ast.Name(name) as owner, "shape") if (
            name in e.env.values and isinstance(e.env.values[name].type, types.Array)
        ):
            setter = rules.for_class("setter", types.Array, "shape")
            e.env.reshape(name, e.env.b.apply(setter, e.evaluate(owner), value))
        case ast.Attribute(owner, name):
            whole = e.evaluate(owner)
            e.env.move_to(target)
            setter = rules.for_class("setter", type(whole.type), name)
            if name == "shape" or not setter:
                what = f"the attribute '{name}' of {whole.type}"
                raise e.env.b.unsupported(f"assigning to {what}")
            e.env.b.apply(setter, whole, value)
        case _:
            raise e.env.b.unsupported(*refusals.describe(target))


def _unpack(b: Builder, value: Value, targets: Sequence[ast.expr]) -> Sequence[Value]:
    count, value = len(targets), casts.unwrap(b, value)
    stars = [i for i, each in enumerate(targets) if isinstance(each, ast.Starred)]
    if isinstance(value.type, types.Array | types.List) and not stars:
        rows = b.iterate(value)
        fits = b.op(f"arith.cmpi eq, {rows.length}, {b.index(count)} : index")
        b.check(fits, "shape", f"cannot unpack {{0}} values into {count}", rows.length)
        return [rows.item(b.index(i)) for i in range(count)]
    if not isinstance(value.type, types.Tuple):
        hint = "only a tuple can be unpacked here"
        raise b.error(f"cannot unpack {value.type}", hint)
    items = list(value.items)
    if stars and len(items) >= count - 1:
        rest = slice(stars[0], stars[0] + len(items) - count + 1)
        items[rest] = [make_tuple(items[rest])]
    if len(items) != count:
        raise b.error(f"cannot unpack {len(items)} values into {count}")
    return items


def _update(e: Expressions, node: ast.AugAssign) -> None:
    def combine(old: Value) -> Value:
        plain, operands = (
            OPERATORS[type(node.op)],
            [old, e.evaluate_for(node.value, isinstance(old.type, types.Array))],
        )
        e.env.move_to(node)
        updated = e.calls.try_call(rules.in_place(plain), operands, {})
        return updated or e.calls.call(plain, operands, {})

    target = node.target
    if isinstance(target, ast.Subscript):
        element = e.evaluate_subscript(target.value, target.slice)
        old = e.operate(target, operator.getitem, element)
        new = combine(old)
        # A view has already been updated in place.
        owners = None, *memory.owners(element[:1])
        is_view = isinstance(old.type, types.Array) and old.owner in owners
        if not (is_view and new.parts == old.parts):
            e.operate(target, operator.setitem, [*element, new])
    else:
        store(e, target, combine(e.evaluate(target)))
