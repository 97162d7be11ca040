"""Emits the `kin.map` of an assignment to a whole array.

    a[1:] += b          kin.map @update ins(%view, %b) outs(%view) {kin.assign}

The compiler checks the shapes, allows for overlap, and chooses a loop or threads.
"""

from collections.abc import Callable, Hashable

from kin import types
from kin.frontend.calls.instances import FunctionBuilder, Instance
from kin.frontend.ir import origins
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.ir.values import Value
from kin.frontend.ir.writer import list_operands
from kin.rules.arrays.arrays import ArrayValue


def _describe_element(value: Value) -> TypeInfo:
    if isinstance(value.type, types.Array):
        return TypeInfo(value.type.dtype, origin=origins.NUMPY)
    return TypeInfo(value.type)


def map_into(
    target: ArrayValue, key: Hashable, compute: Callable[..., Value], *inputs: Value
) -> None:
    """Stores `compute(builder, *elements)`, cast, for each element of `inputs`.

    Maps with the same `key` and element types share one callee, and so their loops.
    """
    b, dtype = target.b, target.type.dtype
    assert isinstance(b, FunctionBuilder)
    parameters = tuple(map(_describe_element, inputs))
    key = key, parameters, dtype, b.options
    callee = b.table.known.get(key)
    if not isinstance(callee, Instance):
        symbol = b.symbols.fresh(compute.__name__)
        callee = Instance(symbol, parameters, b.location, b.options.recursive)
        callee.returns = TypeInfo(dtype)
        body = FunctionBuilder(b.table, callee, b.options)
        body.dispatch = b.dispatch
        result = body.cast(compute(body, *body.arguments), dtype)
        callee.text = body.finish(f"func.func private {symbol}", result)
        b.table.known[key] = callee

    operands = [(value.ir, value.type.ir) for value in inputs]
    if callee.counts_depth:
        operands.append((b.depth or b.index(0), "index"))
    ins = list_operands(*zip(*operands, strict=True)).strip()
    marks = "kin.assign" + ", kin.in_place" * b.options.kernel
    marks += ", kin.serial" * b.options.serial
    b.emit(f"kin.map {callee.symbol} ins({ins}) outs({target.typed}) {{{marks}}}")
