"""Compiles the loops of one ufunc."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from kin import _kin, types
from kin.compilation import placement
from kin.compilation.compiled import Unit
from kin.compilation.specializations import Specializations
from kin.frontend.definitions import registry
from kin.frontend.definitions.frozen import Frozen, Snapshots
from kin.frontend.program import FunctionOptions, Program
from kin.ufuncs import combiners, entry, promotion
from kin.ufuncs.elements import Element
from kin.ufuncs.promotion import Demands, Loop, Operand, Scalars

_T = TypeVar("_T")


class LoopKey(NamedTuple):
    """A loop for NumPy's arrays, or for one device's."""

    loop: Loop
    #: On a device, the node that runs it.
    node: str | None = None
    #: The type of each operand, for an entry that only maps.
    operands: tuple[types.Type, ...] = ()
    #: Whether the entry takes and gives one element.
    is_element: bool = False


class Loops:
    """Chooses and compiles loops. A `node` of None means NumPy's arrays."""

    def __init__(self, element: Element, snapshots: Snapshots) -> None:
        self._element = element
        # Both freeze by the inputs' types alone, so every way to run a loop agrees.
        self._compiled = Specializations[LoopKey, _kin.Function](snapshots)
        self._inferred = Specializations[tuple[Scalars, str | None], Scalars](snapshots)
        self._chosen: dict[tuple[object, ...], Loop] = {}

    def preview(self) -> Loops:
        """A copy, for code that will not run and so must freeze nothing."""
        return Loops(self._element, self._compiled.snapshots.copy())

    def compiled(self) -> list[LoopKey]:
        return [key for key in self._compiled.results() if not key.is_element]

    def listed(self) -> list[Loop]:
        return self._element.list_loops(partial(self._infer, None))

    def choose(
        self, given: Sequence[Operand], demands: Demands = (), node: str | None = None
    ) -> Loop:
        return self._element.choose(partial(self._infer, node), given, demands)

    def choose_for(self, args: Sequence[Any]) -> Loop:
        """For numbers and NumPy's arrays. It is quick the second time."""
        key = registry.version, *(getattr(each, "dtype", type(each)) for each in args)
        # A dtype equals the Python class that it is the default for.
        key += tuple(map(type, args))
        if (loop := self._chosen.get(key)) is None:
            given = [promotion.operand_of(self._element.name, each) for each in args]
            loop = self._chosen[key] = self.choose(given)
        return loop

    def is_current(self, loop: Loop) -> bool:
        """Whether its outputs still have their types, which an overload may change."""
        if self._element.routine.signatures:
            return loop in self.listed()
        return self._infer(None, loop.inputs) == loop.outputs

    def load(self, key: LoopKey) -> _kin.Function:
        return self._compiled.get(key, key.loop.inputs, partial(self._compile, key))

    def build(self, key: LoopKey, *, explain: bool = False) -> Unit:
        frozen = self._compiled.snapshots.peek(key.loop.inputs)
        return self._build(key, frozen, explain=explain)

    def _build(self, key: LoopKey, frozen: Frozen, *, explain: bool) -> Unit:
        loop, operands = key.loop, key.operands

        def write(program: Program, options: FunctionOptions) -> Unit:
            name, nin = self._element.name, len(loop.inputs)
            elements = tuple(map(promotion.get_element_type, operands or loop.operands))
            stored = Loop(elements[:nin], elements[nin:])
            callee = self._element.define(program.table, options, loop, stored)
            if key.is_element:
                return entry.build_element(program, name, callee)
            if operands:
                return entry.build_map(program, name, callee, operands)
            combiner = self._choose_combiner(program, loop, callee.symbol)
            return entry.build_inner_loop(program, name, callee, loop, combiner)

        return self._run_in_program(key.node, frozen, write, explain=explain)

    def _choose_combiner(self, program: Program, loop: Loop, symbol: str) -> str | None:
        if not self._element.traits.associative or len(set(loop.operands)) > 1:
            return None
        # What was declared associative is the function as it is written.
        if program.table.overloaded_operations:
            return None
        op = combiners.find_op(self._element, loop.inputs[0])
        return f'"{op}"' if op else symbol

    def _run_in_program(
        self,
        node: str | None,
        frozen: Frozen,
        work: Callable[[Program, FunctionOptions], _T],
        *,
        explain: bool = False,
    ) -> _T:
        def attempt(options: FunctionOptions) -> _T:
            program = Program(options, frozen)
            with program.compiling(self._element.routine):
                return work(program, options)

        if node is not None:
            return attempt(self._element.options_on(node)._replace(explain=explain))
        first = placement.choose_hardware(self._element.routine)
        return self._element.place(FunctionOptions(first, explain=explain), attempt)

    def _infer(self, node: str | None, inputs: Scalars) -> Scalars:
        def infer(
            program: Program, options: FunctionOptions
        ) -> tuple[Program, Scalars]:
            return program, self._element.infer(program.table, options, inputs)

        compile = partial(self._run_in_program, node, work=infer)
        return self._inferred.get((inputs, node), inputs, compile)

    def _compile(self, key: LoopKey, frozen: Frozen) -> tuple[Program, _kin.Function]:
        unit = self._build(key, frozen, explain=False)
        return unit.program, unit.compile(cache=self._element.traits.cache)
