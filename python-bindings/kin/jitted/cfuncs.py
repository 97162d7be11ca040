"""`kin.cfunc`: compiled code behind a C function pointer.

The C function only stores its arguments, and has the extension make the call, since
compiled code may fail and C cannot be told:

    func.func private @callback(%x: f64) -> f64 {
      call @kinPythonCallBack(%function, [&x, &result])
      return result
    }
"""

import ctypes
import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from kin import _kin, errors, types
from kin.compilation import settings
from kin.compilation.decorated import Decorated, Function
from kin.compilation.entry import EntryBuilder
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.values import NONE, Value
from kin.frontend.program import FunctionOptions, Program
from kin.frontend.syntax import source
from kin.jitted.dispatcher import Dispatcher
from kin.jitted.entry import CallKey
from kin.rules.library.native import call_c


def _as_ctype(type: types.Type | None) -> Any:  # noqa: ANN401
    if type in (None, types.none):
        return None
    if isinstance(type, types.CPointer):
        return ctypes.POINTER(_as_ctype(type.dtype)) if type.dtype else ctypes.c_void_p
    if (
        not isinstance(type, types.Scalar)
        or type.numpy.kind == "c"
        or type is types.float16
    ):
        raise errors.ArgumentError(
            f"a cfunc takes and gives real numbers and pointers, not {type}"
        )
    return np.ctypeslib.as_ctypes_type(type.numpy)


def _write_callback(
    b: EntryBuilder, function: _kin.Function, result: types.Type
) -> None:
    def allocate(count: int) -> str:
        size = b.literal(count, types.int64).ir
        return b.op(f"llvm.alloca {size} x i64 : (i64) -> !llvm.ptr")

    values = list(b.arguments)
    if result.ir_types:
        # What C gets if the call fails.
        type = result if isinstance(result, types.Scalar) else types.int64
        values.append(b.literal(math.nan if type in types.floats else 0, type))
    table, cell = allocate(len(values) + 1), ""
    for number, value in enumerate(values):
        cell = allocate(2)
        b.emit(f"llvm.store {value.ir}, {cell} : {value.type.ir}, !llvm.ptr")
        place = b.op(
            f"llvm.getelementptr {table}[{number}] : (!llvm.ptr) -> !llvm.ptr, i64"
        )
        b.emit(f"llvm.store {cell}, {place} : !llvm.ptr, !llvm.ptr")
    address = b.value(types.int64, f"llvm.ptrtoint {table} : !llvm.ptr to i64")
    call_c(
        b,
        "kinPythonCallBack",
        types.none,
        b.literal(id(function), types.int64),
        address,
    )
    found = (
        b.value(result, f"llvm.load {cell} : !llvm.ptr -> {result.ir}")
        if result.ir_types
        else NONE
    )
    if isinstance(result, types.Scalar) and result.bitwidth < 32:
        found = b.cast(found, types.int32)
    b.add_function("func.func private", result=found)


class CFunc(Decorated):
    """Its pointer is valid while it lives, and while its `ctypes` does."""

    _kind = "kin.cfunc"

    def __init__(self, routine: Routine, cache: bool = False) -> None:
        super().__init__(routine, cache=cache)
        #: By this attribute, the front end knows that compiled code can call it.
        self._routine = routine
        (self._signature,) = routine.signatures
        listed = self._signature.return_type, *self._signature.args
        self._prototype = ctypes.CFUNCTYPE(*map(_as_ctype, listed))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:  # noqa: ANN401
        """As in Numba, Python's call runs the uncompiled function."""
        return self.py_func(*args, **kwargs)

    @cached_property
    def _code(self) -> tuple[_kin.Function, _kin.Function]:
        """The function, and one that returns the address of its callback."""
        dispatcher = Dispatcher(self._routine, **self._options)
        found = dispatcher._get(CallKey.of(self._signature))
        program, place = Program(FunctionOptions()), source.locate(self.py_func)
        callback = EntryBuilder(program, "@callback", self._signature.args, place)
        _write_callback(callback, found.function, found.unit.result)
        assert callback.instance.returns
        b = EntryBuilder(program, "@__address", [], place)
        sides = callback.instance.ir_types, callback.instance.returns.ir_types
        type = " -> ".join(f"({', '.join(each)})" for each in sides)
        constant = b.op(f"func.constant @callback : {type}")
        pointer = b.op(
            f"builtin.unrealized_conversion_cast {constant} : {type} to !llvm.ptr"
        )
        address = Value(
            types.int64, (b.op(f"llvm.ptrtoint {pointer} : !llvm.ptr to i64"),)
        )
        return found.function, b.add_entry("a cfunc", "native", address).compile(
            cache=False
        )

    @property
    def address(self) -> int:
        return int(self._code[1]())

    @cached_property
    def ctypes(self) -> Any:  # noqa: ANN401
        """What `scipy.LowLevelCallable` takes."""
        made: Any = self._prototype(self.address)
        made._kin_code = self._code
        return made


def cfunc(signature: object, /, **options: object) -> Callable[[Function], CFunc]:
    """Compiles a function for C to call. The options are those of `kin.jit`."""
    cache, listed = (
        settings.pop_flag(options, "cache"),
        settings.read_signatures(signature),
    )
    if len(listed) != 1:
        raise errors.ArgumentError(f"expected one signature, not {signature!r}")
    listed = (types.Signature(listed[0].return_type or types.none, listed[0].args),)
    fields = settings.read_options(options)

    def make(function: Function) -> CFunc:
        made = CFunc(settings.make_routine(function, listed, fields), cache)
        made.address  # noqa: B018  It is compiled now, so that its errors come here.
        return made

    return make
