"""The functions of one module: an instance for each routine, types and options.

A callee is compiled on demand, in the middle of its caller, which needs its result.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import NamedTuple

from kin import errors, types
from kin.errors import Location, Note
from kin.frontend.definitions import scopes
from kin.frontend.definitions.frozen import Frozen
from kin.frontend.definitions.options import FunctionOptions
from kin.frontend.definitions.registry import Overload, Routine, Scope
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.symbols import Symbols, quote
from kin.frontend.ir.type_info import TypeInfo, exit_region, flatten
from kin.frontend.ir.values import Value, assemble
from kin.frontend.ir.writer import (
    ListSites,
    declare_values,
    format_location,
    list_operands,
)
from kin.frontend.syntax import source

_DEEPEST_CALLS = 250
_MAX_ARGUMENTS = 4096

#: Marks a function whose loops are not to move. No string holds a line break.
STAYS = "\nattributes {kin.stays}"

_Lookup = tuple[object, tuple[Scope, ...]]


class InstanceKey(NamedTuple):
    routine: Routine
    parameters: tuple[TypeInfo, ...]
    return_type: types.Type | None
    options: FunctionOptions


@dataclass(eq=False)
class Instance:
    """A symbol that can be called."""

    symbol: str
    parameters: tuple[TypeInfo, ...]
    location: Location
    #: Whether a last parameter has the depth of recursion.
    counts_depth: bool
    call_op: str = "func.call"
    #: What follows the operands of a call.
    placement: str = ""
    #: What it returns, as far as is known while it is being compiled.
    returns: TypeInfo | None = None
    text: str = ""
    #: Whether it was called while it was being compiled.
    is_reentered: bool = False
    #: In a kernel, the size of the private array that each of its sites makes.
    private_bytes: dict[Location, int] = field(default_factory=dict)
    #: The type of a value that follows its parameters; see `FunctionOptions`.
    implicit: types.Type | None = None
    lists: ListSites = field(default_factory=ListSites)
    #: Those of its own code and of its callees; see `definitions.effects`.
    effects: set[Hashable] = field(default_factory=set)

    @property
    def result(self) -> types.Type:
        assert self.returns is not None
        return self.returns.type

    @property
    def ir_types(self) -> list[str]:
        hidden = self.implicit.ir_types if self.implicit else ()
        return [*flatten(self.parameters), *hidden, *["index"] * self.counts_depth]


class FunctionBuilder(Builder):
    """The builder of one instance's code."""

    def __init__(
        self, table: InstanceTable, instance: Instance, options: FunctionOptions
    ) -> None:
        super().__init__(table.symbols, options, instance.location)
        self.table = table
        self.instance = instance
        self._names = [self.fresh() for _ in instance.ir_types]
        names = iter(self._names)
        self.arguments = [info.receive(names) for info in instance.parameters]
        self.implicit = (
            assemble(instance.implicit, names) if instance.implicit else None
        )
        self.depth = next(names, None)
        self.lists, self.effects = instance.lists, instance.effects

    def overloads(self, callee: object) -> tuple[Overload, ...]:
        return self.table.find_overloads(callee, self.options.scopes)

    def has_overloads(self, callee: object) -> bool:
        return bool(self.overloads(callee))

    def expand(self, function: FunctionType, args: Sequence[Value]) -> Value:
        return self.table.expand(self, function, args)

    def finish(
        self,
        head: str,
        result: Value | None,
        tail: str = "",
        end: str = "func.return",
        location: Location | None = None,
        on_host: str = "",
    ) -> str:
        """The op's text. `result` is None if the code always raises."""
        info = self.instance.returns
        assert info is not None
        operands = exit_region(self, [info], [result or info.placeholder(self)])
        self.emit(f"{end}{list_operands(operands, info.ir_types)}")
        self.table.warnings |= self.warnings
        parameters = declare_values(self._names, self.instance.ir_types)
        results = f" -> ({', '.join(info.ir_types)})" if operands else ""
        loc = format_location(location or self.instance.location)
        if on_host:
            tail += f" attributes {{kin.on_host = {quote(on_host)}, kin.stays}}"
        elif not (self.options.offload and self.options.offload_loops):
            tail += STAYS
        opening = f"{head}({parameters}){results}{tail} {{"
        return "\n".join([opening, *self.lines(), f"}} {loc}"])


class UnknownResultError(errors.TypingError):
    """A recursive call came before anything had shown what its callee returns."""


class FoundRecursion(Exception):  # noqa: N818
    """Unwinds to `instance`, which calls itself and so must count its depth."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance


def _count_values(type: types.Type) -> int:
    return 1 + type.total if isinstance(type, types.Tuple) else 1


def _measure_types(instance: Instance) -> int:
    return sum(len(info.type.name) for info in instance.parameters)


class InstanceTable:
    def __init__(
        self,
        define: Callable[[InstanceTable, InstanceKey, Instance], None],
        expand: Callable[[FunctionBuilder, FunctionType, Sequence[Value]], Value],
        frozen: Frozen,
    ) -> None:
        self.expand = expand
        self.symbols = Symbols()
        self.frozen = frozen
        #: In the order in which they were begun. None says that no overload accepts.
        self.known: dict[Hashable, Instance | errors.CompileError | None] = {}
        #: Those that are being compiled, outermost first.
        self.stack: list[Instance] = []
        #: The calls of operations whose overloads are being compiled.
        self.open_operations: set[Hashable] = set()
        #: How many calls of operators and built-in functions overloads have taken.
        self.overloaded_operations = 0
        #: What the module as a whole must be compiled with.
        self.offload: str | None = None
        self.libraries: dict[str, None] = {}
        self.debug = False
        #: Why overloads declined, which the resolver cannot know.
        self.remarks: dict[Note, None] = {}
        self.warnings: dict[Location, str] = {}
        self._define = define
        self._overloads: dict[_Lookup, tuple[Overload, ...]] = {}

    def find_overloads(
        self, callee: object, visible: tuple[Scope, ...]
    ) -> tuple[Overload, ...]:
        """The overloads of `callee`. The program is out of date once they change."""
        try:
            found = self._overloads.get((callee, visible))
        except TypeError:  # It is not hashable.
            return ()
        if found is None:
            found = self._overloads[callee, visible] = scopes.find(callee, visible)
        return found

    def is_current(self) -> bool:
        return all(scopes.find(*key) == found for key, found in self._overloads.items())

    def roll_back(self, count: int) -> None:
        """Keeps only the first `count` instances."""
        while len(self.known) > count:
            self.known.popitem()

    def get(self, key: InstanceKey) -> Instance:
        found = self.known.get(key)
        if isinstance(found, errors.CompileError):
            raise found
        if found is None:
            return self._compile(key)
        if found in self.stack:
            if not found.counts_depth:
                raise FoundRecursion(found)
            found.is_reentered = True
        return found

    def _compile(self, key: InstanceKey) -> Instance:
        routine, options = key.routine, key.options
        location = source.locate(routine.inner or routine.function)
        self._merge_options(options, location)
        symbol = self.symbols.fresh(routine.name)
        instance = Instance(symbol, key.parameters, location, options.recursive)
        instance.implicit = options.implicit
        self._check_growth(routine.name, instance)
        count = len(self.known)
        self.known[key] = instance
        self.stack.append(instance)
        try:
            self._define(self, key, instance)
        except BaseException as error:
            # The instances that were begun since may call it.
            self.roll_back(count)
            # It may have widened a caller's list, as it must for the next caller too.
            is_final = not any(each.lists.have_changed for each in self.stack[:-1])
            if isinstance(error, errors.CompileError) and is_final:
                self.known[key] = error
            raise
        finally:
            self.stack.pop()
        return instance

    def _check_growth(self, name: str, instance: Instance) -> None:
        count = sum(_count_values(info.type) for info in instance.parameters)
        if len(self.stack) >= _DEEPEST_CALLS:
            problem = (
                f"calls nest at most {_DEEPEST_CALLS} deep, but '{name}' is deeper"
            )
            hint = "merge some of the functions that lead to it"
        elif count > _MAX_ARGUMENTS:
            problem = (
                f"a function takes at most {_MAX_ARGUMENTS} values, counting each "
                f"tuple and its items, but '{name}' is given {count}"
            )
            hint = "pass an array in place of a long tuple"
        else:
            return
        raise self.refuse_growth(instance, problem, hint, instance.location)

    def refuse_growth(
        self, instance: Instance, problem: str, hint: str, location: Location
    ) -> GrowthError:
        """The error for a limit that `instance` has passed, perhaps by recursion."""
        first = next(
            (x for x in self.stack if x.location == instance.location), instance
        )
        # Closures of one factory share a location too, but their types do not grow.
        if _measure_types(instance) > _measure_types(first):
            problem = f"this recursion does not end: {problem}"
            hint = "a recursive call must come back to the same argument types"
        return GrowthError(problem, location, hint=hint)

    def _merge_options(self, options: FunctionOptions, location: Location) -> None:
        self.offload = self.offload or options.offload
        if options.offload not in (None, self.offload):
            raise errors.UnsupportedError(
                f"this function offloads to {options.offload}, and another in the same "
                f"program to {self.offload}",
                location,
                hint="give them the same offload=, or pin one with hardware=",
            )


class GrowthError(errors.UnsupportedError):
    """Instantiation has passed a limit, so no other types are worth trying."""
