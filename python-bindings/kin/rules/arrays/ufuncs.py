"""Operators and NumPy's ufuncs on whole arrays: what they mean for each element."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from kin import errors, types
from kin.frontend.definitions import rules
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder, name_of
from kin.frontend.ir.values import (
    NONE,
    Value,
    are_numbers,
    as_items,
    make_tuple,
    with_origin,
)
from kin.rules.arrays import structured
from kin.rules.arrays.arrays import ArrayValue, is_array
from kin.rules.arrays.assignment import assign_output
from kin.rules.arrays.creation import to_array
from kin.rules.scalars.conversions import as_dtype
from kin.rules.scalars.python_numbers import adapt, beside_array, narrow, python_class

OPERATORS: dict[object, np.ufunc] = {
    operator.add: np.add,
    operator.sub: np.subtract,
    operator.mul: np.multiply,
    operator.truediv: np.divide,
    operator.floordiv: np.floor_divide,
    operator.mod: np.remainder,
    operator.pow: np.power,
    operator.lshift: np.left_shift,
    operator.rshift: np.right_shift,
    operator.and_: np.bitwise_and,
    operator.or_: np.bitwise_or,
    operator.xor: np.bitwise_xor,
    operator.neg: np.negative,
    operator.pos: np.positive,
    operator.invert: np.invert,
    operator.abs: np.absolute,
    operator.eq: np.equal,
    operator.ne: np.not_equal,
    operator.lt: np.less,
    operator.le: np.less_equal,
    operator.gt: np.greater,
    operator.ge: np.greater_equal,
    abs: np.absolute,
    divmod: np.divmod,
    pow: np.power,
}
_COMPARISONS = (
    np.equal,
    np.not_equal,
    np.less,
    np.less_equal,
    np.greater,
    np.greater_equal,
)


def _is_operand(value: Value) -> bool:
    return isinstance(value.type, types.Scalar | types.Array | types.Tuple)


def for_each_element(
    b: Builder, operands: Sequence[Value], emit: Callable[..., Value]
) -> Value:
    """`emit` gets a number for each operand. With no axes, the result is a number."""
    values = [narrow(b, each) for each in operands]
    for number, value in enumerate(values):
        if isinstance(value.type, types.Tuple):
            values[number] = to_array(b, value).value
        elif isinstance(value.type, types.Array) and not value.type.ndim:
            values[number] = ArrayValue(b, value).load([])

    def emit_element(*elements: Value) -> Value:
        rest = iter(elements)
        return emit(*(next(rest) if is_array(value) else value for value in values))

    if arrays := [ArrayValue(b, value) for value in values if is_array(value)]:
        return structured.compute(arrays, emit_element)
    with b.using(error_model="numpy"):
        return with_origin(emit_element(), origins.NUMPY)


def _find_loop(
    b: Builder, ufunc: np.ufunc, numbers: Sequence[Value], dtype: types.Scalar | None
) -> list[types.Scalar]:
    """The types of the operands and the results, as NumPy chooses them."""
    given: list[Any] = [python_class(x) or x.dtype for x in numbers]
    wanted = (None,) * ufunc.nin + (dtype.numpy if dtype else None,) * ufunc.nout
    try:
        loop = ufunc.resolve_dtypes((*given, *[None] * ufunc.nout), signature=wanted)
        return list(map(types.from_dtype, loop))
    except TypeError as problem:
        raise b.error(f"{name_of(ufunc)}: {problem}") from None


def _try_overload(b: Builder, callee: object, numbers: Sequence[Value]) -> Value | None:
    """An overload sees Python's number with the type that it takes beside an array."""
    dtypes = [x.dtype for x in numbers if not python_class(x)]
    if not (dtypes and b.has_overloads(callee)):
        return None
    common = types.from_dtype(np.result_type(*dtypes))
    typed = [beside_array(b, x, common) if x.fits(common) else x for x in numbers]
    return b.try_overload(callee, *typed)


def apply(
    b: Builder,
    callee: object,
    numbers: Sequence[Value],
    dtype: types.Scalar | None = None,
) -> Value:
    """What an operator or a ufunc gives for one element of each array."""
    if dtype is None and (found := _try_overload(b, callee, numbers)):
        return found
    ufunc: Any = OPERATORS.get(callee, callee)
    if callee is operator.pow and python_class(numbers[1]):
        # NumPy's operator has these short cuts, and their results in corner cases.
        exponent, is_inexact = (
            numbers[1].constant,
            numbers[0].type not in types.integers,
        )
        if exponent == 2 and python_class(numbers[1]) is int:
            ufunc, numbers = np.square, numbers[:1]
        elif exponent == 0.5 and is_inexact and numbers[0].type is not types.boolean:
            ufunc, numbers = np.sqrt, numbers[:1]

    loop = _find_loop(b, ufunc, numbers, dtype)
    inputs, outputs = loop[: ufunc.nin], loop[ufunc.nin :]
    # Integers compare exactly, even with one that their type cannot hold.
    if not (ufunc in _COMPARISONS and all(x.type in types.integers for x in numbers)):
        numbers = [
            replace(adapt(b, x, type), origin=origins.NUMPY)
            for x, type in zip(numbers, inputs, strict=True)
        ]
    result = b.try_default(ufunc, *numbers)
    if result is None:
        raise b.unsupported(f"'{name_of(ufunc)}' on {inputs[0]}")
    cast = [
        replace(b.cast(replace(item, wrapped_at=None), type), origin=origins.NUMPY)
        for item, type in zip(as_items(result), outputs, strict=True)
    ]
    return make_tuple(cast) if ufunc.nout > 1 else cast[0]


def _call(
    callee: object,
    b: Builder,
    *args: Value,
    out: Value | None = None,
    where: Value | None = None,
    dtype: Value | None = None,
) -> Value | None:
    ufunc: Any = OPERATORS.get(callee, callee)
    inputs, outputs = args[: ufunc.nin], list(args[ufunc.nin :])
    outputs += as_items(out) if out else ()
    outputs = [each for each in outputs if each.type != types.none]
    is_ufunc = callee is ufunc
    if (
        len(inputs) < ufunc.nin
        or not all(map(_is_operand, inputs))
        or len(outputs) not in (0, ufunc.nout * is_ufunc)
        or not (is_ufunc or any(map(is_array, inputs)))
        or (are_numbers(*inputs) and not (outputs or dtype))
    ):
        return None
    element = as_dtype(b, dtype) if dtype and dtype.type != types.none else None

    def get_result(number: int, *numbers: Value) -> Value:
        return as_items(apply(b, callee, numbers, element))[number]

    results = [
        for_each_element(b, inputs, partial(get_result, number))
        for number in range(ufunc.nout)
    ]
    if where and where.constant is not True and not outputs:
        raise b.error("where= needs out=, for the elements that it leaves out")
    for number, output in enumerate(outputs):
        results[number] = assign_output(b, output, results[number], where)
    return make_tuple(results) if ufunc.nout > 1 else results[0]


_UFUNCS = [each for each in rules.list_functions() if isinstance(each, np.ufunc)]
for _callee in (*OPERATORS, *_UFUNCS):
    rules.function(_callee)(partial(_call, _callee))


@rules.primitive
def combine(b: Builder, ufunc: Value, x: Value, y: Value) -> Value:
    """One step of a reduction or a scan, which the operator's overloads serve too."""
    spelled = [each for each in OPERATORS if OPERATORS[each] is ufunc.constant]
    found = _try_overload(b, ufunc.constant, [x, y])
    found = found or (_try_overload(b, spelled[0], [x, y]) if spelled else None)
    result = found or apply(b, ufunc.constant, [x, y])
    if not isinstance(result.type, types.Scalar):
        raise b.error(f"an element of an array cannot be {result.type}")
    return b.cast(result, x.type)


@rules.function(np.where)
def where(b: Builder, condition: Value, x: Value, y: Value) -> Value | None:
    if not all(map(_is_operand, (condition, x, y))):
        return None

    def choose(flag: Value, *sides: Value) -> Value:
        kinds: list[Any] = [
            weak(0) if (weak := python_class(side)) else side.dtype for side in sides
        ]
        common = types.from_dtype(np.result_type(*kinds))
        # Unlike a ufunc, it lets Python's integer wrap around.
        return b.call(
            np.where, flag, *(b.cast(replace(s, weak=False), common) for s in sides)
        )

    return for_each_element(b, [condition, x, y], choose)


def _call_on_first(
    callee: object, b: Builder, a: Value, *rest: Value, **named: Value
) -> Value | None:
    """For a function of numbers that is no ufunc. Only its first argument varies."""
    if not isinstance(a.type, types.Array | types.Tuple):
        return None

    def emit(x: Value) -> Value:
        found = None if named else b.try_overload(callee, x, *rest)
        return found or b.call(callee, x, *rest, **named)

    return for_each_element(b, [a], emit)


for _callee in (
    np.round,
    np.around,
    np.angle,
    np.sinc,
    np.nan_to_num,
    np.isposinf,
    np.isneginf,
):
    rules.function(_callee)(partial(_call_on_first, _callee))
rules.method(types.Array, "round")(partial(_call_on_first, np.round))


@rules.method(types.Array, "conj", "conjugate")
def conjugate(b: Builder, a: Value) -> Value:
    """NumPy's method returns a real array itself."""
    is_complex = ArrayValue(b, a).type.dtype in types.complexes
    return b.call(np.conjugate, a) if is_complex else a


@rules.function(operator.truth, bool)
def truth(b: Builder, a: Value) -> Value | None:
    if not is_array(a):
        return None
    problem = "the truth value of an array of {0} elements is ambiguous; use any or all"
    return with_origin(b.truth(ArrayValue(b, a).load_only(problem)), origins.PYTHON)


def _convert_number(python: type, b: Builder, a: Value) -> Value | None:
    if not isinstance(a.type, types.Array):
        return None
    if a.type.ndim:
        problem = f"only an array of no dimensions converts to {python.__name__}"
        raise b.error(problem, "use its item()", errors.TypingError)
    return b.call(python, ArrayValue(b, a).load([]))


for _class in (int, float, complex):
    rules.function(_class)(partial(_convert_number, _class))


@rules.method(types.Array, "item")
def item(b: Builder, a: Value) -> Value:
    number = ArrayValue(b, a).load_only("an array of {0} elements is not one number")
    result: Value = b.apply(
        rules.for_class("method", type(number.type), "item"), number
    )
    return result


@rules.function(np.errstate)
def errstate(b: Builder, **modes: Value) -> Value:
    """Arrays never warn or raise for a floating-point error."""
    if any(mode.constant != "ignore" for mode in modes.values()):
        raise b.unsupported("a mode of numpy.errstate other than 'ignore'")
    return NONE
