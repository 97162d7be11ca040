"""Emits a `prange` loop as an `scf.parallel`, and finds its reductions."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from kin import types
from kin.frontend import flow, memory
from kin.frontend.frame import Frame
from kin.frontend.loops import Span
from kin.frontend.values import Value
from kin.frontend.writer import Region, declare_values, list_operands

_Combiner = Callable[..., Any]

# Each iteration starts from the identity, so `s -= x` leaves a term to add.
_COMBINERS: dict[type[ast.AST], _Combiner] = {
    ast.Add: operator.add,
    ast.Sub: operator.add,
    ast.Mult: operator.mul,
    ast.Div: operator.mul,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
# The others are idempotent, so their initial value serves.
_IDENTITIES: dict[_Combiner, float] = {
    operator.add: -0.0,
    operator.mul: 1,
    operator.xor: 0,
}
_EXTREMES = (min, max, np.minimum, np.maximum, np.fmin, np.fmax)
_HINT = "a prange loop can reduce with +=, -=, *=, /=, &=, |=, ^=, min and max"


def _is_name(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def _find_operand(node: ast.expr, name: str, combiner: _Combiner) -> ast.expr | None:
    """The use of `name` that `node` only combines with other terms."""
    if _is_name(node, name):
        return node
    if not isinstance(node, ast.BinOp) or _COMBINERS.get(type(node.op)) is not combiner:
        return None
    found = _find_operand(node.left, name, combiner)
    if found or isinstance(node.op, ast.Sub | ast.Div):
        return found
    return _find_operand(node.right, name, combiner)


class ParallelLoop:
    def __init__(
        self,
        frame: Frame,
        node: ast.For,
        targets: flow.Targets,
        evaluate: Callable[[ast.expr], Value],
    ) -> None:
        self._frame = frame
        self._b = frame.b
        self._node = node
        self._targets = targets
        self._evaluate = evaluate
        self._assigned = flow.assigned(node.target, *node.body)

    def _read_update(
        self, node: ast.AST, name: str
    ) -> tuple[_Combiner, list[ast.expr]] | None:
        """If `node` reduces into `name`, how, and its mentions of the name."""
        match node:
            case ast.AugAssign(target, op) if _is_name(target, name):
                if type(op) in _COMBINERS:
                    return _COMBINERS[type(op)], [target]
            case ast.Assign([target], ast.BinOp(op=op) as sum) if _is_name(
                target, name
            ):
                combiner = _COMBINERS.get(type(op))
                if combiner and (operand := _find_operand(sum, name, combiner)):
                    return combiner, [target, operand]
            case ast.Assign([target], ast.Call(callee, args)) if _is_name(target, name):
                function = self._evaluate(callee).constant
                if any(function is each for each in _EXTREMES):
                    return function, [target, *(x for x in args if _is_name(x, name))]
        return None

    def _find_combiner(self, name: str) -> _Combiner:
        b, at = self._b, self._frame.move_to
        roots = [self._node.target, *self._node.body]
        nodes = [each for root in roots for each in ast.walk(root)]
        combiners, explained = [], set()
        for node in nodes:
            update = self._read_update(node, name)
            if update and (len(update[1]) > 1 or isinstance(node, ast.AugAssign)):
                combiners.append(update[0])
                explained.update(update[1])
        for node in nodes:
            if isinstance(node, ast.Name) and node.id == name and node not in explained:
                at(node)
                raise b.error(
                    f"the iterations of a prange loop share '{name}', "
                    "and this use of it is not a reduction",
                    f"{_HINT}; otherwise use range, or store into an array",
                )
        at(self._node)
        if len(set(combiners)) > 1:
            raise b.error(f"'{name}' is reduced with operators that do not mix", _HINT)
        type = self._frame.values[name].type
        if not isinstance(type, types.Scalar):
            raise b.error(
                f"a prange loop cannot reduce into '{name}', which is {type}",
                "reduce numbers, or give each iteration a row of its own",
            )
        return combiners[0]

    def emit(self, span: Span, body: Callable[[str], None]) -> None:
        b, frame = self._b, self._frame
        for jump in sorted(flow.jumps(self._node.body) - {flow.CONTINUE}):
            raise b.unsupported(
                f"'{jump.lstrip('$')}' in a prange loop",
                "its iterations run in no order; use range, or continue",
            )
        shared = self._assigned & self._targets.after_continue & frame.values.keys()
        combiners = {name: self._find_combiner(name) for name in sorted(shared)}
        initial = {name: frame.read(name) for name in combiners}
        frame.forget(self._assigned)
        outside, outer = frame.values, frame.targets

        position = b.fresh()
        frame.values, frame.targets = dict(outside), self._targets
        try:
            with b.inside(Region()) as region:
                for name, value in initial.items():
                    frame.assign(name, self._identity(combiners[name], value))
                body(position)
                frame.move_to(self._node)
                self._reduce(combiners, initial)
        finally:
            frame.values, frame.targets, frame.falls_through = outside, outer, True

        header = (
            f"scf.parallel ({position}) = ({span.lower}) to ({span.upper}) "
            f"step ({b.index(1)})"
        )
        if initial:
            header += f" init ({', '.join(value.ir for value in initial.values())})"
            header += f" -> ({', '.join(value.type.ir for value in initial.values())})"
        results = b.nest(len(initial), header, region)
        for (name, value), result in zip(initial.items(), results, strict=True):
            frame.assign(name, Value(value.type, (result,)))

    def _identity(self, combiner: _Combiner, initial: Value) -> Value:
        assert isinstance(initial.type, types.Scalar)
        if combiner not in _IDENTITIES:
            return initial
        return self._b.literal(_IDENTITIES[combiner], initial.type)

    def _reduce(
        self, combiners: dict[str, _Combiner], initial: dict[str, Value]
    ) -> None:
        b = self._b
        memory.release(b)
        terms = [
            b.cast(self._frame.values.get(name, value), value.type).ir
            for name, value in initial.items()
        ]
        ir_types = [value.type.ir for value in initial.values()]
        pieces: list[str | Region] = []
        for name, value in initial.items():
            type, names = value.type, [b.fresh(), b.fresh()]
            with b.inside(Region()) as region:
                b.emit_raw(f"^pair({declare_values(names, [type.ir] * 2)}):")
                both = b.call(combiners[name], *(Value(type, (n,)) for n in names))
                b.emit(f"scf.reduce.return {b.cast(both, type).ir} : {type.ir}")
            pieces += [",", region]
        operands = list_operands(terms, ir_types).strip()
        b.nest(0, f"scf.reduce({operands})" if terms else "scf.reduce", *pieces[1:])
