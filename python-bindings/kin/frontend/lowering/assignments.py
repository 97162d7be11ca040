"""Emits the statements that hold no others: assignments, `assert` and `raise`."""

from __future__ import annotations

import ast
import operator
from collections.abc import Sequence

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import class_of
from kin.frontend.ir.type_info import Slot
from kin.frontend.ir.values import Value, make_tuple
from kin.frontend.lowering.environment import Frame
from kin.frontend.lowering.expressions import OPERATORS, Expressions
from kin.frontend.lowering.refusals import refuse
from kin.frontend.syntax import flow
from kin.mlir.failures import RunTimeValue

# The most that `kin.check` can show.
_MOST_RUN_TIME_ARGUMENTS = 10

_Assignment = ast.Assign | ast.AugAssign | ast.AnnAssign


class Actions:
    def __init__(self, frame: Frame, expressions: Expressions) -> None:
        self._frame = frame
        self._b = frame.b
        self._expressions = expressions
        self._evaluate = expressions.evaluate

    def assign(self, node: _Assignment) -> None:
        frame, b = self._frame, self._b
        if not frame.dataflow:
            self._assign(node)
            return
        read = {n: frame.values[n] for n in flow.read(node) if n in frame.values}
        written = flow.assigned(node)

        def retype(slots: Sequence[Slot | None]) -> list[Slot]:
            values = {
                name: slot.borrow(iter(b.fresh, "")) if slot else value
                for (name, value), slot in zip(read.items(), slots, strict=True)
            }
            with frame.trial(values):
                self._assign(node)
            return [Slot.of(values[name]) for name in written]

        self._assign(node)
        outputs = [frame.values[name] for name in written]
        frame.dataflow.add(list(read.values()), outputs, retype)

    def _assign(self, node: _Assignment) -> None:
        if isinstance(node, ast.AugAssign):
            self._update(node)
        elif node.value:
            value = self._evaluate(node.value)
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            for target in targets:
                self.store(target, value)

    def store(self, target: ast.expr, value: Value) -> None:
        self._frame.move_to(target)
        match target:
            case ast.Name(name):
                self._frame.assign(name, value)
            case ast.Tuple(targets) | ast.List(targets):
                items = self._unpack(value, targets)
                for each, item in zip(targets, items, strict=True):
                    self.store(
                        each.value if isinstance(each, ast.Starred) else each, item
                    )
            case ast.Subscript(container, index):
                operands = [self._evaluate(container), self._evaluate(index), value]
                self._expressions.operate(target, operator.setitem, operands)
            case ast.Attribute(owner):
                self._set_attribute(target, self._evaluate(owner), value)
            case _:
                raise refuse(self._b, target)

    def _set_attribute(self, target: ast.Attribute, owner: Value, value: Value) -> None:
        self._frame.move_to(target)
        found = rules.for_class("set_attribute", class_of(owner), target.attr)
        if self._b.apply(found, owner, value) is None:
            what = f"assigning to the attribute '{target.attr}' of {owner.type}"
            raise self._b.unsupported(what)

    def _unpack(self, value: Value, targets: Sequence[ast.expr]) -> Sequence[Value]:
        b, count = self._b, len(targets)
        stars = [i for i, each in enumerate(targets) if isinstance(each, ast.Starred)]
        if isinstance(value.type, types.Array) and not stars:
            rows = b.iterate(value)
            fits = b.op(f"arith.cmpi eq, {rows.length}, {b.index(count)} : index")
            b.check(
                fits, "shape", f"cannot unpack {{0}} values into {count}", rows.length
            )
            return [rows.item(b.index(i)) for i in range(count)]
        if not isinstance(value.type, types.Tuple):
            raise b.error(
                f"cannot unpack {value.type}", "only a tuple can be unpacked here"
            )
        items = list(value.items)
        if stars and len(items) >= count - 1:
            rest = slice(stars[0], stars[0] + len(items) - count + 1)
            items[rest] = [make_tuple(items[rest])]
        if len(items) != count:
            raise b.error(f"cannot unpack {len(items)} values into {count}")
        return items

    def _update(self, node: ast.AugAssign) -> None:
        target, operate = node.target, self._expressions.operate
        if isinstance(target, ast.Subscript):
            place = [self._evaluate(target.value), self._evaluate(target.slice)]
            old = operate(target, operator.getitem, place)
            new = self._combine(node, old)
            # A view has been updated where it is.
            if not (isinstance(old.type, types.Array) and new.parts == old.parts):
                operate(target, operator.setitem, [*place, new])
        elif isinstance(target, ast.Attribute):
            owner = self._evaluate(target.value)
            old = self._expressions.calls.attribute(owner, target.attr)
            self._set_attribute(target, owner, self._combine(node, old))
        else:
            self.store(target, self._combine(node, self._evaluate(target)))

    def _combine(self, node: ast.AugAssign, old: Value) -> Value:
        plain = OPERATORS[type(node.op)]
        in_place = rules.in_place(plain)
        operands = [old, self._evaluate(node.value)]
        self._frame.move_to(node)
        calls = self._expressions.calls
        return calls.try_call(in_place, operands, {}) or calls.call(plain, operands, {})

    def check(self, node: ast.Assert) -> None:
        b, holds = self._b, self._expressions.test(node.test)
        match node.msg:
            case None | ast.Constant(str()):
                message = node.msg.value if node.msg else "assertion failed"
                self._frame.move_to(node)
                b.require(holds.ir, AssertionError, str(message))
            case message_node:
                b.choose(
                    holds,
                    lambda: holds,
                    lambda: self._fail(node, AssertionError, [message_node]),
                )
        if holds.constant is False:
            self._frame.falls_through = False

    def throw(self, node: ast.Raise) -> None:
        b = self._b
        if node.exc is None:
            raise b.unsupported("a bare 'raise'", "name the exception")
        if node.cause is not None:
            raise b.unsupported("'raise ... from'", "leave out the cause")
        call = (
            node.exc if isinstance(node.exc, ast.Call) else ast.Call(node.exc, [], [])
        )
        exception = self._evaluate(call.func).constant
        if not (isinstance(exception, type) and issubclass(exception, BaseException)):
            raise b.error("expected an exception class, or a call of one")
        if call.keywords:
            raise b.unsupported(
                "an exception's keyword argument", "pass it by position"
            )
        self._fail(node, exception, call.args)
        self._frame.falls_through = False

    def _fail(
        self, node: ast.stmt, exception: type[BaseException], args: Sequence[ast.expr]
    ) -> Value:
        b = self._b
        values = self._expressions.evaluate_all(args)
        self._frame.move_to(node)
        arguments: list[object] = []
        words = []
        for value in values:
            type = value.type
            if type == types.none or isinstance(value.constant, str | int | float):
                arguments.append(value.constant)
                continue
            if not isinstance(type, types.Integer | types.Float | types.Boolean):
                raise b.error(
                    f"an exception cannot carry {type}",
                    "give it constant strings and real numbers",
                )
            arguments.append(RunTimeValue(type.numpy.kind))
            if isinstance(type, types.Float):
                wide = b.cast(value, types.float64)
                words.append(b.op(f"arith.bitcast {wide.ir} : f64 to i64"))
            else:
                words.append(b.cast(value, types.int64).ir)
        if len(words) > _MOST_RUN_TIME_ARGUMENTS:
            raise b.error(
                f"an exception can carry {_MOST_RUN_TIME_ARGUMENTS} variables at most"
            )
        never = self._frame.flag(False)
        b.raise_unless(never.ir, exception, arguments, words)
        return never
