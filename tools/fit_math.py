#!/usr/bin/env python3
"""Fits the approximations in Kin's own math routines, and prints their header.

    tools/fit_math.py > lib/Conversion/MathToSleef/Coefficients.h

Each fit is weighted least squares, reweighted towards the minimax solution by
Lawson's rule. Coefficients are then rounded one at a time, and the others are
fitted again to make up for it. All arithmetic is decimal, so the output is the
same on every machine.
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, getcontext
from functools import cache
from math import factorial
from operator import mul

getcontext().prec = 120

Function = Callable[[Decimal], Decimal]
Matrix = list[list[Decimal]]

ONE = Decimal(1)
POINTS = 160
ITERATIONS = 12


@cache
def sqrt_pi() -> Decimal:
    """By the arithmetic-geometric mean."""
    a, b, t = ONE, ONE / Decimal(2).sqrt(), ONE / 4
    for step in range(8):
        a, b, t = (a + b) / 2, (a * b).sqrt(), t - 2**step * ((a - b) / 2) ** 2
    return (a + b) / (2 * t.sqrt())


def erfcx(x: Decimal) -> Decimal:
    """exp(x^2) erfc(x), by a series or a continued fraction."""
    if x < 6:
        term = total = x
        for n in range(3, 500, 2):
            term *= 2 * x * x / n
            total += term
        return (x * x).exp() - 2 * total / sqrt_pi()
    tail = x
    for n in range(200, 0, -1):
        tail = x + n / (2 * tail)
    return 1 / (tail * sqrt_pi())


def erfc(x: Decimal) -> Decimal:
    return erfcx(x) * (-x * x).exp()


def alternating_series(z: Decimal, first: int) -> Decimal:
    """1/first! - z/(first + 2)! + ..., the tail of a sine or a cosine."""
    return sum(((-z) ** n / factorial(first + 2 * n) for n in range(30)), Decimal(0))


@dataclass(frozen=True)
class Target:
    """A function, and what turns its absolute error into the routine's error."""

    formula: str
    function: Function
    weight: Function


EXP = Target(
    "(exp(r) - 1 - r) / r^2",
    lambda r: (r.exp() - 1 - r) / (r * r),
    lambda r: r * r / r.exp(),
)
EXP_TAIL = Target(
    "(exp(r) - 1 - r - r^2/2) / r^3",
    lambda r: (r.exp() - 1 - r - r * r / 2) / r**3,
    lambda r: r**3 / (r.exp() - 1),
)
LOG = Target(
    "(log((1 + s) / (1 - s)) - 2s) / s^3, in z = s^2",
    lambda z: (((1 + z.sqrt()) / (1 - z.sqrt())).ln() / z.sqrt() - 2) / z,
    lambda z: z / 2,
)
LOG_SERIES = Target(
    "(log(1 + f) - f + f^2/2) / f^3",
    lambda f: ((1 + f).ln() - f + f * f / 2) / f**3,
    lambda f: f**3 / (1 + f).ln(),
)
SIN = Target(
    "(sin(r) - r) / r^3, in z = r^2",
    lambda z: -alternating_series(z, 3),
    lambda z: z / alternating_series(z, 1),
)
COS = Target(
    "(cos(r) - 1 + r^2/2) / r^4, in z = r^2",
    lambda z: alternating_series(z, 4),
    lambda z: z * z / alternating_series(z, 0),
)
ERF_SMALL = Target(
    "erf(a) / a - 1, in z = a^2",
    lambda z: (1 - erfc(z.sqrt())) / z.sqrt() - 1,
    lambda z: ONE,
)
ERF_LARGE = Target(
    "log(4 erfc(a)), in z = a - 13/16",
    lambda z: (4 * erfc(z + ONE * 13 / 16)).ln(),
    lambda z: erfc(z + ONE * 13 / 16),
)
ERFCX = Target("exp(a^2) erfc(a)", erfcx, lambda a: 1 / erfcx(a))
ERFCX_REST = Target(
    "exp(a^2) erfc(a) (a^2 + 3/2 a + 27/32) - 9/16 (a + 3/2)",
    lambda a: (
        erfcx(a) * (a * a + a * 3 / 2 + ONE * 27 / 32) - (a + ONE * 3 / 2) * 9 / 16
    ),
    lambda a: 16 / (9 * (a + ONE * 3 / 2)),
)


@dataclass(frozen=True)
class Fit:
    """One table: a polynomial, or a ratio if the denominator has a degree."""

    name: str
    target: Target
    low: str
    high: str
    bits: int
    degree: int
    denominator_degree: int = 0


FITS = [
    Fit("kExpF32", EXP, "-0.35", "0.35", 32, 4),
    Fit("kExpF64", EXP, "-0.36", "0.36", 64, 9),
    Fit("kExpTailF32", EXP_TAIL, "-0.347", "0.347", 32, 4),
    Fit("kExpTailF64", EXP_TAIL, "-0.347", "0.347", 64, 9),
    Fit("kLogF32", LOG, "0", "0.04", 32, 2),
    Fit("kLogF64", LOG, "0", "0.04", 64, 7),
    Fit("kLogSeriesF32", LOG_SERIES, "-0.293", "0.4141", 32, 7),
    Fit("kLogSeriesF64", LOG_SERIES, "-0.293", "0.4141", 64, 19),
    Fit("kPowSeriesF32", LOG_SERIES, "-0.0063", "0.0079", 64, 1),
    Fit("kPowSeriesF64", LOG_SERIES, "-0.0063", "0.0079", 64, 6),
    Fit("kSinF32", SIN, "0", "0.625", 32, 3),
    Fit("kSinF64", SIN, "0", "0.625", 64, 5),
    Fit("kCosF32", COS, "0", "0.625", 32, 2),
    Fit("kCosF64", COS, "0", "0.625", 64, 5),
    Fit("kErfSmallF32", ERF_SMALL, "0", "0.5625", 32, 5),
    Fit("kErfSmallF64", ERF_SMALL, "0", "0.5625", 64, 10),
    Fit("kErfLargeF32", ERF_LARGE, "-0.0625", "3.1875", 32, 7),
    Fit("kErfLargeF64", ERF_LARGE, "-0.0625", "5.1875", 64, 19),
    Fit("kErfcx", ERFCX, "0", "10.25", 64, 4, 5),
    Fit("kErfcxRest", ERFCX_REST, "0", "27.5", 64, 11, 10),
]


def sample(fit: Fit, count: int) -> list[tuple[Decimal, Decimal, Decimal]]:
    """Arguments, values and weights, denser towards the ends of the interval."""
    low, high = Decimal(fit.low), Decimal(fit.high)
    points = []
    for index in range(count):
        t = Decimal(2 * index + 1) / (2 * count)
        t = t * t * (3 - 2 * t)
        # A ratio's error swings fastest near zero.
        x = low + (high - low) * (t * t if fit.denominator_degree else t)
        points.append((x, fit.target.function(x), fit.target.weight(x)))
    return points


def dot(a: list[Decimal], b: list[Decimal]) -> Decimal:
    return sum(map(mul, a, b), Decimal(0))


def solve(system: Matrix, fixed: list[Decimal]) -> list[Decimal]:
    """Solves normal equations whose first unknowns are already `fixed`."""
    skip = len(fixed)
    rows = [[*row[skip:-1], row[-1] - dot(row, fixed)] for row in system[skip:]]
    for i in range(len(rows)):
        pivot = [value / rows[i][i] for value in rows[i]]
        rows = [
            [v - row[i] * p for v, p in zip(row, pivot, strict=True)] for row in rows
        ]
        rows[i] = pivot
    return fixed + [row[-1] for row in rows]


def horner(coefficients: list[Decimal], x: Decimal) -> Decimal:
    total = Decimal(0)
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def split(fit: Fit, unknowns: list[Decimal]) -> tuple[list[Decimal], list[Decimal]]:
    """The numerator and the denominator."""
    count = fit.denominator_degree
    return unknowns[count:], [ONE, *unknowns[:count]]


def evaluate(fit: Fit, unknowns: list[Decimal], x: Decimal) -> Decimal:
    numerator, denominator = split(fit, unknowns)
    return horner(numerator, x) / horner(denominator, x)


def round_to(bits: int, value: Decimal) -> Decimal:
    code = "f" if bits == 32 else "d"
    return Decimal(struct.unpack(code, struct.pack(code, float(value)))[0])


def run(fit: Fit) -> list[Decimal]:
    points = sample(fit, POINTS)
    # N(x) - y (D(x) - 1) = y is linear in the coefficients.
    equations = [
        [-y * x**n for n in range(1, fit.denominator_degree + 1)]
        + [x**n for n in range(fit.degree + 1)]
        + [y]
        for x, y, _ in points
    ]
    unknowns = [Decimal(0)] * (len(equations[0]) - 1)
    emphasis = [ONE] * POINTS
    system: Matrix = []
    for iteration in range(ITERATIONS):
        denominator = split(fit, unknowns)[1]
        rows = []
        for i, (x, y, weight) in enumerate(points):
            # The denominator needs a few rounds to settle first.
            if iteration > 3:
                emphasis[i] *= abs(evaluate(fit, unknowns, x) - y) * weight
            scale = emphasis[i].sqrt() * weight / horner(denominator, x)
            rows.append([value * scale for value in equations[i]])
        columns = [list(column) for column in zip(*rows, strict=True)]
        system = [[dot(a, b) for b in columns] for a in columns[:-1]]
        unknowns = solve(system, [])

    rounded: list[Decimal] = []
    for index in range(len(unknowns)):
        rounded.append(round_to(fit.bits, solve(system, rounded)[index]))
    return rounded


def format_table(name: str, coefficients: list[Decimal]) -> str:
    lines = "".join(f"    {float(value)!r},\n" for value in coefficients)
    return f"inline constexpr double {name}[] = {{\n{lines}}};\n"


def format_fit(fit: Fit) -> str:
    unknowns = run(fit)
    error = max(
        abs(evaluate(fit, unknowns, x) - y) * weight
        for x, y, weight in sample(fit, 2 * POINTS)
    )
    text = (
        f"/// {fit.target.formula},\n"
        f"/// on [{fit.low}, {fit.high}]. It adds an error of "
        f"2^{error.ln() / Decimal(2).ln():.1f}.\n"
    )
    numerator, denominator = split(fit, unknowns)
    if not fit.denominator_degree:
        return text + format_table(fit.name, numerator)
    return (
        text
        + format_table(fit.name + "Numerator", numerator)
        + format_table(fit.name + "Denominator", denominator)
    )


def format_half_pi() -> str:
    rest = sqrt_pi() ** 2 / 2
    pieces = []
    for index in range(5):
        scale = 2 ** (23 + 24 * index)
        pieces.append(Decimal(round(rest * scale)) / scale)
        rest -= pieces[-1]
    comment = "/// Terms of pi/2: multiples of 2^-23, 2^-47 and so on, then the rest.\n"
    return comment + format_table("kHalfPi", [*pieces, rest])


def format_logarithms() -> str:
    """For each 128th of the floats from 181/256 up to twice that."""
    lines = []
    for index in range(128):
        low, width = (181 + index, 256) if index < 75 else (53 + index, 128)
        # With so few bits, z c - 1 is exact. Beside 1, c is 1, and nothing cancels.
        steps = 2**15 // width
        c = ONE * round(steps * width / (low + ONE / 2)) / steps
        c = ONE if index in (74, 75) else c
        high = Decimal(round(-c.ln() * 2**42)) / 2**42
        rest, own, top = struct.unpack("3Q", struct.pack("3d", -c.ln() - high, c, high))
        lines.append(f"    {top:#018x}, {rest >> 20 << 20 | own >> 44:#018x},\n")
    return (
        "/// Each 128th of the floats from 181/256 up to twice that has a number c\n"
        "/// near its inverse. These are the bits of -log(c), to a multiple of 2^-42,\n"
        "/// and of its rest, whose last 20 are the first 20 of c.\n"
        f"inline constexpr uint64_t kLogarithms[] = {{\n{''.join(lines)}}};\n"
    )


HEADER = """\
//===- Coefficients.h - Fitted approximations -------------------*- C++ -*-===//
//
// Generated by tools/fit_math.py. A polynomial starts with its constant term.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CONVERSION_MATHTOSLEEF_COEFFICIENTS_H
#define KIN_CONVERSION_MATHTOSLEEF_COEFFICIENTS_H

#include <cstdint>

namespace mlir::kin::hostmath {{
// clang-format off

{tables}
// clang-format on
}} // namespace mlir::kin::hostmath

#endif // KIN_CONVERSION_MATHTOSLEEF_COEFFICIENTS_H"""

if __name__ == "__main__":
    tables = [*map(format_fit, FITS), format_half_pi(), format_logarithms()]
    print(HEADER.format(tables="\n".join(tables)))
