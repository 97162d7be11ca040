"""`kin.stencil`: a function of one element, whose indices are relative to that."""

# ruff: noqa: ANN401

import operator
from collections.abc import Hashable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from kin import errors, types
from kin.compilation import settings
from kin.compilation.decorated import Decorated
from kin.frontend.calls import routines
from kin.frontend.calls.instances import FunctionBuilder
from kin.frontend.definitions import rules, signatures
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import NONE, SliceType, Value, as_items, make_tuple
from kin.frontend.ir.writer import Region
from kin.jitted.dispatcher import Dispatcher
from kin.rules.arrays.arrays import ArrayValue, integer, is_array
from kin.rules.arrays.assignment import assign, get_writable
from kin.rules.arrays.indexing import take_range
from kin.rules.scalars.num import Num
from kin.rules.scalars.python_numbers import narrow

_Neighborhood = tuple[tuple[int, int], ...]


class Stencil(Decorated):
    _kind = "kin.stencil"

    def __init__(
        self,
        routine: Routine,
        neighborhood: _Neighborhood | None,
        cval: object,
        standard: frozenset[str],
    ) -> None:
        super().__init__(
            routine, neighborhood=neighborhood, cval=cval, standard=standard
        )
        self.neighborhood, self._cval, self._standard = neighborhood, cval, standard

        def stencil(args: tuple[Any, ...], out: Any) -> Any:
            return self(*args, out=out)

        outer = replace(routine, function=settings.read_function(stencil), locals=())
        self._dispatcher = Dispatcher(outer)

    def __call__(self, *args: Any, out: Any = None) -> Any:
        return self._dispatcher(args, out)


class _Relative(types.Type):
    """An array, and the position that its indices count from."""

    def __init__(self, array: types.Array, is_bounded: bool) -> None:
        #: Whether the user has stated the neighborhood, which an index may then leave.
        self.array, self.is_bounded = array, is_bounded
        self.name = f"{'bounded ' * is_bounded}relative {array}"
        self.ir_types = (array.ir, *["i64"] * array.ndim)


class _Reads(NamedTuple):
    """The effect of a constant index."""

    axis: int
    offset: int


def _shift(
    b: Builder, relative: Value, axis: int, offset: Value, is_end: bool = False
) -> Num:
    assert isinstance(relative.type, _Relative)
    if not isinstance(offset.type, types.Integer):
        raise b.error(
            f"a stencil's index is an integer, or a slice of two, not {offset.type}"
        )
    found = Num(b, Value(types.int64, (relative.parts[1 + axis],))) + Num(b, offset).to(
        types.int64
    )
    if relative.type.is_bounded:
        size = ArrayValue(b, Value(relative.type.array, relative.parts[:1])).size(axis)
        if b.options.boundscheck:
            inside = found.as_unsigned() < (size + is_end).as_unsigned()
            b.require(
                inside.ir,
                IndexError,
                "this index is outside the stencil's neighborhood",
            )
    elif offset.constant is None:
        raise b.error(
            "this index of a stencil is no constant", "give kin.stencil a neighborhood="
        )
    else:
        b.effects.add(_Reads(axis, offset.constant - is_end))
    return found


@rules.function(operator.getitem)
def _get_item(b: Builder, relative: Value, index: Value) -> Value | None:
    if not isinstance(relative.type, _Relative):
        return None
    array, items = (
        ArrayValue(b, Value(relative.type.array, relative.parts[:1])),
        as_items(index),
    )
    if len(items) != array.type.ndim:
        raise b.error(f"a stencil over {array.type} needs {array.type.ndim} indices")
    shifted = [
        Value(
            item.type,
            items=(
                _shift(b, relative, axis, item.items[0]).value,
                _shift(b, relative, axis, item.items[1], is_end=True).value,
                item.items[2],
            ),
        )
        if isinstance(item.type, SliceType)
        else _shift(b, relative, axis, item).value
        for axis, item in enumerate(items)
    ]
    if any(isinstance(item.type, SliceType) for item in items):
        return b.call(operator.getitem, array.value, make_tuple(shifted))
    return array.load(list(map(b.to_index, shifted)))


def _find_reach(
    given: _Neighborhood | None, rank: int, effects: set[Hashable]
) -> list[tuple[int, int]]:
    """How many elements at the start and at the end of each axis lack a neighbor."""
    reads = [each for each in effects if isinstance(each, _Reads)]
    offsets = given or [
        [x.offset for x in reads if x.axis == axis] for axis in range(rank)
    ]
    return [(-min([0, *each]), max([0, *each])) for each in offsets]


@rules.instance_call(Stencil)
def _apply(
    b: FunctionBuilder, callee: Value, *given: Value, out: Value = NONE, **kwargs: Value
) -> Value:
    stencil: Stencil = callee.constant
    routine, neighborhood = (
        replace(stencil._definition, hardware=None),
        stencil.neighborhood,
    )
    try:
        args = signatures.bind(routine.function, given, kwargs, b.freeze, make_tuple)
    except TypeError as error:
        raise b.error(f"in this call of '{routine.name}': {error}") from None
    names = routine.function.__code__.co_varnames
    moving = [
        is_array(x) and name not in stencil._standard
        for name, x in zip(names, args, strict=False)
    ]
    if not any(moving[:1]):
        raise b.error("a stencil's first argument is the array that it moves over")
    first = ArrayValue(b, args[0])
    rank = first.type.ndim
    if neighborhood and len(neighborhood) != rank:
        raise b.error(
            f"the neighborhood has {len(neighborhood)} axes, but the array {rank}"
        )
    for other in [*compress(args, moving)][1:] + [out] * (out.type != types.none):
        if getattr(other.type, "ndim", None) != rank:
            raise b.error(
                f"a stencil over {first.type} cannot also move over {other.type}"
            )
        for own, theirs in zip(
            first.sizes(), ArrayValue(b, other).sizes(), strict=True
        ):
            problem = (
                "an array of a stencil has the size {0}, below the first one's {1}"
            )
            b.check((theirs >= own).ir, "shape", problem, theirs.ir, own.ir, ir="i64")

    def compute(position: Sequence[str]) -> Value:
        here = [b.from_index(each).ir for each in position]
        operands = [
            Value(_Relative(ArrayValue(b, x).type, bool(neighborhood)), (x.ir, *here))
            if moves
            else x
            for x, moves in zip(args, moving, strict=True)
        ]
        return narrow(b, routines.call_routine(b, routine, operands, {}))

    outer, b.effects = b.effects, set()
    try:
        with b.inside(Region()):
            dtype = compute([b.index(0)] * rank).type
        reach = _find_reach(neighborhood, rank, b.effects)
        if not isinstance(dtype, types.Scalar):
            raise b.error(f"a stencil returns a number, not {dtype}")
        is_new = out.type == types.none
        made = (
            b.call(np.empty, b.call(np.shape, first.value), b.freeze(dtype.numpy))
            if is_new
            else out
        )
        result, bounds = get_writable(b, made), []
        for size, (before, after) in zip(first.sizes(), reach, strict=True):
            start = size.minimum(before)
            bounds.append((start, (size - after).maximum(start)))
        if is_new or stencil._cval is not None:
            _fill_border(result, bounds, b.freeze(stencil._cval or 0))
        with ExitStack() as loops:
            ranges = ([b.to_index(x.value) for x in pair] for pair in bounds)
            position = [loops.enter_context(b.loop(*pair)) for pair in ranges]
            result.store(compute(position), position)
    finally:
        # They are relative to this stencil, and not to one that calls it.
        outer |= {each for each in b.effects if not isinstance(each, _Reads)}
        b.effects = outer
    return made


def _fill_border(
    array: ArrayValue, bounds: Sequence[tuple[Num, Num]], value: Value
) -> None:
    for axis, (start, end) in enumerate(bounds):
        assign(take_range(array, axis, integer(array.b, 0), start), value)
        assign(take_range(array, axis, end, array.size(axis) - end), value)
        array = take_range(array, axis, start, end - start)


def stencil(
    func_or_mode: object = "constant",
    *,
    neighborhood: Sequence[Sequence[int]] | None = None,
    cval: complex | None = None,
    standard_indexing: Sequence[str] = (),
    **options: object,
) -> Any:
    """Applies a function at each element of an array, with indices relative to that.

    Where a neighbor is outside the array, the result has `cval`, by default 0.
    `neighborhood` has the least and the greatest index of each axis, and is needed
    unless they are constants. The arrays that `standard_indexing` names are indexed as
    usual. The other options are those of `kin.jit`.
    """
    if not callable(func_or_mode) and func_or_mode != "constant":
        raise errors.ArgumentError(
            f"a stencil's mode is 'constant', not {func_or_mode!r}"
        )
    try:
        bounds = tuple(
            (operator.index(x), operator.index(y)) for x, y in neighborhood or ()
        )
    except (TypeError, ValueError):
        raise errors.ArgumentError(
            f"a neighborhood has two integers for each axis, not {neighborhood!r}"
        ) from None
    standard = frozenset(
        [standard_indexing] if isinstance(standard_indexing, str) else standard_indexing
    )
    fields = settings.read_options(options)

    def make(function: object) -> Stencil:
        routine = settings.make_routine(function, (), fields)
        code = routine.function.__code__
        for name in sorted(standard - set(code.co_varnames[1 : code.co_argcount])):
            raise errors.ArgumentError(
                f"standard_indexing names {name!r}, which is no later parameter"
            )
        return Stencil(routine, bounds or None, cval, standard)

    return make(func_or_mode) if callable(func_or_mode) else make
