"""A function's variables as it is emitted, and how branches merge them.

The output is structured, so a jump is a hidden boolean variable, which is in the frame
only where the jump may be under way. A variable that may be unassigned has one too.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from kin import types
from kin.errors import Location
from kin.frontend import flow
from kin.frontend.flow import BREAK, CONTINUE, JUMPS, RESULT, RETURN, Names
from kin.frontend.instances import Body
from kin.frontend.slots import Slot, slot_for
from kin.frontend.values import Transient, Value
from kin.frontend.writer import Region


def assigned_flag(name: str) -> str:
    return f"{name}$assigned"


@dataclass
class Findings:
    """What earlier rounds over a function have found. It only ever widens."""

    #: For each variable, a type for each group of values that can be unified.
    variables: dict[str, list[types.Type]] = field(default_factory=dict)
    carried: dict[flow.Loop, dict[str, Slot]] = field(default_factory=dict)
    has_changed: bool = False

    def widen(self, name: str, type: types.Type) -> types.Type:
        """The type that the variable gives to a value of `type`."""
        known = self.variables.setdefault(name, [])
        for position, old in enumerate(known):
            if (new := old.unify(type)) is not None:
                self.has_changed |= new != old
                known[position] = new
                return new
        known.append(type)
        return type


@dataclass
class _Side:
    region: Region
    values: dict[str, Value]
    falls_through: bool
    needs: Names


class Frame:
    def __init__(
        self, b: Body, findings: Findings, declared: dict[str, types.Type]
    ) -> None:
        self.b = b
        self.findings = findings
        self.values: dict[str, Value] = {}
        #: Whether control can come here other than in a jump.
        self.falls_through = True
        #: Of the innermost loop.
        self.targets = flow.Targets()
        self._declared = declared

    def move_to(self, node: ast.stmt | ast.expr) -> None:
        self.b.move_to(Location(self.b.place.file, node.lineno, node.col_offset + 1))

    def flag(self, value: bool) -> Value:
        return self.b.literal(value, types.boolean)

    def assign(self, name: str, value: Value) -> None:
        if not isinstance(value.type, Transient):
            type = self._declared.get(name) or self.findings.widen(name, value.type)
            value = self.b.cast(value, type)
        self.values[name] = value
        self.values.pop(assigned_flag(name), None)

    def read(self, name: str) -> Value:
        if name not in self.values:
            raise self.b.error(
                f"the variable '{name}' is read before it is assigned",
                "assign it first; in a prange loop, each iteration has its own",
            )
        if flag := self.values.get(assigned_flag(name)):
            message = f"the variable '{name}' is read before it is assigned"
            self.b.require(flag.ir, UnboundLocalError, message)
        return self.values[name]

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            self.values.pop(name, None)
            self.values.pop(assigned_flag(name), None)

    def jump(self, kind: str) -> None:
        self.values[kind] = self.flag(True)
        self.falls_through = False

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
        if BREAK in self.values:
            found |= self.targets.after_break
        if CONTINUE in self.values:
            found |= self.targets.after_continue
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
        slots = [self._slot_for(name, pair) for name, pair in choices.items()]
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

    def _list_choices(
        self, before: dict[str, Value], sides: list[_Side]
    ) -> dict[str, list[Value | None]]:
        """Each side's value of what must be yielded; None where it does not matter."""
        choices: dict[str, list[Value | None]] = {}
        for name in dict.fromkeys([*sides[0].values, *sides[1].values]):
            flag = assigned_flag(name)
            if name.endswith(assigned_flag("")) or all(
                side.values.get(key) is before.get(key)
                for side in sides
                for key in (name, flag)
            ):
                continue
            self.forget([name])
            if name in JUMPS:
                choices[name] = [s.values.get(name, self.flag(False)) for s in sides]
                continue
            pair = [s.values.get(name) if name in s.needs else None for s in sides]
            given = [value for value in pair if value]
            if not given:
                continue
            if all(value is before.get(name) for value in given):
                self.values[name] = given[0]
            else:
                choices[name] = pair
            flags = [self._is_assigned(name, side) for side in sides]
            if any(each and each.constant is not True for each in flags):
                choices[flag] = flags
        return choices

    def _is_assigned(self, name: str, side: _Side) -> Value | None:
        if name not in side.needs or name == RESULT:
            return None
        return side.values.get(assigned_flag(name), self.flag(name in side.values))

    def _slot_for(self, name: str, pair: list[Value | None]) -> Slot:
        given = [value for value in pair if value]
        return slot_for(self.unify(name, given[0].type, given[-1].type), given)

    def unify(self, name: str, first: types.Type, second: types.Type) -> types.Type:
        type = first.unify(second)
        if type is None:
            raise self.b.error(
                f"the variable '{name}' may be {first} or {second} after this, "
                "and they have no common type",
                "give it the same type on every path, or use two variables",
            )
        return type
