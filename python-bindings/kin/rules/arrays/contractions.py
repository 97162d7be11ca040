"""Sums of products: `@` and `einsum`, and the primitive that both are made of."""

import operator
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import reduce

import numpy as np

from kin import errors, types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value, make_tuple
from kin.rules.arrays import orders, structured
from kin.rules.arrays.arrays import ArrayValue, is_array
from kin.rules.arrays.assignment import assign_output
from kin.rules.arrays.creation import convert, to_array
from kin.rules.arrays.structured import Operand

#: An array, and a label for each axis. Axes with one label share a loop.
_Factor = tuple[ArrayValue, Sequence[Hashable]]

# By the labels of the two factors and of the result, numbered as they first occur.
_NAMED: dict[tuple[tuple[int, ...], ...], str] = {
    ((0,), (0,), ()): "dot",
    ((0, 1), (1,), (0,)): "matvec",
    ((0,), (0, 1), (1,)): "vecmat",
    ((0, 1), (1, 2), (0, 2)): "matmul",
    ((0, 1, 2), (0, 2, 3), (0, 1, 3)): "batch_matmul",
}


def _contract(factors: Sequence[_Factor], kept: Sequence[Hashable]) -> ArrayValue:
    """One or two factors of one dtype, whose sizes agree. It sums all but `kept`."""
    b, dtype = factors[0][0].b, factors[0][0].type.dtype
    places = {x: (a, axis) for a, own in factors for axis, x in enumerate(own)}
    result = orders.allocate(
        b, dtype, [places[x][0].extent(places[x][1]) for x in kept]
    )
    structured.fill(result, b.literal(0, dtype))

    listed = [*(labels for _, labels in factors), kept]
    form = tuple(tuple(map(list(places).index, labels)) for labels in listed)
    if name := _NAMED.get(form):
        ins = structured.list_operands([array for array, _ in factors])
        outs = structured.list_operands([result])
        b.emit(f"linalg.{name} {{{structured.get_marks(b)}}} ins{ins} outs{outs}")
        return result

    def add_term(*elements: Value) -> Value:
        term, *others, total = elements
        for other in others:
            term = b.call(np.multiply, term, other)
        return b.call(np.add, total, term)

    inputs = [
        Operand(array, loops) for (array, _), loops in zip(factors, form, strict=False)
    ]
    body = structured.write_body(b, [dtype] * len(listed), add_term)
    structured.emit_generic(inputs, Operand(result, form[-1]), body)
    return result


def contract(factors: Sequence[_Factor], kept: Sequence[Hashable]) -> Value:
    """Two at a time, from the left. With no axes, the result is a number."""
    b = factors[0][0].b
    dtype = types.from_dtype(np.result_type(*(a.type.dtype.numpy for a, _ in factors)))
    wide = types.float32 if dtype is types.float16 else dtype
    total, *rest = [(convert(array, wide), labels) for array, labels in factors]
    while len(rest) > 1:
        needed = {*kept, *(x for _, labels in rest[1:] for x in labels)}
        labels = [x for x in dict.fromkeys([*total[1], *rest[0][1]]) if x in needed]
        total = _contract([total, rest.pop(0)], labels), labels
    result = _contract([total, *rest], kept)
    return convert(result, dtype).value if kept else b.cast(result.load([]), dtype)


def _check_sizes(name: str, left: str, right: str, b: Builder) -> None:
    same = b.op(f"arith.cmpi eq, {left}, {right} : index")
    message = f"{name}: the axes that are summed have the sizes {{0}} and {{1}}"
    b.check(same, "shape", message, left, right)


def _share_batch(array: ArrayValue, batch: Sequence[str]) -> ArrayValue:
    view = structured.broadcast(array, [*batch, *array.extents()[-2:]])
    if array.type.layout != "C":
        return view
    # An overload may ask for contiguous rows. Nothing else sees this type.
    return view.retype(view.type.ir, view.type.copy(layout="C"))


@rules.function(operator.matmul, np.matmul)
def matmul(b: Builder, x: Value, y: Value, out: Value | None = None) -> Value | None:
    if not all(isinstance(each.type, types.Array | types.Tuple) for each in (x, y)):
        return None
    left, right = to_array(b, x), to_array(b, y)
    if not (left.type.ndim and right.type.ndim):
        problem = "matmul needs arrays of at least one dimension"
        raise b.error(problem, "use * for a number", errors.TypingValueError)
    depth = right.extent(max(right.type.ndim - 2, 0))
    _check_sizes("matmul", left.extent(left.type.ndim - 1), depth, b)

    if left.type.ndim > 2 and right.type.ndim == 2 and left.type.layout == "C":
        # The rows of all the matrices make one, which an overload may serve.
        *outer, last = left.sizes()
        count = reduce(operator.mul, outer).value
        stacked = b.call(np.reshape, left.value, make_tuple([count, last.value]))
        shape = make_tuple([*(size.value for size in outer), right.size(1).value])
        result = b.call(np.reshape, b.call(np.matmul, stacked, right.value), shape)
        return (
            assign_output(b, out, result) if out and out.type != types.none else result
        )

    rows = ["row"] * (left.type.ndim > 1)
    columns = ["column"] * (right.type.ndim > 1)
    if min(left.type.ndim, right.type.ndim) > 2:
        batch = structured.broadcast_shapes(
            b, [a.extents()[:-2] for a in (left, right)]
        )
        left, right = _share_batch(left, batch), _share_batch(right, batch)
    first, second = (list(range(a.type.ndim - 2)) for a in (left, right))
    result = contract(
        [(left, [*first, *rows, "sum"]), (right, [*second, "sum", *columns])],
        [*(first or second), *rows, *columns],
    )
    return assign_output(b, out, result) if out and out.type != types.none else result


@rules.function(operator.imatmul)
def update_by_matmul(b: Builder, x: Value, y: Value) -> Value | None:
    return (
        assign_output(b, x, b.operate(operator.matmul, x, y)) if is_array(x) else None
    )


@rules.primitive
def contract_axes(
    b: Builder, x: Value, y: Value, x_axes: Value, y_axes: Value
) -> Value:
    """`np.tensordot`, for tuples of constants that count from the first axis."""
    left, right = ArrayValue(b, x), ArrayValue(b, y)
    labels = list(range(left.type.ndim + right.type.ndim))
    own, other = labels[: left.type.ndim], labels[left.type.ndim :]
    for first, second in zip(x_axes.items, y_axes.items, strict=True):
        _check_sizes(
            "dot", left.extent(first.constant), right.extent(second.constant), b
        )
        other[second.constant] = first.constant
    kept = [label for label, count in Counter(own + other).items() if count == 1]
    return contract([(left, own), (right, other)], kept)


def _read_labels(b: Builder, text: str, rank: int) -> list[Hashable]:
    """The axes of an ellipsis are numbered back from its end, and so line up."""
    before, dots, after = text.partition("...")
    extra = rank - len(before + after)
    if extra < 0 or (extra and not dots) or not f"{before}{after}x".isalpha():
        problem = f"einsum: '{text}' does not describe an array of {rank} dimensions"
        raise b.error(problem, kind=errors.TypingValueError)
    return [*before, *range(-extra, 0), *after]


def _read_subscripts(
    b: Builder, text: str, ranks: Sequence[int]
) -> tuple[list[list[Hashable]], list[Hashable]]:
    given, arrow, wanted = text.replace(" ", "").partition("->")
    if given.count(",") + 1 != len(ranks):
        problem = f"einsum: '{given}' does not describe {len(ranks)} operands"
        raise b.error(problem, kind=errors.TypingValueError)
    inputs = [
        _read_labels(b, *pair) for pair in zip(given.split(","), ranks, strict=True)
    ]
    counts = Counter(label for labels in inputs for label in labels)
    extra = sum(isinstance(label, int) for label in counts)
    if not arrow:
        once = (x for x in counts if isinstance(x, str) and counts[x] == 1)
        wanted = "..." + "".join(sorted(once))
    kept = _read_labels(b, wanted, len(wanted.replace("...", "")) + extra)
    if len(set(kept)) < len(kept) or not counts.keys() >= set(kept):
        problem = (
            f"einsum: each label in '{wanted}' must be an operand's, and occur once"
        )
        raise b.error(problem, kind=errors.TypingValueError)
    return inputs, kept


@rules.function(np.einsum)
def einsum(
    b: Builder, subscripts: Value, *operands: Value, optimize: Value | None = None
) -> Value:
    """`optimize` changes only the order of the sums, which is Kin's to choose."""
    if not isinstance(subscripts.constant, str):
        raise b.error("einsum needs a constant string of subscripts")
    arrays = [to_array(b, each) for each in operands]
    inputs, kept = _read_subscripts(
        b, subscripts.constant, [a.type.ndim for a in arrays]
    )
    if kept and len(arrays) == 1 and len(kept) == len(inputs[0]):
        return orders.permute(arrays[0], [inputs[0].index(x) for x in kept]).value

    sizes: dict[Hashable, str] = {}
    for array, labels in zip(arrays, inputs, strict=True):
        own: dict[Hashable, str] = {}
        for label, size in zip(labels, array.extents(), strict=True):
            if own.setdefault(label, size) != size:
                _check_sizes("einsum", own[label], size, b)
        for label, size in own.items():
            known = [sizes[label]] if label in sizes else []
            (sizes[label],) = structured.broadcast_shapes(b, [known, [size]])
    views = [
        structured.broadcast(array, [sizes[label] for label in labels])
        for array, labels in zip(arrays, inputs, strict=True)
    ]
    return contract(list(zip(views, inputs, strict=True)), kept)
