"""Calls the routines of the extension, which are NumPy's sorts and SciPy's LAPACK."""

import importlib

import numpy as np

from kin import _kin, types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.symbols import quote
from kin.frontend.ir.values import NONE, Value
from kin.rules.arrays.arrays import is_array
from kin.rules.scalars.num import Num

# As `Problem` in src/Routines.cpp.
_OUT_OF_MEMORY, _SINGULAR = 1, 2


@rules.primitive
def call_native(b: Builder, name: Value, *args: Value) -> Value:
    """Takes contiguous arrays and integers. Gives whether a matrix was singular."""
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
    symbol, listed = (
        f"@kinPython{name.constant.capitalize()}",
        ", ".join(x.type.ir for x in operands),
    )
    link = f"attributes {{kin.link = [{quote(_kin.__file__)}]}}"
    b.symbols.declare(
        symbol, lambda _: f"func.func private {symbol}({listed}) -> i64 {link}"
    )
    call = (
        f"func.call {symbol}({', '.join(x.ir for x in operands)}) : ({listed}) -> i64"
    )
    problem = Num(b, b.value(types.int64, call))
    b.require(problem.differs(_OUT_OF_MEMORY).ir, MemoryError, "out of memory")
    return problem.equals(_SINGULAR).value


@rules.primitive
def need_lapack(b: Builder) -> Value:
    try:
        module = importlib.import_module("scipy.linalg.cython_lapack")
    except ImportError:
        raise b.unsupported("a factorization without SciPy", "install scipy") from None
    _kin.use_lapack(module.__pyx_capi__)
    return NONE


@rules.primitive
def uses_threads(b: Builder) -> Value:
    return b.freeze(not b.options.serial)
