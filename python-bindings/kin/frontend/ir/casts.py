"""Conversions between types."""

import math
from dataclasses import replace

from kin import errors, types
from kin.frontend.ir.values import Value, make_list, make_tuple
from kin.frontend.ir.writer import ListSites, Writer
from kin.types import containers

_WRAPS = (
    "this arithmetic on {0} wraps around, as in NumPy and unlike Numba, before its "
    "result is widened to {1}; convert an operand first, as with int(x)"
)


def cast(w: Writer, value: Value, to: types.Type) -> Value:
    """Converts numbers as `astype` does, tuples by item, and arrays' layouts."""
    source = value.type
    if isinstance(source, types.Tuple) and isinstance(to, types.Tuple):
        if source.count == to.count:
            pairs = zip(value.items, to, strict=True)
            return make_tuple([cast(w, item, type) for item, type in pairs], to.classes)
    elif source == to:
        return replace(value, weak=False) if value.weak else value
    elif isinstance(source, types.Scalar) and isinstance(to, types.Scalar):
        if value.wrapped_at and (to.bitwidth > source.bitwidth or to in types.floats):
            w.warnings.setdefault(value.wrapped_at, _WRAPS.format(source, to))
        return replace(_cast_number(w, value, to), origin=value.origin, wrapped_at=None)
    elif isinstance(source, types.Array) and source.unify(to) == to:
        if source.ir == to.ir:
            return replace(value, type=to)
        name = w.op(f"memref.cast {value.ir} : {source.ir} to {to.ir}")
        return replace(value, type=to, parts=(name,))
    elif isinstance(source, types.Optional):
        return cast(w, unwrap(w, value), to)
    elif isinstance(source, types.List) and isinstance(to, types.List):
        if widen_list(w.lists, source, to.dtype):
            return make_list(to, value.ir)
    elif isinstance(to, types.Choice) and containers.list_options(source):
        if set(containers.list_options(source)) <= set(to.options):
            return _to_choice(w, value, to)
    elif isinstance(to, types.CPointer):
        is_alike = isinstance(source, types.CPointer) and None in (
            source.dtype,
            to.dtype,
        )
        if is_alike or source in (types.int64, types.uint64):
            return Value(to, value.parts)
    raise w.error(f"cannot convert {source} to {to}")


def unwrap(w: Writer, value: Value) -> Value:
    """What an optional value holds, or any other value as it is."""
    if not isinstance(value.type, types.Optional):
        return value
    is_present, held = value.items
    w.require(is_present.ir, TypeError, f"expected {held.type}, but this is None")
    return held


def widen_list(lists: ListSites, type: types.List, item: types.Type) -> bool:
    """Has the function's next emission make a list that can hold `item`, if it can.

    The present one will be dropped, so its code need not be right.
    """
    known = lists.items
    if not type.sites or not type.sites <= known.keys():
        return False
    wider = {site: containers.unify(known[site], item) for site in type.sites}
    changes = {s: x for s, x in wider.items() if x is not None and x != known[s]}
    known.update(changes)
    lists.have_changed |= bool(changes)
    return lists.have_changed and None not in wider.values()


def _to_choice(w: Writer, value: Value, to: types.Choice) -> Value:
    options = containers.list_options(value.type)
    if len(options) > 1 and options == to.options[: len(options)]:
        return Value(to, value.parts)
    found, *rest = (w.literal(to.options.index(x), types.int64).ir for x in options)
    with w.taking_literally():
        for number, other in enumerate(rest, start=1):
            own = w.literal(number, types.int64).ir
            is_this = w.op(f"arith.cmpi eq, {value.ir}, {own} : i64")
            found = w.op(f"arith.select {is_this}, {other}, {found} : i64")
    return Value(to, (found,))


def to_int64(w: Writer, value: Value) -> Value:
    """Converts an integer. A uint64 that does not fit raises `OverflowError`."""
    value = unwrap(w, value)
    if value.type is not types.uint64:
        return cast(w, value, types.int64)
    bits = cast(w, replace(value, weak=False), types.int64)
    if bits.constant is None or bits.constant < 0:
        with w.taking_literally():
            zero = w.literal(0, types.int64).ir
            fits = w.op(f"arith.cmpi sge, {bits.ir}, {zero} : i64")
        w.require(fits, OverflowError, "this integer does not fit in int64")
    return bits


def _cast_number(w: Writer, value: Value, to: types.Scalar) -> Value:
    source, known = value.type, value.constant
    if isinstance(to, types.Boolean):
        return truth(w, value)
    if isinstance(source, types.Complex) and not isinstance(to, types.Complex):
        raise w.error(f"cannot convert {source} to {to}", "use .real, .imag or abs()")
    if isinstance(to, types.Integer) and known is not None:
        if not value.fits(to):
            problem = f"the integer {known} is out of bounds for {to}"
            raise w.error(problem, kind=errors.TypingOverflowError)
        known = known if math.isfinite(known) else None
    if known is not None:
        return w.literal(known, to)
    if isinstance(to, types.Complex):
        return _to_complex(w, value, to)
    if isinstance(source, types.Float):
        return _from_float(w, value, source, to)
    assert isinstance(source, types.Scalar)
    return _from_integer(w, value, source, to)


def _convert(w: Writer, op: str, value: Value, to: types.Scalar) -> Value:
    return w.value(to, f"arith.{op} {value.ir} : {value.type.ir} to {to.ir}")


def _to_complex(w: Writer, value: Value, to: types.Complex) -> Value:
    source, part = value.type, to.underlying_float
    parts = [value, w.literal(0, part)]
    if isinstance(source, types.Complex):
        parts = [
            w.value(source.underlying_float, f"complex.{op} {value.ir} : {source.ir}")
            for op in ("re", "im")
        ]
    real, imag = (cast(w, each, part).ir for each in parts)
    return w.value(to, f"complex.create {real}, {imag} : {to.ir}")


def _from_float(
    w: Writer, value: Value, source: types.Float, to: types.Scalar
) -> Value:
    if isinstance(to, types.Float):
        op = "extf" if to.bitwidth > source.bitwidth else "truncf"
        return _convert(w, op, value, to)
    # Through a wide signed integer, so that what is out of range wraps around.
    is_wide = to.bitwidth == 64 or to is types.uint32
    wide = types.int64 if is_wide else types.int32

    def if_below(x: str, limit: int, then: Value, otherwise: Value) -> Value:
        bound = w.literal(float(limit), source).ir
        fits = w.op(f"arith.cmpf olt, {x}, {bound} : {source.ir}")
        return w.value(
            wide, f"arith.select {fits}, {then.ir}, {otherwise.ir} : {wide.ir}"
        )

    # The ops give poison for what does not fit, and a branch on that could crash.
    size = w.op(f"math.absf {value.ir} : {source.ir}")
    other = w.literal(wide.minval, wide)
    if to is types.uint64:
        upper = _convert(w, "fptoui", Value(source, (size,)), wide)
        other = if_below(size, 1 << 64, upper, other)
    signed = _convert(w, "fptosi", value, wide)
    return cast(w, if_below(size, -wide.minval, signed, other), to)


def _from_integer(
    w: Writer, value: Value, source: types.Scalar, to: types.Scalar
) -> Value:
    signed = source in types.signed_domain
    if isinstance(to, types.Float):
        return _convert(w, "sitofp" if signed else "uitofp", value, to)
    if source.ir == to.ir:
        return Value(to, value.parts)
    if to.bitwidth < source.bitwidth:
        return _convert(w, "trunci", value, to)
    return _convert(w, "extsi" if signed else "extui", value, to)


def truth(w: Writer, value: Value) -> Value:
    """`bool(value)`."""
    type = value.type
    if isinstance(type, types.Tuple):
        return w.boolean(type.count)
    if value.constant is not None or type == types.none:
        return w.boolean(value.constant)
    if isinstance(type, types.Boolean):
        return value
    if not isinstance(type, types.Number):
        raise w.error(f"{type} is neither true nor false", "test a number instead")
    compare = {"f": "arith.cmpf une,", "c": "complex.neq"}.get(
        type.numpy.kind, "arith.cmpi ne,"
    )
    zero = w.literal(0, type).ir
    return w.value(types.boolean, f"{compare} {value.ir}, {zero} : {type.ir}")
