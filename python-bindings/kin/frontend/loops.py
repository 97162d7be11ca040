"""Emits sequential loops: `scf.for` where none leaves early, and else `scf.while`."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from kin import types
from kin.frontend import flow, memory
from kin.frontend.builder import Builder
from kin.frontend.flow import BREAK, CONTINUE, RESULT, RETURN
from kin.frontend.frame import Frame, assigned_flag
from kin.frontend.iterables import Range
from kin.frontend.slots import Slot, flatten, leave
from kin.frontend.values import Value
from kin.frontend.writer import Region, declare_values, list_operands

_FLAG = Slot(types.boolean)


class Span(NamedTuple):
    """The positions that a `for` loop visits, and the item at each."""

    lower: str
    upper: str
    item: Callable[[str], Value]


def span_of(b: Builder, iterable: Value) -> Span:
    if isinstance(iterable.type, Range) and iterable.items[2].constant == 1:
        start, stop, _ = iterable.items
        lower, upper = b.to_index(start), b.to_index(stop)
        return Span(
            lower,
            upper,
            lambda i: replace(b.from_index(i, start.nonnegative), least=start.least),
        )
    iteration = b.iterate(iterable)
    return Span(b.index(0), iteration.length, iteration.item)


def _pair(names: Sequence[str], operands: Sequence[str]) -> str:
    return ", ".join(map(" = ".join, zip(names, operands, strict=True)))


class Loop:
    """One loop, and the variables that it carries from each trip to the next.

    What the body shows about them goes into the findings, for the next round.
    """

    def __init__(self, frame: Frame, node: flow.Loop, targets: flow.Targets) -> None:
        self._frame = frame
        self._b = frame.b
        self._node = node
        self._targets = targets
        self._exits = sorted(flow.jumps(node.body) - {CONTINUE})
        own = [node.target] if isinstance(node, ast.For) else []
        self._assigned = flow.assigned(*own, *node.body)
        live = targets.after_continue | targets.after_break
        self._variables = sorted(self._assigned & live)
        if RETURN in self._exits:
            self._variables.append(RESULT)
        self._known = frame.findings.carried.setdefault(node, {})
        self._known |= dict.fromkeys(self._exits, _FLAG)
        self._widen(targets.after_continue)
        self._slots = dict(self._known)
        self._ir_types = flatten(self._slots.values())
        self._outside = frame.values
        self._initial = [
            operand
            for slot, value in self._current(targets.after_continue)
            for operand in slot.give(self._b, value, is_last_use=False)
        ]
        #: The jumps that the body turned out to hold.
        self._taken: set[str] = set()

    def _widen(self, needs: flow.Names) -> None:
        values = self._frame.values
        for name in self._variables:
            if name not in needs:
                continue
            if value := values.get(name):
                old = self._known.get(name, Slot(value.type))
                type = self._frame.unify(name, old.type, value.type)
                counted = old.counted or bool(memory.owners([value]))
                self._known[name] = Slot(type, counted)
            if name != RESULT and (not value or assigned_flag(name) in values):
                self._known[assigned_flag(name)] = _FLAG

    def _current(self, needs: flow.Names) -> list[tuple[Slot, Value]]:
        """What is carried now, with a placeholder where that does not matter."""
        values, pairs = self._frame.values, []
        for name, slot in self._slots.items():
            variable = name.removesuffix(assigned_flag(""))
            if variable != name:
                value = values.get(name, self._frame.flag(variable in values))
            elif name in values and (name in needs or name in self._exits):
                value = values[name]
            else:
                value = slot.placeholder(self._b)
            pairs.append((slot, value))
        return pairs

    def _fresh_names(self) -> list[str]:
        return [self._b.fresh() for _ in self._ir_types]

    def _enter(self, names: Iterable[str], *, takes: bool = True) -> None:
        frame, parts = self._frame, iter(names)
        frame.values, frame.falls_through = dict(self._outside), True
        frame.forget(self._assigned)
        for name, slot in self._slots.items():
            frame.values[name] = (
                slot.take(self._b, parts) if takes else slot.borrow(parts)
            )

    def _run_body(self, names: Sequence[str], body: Callable[[], None]) -> list[str]:
        """Emits one trip, and returns what it passes to the next."""
        frame, outer = self._frame, self._frame.targets
        self._enter(names)
        frame.forget([*self._exits, RESULT])
        frame.targets = self._targets
        try:
            body()
            needs = frame.needs(self._targets.after_continue)
        finally:
            frame.targets = outer
        frame.move_to(self._node)
        self._taken = {kind for kind in self._exits if kind in frame.values}
        self._widen(needs)
        if self._known != self._slots:
            # This round's text is of no use, but later statements still have types.
            frame.findings.has_changed = True
            return []
        pairs = self._current(needs)
        return leave(self._b, [s for s, _ in pairs], [v for _, v in pairs])

    def _finish(self, results: Sequence[str]) -> None:
        frame = self._frame
        self._enter(results)
        for name, slot in self._known.items():
            if self._slots.get(name) != slot:
                frame.values[name] = slot.placeholder(self._b)
        frame.forget(set(self._exits) - self._taken)

    def emit_for(self, span: Span, body: Callable[[str], None]) -> None:
        b = self._b
        if self._exits:

            def remains(position: str) -> Value:
                test = f"arith.cmpi slt, {position}, {span.upper} : index"
                return b.value(types.boolean, test)

            self.emit_while(remains, body, span.lower)
            return
        position, names = b.fresh(), self._fresh_names()
        with b.inside(Region()) as region:
            operands = self._run_body(names, lambda: body(position))
            b.emit(f"scf.yield{list_operands(operands, self._ir_types)}")
        header = f"scf.for {position} = {span.lower} to {span.upper} step {b.index(1)}"
        if names:
            results = ", ".join(self._ir_types)
            header += f" iter_args({_pair(names, self._initial)}) -> ({results})"
        self._finish(b.nest(len(names), header, region))

    def emit_while(
        self,
        test: Callable[[str], Value],
        body: Callable[[str], None],
        start: str | None = None,
    ) -> None:
        """Given `start`, the loop counts from it, and passes the count to both."""
        b, frame = self._b, self._frame
        ir_types = self._ir_types + ["index"] * bool(start)
        count = len(self._ir_types)

        before_names = [b.fresh() for _ in ir_types]
        with b.inside(Region()) as before:
            self._enter(before_names, takes=False)
            position = before_names[-1] if start else ""
            stops = frame.any_of(self._exits) or frame.flag(False)
            goes_on = b.choose(stops, lambda: frame.flag(False), lambda: test(position))
            memory.release(b)
            b.emit(
                f"scf.condition({goes_on.ir}){list_operands(before_names, ir_types)}"
            )

        names = [b.fresh() for _ in ir_types]
        with b.inside(Region()) as after:
            if names:
                b.emit_raw(f"^trip({declare_values(names, ir_types)}):")
            position = names[-1] if start else ""
            operands = self._run_body(names, lambda: body(position))
            if start:
                operands.append(b.op(f"arith.addi {position}, {b.index(1)} : index"))
            b.emit(f"scf.yield{list_operands(operands, ir_types)}")

        initial = self._initial + ([start] if start else [])
        listed = ", ".join(ir_types)
        header = (
            f"scf.while ({_pair(before_names, initial)}) : ({listed}) -> ({listed})"
        )
        self._finish(b.nest(len(ir_types), header, before, "do", after)[:count])
        if flow.is_endless(self._node):
            frame.falls_through = BREAK in self._taken
