"""The functions of `math` and NumPy on integers."""

import functools
import math
from collections.abc import Callable

import numpy as np

from kin import types
from kin.frontend.values import Value
from kin.library.num import Num
from kin.library.promotion import numeric


def _magnitude(x: Num) -> Num:
    return abs(x).reinterpret(types.from_dtype(f"uint{x.type.bitwidth}"))


def greatest_common_divisor(x: Num, y: Num) -> Num:
    b, p, q = x.b, _magnitude(x), _magnitude(y)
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
    b.emit(f"scf.yield {rest}_q, {left} : {ir}, {ir}")
    b.emit_raw("}")
    return Num(b, Value(x.type, (f"{pair}#0",)))


def least_common_multiple(x: Num, y: Num) -> Num:
    divisor = _magnitude(greatest_common_divisor(x, y))
    share = _magnitude(x).apply("arith.divui", divisor.maximum(1))
    return (share * _magnitude(y)).reinterpret(x.type)


@numeric(math.gcd, np.gcd, kinds="iu")
def divisor_of_all(x: Num, *others: Num) -> Num:
    return functools.reduce(greatest_common_divisor, others, abs(x))


@numeric(math.lcm, np.lcm, kinds="iu")
def multiple_of_all(x: Num, *others: Num) -> Num:
    return functools.reduce(least_common_multiple, others, abs(x))


@numeric(np.bitwise_count, kinds="iu")
def count_bits(x: Num) -> Num:
    return abs(x).math("ctpop").to(types.uint8)


@numeric(math.isqrt, kinds="iu")
def integer_root(x: Num) -> Num:
    x.b.require((x >= 0).ir, ValueError, "isqrt() argument must be nonnegative")
    wide = x.to(types.uint64)
    root = wide.like(0)
    for bit in reversed(range(x.type.bitwidth // 2)):
        larger = root | 1 << bit
        root = root.unless(larger * larger <= wide, larger)
    return root.to(x.type)


def _to_int64(callee: object, type: types.Scalar) -> types.Scalar:
    return types.int64 if isinstance(type, types.Integer) else type


def _multiply_up(
    name: str,
    n: Num,
    k: Num,
    count: Num,
    factors: Callable[[Num, Num], tuple[Num, Num]],
) -> Num:
    """Each of `count` steps multiplies the two `factors(product, step)`."""
    b = n.b
    b.require(((n >= 0) & (k >= 0)).ir, ValueError, f"{name}() of a negative number")

    def step(position: str, product: Value) -> Value:
        x, y = factors(Num(b, product), Num(b, b.from_index(position)))
        fits = x <= x.like(types.int64.maxval).apply("arith.divui", y)
        b.require(fits.ir, OverflowError, f"{name}() does not fit in int64")
        return (x * y).value

    first = n.like(1).unless(k > n, 0)
    steps = b.to_index(count.unless(k > n, 0).value)
    return Num(b, b.fold(b.index(0), steps, first.value, step))


@numeric(math.factorial, kinds="i", widen=_to_int64)
def factorial(n: Num) -> Num:
    return _multiply_up("factorial", n, n, n, lambda product, i: (product, i + 1))


@numeric(math.perm, kinds="i", widen=_to_int64)
def permutations(n: Num, k: Num | None = None) -> Num:
    return _multiply_up("perm", n, k or n, k or n, lambda product, i: (product, n - i))


@numeric(math.comb, kinds="i", widen=_to_int64)
def combinations(n: Num, k: Num) -> Num:
    def factors(product: Num, i: Num) -> tuple[Num, Num]:
        """Dividing first keeps each step within the result."""
        common = greatest_common_divisor(product, i + 1)
        rest = (i + 1).apply("arith.divui", common)
        return product.apply("arith.divui", common), (n - i).apply("arith.divui", rest)

    return _multiply_up("comb", n, k, k.minimum(n - k), factors)
