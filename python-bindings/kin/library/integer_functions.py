"""The functions of `math` and NumPy on integers."""

import math

import numpy as np

from kin import types
from kin.frontend.values import Value
from kin.library.num import Num
from kin.library.promotion import numeric


def _magnitude(x: Num) -> Num:
    return abs(x).reinterpret(types.from_dtype(f"uint{x.type.bitwidth}"))


@numeric(math.gcd, np.gcd, kinds="iu")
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


@numeric(math.lcm, np.lcm, kinds="iu")
def least_common_multiple(x: Num, y: Num) -> Num:
    divisor = _magnitude(greatest_common_divisor(x, y))
    share = _magnitude(x).apply("arith.divui", divisor.maximum(1))
    return (share * _magnitude(y)).reinterpret(x.type)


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


@numeric(math.factorial, kinds="i", widen=_to_int64)
def factorial(n: Num) -> Num:
    b = n.b
    b.require((n >= 0).ir, ValueError, "factorial() not defined for negative values")
    b.require((n <= 20).ir, OverflowError, "factorial() does not fit in int64")

    def step(position: str, product: Value) -> Value:
        return (Num(b, product) * Num(b, b.from_index(position))).value

    return Num(b, b.fold(b.index(1), b.to_index((n + 1).value), n.like(1).value, step))
