"""Writes the entry of a module, which is the function that the extension calls.

The front end compiles the user's function. An entry wraps that, takes only numbers and
arrays, and says where the work runs:

    func.func @__call(%x: f64) -> f64 {
      %y = kin.dispatch @py.f(%x) on dpu : (f64) -> f64
      return %y : f64
    }

A kernel's entry holds a `kin.launch` instead, and a ufunc's a `kin.map`.
"""

from collections.abc import Iterable

from kin import types
from kin.compilation.compiled import Unit
from kin.errors import Location
from kin.frontend.calls.instances import FunctionBuilder, Instance
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.ir.values import NONE, Value
from kin.frontend.program import Program


class _IndexType(types.Type):
    """MLIR's `index`, which Python passes as an int64."""

    name = "int64"
    ir_types = ("index",)


INDEX = _IndexType()


class EntryBuilder(FunctionBuilder):
    """Writes an entry, or a function that stands between one and the user's."""

    def __init__(
        self,
        program: Program,
        symbol: str,
        parameters: Iterable[types.Type | TypeInfo],
        location: Location,
    ) -> None:
        infos = tuple(x if isinstance(x, TypeInfo) else TypeInfo(x) for x in parameters)
        instance = Instance(symbol, infos, location, False)
        super().__init__(program.table, instance, program.options)
        self._program = program

    def add_function(
        self, op: str, end: str = "func.return", result: Value = NONE
    ) -> Instance:
        """Adds what has been written to the module, as an `op` that ends in `end`."""
        self.instance.returns = TypeInfo(result.type)
        self._program.add(self.finish(f"{op} {self.instance.symbol}", result, end=end))
        return self.instance

    def add_entry(self, name: str, host: str, result: Value = NONE) -> Unit:
        """Completes the module. Its entry runs on `host`, and is `name` in messages."""
        # The runtime hands the caller the blocks that the results are in.
        self.region.held.clear()
        return Unit(
            self._program, self.add_function("func.func", result=result), name, host
        )
