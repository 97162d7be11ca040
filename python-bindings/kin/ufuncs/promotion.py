"""Chooses the types in which a ufunc computes, by NumPy 2's rules.

The type of an array or of a NumPy number is strong. A Python number's is weak, so it
takes the type of the strong operands if their kind is as high. With signatures, the
narrowest loop that loses nothing wins. Given loops for float32 and float64:

    f(float32 array, 0.5)   float32, since 0.5 is weak
    f(int16 array, 0.5)     float64, since only an integer is beside 0.5
    f(int32 array, 1)       float64, since float32 cannot hold every int32
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from kin import errors, types
from kin.errors import Note

_T = TypeVar("_T")

Scalars = tuple[types.Scalar, ...]
#: Gives the outputs' types for the inputs'.
Infer = Callable[[Scalars], Scalars]
#: An operand's type. A Python number's is its class, and it adapts to the others.
Operand = types.Scalar | type
#: For each input and output, the type that `dtype=` or `signature=` demands, or None.
Demands = Sequence[types.Scalar | None]

_PYTHON_NUMBERS: dict[Any, types.Scalar] = {
    int: types.int64,
    float: types.float64,
    complex: types.complex128,
}


class Loop(NamedTuple):
    inputs: Scalars
    outputs: Scalars

    @property
    def operands(self) -> Scalars:
        return self.inputs + self.outputs

    @property
    def dtypes(self) -> tuple[np.dtype[Any], ...]:
        return tuple(each.numpy for each in self.operands)

    @property
    def result(self) -> types.Type:
        return self.outputs[0] if len(self.outputs) == 1 else types.Tuple(self.outputs)

    @property
    def signature(self) -> types.Signature:
        return types.Signature(self.result, self.inputs)

    def meets(self, demands: Demands) -> bool:
        pairs = zip(demands, self.operands, strict=False)
        return all(demand in (None, own) for demand, own in pairs)


def as_operand(name: str, given: type | np.dtype[Any]) -> Operand:
    """`given` is a dtype, one of NumPy's scalar classes, or one of Python's."""
    if isinstance(given, type) and given in _PYTHON_NUMBERS:
        return given
    try:
        return types.from_dtype(np.dtype(given).newbyteorder("="))
    except TypeError:
        raise errors.ArgumentError(
            f"'{name}' takes booleans and numbers of up to 64 bits, "
            f"not {np.dtype(given).name}"
        ) from None


def as_demand(name: str, given: type | np.dtype[Any]) -> types.Scalar:
    return _default(as_operand(name, given))


def get_element_type(type: types.Type) -> types.Scalar:
    """For the type of a number or an array."""
    return types.from_dtype(type.dtype if isinstance(type, types.Array) else type)


def is_number(value: object) -> bool:
    return type(value) in (bool, *_PYTHON_NUMBERS) or isinstance(value, np.generic)


def operand_of(name: str, value: object) -> Operand:
    """For a number or an array."""
    return as_operand(name, getattr(value, "dtype", type(value)))


def _default(operand: Operand) -> types.Scalar:
    return operand if isinstance(operand, types.Scalar) else _PYTHON_NUMBERS[operand]


def _kind(operand: Operand) -> int:
    return "bifc".index(_default(operand).numpy.kind.replace("u", "i"))


def _is_safe(source: Operand, to: types.Scalar) -> bool:
    return np.can_cast(_default(source).numpy, to.numpy)


def _find_common_type(given: Sequence[Operand]) -> types.Scalar:
    if not any(isinstance(each, types.Scalar) for each in given):
        return _default(max(given, key=_kind))
    samples = (x.numpy if isinstance(x, types.Scalar) else x(0) for x in given)
    return types.from_dtype(np.result_type(*samples))


def _rank_loop(given: Sequence[Operand], loop: Loop) -> tuple[object, ...]:
    """Orders the loops that fit. Where they were listed plays no part."""
    pairs = list(zip(given, loop.inputs, strict=True))
    strong = [(own, to) for own, to in pairs if isinstance(own, types.Scalar)]
    weak = [(own, to) for own, to in pairs if not isinstance(own, types.Scalar)]
    highest = max((_kind(own) for own, _ in strong), default=-1)
    common = _find_common_type(given)
    return (
        sum(not _is_safe(own, to) for own, to in strong),
        # A Python number of a higher kind than every array keeps its precision.
        sum(_kind(own) > highest and not _is_safe(own, to) for own, to in weak),
        sum(_kind(to) for _, to in strong),
        sum(to.bitwidth for _, to in strong),
        sum(_kind(to) for _, to in weak),
        sum(to != common for _, to in weak),
        -sum(to.bitwidth for _, to in weak),
        [each.numpy.num for each in loop.inputs],
        [-each.numpy.num for each in loop.outputs],
    )


def _fits(given: Sequence[Operand], loop: Loop) -> bool:
    return all(
        _is_safe(own, to) if isinstance(own, types.Scalar) else _kind(own) <= _kind(to)
        for own, to in zip(given, loop.inputs, strict=True)
    )


def _format_types(operands: Sequence[Operand | None]) -> str:
    names = (getattr(each, "__name__", each or "any") for each in operands)
    return f"({', '.join(map(str, names))})"


def choose_listed(
    name: str, loops: Sequence[Loop], given: Sequence[Operand], demands: Demands = ()
) -> Loop:
    """The narrowest loop that loses nothing. One that is demanded may lose."""
    allowed = [loop for loop in loops if loop.meets(demands)]
    fitting = [loop for loop in allowed if _fits(given, loop)]
    if not fitting and any(demands):
        fitting = allowed
    if fitting:
        return min(fitting, key=lambda loop: _rank_loop(given, loop))
    problem = f"accepts {_format_types(given)}"
    notes = [Note(f"it has {', '.join(str(loop.signature) for loop in loops)}")]
    if any(demands):
        problem = f"has the inputs and outputs {_format_types(demands)}"
    else:
        notes.append(Note("add a signature, or choose one with dtype="))
    raise errors.ArgumentError(f"no signature of '{name}' {problem}", notes=notes)


def adapt(given: Sequence[Operand], attempt: Callable[[Scalars], _T]) -> _T:
    """Compiles for `given`, where Python's numbers take the type of the rest."""
    common = _find_common_type(given)
    adapted = tuple(x if isinstance(x, types.Scalar) else common for x in given)
    try:
        return attempt(adapted)
    except errors.TypingError:
        # A Python integer beside floats may be a count or an index.
        kept = tuple(
            types.int64 if own is int else to
            for own, to in zip(given, adapted, strict=True)
        )
        if kept == adapted:
            raise
    return attempt(kept)


def choose_lazily(
    name: str, infer: Infer, given: Sequence[Operand], demands: Demands = ()
) -> Loop:
    """The loop for exactly these types, whatever was compiled before."""

    def find(operands: Sequence[Operand]) -> Loop:
        return adapt(operands, lambda inputs: Loop(inputs, infer(inputs)))

    if not any(demands):
        return find(given)
    on_inputs = demands[: len(given)]
    if not any(on_inputs) and (loop := find(given)).meets(demands):
        return loop
    # As in NumPy's own ufuncs, the demanded type is then that of every input.
    demanded = next(filter(None, reversed(demands)))
    if (loop := find([each or demanded for each in on_inputs])).meets(demands):
        return loop
    raise errors.ArgumentError(
        f"'{name}' cannot have the inputs and outputs {_format_types(demands)}",
        hint=f"the nearest is {loop.signature}",
    )
