"""The entries that run one loop of a ufunc over arrays.

NumPy's inner loop, in `UfuncLoop.cpp`, says with a mode how its operands may be run:

    func.func @__ufunc(%mode, %a, %b, %out) {
      scf.index_switch %mode
      case LOOP_MAP { kin.map @py.f ins(%a, %b) outs(%out) }
      case LOOP_REDUCE { %out[0] = kin.reduce @py.f ins(%b) init(%a[0]) }
      default { kin.dispatch @__ufunc_ordered(%a, %b, %out) }
    }

Where Kin itself drives the call, as on a device, the entry has only the map.
"""

from collections.abc import Sequence

from kin import _kin, types
from kin.compilation.compiled import Unit
from kin.compilation.entry import INDEX, EntryBuilder
from kin.frontend.calls import routines
from kin.frontend.calls.instances import Instance
from kin.frontend.ir.values import NONE, Value, as_items
from kin.frontend.ir.writer import Region, Writer, list_operands
from kin.frontend.program import Program
from kin.mlir import hardware
from kin.ufuncs.promotion import Loop

_ENTRY = "@__ufunc"


def _format_operands(values: Sequence[Value]) -> str:
    return list_operands([x.ir for x in values], [x.type.ir for x in values])


def emit_map(w: Writer, element: Instance, operands: Sequence[Value], on: str) -> None:
    """The operands are the inputs and then the outputs."""
    count = len(element.parameters)
    inputs, outputs = map(_format_operands, (operands[:count], operands[count:]))
    w.emit(f"kin.map {element.symbol} ins({inputs}) outs({outputs}) on {on}")


def _add_entry(b: EntryBuilder, name: str, result: Value = NONE) -> Unit:
    node = b.options.hardware
    return b.add_entry(
        f"'{name}'", node if "cpu" in hardware.lookup(node).path else "native", result
    )


def build_map(
    program: Program, name: str, element: Instance, operands: Sequence[types.Type]
) -> Unit:
    """An entry that only maps. Its operands are arrays of any rank, or scalars."""
    b = EntryBuilder(program, _ENTRY, operands, element.location)
    emit_map(b, element, b.arguments, b.options.hardware)
    return _add_entry(b, name)


def build_element(program: Program, name: str, element: Instance) -> Unit:
    """What NumPy's shortest runs call, once there have been many."""
    inputs = [each.type for each in element.parameters]
    b = EntryBuilder(program, _ENTRY, inputs, element.location)
    node = b.options.hardware
    return _add_entry(
        b, name, routines.emit_call(b, element, b.arguments, "kin.dispatch", node)
    )


def _format_access(w: Writer, array: Value, position: str) -> str:
    """NumPy's loop has one axis, which is the last."""
    indices = ", ".join([w.index(0)] * (_kin.LOOP_RANK - 1) + [position])
    return f"{array.ir}[{indices}] : {array.type.ir}"


def _add_ordered_loop(
    program: Program, element: Instance, arrays: Sequence[types.Array]
) -> Instance:
    b = EntryBuilder(program, f"{_ENTRY}_ordered", arrays, element.location)
    first, last = b.arguments[0], b.index(_kin.LOOP_RANK - 1)
    size = b.op(f"memref.dim {first.ir}, {last} : {first.type.ir}")
    with b.loop(b.index(0), size) as position:
        accesses = (_format_access(b, array, position) for array in b.arguments)
        args = [
            b.value(x.type, f"memref.load {next(accesses)}") for x in element.parameters
        ]
        for result in as_items(routines.emit_call(b, element, args)):
            b.emit(f"memref.store {result.ir}, {next(accesses)}")
    return b.add_function("func.func private")


def build_inner_loop(
    program: Program, name: str, element: Instance, loop: Loop, combiner: str | None
) -> Unit:
    """`combiner` is the callee of the `kin.reduce`, if the loop may have one."""
    arrays = [types.Array(each, _kin.LOOP_RANK) for each in loop.operands]
    ordered = _add_ordered_loop(program, element, arrays)
    b = EntryBuilder(program, _ENTRY, [INDEX, *arrays], element.location)
    (mode, *operands), node = b.arguments, b.options.hardware
    with b.inside(Region()) as case:
        emit_map(b, element, operands, node)
        b.emit("scf.yield")
    cases: list[str | Region] = [f"case {_kin.LOOP_MAP}", case]
    if combiner:
        with b.inside(Region()) as case:
            start, end = (_format_access(b, x, b.index(0)) for x in operands[::2])
            init = b.value(loop.inputs[0], f"memref.load {start}")
            total = b.op(
                f"kin.reduce {combiner} ins({_format_operands(operands[1:2])}) "
                f"init({_format_operands([init])}) on {node}"
            )
            b.emit(f"memref.store {total}, {end}")
            b.emit("scf.yield")
        cases += [f"case {_kin.LOOP_REDUCE}", case]
    with b.inside(Region()) as default:
        routines.emit_call(b, ordered, operands, "kin.dispatch", node)
    b.nest(0, f"scf.index_switch {mode.ir}", *cases, "default", default)
    return _add_entry(b, name)
