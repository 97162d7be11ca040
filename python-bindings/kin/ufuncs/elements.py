"""What a ufunc computes for one element, and where."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeVar

from kin import errors, types
from kin.frontend.calls import routines
from kin.frontend.calls.instances import FunctionBuilder, Instance, InstanceTable
from kin.frontend.calls.lookup import find_overloaded
from kin.frontend.definitions.options import FunctionOptions
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.ir.values import Value, as_items, make_tuple
from kin.frontend.syntax import source
from kin.mlir import hardware
from kin.ufuncs import promotion
from kin.ufuncs.promotion import Demands, Infer, Loop, Operand, Scalars

_T = TypeVar("_T")


def list_results(result: types.Type) -> tuple[types.Type, ...]:
    return result.types if isinstance(result, types.Tuple) else (result,)


class Traits(NamedTuple):
    """The options of `kin.vectorize` that a `Routine` has no place for."""

    nout: int
    identity: complex | Literal["reorderable"] | None
    associative: bool
    cache: bool


@dataclass(frozen=True)
class Element:
    """A ufunc's scalar function. Its signatures, if it has any, are the only ones."""

    #: The ufunc, which may have overloads as any function may.
    callee: object
    routine: Routine
    traits: Traits

    @property
    def name(self) -> str:
        return self.routine.function.__name__

    def list_loops(self, infer: Infer) -> list[Loop]:
        """The loops of its signatures."""
        loops = []
        for signature in self.routine.signatures:
            inputs = tuple(map(types.from_dtype, signature.args))
            result = signature.return_type
            outputs = list_results(result) if result else infer(inputs)
            loops.append(Loop(inputs, tuple(map(types.from_dtype, outputs))))
        return loops

    def choose(
        self, infer: Infer, given: Sequence[Operand], demands: Demands = ()
    ) -> Loop:
        if self.routine.signatures:
            loops = self.list_loops(infer)
            return promotion.choose_listed(self.name, loops, given, demands)
        return promotion.choose_lazily(self.name, infer, given, demands)

    def options_on(self, node: str) -> FunctionOptions:
        """For a map over arrays that live on `node`, which nothing moves."""
        options = routines.options_for(self.routine, FunctionOptions(node))
        return options._replace(hardware=node, offload=None)

    def place(
        self, caller: FunctionOptions, compile: Callable[[FunctionOptions], _T]
    ) -> _T:
        """Compiles for a map, which is offloaded whole if all beneath it resolves."""
        options = routines.options_for(self.routine, caller)
        node, target = hardware.lookup(options.hardware), options.offload
        options = options._replace(hardware=node.name, offload=None, recursive=False)
        if target and "cpu" in node.path:
            # If this fails it stays on the host, where a real error shows again.
            with suppress(errors.CompileError):
                return compile(options._replace(hardware=hardware.lookup(target).name))
        return compile(options)

    def call(
        self,
        b: FunctionBuilder,
        args: Sequence[Value],
        result: types.Type | None = None,
    ) -> Value:
        """Calls the function itself, with exactly the types of `args`."""
        listed = (types.Signature(result, tuple(value.type for value in args)),)
        routine = replace(self.routine, signatures=listed if result else ())
        return routines.call_routine(b, routine, args, {})

    def infer(
        self, table: InstanceTable, options: FunctionOptions, inputs: Scalars
    ) -> Scalars:
        b = self._begin(table, options, inputs)
        result = self._dispatch(b, b.arguments, None).type
        items, nout = list_results(result), self.traits.nout
        outputs = tuple(each for each in items if isinstance(each, types.Scalar))
        is_single = not isinstance(result, types.Tuple)
        if len(outputs) == len(items) == nout and is_single == (nout == 1):
            return outputs
        wanted = "a number" if nout == 1 else f"a tuple of {nout} numbers"
        hint = f"give kin.vectorize nout={len(outputs)}"
        raise errors.TypingError(
            f"the ufunc '{self.name}' must return {wanted}, not {result}",
            b.location,
            hint=hint if len(outputs) == len(items) > 1 else "",
        )

    def define(
        self, table: InstanceTable, options: FunctionOptions, loop: Loop, stored: Loop
    ) -> Instance:
        """The callee of a map, which converts between the types `stored` and `loop`."""
        b = self._begin(table, options, stored.inputs)
        args = list(map(b.cast, b.arguments, loop.inputs))
        result = self._dispatch(b, args, loop.result)
        items = map(b.cast, as_items(result), loop.outputs)
        outputs = map(b.cast, items, stored.outputs)
        b.instance.returns = TypeInfo(types.Tuple(stored.outputs))
        head = f"func.func private {b.instance.symbol}"
        b.instance.text = b.finish(head, make_tuple(outputs))
        table.known[b.instance] = b.instance
        return b.instance

    def _begin(
        self, table: InstanceTable, options: FunctionOptions, inputs: Scalars
    ) -> FunctionBuilder:
        symbol, infos = table.symbols.fresh(self.name), tuple(map(TypeInfo, inputs))
        place = source.locate(self.routine.function)
        return FunctionBuilder(table, Instance(symbol, infos, place, False), options)

    def _dispatch(
        self, b: FunctionBuilder, args: Sequence[Value], result: types.Type | None
    ) -> Value:
        if found := find_overloaded(b, self.callee, self.routine, args):
            b.table.overloaded_operations += 1
            return routines.emit_call(b, found, args, found.call_op)
        # The map has been placed, so the function runs where it is called.
        routine = replace(self.routine, hardware=None, offload=None)
        return replace(self, routine=routine).call(b, args, result)
