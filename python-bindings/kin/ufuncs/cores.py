"""The loop of a generalized ufunc, which calls its function on each core."""

import functools
import operator
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kin import errors
from kin.frontend.calls import routines
from kin.frontend.calls.instances import FunctionBuilder
from kin.frontend.definitions import rules
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.values import NONE, Value, make_tuple
from kin.rules.arrays.arrays import ArrayValue, integer
from kin.rules.arrays.indexing import take_range
from kin.rules.objects.ranges import prange
from kin.rules.scalars.num import Num

_Shape = tuple[int, ...]

_OPERAND = r"\((?:\w+(?:,\w+)*)?\)"
_OPERANDS = rf"{_OPERAND}(?:,{_OPERAND})*"


class Layout(NamedTuple):
    """Such as `(m,n),(n)->(m)`."""

    text: str
    nin: int
    #: The names of each operand's core dimensions.
    cores: tuple[tuple[str, ...], ...]

    @staticmethod
    def parse(written: object) -> "Layout":
        text = (
            "".join(written.split()).removesuffix("->")
            if isinstance(written, str)
            else ""
        )
        if not re.fullmatch(rf"{_OPERANDS}(->{_OPERANDS})?", text):
            raise errors.ArgumentError(
                f"expected a layout such as '(n),()->(n)', not {written!r}"
            )
        cores = (tuple(re.findall(r"\w+", x)) for x in re.findall(_OPERAND, text))
        return Layout(text, text.partition("->")[0].count("("), tuple(cores))

    def find_shapes(
        self, given: Sequence[_Shape | None]
    ) -> tuple[_Shape, list[_Shape]]:
        """The loop's shape, and each core's. An output of None is yet to be made."""
        sizes = {
            name: int(name) for core in self.cores for name in core if name.isdigit()
        }
        outer, fits = [], True
        for shape, core in zip(given, self.cores, strict=True):
            if shape is not None:
                outer.append(shape[: len(shape) - len(core)])
                own = zip(core, shape[len(outer[-1]) :], strict=False)
                fits &= len(shape) >= len(core) and all(
                    sizes.setdefault(*x) == x[1] for x in own
                )
        with suppress(KeyError, ValueError):
            whole = np.broadcast_shapes(*outer)
            if fits and all(each == whole for each in outer[self.nin :]):
                return whole, [tuple(sizes[x] for x in core) for core in self.cores]
        raise errors.ShapeError(
            f"the shapes {given} do not fit the layout '{self.text}'"
        )


@dataclass(frozen=True)
class Core:
    routine: Routine
    #: The dimensions that each operand has before its core.
    loop_rank: int
    #: For each operand, whether its core is one number that goes as an array.
    is_cell: tuple[bool, ...]


def _list_sizes(b: FunctionBuilder, core: Value, operands: Value) -> list[Num]:
    return ArrayValue(b, operands.items[0]).sizes()[: core.constant.loop_rank]


@rules.primitive
def _count(b: FunctionBuilder, core: Value, operands: Value) -> Value:
    return functools.reduce(operator.mul, _list_sizes(b, core, operands)).value


@rules.primitive
def _call_on(b: FunctionBuilder, core: Value, operands: Value, number: Value) -> Value:
    last, position = Num(b, number), list[Value]()
    for size in _list_sizes(b, core, operands)[:0:-1]:
        position.insert(0, last.apply("arith.remui", size).value)
        last = last.apply("arith.divui", size)
    *outer, inner = last.value, *position

    def take(operand: Value, is_cell: bool) -> Value:
        if not is_cell:
            return b.call(operator.getitem, operand, make_tuple([*outer, inner]))
        row = ArrayValue(b, b.call(operator.getitem, operand, make_tuple(outer)))
        return take_range(row, 0, Num(b, inner), integer(b, 1)).value

    with b.using(boundscheck=False):
        args = list(map(take, operands.items, core.constant.is_cell))
    routines.call_routine(b, core.constant.routine, args, {})
    return NONE


def run_cores(core: Core, operands: tuple[Any, ...]) -> None:
    for number in prange(_count(core, operands)):
        _call_on(core, operands, number)
