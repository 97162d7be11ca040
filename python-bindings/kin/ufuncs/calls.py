"""What a call of a ufunc means in compiled code."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from kin import _kin, errors, types
from kin.frontend.calls.instances import FunctionBuilder, Instance
from kin.frontend.calls.lookup import try_pinned
from kin.frontend.calls.overloading import OPERATOR_FUNCTIONS
from kin.frontend.definitions import rules
from kin.frontend.definitions.options import FunctionOptions
from kin.frontend.ir import origins
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.ir.values import (
    Value,
    as_items,
    describe,
    make_constant,
    make_tuple,
    with_origin,
)
from kin.mlir import hardware
from kin.rules.arrays.arrays import ArrayValue, is_array
from kin.rules.arrays.structured import broadcast_shapes
from kin.rules.scalars.python_numbers import adapt, python_class
from kin.ufuncs import entry, promotion
from kin.ufuncs.elements import Element
from kin.ufuncs.promotion import Loop, Operand, Scalars, get_element_type
from kin.ufuncs.ufunc import Ufunc


def _list_operands(args: Sequence[Value]) -> list[Operand]:
    """Beside an array, any Python number adapts. Beside a number, only a constant."""
    has_array = any(isinstance(value.type, types.Array) for value in args)
    return [
        ((has_array or value.weak) and python_class(value))
        or get_element_type(value.type)
        for value in args
    ]


def _choose(
    b: FunctionBuilder,
    options: FunctionOptions,
    element: Element,
    args: Sequence[Value],
) -> Loop:
    infer = partial(element.infer, b.table, options)
    try:
        return element.choose(infer, _list_operands(args))
    except errors.ArgumentError as error:
        raise errors.TypingError(error.message, b.location, error.notes[:1]) from None


def _call_without_offload(
    b: FunctionBuilder, element: Element, args: Sequence[Value]
) -> Value:
    def call(inputs: Scalars, result: types.Type | None = None) -> Value:
        given = [TypeInfo(t).convert(b, v) for v, t in zip(args, inputs, strict=True)]
        found = try_pinned(b, element.callee, element.routine, *given)
        if found is None:
            found = element.call(b, given, result)
        elif result is not None:
            found = b.cast(found, result)
        return with_origin(found, origins.NUMPY)

    if not element.routine.signatures:
        return promotion.adapt(_list_operands(args), call)
    loop = _choose(b, b.options, element, args)
    return call(loop.inputs, loop.result)


def _overloads_operators(b: FunctionBuilder, target: str) -> bool:
    """Whether `target` sees an overload of an operator that the caller does not."""
    seen = hardware.lookup(b.options.hardware).path
    levels = set(hardware.lookup(target).path) - set(seen)
    return "cpu" in seen and any(
        each.hardware in levels
        for callee in OPERATOR_FUNCTIONS
        for each in b.overloads(callee)
    )


def _call_on_numbers(
    b: FunctionBuilder, element: Element, args: Sequence[Value]
) -> Value:
    # A ufunc's offload moves its operators too. Where that changes nothing, one
    # element is not worth moving.
    target = element.routine.offload
    if target and not b.options.kernel and _overloads_operators(b, target):
        routine = replace(element.routine, hardware=target, offload=None)
        with suppress(errors.CompileError):
            return _call_without_offload(b, replace(element, routine=routine), args)
    return _call_without_offload(b, element, args)


def _check_outputs(
    b: FunctionBuilder, element: Element, outs: Sequence[Value], loop: Loop
) -> None:
    for out, result in zip(outs, loop.outputs, strict=False):
        if not isinstance(out.type, types.Array) or out.type.readonly:
            raise b.error(f"the output of '{element.name}' cannot be {out.type}")
        if not np.can_cast(result.numpy, out.type.dtype.numpy, "same_kind"):
            raise b.error(
                f"'{element.name}' returns {result}, which does not fit in {out.type}"
            )


def _map(
    b: FunctionBuilder, element: Element, args: Sequence[Value], outs: Sequence[Value]
) -> Value:
    if b.options.kernel:
        raise b.unsupported(
            "a ufunc on whole arrays in a kernel", "call it on their elements"
        )

    def define(options: FunctionOptions) -> tuple[Instance, Loop, str]:
        loop = _choose(b, options, element, args)
        _check_outputs(b, element, outs, loop)
        inputs = tuple(
            get_element_type(value.type)
            if isinstance(value.type, types.Array)
            else wanted
            for value, wanted in zip(args, loop.inputs, strict=True)
        )
        stored = Loop(
            inputs, tuple(get_element_type(out.type) for out in outs) or loop.outputs
        )
        return element.define(b.table, options, loop, stored), stored, options.hardware

    instance, stored, node = element.place(b.options, define)
    operands = [
        value if isinstance(value.type, types.Array) else adapt(b, value, wanted)
        for value, wanted in zip(args, stored.inputs, strict=True)
    ]
    if not outs:
        arrays = (ArrayValue(b, value) for value in args if is_array(value))
        sizes = broadcast_shapes(b, (array.extents() for array in arrays))
        outs = [b.allocate(each, sizes) for each in stored.outputs]
    entry.emit_map(b, instance, [*operands, *outs], node)
    return outs[0] if len(outs) == 1 else make_tuple(outs)


@rules.frozen(np.ufunc)
def _freeze_numpy_ufunc(b: FunctionBuilder, ufunc: np.ufunc) -> Value | None:
    owner = _kin.get_ufunc_owner(ufunc)
    return None if owner is None else make_constant(owner)


@rules.instance_call(Ufunc)
def _call(
    b: FunctionBuilder, callee: Value, *given: Value, out: Value | None = None
) -> Value:
    element: Element = callee.constant._element
    count, nout = element.routine.function.__code__.co_argcount, element.traits.nout
    args, outs = given[:count], given[count:]
    if out is not None and out.type != types.none:
        outs += as_items(out)
    if len(args) != count or len(outs) not in (0, nout):
        raise b.error(
            f"'{element.name}' has {count} inputs and {nout} outputs, "
            f"and cannot take {describe([*args, *outs])}"
        )
    if not all(isinstance(value.type, types.Scalar | types.Array) for value in args):
        raise b.error(
            f"'{element.name}' takes numbers and arrays, not {describe(args)}"
        )
    if outs or any(isinstance(value.type, types.Array) for value in args):
        return _map(b, element, args, outs)
    return _call_on_numbers(b, element, args)
