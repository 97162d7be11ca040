"""Emits a `prange` loop as an `scf.parallel`, and finds its reductions.

A variable that the loop assigns is private to an iteration, unless it is live at the
header. Then each use of it must be part of a reduction. The body starts from the
operator's identity, and what the variable holds at the end is that iteration's term:

    for i in prange(n):         scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%s) {
        s -= a[i]                 %term = arith.subf %minus_zero, %a_i
                                  scf.reduce(%term) { arith.addf }
                                }
"""

import ast
import operator
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.definitions.effects import ChangesList, Effect
from kin.frontend.ir import memory, origins
from kin.frontend.ir.type_info import TypeInfo, flatten
from kin.frontend.ir.values import Value, reachable_types
from kin.frontend.ir.writer import Region, declare_values, list_operands
from kin.frontend.lowering.environment import LoopContext
from kin.frontend.lowering.expressions import OPERATORS, Expressions
from kin.frontend.lowering.loops import IterationSpace
from kin.frontend.lowering.phis import HeaderPhis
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
    def __init__(self, e: Expressions, node: ast.For, live: flow.LoopLiveness) -> None:
        self._env = e.env
        self._b = e.env.b
        self._node = node
        self._live = live
        self._expressions = e
        self._assigned = flow.assigned(node.target, *node.body)
        self._combiners: dict[str, _Combiner] = {}

    def _match_update(
        self, node: ast.AST, name: str
    ) -> tuple[_Combiner, list[ast.expr]] | None:
        """If `node` reduces into `name`, how, and its mentions of the name."""
        match node:
            case ast.AugAssign(ast.Name(assigned) as target, op) if assigned == name:
                if type(op) in _COMBINERS:
                    return _COMBINERS[type(op)], [target]
            case ast.Assign([ast.Name(assigned) as target], value) if assigned == name:
                if isinstance(value, ast.BinOp):
                    combiner = _COMBINERS.get(type(value.op))
                    if combiner and (use := _find_operand(value, name, combiner)):
                        return combiner, [target, use]
                elif isinstance(value, ast.Call):
                    function = self._expressions.evaluate(value.func).constant
                    uses = [each for each in value.args if _is_name(each, name)]
                    if uses and any(function is each for each in _EXTREMES):
                        return function, [target, *uses]
        return None

    def _find_combiner(self, name: str) -> _Combiner:
        b, at = self._b, self._env.move_to
        roots = [self._node.target, *self._node.body]
        nodes = [each for root in roots for each in ast.walk(root)]
        combiners, matched = [], set()
        for node in nodes:
            if update := self._match_update(node, name):
                combiners.append(update[0])
                matched.update(update[1])
        for node in nodes:
            if isinstance(node, ast.Name) and node.id == name and node not in matched:
                at(node)
                raise b.error(
                    f"the iterations of a prange loop share '{name}', "
                    "and this use of it is not a reduction",
                    f"{_HINT}; otherwise use range, or store into an array",
                )
        at(self._node)
        if len(set(combiners)) > 1:
            raise b.error(f"'{name}' is reduced with operators that do not mix", _HINT)
        type = self._env.values[name].type
        if not isinstance(type, types.Scalar):
            raise b.error(
                f"a prange loop cannot reduce into '{name}', which is {type}",
                "reduce numbers, or give each iteration a row of its own",
            )
        return combiners[0]

    def emit(
        self, space: IterationSpace, body: Callable[[str], None], is_trusted: bool
    ) -> bool:
        """Emits nothing, and returns False, if the loop must run in order."""
        b, env = self._b, self._env
        for jump in sorted(flow.jumps(self._node.body) - {flow.CONTINUE}):
            raise b.unsupported(
                f"'{jump.lstrip('$')}' in a prange loop",
                "its iterations run in no order; use range, or continue",
            )
        shared = self._assigned & self._live.at_header & env.values.keys()
        self._combiners = {name: self._find_combiner(name) for name in sorted(shared)}
        initial = {name: env.read(name) for name in self._combiners}
        phis, position = HeaderPhis(env, self._node, initial), b.fresh()

        effects: set[Hashable] = set()

        def run() -> Region:
            outer, b.effects = b.effects, effects
            try:
                with b.inside(Region()) as region:
                    self._emit_body(phis, initial, lambda: body(position))
            finally:
                b.effects = outer
                outer |= effects
            return region

        def needs_order() -> bool:
            is_ordered = any(self._is_ordered(n, phis.assumed[n]) for n in shared)
            return is_ordered or self._changes_shared(effects)

        region = phis.find_fixed_point(run, needs_order)
        if region is None:
            # A serial loop has other phis, so it must not resume from these.
            env.phi_types.pop(self._node, None)
            return False

        infos = phis.assumed
        header = (
            f"scf.parallel ({position}) = ({space.lower}) to ({space.upper}) "
            f"step ({b.index(1)})"
        )
        if infos:
            first = (info.convert(b, initial[name]).ir for name, info in infos.items())
            header += f" init ({', '.join(first)})"
            header += f" -> ({', '.join(flatten(infos.values()))})"
        mark = f'{{kin.prange = "{"trusted" if is_trusted else "checked"}"}}'
        names = iter(b.nest(len(infos), header, region, mark))
        results = {name: info.receive(names) for name, info in infos.items()}
        phis.end_loop(results)
        env.kill(self._assigned)
        env.values.update(results)
        return True

    def _changes_shared(self, effects: set[Hashable]) -> bool:
        """Whether the body may change a list or a generator from before the loop."""
        values = self._env.values
        read = self._live.at_header & flow.read(self._node) & values.keys()
        return Effect.USES_GENERATOR in effects or any(
            isinstance(each, types.List) and ChangesList(each) in effects
            for name in read
            for each in reachable_types(values[name].type)
        )

    def _is_ordered(self, name: str, info: TypeInfo) -> bool:
        """Whether regrouping the reduction could change more than its rounding."""
        combiner, type = self._combiners[name], info.type
        if info.origin >= origins.WIDE:
            return True  # A term that starts from 0 could leave the uint64.
        plain = [OPERATORS[op] for op in _COMBINERS if _COMBINERS[op] is combiner]
        overloaded = self._expressions.calls.overloaded
        if providers.may_change_arithmetic(self._b.options.hardware) or any(
            (each, type) in overloaded
            for each in (combiner, *plain, *map(rules.in_place, plain))
        ):
            return True
        # With `locals=`, each partial result is cut down to the variable's type.
        converted = self._env.converted.get(name, ())
        if type in types.floats or type in types.complexes:
            return False
        wraps = type in types.integers and combiner not in _EXTREMES
        return any(not (wraps and each in types.integers) for each in converted)

    def _emit_body(
        self, phis: HeaderPhis, initial: dict[str, Value], body: Callable[[], None]
    ) -> None:
        b, env = self._b, self._env
        outside, outer = env.values, env.loop
        env.values, env.loop = dict(outside), LoopContext(self._live, self._assigned)
        env.kill(self._assigned)
        starts = {}
        for name, info in phis.assumed.items():
            assert isinstance(info.type, types.Scalar)
            start = initial[name]
            if self._combiners[name] in _IDENTITIES:
                start = b.literal(_IDENTITIES[self._combiners[name]], info.type)
            # The body must not take the variable for a constant.
            starts[name] = info.receive(iter(info.pass_borrowed(b, start)))
            env.converted.pop(name, None)
        env.values.update(starts)
        phis.begin_body(starts)
        try:
            body()
            env.move_to(self._node)
            terms = {name: env.values.get(name, starts[name]) for name in starts}
            for name, term in terms.items():
                phis.add_back_edge(name, term)
        finally:
            env.values, env.loop, env.falls_through = outside, outer, True
        if phis.are_stable:
            self._emit_reduce(phis.assumed, terms)

    def _emit_reduce(self, infos: dict[str, TypeInfo], terms: dict[str, Value]) -> None:
        b = self._b
        memory.release(b)
        names = [info.convert(b, terms[name]).ir for name, info in infos.items()]
        pieces: list[str | Region] = []
        for name, info in infos.items():
            type, pair = info.type, [b.fresh(), b.fresh()]
            with b.inside(Region()) as region, b.taking_literally(False):
                b.emit_raw(f"^pair({declare_values(pair, [type.ir] * 2)}):")
                both = b.call(self._combiners[name], *(Value(type, (n,)) for n in pair))
                b.emit(f"scf.reduce.return {b.cast(both, type).ir} : {type.ir}")
            pieces += [",", region]
        operands = list_operands(names, flatten(infos.values())).strip()
        b.nest(0, f"scf.reduce({operands})" if names else "scf.reduce", *pieces[1:])
