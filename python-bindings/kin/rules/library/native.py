"""Calls the routines of the extension, such as NumPy's sorts."""

import numpy as np

from kin import _kin, types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.symbols import quote
from kin.frontend.ir.values import NONE, Value
from kin.mlir import hardware
from kin.rules.arrays.arrays import is_array


def call_c(
    b: Builder, name: str, result: types.Type, *args: Value, file: str = _kin.__file__
) -> Value:
    """A function of the extension's, or of another shared library."""
    listed = f"({', '.join(x.type.ir for x in args)}) -> ({', '.join(result.ir_types)})"
    link = f"attributes {{kin.link = [{quote(file)}]}}"
    b.symbols.declare(name, lambda _: f"func.func private @{name}{listed} {link}")
    call = f"func.call @{name}({', '.join(x.ir for x in args)}) : {listed}"
    return Value(result, tuple(b.ops(len(result.ir_types), call)))


def need_host(b: Builder, what: str) -> None:
    if b.options.kernel or hardware.lookup(b.options.hardware).backend != "host":
        raise b.unsupported(f"{what} in a kernel or on a device", "do that on the host")


@rules.primitive
def call_native(b: Builder, name: Value, *args: Value) -> Value:
    """Takes contiguous arrays and integers."""
    operands = [
        b.apply(
            rules.for_class("method", types.Array, "view"),
            b.call(np.ravel, x),
            b.freeze(np.uint8),
        )
        if is_array(x)
        else b.cast(x, types.int64)
        for x in args
    ]
    symbol = f"kinPython{name.constant.capitalize()}"
    has_failed = call_c(b, symbol, types.int64, *operands)
    b.require(b.negate(has_failed).ir, MemoryError, "out of memory")
    return NONE


@rules.primitive
def uses_threads(b: Builder) -> Value:
    return b.freeze(not b.options.serial)
