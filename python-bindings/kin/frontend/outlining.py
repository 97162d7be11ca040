"""Loops that a module holds once, however many of its lines need them."""

from collections.abc import Callable, Sequence

from kin.frontend import linkage
from kin.frontend.builder import Builder
from kin.frontend.instances import Body, Instance
from kin.frontend.slots import Slot
from kin.frontend.values import NONE, Value

# LLVM's time grows faster than the number of loops in a function.
_MOST_INLINED_CALLS = 32


class _Outlined(Instance):
    pass


def call_outlined(
    b: Builder,
    emit: Callable[..., Value | None],
    *args: Value,
    dispatches: bool = False,
) -> Value:
    """Calls a function whose body is `emit(builder, *args)`, for any of these types.

    It has the line of its first call, so its caller makes the checks. If it
    `dispatches`, it meets overloads as its caller does, and serves only that function.
    """
    assert isinstance(b, Body)
    slots = tuple(Slot(value.type) for value in args)
    dispatch = b.dispatch if dispatches else None
    key = emit, slots, b.options, dispatch
    instance = b.table.known.get(key)
    if not isinstance(instance, Instance):
        symbol = b.symbols.fresh(emit.__name__)
        instance = _Outlined(symbol, slots, b.place, b.options.recursive)
        body = Body(b.table, instance, b.options)
        body.dispatch = dispatch
        result = emit(body, *body.arguments) or NONE
        instance.slot = Slot(result.type)
        instance.text = body.finish(f"func.func private {symbol}", result)
        b.table.known[key] = instance
    return linkage.emit_call(b, instance, args)


def list_texts(instances: Sequence[Instance]) -> list[str]:
    """The text of each. One that was outlined stays so, if it has many calls."""

    def get_text(instance: Instance) -> str:
        if isinstance(instance, _Outlined):
            call = f"func.call {instance.symbol}("
            if sum(each.text.count(call) for each in instances) > _MOST_INLINED_CALLS:
                return instance.text.replace(" {\n", " attributes {no_inline} {\n", 1)
        return instance.text

    return list(map(get_text, instances))
