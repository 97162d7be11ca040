"""Makes rules of functions that are written in the compiled subset.

    @implements(np.ptp)
    def ptp(a: Array, axis: Axis = None) -> Array:
        return np.max(a, axis) - np.min(a, axis)

Such a function is emitted where it is called, at the user's line. So its constant
arguments stay constants, and its branches on them cost nothing. Its arithmetic on
numbers is literal; only that on the elements of arrays meets overloads.
"""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import FunctionType
from typing import Any, TypeAlias, cast

import numpy as np

from kin import errors, types
from kin.frontend.calls import routines
from kin.frontend.calls.instances import FunctionBuilder
from kin.frontend.definitions import rules, signatures
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir import casts, origins
from kin.frontend.ir.builder import Builder, name_of
from kin.frontend.ir.values import (
    NONE,
    RangeType,
    Value,
    are_numbers,
    make_tuple,
    with_origin,
)
from kin.rules.arrays.assignment import assign_output
from kin.rules.arrays.axes import get_flag, with_axis
from kin.rules.arrays.creation import to_array
from kin.rules.scalars.python_numbers import narrow, python_class

# A parameter's annotation says how its argument is converted.

#: By `np.asarray`.
Array: TypeAlias = Any
#: The same, except that a number stays one.
Operand: TypeAlias = Any
#: None, or constants that count from the first axis of the first argument.
Axis: TypeAlias = Any
#: The same, for an array that has one more axis.
NewAxis: TypeAlias = Any
#: An integer of any type, or a tuple of them, becomes Python's, so that it cannot wrap.
Index: TypeAlias = Any
#: A constant, since it decides the result's type.
Flag: TypeAlias = bool
#: It is left as it is.
Given: TypeAlias = Any

_Function = Callable[..., Any]
_ARRAY_LIKE = (types.Array, types.Scalar, types.Tuple, RangeType)


def _count_axes(type: types.Type) -> int:
    """Those of the array that NumPy would make of it."""
    if isinstance(type, types.Tuple):
        return 1 + max(map(_count_axes, type), default=0)
    if isinstance(type, types.List):
        return 1 + _count_axes(type.dtype)
    return getattr(type, "ndim", int(isinstance(type, RangeType)))


def _get_rank(value: Value) -> int:
    """That of an array, or of the arrays in a tuple or a list."""
    return _count_axes(value.type) - isinstance(value.type, types.Tuple | types.List)


@rules.primitive
def as_index(b: Builder, value: Value) -> Value:
    """As a parameter of the kind `Index` is converted."""
    if isinstance(value.type, types.Tuple):
        return make_tuple(as_index(b, item) for item in value.items)
    if not isinstance(value.type, types.Integer) or value.weak:
        return value
    return with_origin(casts.to_int64(b, value), origins.PYTHON)


def _expand(
    b: Builder, function: FunctionType, args: list[Value], start: int = 0
) -> Value:
    """Emits a case for each value of each axis from the argument `start` on."""
    kinds = list(function.__annotations__.values())
    for number in range(start, len(args)):
        if kinds[number] in ("Axis", "NewAxis"):
            rank = max(_get_rank(args[0]) + (kinds[number] == "NewAxis"), 1)

            def emit(axis: Value, at: int = number) -> Value:
                return _expand(b, function, [*args[:at], axis, *args[at + 1 :]], at + 1)

            return with_axis(b, args[number], rank, emit)
    return b.expand(function, args)


def _widen_to_output(
    b: Builder, function: FunctionType, args: list[Value], out: Value
) -> None:
    """With no `dtype`, a reduction computes in that of an `out` that is wider."""
    names, given, wanted = list(function.__annotations__), args[0].type, out.type
    if (
        "dtype" in names
        and args[names.index("dtype")].type == types.none
        and isinstance(given, types.Array)
        and isinstance(wanted, types.Array)
        and given.dtype is not wanted.dtype
        and np.can_cast(given.dtype.numpy, wanted.dtype.numpy)
    ):
        args[names.index("dtype")] = b.freeze(wanted.dtype.numpy)


def _call(
    function: FunctionType, name: str, b: Builder, /, *args: Value, **kwargs: Value
) -> Value | None:
    out = kwargs.pop("out", NONE)
    try:
        bound = signatures.bind(function, args, kwargs, b.freeze, make_tuple)
    except TypeError as problem:
        if any(map(are_numbers, args[:1])):
            return None  # A rule for numbers has declined them.
        raise b.error(f"in this call of {name}: {problem}") from None
    for number, (parameter, kind) in enumerate(
        list(function.__annotations__.items())[:-1]
    ):
        value = bound[number] = narrow(b, bound[number])
        if kind == "Flag":
            bound[number] = b.freeze(get_flag(b, value, parameter))
        elif kind == "Index":
            bound[number] = as_index(b, value)
        elif kind in ("Array", "Operand") and (value.type != types.none or not number):
            if not isinstance(value.type, _ARRAY_LIKE):
                return None
            if kind == "Array" or not isinstance(value.type, types.Scalar):
                bound[number] = to_array(b, value).value
    if out.type != types.none:
        _widen_to_output(b, function, bound, out)
    result = _expand(b, function, bound)
    return result if out.type == types.none else assign_output(b, out, result)


def _call_like(
    model: object,
    function: FunctionType,
    name: str,
    b: Builder,
    /,
    *args: Value,
    **kwargs: Value,
) -> Value | None:
    """Further arguments, such as `out`, get the names that NumPy's `model` has."""
    code = function.__code__
    if len(args) > code.co_argcount and not code.co_flags & inspect.CO_VARARGS:
        with suppress(TypeError, ValueError):
            names = list(
                inspect.signature(cast(_Function, model))
                .bind(*args, **kwargs)
                .arguments
            )
            kwargs |= dict(
                zip(
                    names[code.co_argcount : len(args)],
                    args[code.co_argcount :],
                    strict=True,
                )
            )
            args = args[: code.co_argcount]
    return _call(function, name, b, *args, **kwargs)


def if_present(name: str) -> list[object]:
    """A function that NumPy 2.0 lacks."""
    return [getattr(np, name)] if hasattr(np, name) else []


def implements(*callees: object, method: str = "") -> Callable[[_Function], Any]:
    """It may also be a method of arrays. Any of these takes `out=` too."""

    def register(given: _Function) -> object:
        function = cast(FunctionType, given)
        for callee in callees:
            rules.function(callee)(
                partial(_call_like, callee, function, name_of(callee))
            )
        if method:
            model = callees[0] if callees else getattr(np.ndarray, method)
            rules.method(types.Array, method)(
                partial(_call_like, model, function, f"'{method}'")
            )
        return helper(function)

    return register


def helper(given: _Function) -> Any:  # noqa: ANN401
    """Only the library calls it."""
    function = cast(FunctionType, given)
    rules.function(function)(partial(_call, function, function.__name__))
    return function


def builtin(*callees: object) -> Callable[[_Function], _Function]:
    """For Python's own functions, which it serves if they get an array first."""

    def register(given: _Function) -> _Function:
        function = cast(FunctionType, given)

        def rule(b: Builder, *args: Value) -> Value | None:
            is_fit = (
                args and isinstance(args[0].type, types.Array) and args[0].type.ndim
            )
            return _call(function, function.__name__, b, *args) if is_fit else None

        rules.function(*callees)(rule)
        return function

    return register


def method_of(owner: type, name: str) -> Callable[[_Function], Any]:
    def register(given: _Function) -> object:
        rules.method(owner, name)(
            partial(_call, cast(FunctionType, given), f"'{name}'")
        )
        return helper(given)

    return register


def serves(callee: object, accepts: Callable[..., bool]) -> Callable[[_Function], Any]:
    """For the calls whose first arguments `accepts` takes."""

    def register(given: _Function) -> object:
        function, count = cast(FunctionType, given), accepts.__code__.co_argcount

        @rules.function(callee)
        def rule(b: Builder, *args: Value, **kwargs: Value) -> Value | None:
            if len(args) < count or not accepts(*args[:count]):
                return None
            return _call(function, name_of(callee), b, *args, **kwargs)

        return helper(given)

    return register


def on_host(reason: str) -> Callable[[_Function], Any]:
    """It is compiled as a function of its own, which no device runs."""

    def register(given: _Function) -> object:
        routine = Routine(
            cast(FunctionType, given),
            literal=True,
            boundscheck=False,
            error_model="numpy",
            fastmath=False,
            offload_loops=False,
            on_host=reason,
        )

        @rules.function(given)
        def rule(b: FunctionBuilder, *args: Value) -> Value:
            try:
                return routines.call_routine(b, routine, args, {})
            except errors.CompileError as error:
                raise type(error)(error.message, b.location) from None

        return given

    return register


def _unwrap(b: Builder, value: Value) -> object:
    if isinstance(value.type, types.Tuple):
        return tuple(_unwrap(b, item) for item in value.items)
    if value.constant is None and value.type != types.none:
        hint = "write it in the call, or name a global"
        raise b.error(
            f"an argument of type {value.type} must be known when compiling", hint
        )
    return value.constant


def static(function: _Function) -> Any:  # noqa: ANN401
    """Python runs it when compiling, on constants."""

    @rules.function(function)
    def rule(b: Builder, *args: Value) -> Value:
        constants = [_unwrap(b, each) for each in args]
        try:
            return b.freeze(function(*constants))
        except np.exceptions.AxisError as problem:
            raise b.error(str(problem), kind=errors.TypingAxisError) from None
        except ValueError as problem:
            raise b.error(str(problem), kind=errors.TypingValueError) from None
        except TypeError as problem:
            raise b.error(str(problem)) from None

    return function


@rules.primitive
def check(b: Builder, holds: Value, message: Value, *shown: Value) -> Value:
    """Raises a `ValueError`, when compiling if it can. `{0}` is `shown[0]`."""
    flag = b.truth(holds)
    if flag.constant is False and not shown:
        raise b.error(message.constant, kind=errors.TypingValueError)
    if not flag.constant:
        b.check(flag.ir, "shape", message.constant, *map(b.to_index, shown))
    return NONE


@static
def need_kinds(name: str, kinds: str, dtype: np.dtype[Any]) -> None:
    if dtype.kind not in kinds:
        raise TypeError(f"{name} does not accept elements of {dtype}")


@static
def need_cast(source: np.dtype[Any], to: np.dtype[Any], casting: Given) -> None:
    if not np.can_cast(source, to, casting):
        raise TypeError(f"the rule '{casting}' does not cast {source} to {to}")


@rules.primitive
def is_constant(b: Builder, number: Value) -> Value:
    return b.freeze(number.constant is not None)


@rules.primitive
def refuse(b: Builder, what: Value) -> Value:
    raise b.unsupported(what.constant)


@rules.function(np.result_type)
def result_type(b: Builder, *values: Value) -> Value:
    """Of arrays, numbers and dtypes. Python's numbers are weak."""
    given: list[Any] = []
    for value in values:
        type = value.type.dtype if isinstance(value.type, types.Array) else value.type
        weak = python_class(value)
        given.append(weak(0) if weak else getattr(type, "numpy", value.constant))
    try:
        return b.freeze(np.result_type(*given))
    except TypeError as problem:
        raise b.error(str(problem)) from None


@rules.primitive
def each(b: Builder, function: Value, items: Value, *rest: Value) -> Value:
    """A tuple of `function(item, *rest)`, for items that may differ in type."""
    if not isinstance(items.type, types.Tuple):
        raise b.error(f"expected a tuple, not {items.type}")
    return make_tuple(b.call(function.constant, item, *rest) for item in items.items)


def ufunc_method(name: str) -> Callable[[_Function], Any]:
    """For the ufuncs of two inputs. It gets the ufunc after its first argument."""

    def register(given: _Function) -> object:
        @rules.method(np.ufunc, name)
        def rule(
            b: Builder, ufunc: Value, first: Value, *args: Value, **kwargs: Value
        ) -> Value | None:
            if (ufunc.constant.nin, ufunc.constant.nout) != (2, 1):
                problem = f"'{name}' needs a ufunc of two inputs and one output"
                raise b.error(problem, kind=errors.TypingValueError)
            function = cast(FunctionType, given)
            return _call(function, f"'{name}'", b, first, ufunc, *args, **kwargs)

        return helper(given)

    return register
