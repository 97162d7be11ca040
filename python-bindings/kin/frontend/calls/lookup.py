"""What a call, an operator or an attribute means: an overload, a rule or a routine."""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType, ModuleType

from kin import errors, types
from kin.frontend.calls import misspellings, routines
from kin.frontend.calls.instances import Body, Instance
from kin.frontend.calls.overloading import Site
from kin.frontend.definitions import rules
from kin.frontend.definitions.registry import Member, Overload, Routine, routine_of
from kin.frontend.ir.builder import class_of, name_of
from kin.frontend.ir.values import Value, describe, make_constant, promote
from kin.rules.objects import tuples

Arguments = Sequence[Value]
Keywords = Mapping[str, Value]
_Meaning = Callable[[Body, Arguments, Keywords], Value | None]

OPERATOR_FUNCTIONS = frozenset(
    f for f in vars(operator).values() if inspect.isbuiltin(f)
)


def _call_directly(
    b: Body, callee: object, args: Arguments, kwargs: Keywords, *, is_literal: bool
) -> Value | None:
    """A call that no overload takes, or None if it has no meaning for these types."""
    are_numbers = all(isinstance(value.type, types.Scalar) for value in args)
    with b.taking_literally(is_literal or not are_numbers):
        result = b.try_call(callee, *args, **kwargs)
    if result is None and tuples.is_named(callee):
        result = tuples.make_named(b, callee, args, kwargs)
    if result is None and (found := rules.for_class("call", type(callee))):
        result = b.apply(found, make_constant(callee), *args, **kwargs)
    if result is None and (routine := routine_of(callee)):
        result = try_pinned(b, callee, routine, args, kwargs)
        result = result or routines.call_routine(b, routine, args, kwargs)
    return result


def find_overloaded(
    b: Body, callee: object, routine: Routine, args: Arguments, kwargs: Keywords
) -> Instance | None:
    """What a call dispatches to in place of `routine`, if an overload accepts it."""
    overloads = b.overloads(callee)
    if not overloads:
        return None

    def own(b: Body, args: Arguments, kwargs: Keywords) -> Value:
        return routines.call_routine(b, routine, args, kwargs)

    site = Calls(b, routine)._site(callee, overloads, args, kwargs, own, False)
    return site.find(callee, is_operation=False)


def try_pinned(
    b: Body, callee: object, routine: Routine, args: Arguments, kwargs: Keywords
) -> Value | None:
    """A function that names other hardware has the overloads that are seen there."""
    options = routines.options_for(routine, b.options)
    on = "" if options.hardware == b.options.hardware else options.hardware
    if not on and options.offload == b.options.offload:
        return None
    there = Body(b.table, Instance("", (), b.place, False), options)
    found = find_overloaded(there, callee, routine, args, kwargs)
    if found is None:
        return None
    values = [*args, *kwargs.values()]
    return routines.emit_call(b, found, values, found.call_op, on)


def _settle_literals(b: Body, args: Arguments) -> Arguments:
    """An overload of `x + 1` sees the literal with the type that it would take."""
    if not any(value.weak for value in args):
        return args
    if not all(isinstance(value.type, types.Scalar) for value in args):
        return args
    type = promote(*args)
    if isinstance(type, types.Integer) and any(
        value.weak and not type.minval <= value.constant <= type.maxval
        for value in args
    ):
        return args
    if all(value.weak for value in args):
        return args
    return [b.cast(value, type) if value.weak else value for value in args]


class Calls:
    """Emits the calls of one routine."""

    def __init__(self, b: Body, routine: Routine) -> None:
        self._b = b
        self._routine = routine
        #: The functions that an overload has served, with each operand's type.
        self.overloaded: set[tuple[object, types.Type]] = set()

    def call(self, callee: object, args: Arguments, kwargs: Keywords) -> Value:
        result = self.try_call(callee, args, kwargs)
        if result is None:
            raise self._refuse(callee, args, kwargs)
        return result

    def try_call(
        self, callee: object, args: Arguments, kwargs: Keywords
    ) -> Value | None:
        if callee is getattr and len(args) == 2 and isinstance(args[1].constant, str):
            return self.attribute(args[0], args[1].constant)
        site = self._function_site(callee, args, kwargs)
        is_operation = site is not None and bool(rules.for_function(callee))
        result = site.emit(callee, is_operation=is_operation) if site else None
        if result is not None:
            self.overloaded.update((callee, value.type) for value in args)
        return result or _call_directly(
            self._b, callee, args, kwargs, is_literal=self._routine.literal
        )

    def call_value(self, callee: Value, args: Arguments, kwargs: Keywords) -> Value:
        if isinstance(callee.type, types.Constant):
            return self.call(callee.constant, args, kwargs)
        found = rules.for_class("call", class_of(callee))
        result: Value | None = self._b.apply(found, callee, *args, **kwargs)
        if result is None:
            raise self._b.error(f"cannot call {callee.type} with {describe(args)}")
        return result

    def attribute(self, value: Value, name: str) -> Value:
        b = self._b
        result = self._member(Member("attribute", name), [value], {})
        if result is not None:
            return result
        if isinstance(value.type, types.Tuple) and name in value.type.fields:
            return value.items[value.type.fields.index(name)]
        if isinstance(value.type, types.Constant):
            reader = self._routine.function
            try:
                found = b.table.frozen.attribute(reader, value.constant, name)
            except AttributeError as error:
                hint = misspellings.suggest_member(value, name)
                raise b.error(str(error), hint) from None
            return b.freeze(found)
        if rules.for_class("method", class_of(value), name):
            raise b.unsupported(f"using the method '{name}' as a value", "call it")
        raise b.error(
            f"{value.type} has no attribute '{name}' in compiled code",
            misspellings.suggest_member(value, name)
            or "kin.overload_attribute and kin.overload_method can add one",
        )

    def method(
        self, value: Value, name: str, args: Arguments, kwargs: Keywords
    ) -> Value:
        result = self._member(Member("method", name), [value, *args], kwargs)
        if result is not None:
            return result
        if rules.for_class("method", class_of(value), name):
            given = describe([*args, *kwargs.values()])
            raise self._b.error(
                f"the method '{name}' of {value.type} does not accept {given}"
            )
        return self.call_value(self.attribute(value, name), args, kwargs)

    def _member(
        self, member: Member, args: Arguments, kwargs: Keywords
    ) -> Value | None:
        b, receiver = self._b, args[0]
        found = rules.for_class(member.kind, class_of(receiver), member.name)

        def own(b: Body, args: Arguments, kwargs: Keywords) -> Value | None:
            result: Value | None = b.apply(found, *args, **kwargs)
            return result

        overloads = [o for o in b.overloads(member) if o.is_member_of(receiver.type)]
        if not overloads or (found and self._routine.literal):
            return own(b, args, kwargs)
        site = self._site(member, overloads, args, kwargs, own, bool(found))
        result = site.emit(member, is_operation=bool(found)) or own(b, args, kwargs)
        if result is None:
            raise site.refuse()
        return result

    def _function_site(
        self, callee: object, args: Arguments, kwargs: Keywords
    ) -> Site | None:
        overloads = self._b.overloads(callee)
        if not overloads:
            return None
        is_operation = bool(rules.for_function(callee)) or callee in OPERATOR_FUNCTIONS
        if is_operation and self._routine.literal:
            return None
        if is_operation:
            args = _settle_literals(self._b, args)

        def own(b: Body, args: Arguments, kwargs: Keywords) -> Value | None:
            is_literal = self._routine.literal
            return _call_directly(b, callee, args, kwargs, is_literal=is_literal)

        return self._site(callee, overloads, args, kwargs, own, is_operation)

    def _site(
        self,
        callee: object,
        overloads: Sequence[Overload],
        args: Arguments,
        kwargs: Keywords,
        own: _Meaning,
        is_operation: bool,
    ) -> Site:
        def invoke(
            b: Body, implementation: object, args: Arguments, kwargs: Keywords
        ) -> Value | None:
            if implementation is None:
                return own(b, args, kwargs)
            return Calls(b, self._routine).call(implementation, args, kwargs)

        inside = self._routine.overload
        is_next = is_operation and inside is not None and inside.callee == callee
        name = callee.name if isinstance(callee, Member) else name_of(callee)
        may_move = callee not in OPERATOR_FUNCTIONS
        below = inside if is_next else None
        return Site(self._b, name, overloads, args, kwargs, invoke, may_move, below)

    def _refuse(
        self, callee: object, args: Arguments, kwargs: Keywords
    ) -> errors.CompileError:
        b, name = self._b, name_of(callee)
        if site := self._function_site(callee, args, kwargs):
            return site.refuse()
        if (
            rules.for_function(callee)
            or rules.for_class("call", type(callee))
            or (inspect.isbuiltin(callee) and callee in OPERATOR_FUNCTIONS)
        ):
            given = [str(value.type) for value in args]
            given += (f"{key}={value.type}" for key, value in kwargs.items())
            return b.error(
                f"{name} does not accept ({', '.join(given)})",
                "convert the arguments, or define it for them with kin.overload",
            )
        if not callable(callee) or isinstance(callee, ModuleType):
            return b.error(f"cannot call {types.Constant(callee)}")
        name = misspellings.name_in_full(callee, self._routine.function)
        if isinstance(callee, FunctionType) and not name.startswith("numpy."):
            return b.error(
                f"'{name}' is a plain Python function with no overload",
                "decorate it with kin.jit, or give it a kin.overload",
            )
        return b.unsupported(
            f"'{name}'", "write it out, or define it with kin.overload"
        )
