"""Follows a widened type through a loop's body, without emitting all of it again.

    for i in range(n):
        a = b
        b = c
        c = c / 2

Each emission of this body makes one more variable a float, so a long chain would take
quadratic time. An emission can instead record how each value came from others. A
worklist then types again only the statements that a change reaches.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from kin import errors
from kin.frontend.ir.type_info import Slot
from kin.frontend.ir.values import Value

#: Gives the outputs' slots from the inputs', where None is an input that is as it was.
Retype = Callable[[Sequence[Slot | None]], Sequence[Slot | None]]


class _Step(NamedTuple):
    inputs: Sequence[Value]
    outputs: Sequence[Value]
    retype: Retype


class Dataflow:
    def __init__(self) -> None:
        self._steps: list[_Step] = []
        self._users: defaultdict[Value, list[int]] = defaultdict(list)

    def add(
        self, inputs: Sequence[Value], outputs: Sequence[Value], retype: Retype
    ) -> None:
        for value in inputs:
            self._users[value].append(len(self._steps))
        self._steps.append(_Step(inputs, outputs, retype))

    def connect(self, source: Value, merged: Value) -> None:
        """Says that `merged` may be `source`, where paths meet."""
        self.add([source], [merged], lambda slots: slots)

    def propagate(self, changes: Mapping[Value, Slot]) -> dict[Value, Slot]:
        """`changes`, and the slots that they widen other values to."""
        widened: dict[Value, Slot] = {}
        queue: list[tuple[int, int]] = []
        queued: set[int] = set()

        def widen(value: Value, slot: Slot) -> None:
            widened[value] = slot
            for number in set(self._users[value]) - queued:
                queued.add(number)
                # A step with many inputs waits for all of them to change.
                heapq.heappush(queue, (len(self._steps[number].inputs), number))

        for value, slot in changes.items():
            widen(value, slot)
        while queue:
            _, number = heapq.heappop(queue)
            queued.remove(number)
            inputs, outputs, retype = self._steps[number]
            # The next emission reports an error, if it is still one by then.
            with suppress(errors.CompileError):
                slots = retype([widened.get(value) for value in inputs])
                for value, found in zip(outputs, slots, strict=True):
                    old = widened.get(value) or Slot.of(value)
                    if found and (new := old.merge(found)) and new != old:
                        widen(value, new)
        return widened
