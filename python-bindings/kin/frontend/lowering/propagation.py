"""Propagates a widened type through a loop's body, without emitting all of it again.

    for i in range(n):
        a = b
        b = c
        c = c / 2

Each emission of this body makes one more variable a float, so a long chain would take
quadratic time. An emission can instead record the use-def edges of its assignments and
phis. A worklist then types again only the definitions that a change reaches.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from kin import errors
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.ir.values import Value

#: Gives the outputs' types from the inputs', where None is an unchanged input.
Retype = Callable[[Sequence[TypeInfo | None]], Sequence[TypeInfo | None]]


class _Definition(NamedTuple):
    inputs: Sequence[Value]
    outputs: Sequence[Value]
    retype: Retype


class UseDefGraph:
    def __init__(self) -> None:
        self._definitions: list[_Definition] = []
        self._users: defaultdict[Value, list[int]] = defaultdict(list)

    def add(
        self, inputs: Sequence[Value], outputs: Sequence[Value], retype: Retype
    ) -> None:
        for value in inputs:
            self._users[value].append(len(self._definitions))
        self._definitions.append(_Definition(inputs, outputs, retype))

    def propagate(self, changes: Mapping[Value, TypeInfo]) -> dict[Value, TypeInfo]:
        """`changes`, and the types that they widen other values to."""
        widened: dict[Value, TypeInfo] = {}
        worklist: list[tuple[int, int]] = []
        queued: set[int] = set()

        def widen(value: Value, info: TypeInfo) -> None:
            widened[value] = info
            for number in set(self._users[value]) - queued:
                queued.add(number)
                # A definition with many inputs waits for all of them to change.
                heapq.heappush(
                    worklist, (len(self._definitions[number].inputs), number)
                )

        for value, info in changes.items():
            widen(value, info)
        while worklist:
            _, number = heapq.heappop(worklist)
            queued.remove(number)
            inputs, outputs, retype = self._definitions[number]
            # The next emission reports an error, if it is still one by then.
            with suppress(errors.CompileError):
                infos = retype([widened.get(value) for value in inputs])
                for value, found in zip(outputs, infos, strict=True):
                    old = widened.get(value) or TypeInfo.of(value)
                    if found and (new := old.join(found)) and new != old:
                        widen(value, new)
        return widened
