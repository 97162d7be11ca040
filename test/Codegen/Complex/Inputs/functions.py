"""The functions of complex numbers, each with its references and its bound."""

from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp
import numpy as np


@dataclass(frozen=True)
class Function:
    name: str
    #: In mpmath, for arguments whose parts are all finite and not zero.
    exact: Callable
    #: In NumPy, for other arguments.
    special: Callable | None
    #: In units in the last place of each part, or else of the magnitude.
    bound: float
    is_by_part: bool = True
    arity: int = 1
    #: What the bound is multiplied by, for these arguments.
    growth: Callable = lambda *arguments: 1

    def write(self, part):
        """The ops that make `%r` of `%z` and `%w`."""
        if self.name in OWN:
            return f"%r = kin.complex {self.name} %z : !c"
        if self.name in ("abs", "angle"):
            return f"""%x = complex.{self.name} %z : !c
              %zero = arith.constant 0.0 : {part}
              %r = complex.create %x, %zero : !c"""
        if self.name == "powi":
            return f"""%x = complex.re %w : !c
              %n = arith.fptosi %x : {part} to i32
              %r = complex.powi %z, %n : !c, i32"""
        return f"%r = complex.{self.name} {'%z, %w' if self.arity == 2 else '%z'} : !c"


def join(real, imag):
    """Unlike `real + 1j * imag`, it keeps infinities and the signs of zeros."""
    whole = np.empty(np.shape(real), np.result_type(real, imag, np.complex64))
    whole.real, whole.imag = real, imag
    return whole


def by_parts(function):
    return lambda z: join(function(z.real), function(z.imag))


def special_log(log):
    return lambda z: by_parts(lambda x: x * log(np.e))(np.log(z))


def special_expm1(z):
    whole = np.exp(z)
    on_axis = np.expm1(z.real)
    return join(np.where(z.imag == 0, on_axis, whole.real - 1), whole.imag)


def special_log1p(z):
    whole = np.log(join(1 + z.real, z.imag))
    is_real = (z.imag == 0) & (z.real > -1)
    return join(np.where(is_real, np.log1p(z.real) + 0, whole.real), whole.imag)


def special_rsqrt(z):
    root = np.sqrt(z)
    norm = abs(root) ** 2
    found = join(root.real / norm, -root.imag / norm)
    found = np.where(
        np.isinf(z), join(np.zeros_like(norm), np.copysign(0, -z.imag)), found
    )
    return np.where(z == 0, complex(np.inf, np.nan), found)


def exact_atan2(y, x):
    return -1j * mp.log((x + 1j * y) / mp.sqrt(x * x + y * y))


def of_power(z, w):
    return 1 + abs(w) * (1 + abs(mp.log(z)))


INVERSES = ("asin", "acos", "atan", "asinh", "acosh", "atanh")
OWN = ("sinh", "cosh", "exp2", "log2", "log10", *INVERSES)
FUNCTIONS = [
    Function("abs", abs, np.abs, 2),
    Function("angle", mp.arg, np.angle, 2),
    Function("sign", mp.sign, lambda z: np.where(z == 0, z, np.sign(z)), 3),
    Function("sqrt", mp.sqrt, np.sqrt, 3),
    Function("rsqrt", lambda z: 1 / mp.sqrt(z), special_rsqrt, 8),
    Function("exp", mp.exp, np.exp, 5),
    Function("log", mp.log, np.log, 5),
    Function("log2", lambda z: mp.log(z) / mp.ln2, special_log(np.log2), 5),
    Function("log10", mp.log10, special_log(np.log10), 5),
    Function("log1p", lambda z: mp.log(1 + z), special_log1p, 5),
    *(
        Function(name, getattr(mp, name), getattr(np, name), 6)
        for name in ("sin", "cos", "sinh", "cosh")
    ),
    Function("tan", mp.tan, np.tan, 10),
    Function("tanh", mp.tanh, np.tanh, 10),
    *(
        Function(name, getattr(mp, name), getattr(np, f"arc{name[1:]}"), 6)
        for name in INVERSES
    ),
    Function("expm1", mp.expm1, special_expm1, 5, False),
    Function(
        "exp2",
        lambda z: mp.exp(z * mp.ln2),
        lambda z: np.exp(by_parts(lambda x: x * np.log(x.dtype.type(2)))(z)),
        4,
        False,
        growth=lambda z: 1 + abs(z.imag),
    ),
    Function("mul", lambda z, w: z * w, None, 3, False, 2),
    Function("div", lambda z, w: z / w, None, 4, False, 2),
    Function("atan2", exact_atan2, None, 8, False, 2),
    Function("pow", lambda z, w: mp.exp(w * mp.log(z)), None, 2, False, 2, of_power),
    Function("powi", lambda z, w: z ** int(w.real), None, 2, False, 2, of_power),
]
