"""A function's variables as it is emitted, and how branches merge them.

Each assignment has its own type, and types are merged only where paths meet.

The output is structured, so a jump is a hidden boolean variable, which is in the frame
only where the jump may be under way. A variable that may be unassigned has one too.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from kin import errors, types
from kin.errors import Location
from kin.frontend.calls.instances import Body, UnknownResultError
from kin.frontend.ir.type_info import Slot, advise_on
from kin.frontend.ir.values import Transient, Value, settle
from kin.frontend.ir.writer import Region
from kin.frontend.lowering.propagation import Dataflow
from kin.frontend.syntax import flow
from kin.frontend.syntax.flow import BREAK, CONTINUE, JUMPS, RESULT, RETURN, Names
from kin.rules.objects.iterables import SPENT, list_iterators

ASSIGNED = "$assigned"


@dataclass
class Findings:
    """What earlier emissions of a function's loops found, as a head start."""

    carried: dict[flow.Loop, dict[str, Slot]] = field(default_factory=dict)
    #: The loops whose `Scope` must separate.
    separated: set[flow.Loop] = field(default_factory=set)


@dataclass
class Scope:
    """The innermost loop.

    A `break` or a `continue` passes through the merges of the statements that it skips,
    though its path meets none of theirs. Where that would change a type, the loop
    separates: a jump takes the variables along under names such as `x$break`.
    """

    targets: flow.Targets = field(default_factory=flow.Targets)
    #: What the loop assigns; None outside any loop.
    assigned: Names | None = None
    separates: bool = False
    #: Whether a type was merged with one that a jump was taking along.
    has_conflict: bool = False

    def needed_after(self, jump: str) -> Names:
        targets = self.targets
        return targets.after_break if jump == BREAK else targets.after_continue

    def list_separated(self, jump: str) -> list[str]:
        if not (self.separates and self.assigned):
            return []
        return sorted(self.needed_after(jump) & self.assigned)


@dataclass
class _Side:
    region: Region
    values: dict[str, Value]
    falls_through: bool
    needs: Names


class Frame:
    def __init__(self, b: Body, declared: dict[str, types.Type]) -> None:
        self.b = b
        self.findings = Findings()
        self.values: dict[str, Value] = {}
        #: Whether control can come here other than in a jump.
        self.falls_through = True
        self.scope = Scope()
        #: The first. It may only be due to a type that a later statement widens.
        self.error: errors.CompileError | None = None
        #: Why a value that was given is only a guess, for the next round to settle.
        self.doubt: UnknownResultError | None = None
        #: If it is set, it records how each value comes from others.
        self.dataflow: Dataflow | None = None
        #: For each variable in `locals=`, the other types that it has been given.
        self.converted: dict[str, set[types.Type]] = {}
        self._declared = declared

    def move_to(self, node: ast.stmt | ast.expr) -> None:
        self.b.move_to(Location(self.b.place.file, node.lineno, node.col_offset + 1))

    def flag(self, value: bool) -> Value:
        return self.b.literal(value, types.boolean)

    def checkpoint(self) -> Callable[[], None]:
        """What undoes the next emission, which must be in regions of its own."""
        b, instance = self.b, self.b.instance
        state = dict(self.values), self.falls_through, self.error, self.doubt
        result, warnings = instance.slot, dict(b.warnings)

        def undo() -> None:
            values, self.falls_through, self.error, self.doubt = state
            self.values, b.warnings = dict(values), dict(warnings)
            if not instance.is_assumed:
                instance.slot = result

        return undo

    @contextmanager
    def trial(self, values: dict[str, Value]) -> Iterator[None]:
        """Surrounds simple statements that are emitted only for their types."""
        saved = self.values, self.dataflow
        self.values, self.dataflow = values, None
        try:
            with self.b.inside(Region()):
                yield
        finally:
            self.values, self.dataflow = saved

    def assign(self, name: str, value: Value) -> None:
        if name in self._declared and not isinstance(value.type, Transient):
            if value.type != self._declared[name]:
                self.converted.setdefault(name, set()).add(value.type)
            value = Slot(self._declared[name]).convert(self.b, value)
        self.values[name] = settle(value)
        self.values.pop(name + ASSIGNED, None)

    def read(self, name: str) -> Value:
        if name not in self.values:
            raise self.b.error(
                f"the variable '{name}' is read before it is assigned",
                "assign it first; in a prange loop, each iteration has its own",
            )
        if flag := self.values.get(name + ASSIGNED):
            message = f"the variable '{name}' is read before it is assigned"
            self.b.require(flag.ir, UnboundLocalError, message)
        value = self.values[name]
        if iterators := list_iterators(value):
            self._spend(name, iterators)
        return value

    def _spend(self, name: str, iterators: set[Value]) -> None:
        """An iterator keeps no position, so it must be used at most once."""
        assigned = self.scope.assigned
        if SPENT in iterators or (assigned is not None and name not in assigned):
            raise self.b.unsupported(
                f"using the iterator in '{name}' more than once",
                "call zip, enumerate or reversed in each loop, or loop over positions",
            )
        for other, value in self.values.items():
            if iterators & list_iterators(value):
                self.values[other] = SPENT

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            self.values.pop(name, None)
            self.values.pop(name + ASSIGNED, None)

    def _rename(self, old: str, new: str) -> None:
        self.forget([new])
        for suffix in ("", ASSIGNED):
            if old + suffix in self.values:
                self.values[new + suffix] = self.values.pop(old + suffix)

    def jump(self, kind: str) -> None:
        if kind != RETURN:
            for name in self.scope.list_separated(kind):
                self._rename(name, name + kind)
        self.values[kind] = self.flag(True)
        self.falls_through = False

    def land(self, kind: str, scope: Scope) -> None:
        """Takes back the variables that a jump in `scope` took along."""
        for name in scope.list_separated(kind):
            self._rename(name + kind, name)

    def any_of(self, kinds: Iterable[str] = JUMPS) -> Value | None:
        """Whether one of these jumps is under way, or None if none can be."""
        found = None
        for kind in kinds:
            flag = self.values.get(kind)
            if flag and found:
                flag = self.b.value(flag.type, f"arith.ori {found.ir}, {flag.ir} : i1")
            found = flag or found
        return found

    def needs(self, live: Names) -> Names:
        """The variables that matter now, given those that falling through needs."""
        found = live if self.falls_through else frozenset()
        for kind in self.values.keys() & {BREAK, CONTINUE}:
            separated = self.scope.list_separated(kind)
            found |= self.scope.needed_after(kind).difference(separated)
            found |= {name + kind for name in separated}
        return found | {RESULT} if RETURN in self.values else found

    def fork(
        self,
        condition: str,
        then: Callable[[], None],
        otherwise: Callable[[], None],
        live: Names,
    ) -> None:
        """Emits both sides. `live` are the variables that are read afterwards."""
        b, before, place, sides = self.b, self.values, self.b.place, []
        for emit in (then, otherwise):
            self.values, self.falls_through = dict(before), True
            with b.inside(Region()) as region:
                emit()
            sides.append(
                _Side(region, self.values, self.falls_through, self.needs(live))
            )
        b.move_to(place)
        self.values = dict(before)
        self.falls_through = any(side.falls_through for side in sides)

        choices = self._list_choices(before, sides)
        slots = [self._slot_for(name, pair, sides) for name, pair in choices.items()]
        yields = [
            (
                side.region,
                [
                    pair[position] or slot.placeholder(b)
                    for pair, slot in zip(choices.values(), slots, strict=True)
                ],
            )
            for position, side in enumerate(sides)
        ]
        self.values.update(zip(choices, b.join(condition, slots, yields), strict=True))
        for name, pair in choices.items():
            self.connect(pair, self.values[name])

    def connect(self, sources: Iterable[Value | None], merged: Value) -> None:
        if self.dataflow:
            for source in filter(None, sources):
                self.dataflow.connect(source, merged)

    def _list_choices(
        self, before: dict[str, Value], sides: list[_Side]
    ) -> dict[str, list[Value | None]]:
        """Each side's value of what must be yielded; None where it does not matter."""
        choices: dict[str, list[Value | None]] = {}
        changed = {
            name.removesuffix(ASSIGNED)
            for side in sides
            for name, _ in side.values.items() ^ before.items()
        }
        for name in sorted(changed):
            self.forget([name])
            if name in JUMPS:
                if any(name in side.values for side in sides):
                    no = self.flag(False)
                    choices[name] = [side.values.get(name, no) for side in sides]
                continue
            pair = [s.values.get(name) if name in s.needs else None for s in sides]
            given = [value for value in pair if value]
            if not given:
                continue
            if SPENT in given:
                self.values[name] = SPENT
            elif all(value is before.get(name) for value in given):
                self.values[name] = given[0]
            else:
                choices[name] = pair
            flags = [self._is_assigned(name, side) for side in sides]
            if any(each and each.constant is not True for each in flags):
                choices[name + ASSIGNED] = flags
        return choices

    def _is_assigned(self, name: str, side: _Side) -> Value | None:
        if name not in side.needs or name == RESULT:
            return None
        return side.values.get(name + ASSIGNED, self.flag(name in side.values))

    def _slot_for(
        self, name: str, pair: list[Value | None], sides: list[_Side]
    ) -> Slot:
        given = [value for value in pair if value]
        first, last = given[0], given[-1]
        if first.type != last.type:
            self.scope.has_conflict |= any(
                kind in side.values and name in self.scope.needed_after(kind)
                for side in sides
                for kind in (BREAK, CONTINUE)
            )
        return self.merge(name, Slot.of(first), Slot.of(last))

    def merge(self, name: str, first: Slot, second: Slot) -> Slot:
        if merged := first.merge(second):
            return merged
        variable, _, _ = name.partition("$")
        advice = "give it the same type on every path, or use two variables"
        raise self.b.error(
            f"the variable '{variable}' may be {first.type} or {second.type} after "
            "this, and they have no common type",
            advise_on(first.type, second.type, advice),
        )
