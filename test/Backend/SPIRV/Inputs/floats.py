"""Checks each op on floats: floats.py FOLDER scalar|vector|matrix TYPE..."""

import sys
from fractions import Fraction

import numpy as np
from batch import Batch, round_to
from scipy import special

np.seterr(all="ignore")
random = np.random.default_rng(1)
batch = Batch(sys.argv[2])
SPECIAL = [0.0, -0.0, 1, -1, 0.5, -2.5, 1.5, 1e-6, -1e-6, np.inf, -np.inf, np.nan]

# The reference, the range of inputs, and the ULPs that OpenCL allows.
UNARY = {
    "absf": (np.abs, 9, 0),
    "acos": (np.arccos, 1, 4),
    "acosh": (np.arccosh, 50, 4),
    "asin": (np.arcsin, 1, 4),
    "asinh": (np.arcsinh, 50, 4),
    "atan": (np.arctan, 9, 5),
    "atanh": (np.arctanh, 1, 5),
    "cbrt": (np.cbrt, 99, 2),
    "ceil": (np.ceil, 9, 0),
    "cos": (np.cos, 99, 4),
    "cosh": (np.cosh, 9, 4),
    "erf": (special.erf, 3, 16),
    "erfc": (special.erfc, 3, 16),
    "exp": (np.exp, 9, 3),
    "exp2": (np.exp2, 9, 3),
    "expm1": (np.expm1, 2, 3),
    "floor": (np.floor, 9, 0),
    "log": (np.log, 99, 3),
    "log10": (np.log10, 99, 3),
    "log1p": (np.log1p, 1, 2),
    "log2": (np.log2, 99, 3),
    "round": (lambda x: np.trunc(x + np.copysign(0.5, x)), 9, 0),
    "roundeven": (np.rint, 9, 0),
    "rsqrt": (lambda x: 1 / np.sqrt(x), 99, 2),
    "sin": (np.sin, 99, 4),
    "sinh": (np.sinh, 9, 4),
    "sqrt": (np.sqrt, 99, 3),
    "tan": (np.tan, 9, 5),
    "tanh": (np.tanh, 4, 5),
    "trunc": (np.trunc, 9, 0),
}


def minimum(x, y):
    return np.where(x == y, np.where(np.signbit(x), x, y), np.minimum(x, y))


def maximum(x, y):
    return -minimum(-x, -y)


BINARY = {
    "arith.addf": (np.add, 0),
    "arith.subf": (np.subtract, 0),
    "arith.mulf": (np.multiply, 0),
    "arith.divf": (np.divide, 2.5),
    "arith.remf": (np.fmod, 0),
    "arith.minimumf": (minimum, 0),
    "arith.maximumf": (maximum, 0),
    # These may return either zero.
    "arith.minnumf": (np.fmin, 0.1),
    "arith.maxnumf": (np.fmax, 0.1),
    "math.atan2": (np.arctan2, 6),
    "math.copysign": (np.copysign, 0),
    "math.powf": (np.power, 16),
}
SMALLEST_NORMAL = {"f16": 2**-14, "bf16": 2**-126, "f32": 2**-126, "f64": 2**-1022}


def draw(element, limit, first=SPECIAL):
    rest = random.uniform(-limit, limit, batch.size - len(first))
    return round_to(element, np.concatenate([first, rest])).astype("f8")


def fuse(x, y, z):
    exact = (
        Fraction(a) * Fraction(b) + Fraction(c) for a, b, c in zip(x, y, z, strict=True)
    )
    return np.array([float(value) for value in exact])


def add_cases(t):
    def add(text, operands, expected, ulps=0, result=t):
        typed = [x if isinstance(x, tuple) else (t, x) for x in operands]
        batch.add(text.replace("<T>", f"<{t}>"), typed, result, expected, ulps)

    def add_test(text, operands, expected):
        widen = "; %r = arith.extui %p : <i1> to <i8>"
        add(f"%p = {text} : <T>{widen}", operands, expected, result="i8")

    for name, (function, limit, ulps) in UNARY.items():
        x = draw(t, limit)
        add(f"%r = math.{name} %a : <T>", [x], function(x), ulps)

    x = draw(t, 9, SPECIAL * 4)
    y = draw(t, 4, [*np.roll(SPECIAL, 1), *np.roll(SPECIAL, -1), *SPECIAL[::-1]])
    for name, (function, ulps) in BINARY.items():
        add(f"%r = {name} %a, %b : <T>", [x, y], function(x, y), ulps)
    add("%r = arith.negf %a : <T>", [x], -x)
    add("%r, %s = math.sincos %a : <T>", [x], np.sin(x), 4)
    add("%s, %r = math.sincos %a : <T>", [x], np.cos(x), 4)
    low, high = -np.abs(draw(t, 4, [])), np.abs(draw(t, 4, []))
    clamped = maximum(minimum(x, high), low)
    add("%r = math.clampf %a to [%b, %c] : <T>", [x, low, high], clamped)
    for width, extremes in (8, [-128, 127]), (32, [2**31 - 1]), (64, [2**40 + 1]):
        n = random.integers(-4, 5, batch.size)
        n[2 : 2 + 2 * len(extremes)] = np.repeat(extremes, 2)
        text = f"%r = math.fpowi %a, %b : <T>, <i{width}>"
        add(text, [x, (f"i{width}", n)], np.power(x, n), 16)

    u, v = draw(t, 9, []), draw(t, 9, [])
    w = -round_to(t, u * v).astype("f8")
    add("%r = math.fma %a, %b, %c : <T>", [u, v, w], fuse(u, v, w))
    product = "%p = arith.mulf %a, %b FLAG : <T>; %r = arith.addf %p, %c FLAG : <T>"
    add(product.replace("FLAG", ""), [u, v, w], np.zeros(batch.size))
    if t in ("f32", "f64"):
        add(product.replace("FLAG", "fastmath<contract>"), [u, v, w], fuse(u, v, w))

    tiny = SMALLEST_NORMAL[t]
    z = draw(t, 9, [*SPECIAL, tiny, tiny / 2, -tiny / 4])
    add_test("math.isnan %a", [z], np.isnan(z))
    add_test("math.isinf %a", [z], np.isinf(z))
    add_test("math.isfinite %a", [z], np.isfinite(z))
    add_test("math.isnormal %a", [z], np.isfinite(z) & (np.abs(z) >= tiny))
    unordered = np.isnan(x) | np.isnan(y)
    for name, holds in ("eq", x == y), ("lt", x < y), ("ge", x >= y), ("ne", x != y):
        add_test(f"arith.cmpf o{name}, %a, %b", [x, y], holds & ~unordered)
        add_test(f"arith.cmpf u{name}, %a, %b", [x, y], holds | unordered)

    n = random.integers(-3000, 3000, batch.size)
    add("%r = arith.sitofp %a : <i64> to <T>", [("i64", n)], n)
    add("%r = arith.uitofp %a : <i8> to <T>", [("i8", n)], n % 256)
    add("%r = arith.fptosi %a : <T> to <i16>", [u], np.trunc(u), result="i16")
    add("%r = arith.fptoui %a : <T> to <i64>", [high], np.trunc(high), result="i64")
    if t not in ("f16", "bf16"):
        return
    # Ties, and numbers just off them, which rounding twice would get wrong.
    half = 2**-11 if t == "f16" else 2**-8
    edges = [1 + half, 1 + 3 * half, 1 + half + 2**-40, 1 + 3 * half - 2**-40]
    edges += [65519, 65520, 3.4e38, 1e300, tiny * half, tiny * half * 1.001, tiny / 3]
    for wide in "f32", "f64":
        scales = 2.0 ** np.where(np.arange(batch.size) < 23, 0, n % 40 - 26)
        precise = draw(wide, 9, [*SPECIAL, *edges]) * scales
        add(f"%r = arith.truncf %a : <{wide}> to <T>", [(wide, precise)], precise)
        add(f"%r = arith.extf %a : <T> to <{wide}>", [z], z, result=wide)


for element in sys.argv[3:]:
    add_cases(element)
batch.run(sys.argv[1])
