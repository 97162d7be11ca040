"""Finds what a call, an operator or an attribute means.

An overload that accepts the arguments comes first. Otherwise the callee has its own
meaning: a rule, the constructor of a named tuple, or a routine to compile.
"""

import inspect
from types import FunctionType, ModuleType
from typing import TypeGuard

import numpy as np

from kin import errors, types
from kin.frontend.calls import misspellings, operands, routines
from kin.frontend.calls.instances import FunctionBuilder, Instance
from kin.frontend.calls.overloading import (
    OPERATOR_FUNCTIONS,
    Arguments,
    CallSite,
    Keywords,
    find_rules,
)
from kin.frontend.definitions import rules, scopes, signatures
from kin.frontend.definitions.registry import Member, Routine, routine_of
from kin.frontend.ir import casts
from kin.frontend.ir.builder import Builder, class_of, name_of
from kin.frontend.ir.values import (
    NONE,
    Value,
    are_numbers,
    describe,
    is_named_tuple,
    make_constant,
    make_tuple,
    promote,
)
from kin.frontend.syntax.closures import Inner


def _make_named_tuple(
    b: Builder, named: type, args: Arguments, kwargs: Keywords
) -> Value:
    for base in named.__mro__:
        if "_fields" in vars(base):
            break
        if vars(base).keys() & {"__new__", "__init__"}:
            what = f"'{named.__name__}', which has a constructor of its own,"
            raise b.unsupported(what, "make a plain named tuple")
    try:
        bound = signatures.bind(
            named.__new__, [NONE, *args], kwargs, b.freeze, make_tuple
        )
    except TypeError as problem:
        raise b.error(f"in this call of '{named.__name__}': {problem}") from None
    return make_tuple(bound[1:], [named])


def find_overloaded(
    b: FunctionBuilder, callee: object, routine: Routine, bound: Arguments
) -> Instance | None:
    """What an entry or a map dispatches to instead of `routine`, if anything accepts.

    `bound` has a value for each parameter. The instance has the same operands, though
    it takes the items of `*args` one by one.
    """
    code = routine.function.__code__
    count = code.co_argcount
    args, rest = list(bound[:count]), list(bound[count:])
    if code.co_flags & inspect.CO_VARARGS:
        args += rest.pop(0).items
    kwargs = dict(zip(code.co_varnames[count:], rest, strict=False))
    site = Calls(b, routine).find_site(callee, args, kwargs, default=routine)
    return site.find() if site else None


def try_pinned(
    b: FunctionBuilder,
    callee: object,
    routine: Routine,
    /,
    *args: Value,
    **kwargs: Value,
) -> Value | None:
    """A function that names other hardware has the overloads that are seen there."""
    options = routines.options_for(routine, b.options)
    on = "" if options.hardware == b.options.hardware else options.hardware
    if not on and options.offload == b.options.offload:
        return None
    there = FunctionBuilder(b.table, Instance("", (), b.location, False), options)
    site = Calls(there, routine).find_site(callee, args, kwargs, default=routine)
    if not (site and (found := site.find())):
        return None
    return routines.emit_call(b, found, site.values, found.call_op, on)


def is_helper(callee: object) -> TypeGuard[FunctionType]:
    """Whether it is a plain function of the user's, which is compiled when called."""
    return (
        isinstance(callee, FunctionType)
        and not scopes.is_predefined(callee)
        and str(callee.__module__).partition(".")[0] != "scipy"
    )


def find_c_function(callee: object) -> object:
    """The ctypes function of a Numba `cfunc`, or any other callee as it is."""
    is_numba = type(callee).__module__ == "numba.core.ccallback"
    return getattr(callee, "ctypes", callee) if is_numba else callee


def _type_literals(b: FunctionBuilder, args: Arguments) -> Arguments:
    """An overload of `x + 1` sees the literal with the type that it would take."""
    if {value.weak for value in args} != {False, True} or not are_numbers(*args):
        return args
    type = promote(*args)
    if not all(value.fits(type) for value in args):
        return args
    return [b.cast(value, type) if value.weak else value for value in args]


class Calls:
    """Emits the calls of one routine."""

    def __init__(self, b: FunctionBuilder, routine: Routine) -> None:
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
        callee = find_c_function(callee)
        if not (routine_of(callee) or is_helper(callee) or is_named_tuple(callee)):
            args, kwargs = operands.prepare(self._b, callee, args, kwargs)
            if found := self._try_each_option(callee, args, kwargs):
                return found
        found = self.try_overload(callee, args, kwargs)
        return found or self.try_default(callee, args, kwargs)

    def _try_each_option(
        self, callee: object, args: Arguments, kwargs: Keywords
    ) -> Value | None:
        """If an operand varies among constants, each has a call of its own."""
        if operands.is_among(callee, operands.TAKE_ANY) or any(
            map(operands.is_list, args[:1])
        ):
            return None
        for number, value in enumerate(args):
            if isinstance(value.type, types.Choice):
                before, after = args[:number], args[number + 1 :]
                return self._b.for_each_option(
                    value,
                    lambda x: self.call(callee, [*before, x, *after], kwargs),  # noqa: B023
                )
        return None

    def try_overload(
        self, callee: object, args: Arguments, kwargs: Keywords
    ) -> Value | None:
        site = self.find_site(callee, args, kwargs)
        result = site.emit() if site else None
        if result:
            self.overloaded.update((callee, value.type) for value in args)
        return result

    def call_value(self, callee: Value, args: Arguments, kwargs: Keywords) -> Value:
        callee = casts.unwrap(self._b, callee)
        if isinstance(callee.type, types.Constant):
            return self.call(callee.constant, args, kwargs)
        if callee.items and isinstance(inner := callee.items[0].constant, Inner):
            # It has the settings of its caller.
            routine = Routine(
                inner.enclosing, parallel=self._routine.parallel, inner=inner
            )
            captured = callee.items[1:]
            return routines.call_routine(self._b, routine, [*captured, *args], kwargs)
        found = rules.for_class("call", class_of(callee))
        result: Value | None = self._b.apply(found, callee, *args, **kwargs)
        if result is None:
            raise self._b.error(f"cannot call {callee.type} with {describe(args)}")
        return result

    def attribute(self, value: Value, name: str) -> Value:
        b, value = self._b, casts.unwrap(self._b, value)
        if isinstance(value.type, types.Choice):
            return b.for_each_option(value, lambda each: self.attribute(each, name))
        result = self._try_member(Member("attribute", name), [value], {})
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
        if isinstance(value.type, types.Array) and hasattr(np.ndarray, name):
            hint = "kin.overload_attribute and kin.overload_method can add it"
            raise b.unsupported(f"'numpy.ndarray.{name}'", hint)
        raise b.error(
            f"{value.type} has no attribute '{name}' in compiled code",
            misspellings.suggest_member(value, name)
            or "kin.overload_attribute and kin.overload_method can add one",
        )

    def method(
        self, value: Value, name: str, args: Arguments, kwargs: Keywords
    ) -> Value:
        member, value = Member("method", name), casts.unwrap(self._b, value)
        if isinstance(value.type, types.Choice):
            return self._b.for_each_option(
                value, lambda each: self.method(each, name, args, kwargs)
            )
        if rules.for_class("method", class_of(value), name):
            (value, *args), kwargs = operands.prepare(
                self._b, member, [value, *args], kwargs
            )
        result = self._try_member(member, [value, *args], kwargs)
        if result is not None:
            return result
        if rules.for_class("method", class_of(value), name):
            given = describe([*args, *kwargs.values()])
            raise self._b.error(
                f"the method '{name}' of {value.type} does not accept {given}"
            )
        return self.call_value(self.attribute(value, name), args, kwargs)

    def _try_member(
        self, member: Member, args: Arguments, kwargs: Keywords
    ) -> Value | None:
        site = self.find_site(member, args, kwargs)
        result = (site and site.emit()) or self.try_default(member, args, kwargs)
        if site and result is None:
            raise site.refuse()
        return result

    def try_default(
        self, callee: object, args: Arguments, kwargs: Keywords
    ) -> Value | None:
        """The callee's own meaning, or None if it has none for these types."""
        b = self._b
        if isinstance(callee, Member):
            member: Value | None = b.apply(find_rules(callee, args), *args, **kwargs)
            return member
        with b.taking_literally(self._routine.literal or not are_numbers(*args)):
            result = b.try_call(callee, *args, **kwargs)
        if result is None and is_named_tuple(callee):
            result = _make_named_tuple(b, callee, args, kwargs)
        if result is None and (found := rules.for_class("call", type(callee))):
            result = b.apply(found, make_constant(callee), *args, **kwargs)
        if result is None and (routine := routine_of(callee)):
            result = try_pinned(b, callee, routine, *args, **kwargs)
            result = result or routines.call_routine(b, routine, args, kwargs)
        if result is None and is_helper(callee) and not b.overloads(callee):
            result = routines.call_routine(b, Routine(callee), args, kwargs)
        return result

    def find_site(
        self, callee: object, args: Arguments, kwargs: Keywords, default: object = None
    ) -> CallSite | None:
        """None if no overload applies. `default` replaces the callee's own meaning."""
        overloads, routine = self._b.overloads(callee), self._routine
        if overloads and isinstance(callee, Member):
            overloads = tuple(o for o in overloads if o.is_member_of(args[0].type))
        if not overloads:
            return None
        is_operation = find_rules(callee, args) or callee in OPERATOR_FUNCTIONS
        if is_operation and routine.literal:
            return None
        if is_operation and not isinstance(callee, Member):
            args = _type_literals(self._b, args)

        def invoke(
            b: FunctionBuilder, chosen: object, args: Arguments, kwargs: Keywords
        ) -> Value | None:
            if chosen is None:
                return Calls(b, routine).try_default(default or callee, args, kwargs)
            return Calls(b, routine).call(chosen, args, kwargs)

        # In its own overload, an operation means the next-best candidate.
        is_next = (
            is_operation and routine.overload and routine.overload.callee == callee
        )
        after = routine.overload if is_next else None
        return CallSite(self._b, callee, overloads, args, kwargs, invoke, after)

    def _refuse(
        self, callee: object, args: Arguments, kwargs: Keywords
    ) -> errors.CompileError:
        b, name = self._b, name_of(callee)
        if site := self.find_site(callee, args, kwargs):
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
        return b.unsupported(
            *misspellings.describe_missing(callee, self._routine.function)
        )
