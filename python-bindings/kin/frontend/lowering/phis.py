"""Finds the types of the variables that a loop carries from each trip to the next.

The body is emitted with the types that they have on entry. If it widens one, its text
is dropped and it is emitted again, so nothing outside the loop is emitted twice.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeVar

from kin.frontend.ir.type_info import Slot
from kin.frontend.ir.values import Value
from kin.frontend.lowering.environment import Frame
from kin.frontend.lowering.propagation import Dataflow
from kin.frontend.syntax import flow

_T = TypeVar("_T")

# Most loops settle in so many emissions, and need no `Dataflow`.
_PLAIN_EMISSIONS = 2


class Carried:
    def __init__(
        self, frame: Frame, node: flow.Loop, entering: Mapping[str, Value]
    ) -> None:
        self._frame = frame
        self._entering = entering
        #: What the body is being emitted with.
        self.slots: dict[str, Slot] = {}
        # An enclosing loop's earlier emission saves this one its own first steps.
        self._known = frame.findings.carried.setdefault(node, {})
        self._restarted: set[str] = set()
        self._heads: dict[str, Value] = {}
        for name, value in entering.items():
            slot = Slot.of(value)
            self._known[name] = self._known.get(name, slot).merge(slot) or slot

    def begin_trip(self, heads: Mapping[str, Value]) -> None:
        """`heads` are the values that a trip starts with."""
        self._heads = dict(heads)
        for name, head in heads.items():
            self._frame.connect([self._entering.get(name)], head)

    def end_loop(self, results: Mapping[str, Value]) -> None:
        for name, result in results.items():
            self._frame.connect([self._heads[name]], result)

    def widen(self, name: str, value: Value) -> None:
        """Says that a trip may end with `value` in `name`."""
        frame, slot = self._frame, Slot.of(value)
        old = self._known.get(name, slot)
        if not old.merge(slot) and name not in self._restarted:
            # It may have come from a type that has since widened, as a dtype can.
            self._restarted.add(name)
            old = Slot.of(self._entering.get(name, value))
        self._known[name] = frame.merge(name, old, slot)
        if name in self._heads:
            frame.connect([value], self._heads[name])

    def add(self, name: str, slot: Slot) -> None:
        self._known[name] = slot

    @property
    def has_settled(self) -> bool:
        return self._known == self.slots

    def settle(self, emit: Callable[[], _T], gives_up: Callable[[], bool]) -> _T | None:
        """What the last emission returns. If it gives up, nothing has been emitted."""
        frame, outer = self._frame, self._frame.dataflow
        undo, count = frame.checkpoint(), 0
        try:
            while True:
                count += 1
                if count > _PLAIN_EMISSIONS:
                    frame.dataflow = outer or Dataflow()
                self.slots = dict(sorted(self._known.items()))
                result = emit()
                if gives_up():
                    undo()
                    return None
                if self.has_settled:
                    return result
                if frame.dataflow:
                    self._look_ahead(frame.dataflow)
                undo()
        finally:
            frame.dataflow = outer

    def _look_ahead(self, dataflow: Dataflow) -> None:
        heads, known = self._heads, self._known
        widened = dataflow.propagate(
            {heads[n]: known[n] for n in heads if known[n] != self.slots[n]}
        )
        known.update((n, widened[head]) for n, head in heads.items() if head in widened)
