"""Each workload through `kin.vectorize`, with the formulas that Numba is given."""

from collections.abc import Callable
from functools import partial
from typing import Any

import kin
import numpy as np
from numba_forms import Form, escape, price, wave
from workloads import Array, call_repeatedly


def compile_ufunc(
    function: Callable[..., Any], signature: str, **options: bool
) -> Form:
    ufunc = kin.vectorize([signature], **options)(function)
    if ufunc.nout > 1:
        return ufunc
    return lambda *arguments: (ufunc(*arguments),)


def add(a: float, b: float) -> float:
    return a + b


def compile_add(
    first: Callable[[Array], Array], second: Callable[[Array], Array]
) -> Form:
    form = compile_ufunc(add, "f8(f8, f8)")
    return lambda a, b, out: form(first(a), second(b), out)


def halve(array: Array) -> Array:
    return array[::2]


def total() -> Form:
    ufunc = kin.vectorize(["f8(f8, f8)"], identity=0, associative=True)(add)
    return lambda x: (np.array(ufunc.reduce(x)),)


black_scholes = partial(compile_ufunc, price, "UniTuple(f8, 2)(f8, f8, f8, f8, f8)")

BUILDERS: dict[str, Callable[[], Form]] = {
    "axpy": partial(compile_ufunc, lambda a, x, y: a * x + y, "f4(f4, f4, f4)"),
    "transcendental": partial(compile_ufunc, wave, "f8(f8, f8)"),
    "black-scholes": black_scholes,
    "black-scholes-fast": partial(black_scholes, fastmath=True),
    "mandelbrot": partial(compile_ufunc, escape, "i4(f8, f8, i4)"),
    "strided": partial(compile_add, halve, halve),
    "broadcast": partial(compile_add, np.asarray, np.asarray),
    "transposed": partial(compile_add, np.asarray, np.transpose),
    "sum": total,
    "few": lambda: call_repeatedly(kin.vectorize(["f8(f8, f8)"])(add)),
}
