"""Emits expressions."""

import ast
import operator
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from kin import types
from kin.frontend.calls.instances import FunctionBuilder, UnknownResultError
from kin.frontend.calls.lookup import Calls
from kin.frontend.calls.misspellings import refuse_name
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import (
    NONE,
    Value,
    assume_present,
    make_tuple,
)
from kin.frontend.ir.writer import Region
from kin.frontend.lowering.comprehensions import Comprehension
from kin.frontend.lowering.environment import Environment
from kin.frontend.syntax import flow, refusals
from kin.frontend.syntax.closures import Inner

OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.MatMult: operator.matmul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
}


def _is_array(value: Value) -> bool:
    return isinstance(value.type, types.Array)


def _is_numpy(value: Value) -> bool:
    """Whether it is an array, or one of NumPy's modules or functions."""
    known = value.constant
    name = "__name__" if isinstance(known, ModuleType) else "__module__"
    return _is_array(value) or str(getattr(known, name, "")).startswith("numpy")


class Expressions:
    def __init__(self, env: Environment, routine: Routine) -> None:
        self.env = env
        self._b = env.b
        self._routine = routine
        self.calls = Calls(env.b, routine)
        #: The variables of the comprehensions around the current expression, and those
        #: that the tests around it have narrowed.
        self.bound: dict[str, Value] = {}
        # In an expansion, elements meet the overloads that its caller's would.
        if not env.is_expansion:
            env.b.dispatch = self._dispatch

    def _dispatch(self, b: Builder) -> Calls:
        assert isinstance(b, FunctionBuilder)
        return self.calls if b is self._b else Calls(b, self._routine)

    def evaluate(self, node: ast.expr) -> Value:
        b, at = self._b, self.env.move_to
        at(node)
        match node:
            case ast.Name(name):
                return self._look_up(name)
            case ast.Constant(constant):
                return b.freeze(constant)
            case ast.BinOp(left, op, right):
                operands = self._evaluate_pair(left, right)
                return self.operate(node, OPERATORS[type(op)], operands)
            case ast.Call():
                return self._call(node)
            case ast.Subscript(target, index):
                operands = self.evaluate_subscript(target, index)
                return self.operate(node, operator.getitem, operands)
            case ast.Attribute(target, name):
                value = self.evaluate(target)
                at(node)
                return self.calls.attribute(value, name)
            case ast.UnaryOp(
                ast.USub(), ast.Constant(int() | float() | complex() as x)
            ):
                return b.freeze(-x)
            case ast.UnaryOp(ast.Not(), operand):
                if not b.overloads(operator.not_):
                    return b.negate(self.test(operand))
                return self.operate(node, operator.not_, [self.evaluate(operand)])
            case ast.UnaryOp(op, operand):
                return self.operate(node, OPERATORS[type(op)], [self.evaluate(operand)])
            case ast.Compare(left):
                return self._compare(node, self.evaluate(left), 0)
            case ast.BoolOp(op, operands):
                return self._short_circuit(op, operands, self.evaluate)
            case ast.IfExp(test, then, otherwise):
                flag = self.test(test)
                at(node)
                return self._choose(
                    flag,
                    lambda: self.assuming(test, True, lambda: self.evaluate(then)),
                    lambda: self.assuming(
                        test, False, lambda: self.evaluate(otherwise)
                    ),
                )
            case ast.Tuple(items):
                return make_tuple(self.evaluate_all(items))
            case ast.List(items):
                return self.make_list(node, self.evaluate_all(items))
            case ast.ListComp():
                return Comprehension(self, node).build_list()
            case ast.Slice(start, stop, step):
                bounds = [self.evaluate(x) if x else NONE for x in (start, stop, step)]
                return b.call(slice, *bounds)
        raise b.unsupported(*refusals.describe(node))

    def test(self, node: ast.expr) -> Value:
        """`bool(node)`, for which the operands of `and` need no common type."""
        if isinstance(node, ast.BoolOp):
            return self._short_circuit(node.op, node.values, self.test)
        value = self.evaluate(node)
        self.env.move_to(node)
        return self._truth(value)

    def assuming(self, test: ast.expr, holds: bool, emit: Callable[[], Value]) -> Value:
        """Emits an expression that is only reached if `test` has this outcome."""
        outer = self.bound
        self.bound = outer | {
            name: assume_present(value)
            for name in flow.not_none(test, holds)
            if (value := outer.get(name) or self.env.values.get(name))
            and isinstance(value.type, types.Optional)
        }
        try:
            return emit()
        finally:
            self.bound = outer

    def _truth(self, value: Value) -> Value:
        if self._b.overloads(operator.truth) or _is_array(value):
            value = self.calls.call(operator.truth, [value], {})
        return self._b.truth(value)

    def operate(
        self, node: ast.expr | ast.stmt, function: object, operands: Sequence[Value]
    ) -> Value:
        self.env.move_to(node)
        return self.calls.call(function, operands, {})

    def evaluate_all(
        self, nodes: Sequence[ast.expr], *, for_numpy: bool = False
    ) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            if not isinstance(node, ast.Starred):
                values.append(self.evaluate_for(node, for_numpy))
                continue
            value = self.evaluate(node.value)
            if not isinstance(value.type, types.Tuple):
                raise self._b.error(f"'*' needs a tuple, not {value.type}")
            values += value.items
        return values

    def evaluate_for(self, node: ast.expr, for_numpy: bool) -> Value:
        """To NumPy, a list that is written out is as good as a tuple."""
        if for_numpy and isinstance(node, ast.List | ast.Tuple):
            return make_tuple(self.evaluate_all(node.elts, for_numpy=True))
        if for_numpy and isinstance(node, ast.ListComp):
            return Comprehension(self, node).emit(for_numpy=True)
        return self.evaluate(node)

    def _evaluate_pair(self, left: ast.expr, right: ast.expr) -> list[Value]:
        is_array = False
        if isinstance(left, ast.List):
            with self._b.inside(Region()):
                is_array = _is_array(self.evaluate(right))
        first = self.evaluate_for(left, is_array)
        return [first, self.evaluate_for(right, _is_array(first))]

    def make_list(self, node: ast.expr, items: Sequence[Value]) -> Value:
        self.env.move_to(node)
        self.check_not_escaping(make_tuple(items))
        return self._b.call(list, make_tuple(items))

    def check_not_escaping(self, value: Value) -> None:
        """An inner function is given its variables where it is named, not later."""
        inner = value.items[0].constant if value.items else None
        if not isinstance(inner, Inner):
            for item in value.items:
                self.check_not_escaping(item)
        elif value.items[1:] and inner.parent is (
            self._routine.inner or self._routine.function
        ):
            raise self._b.unsupported(
                f"keeping the inner function '{inner.name}' under another name",
                "call it, or pass it to a function",
            )

    def evaluate_subscript(self, target: ast.expr, index: ast.expr) -> list[Value]:
        container = self.evaluate(target)
        item = self.evaluate_for(index, _is_numpy(container))
        # A whole list is one index, where a tuple has one for each axis.
        is_list = isinstance(index, ast.List | ast.ListComp)
        return [container, make_tuple([item]) if is_list else item]

    def _look_up(self, name: str) -> Value:
        function = self._routine.function
        code = function.__code__
        if name in self.bound:
            return self.bound[name]
        inner = self._routine.inner
        if name in (inner.variables if inner else code.co_varnames + code.co_cellvars):
            return self.env.read(name)
        try:
            found = self._b.table.frozen.variable(function, name)
        except KeyError:
            raise refuse_name(self._b, function, name) from None
        return self._b.freeze(found)

    def _call(self, node: ast.Call) -> Value:
        callee = node.func
        first = self.evaluate(
            callee.value if isinstance(callee, ast.Attribute) else callee
        )
        for_numpy = _is_numpy(first) or first.type == types.npy_rng
        match node.args:
            case [ast.GeneratorExp() | ast.ListComp() as items, *rest] if isinstance(
                callee, ast.Name
            ) and any(
                first.constant is x for x in (sum, min, max, list, tuple, sorted)
            ):
                args = [Comprehension(self, items).emit(), *self.evaluate_all(rest)]
            case _:
                args = self.evaluate_all(node.args, for_numpy=for_numpy)
        kwargs = {}
        for keyword in node.keywords:
            if keyword.arg is None:
                self.env.move_to(keyword.value)
                raise self._b.unsupported("'**' in a call", "name each argument")
            kwargs[keyword.arg] = self.evaluate_for(keyword.value, for_numpy)
        self.env.move_to(node)
        if isinstance(callee, ast.Attribute):
            return self.calls.method(first, callee.attr, args, kwargs)
        return self.calls.call_value(first, args, kwargs)

    def _compare(self, node: ast.Compare, left: Value, position: int) -> Value:
        b, op, other = self._b, node.ops[position], node.comparators[position]
        if isinstance(op, ast.In | ast.NotIn):
            if isinstance(other, ast.List | ast.Set):
                right = make_tuple(self.evaluate_all(other.elts))
            else:
                right = self.evaluate(other)
            result = self.operate(node, operator.contains, [right, left])
            result = b.negate(result) if isinstance(op, ast.NotIn) else result
        else:
            right = self.evaluate_for(other, _is_array(left))
            result = self.operate(node, OPERATORS[type(op)], [left, right])
        if position + 1 == len(node.ops):
            return result
        return b.choose(
            self._truth(result),
            lambda: self._compare(node, right, position + 1),
            lambda: result,
        )

    def _short_circuit(
        self,
        op: ast.boolop,
        operands: Sequence[ast.expr],
        evaluate: Callable[[ast.expr], Value],
    ) -> Value:
        first = evaluate(operands[0])
        if len(operands) == 1:
            return first

        def rest() -> Value:
            return self.assuming(
                operands[0],
                isinstance(op, ast.And),
                lambda: self._short_circuit(op, operands[1:], evaluate),
            )

        holds = first if evaluate == self.test else self._truth(first)
        if isinstance(op, ast.And):
            return self._choose(holds, rest, lambda: first)
        return self._choose(holds, lambda: assume_present(first), rest)

    def _choose(
        self, test: Value, then: Callable[[], Value], otherwise: Callable[[], Value]
    ) -> Value:
        """If one side recurses before any result is known, the other gives the type."""
        try:
            return self._b.choose(test, then, otherwise)
        except UnknownResultError as error:
            if test.constant is not None:
                raise
            self.env.unknown_result = self.env.unknown_result or error
        try:
            return then()
        except UnknownResultError:
            return otherwise()
