"""Declares a call's overloads for the resolver, which chooses among them.

An implementation is Python, so it has no result type until it has been compiled, and
the caller needs one at once. The overloads are therefore asked level by level, as
providers are, and the call gets the type of what the first level to accept offers.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import NamedTuple

from kin import errors
from kin.errors import Note
from kin.frontend.calls import routines
from kin.frontend.calls.instances import Body, Instance
from kin.frontend.definitions import rules, scopes
from kin.frontend.definitions.options import Options
from kin.frontend.definitions.registry import Overload, Routine
from kin.frontend.ir.type_info import Slot
from kin.frontend.ir.values import Value, describe
from kin.frontend.syntax import source
from kin.frontend.syntax.bytecode import list_nested
from kin.mlir import contexts, hardware

#: Emits a call of an implementation, or of the callee's own meaning if that is None.
Invoke = Callable[[Body, object, Sequence[Value], Mapping[str, Value]], Value | None]


class NoOverloadError(errors.TypingError):
    """Nothing that the hardware can see accepts a call."""


class _Offer(NamedTuple):
    overload: Overload
    implementation: object


def _search_path(name: str, overloads: Sequence[Overload]) -> list[str]:
    """When code is run, a family such as `cuda` means the device that is present."""
    node = hardware.lookup(name)
    if node.driver and any(
        node.name in hardware.lookup(each.hardware).path[1:] for each in overloads
    ):
        with contexts.borrow() as context:
            for device in context.list_devices():
                if device.family == node.name:
                    return hardware.lookup(device.hardware).path
    return node.path


def _options_within(overload: Overload, caller: Options) -> Options:
    """Its settings flow down, since it may offer a function that is compiled apart."""
    settings = {k: v for k, v in overload.settings.items() if k in Options._fields}
    brought = scopes.join(caller.scopes, overload.scopes)
    return caller._replace(**settings, scopes=brought)


def _check_settings(overload: Overload, implementation: object) -> None:
    """Those that do not flow down are for a function that the overload defines."""
    problem, settings = "", overload.settings
    if isinstance(implementation, FunctionType):
        # A variable may belong to another of its implementations.
        codes = [implementation.__code__, getattr(overload.choose, "__code__", None)]
        known = {
            name
            for code in filter(None, codes)
            for each in (code, *list_nested(code))
            for name in each.co_varnames
        }
        for name, _ in settings.get("locals", ()):
            if name not in known:
                problem = (
                    f"locals names {name!r}, which is no variable of this overload"
                )
    elif names := sorted(settings.keys() - Options._fields):
        problem = f"this overload's {names[0]}= cannot apply to {implementation!r}"
    if problem:
        raise errors.CompileError(problem, source.locate(overload.choose))


@dataclass
class Site:
    """One call of something that has overloads."""

    b: Body
    name: str
    overloads: Sequence[Overload]
    args: Sequence[Value]
    kwargs: Mapping[str, Value]
    invoke: Invoke
    may_move: bool
    #: If the call means the next-best candidate, the overload that it is in.
    below: Overload | None

    def __post_init__(self) -> None:
        self._values = [*self.args, *self.kwargs.values()]
        self._path = _search_path(self.b.options.hardware, self.overloads)

    def emit(self, callee: object, *, is_operation: bool) -> Value | None:
        """The call's result, or None if no overload accepts it."""
        instance = self.find(callee, is_operation=is_operation)
        if instance is None:
            return None
        return routines.emit_call(self.b, instance, self._values, instance.call_op)

    def find(self, callee: object, *, is_operation: bool) -> Instance | None:
        """What the call dispatches to, or None if no overload accepts it."""
        b, table = self.b, self.b.table
        arg_types = tuple(value.type for value in self._values)
        call = callee, arg_types, tuple(self.kwargs), self.below
        key = *call, b.options
        if key in table.known and table.known[key] is None:
            return None
        cycle = *call, b.options.hardware
        if cycle in table.open_operations:
            raise b.error(
                f"an overload of {self.name} for {describe(self._values)} needs itself",
                "use a kin.intrinsic, whose operators are taken literally",
            )
        if is_operation:
            table.open_operations.add(cycle)
        try:
            parameters = routines.list_slots(self._values)
            instance = self._find(key, parameters)
            if instance is None:
                table.known[key] = None
                return None
            if is_operation:
                table.overloaded_operations += 1
            return routines.instantiate(
                self._values,
                parameters,
                lambda slots: self._find(key, slots) or instance,
            )
        finally:
            table.open_operations.discard(cycle)

    def refuse(self) -> errors.CompileError:
        notes = []
        for overload in self.overloads:
            verdict = f"cannot be seen from {self._path[0]}"
            if overload.hardware in self._path:
                answer = self._ask(overload)
                verdict = answer if isinstance(answer, str) else "is not next in rank"
            place = source.locate(inspect.unwrap(overload.choose))
            notes.append(Note(f"candidate on {overload.hardware} {verdict}", place))
        return NoOverloadError(
            f"no overload of '{self.name}' accepts {describe(self._values)}; "
            f"searched {', '.join(self._path)}",
            self.b.place,
            notes,
        )

    def _ask(self, overload: Overload) -> _Offer | str:
        """Its offer, or why it makes none."""
        table = self.b.table
        key = overload, tuple(v.type for v in self._values), tuple(self.kwargs)
        # A chooser makes a new function each time, and recursion needs the same.
        answers = table.frozen.answers
        if key not in answers:
            answers[key] = self._run_chooser(overload)
        answer = answers[key]
        if not isinstance(answer, str):
            return _Offer(overload, answer)
        text = f"candidate for '{self.name}' on {overload.hardware} {answer}"
        table.remarks[Note(text, source.locate(overload.choose))] = None
        return answer

    def _run_chooser(self, overload: Overload) -> object:
        args = [value.type for value in self.args]
        kwargs = {name: value.type for name, value in self.kwargs.items()}
        try:
            found = overload.choose(*args, **kwargs)
        except errors.TypingError as error:
            return f"declined: {error.message}"
        except Exception as error:
            if isinstance(error, TypeError) and not (
                error.__traceback__ and error.__traceback__.tb_next
            ):
                return f"takes other arguments: {error}"
            raise errors.CompileError(
                f"an overload of '{self.name}' raised {type(error).__name__}: {error}",
                self.b.place,
                [Note("the overload is here", source.locate(overload.choose))],
            ) from error
        if found is None:
            return f"declined {describe(self._values)}"
        _check_settings(overload, found)
        if isinstance(found, FunctionType):
            return Routine(found, overload=overload, **overload.settings)
        if not (
            callable(found)
            or isinstance(found, Routine)
            or rules.for_class("call", type(found))
        ):
            raise errors.CompileError(
                f"an overload of '{self.name}' returned {found!r}",
                source.locate(overload.choose),
                [Note("return the function to compile, or None to decline")],
            )
        return found

    def _offers(self, levels: Sequence[str]) -> list[_Offer]:
        """Those of the first level that has any."""
        below = self.below
        if below and below.hardware in levels:
            levels = levels[levels.index(below.hardware) :]
        for level in levels:
            asked = [each for each in self.overloads if each.hardware == level]
            if below and below.hardware == level:
                asked = [each for each in asked if each.priority < below.priority]
            offers = [a for a in map(self._ask, asked) if isinstance(a, _Offer)]
            if offers:
                return offers
        return []

    def _find(
        self, key: tuple[object, ...], slots: tuple[Slot, ...]
    ) -> Instance | None:
        known = self.b.table.known
        found = known.get((key, slots))
        if not isinstance(found, Instance):
            found = self._declare(slots)
            if found:
                # Recursion may have declared the same call meanwhile.
                known[found if (key, slots) in known else (key, slots)] = found
        return found

    def _offload_levels(self) -> list[str]:
        """The levels that the offload's hardware sees and the host does not."""
        target = self.b.options.offload
        if not (target and self.may_move and not self.below and "cpu" in self._path):
            return []
        path = _search_path(target, self.overloads)
        return [level for level in path if level not in self._path]

    def _declare(self, slots: tuple[Slot, ...]) -> Instance | None:
        b, options = self.b, self.b.options
        here, there = self._offers(self._path), self._offers(self._offload_levels())
        if not here and not there:
            return None
        symbol = b.symbols.fresh(self.name)
        instance = Instance(symbol, slots, b.place, options.recursive, "kin.dispatch")
        bodies: dict[Overload | None, tuple[Body, Value]] = {}
        self._compile_best(instance, here, options, bodies)
        if there:
            moved = options._replace(hardware=str(options.offload), offload=None)
            try:
                self._compile_best(instance, there, moved, bodies)
            except NoOverloadError as error:
                # What does not resolve there stays on the host.
                stays = Note(f"'{self.name}' stays: {error.message}", b.place)
                b.table.remarks[stays] = None
                there = []
        if not bodies:
            return None
        instance.slot = self._unify([result for _, result in bodies.values()])
        declared = [offer.overload for offer in here + there]
        if options.explain:
            declared += self._losers(declared)
        instance.text = self._write(instance, declared, bodies)
        return instance

    def _compile_best(
        self,
        instance: Instance,
        offers: Sequence[_Offer],
        options: Options,
        bodies: dict[Overload | None, tuple[Body, Value]],
    ) -> None:
        """With no offers, compiles the callee's own meaning. Resolve reports a tie."""
        best = max(offers, key=lambda offer: offer.overload.priority, default=None)
        if best:
            options = _options_within(best.overload, options)
        body = Body(self.b.table, instance, options)
        count = len(self.args)
        kwargs = dict(zip(self.kwargs, body.arguments[count:], strict=True))
        implementation = best.implementation if best else None
        result = self.invoke(body, implementation, body.arguments[:count], kwargs)
        if result is not None:
            bodies[best.overload if best else None] = body, result

    def _unify(self, results: Sequence[Value]) -> Slot:
        first, last = results[0].type, results[-1].type
        slot = Slot.of(results[0]).merge(Slot.of(results[-1]))
        if slot is None:
            raise self.b.error(
                f"'{self.name}' returns {first} on the host, "
                f"but {last} on {self.b.options.offload}",
                "a call that may be offloaded needs one type for both",
            )
        return slot

    def _losers(self, declared: Sequence[Overload]) -> list[Overload]:
        """Those that can be declared without changing what is chosen or moved."""
        target = self.b.options.offload
        seen_there = _search_path(target, self.overloads) if target else []
        return [
            overload
            for overload in self.overloads
            if overload not in declared and not self.below
            if (
                isinstance(self._ask(overload), _Offer)
                if overload.hardware in self._path
                else overload.hardware not in seen_there
            )
        ]

    def _write(
        self,
        instance: Instance,
        declared: Sequence[Overload],
        bodies: Mapping[Overload | None, tuple[Body, Value]],
    ) -> str:
        texts = [f"kin.function {instance.symbol} {instance.loc}"]
        if None in bodies:
            body, value = bodies[None]
            texts = [body.finish(f"func.func private {instance.symbol}", value)]
        for overload in declared:
            # One that cannot win needs no code.
            unused = Body(self.b.table, instance, self.b.options), None
            body, result = bodies.get(overload, unused)
            head = f"kin.overload {instance.symbol} on {overload.hardware} "
            tail = f" priority {overload.priority}" if overload.priority else ""
            place = source.locate(inspect.unwrap(overload.choose))
            texts.append(body.finish(head, result, tail, "kin.return", place))
        return "\n".join(texts)
