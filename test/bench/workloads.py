"""The maps and reductions: their data, and what NumPy says they give."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

Array = NDArray[Any]
# An entry's arguments, with its outputs last, and its expected results.
Data = tuple[list[Array], list[Array]]

HERE = Path(__file__).resolve().parent
REPEATS = 20_000


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    target: float
    make: Callable[[int], Data]
    source: Path
    entry: str = "main"
    # The error allowed, as a fraction of the largest expected value.
    tolerance: float = 0

    def check(self, who: str, got: Sequence[Array], expected: list[Array]) -> None:
        for actual, wanted in zip(got, expected, strict=True):
            np.testing.assert_allclose(
                actual,
                wanted,
                rtol=0,
                atol=self.tolerance * np.abs(wanted).max(),
                err_msg=f"{who} disagrees with NumPy on {self.name}",
                strict=True,
            )


def uniform(seed: int, low: float, high: float, *shape: int) -> Array:
    return np.random.default_rng(seed).uniform(low, high, shape)


def with_outputs(inputs: list[Array], *expected: Array) -> Data:
    outputs = [np.zeros(array.shape, array.dtype) for array in expected]
    return inputs + outputs, list(expected)


def make_axpy(count: int) -> Data:
    a = np.array(2.5, np.float32)
    x, y = (uniform(seed, -1, 1, count).astype(np.float32) for seed in (1, 2))
    return with_outputs([a, x, y], a * x + y)


def make_transcendental(count: int) -> Data:
    x, y = uniform(1, 0, 1, count), uniform(2, 0, 1, count)
    return with_outputs([x, y], np.sin(x) * np.exp(-y) + np.log1p(x * y))


def make_black_scholes(count: int) -> Data:
    spot, strike = uniform(1, 5, 30, count), uniform(2, 1, 100, count)
    years = uniform(3, 0.25, 10, count)
    rate, volatility = np.array(0.02), np.array(0.3)
    deviation = volatility * np.sqrt(years)
    d1 = (np.log(spot / strike) + (rate + volatility**2 / 2) * years) / deviation
    d2 = d1 - deviation
    present = strike * np.exp(-rate * years)
    call = spot * ndtr(d1) - present * ndtr(d2)
    put = present * ndtr(-d2) - spot * ndtr(-d1)
    return with_outputs([spot, strike, years, rate, volatility], call, put)


def count_escapes(cr: Array, ci: Array, limit: int) -> Array:
    counts = np.full(cr.size, limit, np.int32)
    alive = np.arange(cr.size)
    zr, zi = np.zeros(cr.size), np.zeros(cr.size)
    for count in range(limit):
        inside = zr * zr + zi * zi <= 4
        counts[alive[~inside]] = count
        alive = alive[inside]
        zr, zi, cr, ci = zr[inside], zi[inside], cr[inside], ci[inside]
        zr, zi = zr * zr - zi * zi + cr, 2 * zr * zi + ci
    return counts


def make_mandelbrot(count: int) -> Data:
    # The set ends below 1.2i, so it lies in the first half of the rows.
    side, limit = math.isqrt(count), 256
    grid = np.meshgrid(np.linspace(-2, 0.6, side), np.linspace(0, 2.4, side))
    cr, ci = (axis.ravel() for axis in grid)
    inputs: list[Array] = [cr, ci, np.array(limit, np.int32)]
    return with_outputs(inputs, count_escapes(cr, ci, limit))


def make_strided(count: int) -> Data:
    a, b = uniform(1, 0, 1, 2 * count), uniform(2, 0, 1, 2 * count)
    return with_outputs([a, b], a[::2] + b[::2])


def make_broadcast(count: int) -> Data:
    side = math.isqrt(count)
    column, row = uniform(1, 0, 1, side, 1), uniform(2, 0, 1, side)
    return with_outputs([column, row], column + row)


def make_fill(count: int) -> Data:
    side = math.isqrt(count)
    return with_outputs([np.array(1.5), np.array(2.25)], np.full((side, side), 3.75))


def make_contiguous(count: int) -> Data:
    side = math.isqrt(count)
    a, b = uniform(1, 0, 1, side, side), uniform(2, 0, 1, side, side)
    return with_outputs([a, b], a + b)


def make_transposed(count: int) -> Data:
    side = math.isqrt(count)
    a, b = uniform(1, 0, 1, side, side), uniform(2, 0, 1, side, side)
    return with_outputs([a, b], a + b.T)


def make_sum(count: int) -> Data:
    x = uniform(1, 0, 1, count)
    return [x], [np.array(x.sum())]


def make_few(count: int) -> Data:
    a, b = uniform(1, 0, 1, count), uniform(2, 0, 1, count)
    return with_outputs([a, b], a + b)


def call_repeatedly(ufunc: Callable[..., Array]) -> Callable[..., tuple[Array]]:
    """One call is too short for the clock."""

    def form(a: Array, b: Array, out: Array) -> tuple[Array]:
        for _ in range(REPEATS):
            ufunc(a, b, out)
        return (out,)

    return form


WORKLOADS = [
    Workload("axpy", "`a*x + y`, f32", 1.0, make_axpy, HERE / "axpy.mlir"),
    Workload(
        "transcendental",
        "`sin(x)*exp(-y) + log1p(x*y)`, f64",
        4.0,
        make_transcendental,
        HERE / "transcendental.mlir",
        tolerance=1e-15,
    ),
    Workload(
        "black-scholes",
        "Black-Scholes call and put, f64",
        3.0,
        make_black_scholes,
        HERE.parents[1] / "docs/examples/black_scholes.mlir",
        entry="price_into",
        tolerance=1e-14,
    ),
    Workload(
        "black-scholes-fast",
        "Black-Scholes, both with fast-math",
        4.0,
        make_black_scholes,
        HERE / "black_scholes_fast.mlir",
        entry="price_into",
        tolerance=1e-14,
    ),
    Workload(
        "mandelbrot",
        "Mandelbrot, the costly points in one half",
        5.0,
        make_mandelbrot,
        HERE / "mandelbrot.mlir",
    ),
    Workload(
        "strided",
        "add of two stride-2 views, f64",
        1.0,
        make_strided,
        HERE / "add.mlir",
        entry="strided",
    ),
    Workload(
        "fill",
        "fill with a sum of two scalars, f64",
        1.0,
        make_fill,
        HERE / "add.mlir",
        entry="fill",
    ),
    Workload(
        "broadcast",
        "add of a column and a row, f64",
        1.4,
        make_broadcast,
        HERE / "add.mlir",
        entry="broadcast",
    ),
    Workload(
        "contiguous",
        "add of two matrices, f64",
        1.0,
        make_contiguous,
        HERE / "add.mlir",
        entry="contiguous",
    ),
    Workload(
        "transposed",
        "add of a matrix and a transposed one, f64",
        1.7,
        make_transposed,
        HERE / "add.mlir",
        entry="transposed",
    ),
    Workload("sum", "sum, f64", 1.0, make_sum, HERE / "sum.mlir", tolerance=1e-12),
]
