"""Python's `random` module. After `random.seed`, it draws what Python's would.

Each thread has a Mersenne Twister for it, in src/Random.cpp. The distributions use the
algorithms that CPython does, and take their uniform numbers in the same order.
"""

from __future__ import annotations

import math
import random

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value, with_origin
from kin.rules.library.definitions import Given, Index, helper, implements
from kin.rules.library.native import call_c, need_host
from kin.rules.scalars.num import Num


def _call_stream(b: Builder, name: str, result: types.Type, *args: Value) -> Value:
    need_host(b, "the module random")
    found = call_c(b, f"kinPythonModule{name}", result, *args)
    return with_origin(found, origins.PYTHON)


@rules.function(random.seed)
def _seed(b: Builder, a: Value) -> Value | None:
    if not isinstance(a.type, types.Integer):
        return None
    size = Num(b, a).magnitude().to(types.uint64)
    return _call_stream(b, "Seed", types.none, size.value)


@rules.function(random.random)
def _random(b: Builder) -> Value:
    return _call_stream(b, "Uniform", types.float64)


@rules.primitive
def _draw_normal(b: Builder) -> Value:
    return _call_stream(b, "Normal", types.float64)


@rules.primitive
def _draw_bits(b: Builder, count: Value) -> Value:
    return _call_stream(b, "Bits", types.uint64, b.from_index(b.to_index(count)))


@rules.primitive
def _draw_below(b: Builder, count: Value) -> Value:
    return _call_stream(b, "Below", types.int64, count)


@implements(random.getrandbits)
def _get_bits(k: Index) -> Given:
    if k < 0:
        raise ValueError("the number of bits must not be negative")
    if k > 64:
        raise OverflowError("an integer has at most 64 bits")
    return _draw_bits(k)


@implements(random.randrange)
def _draw_in_range(start: Index, stop: Index = None, step: Index = 1) -> Given:
    numbers = range(start) if stop is None else range(start, stop, step)
    if len(numbers) == 0:
        raise ValueError("the range to draw from is empty")
    return (0 if stop is None else start) + step * _draw_below(len(numbers))


@implements(random.randint)
def _draw_between(a: Index, b: Index) -> Given:
    return _draw_in_range(a, b + 1)


@implements(random.choice)
def _choose(seq: Given) -> Given:
    if len(seq) == 0:
        raise IndexError("there is nothing to choose from")
    return seq[_draw_below(len(seq))]


@implements(random.shuffle)
def _shuffle(x: Given) -> None:
    for i in range(len(x) - 1, 0, -1):
        other = _draw_below(i + 1)
        x[i], x[other] = x[other], x[i]


@implements(random.uniform)
def _uniform(a: Given, b: Given) -> Given:
    return a + (b - a) * random.random()


@implements(random.triangular)
def _triangular(low: Given = 0.0, high: Given = 1.0, mode: Given = None) -> Given:
    u, span = random.random(), high - low
    if span == 0:
        return low
    peak = 0.5 if mode is None else (mode - low) / span
    if u > peak:
        return high - span * math.sqrt((1 - u) * (1 - peak))
    return low + span * math.sqrt(u * peak)


@implements(random.gauss)
def _gauss(mu: Given = 0.0, sigma: Given = 1.0) -> Given:
    return mu + _draw_normal() * sigma


@implements(random.normalvariate)
def _normal(mu: Given = 0.0, sigma: Given = 1.0) -> Given:
    """By Kinderman and Monahan's ratio of uniform numbers."""
    while True:
        u, v = random.random(), 1 - random.random()
        z = 4 * math.exp(-0.5) / math.sqrt(2) * (u - 0.5) / v
        if z * z / 4 <= -math.log(v):
            return mu + z * sigma


@implements(random.lognormvariate)
def _lognormal(mu: Given, sigma: Given) -> Given:
    return math.exp(_normal(mu, sigma))


@implements(random.expovariate)
def _exponential(lambd: Given = 1.0) -> Given:
    return -math.log(1 - random.random()) / lambd


@implements(random.paretovariate)
def _pareto(alpha: Given) -> Given:
    return (1 - random.random()) ** (-1 / alpha)


@implements(random.weibullvariate)
def _weibull(alpha: Given, beta: Given) -> Given:
    return alpha * _exponential() ** (1 / beta)


@helper
def _gamma_above_one(shape: Given) -> Given:
    """By Cheng's rejection from a log-logistic distribution."""
    root = math.sqrt(2 * shape - 1)
    while True:
        u = random.random()
        if 1e-7 < u < 1 - 1e-7:
            bound = u * u * (1 - random.random())
            v = math.log(u / (1 - u)) / root
            x = shape * math.exp(v)
            if shape - math.log(4) + (shape + root) * v - x >= math.log(bound):
                return x


@helper
def _gamma_below_one(shape: Given) -> Given:
    """By Ahrens and Dieter's rejection from a power and an exponential tail."""
    area = (math.e + shape) / math.e
    while True:
        p = area * random.random()
        x = p ** (1 / shape) if p <= 1 else -math.log((area - p) / shape)
        if random.random() <= (math.exp(-x) if p <= 1 else x ** (shape - 1)):
            return x


@implements(random.gammavariate)
def _gamma(alpha: Given, beta: Given) -> Given:
    shape = float(alpha)
    if not (0 < shape < math.inf and beta > 0):
        raise ValueError("alpha and beta must be above 0, and alpha finite")
    if shape == 1:
        return _exponential() * beta
    return (_gamma_above_one(shape) if shape > 1 else _gamma_below_one(shape)) * beta


@implements(random.betavariate)
def _beta(alpha: Given, beta: Given) -> Given:
    x = _gamma(alpha, 1.0)
    return x / (x + _gamma(beta, 1.0)) if x else 0.0
