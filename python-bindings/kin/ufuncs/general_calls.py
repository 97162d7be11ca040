"""What a call of a generalized ufunc means in compiled code.

It does what NumPy does for a call from Python: it chooses the types, matches the core
sizes, broadcasts the other axes and makes the outputs. Both then call `run_cores`.
"""

from collections.abc import Sequence

import numpy as np

from kin import errors, types
from kin.frontend.calls import routines
from kin.frontend.calls.instances import FunctionBuilder
from kin.frontend.definitions import rules
from kin.frontend.ir.values import (
    NONE,
    Value,
    as_items,
    describe,
    make_constant,
    make_tuple,
)
from kin.rules.arrays import structured
from kin.rules.arrays.arrays import ArrayValue, is_array
from kin.rules.arrays.assignment import assign_output, get_writable
from kin.rules.arrays.creation import convert, copy_method, to_array
from kin.rules.arrays.views import read_only
from kin.rules.scalars.python_numbers import adapt, python_class
from kin.ufuncs.cores import Layout
from kin.ufuncs.general import GUFunc
from kin.ufuncs.promotion import Loop, get_element_type


def _choose(
    b: FunctionBuilder, ufunc: GUFunc, args: Sequence[Value], outs: Sequence[Value]
) -> Loop:
    operands = [python_class(x) or get_element_type(x.type) for x in args]
    demands = [] if ufunc._listed else [get_element_type(x.type) for x in outs]
    try:
        return ufunc._choose(operands, [None] * len(args) + demands)
    except errors.ArgumentError as error:
        raise errors.TypingError(error.message, b.location, error.notes[:1]) from None


def _prepare_input(
    b: FunctionBuilder, value: Value, dtype: types.Scalar, outs: Sequence[Value]
) -> ArrayValue:
    """It is copied if it has another dtype, or if an output may overwrite it."""
    if not is_array(value):
        return to_array(b, adapt(b, value, dtype), dtype)
    if get_element_type(value.type) is not dtype:
        # The function must not write to what the caller will never see.
        return ArrayValue(b, read_only(b, convert(ArrayValue(b, value), dtype).value))
    overlaps = b.boolean(False)
    for out in outs:
        shares = b.call(np.may_share_memory, value, out)
        overlaps = b.call(np.logical_or, overlaps, shares)
    return ArrayValue(
        b, b.choose(overlaps, lambda: copy_method(b, value), lambda: value)
    )


def _find_shapes(
    b: FunctionBuilder, layout: Layout, arrays: Sequence[ArrayValue]
) -> tuple[list[str], list[list[str]]]:
    """The loop's sizes, and each core's. The outputs may be missing."""
    sizes = {x: b.index(int(x)) for core in layout.cores for x in core if x.isdigit()}
    outer = []

    def match(size: str, wanted: str, what: str) -> None:
        is_same = b.op(f"arith.cmpi eq, {size}, {wanted} : index")
        b.check(is_same, "shape", f"{what} has the size {{0}}, not {{1}}", size, wanted)

    for array, core in zip(arrays, layout.cores, strict=False):
        if (rank := array.type.ndim - len(core)) < 0:
            problem = f"{array.type} has too few axes for the layout '{layout.text}'"
            raise b.error(problem, kind=errors.TypingValueError)
        extents = array.extents()
        outer.append(extents[:rank])
        for name, size in zip(core, extents[rank:], strict=True):
            match(size, sizes.setdefault(name, size), f"the core axis '{name}'")
    whole = structured.broadcast_shapes(b, outer)
    for own in outer[layout.nin :]:
        if len(own) != len(whole):
            problem = "an output has fewer axes than the inputs broadcast to"
            raise b.error(problem, kind=errors.TypingValueError)
        for size, wanted in zip(own, whole, strict=True):
            match(size, wanted, "an axis of an output")
    if unknown := {x for core in layout.cores for x in core} - sizes.keys():
        problem = f"no input tells the size of the core axis '{min(unknown)}'"
        raise b.error(problem, "pass the outputs", errors.TypingValueError)
    return whole, [[sizes[name] for name in core] for core in layout.cores]


@rules.instance_call(GUFunc)
def _call(b: FunctionBuilder, callee: Value, *given: Value, out: Value = NONE) -> Value:
    ufunc: GUFunc = callee.constant
    name = ufunc.py_func.__name__
    if b.options.kernel:
        raise b.unsupported("a generalized ufunc in a kernel", "call its py_func")
    args, outs = given[: ufunc.nin], given[ufunc.nin :]
    outs += () if out.type == types.none else as_items(out)
    if not (
        len(args) == ufunc.nin
        and len(outs) in (0, ufunc.nout)
        and all(isinstance(x.type, types.Scalar | types.Array) for x in args)
        and all(map(is_array, outs))
    ):
        raise b.error(
            f"'{name}' has {ufunc.nin} inputs and {ufunc.nout} outputs, "
            f"and cannot take {describe([*args, *outs])}"
        )
    loop = _choose(b, ufunc, args, outs)
    pairs = zip(args, loop.inputs, strict=True)
    inputs = [_prepare_input(b, value, dtype, outs) for value, dtype in pairs]
    pairs = zip(outs, loop.outputs, strict=False)
    outputs = [convert(get_writable(b, value), dtype) for value, dtype in pairs]
    outer, cores = _find_shapes(b, ufunc._layout, inputs + outputs)
    outputs = outputs or [
        ArrayValue(b, b.allocate(dtype, outer + core))
        for dtype, core in zip(loop.outputs, cores[ufunc.nin :], strict=True)
    ]

    outer = outer or [b.index(1)]
    views = make_tuple(
        structured.broadcast(array.plain(), outer + core).value
        for array, core in zip(inputs + outputs, cores, strict=True)
    )
    core = make_constant(ufunc._make_core(loop, len(outer)))
    runner = ufunc._make_runner(ufunc._definition.hardware)
    routines.call_routine(b, runner, [core, views], {})

    for value, array in zip(outs, outputs, strict=False):
        if array.value is not value:
            assign_output(b, value, array.value)
    results = outs or [x.value if x.type.ndim else x.load([]) for x in outputs]
    return results[0] if len(results) == 1 else make_tuple(results)
