"""The functions of `math` and NumPy on integers.

NumPy's keep the type of their operands, and wrap. Those of `math` take any mix of
integer types, and give the exact result or raise OverflowError.
"""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value
from kin.rules.scalars.num import Num
from kin.rules.scalars.promotion import Callee, count_operands, fold_constants, numeric

_Implementation = Callable[..., Num]
_INTEGRAL = types.integers | {types.boolean}
#: Any product of more steps than this has overflowed before their end.
_MAX_STEPS = 64


def greatest_common_divisor(x: Num, y: Num) -> Num:
    b, p, q = x.b, x.magnitude(), y.magnitude()
    ir, pair, rest = p.type.ir, b.fresh(), b.fresh()
    # Euclid's algorithm, until the second of the pair is zero.
    b.emit_raw(
        f"{pair}:2 = scf.while ({pair}_p = {p.ir}, {pair}_q = {q.ir})"
        f" : ({ir}, {ir}) -> ({ir}, {ir}) {{"
    )
    goes_on = Num(b, Value(p.type, (f"{pair}_q",))).differs(0)
    b.emit(f"scf.condition({goes_on.ir}) {pair}_p, {pair}_q : {ir}, {ir}")
    b.emit_raw(f"}} do {{ ^step({rest}_p: {ir}, {rest}_q: {ir}):")
    left = b.op(f"arith.remui {rest}_p, {rest}_q : {ir}")
    b.emit_yield([f"{rest}_q", left], [ir, ir])
    b.emit_raw("}")
    return Num(b, Value(x.type, (f"{pair}#0",)))


def _cofactor(x: Num, y: Num) -> Num:
    """What the size of `y` is multiplied by to reach their least common multiple."""
    divisor = greatest_common_divisor(x, y).magnitude()
    return x.magnitude().apply("arith.divui", divisor.maximum(1))


numeric(np.gcd, kinds="iu")(greatest_common_divisor)


@numeric(np.lcm, kinds="iu")
def least_common_multiple(x: Num, y: Num) -> Num:
    return (_cofactor(x, y) * y.magnitude()).reinterpret(x.type)


@numeric(np.bitwise_count, kinds="iu")
def count_bits(x: Num) -> Num:
    return abs(x).math("ctpop").to(types.uint8)


def _exact(callee: Callee) -> Callable[[_Implementation], _Implementation]:
    """Makes a function of integers, each of its own type, the meaning of `callee`."""

    def register(implementation: _Implementation) -> _Implementation:
        least, most = count_operands(implementation)

        @rules.function(callee)
        def rule(b: Builder, *values: Value) -> Value | None:
            can_fold = all(v.weak for v in values)
            if can_fold and (folded := fold_constants(b, callee, *values)):
                return folded
            are_integers = all(v.type in _INTEGRAL for v in values)
            if not (are_integers and least <= len(values) <= most):
                return None
            numbers = (Num(b, replace(each, weak=False)) for each in values)
            counted = (x.to(types.uint8) if x.kind == "b" else x for x in numbers)
            return implementation(*counted).value

        return implementation

    return register


def _largest(x: Num) -> int:
    """The largest size that `x` may have."""
    assert isinstance(x.type, types.Integer)
    known = x.value.constant
    return max(x.type.maxval, -x.type.minval) if known is None else abs(known)


def _sizes(xs: Sequence[Num], most: int) -> list[Num]:
    """In the narrowest type that holds `most`, which divides fastest."""
    type = types.from_dtype(np.min_scalar_type(min(most, types.uint64.maxval)))
    return [x.magnitude().to(type) for x in xs]


def _result_type(xs: Sequence[Num], most: float) -> types.Integer:
    """An int64, unless an operand and the result may both be beyond that."""
    is_large = any(x.kind == "u" and _largest(x) > types.int64.maxval for x in xs)
    return types.uint64 if is_large and most > types.int64.maxval else types.int64


def _require_fit(fits: Num, name: str, type: types.Integer) -> None:
    fits.b.require(fits.ir, OverflowError, f"{name}() does not fit in {type}")


def _can_multiply(x: Num, y: Num, type: types.Integer) -> Num:
    """Whether the product of two uint64 fits in `type`."""
    return x <= x.like(type.maxval).apply("arith.divui", y.maximum(1))


def _require_not_negative(x: Num, message: str) -> None:
    if not x.is_nonnegative:
        x.b.require((x >= 0).ir, ValueError, message)


@_exact(math.gcd)
def divisor_of_all(x: Num, *others: Num) -> Num:
    xs = x, *others
    most = max(map(_largest, xs))
    divisor = functools.reduce(greatest_common_divisor, _sizes(xs, most))
    most = min([most, *(_largest(each) for each in xs if each.value.constant)])
    type = _result_type(xs, most)
    if most > type.maxval:
        _require_fit(divisor <= type.maxval, "gcd", type)
    return divisor.to(type)


@_exact(math.lcm)
def multiple_of_all(x: Num, *others: Num) -> Num:
    xs = x, *others
    most = math.prod(max(_largest(each), 1) for each in xs)
    type = _result_type(xs, most)
    sizes = _sizes(xs, most)
    if most <= type.maxval:
        return functools.reduce(least_common_multiple, sizes).to(type)
    multiple, fits = sizes[0], sizes[0] <= type.maxval
    for size in sizes[1:]:
        cofactor = _cofactor(multiple, size)
        multiple, fits = cofactor * size, fits & _can_multiply(cofactor, size, type)
    # A zero undoes an overflow.
    for size in sizes:
        fits |= size.equals(0)
    _require_fit(fits, "lcm", type)
    return multiple.to(type)


@_exact(math.isqrt)
def integer_root(x: Num) -> Num:
    _require_not_negative(x, "isqrt() argument must be nonnegative")
    wide = x.to(types.uint64)
    root = wide.like(0)
    for bit in reversed(range(x.type.bitwidth // 2)):
        larger = root | 1 << bit
        root = root.unless(larger * larger <= wide, larger)
    return root.to(types.int64)


def _counts(name: str, *xs: Num) -> list[Num]:
    for x in xs:
        _require_not_negative(x, f"{name}() of a negative number")
    return [x.to(types.uint64) for x in xs]


def _multiply_up(
    name: str,
    type: types.Integer,
    count: Num,
    factors: Callable[[Num, Num], tuple[Num, Num]],
) -> Num:
    """From 1, each of `count` steps multiplies the two `factors(product, step)`."""
    b = count.b

    def step(position: str, product: Value) -> Value:
        x, y = factors(Num(b, product), Num(b, b.from_index(position)).to(types.uint64))
        _require_fit(_can_multiply(x, y, type), name, type)
        return (x * y).value

    steps = b.to_index(count.minimum(_MAX_STEPS).to(types.int64).value)
    return Num(b, b.accumulate(b.index(0), steps, count.like(1).value, step)).to(type)


@_exact(math.factorial)
def factorial(n: Num) -> Num:
    (count,) = _counts("factorial", n)
    return _multiply_up("factorial", types.int64, count, lambda p, i: (p, i + 1))


@_exact(math.perm)
def permutations(total: Num, chosen: Num | None = None) -> Num:
    if chosen is None:
        return factorial(total)
    n, k = _counts("perm", total, chosen)
    type, count = _result_type([total], math.inf), k.unless(k > n, 0)
    return _multiply_up("perm", type, count, lambda p, i: (p, n - i)).unless(k > n, 0)


@_exact(math.comb)
def combinations(total: Num, chosen: Num) -> Num:
    n, k = _counts("comb", total, chosen)

    def factors(product: Num, i: Num) -> tuple[Num, Num]:
        """Dividing first keeps each step within the result."""
        common = greatest_common_divisor(product, i + 1)
        rest = (i + 1).apply("arith.divui", common)
        return product.apply("arith.divui", common), (n - i).apply("arith.divui", rest)

    type, count = _result_type([total], math.inf), k.minimum(n - k).unless(k > n, 0)
    return _multiply_up("comb", type, count, factors).unless(k > n, 0)
