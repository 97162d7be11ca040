"""Adds to the writer what needs types: rules, frozen values, branches and loops."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from types import FunctionType
from typing import Any, Protocol

import numpy as np

from kin import types
from kin.errors import Location
from kin.frontend.definitions import rules, signatures
from kin.frontend.definitions.options import FunctionOptions
from kin.frontend.ir import casts, memory, origins
from kin.frontend.ir.symbols import Symbols
from kin.frontend.ir.type_info import (
    TypeInfo,
    advise_on,
    exit_region,
    flatten,
    join_values,
)
from kin.frontend.ir.values import (
    NONE,
    Iteration,
    Value,
    are_numbers,
    describe,
    find_origin,
    make_constant,
    make_tuple,
    with_origin,
)
from kin.frontend.ir.writer import Region, Writer


class Operations(Protocol):
    """Emits the two halves of a call in the source. Each may give None."""

    def try_overload(
        self, callee: object, args: Sequence[Value], kwargs: Mapping[str, Value]
    ) -> Value | None: ...

    def try_default(
        self, callee: object, args: Sequence[Value], kwargs: Mapping[str, Value]
    ) -> Value | None: ...


def name_of(callee: object) -> str:
    """How messages name a function."""
    name = getattr(callee, "__name__", None) or type(callee).__name__
    module = getattr(callee, "__module__", None)
    if module in ("math", "cmath", "numpy", "_operator"):
        return f"{module.lstrip('_')}.{name}"
    return name


def class_of(value: Value) -> type:
    """The class under which the rules for `value` are registered."""
    is_constant = isinstance(value.type, types.Constant)
    return type(value.constant if is_constant else value.type)


class Builder(Writer):
    def __init__(
        self, symbols: Symbols, options: FunctionOptions, location: Location
    ) -> None:
        super().__init__(symbols, options, location)
        #: Gives the calls that the source would make, with this builder or with that
        #: of a map's callee.
        self.dispatch: Callable[[Builder], Operations] | None = None
        #: For a long tuple of constants, what finds its item at a position.
        self.tuple_lookups: dict[Value, Callable[[str], Value]] = {}
        # Each is kept with the tuple whose identity is its key.
        self._tuples: dict[int, tuple[Value, object]] = {}

    def cast(self, value: Value, type: types.Type) -> Value:
        return casts.cast(self, value, type)

    def truth(self, value: Value) -> Value:
        if isinstance(value.type, types.Optional):
            is_present, held = value.items
            absent = self.boolean(False)
            return self.branch(is_present.ir, lambda: self.truth(held), lambda: absent)
        if isinstance(value.type, types.Choice):
            return self.for_each_option(value, self.truth)
        if isinstance(value.type, types.List | types.Buffer):
            value = self.call(len, value)
        return casts.truth(self, value)

    def for_each_option(self, value: Value, emit: Callable[[Value], Value]) -> Value:
        """Emits a branch for each constant that a `Choice` may be."""
        assert isinstance(value.type, types.Choice)
        options = value.type.options

        def among(low: int, high: int) -> Value:
            middle = (low + high) // 2
            if middle == low:
                return emit(make_constant(options[low].value))
            bound = self.literal(middle, types.int64).ir
            with self.taking_literally():
                is_low = self.op(f"arith.cmpi ult, {value.ir}, {bound} : i64")
            return self.branch(
                is_low, lambda: among(low, middle), lambda: among(middle, high)
            )

        return among(0, len(options))

    def negate(self, value: Value) -> Value:
        """`not value`."""
        flag = self.truth(value)
        if flag.constant is not None:
            return self.boolean(not flag.constant)
        name = self.op(f"arith.xori {flag.ir}, {self.boolean(True).ir} : i1")
        return Value(types.boolean, (name,), origin=origins.PYTHON)

    def allocate(self, dtype: types.Scalar, sizes: Sequence[str]) -> Value:
        return memory.allocate(self, dtype, sizes)

    def to_index(self, value: Value) -> str:
        value = casts.unwrap(self, value)
        if not isinstance(value.type, types.Integer | types.Boolean):
            hint = "convert it with int()" if value.type in types.floats else ""
            raise self.error(f"expected an integer, not {value.type}", hint)
        wide = self.cast(replace(value, weak=False), types.int64)
        if wide.constant is not None:
            return self.index(wide.constant)
        return self.op(f"arith.index_cast {wide.ir} : i64 to index")

    def from_index(self, index: str) -> Value:
        name = self.op(f"arith.index_cast {index} : index to i64")
        return Value(types.int64, (name,), origin=origins.PYTHON)

    def freeze(self, value: object) -> Value:
        """The value of a literal, a global, or another object that is known now."""
        for rule in rules.for_class("frozen", type(value)):
            found: Value | None = rule(self, value)
            if found is not None:
                return found
        if value is None:
            return NONE
        if isinstance(value, tuple):
            return self._freeze_tuple(value)
        is_number = isinstance(value, int | float | complex | np.number | np.bool_)
        if not is_number:
            return make_constant(value)
        if isinstance(value, int) and not -(1 << 63) <= value < 1 << 64:
            # It can still meet a float, or another constant that brings it back.
            if abs(value) > sys.float_info.max:
                raise self.error("this integer is too large, even for a float")
            wide = self.literal(float(value), types.float64)
            return replace(wide, constant=value, weak=True)
        try:
            scalar = types.typeof(value)
        except TypeError as error:
            raise self.error(str(error)) from None
        assert isinstance(scalar, types.Scalar)
        number = with_origin(self.literal(value, scalar), origins.of_object(value))
        return replace(number, weak=not isinstance(value, np.generic))

    def _freeze_tuple(self, items: tuple[object, ...]) -> Value:
        if id(items) in self._tuples:
            return self._tuples[id(items)][0]
        value = make_tuple(map(self.freeze, items), [type(items)])
        # A number's op dominates the whole function, but an array's ops do not.
        if not memory.has_arrays(value.type):
            self._tuples[id(items)] = value, items
        return value

    def apply(
        self, candidates: Iterable[rules.Rule], /, *args: Value, **kwargs: Value
    ) -> Any:  # noqa: ANN401
        """What the first rule that accepts these arguments returns, or None."""
        for rule in candidates:
            try:
                result = rule(self, *args, **kwargs)
            except TypeError as error:
                if signatures.is_arity_error(error):
                    continue
                raise
            if result is not None:
                return result
        return None

    def call(self, callee: object, /, *args: Value, **kwargs: Value) -> Value:
        """A call as its rule defines it, ignoring any overloads."""
        result = self.try_call(callee, *args, **kwargs)
        if result is None:
            given = describe([*args, *kwargs.values()])
            raise self.error(f"{name_of(callee)} does not accept {given}")
        return result

    def try_call(
        self, callee: object, /, *args: Value, **kwargs: Value
    ) -> Value | None:
        result: Value | None = self.apply(rules.for_function(callee), *args, **kwargs)
        if result is None or not are_numbers(*args):
            return result
        origin = origins.of_result(callee, [value.origin for value in args])
        is_arithmetic = isinstance(callee, np.ufunc) or origins.is_operator(callee)
        if origin and is_arithmetic:
            origin = find_origin(result, origin, args)
        return with_origin(result, origin) if origin else result

    def operate(self, callee: object, /, *args: Value) -> Value:
        """A call on the items of a tuple or an array, which overloads apply to."""
        return self.try_operate(callee, *args) or self.call(callee, *args)

    def try_operate(self, callee: object, /, *args: Value) -> Value | None:
        return self.try_overload(callee, *args) or self.try_default(callee, *args)

    def has_overloads(self, callee: object) -> bool:
        return False

    def try_overload(self, callee: object, /, *args: Value) -> Value | None:
        calls = self.dispatch and self.dispatch(self)
        return calls.try_overload(callee, args, {}) if calls else None

    def try_default(self, callee: object, /, *args: Value) -> Value | None:
        """Its own meaning, in ops that a provider or an MLIR library may overload."""
        if self.dispatch:
            return self.dispatch(self).try_default(callee, args, {})
        return self.try_call(callee, *args)

    def expand(self, function: FunctionType, args: Sequence[Value]) -> Value:
        """Emits the body of one of Kin's own functions here, at this location."""
        raise self.unsupported(f"'{function.__name__}' here")

    def iterate(self, value: Value) -> Iteration:
        value = casts.unwrap(self, value)
        candidates = rules.for_class("iteration", class_of(value))
        found: Iteration | None = self.apply(candidates, value)
        if found is None:
            hint = "loop over a range, an array, a list or a tuple"
            raise self.error(f"cannot iterate over {value.type}", hint)
        return found

    def _yield_values(self, infos: Sequence[TypeInfo], values: Iterable[Value]) -> None:
        self.emit_yield(exit_region(self, infos, values), flatten(infos))

    def emit_if(
        self,
        condition: str,
        infos: Sequence[TypeInfo],
        sides: Sequence[tuple[Region, Sequence[Value]]],
    ) -> list[Value]:
        """Makes an `scf.if` of two unfinished regions, and the values of each."""
        for region, values in sides:
            with self.inside(region):
                self._yield_values(infos, values)
        results = flatten(infos)
        header = f"scf.if {condition} -> ({', '.join(results)})"
        pieces: list[str | Region] = [header, sides[0][0]]
        if results or len(sides[1][0].lines) > 1:
            pieces += ["else", sides[1][0]]
        names = iter(self.nest(len(results), *pieces))
        return [info.receive_owned(self, names) for info in infos]

    def branch(
        self, condition: str, then: Callable[[], Value], otherwise: Callable[[], Value]
    ) -> Value:
        """Evaluates one of two expressions."""
        location, sides = self.location, []
        for side in (then, otherwise):
            with self.inside(Region()) as region:
                sides.append((region, [side() or NONE]))
        self.move_to(location)
        first, second = (values[0] for _, values in sides)
        info = join_values([first, second])
        if info is None:
            raise self.error(
                f"this is {first.type} or {second.type}, which have no common type",
                advise_on(first.type, second.type, ""),
            )
        return self.emit_if(condition, [info], sides)[0]

    def choose(
        self, test: Value, then: Callable[[], Value], otherwise: Callable[[], Value]
    ) -> Value:
        """Like `branch`, but compiles only one side if `test` is constant."""
        flag = self.truth(test)
        if flag.constant is None:
            return self.branch(flag.ir, then, otherwise)
        return then() if flag.constant else otherwise()

    @contextmanager
    def loop(self, lower: str, upper: str) -> Iterator[str]:
        """A loop over positions of type `index`, which carries no values."""
        position = self.fresh()
        with self.inside(Region()) as body:
            yield position
            self._yield_values([], [])
        self.emit_for(position, lower, upper, body)

    def accumulate(
        self, lower: str, upper: str, init: Value, step: Callable[[str, Value], Value]
    ) -> Value:
        """A loop that carries numbers, which keep the type of `init`."""
        info = TypeInfo(init.type)
        position, names = self.fresh(), [self.fresh() for _ in info.ir_types]
        with self.inside(Region()) as body:
            self._yield_values([info], [step(position, info.receive(iter(names)))])
        carried = list(zip(names, init.parts, info.ir_types, strict=True))
        return info.receive(iter(self.emit_for(position, lower, upper, body, carried)))
