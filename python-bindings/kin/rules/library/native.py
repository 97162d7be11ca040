"""Calls the routines of the extension, such as NumPy's sorts and SciPy's LAPACK."""

import importlib

import numpy as np

from kin import _kin, types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.symbols import quote
from kin.frontend.ir.values import NONE, Value
from kin.mlir import hardware
from kin.rules.arrays.arrays import is_array
from kin.rules.scalars.num import Num

# As `Problem` in src/Routines.cpp.
_OUT_OF_MEMORY, _SINGULAR = 1, 2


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
    problem = Num(
        b, call_c(b, f"kinPython{name.constant.capitalize()}", types.int64, *operands)
    )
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
