"""The functions of `cmath` and NumPy on complex numbers."""

import cmath
from collections.abc import Callable

import numpy as np

from kin.rules.scalars.num import Num
from kin.rules.scalars.promotion import (
    numeric,
    to_complex,
    to_double,
    to_float,
    to_integer,
)

#: The ops of the `complex` dialect, and then the functions of `kin.complex`.
_UPSTREAM = ("exp", "expm1", "log", "log1p", "sqrt", "sin", "cos", "tan", "tanh")
_OWN = ("exp2", "log2", "log10", "sinh", "cosh")
_INVERSE = ("asin", "acos", "atan", "asinh", "acosh", "atanh")


def _op(name: str) -> Callable[[Num], Num]:
    if name in _UPSTREAM:
        return lambda z: z.math(name)
    return lambda z: z.emit(z.type, f"kin.complex {name} {z.ir} : {z.type.ir}")


for _name in (*_UPSTREAM, *_OWN, *_INVERSE):
    numeric(getattr(np, _name), kinds="c")(_op(_name))
    if hasattr(cmath, _name) and _name != "log":
        numeric(getattr(cmath, _name), kinds="c", widen=to_complex)(_op(_name))


@numeric(np.rint, kinds="c")
def round_parts(z: Num) -> Num:
    return z.real.math("roundeven").with_imag(z.imag.math("roundeven"))


@numeric(cmath.phase, kinds="fc", widen=to_float)
@numeric(np.angle, kinds="fc", widen=to_double)
def phase(z: Num) -> Num:
    return z.imag.math("atan2", z.real)


@numeric(cmath.polar, kinds="c", widen=to_complex)
def to_polar(z: Num) -> tuple[Num, Num]:
    return abs(z), phase(z)


@numeric(cmath.rect, kinds="f", widen=to_double)
def from_polar(length: Num, angle: Num) -> Num:
    part = to_complex(cmath.rect, length.type).underlying_float
    length, angle = length.to(part), angle.to(part)
    cos, sin = angle.math("cos"), angle.math("sin")
    # A zero or infinite length stays so at any angle, and so does a zero angle.
    is_lost, is_zero = cos.is_nan(), length.equals(0)
    real = (length * cos).unless(
        is_lost & (is_zero | length.is_infinite()), abs(length)
    )
    on_axis = angle * length.like(1).math("copysign", length)
    imag = (length * sin).unless(angle.equals(0), on_axis)
    return real.with_imag(imag.unless(is_lost & is_zero, 0))


@numeric(np.conjugate, kinds="iufc", widen=to_integer)
def conjugate(z: Num) -> Num:
    return z.math("conj") if z.kind == "c" else z


numeric(np.real, kinds="biufc")(lambda z: z.real)
numeric(np.imag, kinds="biufc")(lambda z: z.imag)
