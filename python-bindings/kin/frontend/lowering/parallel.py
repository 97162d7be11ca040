"""Emits a `prange` loop as an `scf.parallel`, and finds its reductions."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir import memory, origins
from kin.frontend.ir.type_info import Slot, flatten
from kin.frontend.ir.values import Value
from kin.frontend.ir.writer import Region, declare_values, list_operands
from kin.frontend.lowering.environment import Frame, Scope
from kin.frontend.lowering.expressions import OPERATORS, Expressions
from kin.frontend.lowering.loops import Span
from kin.frontend.lowering.phis import Carried
from kin.frontend.syntax import flow
from kin.mlir import providers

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
        expressions: Expressions,
    ) -> None:
        self._frame = frame
        self._b = frame.b
        self._node = node
        self._targets = targets
        self._expressions = expressions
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
                function = self._expressions.evaluate(callee).constant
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

    def emit(self, span: Span, body: Callable[[str], None]) -> bool:
        """Emits nothing, and returns False, if the loop must run in order."""
        b, frame = self._b, self._frame
        for jump in sorted(flow.jumps(self._node.body) - {flow.CONTINUE}):
            raise b.unsupported(
                f"'{jump.lstrip('$')}' in a prange loop",
                "its iterations run in no order; use range, or continue",
            )
        shared = self._assigned & self._targets.after_continue & frame.values.keys()
        combiners = {name: self._find_combiner(name) for name in sorted(shared)}
        initial = {name: frame.read(name) for name in combiners}
        carried, position = Carried(frame, self._node, initial), b.fresh()

        def run() -> Region:
            with b.inside(Region()) as region:
                self._run_body(carried, combiners, initial, lambda: body(position))
            return region

        region = carried.settle(
            run, lambda: any(self._is_ordered(n, combiners[n], carried) for n in shared)
        )
        if region is None:
            # A serial loop carries more, and finds out what for itself.
            frame.findings.carried.pop(self._node, None)
            return False

        slots = carried.slots
        header = (
            f"scf.parallel ({position}) = ({span.lower}) to ({span.upper}) "
            f"step ({b.index(1)})"
        )
        if slots:
            first = (slot.convert(b, initial[name]).ir for name, slot in slots.items())
            header += f" init ({', '.join(first)})"
            header += f" -> ({', '.join(flatten(slots.values()))})"
        names = iter(b.nest(len(slots), header, region))
        results = {name: slot.borrow(names) for name, slot in slots.items()}
        carried.end_loop(results)
        frame.forget(self._assigned)
        frame.values.update(results)
        return True

    def _is_ordered(self, name: str, combiner: _Combiner, carried: Carried) -> bool:
        """Whether regrouping the reduction could change more than its rounding."""
        slot = carried.slots[name]
        type = slot.type
        if slot.origin >= origins.WIDE:
            return True  # A term that starts from 0 could leave the uint64.
        plain = [OPERATORS[op] for op in _COMBINERS if _COMBINERS[op] is combiner]
        overloaded = self._expressions.calls.overloaded
        if providers.may_change_arithmetic(self._b.options.hardware) or any(
            (each, type) in overloaded
            for each in (combiner, *plain, *map(rules.in_place, plain))
        ):
            return True
        # With `locals=`, each partial result is cut down to the variable's type.
        converted = self._frame.converted.get(name, ())
        if type in types.floats or type in types.complexes:
            return False
        wraps = type in types.integers and combiner not in _EXTREMES
        return any(not (wraps and each in types.integers) for each in converted)

    def _run_body(
        self,
        carried: Carried,
        combiners: dict[str, _Combiner],
        initial: dict[str, Value],
        body: Callable[[], None],
    ) -> None:
        b, frame = self._b, self._frame
        outside, outer = frame.values, frame.scope
        frame.values, frame.scope = dict(outside), Scope(self._targets, self._assigned)
        frame.forget(self._assigned)
        starts = {}
        for name, slot in carried.slots.items():
            assert isinstance(slot.type, types.Scalar)
            start = initial[name]
            if combiners[name] in _IDENTITIES:
                start = b.literal(_IDENTITIES[combiners[name]], slot.type)
            # Nothing that is known of it holds for the variable.
            starts[name] = slot.borrow(iter(slot.lend(b, start)))
            frame.converted.pop(name, None)
        frame.values.update(starts)
        carried.begin_trip(starts)
        try:
            body()
            frame.move_to(self._node)
            terms = {name: frame.values.get(name, starts[name]) for name in starts}
            for name, term in terms.items():
                carried.widen(name, term)
        finally:
            frame.values, frame.scope, frame.falls_through = outside, outer, True
        if carried.has_settled:
            self._reduce(carried.slots, combiners, terms)

    def _reduce(
        self,
        slots: dict[str, Slot],
        combiners: dict[str, _Combiner],
        terms: dict[str, Value],
    ) -> None:
        b = self._b
        memory.release(b)
        names = [slot.convert(b, terms[name]).ir for name, slot in slots.items()]
        pieces: list[str | Region] = []
        for name, slot in slots.items():
            type, pair = slot.type, [b.fresh(), b.fresh()]
            with b.inside(Region()) as region, b.taking_literally(False):
                b.emit_raw(f"^pair({declare_values(pair, [type.ir] * 2)}):")
                both = b.call(combiners[name], *(Value(type, (n,)) for n in pair))
                b.emit(f"scf.reduce.return {b.cast(both, type).ir} : {type.ir}")
            pieces += [",", region]
        operands = list_operands(names, flatten(slots.values())).strip()
        b.nest(0, f"scf.reduce({operands})" if names else "scf.reduce", *pieces[1:])
