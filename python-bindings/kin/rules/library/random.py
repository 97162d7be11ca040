"""`np.random`'s functions, and the methods of a `Generator`, with NumPy's streams.

A generator's distributions are NumPy's own C functions, with a shortcut for normal
numbers in src/Ziggurat.cpp. Those of `np.random` have older algorithms, which NumPy
does not export, so src/Random.cpp has the ones that differ.
"""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import _generator

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.definitions.effects import Effect
from kin.frontend.ir import casts, origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import NONE, Value, make_tuple, with_origin
from kin.rules.arrays.arrays import ArrayValue, integer
from kin.rules.library.definitions import (
    Given,
    check,
    helper,
    implements,
    method_of,
    refuse,
)
from kin.rules.library.native import call_c, need_host
from kin.rules.scalars.conversions import as_dtype
from kin.rules.scalars.num import Num

_Generator = types.NumPyRandomGeneratorType
# More than NumPy's `binomial_t` takes, where it keeps what it has prepared.
_BINOMIAL_WORDS = 32


def _draw_own(
    b: Builder, name: str, *args: Num | ArrayValue, result: types.Type = types.float64
) -> Value:
    need_host(b, "np.random")
    b.effects.add(Effect.DRAWS)
    return call_c(b, f"kinPython{name}", result, *(each.value for each in args))


def _draw(
    b: Builder, source: Value, name: str, result: types.Scalar, *args: Value
) -> Num:
    """`source` is a generator, or None for the stream of `np.random`."""
    if source.type == types.none:
        source = _draw_own(b, "GetBits", result=types.npy_rng)
    else:
        need_host(b, "a Generator")
        b.effects.add(Effect.USES_GENERATOR)
        if name in ("standard_normal", "normal"):
            number = Num(b, call_c(b, "kinPythonZiggurat", result, source))
            return Num(b, args[0]) + Num(b, args[1]) * number if args else number
    file = _generator.__file__
    return Num(b, call_c(b, f"random_{name}", result, source, *args, file=file))


def _repeat(
    b: Builder, size: Value, dtype: types.Scalar, draw: Callable[[], Num]
) -> Value:
    if size.type == types.none:
        return with_origin(draw().to(dtype).value, origins.PYTHON)
    array = ArrayValue(b, b.call(np.empty, size, b.freeze(dtype.numpy)))
    array.for_each(lambda position: array.store(draw().value, position))
    return array.value


def _fill(b: Builder, name: str, size: Value, dtype: type, *args: Num) -> Value:
    """An array that src/Random.cpp draws in one call."""
    array = b.call(np.empty, size, b.freeze(dtype))
    items, count = (
        ArrayValue(b, b.call(np.ravel, array)),
        Num(b, b.call(np.size, array)),
    )
    _draw_own(b, f"Fill{name}", items, count, *args, result=types.none)
    return array


class _Parameter(NamedTuple):
    name: str
    default: float | None = None
    #: What it must be.
    range: str = ""


_RANGES: dict[str, Callable[[Num], Num]] = {
    "at least 0": lambda x: ~(x < 0),
    "above 0": lambda x: ~(x <= 0),
    "from 0 to 1": lambda x: (x >= 0) & (x <= 1),
    "from 0 to 9e18": lambda x: (x >= 0) & (x <= 9e18),
}
_LOC, _SCALE = _Parameter("loc", 0), _Parameter("scale", 1, "at least 0")
_SHAPE, _A = _Parameter("shape", None, "at least 0"), _Parameter("a", None, "above 0")

#: Takes what calls src/Random.cpp, and the parameters.
_Formula = Callable[..., Num]


class _Distribution(NamedTuple):
    parameters: Sequence[_Parameter] = ()
    #: How `np.random` draws, if not as a generator does.
    legacy: _Formula | None = None
    result: types.Scalar = types.float64


_DISTRIBUTIONS = {
    "beta": _Distribution(
        (_A, _A._replace(name="b")), lambda draw, a, b: draw("Beta", a, b)
    ),
    "binomial": _Distribution(
        (_Parameter("n", None, "at least 0"), _Parameter("p", None, "from 0 to 1")),
        result=types.int64,
    ),
    "chisquare": _Distribution(
        (_A._replace(name="df"),), lambda draw, df: draw("Gamma", df / 2) * 2
    ),
    "exponential": _Distribution(
        (_SCALE,), lambda draw, scale: scale * draw("Exponential")
    ),
    "gamma": _Distribution(
        (_SHAPE, _SCALE), lambda draw, shape, scale: scale * draw("Gamma", shape)
    ),
    "gumbel": _Distribution((_LOC, _SCALE)),
    "laplace": _Distribution((_LOC, _SCALE)),
    "logistic": _Distribution((_LOC, _SCALE)),
    "lognormal": _Distribution(
        (_LOC._replace(name="mean"), _SCALE._replace(name="sigma")),
        lambda draw, mean, sigma: (mean + sigma * draw("Normal")).math("exp"),
    ),
    "normal": _Distribution(
        (_LOC, _SCALE), lambda draw, loc, scale: loc + scale * draw("Normal")
    ),
    "pareto": _Distribution(
        (_A,), lambda draw, a: (draw("Exponential") / a).math("exp") - 1
    ),
    "poisson": _Distribution(
        (_Parameter("lam", 1, "from 0 to 9e18"),), result=types.int64
    ),
    "random": _Distribution((), lambda draw: draw("Uniform")),
    "standard_exponential": _Distribution((), lambda draw: draw("Exponential")),
    "standard_gamma": _Distribution(
        (_SHAPE,), lambda draw, shape: draw("Gamma", shape)
    ),
    "standard_normal": _Distribution((), lambda draw: draw("Normal")),
    "uniform": _Distribution(
        (_Parameter("low", 0), _Parameter("high", 1)),
        lambda draw, low, span: low + span * draw("Uniform"),
    ),
}


def _bind(
    b: Builder,
    name: str,
    defaults: dict[str, object],
    args: Sequence[Value],
    kwargs: dict[str, Value],
) -> list[Value]:
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    listed = [inspect.Parameter(key, kind, default=x) for key, x in defaults.items()]
    try:
        given = inspect.Signature(listed).bind(*args, **kwargs).arguments
    except TypeError as problem:
        raise b.error(f"in this call of '{name}': {problem}") from None
    return [given.get(key) or b.freeze(default) for key, default in defaults.items()]


def _read_parameter(b: Builder, parameter: _Parameter, value: Value) -> Num:
    if not isinstance(value.type, types.Scalar):
        raise b.unsupported(
            f"{value.type} as the parameter '{parameter.name}'", "draw in a loop"
        )
    number = Num(b, b.cast(value, types.float64))
    if parameter.range:
        problem = f"{parameter.name} must be {parameter.range}"
        b.require(_RANGES[parameter.range](number).ir, ValueError, problem)
    return number


def _sample(
    name: str, b: Builder, source: Value, *args: Value, **kwargs: Value
) -> Value:
    parameters, legacy, result = _DISTRIBUTIONS[name]
    absent = inspect.Parameter.empty
    defaults = {x.name: absent if x.default is None else x.default for x in parameters}
    is_standard = source.type != types.none and name.startswith(("standard", "random"))
    more = {"size": None} | ({"dtype": np.float64} if is_standard else {})
    given = _bind(b, name, defaults | more, args, kwargs)  # type: ignore[operator]
    symbol, size = (
        "standard_uniform" if name == "random" else name,
        given[len(parameters)],
    )
    if is_standard and (result := as_dtype(b, given[-1])) is not types.float64:
        if result is not types.float32:
            raise b.error(f"'{name}' gives float32 or float64, not {result}")
        symbol += "_f"
    numbers = list(map(partial(_read_parameter, b), parameters, given))
    if name == "uniform":
        numbers[1] -= numbers[0]
        is_finite = abs(numbers[1]) < float("inf")
        b.require(is_finite.ir, OverflowError, "the range of 'uniform' is not finite")
        if source.type != types.none:
            b.require((numbers[1] >= 0).ir, ValueError, "high must be at least low")
    if name in ("random", "uniform") and source.type == types.none != size.type:
        drawn = _fill(b, "Uniform", size, np.float64)
        if numbers:
            b.call(operator.imul, drawn, numbers[1].value)
            b.call(operator.iadd, drawn, numbers[0].value)
        return drawn
    if legacy and source.type == types.none:
        return _repeat(
            b,
            size,
            result,
            lambda: legacy(lambda *x: Num(b, _draw_own(b, *x)), *numbers),
        )
    operands = [
        each.to(result).value if result is types.float32 else each.value
        for each in numbers
    ]
    if name == "binomial":
        prepared = b.call(np.zeros, b.freeze(_BINOMIAL_WORDS))
        operands = [operands[1], b.cast(given[0], types.int64), prepared]
    return _repeat(b, size, result, lambda: _draw(b, source, symbol, result, *operands))


def _sample_legacy(name: str, b: Builder, *args: Value, **kwargs: Value) -> Value:
    return _sample(name, b, NONE, *args, **kwargs)


def _sample_by_sizes(name: str, b: Builder, *sizes: Value) -> Value:
    return _sample(name, b, NONE, make_tuple(sizes) if sizes else NONE)


for _name in _DISTRIBUTIONS:
    rules.method(_Generator, _name)(partial(_sample, _name))
    rules.function(getattr(np.random, _name))(partial(_sample_legacy, _name))
rules.function(np.random.random_sample, np.random.ranf, np.random.sample)(
    partial(_sample_legacy, "random")
)
rules.function(np.random.rand)(partial(_sample_by_sizes, "random"))
rules.function(np.random.randn)(partial(_sample_by_sizes, "standard_normal"))


@rules.function(np.random.seed)
def _seed(b: Builder, seed: Value) -> Value | None:
    if not isinstance(seed.type, types.Integer):
        return None
    number = Num(b, b.cast(seed, types.int64))
    fits = number.as_unsigned() < 1 << 32
    b.require(fits.ir, ValueError, "a seed must be from 0 to 2**32 - 1")
    return _draw_own(b, "Seed", number, result=types.none)


@rules.primitive
def _draw_up_to(b: Builder, source: Value, last: Value) -> Value:
    return _draw(b, source, "interval", types.int64, b.cast(last, types.int64)).value


@rules.method(_Generator, "integers")
def _integers(
    b: Builder,
    source: Value,
    low: Value,
    high: Value = NONE,
    size: Value = NONE,
    dtype: Value | None = None,
    endpoint: Value | None = None,
) -> Value:
    result = as_dtype(b, dtype) if dtype else types.int64
    if not isinstance(result, types.Integer) or result.bitwidth < 32:
        raise b.unsupported(f"drawing {result}", "draw int32, and cast it")
    if high.type == types.none:
        low, high = b.freeze(0), low
    for each in (low, high):
        if not isinstance(each.type, types.Integer | types.Boolean):
            raise b.unsupported(f"{each.type} as a bound", "give integers")
    first, end = (Num(b, casts.to_int64(b, each)) for each in (low, high))
    is_closed = Num(b, b.truth(endpoint or NONE))
    b.require(
        ((first < end) | (is_closed & first.equals(end))).ir, ValueError, "low >= high"
    )
    last = (end - 1).unless(is_closed, end)
    fits = (first >= result.minval) & (last <= min(result.maxval, types.int64.maxval))
    b.require(fits.ir, ValueError, f"the bounds do not fit in {result}")
    span, zero = (last - first).value, integer(b, 0).value
    if source.type == types.none != size.type:
        drawn = _fill(b, "UpTo", size, np.int64, last - first)
        b.call(operator.iadd, drawn, first.value)
        return b.call(np.asarray, drawn, b.freeze(result.numpy))

    def draw() -> Num:
        if source.type == types.none:
            return first + Num(b, _draw_up_to(b, source, span))
        args = first.value, span, zero, b.boolean(False)
        return _draw(b, source, "bounded_uint64", types.int64, *args)

    return _repeat(b, size, result, draw)


@rules.function(np.random.randint)
def _randint(
    b: Builder,
    low: Value,
    high: Value = NONE,
    size: Value = NONE,
    dtype: Value | None = None,
) -> Value:
    return _integers(b, NONE, low, high, size, dtype)


@method_of(_Generator, "shuffle")
def _shuffle(source: Given, x: Given) -> None:
    for i in range(len(x) - 1, 0, -1):
        other = _draw_up_to(source, i)
        kept = x[other].copy() if isinstance(x, np.ndarray) and x.ndim > 1 else x[other]
        x[other] = x[i]
        x[i] = kept


@method_of(_Generator, "permutation")
def _permute(source: Given, x: Given) -> Given:
    made = np.arange(x) if isinstance(x, int | np.integer) else np.array(x)
    _shuffle(source, made)
    return made


@helper
def _weigh(source: Given, count: int, size: Given, p: Given) -> Given:
    weights = np.asarray(p, np.float64)
    check(len(weights) == count, "p has {0} items, not {1}", len(weights), count)
    sums = np.cumsum(weights)
    is_valid = weights.min() >= 0 and abs(sums[-1] - 1) < 1e-6
    check(is_valid, "p must not be negative, and must sum to 1")
    draws = np.random.random(size) if source is None else source.random(size)
    return np.searchsorted(sums / sums[-1], draws, side="right")


@method_of(_Generator, "choice")
def _choose(
    source: Given, a: Given, size: Given = None, replace: Given = True, p: Given = None
) -> Given:
    count = int(a) if isinstance(a, int | np.integer) else len(a)
    check(count > 0, "there is nothing to choose from")
    if not replace and size is not None:
        if source is not None or p is not None:
            refuse("this form of 'choice' with replace=False")
        wanted = int(np.prod(np.asarray(size)))
        check(wanted <= count, "cannot take {0} of {1} items", wanted, count)
        chosen = _permute(None, count)[:wanted].copy().reshape(size)
    elif p is not None:
        chosen = _weigh(source, count, size, p)
    elif source is None:
        chosen = np.random.randint(0, count, size)
    else:
        chosen = source.integers(0, count, size)
    return chosen if isinstance(a, int | np.integer) else np.asarray(a)[chosen]


@implements(np.random.shuffle)
def _shuffle_legacy(x: Given) -> None:
    _shuffle(None, x)


@implements(np.random.permutation)
def _permute_legacy(x: Given) -> Given:
    return _permute(None, x)


@implements(np.random.choice)
def _choose_legacy(
    a: Given, size: Given = None, replace: Given = True, p: Given = None
) -> Given:
    return _choose(None, a, size, replace, p)
