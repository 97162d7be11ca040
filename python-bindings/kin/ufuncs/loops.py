"""Compiles the loops of one ufunc."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from kin import _kin, types
from kin.compilation.compiled import Unit
from kin.compilation.variants import Variants
from kin.frontend.definitions import registry
from kin.frontend.definitions.frozen import Frozen, Snapshots
from kin.frontend.program import FunctionOptions, Program
from kin.mlir import hardware
from kin.ufuncs import entry, folds, promotion
from kin.ufuncs.elements import Element
from kin.ufuncs.promotion import Demands, Loop, Operand, Scalars

_T = TypeVar("_T")


class Variant(NamedTuple):
    """A loop for NumPy's arrays, or for one device's."""

    loop: Loop
    #: On a device, the node that runs it.
    node: str | None = None
    #: The type of each operand, for an entry that only maps.
    operands: tuple[types.Type, ...] = ()


def _list_elements(operands: Sequence[types.Type]) -> Scalars:
    return tuple(
        types.from_dtype(each.dtype if isinstance(each, types.Array) else each)
        for each in operands
    )


class Loops:
    def __init__(self, element: Element, *, associative: bool, cache: bool) -> None:
        self._element, self._associative, self._cache = element, associative, cache
        self._compiled: Variants[Variant, _kin.Function] = Variants()
        self._inferred: Variants[tuple[Scalars, str | None], Scalars] = Variants()
        self._chosen: dict[tuple[object, ...], Loop] = {}
        #: By the inputs' types, so that every way to run a loop gives the same.
        self._snapshots = Snapshots()

    def preview(self) -> Loops:
        """A copy, for code that will not run and so must freeze nothing."""
        made = Loops(self._element, associative=self._associative, cache=self._cache)
        made._snapshots = self._snapshots.copy()
        return made

    def compiled(self) -> list[Variant]:
        return list(self._compiled.compiled())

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

    def load(self, variant: Variant) -> _kin.Function:
        return self._compiled.get(variant, lambda: self._compile(variant))

    def build(self, variant: Variant, *, explain: bool = False) -> Unit:
        frozen = self._snapshots.peek(variant.loop.inputs)
        return self._build(variant, frozen, explain=explain)

    def _build(self, variant: Variant, frozen: Frozen, *, explain: bool) -> Unit:
        loop, operands = variant.loop, variant.operands

        def write(program: Program, options: FunctionOptions) -> Unit:
            stored, node = loop, options.hardware
            if operands:
                elements = _list_elements(operands)
                stored = Loop(
                    elements[: len(loop.inputs)], elements[len(loop.inputs) :]
                )
            callee = self._element.define(program.table, options, loop, stored)
            if operands:
                program.add(entry.define_map(callee, operands, node))
            else:
                fold = self._choose_fold(program, loop, callee.symbol)
                program.add(entry.define_host_loop(callee, loop, node, fold))
            is_cpu = "cpu" in hardware.lookup(node).path
            return Unit(program, entry.ENTRY, node if is_cpu else "native")

        return self._in_program(variant.node, frozen, write, explain=explain)

    def _choose_fold(self, program: Program, loop: Loop, symbol: str) -> str | None:
        if not self._associative or len(set(loop.operands)) > 1:
            return None
        # What was declared associative is the function as it is written.
        if program.table.overloaded_operations:
            return None
        op = folds.find_op(self._element, loop.inputs[0])
        return f'"{op}"' if op else symbol

    def _in_program(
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
        pinned = self._element.routine.hardware
        first = "native" if pinned in (None, "generic") else str(pinned)
        return self._element.place(FunctionOptions(first, explain=explain), attempt)

    def _infer(self, node: str | None, inputs: Scalars) -> Scalars:
        def infer(
            program: Program, options: FunctionOptions
        ) -> tuple[Program, Scalars]:
            return program, self._element.infer(program.table, options, inputs)

        def compile() -> tuple[Program, Scalars]:
            with self._snapshots.extend(inputs) as frozen:
                return self._in_program(node, frozen, infer)

        return self._inferred.get((inputs, node), compile)

    def _compile(self, variant: Variant) -> tuple[Program, _kin.Function]:
        with self._snapshots.extend(variant.loop.inputs) as frozen:
            unit = self._build(variant, frozen, explain=False)
            function = unit.compile(cache=self._cache)
        dtypes = [each.name for each in _list_elements(variant.operands)]
        dtypes = dtypes or ["int64", *(each.name for each in variant.loop.operands)]
        typed = function.typed(f"'{self._element.name}'", dtypes, None)
        return unit.program, typed
