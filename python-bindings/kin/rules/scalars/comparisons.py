"""Comparisons, and the functions that choose by one."""

import cmath
import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.type_info import join_values
from kin.frontend.ir.values import (
    Value,
    are_numbers,
    are_tuples,
    find_origin,
    promote,
    with_origin,
)
from kin.rules.scalars.num import Num
from kin.rules.scalars.promotion import (
    Callee,
    convert,
    fold_constants,
    numeric,
    to_double,
)
from kin.rules.scalars.python_numbers import reconcile

_RELATIONS = {
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}


def _compare_mixed_signs(relation: str, x: Num, y: Num) -> Num:
    """Exactly, though no integer type holds both."""
    signed = x if x.kind == "i" else y
    if_negative = getattr(operator, relation)(*((-1, 0) if signed is x else (0, -1)))
    as_unsigned = x.to(types.uint64).compare(relation, y.to(types.uint64))
    return as_unsigned.unless(signed < 0, if_negative)


def _compare(relation: str, b: Builder, x: Value, y: Value) -> Value | None:
    python: Callee = getattr(operator, relation)
    if isinstance(x.type, types.Constant) and isinstance(y.type, types.Constant):
        return fold_constants(b, python, x, y)
    if not are_numbers(x, y):
        return None
    common = promote(x, y)
    if isinstance(common, types.Complex) and relation not in ("eq", "ne"):
        raise b.error("complex numbers have no order", hint="compare abs() or .real")
    if folded := fold_constants(b, python, x, y):
        return folded
    if not (x.fits(common) and y.fits(common)):
        # Every value of the type compares with such a literal as zero does.
        known = python(*(0 if each.fits(common) else each.constant for each in (x, y)))
        return b.boolean(known)
    if isinstance(common, types.Float) and all(
        isinstance(each.type, types.Integer) for each in (x, y)
    ):
        return _compare_mixed_signs(relation, Num(b, x), Num(b, y)).value
    return convert(b, x, common).compare(relation, convert(b, y, common)).value


def _order_complex(relation: str, x: Num, y: Num) -> Num:
    """NumPy's ufuncs go by the real parts, and then by the imaginary ones."""
    are_ordered = ~(x.imag.is_nan() | y.imag.is_nan())
    by_real = x.real.compare(relation[0] + "t", y.real) & are_ordered
    return by_real | (x.real.equals(y.real) & x.imag.compare(relation, y.imag))


def _register_complex(
    relation: str, extreme: np.ufunc | None, lenient: np.ufunc | None
) -> None:
    @numeric(_RELATIONS[relation], kinds="c")
    def order(x: Num, y: Num) -> Num:
        return _order_complex(relation, x, y)

    if extreme and lenient:
        numeric(extreme, kinds="c")(lambda x, y: y.unless(x.is_nan() | order(x, y), x))
        numeric(lenient, kinds="c")(lambda x, y: y.unless(y.is_nan() | order(x, y), x))


_register_complex("lt", None, None)
_register_complex("gt", None, None)
_register_complex("le", np.minimum, np.fmin)
_register_complex("ge", np.maximum, np.fmax)
for _relation, _ufunc in _RELATIONS.items():
    rules.function(getattr(operator, _relation), _ufunc)(partial(_compare, _relation))


def _clamp_signs(b: Builder, python: Callee, values: Sequence[Value]) -> list[Value]:
    """Among uint64 and signed integers, `min` fits an int64 and `max` a uint64."""
    type = types.int64 if python is min else types.uint64
    found = []
    for value in values:
        x = Num(b, value)
        if python is min and x.type is types.uint64:
            x = x.minimum(types.int64.maxval)
        elif python is max and x.kind == "i":
            x = x.maximum(0)
        found.append(replace(x.to(type).value, origin=value.origin))
    return found


def _choose(python: Callee, b: Builder, *values: Value) -> Value | None:
    """As in Python, the first wins unless a later one is strictly better."""
    if len(values) == 1:
        values = values[0].items if are_tuples(*values) else ()
    if not values or not are_numbers(*values):
        return None
    if isinstance(promote(*values), types.Complex):
        return None
    if len(values) > 1 and all(value.weak for value in values):
        return fold_constants(b, python, *values)
    kinds = {value.type for value in values}
    if kinds & types.floats:
        common = promote(*values)
        given, values = values, tuple(b.cast(value, common) for value in values)
        values = tuple(with_origin(x, find_origin(x, x.origin, given)) for x in values)
    elif types.uint64 in kinds and any(
        each.type in types.signed_domain and each.origin != origins.LITERAL
        for each in values
    ):
        values = tuple(_clamp_signs(b, python, values))
    info = join_values(values)
    assert info is not None
    numbers = [Num(b, info.convert(b, value)) for value in values]
    relation = "lt" if python is min else "gt"
    best = reduce(lambda x, y: x.unless(y.compare(relation, x), y), numbers)
    return replace(best.value, origin=info.origin, wrapped_at=info.wrapped_at)


for _extreme in (min, max):
    rules.function(_extreme)(partial(_choose, _extreme))
numeric(np.minimum, kinds="biuf")(Num.minimum)
numeric(np.maximum, kinds="biuf")(Num.maximum)
numeric(np.clip, kinds="biuf")(lambda x, low, high: x.maximum(low).minimum(high))


@numeric(np.fmin, kinds="biuf")
def minimum_of_numbers(x: Num, y: Num) -> Num:
    return x.apply("arith.minnumf", y) if x.kind == "f" else x.minimum(y)


@numeric(np.fmax, kinds="biuf")
def maximum_of_numbers(x: Num, y: Num) -> Num:
    return x.apply("arith.maxnumf", y) if x.kind == "f" else x.maximum(y)


@rules.function(np.where)
def where(b: Builder, condition: Value, x: Value, y: Value) -> Value | None:
    if not are_numbers(condition, x, y):
        return None
    x, y = reconcile(b, np.where, (x, y))
    common = promote(x, y)
    chosen = Num(b, b.truth(condition))
    return convert(b, y, common).unless(chosen, convert(b, x, common)).value


def _are_close(
    b: Builder, given: list[Value], bound: Callable[[Num, Num, Num, Num], Num]
) -> Value | None:
    """`given` has two numbers, and then the relative and the absolute tolerance."""
    if not are_numbers(*given):
        return None
    p, q = (convert(b, each, to_double(None, promote(*given))) for each in given[:2])
    gap = abs(p - q)
    relative, absolute = (convert(b, each, gap.type) for each in given[2:])
    is_near = gap <= bound(abs(p), abs(q), relative, absolute)
    return (p.equals(q) | (is_near & ~(p.is_infinite() | q.is_infinite()))).value


@rules.function(math.isclose, cmath.isclose)
def is_close(
    b: Builder,
    x: Value,
    y: Value,
    *,
    rel_tol: Value | None = None,
    abs_tol: Value | None = None,
) -> Value | None:
    given = [x, y, rel_tol or b.freeze(1e-9), abs_tol or b.freeze(0.0)]
    return _are_close(b, given, lambda p, q, r, a: (p.maximum(q) * r).maximum(a))


@rules.function(np.isclose)
def is_close_to(
    b: Builder, x: Value, y: Value, rtol: Value | None = None, atol: Value | None = None
) -> Value | None:
    given = [x, y, rtol or b.freeze(1e-5), atol or b.freeze(1e-8)]
    return _are_close(b, given, lambda p, q, r, a: a + r * q)
