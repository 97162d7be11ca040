"""Emits linalg ops, each of which fills a new array.

    a + b       %n = kin.broadcast_shapes [%size_a], [%size_b]
                %sum, %block = kin.allocate(%n)
                linalg.generic ins(a and b, broadcast to %n) outs(%sum) { arith.addf }

That is NumPy's own order of events. The compiler fuses the ops and drops their arrays.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from kin import types
from kin.frontend.ir import memory
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value
from kin.frontend.ir.writer import Region, declare_values
from kin.rules.arrays import orders
from kin.rules.arrays.arrays import ArrayValue


class Operand(NamedTuple):
    array: ArrayValue
    #: For each axis, the loop that steps through it, or None for the index 0.
    loops: Sequence[int | None]


class Body(NamedTuple):
    """The ops for one element, and the elements that they take and give."""

    region: Region
    elements: list[Value]
    result: Value


def broadcast_shapes(b: Builder, shapes: Iterable[Sequence[str]]) -> list[str]:
    def combine(left: Sequence[str], right: Sequence[str]) -> Sequence[str]:
        if not (left and right):
            return left or right
        rank = max(len(left), len(right))
        sizes = f"[{', '.join(left)}], [{', '.join(right)}]"
        return b.ops(
            rank, f"kin.broadcast_shapes {sizes} : {', '.join(['index'] * rank)}"
        )

    none: Sequence[str] = ()
    return list(reduce(combine, shapes, none))


def broadcast(
    array: ArrayValue, sizes: Sequence[str], axes: Sequence[int] | None = None
) -> ArrayValue:
    """A view of `sizes`, in which the array's axes are `axes`, or else the last."""
    rank, type = len(sizes), array.type
    axes = range(rank - type.ndim, rank) if axes is None else axes
    result = type.copy(ndim=rank, layout="A")
    if not rank:
        return array
    text = f"kin.broadcast {array.value.ir} dims {list(axes)} to [{', '.join(sizes)}]"
    view = array.view(array.b.op(f"{text} : {type.ir} to {result.ir}"), result)
    added = [axis for axis in range(rank) if axis not in axes]
    return view.with_axes(added + [axes[axis] for axis in array.order], ())


def write_body(
    b: Builder, dtypes: Iterable[types.Scalar], emit: Callable[..., Value]
) -> Body:
    """`emit` gets an element of each of `dtypes`."""
    elements = [Value(dtype, (b.fresh(),)) for dtype in dtypes]
    # Dividing a whole array by zero never raises.
    with b.inside(Region()) as region, b.using(error_model="numpy"):
        result = emit(*elements)
        memory.release(b)
    if not isinstance(result.type, types.Scalar):
        raise b.error(f"an element of an array cannot be {result.type}")
    return Body(region, elements, result)


def get_position(b: Builder, loop: int) -> str:
    """In a body, the counter of one of its loops."""
    return b.op(f"linalg.index {loop} : index")


def get_marks(b: Builder) -> str:
    return "kin.checked" + ", kin.serial" * b.options.serial


def list_operands(arrays: Sequence[ArrayValue]) -> str:
    names, ir_types = [a.value.ir for a in arrays], [a.type.ir for a in arrays]
    return f"({', '.join(names)} : {', '.join(ir_types)})"


def emit_generic(inputs: Sequence[Operand], output: Operand, body: Body) -> None:
    """Loops that do not step through `output` reduce. The body may take its element."""
    b, operands = output.array.b, [*inputs, output]
    loops = {loop for each in operands for loop in each.loops if loop is not None}
    domain = ", ".join(f"d{loop}" for loop in sorted(loops))
    maps = (
        ", ".join("0" if loop is None else f"d{loop}" for loop in each.loops)
        for each in operands
    )
    kinds = (
        '"parallel"' if x in output.loops else '"reduction"' for x in sorted(loops)
    )
    header = (
        "linalg.generic {indexing_maps = ["
        + ", ".join(f"affine_map<({domain}) -> ({indices})>" for indices in maps)
        + f"], iterator_types = [{', '.join(kinds)}], {get_marks(b)}}}"
    )
    if inputs:
        header += f" ins{list_operands([each.array for each in inputs])}"

    names = [element.ir for element in body.elements]
    names += [b.fresh() for _ in operands[len(names) :]]
    arguments = declare_values(names, [each.array.type.dtype.ir for each in operands])
    body.region.lines.insert(0, f"^element({arguments}):")
    with b.inside(body.region):
        b.emit(f"linalg.yield {body.result.ir} : {body.result.type.ir}")
    b.nest(0, f"{header} outs{list_operands([output.array])}", body.region)


def fill(array: ArrayValue, value: Value) -> None:
    b, number = array.b, array.b.cast(value, array.type.dtype)
    operands = f"ins({number.ir} : {number.type.ir}) outs{list_operands([array])}"
    b.emit(f"linalg.fill {{{get_marks(b)}}} {operands}")


def compute(
    arrays: Sequence[ArrayValue], emit: Callable[..., Value], order: Sequence[int] = ()
) -> Value:
    """A new array of what `emit` gives for the broadcast elements of `arrays`."""
    b = arrays[0].b
    shapes = [array.extents() for array in arrays]
    sizes = broadcast_shapes(b, shapes)
    rank, inputs = len(sizes), []
    units = set(range(rank))
    for array in arrays:
        first = rank - array.type.ndim
        units -= {
            first + x for x in range(array.type.ndim) if x not in array.value.units
        }
        view = broadcast(array, sizes[first:]) if len(arrays) > 1 else array
        inputs.append(Operand(view, range(first, rank)))

    body = write_body(b, [array.type.dtype for array in arrays], emit)
    assert isinstance(body.result.type, types.Scalar)
    order = order or orders.choose_order(arrays, rank)
    result = orders.allocate(b, body.result.type, sizes, order, units)
    emit_generic(inputs, Operand(result, range(rank)), body)
    return result.value
