"""`print`. Compiled code writes a record of the arguments, and Python prints that."""

import zlib
from collections.abc import Mapping, Sequence
from functools import partial

from kin import _kin, types
from kin.frontend.definitions import rules
from kin.frontend.ir import forms
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import NONE, Value, make_tuple
from kin.rules.library.native import call_c, need_host
from kin.types.containers import strip_optional

FAILURE = "cannot print"
_formats: dict[int, object] = {}


def add_format(b: Builder, args: Sequence[Value], options: Mapping[str, Value]) -> int:
    """The key of such a call, which is above 0, and the same in each process."""
    for name, value in options.items():
        if name not in ("sep", "end", "flush") or value.constant is None:
            raise b.unsupported(
                f"this '{name}' of print", "sep, end and flush may be constants"
            )
    settings = {name: value.constant for name, value in options.items()}
    try:
        form = forms.describe(make_tuple(args).type)
    except TypeError as problem:
        raise b.error(f"cannot print this: {problem}") from None
    # These have fewer digits than Python's own numbers show.
    narrow = (types.float16, types.float32, types.complex64)
    casts = [x if x in narrow else None for x in (strip_optional(x.type) for x in args)]

    def write(*values: object) -> None:
        pairs = zip(casts, values, strict=True)
        print(
            *(cast(x) if cast and x is not None else x for cast, x in pairs), **settings
        )

    key = 1 + zlib.crc32(ascii((form, settings)).encode())
    while _formats.setdefault(key, (form, settings)) != (form, settings):
        key += 1
    plain = partial(print, **settings) if settings else print
    _kin.add_format(key, form, write if any(casts) else plain)
    return key


@rules.function(print)
def _print(b: Builder, *args: Value, **options: Value) -> Value | None:
    if b.options.kernel:
        return None
    need_host(b, "print")
    key = b.literal(add_format(b, args, options), types.int64)
    record = forms.write_record(b, make_tuple(args), is_owned=False)
    printed = call_c(b, "kinPythonPrint", types.boolean, key, record)
    b.require(printed.ir, OSError, FAILURE)
    return NONE
