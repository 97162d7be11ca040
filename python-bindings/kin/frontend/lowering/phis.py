"""Types the phis at a loop's header, by iterating to a fixed point.

    s = 0               # The phi of s starts as an int64.
    for x in a:
        s += x          # The back edge brings a float64, so the phi widens to that.

The body is emitted with the types that the variables have on entry. If it widens one,
its text is dropped and it is emitted again. Nothing outside the loop is emitted twice.
"""

from collections.abc import Callable, Mapping
from itertools import count
from typing import TypeVar

from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.ir.values import Value
from kin.frontend.lowering.environment import Environment
from kin.frontend.lowering.propagation import UseDefGraph
from kin.frontend.syntax import flow

_T = TypeVar("_T")

# Most loops are stable after this many emissions, and need no `UseDefGraph`.
_PLAIN_EMISSIONS = 2


class HeaderPhis:
    def __init__(
        self, env: Environment, node: flow.Loop, entering: Mapping[str, Value]
    ) -> None:
        self._env = env
        self._entering = entering
        #: The types that this emission of the body assumes.
        self.assumed: dict[str, TypeInfo] = {}
        #: Those types, widened by the back edges that have been seen.
        self.found = env.phi_types.setdefault(node, {})
        self._restarted: set[str] = set()
        self._phis: dict[str, Value] = {}
        for name, value in entering.items():
            info = TypeInfo.of(value)
            self.found[name] = self.found.get(name, info).join(info) or info

    def begin_body(self, phis: Mapping[str, Value]) -> None:
        self._phis = dict(phis)
        for name, phi in phis.items():
            self._env.record_phi([self._entering.get(name)], phi)

    def add_back_edge(self, name: str, value: Value) -> None:
        """Says that an iteration may end with `value` in `name`."""
        env, info = self._env, TypeInfo.of(value)
        old = self.found.get(name, info)
        if not old.join(info) and name not in self._restarted:
            # Typing is not monotonic: an array's dtype may follow a number that has
            # since widened. So each phi may drop what it has found, once.
            self._restarted.add(name)
            old = TypeInfo.of(self._entering.get(name, value))
        self.found[name] = env.join_types(name, old, info)
        if name in self._phis:
            env.record_phi([value], self._phis[name])

    def end_loop(self, results: Mapping[str, Value]) -> None:
        for name, result in results.items():
            self._env.record_phi([self._phis[name]], result)

    @property
    def are_stable(self) -> bool:
        return self.found == self.assumed

    def find_fixed_point(
        self, emit: Callable[[], _T], gives_up: Callable[[], bool]
    ) -> _T | None:
        """What the last emission returns. If it gives up, nothing has been emitted."""
        env, outer, undo = self._env, self._env.graph, self._env.checkpoint()
        try:
            for emissions in count(1):
                if emissions > _PLAIN_EMISSIONS:
                    env.graph = outer or UseDefGraph()
                self.assumed = dict(sorted(self.found.items()))
                result = emit()
                if gives_up():
                    break
                if self.are_stable:
                    return result
                if env.graph:
                    self._propagate(env.graph)
                undo()
        finally:
            env.graph = outer
        undo()
        return None

    def _propagate(self, graph: UseDefGraph) -> None:
        phis, found = self._phis, self.found
        widened = graph.propagate(
            {phis[n]: found[n] for n in phis if found[n] != self.assumed[n]}
        )
        found.update((n, widened[phi]) for n, phi in phis.items() if phi in widened)
