"""Emits sequential loops: `scf.for` where none leaves early, and else `scf.while`."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from kin import errors, types
from kin.frontend.ir import memory
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.type_info import Slot, flatten, leave
from kin.frontend.ir.values import Value
from kin.frontend.ir.writer import Region, declare_values, list_operands
from kin.frontend.lowering.environment import ASSIGNED, Frame, Scope
from kin.frontend.lowering.phis import Carried
from kin.frontend.syntax import flow
from kin.frontend.syntax.flow import BREAK, CONTINUE, JUMPS, RESULT, RETURN
from kin.rules.objects.ranges import Range

_T = TypeVar("_T")
_FLAG = Slot(types.boolean)


class Span(NamedTuple):
    """The positions that a `for` loop visits, and the item at each."""

    lower: str
    upper: str
    item: Callable[[str], Value]


def span_of(b: Builder, iterable: Value) -> Span:
    if isinstance(iterable.type, Range):
        start, stop, step = iterable.items
        if step.constant == 1 and start.type is stop.type is types.int64:

            def item(position: str) -> Value:
                count = b.from_index(position, start.nonnegative)
                return replace(count, forward=start.forward, least=start.least)

            return Span(b.to_index(start), b.to_index(stop), item)
    iteration = b.iterate(iterable)
    return Span(b.index(0), iteration.length, iteration.item)


def _pair(names: Sequence[str], operands: Sequence[str]) -> str:
    return ", ".join(map(" = ".join, zip(names, operands, strict=True)))


class Loop:
    def __init__(self, frame: Frame, node: flow.Loop, targets: flow.Targets) -> None:
        self._frame = frame
        self._b = frame.b
        self._node = node
        self._exits = sorted(flow.jumps(node.body) - {CONTINUE})
        own = [node.target] if isinstance(node, ast.For) else []
        self._assigned = flow.assigned(*own, *node.body)
        self._live = targets.after_continue
        self._outside = frame.values
        self.scope = Scope(targets, self._assigned, node in frame.findings.separated)
        #: The jumps that the body turned out to hold.
        self._taken: set[str] = set()
        self._begin()

    def _begin(self) -> None:
        scope, values = self.scope, self._outside
        #: What only a trip that leaves the loop has a value for.
        self._leaving = [name + BREAK for name in scope.list_separated(BREAK)]
        self._leaving += [RESULT] * (RETURN in self._exits)
        live = self._live | scope.targets.after_break
        self._variables = [*sorted(self._assigned & live), *self._leaving]
        entering = {n: values[n] for n in self._assigned & self._live if n in values}
        self._carried = Carried(self._frame, self._node, entering)
        for name in self._exits:
            self._carried.add(name, _FLAG)
        self._note_unassigned(values, self._live)

    def _note_unassigned(self, values: dict[str, Value], needs: flow.Names) -> None:
        for name in needs.intersection(self._variables) - {RESULT}:
            if name not in values or name + ASSIGNED in values:
                self._carried.add(name + ASSIGNED, _FLAG)

    def _settle(self, emit: Callable[[], _T]) -> _T:
        frame, scope = self._frame, self.scope

        def must_separate() -> bool:
            return scope.has_conflict and not scope.separates

        def attempt() -> _T | None:
            try:
                return emit()
            except errors.TypingError:
                if must_separate():
                    return None
                raise

        while (result := self._carried.settle(attempt, must_separate)) is None:
            scope.separates = True
            frame.findings.separated.add(self._node)
            # They were found with types that should not have met.
            frame.findings.carried.clear()
            self._begin()
        return result

    def _current(self, needs: flow.Names) -> list[Value]:
        """What is carried now, with a placeholder where that does not matter."""
        values, found = self._frame.values, []
        for name, slot in self._carried.slots.items():
            variable = name.removesuffix(ASSIGNED)
            if variable != name:
                found.append(values.get(name, self._frame.flag(variable in values)))
            elif name in values and (name in needs or name in self._exits):
                found.append(values[name])
            else:
                found.append(slot.placeholder(self._b))
        return found

    def _list_initial(self) -> list[str]:
        self._frame.values = self._outside
        pairs = zip(
            self._carried.slots.values(), self._current(self._live), strict=True
        )
        return [
            operand
            for slot, value in pairs
            for operand in slot.give(self._b, value, is_last_use=False)
        ]

    @property
    def _ir_types(self) -> list[str]:
        return flatten(self._carried.slots.values())

    def _enter(self, names: Iterable[str], *, takes: bool = True) -> dict[str, Value]:
        frame, parts = self._frame, iter(names)
        frame.values, frame.falls_through = dict(self._outside), True
        frame.forget([*self._assigned, *self._leaving])
        carried = {
            name: slot.take(self._b, parts) if takes else slot.borrow(parts)
            for name, slot in self._carried.slots.items()
        }
        frame.values.update(carried)
        return carried

    def _run_body(self, names: Sequence[str], body: Callable[[], None]) -> list[str]:
        """Emits one trip, and returns what it passes to the next."""
        frame, outer, carried = self._frame, self._frame.scope, self._carried
        carried.begin_trip(self._enter(names))
        frame.forget([*self._exits, *self._leaving])
        frame.scope = self.scope
        try:
            body()
            frame.move_to(self._node)
            self._land_continue()
            needs = frame.needs(self._live)
        finally:
            frame.scope = outer
        self._taken = {kind for kind in self._exits if kind in frame.values}
        for name in self._variables:
            if name in needs and (value := frame.values.get(name)):
                head = carried.slots.get(name)
                if BREAK in self._taken and name in self._live and head:
                    self.scope.has_conflict |= head.type != value.type
                carried.widen(name, value)
        self._note_unassigned(frame.values, needs)
        if not carried.has_settled:
            return []
        return leave(self._b, carried.slots.values(), self._current(needs))

    def _land_continue(self) -> None:
        frame = self._frame
        falls_through, continues = frame.falls_through, frame.values.get(CONTINUE)

        def land() -> None:
            frame.land(CONTINUE, self.scope)
            frame.forget(JUMPS)

        def go_on() -> None:
            frame.forget([CONTINUE])
            frame.falls_through = falls_through

        if continues and self.scope.separates:
            frame.fork(continues.ir, land, go_on, self._live)

    def _finish(self, results: Sequence[str]) -> None:
        self._carried.end_loop(self._enter(results))
        self._frame.forget(set(self._exits) - self._taken)

    def emit_for(self, span: Span, body: Callable[[str], None]) -> None:
        b = self._b
        if self._exits:

            def remains(position: str) -> Value:
                test = f"arith.cmpi slt, {position}, {span.upper} : index"
                return b.value(types.boolean, test)

            self.emit_while(remains, body, span.lower)
            return
        position = b.fresh()

        def emit() -> tuple[list[str], Region]:
            names = [b.fresh() for _ in self._ir_types]
            with b.inside(Region()) as region:
                operands = self._run_body(names, lambda: body(position))
                b.emit(f"scf.yield{list_operands(operands, self._ir_types)}")
            return names, region

        names, region = self._settle(emit)
        header = f"scf.for {position} = {span.lower} to {span.upper} step {b.index(1)}"
        if names:
            results = ", ".join(self._ir_types)
            header += f" iter_args({_pair(names, self._list_initial())}) -> ({results})"
        self._finish(b.nest(len(names), header, region))

    def emit_while(
        self,
        test: Callable[[str], Value],
        body: Callable[[str], None],
        start: str | None = None,
    ) -> None:
        """Given `start`, the loop counts from it, and passes the count to both."""
        b, frame, count = self._b, self._frame, ["index"] * bool(start)

        def emit() -> tuple[list[str], Region, Region]:
            ir_types = self._ir_types + count
            tested = [b.fresh() for _ in ir_types]
            with b.inside(Region()) as before:
                goes_on = self._run_test(
                    tested, lambda: test(tested[-1] if start else "")
                )
                b.emit(f"scf.condition({goes_on.ir}){list_operands(tested, ir_types)}")

            names = [b.fresh() for _ in ir_types]
            with b.inside(Region()) as after:
                if names:
                    b.emit_raw(f"^trip({declare_values(names, ir_types)}):")
                position = names[-1] if start else ""
                operands = self._run_body(names, lambda: body(position))
                if start:
                    operands.append(
                        b.op(f"arith.addi {position}, {b.index(1)} : index")
                    )
                if self._carried.has_settled:
                    b.emit(f"scf.yield{list_operands(operands, ir_types)}")
            return tested, before, after

        tested, before, after = self._settle(emit)
        initial = self._list_initial() + ([start] if start else [])
        listed = ", ".join(self._ir_types + count)
        header = f"scf.while ({_pair(tested, initial)}) : ({listed}) -> ({listed})"
        self._finish(b.nest(len(tested), header, before, "do", after))
        if flow.is_endless(self._node):
            frame.falls_through = BREAK in self._taken

    def _run_test(self, names: Sequence[str], test: Callable[[], Value]) -> Value:
        frame = self._frame
        self._enter(names, takes=False)
        stops = frame.any_of(self._exits) or frame.flag(False)
        goes_on = self._b.choose(stops, lambda: frame.flag(False), test)
        memory.release(self._b)
        return goes_on
