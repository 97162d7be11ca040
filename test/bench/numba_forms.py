"""Each workload in Numba, with the formula of its .mlir file.

A form takes the arguments of Kin's entry, and returns its results.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from numba import prange
from workloads import Array, call_repeatedly

Form = Callable[..., tuple[Array, ...]]
Forms = dict[str, Form]

VECTORIZE = "vectorize"
NJIT = "njit"


def compile_loop(function: Callable[..., Any], **options: object) -> Form:
    # NumPy's model makes no check for division by zero, which Kin's floats lack.
    form: Form = numba.njit(function, parallel=True, error_model="numpy", **options)
    return form


def compile_ufunc(function: Callable[..., Any], signature: str) -> Form:
    ufunc = numba.vectorize([signature], target="parallel")(function)
    return lambda *arguments: (ufunc(*arguments),)


def axpy() -> Forms:
    def loop(a: float, x: Array, y: Array, out: Array) -> tuple[Array]:
        for i in prange(out.size):
            out[i] = a * x[i] + y[i]
        return (out,)

    return {
        VECTORIZE: compile_ufunc(lambda a, x, y: a * x + y, "f4(f4, f4, f4)"),
        NJIT: compile_loop(loop),
    }


def wave(x: float, y: float) -> float:
    return math.sin(x) * math.exp(-y) + math.log1p(x * y)


def transcendental() -> Forms:
    scalar = numba.njit(wave)

    def loop(x: Array, y: Array, out: Array) -> tuple[Array]:
        for i in prange(out.size):
            out[i] = scalar(x[i], y[i])
        return (out,)

    return {VECTORIZE: compile_ufunc(wave, "f8(f8, f8)"), NJIT: compile_loop(loop)}


def price(
    spot: float, strike: float, years: float, rate: float, volatility: float
) -> tuple[float, float]:
    deviation = volatility * math.sqrt(years)
    growth = rate * years
    middle = (math.log(spot / strike) + growth) / deviation
    spread = 0.5 * deviation
    present = strike * math.exp(-growth)
    n1 = 0.5 * math.erfc((middle + spread) * -0.70710678118654757)
    n2 = 0.5 * math.erfc((middle - spread) * -0.70710678118654757)
    call = spot * n1 - present * n2
    return call, call - (spot - present)


def black_scholes(fastmath: bool) -> Forms:
    scalar = numba.njit(price, fastmath=fastmath, error_model="numpy")

    def element(
        s: float, k: float, t: float, r: float, v: float, call: Array, put: Array
    ) -> None:
        call[0], put[0] = scalar(s, k, t, r, v)

    def loop(
        s: Array, k: Array, t: Array, r: float, v: float, call: Array, put: Array
    ) -> tuple[Array, Array]:
        for i in prange(call.size):
            call[i], put[i] = scalar(s[i], k[i], t[i], r, v)
        return call, put

    # Only the generalized form of `vectorize` has two outputs.
    gufunc = numba.guvectorize(
        ["void(f8, f8, f8, f8, f8, f8[:], f8[:])"],
        "(),(),(),(),()->(),()",
        target="parallel",
        fastmath=fastmath,
    )
    return {VECTORIZE: gufunc(element), NJIT: compile_loop(loop, fastmath=fastmath)}


def escape(cr: float, ci: float, limit: int) -> int:
    zr, zi, count = 0.0, 0.0, 0
    while zr * zr + zi * zi <= 4 and count < limit:
        zr, zi = zr * zr - zi * zi + cr, 2 * zr * zi + ci
        count += 1
    return count


def mandelbrot() -> Forms:
    scalar = numba.njit(escape)

    def loop(cr: Array, ci: Array, limit: int, out: Array) -> tuple[Array]:
        for i in prange(out.size):
            out[i] = scalar(cr[i], ci[i], limit)
        return (out,)

    return {
        VECTORIZE: compile_ufunc(escape, "i4(f8, f8, i4)"),
        NJIT: compile_loop(loop),
    }


def compile_add() -> Form:
    return compile_ufunc(lambda a, b: a + b, "f8(f8, f8)")


def strided() -> Forms:
    def loop(a: Array, b: Array, out: Array) -> tuple[Array]:
        for i in prange(out.size):
            out[i] = a[i] + b[i]
        return (out,)

    def on_views(form: Form) -> Form:
        return lambda a, b, out: form(a[::2], b[::2], out)

    return {VECTORIZE: on_views(compile_add()), NJIT: on_views(compile_loop(loop))}


def fill() -> Forms:
    def loop(a: float, b: float, out: Array) -> tuple[Array]:
        for i in prange(out.shape[0]):
            for j in range(out.shape[1]):
                out[i, j] = a + b
        return (out,)

    return {VECTORIZE: compile_add(), NJIT: compile_loop(loop)}


def broadcast() -> Forms:
    def loop(column: Array, row: Array, out: Array) -> tuple[Array]:
        for i in prange(out.shape[0]):
            for j in range(out.shape[1]):
                out[i, j] = column[i, 0] + row[j]
        return (out,)

    return {VECTORIZE: compile_add(), NJIT: compile_loop(loop)}


def add_matrices(view: Callable[[Array], Array]) -> Forms:
    def loop(a: Array, b: Array, out: Array) -> tuple[Array]:
        for i in prange(out.shape[0]):
            for j in range(out.shape[1]):
                out[i, j] = a[i, j] + b[i, j]
        return (out,)

    def on_views(form: Form) -> Form:
        return lambda a, b, out: form(a, view(b), out)

    return {VECTORIZE: on_views(compile_add()), NJIT: on_views(compile_loop(loop))}


def total() -> Forms:
    def loop(x: Array) -> tuple[Array]:
        result = 0.0
        for i in prange(x.size):
            result += x[i]
        return (np.array(result),)

    # Kin regroups a reduction, so Numba may too. Its parallel ufuncs cannot reduce.
    return {NJIT: compile_loop(loop, fastmath={"reassoc"})}


def few() -> Forms:
    ufunc = numba.vectorize(["f8(f8, f8)"], target="parallel")(lambda a, b: a + b)
    return {VECTORIZE: call_repeatedly(ufunc)}


BUILDERS: dict[str, Callable[[], Forms]] = {
    "axpy": axpy,
    "transcendental": transcendental,
    "black-scholes": partial(black_scholes, fastmath=False),
    "black-scholes-fast": partial(black_scholes, fastmath=True),
    "mandelbrot": mandelbrot,
    "strided": strided,
    "fill": fill,
    "broadcast": broadcast,
    "contiguous": partial(add_matrices, np.asarray),
    "transposed": partial(add_matrices, np.transpose),
    "sum": total,
    "few": few,
}
