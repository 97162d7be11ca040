"""Emits sequential loops: `scf.for` if nothing leaves early, and else `scf.while`.

Each variable that the loop assigns, and that is live at its header or after it, gets a
phi, which is an argument of the loop's region. So do the flags of `break` and `return`,
which the condition tests first:

    for x in a:             scf.while (%break = %false, %s = %s0, %i = %c0) {
        if x < 0:             scf.condition(not %break and %i < %n) ...
            break           } do {
        s += x                ...
                            }
"""

import ast
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from kin import errors, types
from kin.frontend.ir import memory
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.type_info import TypeInfo, exit_region, flatten
from kin.frontend.ir.values import RangeType, Value
from kin.frontend.ir.writer import Region, declare_values, list_operands
from kin.frontend.lowering.environment import ASSIGNED, Environment, LoopContext
from kin.frontend.lowering.phis import HeaderPhis
from kin.frontend.syntax import flow
from kin.frontend.syntax.flow import BREAK, CONTINUE, JUMPS, RESULT, RETURN

_T = TypeVar("_T")
_FLAG = TypeInfo(types.boolean)


class IterationSpace(NamedTuple):
    """The bounds of a `for` loop's induction variable, and the item for each value."""

    lower: str
    upper: str
    item: Callable[[str], Value]
    #: Gives `upper` anew, if the loop may change it.
    measure: Callable[[], str] | None = None


def find_space(b: Builder, iterable: Value) -> IterationSpace:
    if isinstance(iterable.type, RangeType):
        start, stop, step = iterable.items
        if step.constant == 1 and start.type is stop.type is types.int64:
            return IterationSpace(b.to_index(start), b.to_index(stop), b.from_index)
    iteration = b.iterate(iterable)
    return IterationSpace(
        b.index(0), iteration.length, iteration.item, iteration.measure
    )


class SerialLoop:
    def __init__(
        self, env: Environment, node: flow.Loop, live: flow.LoopLiveness
    ) -> None:
        self._env = env
        self._b = env.b
        self._node = node
        self._exits = sorted(flow.jumps(node.body) - {CONTINUE})
        own = [node.target] if isinstance(node, ast.For) else []
        self._assigned = flow.assigned(*own, *node.body)
        self._live = live.at_header
        self._outside = env.values
        self.context = LoopContext(live, self._assigned, node in env.split_loops)
        #: The exits that are left once constant branches are dropped.
        self._taken: set[str] = set()
        self._place_phis()

    def _place_phis(self) -> None:
        context, values = self.context, self._outside
        #: The variables that have a value only once an exit has been taken.
        self._exit_values = [name + BREAK for name in context.list_split(BREAK)]
        self._exit_values += [RESULT] * (RETURN in self._exits)
        live = self._live | context.live.at_exit
        self._variables = [*sorted(self._assigned & live), *self._exit_values]
        entering = {n: values[n] for n in self._assigned & self._live if n in values}
        self._phis = HeaderPhis(self._env, self._node, entering)
        self._phis.found.update(dict.fromkeys(self._exits, _FLAG))
        self._add_assigned_flags(values, self._live)

    def _add_assigned_flags(self, values: dict[str, Value], live: flow.Names) -> None:
        for name in live.intersection(self._variables) - {RESULT}:
            if name not in values or name + ASSIGNED in values:
                self._phis.found[name + ASSIGNED] = _FLAG

    def _emit_until_stable(self, emit: Callable[[], _T]) -> _T:
        """Starts again if live ranges must be split; see `LoopContext`."""
        env, context = self._env, self.context

        def must_split() -> bool:
            return context.has_conflict and not context.splits_ranges

        def attempt() -> _T | None:
            try:
                return emit()
            except errors.TypingError:
                if must_split():
                    return None
                raise

        while (result := self._phis.find_fixed_point(attempt, must_split)) is None:
            context.splits_ranges = True
            env.split_loops.add(self._node)
            # They were found with types that should not have been joined.
            env.phi_types.clear()
            self._place_phis()
        return result

    def _list_incoming(self, live: flow.Names) -> list[Value]:
        """The present value for each phi, or a placeholder if its variable is dead."""
        values, found = self._env.values, []
        for name, info in self._phis.assumed.items():
            variable = name.removesuffix(ASSIGNED)
            if variable != name:
                found.append(values.get(name, self._b.boolean(variable in values)))
            elif name in values and (name in live or name in self._exits):
                found.append(values[name])
            else:
                found.append(info.placeholder(self._b))
        return found

    def _list_initial(self) -> list[str]:
        self._env.values = self._outside
        infos, values = self._phis.assumed.values(), self._list_incoming(self._live)
        return [
            operand
            for info, value in zip(infos, values, strict=True)
            for operand in info.pass_owned(self._b, value, is_last_use=False)
        ]

    @property
    def _ir_types(self) -> list[str]:
        return flatten(self._phis.assumed.values())

    def _bind_phis(self, names: Iterable[str], owns: bool = True) -> dict[str, Value]:
        """Makes the SSA values `names` the definitions of the loop's variables."""
        env, parts = self._env, iter(names)
        env.values, env.falls_through = dict(self._outside), True
        env.kill([*self._assigned, *self._exit_values])
        phis = {
            name: info.receive_owned(self._b, parts) if owns else info.receive(parts)
            for name, info in self._phis.assumed.items()
        }
        env.values.update(phis)
        return phis

    def _emit_body(self, names: Sequence[str], body: Callable[[], None]) -> list[str]:
        """Emits one iteration, and returns the operands of its back edge."""
        env, outer, phis = self._env, self._env.loop, self._phis
        phis.begin_body(self._bind_phis(names))
        env.kill([*self._exits, *self._exit_values])
        env.loop = self.context
        try:
            body()
            env.move_to(self._node)
            self._rejoin_continue()
            live = env.list_live(self._live)
        finally:
            env.loop = outer
        self._taken = {kind for kind in self._exits if kind in env.values}
        for name in self._variables:
            if name in live and (value := env.values.get(name)):
                assumed = phis.assumed.get(name)
                if BREAK in self._taken and name in self._live and assumed:
                    self.context.has_conflict |= assumed.type != value.type
                phis.add_back_edge(name, value)
        self._add_assigned_flags(env.values, live)
        if not phis.are_stable:
            return []
        return exit_region(self._b, phis.assumed.values(), self._list_incoming(live))

    def _rejoin_continue(self) -> None:
        env = self._env
        falls_through, continues = env.falls_through, env.values.get(CONTINUE)

        def rejoin() -> None:
            env.rejoin_ranges(CONTINUE, self.context)
            env.kill(JUMPS)

        def go_on() -> None:
            env.kill([CONTINUE])
            env.falls_through = falls_through

        if continues and self.context.splits_ranges:
            env.emit_if(continues.ir, rejoin, go_on, self._live)

    def _bind_results(self, results: Sequence[str]) -> None:
        self._phis.end_loop(self._bind_phis(results))
        self._env.kill(set(self._exits) - self._taken)

    def emit_for(self, space: IterationSpace, body: Callable[[str], None]) -> None:
        b = self._b
        if self._exits or space.measure:

            def remains(position: str) -> Value:
                upper = space.measure() if space.measure else space.upper
                test = f"arith.cmpi slt, {position}, {upper} : index"
                return b.value(types.boolean, test)

            self.emit_while(remains, body, space.lower)
            return
        position = b.fresh()

        def emit() -> tuple[list[str], Region]:
            names = [b.fresh() for _ in self._ir_types]
            with b.inside(Region()) as region:
                operands = self._emit_body(names, lambda: body(position))
                b.emit_yield(operands, self._ir_types)
            return names, region

        names, region = self._emit_until_stable(emit)
        carried = list(zip(names, self._list_initial(), self._ir_types, strict=True))
        results = b.emit_for(position, space.lower, space.upper, region, carried)
        self._bind_results(results)

    def emit_while(
        self,
        test: Callable[[str], Value],
        body: Callable[[str], None],
        start: str | None = None,
    ) -> None:
        """Given `start`, the loop counts from it, and passes the count to both."""
        b, counter = self._b, ["index"] * bool(start)

        def emit() -> tuple[list[str], Region, Region]:
            ir_types = self._ir_types + counter
            tested = [b.fresh() for _ in ir_types]
            with b.inside(Region()) as before:
                position = tested[-1] if start else ""
                goes_on = self._emit_test(tested, lambda: test(position))
                b.emit(f"scf.condition({goes_on.ir}){list_operands(tested, ir_types)}")

            names = [b.fresh() for _ in ir_types]
            with b.inside(Region()) as after:
                if names:
                    b.emit_raw(f"^trip({declare_values(names, ir_types)}):")
                position = names[-1] if start else ""
                operands = self._emit_body(names, lambda: body(position))
                if start:
                    operands += [b.op(f"arith.addi {position}, {b.index(1)} : index")]
                b.emit_yield(operands, ir_types)
            return tested, before, after

        tested, before, after = self._emit_until_stable(emit)
        initial = self._list_initial() + ([start] if start else [])
        pairs = ", ".join(map(" = ".join, zip(tested, initial, strict=True)))
        listed = ", ".join(self._ir_types + counter)
        header = f"scf.while ({pairs}) : ({listed}) -> ({listed})"
        self._bind_results(b.nest(len(tested), header, before, "do", after))
        if flow.is_endless(self._node):
            self._env.falls_through = BREAK in self._taken

    def _emit_test(self, names: Sequence[str], test: Callable[[], Value]) -> Value:
        b = self._b
        self._bind_phis(names, owns=False)
        stops = self._env.test_jumps(self._exits) or b.boolean(False)
        goes_on = b.choose(stops, lambda: b.boolean(False), test)
        memory.release(b)
        return goes_on
