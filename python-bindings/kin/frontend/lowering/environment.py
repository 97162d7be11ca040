"""Constructs SSA form: tracks each variable's reaching definition, and places phis.

The environment maps a variable to the `Value` that it has at this point. An assignment
only rebinds the name, so each has its own type. Where two branches meet, a variable
that is live and differs gets a phi, which in structured IR is a result of the
`scf.if`. Its type is the join of the two.

    x = 1                       %x = scf.if %c -> (f64) {
    if c:                         scf.yield %half : f64
        x = 0.5                 } else {
    return x                      scf.yield %one : f64
                                }

Structured IR has no jumps either. So `break`, `continue` and `return` each set a hidden
boolean variable, such as `$break`, which guards the statements that follow. It is in
the environment only where that jump may have been taken. Likewise `x$assigned` exists
only where `x` may be unbound.
"""

import ast
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from kin import errors, types
from kin.errors import Location
from kin.frontend.calls.instances import FunctionBuilder, Instance, UnknownResultError
from kin.frontend.ir.type_info import TypeInfo, advise_on
from kin.frontend.ir.values import (
    IteratorType,
    Transient,
    Value,
    assume_present,
    leaves,
    make_strong,
)
from kin.frontend.ir.writer import Region
from kin.frontend.lowering.propagation import UseDefGraph
from kin.frontend.syntax import flow
from kin.frontend.syntax.flow import BREAK, CONTINUE, JUMPS, RESULT, RETURN, Names

ASSIGNED = "$assigned"

# What a variable holds once its iterator may have been used.
_EXHAUSTED = Value(IteratorType())

#: The value from each branch, or None where the variable is dead or unbound.
_Incoming = list[Value | None]


@dataclass
class LoopContext:
    """The innermost loop.

    A variable that is live at the target of a `break` or a `continue` flows through the
    phis of the statements that the jump skips, though its path meets none of theirs:

        x = 0.5
        if c: break     # After the loop, this x is a float.
        x = 1           # This one is an integer, until the guard's phi joins the two.
        a[x] = 0

    If such a phi would change a type, the loop is emitted again with split live ranges:
    the jump renames `x` to `x$break`, and its target renames it back.
    """

    live: flow.LoopLiveness = field(default_factory=flow.LoopLiveness)
    #: What the loop assigns; None outside any loop.
    assigned: Names | None = None
    splits_ranges: bool = False
    #: Whether a phi has joined a type with another that a jump was carrying.
    has_conflict: bool = False

    def list_split(self, jump: str) -> list[str]:
        if not (self.splits_ranges and self.assigned):
            return []
        return sorted(self.live.at_target(jump) & self.assigned)


@dataclass
class _Branch:
    region: Region
    values: dict[str, Value]
    falls_through: bool
    live_out: Names


def _list_iterators(value: Value) -> set[Value]:
    if isinstance(value.type, IteratorType):
        return {value}
    return {each for item in value.items for each in _list_iterators(item)}


class Environment:
    def __init__(
        self,
        b: FunctionBuilder,
        declared: dict[str, types.Type],
        expansion: Instance | None = None,
    ) -> None:
        """An `expansion` stands for a function whose body is emitted in its caller."""
        self.b = b
        self.instance = expansion or b.instance
        self.is_expansion = expansion is not None
        #: The reaching definition of each variable.
        self.values: dict[str, Value] = {}
        #: Whether control can come here without having taken a jump.
        self.falls_through = True
        self.loop = LoopContext()
        #: The first error. It is kept, since it may go away once a type has widened.
        self.error: errors.CompileError | None = None
        #: Each statement that has had an error, with that error.
        self.failures: dict[ast.stmt, errors.CompileError] = {}
        #: Set if an expression was typed without its recursive call, and is not final.
        self.unknown_result: UnknownResultError | None = None
        #: While it is set, it records how each value is computed from others.
        self.graph: UseDefGraph | None = None
        #: For each variable in `locals=`, the other types that it has been given.
        self.converted: dict[str, set[types.Type]] = {}
        # An inner loop is emitted many times. It resumes from what it last found.
        self.phi_types: dict[flow.Loop, dict[str, TypeInfo]] = {}
        self.split_loops: set[flow.Loop] = set()
        self._declared = declared

    def move_to(self, node: ast.stmt | ast.expr) -> None:
        if not self.is_expansion:
            file = self.b.location.file
            self.b.move_to(Location(file, node.lineno, node.col_offset + 1))

    def checkpoint(self) -> Callable[[], None]:
        """Returns what undoes the next emission, which must have regions of its own."""
        b, instance = self.b, self.instance
        state = dict(self.values), self.falls_through, self.error, self.unknown_result
        result, warnings = instance.returns, dict(b.warnings)
        failures = dict(self.failures)

        def undo() -> None:
            self.failures = dict(failures)
            values, self.falls_through, self.error, self.unknown_result = state
            self.values, b.warnings = dict(values), dict(warnings)
            if not instance.is_reentered:
                instance.returns = result

        return undo

    @contextmanager
    def dry_run(self, values: dict[str, Value]) -> Iterator[None]:
        """Surrounds simple statements that are emitted only for their types."""
        saved = self.values, self.graph
        self.values, self.graph = values, None
        try:
            with self.b.inside(Region()):
                yield
        finally:
            self.values, self.graph = saved

    def assign(self, name: str, value: Value) -> None:
        if name in self._declared and not isinstance(value.type, Transient):
            if value.type != self._declared[name]:
                self.converted.setdefault(name, set()).add(value.type)
            value = TypeInfo(self._declared[name]).convert(self.b, make_strong(value))
        self.values[name] = make_strong(value)
        self.values.pop(name + ASSIGNED, None)

    def narrow(self, test: ast.expr, holds: bool) -> None:
        """A variable that `test` has shown not to be None is no longer optional."""
        for name in flow.not_none(test, holds) & self.values.keys():
            self.values[name] = assume_present(self.values[name])

    def reshape(self, name: str, array: Value) -> None:
        """`name.shape = ...`, which only rebinds a name that has the array alone."""
        old = self.values[name]
        others = [v for other, v in self.values.items() if other != name]
        if any(old in leaves(each) for each in [*others, *self.b.arguments]):
            raise self.b.unsupported(
                "assigning the shape of an argument, or of an array with two names,",
                f"write {name} = {name}.reshape(...)",
            )
        self.assign(name, array)

    def read(self, name: str) -> Value:
        message = f"the variable '{name}' is read before it is assigned"
        if name not in self.values:
            hint = "assign it first; in a prange loop, each iteration has its own"
            raise self.b.error(message, hint)
        if flag := self.values.get(name + ASSIGNED):
            self.b.require(flag.ir, UnboundLocalError, message)
        value = self.values[name]
        if iterators := _list_iterators(value):
            self._exhaust(name, iterators)
        return value

    def _exhaust(self, name: str, iterators: set[Value]) -> None:
        """A compiled iterator keeps no position, so it must be used at most once."""
        assigned = self.loop.assigned
        if _EXHAUSTED in iterators or (assigned is not None and name not in assigned):
            raise self.b.unsupported(
                f"using the iterator in '{name}' more than once",
                "call zip, enumerate or reversed in each loop, or loop over positions",
            )
        for other, value in self.values.items():
            if iterators & _list_iterators(value):
                self.values[other] = _EXHAUSTED

    def kill(self, names: Iterable[str]) -> None:
        for name in names:
            self.values.pop(name, None)
            self.values.pop(name + ASSIGNED, None)

    def _rename(self, old: str, new: str) -> None:
        self.kill([new])
        for suffix in ("", ASSIGNED):
            if old + suffix in self.values:
                self.values[new + suffix] = self.values.pop(old + suffix)

    def take_jump(self, kind: str) -> None:
        if kind != RETURN:
            for name in self.loop.list_split(kind):
                self._rename(name, name + kind)
        self.values[kind] = self.b.boolean(True)
        self.falls_through = False

    def rejoin_ranges(self, kind: str, loop: LoopContext) -> None:
        """At the target of a jump, gives the split variables their names back."""
        for name in loop.list_split(kind):
            self._rename(name + kind, name)

    def test_jumps(self, kinds: Iterable[str] = JUMPS) -> Value | None:
        """Whether one of these jumps has been taken, or None if none can have been."""
        found = None
        for kind in kinds:
            flag = self.values.get(kind)
            if flag and found:
                flag = self.b.value(flag.type, f"arith.ori {found.ir}, {flag.ir} : i1")
            found = flag or found
        return found

    def list_live(self, without_jumps: Names) -> Names:
        """Adds the variables that are live at the targets of the pending jumps."""
        live = without_jumps if self.falls_through else frozenset()
        for kind in self.values.keys() & {BREAK, CONTINUE}:
            split = self.loop.list_split(kind)
            live |= self.loop.live.at_target(kind).difference(split)
            live |= {name + kind for name in split}
        return live | {RESULT} if RETURN in self.values else live

    def emit_if(
        self,
        condition: str,
        then: Callable[[], None],
        otherwise: Callable[[], None],
        live_out: Names,
    ) -> None:
        """Emits both branches, and a phi for each live variable that they change."""
        b, before, location, branches = self.b, self.values, self.b.location, []
        for emit in (then, otherwise):
            self.values, self.falls_through = dict(before), True
            with b.inside(Region()) as region:
                emit()
            live = self.list_live(live_out)
            branches.append(_Branch(region, self.values, self.falls_through, live))
        b.move_to(location)
        self.values = dict(before)
        self.falls_through = any(each.falls_through for each in branches)

        phis = self._place_phis(before, branches)
        infos = {name: self._type_phi(name, phis[name], branches) for name in phis}
        yields = [
            (branch.region, [phis[x][i] or infos[x].placeholder(b) for x in phis])
            for i, branch in enumerate(branches)
        ]
        results = b.emit_if(condition, list(infos.values()), yields)
        for name, result in zip(phis, results, strict=True):
            self.values[name] = result
            self.record_phi(phis[name], result)

    def record_phi(self, incoming: Iterable[Value | None], phi: Value) -> None:
        if self.graph:
            for value in filter(None, incoming):
                self.graph.add([value], [phi], lambda infos: infos)

    def _place_phis(
        self, before: dict[str, Value], branches: list[_Branch]
    ) -> dict[str, _Incoming]:
        """Also updates the changed variables that need no phi."""
        phis: dict[str, _Incoming] = {}
        changed = {
            name.removesuffix(ASSIGNED)
            for branch in branches
            for name, _ in branch.values.items() ^ before.items()
        }
        for name in sorted(changed):
            self.kill([name])
            if name in JUMPS:
                if any(name in each.values for each in branches):
                    no = self.b.boolean(False)
                    phis[name] = [each.values.get(name, no) for each in branches]
                continue
            incoming = [
                each.values.get(name) if name in each.live_out else None
                for each in branches
            ]
            defined = [value for value in incoming if value]
            if not defined:
                continue
            if _EXHAUSTED in defined:
                self.values[name] = _EXHAUSTED
            elif all(value is before.get(name) for value in defined):
                self.values[name] = defined[0]
            else:
                phis[name] = incoming
            flags = [self._is_assigned(name, each) for each in branches]
            if any(each and each.constant is not True for each in flags):
                phis[name + ASSIGNED] = flags
        return phis

    def _is_assigned(self, name: str, branch: _Branch) -> Value | None:
        if name not in branch.live_out or name == RESULT:
            return None
        return branch.values.get(name + ASSIGNED, self.b.boolean(name in branch.values))

    def _type_phi(
        self, name: str, incoming: _Incoming, branches: list[_Branch]
    ) -> TypeInfo:
        defined = [value for value in incoming if value]
        first, last = defined[0], defined[-1]
        if first.type != last.type:
            self.loop.has_conflict |= any(
                kind in branch.values and name in self.loop.live.at_target(kind)
                for branch in branches
                for kind in (BREAK, CONTINUE)
            )
        return self.join_types(name, TypeInfo.of(first), TypeInfo.of(last))

    def join_types(self, name: str, first: TypeInfo, second: TypeInfo) -> TypeInfo:
        if joined := first.join(second):
            return joined
        variable, _, _ = name.partition("$")
        advice = "give it the same type on every path, or use two variables"
        raise self.b.error(
            f"the variable '{variable}' may be {first.type} or {second.type} after "
            "this, and they have no common type",
            advise_on(first.type, second.type, advice),
        )
