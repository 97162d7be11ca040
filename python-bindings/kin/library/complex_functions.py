"""The functions of `cmath` and NumPy on complex numbers.

The inverse functions use Kahan's formulas, which keep to the branch cuts.
"""

import cmath
import math
from collections.abc import Callable

import numpy as np

from kin.library.num import Num
from kin.library.promotion import numeric, to_complex, to_double, to_integer

Function = Callable[[Num], Num]


def _times_i(z: Num) -> Num:
    return (-z.imag).with_imag(z.real)


def _over_i(z: Num) -> Num:
    return z.imag.with_imag(-z.real)


def _turned(function: Function) -> Function:
    return lambda z: _over_i(function(_times_i(z)))


def _scaled(z: Num, factor: float) -> Num:
    return (z.real * factor).with_imag(z.imag * factor)


def _op(name: str) -> Function:
    return lambda z: z.math(name)


def _roots(z: Num) -> tuple[Num, Num]:
    """The square roots of 1 - z and 1 + z, with the signs of their zeros kept."""
    below, above = (1 - z.real).with_imag(-z.imag), (z.real + 1).with_imag(z.imag)
    return below.math("sqrt"), above.math("sqrt")


def _asin(z: Num) -> Num:
    p, q = _roots(z)
    real = z.real.math("atan2", p.real * q.real - p.imag * q.imag)
    return real.with_imag((p.real * q.imag - p.imag * q.real).math("asinh"))


def _acos(z: Num) -> Num:
    p, q = _roots(z)
    real = p.real.math("atan2", q.real) * 2
    return real.with_imag((q.real * p.imag - q.imag * p.real).math("asinh"))


def _acosh(z: Num) -> Num:
    angle = _acos(z)
    return abs(angle.imag).with_imag(angle.real.math("copysign", z.imag))


def _atanh(z: Num) -> Num:
    # It is odd, and this form loses nothing for a positive real part.
    x, y = abs(z.real), z.imag
    gap = 1 - x
    real = (x * 4 / (gap * gap + y * y)).math("log1p") * 0.25
    imag = (y * 2).math("atan2", gap * (x + 1) - y * y) * 0.5
    return real.math("copysign", z.real).with_imag(imag)


def _sinh(z: Num) -> Num:
    x, y = z.real, z.imag
    return (x.math("sinh") * y.math("cos")).with_imag(x.math("cosh") * y.math("sin"))


def _cosh(z: Num) -> Num:
    x, y = z.real, z.imag
    return (x.math("cosh") * y.math("cos")).with_imag(x.math("sinh") * y.math("sin"))


#: By the name in `cmath`, if it has one, and in NumPy.
_FUNCTIONS: dict[tuple[str, str], Function] = {
    **{
        (name, name): _op(name) for name in ("exp", "sqrt", "sin", "cos", "tan", "tanh")
    },
    **{("", name): _op(name) for name in ("expm1", "log", "log1p")},
    ("sinh", "sinh"): _sinh,
    ("cosh", "cosh"): _cosh,
    ("asin", "arcsin"): _asin,
    ("acos", "arccos"): _acos,
    ("atan", "arctan"): _turned(_atanh),
    ("asinh", "arcsinh"): _turned(_asin),
    ("acosh", "arccosh"): _acosh,
    ("atanh", "arctanh"): _atanh,
    ("log10", "log10"): lambda z: _scaled(z.math("log"), math.log10(math.e)),
    ("", "log2"): lambda z: _scaled(z.math("log"), math.log2(math.e)),
    ("", "exp2"): lambda z: _scaled(z, math.log(2)).math("exp"),
    ("", "rint"): lambda z: z.real.math("roundeven").with_imag(
        z.imag.math("roundeven")
    ),
}

for (_name, _numpy_name), _function in _FUNCTIONS.items():
    numeric(getattr(np, _numpy_name), kinds="c")(_function)
    if _name:
        numeric(getattr(cmath, _name), kinds="c", widen=to_complex)(_function)


@numeric(cmath.log, kinds="c", widen=to_complex)
def logarithm(z: Num, base: Num | None = None) -> Num:
    return z.math("log") if base is None else z.math("log") / base.math("log")


@numeric(cmath.phase, np.angle, kinds="fc", widen=to_double)
def phase(z: Num) -> Num:
    return z.imag.math("atan2", z.real)


@numeric(cmath.polar, kinds="c", widen=to_complex)
def to_polar(z: Num) -> tuple[Num, Num]:
    return abs(z), phase(z)


@numeric(cmath.rect, kinds="f", widen=to_double)
def from_polar(length: Num, angle: Num) -> Num:
    part = to_complex(cmath.rect, length.type).underlying_float
    length, angle = length.to(part), angle.to(part)
    return (length * angle.math("cos")).with_imag(length * angle.math("sin"))


@numeric(np.conjugate, kinds="iufc", widen=to_integer)
def conjugate(z: Num) -> Num:
    return z.math("conj") if z.kind == "c" else z


numeric(np.real, kinds="biufc")(lambda z: z.real)
numeric(np.imag, kinds="biufc")(lambda z: z.imag)
