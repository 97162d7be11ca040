"""Loops that a module holds once, however many of its lines need them."""

from collections.abc import Callable

from kin.frontend import linkage
from kin.frontend.builder import Builder
from kin.frontend.instances import Body, Instance
from kin.frontend.slots import Slot
from kin.frontend.values import NONE, Value


def call_outlined(b: Builder, emit: Callable[..., Value | None], *args: Value) -> Value:
    """Calls a function whose body is `emit(builder, *args)`, for any of these types.

    It has the line of its first call, so its caller makes the checks.
    """
    assert isinstance(b, Body)
    slots = tuple(Slot(value.type) for value in args)
    key = emit, slots, b.options
    instance = b.table.known.get(key)
    if not isinstance(instance, Instance):
        symbol = b.symbols.fresh(emit.__name__)
        instance = Instance(symbol, slots, b.place, b.options.recursive)
        body = Body(b.table, instance, b.options)
        result = emit(body, *body.arguments) or NONE
        instance.slot = Slot(result.type)
        instance.text = body.finish(f"func.func private {symbol}", result)
        b.table.known[key] = instance
    return linkage.emit_call(b, instance, args)
