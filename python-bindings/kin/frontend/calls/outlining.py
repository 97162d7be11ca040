"""Loops that a module holds once, however many of its lines need them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from kin.frontend.calls import routines
from kin.frontend.calls.instances import FunctionBuilder, Instance
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.ir.values import NONE, Value

# A call costs as much as a short loop, but LLVM's time grows faster than the number of
# loops in a function.
_MOST_INLINED_CALLS = 12
_CALL = re.compile(r"func\.call (@[\w.]+)\([%\w, ]*\)")


class _Outlined(Instance):
    is_cold = False


def call_outlined(
    b: Builder,
    emit: Callable[..., Value | None],
    *args: Value,
    dispatches: bool = False,
    is_cold: bool = False,
) -> Value:
    """Calls a function whose body is `emit(builder, *args)`, for any of these types.

    It has the line of its first call, so its caller makes the checks. If it
    `dispatches`, it meets overloads as its caller does, and serves only that function.
    One that `is_cold` is never inlined.
    """
    assert isinstance(b, FunctionBuilder)
    infos = tuple(TypeInfo(value.type) for value in args)
    dispatch = b.dispatch if dispatches else None
    key = emit, infos, b.options, dispatch, is_cold
    instance = b.table.known.get(key)
    if not isinstance(instance, Instance):
        symbol = b.symbols.fresh(emit.__name__)
        instance = _Outlined(symbol, infos, b.location, b.options.recursive)
        instance.is_cold = is_cold
        body = FunctionBuilder(b.table, instance, b.options)
        body.dispatch = dispatch
        result = emit(body, *body.arguments) or NONE
        instance.returns = TypeInfo(result.type)
        instance.text = body.finish(f"func.func private {symbol}", result)
        b.table.known[key] = instance
    return routines.emit_call(b, instance, args)


def join_texts(instances: Sequence[Instance]) -> str:
    """Their text, in which each call of an outlined loop says whether to inline it."""
    text = "\n".join(each.text for each in instances)
    outlined = {x.symbol: x for x in instances if isinstance(x, _Outlined)}
    if not outlined:
        return text
    counts = Counter(call[1] for call in _CALL.finditer(text))

    def mark(call: re.Match[str]) -> str:
        if not (callee := outlined.get(call[1])):
            return call[0]
        stays = callee.is_cold or counts[call[1]] > _MOST_INLINED_CALLS
        return f"{call[0]} {{{'no_inline' if stays else 'always_inline'}}}"

    return _CALL.sub(mark, text)
