"""`print` in a kernel. Work items add to a log, which is printed after the launch.

The log is an array of 32-bit words, which any device can write:

    words used | 0 | key, record | key, record | ... | 0
"""

import operator
from collections.abc import Iterator

import numpy as np

from kin import types
from kin.frontend.calls.instances import FunctionBuilder
from kin.frontend.definitions import rules
from kin.frontend.definitions.effects import Effect
from kin.frontend.ir.values import NONE, Value, leaves, make_tuple
from kin.kernels.implicit import get_implicit
from kin.rules.arrays.arrays import ArrayValue, integer
from kin.rules.arrays.indexing import take_range
from kin.rules.library.native import call_c
from kin.rules.library.printing import FAILURE, add_format
from kin.rules.scalars.num import Num

LOG = types.Array(types.int32, 1, "C")
# As much as CUDA's own buffer holds.
_ROOM = 1 << 18
# The words before the first line, and after the last.
_MARGIN = 2


def _split(number: Num) -> Iterator[Num]:
    """The words of a record's field."""
    if number.type is types.complex64:
        yield from (x.reinterpret(types.int32) for x in (number.real, number.imag))
    elif number.kind == "c":
        yield from (*_split(number.real), *_split(number.imag))
    else:
        bits = number if number.kind == "b" else number.as_unsigned()
        yield bits.to(types.int32)
        high = (bits >> 32) if bits.type.bitwidth == 64 else bits.like(0)
        yield high.to(types.int32)


@rules.function(print)
def _print(b: FunctionBuilder, *args: Value, **options: Value) -> Value:
    fields = [b.literal(add_format(b, args, options), types.int64)]
    for leaf in leaves(make_tuple(args)):
        if isinstance(leaf.type, types.Array):
            raise b.unsupported("printing an array in a kernel", "print its elements")
        if leaf.parts:
            is_number = isinstance(leaf.type, types.Scalar)
            fields.append(Value(leaf.type if is_number else types.int64, leaf.parts))
    if get_implicit(b).log.type != LOG:
        outermost = b.table.stack[0].implicit if b.table.stack else None
        if isinstance(outermost, types.Tuple) and LOG in outermost.types:
            raise b.unsupported("print in an overload that a kernel calls")
        # The launch is compiled again, with a log.
        b.effects.add(Effect.NEEDS_LOG)
        return NONE
    log, words = (
        ArrayValue(b, get_implicit(b).log),
        [x for each in fields for x in _split(Num(b, each))],
    )
    place = f"{log.value.ir}[{b.index(0)}] order(relaxed) scope(device) : {LOG.ir}"

    def write(start: Num) -> Value:
        for number, word in enumerate(words, start=_MARGIN):
            log.store(word.value, [b.to_index((start + number).value)])
        return NONE

    def reserve() -> Value:
        size = b.literal(len(words), types.int32).ir
        start = Num(b, b.value(types.int32, f"kin.atomic_rmw add {size}, {place}"))
        return b.branch(
            (start <= _ROOM - len(words)).ir, lambda: write(start), lambda: NONE
        )

    # The count stops soon after the log is full, and so cannot wrap around.
    used = Num(b, b.value(types.int32, f"kin.atomic_load {place}"))
    return b.branch((used <= _ROOM).ir, reserve, lambda: NONE)


def make_log(b: FunctionBuilder) -> Value:
    with b.using(kernel=False):
        return b.call(np.zeros, b.freeze(_ROOM + 2 * _MARGIN), b.freeze(np.int32))


def print_log(b: FunctionBuilder, log: Value) -> None:
    used = Num(b, b.call(operator.getitem, log, b.freeze(0)))
    lines = take_range(
        ArrayValue(b, log), 0, integer(b, _MARGIN), integer(b, _ROOM + _MARGIN)
    )
    is_cut = (used > _ROOM).to(types.int64).value
    printed = call_c(b, "kinPythonPrintLog", types.boolean, lines.value, is_cut)
    b.require(printed.ir, OSError, FAILURE)
