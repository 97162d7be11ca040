"""The functions of one module: each routine, once for each types and options."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

from kin import errors, types
from kin.errors import Location, Note
from kin.frontend.definitions import scopes
from kin.frontend.definitions.frozen import Frozen
from kin.frontend.definitions.options import Options
from kin.frontend.definitions.registry import Overload, Routine
from kin.frontend.definitions.scopes import Scope
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.symbols import Symbols
from kin.frontend.ir.type_info import Slot, flatten, leave
from kin.frontend.ir.values import Value
from kin.frontend.ir.writer import declare_values, format_location, list_operands
from kin.frontend.syntax import source

_DEEPEST_CALLS = 250
_MOST_ARGUMENTS = 4096

_Question = tuple[object, tuple[Scope, ...]]


class Request(NamedTuple):
    routine: Routine
    parameters: tuple[Slot, ...]
    return_type: types.Type | None
    options: Options


@dataclass(eq=False)
class Instance:
    """A symbol that can be called."""

    symbol: str
    parameters: tuple[Slot, ...]
    place: Location
    #: Whether a last parameter has the depth of recursion.
    counts_depth: bool
    call_op: str = "func.call"
    #: What it returns, as far as is known while it is being compiled.
    slot: Slot | None = None
    text: str = ""
    is_open: bool = False
    #: Whether it was called while it was open.
    is_assumed: bool = False

    @property
    def result(self) -> types.Type:
        assert self.slot is not None
        return self.slot.type

    @property
    def loc(self) -> str:
        return format_location(self.place)

    @property
    def ir_types(self) -> list[str]:
        return flatten(self.parameters) + ["index"] * self.counts_depth


class Body(Builder):
    """The builder of one instance's code."""

    def __init__(self, table: Instances, instance: Instance, options: Options) -> None:
        super().__init__(table.symbols, options, instance.place)
        self.table = table
        self.instance = instance
        self._names = [self.fresh() for _ in instance.ir_types]
        names = iter(self._names)
        self.arguments = [slot.borrow(names) for slot in instance.parameters]
        self.depth = next(names, None)

    def overloads(self, callee: object) -> tuple[Overload, ...]:
        return self.table.consult(callee, self.options.scopes)

    def finish(
        self,
        head: str,
        result: Value | None,
        tail: str = "",
        end: str = "func.return",
        place: Location | None = None,
    ) -> str:
        """The op's text. `result` is None if the code always raises."""
        slot = self.instance.slot
        assert slot is not None
        operands = leave(self, [slot], [result or slot.placeholder(self)])
        self.emit(f"{end}{list_operands(operands, slot.ir_types)}")
        self.table.warnings |= self.warnings
        parameters = declare_values(self._names, self.instance.ir_types)
        results = f" -> ({', '.join(slot.ir_types)})" if operands else ""
        loc = format_location(place or self.instance.place)
        opening = f"{head}({parameters}){results}{tail} {{"
        return "\n".join([opening, *self.lines(), f"}} {loc}"])


class UnknownResultError(errors.TypingError):
    """A recursive call came before anything had shown what its callee returns."""


class Recursion(Exception):  # noqa: N818
    """Unwinds to `instance`, which calls itself and so must count its depth."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance


def _count_values(type: types.Type) -> int:
    return 1 + type.total if isinstance(type, types.Tuple) else 1


def _measure(instance: Instance) -> int:
    return sum(len(slot.type.name) for slot in instance.parameters)


class Instances:
    def __init__(
        self, define: Callable[[Instances, Request, Instance], None], frozen: Frozen
    ) -> None:
        self.symbols = Symbols()
        self.frozen = frozen
        #: In the order in which they were begun. None is a call with no overload.
        self.known: dict[Hashable, Instance | errors.CompileError | None] = {}
        self.open: list[Instance] = []
        #: The calls of operations whose overloads are being compiled.
        self.open_operations: set[Hashable] = set()
        #: How many calls of operators and library functions overloads have taken.
        self.overloaded_operations = 0
        #: What the module as a whole must be compiled with.
        self.offload: str | None = None
        self.boundscheck = False
        #: Why overloads declined, which the resolver cannot know.
        self.remarks: dict[Note, None] = {}
        self.warnings: dict[Location, str] = {}
        self._define = define
        self._consulted: dict[_Question, tuple[Overload, ...]] = {}

    def consult(
        self, callee: object, brought: tuple[Scope, ...]
    ) -> tuple[Overload, ...]:
        """The overloads of `callee`. The program is out of date once they change."""
        try:
            found = self._consulted.get((callee, brought))
        except TypeError:  # It is not hashable.
            return ()
        if found is None:
            found = self._consulted[callee, brought] = scopes.find(callee, brought)
        return found

    def is_current(self) -> bool:
        return all(scopes.find(*key) == found for key, found in self._consulted.items())

    def forget_since(self, count: int) -> None:
        while len(self.known) > count:
            self.known.popitem()

    def get(self, request: Request) -> Instance:
        found = self.known.get(request)
        if isinstance(found, errors.CompileError):
            raise found
        if found is None:
            return self._compile(request)
        if found.is_open:
            if not found.counts_depth:
                raise Recursion(found)
            found.is_assumed = True
        return found

    def _compile(self, request: Request) -> Instance:
        function, options = request.routine.function, request.options
        place = source.locate(function)
        self._note_options(options, place)
        symbol = self.symbols.fresh(function.__name__)
        instance = Instance(symbol, request.parameters, place, options.recursive)
        self._check_growth(function.__name__, instance)
        count = len(self.known)
        self.known[request] = instance
        self.open.append(instance)
        instance.is_open = True
        try:
            self._define(self, request, instance)
        except BaseException as error:
            # What was begun since may call it.
            self.forget_since(count)
            if isinstance(error, errors.CompileError):
                self.known[request] = error
            raise
        finally:
            instance.is_open = False
            self.open.pop()
        return instance

    def _check_growth(self, name: str, instance: Instance) -> None:
        count = sum(_count_values(slot.type) for slot in instance.parameters)
        if len(self.open) >= _DEEPEST_CALLS:
            problem = (
                f"calls nest at most {_DEEPEST_CALLS} deep, but '{name}' is deeper"
            )
            hint = "merge some of the functions that lead to it"
        elif count > _MOST_ARGUMENTS:
            problem = (
                f"a function takes at most {_MOST_ARGUMENTS} values, counting each "
                f"tuple and its items, but '{name}' is given {count}"
            )
            hint = "pass an array in place of a long tuple"
        else:
            return
        raise self.refuse_growth(instance, problem, hint, instance.place)

    def refuse_growth(
        self, instance: Instance, problem: str, hint: str, place: Location
    ) -> EndlessError:
        """For a limit that `instance` has passed, perhaps by recursion."""
        first = next((x for x in self.open if x.place == instance.place), instance)
        # Functions from one factory share a place too, but their types do not grow.
        if _measure(instance) > _measure(first):
            problem = f"this recursion does not end: {problem}"
            hint = "a recursive call must come back to the same argument types"
        return EndlessError(problem, place, [Note(hint)] if hint else [])

    def _note_options(self, options: Options, place: Location) -> None:
        self.boundscheck |= options.boundscheck
        self.offload = self.offload or options.offload
        if options.offload not in (None, self.offload):
            raise errors.UnsupportedError(
                f"this function offloads to {options.offload}, and another in the same "
                f"program to {self.offload}",
                place,
                [Note("give them the same offload=, or pin one with hardware=")],
            )


class EndlessError(errors.UnsupportedError):
    """Instantiation has passed a limit, so no other types are worth trying."""
