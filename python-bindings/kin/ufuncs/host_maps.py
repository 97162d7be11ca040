"""Maps large NumPy arrays in one step.

NumPy calls a loop once for each row, or for each buffer of 8,192 elements. Only a map
that sees the whole arrays can share rows among threads, tile a transposed operand,
stream past the cache, or make one transfer to a device.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kin import _kin, errors, types
from kin.ufuncs import promotion
from kin.ufuncs.loops import LoopKey, Loops
from kin.ufuncs.promotion import Loop

_Array = NDArray[Any]

# From here on, an entry that knows which inputs are scalars is worth compiling. It
# computes with those once, and keeps them out of the vector registers.
_MIN_FOR_SCALARS = 1 << 21


def _is_plain(array: object) -> bool:
    """Whether a map can use it as it is, and no subclass has a say in the call."""
    return (
        type(array) is np.ndarray
        and array.ndim <= _kin.LOOP_RANK
        and array.flags.aligned
        and array.dtype.itemsize > 0
        and not any(stride % array.itemsize for stride in array.strides)
    )


def _can_store(outs: Sequence[Any], loop: Loop) -> bool:
    given = [out for out in outs if out is not None]
    return (
        all(_is_plain(out) and out.flags.writeable for out in given)
        and all(
            out is None or out.dtype == each.numpy
            for out, each in zip(outs, loop.outputs, strict=True)
        )
        and not any(
            stride == 0 and size > 1
            for out in given
            for stride, size in zip(out.strides, out.shape, strict=True)
        )
        and not any(np.may_share_memory(*pair) for pair in combinations(given, 2))
    )


def _allocate(
    inputs: Sequence[_Array], outs: Sequence[_Array | None], loop: Loop
) -> Sequence[_Array] | None:
    """The outputs, laid out as NumPy would. None if the shapes do not broadcast."""
    flags: list[Any] = [["readonly"]] * len(inputs)
    flags += [["writeonly", "allocate", "no_broadcast"]] * len(outs)
    dtypes: list[Any] = [None] * len(inputs) + [each.numpy for each in loop.outputs]
    operands: list[Any] = [*inputs, *outs]
    try:
        iterator = np.nditer(operands, ["zerosize_ok"], flags, dtypes)
    except ValueError:
        return None
    return iterator.operands[len(inputs) :]


def _run(loops: Loops, loop: Loop, operands: Sequence[_Array]) -> None:
    padded = [x[(None,) * (_kin.LOOP_RANK - x.ndim)] for x in operands]
    if operands[-1].size < _MIN_FOR_SCALARS or all(x.ndim for x in operands):
        loops.load(LoopKey(loop))(_kin.LOOP_MAP, *padded)
        return
    passed = [p if x.ndim else x[()] for x, p in zip(operands, padded, strict=True)]
    taken = tuple(
        types.Array(element, _kin.LOOP_RANK) if x.ndim else element
        for x, element in zip(operands, loop.operands, strict=True)
    )
    loops.load(LoopKey(loop, None, taken))(*passed)


def try_map(
    loops: Loops, args: Sequence[Any], outs: Sequence[Any]
) -> Sequence[_Array] | None:
    """The outputs, or None for a call that NumPy must make, or refuse."""
    if not all(_is_plain(each) or promotion.is_number(each) for each in args):
        return None
    if _kin.suits_numpy((*args, *(out for out in outs if out is not None))):
        return None
    try:
        loop = loops.choose_for(args)
    except errors.ArgumentError:
        return None
    if not _can_store(outs, loop):
        return None
    inputs = []
    for value, wanted in zip(args, loop.inputs, strict=True):
        # NumPy converts a large array piece by piece, which needs no copy of it.
        is_large = getattr(value, "size", 1) >= _kin.MIN_MAPPED_WHOLE
        if is_large and value.dtype != wanted.numpy:
            return None
        inputs.append(np.asarray(value, wanted.numpy))
    outputs = _allocate(inputs, outs, loop)
    if outputs is not None:
        _run(loops, loop, [*inputs, *outputs])
    return outputs
