"""Arrays of ranges, grids, identities and windows."""

from __future__ import annotations

import operator

import numpy as np

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import SliceType, Value, as_items, make_tuple
from kin.rules.arrays.reductions import positions
from kin.rules.library.definitions import (
    Array,
    Flag,
    Given,
    Index,
    Operand,
    check,
    each,
    helper,
    implements,
    refuse,
    static,
)
from kin.rules.library.reductions import make_range
from kin.rules.library.selection import as_indices


@static
def _widen(dtype: Given) -> Given:
    return np.result_type(dtype, np.int64)


@implements(np.arange)
def arange(
    start: Given, stop: Given = None, step: Given = 1, dtype: Given = None
) -> Array:
    if stop is None:
        return arange(0, start, step, dtype)
    own = _widen(np.result_type(start.dtype, stop.dtype, step.dtype))
    if own.kind == "c":
        refuse("numpy.arange of complex numbers")
    if step == 0:
        raise ZeroDivisionError("the step of arange must not be zero")
    element = own if dtype is None else np.dtype(dtype)
    if own.kind == "f":
        count = np.ceil((np.float64(stop) - start) / step)
        check(count < 2.0**62, "arange cannot compute its length")
        length = int(max(count, 0))
    else:
        length = len(range(start, stop, step))
    first = start.astype(element)
    delta = (own.type(start) + step).astype(element) - first
    return first + positions(length).astype(element, copy=False) * delta


@implements(np.linspace)
def linspace(
    start: Operand,
    stop: Operand,
    num: Index = 50,
    endpoint: Given = True,
    retstep: Flag = False,
    dtype: Given = None,
) -> Given:
    check(num >= 0, "the number of samples, {0}, must not be negative", num)
    own = np.result_type(start, stop, 1.0)
    first, last = np.asarray(start, own), np.asarray(stop, own)
    delta = last - first
    parts = own.type(num - 1 if endpoint else num)
    step = delta / parts if num > int(endpoint) else delta * own.type(np.nan)
    numbers = np.expand_dims(
        positions(num), make_range(1, 1 + max(first.ndim, last.ndim))
    )
    samples = numbers.astype(own) * (step if num > int(endpoint) else delta) + first
    samples = np.where(
        numbers == (num - 1 if endpoint and num > 1 else -1), last, samples
    )
    if dtype is not None:
        is_whole = np.dtype(dtype).kind in ("i", "u")
        samples = (np.floor(samples) if is_whole else samples).astype(dtype, copy=False)
    return (samples, step) if retstep else samples


@implements(np.logspace)
def logspace(
    start: Operand,
    stop: Operand,
    num: Given = 50,
    endpoint: Given = True,
    base: Given = 10.0,
) -> Array:
    return np.power(base, linspace(start, stop, num, endpoint))


@implements(np.geomspace)
def geomspace(
    start: Array,
    stop: Array,
    num: Index = 50,
    endpoint: Given = True,
    dtype: Given = None,
) -> Array:
    check(np.all(start != 0) and np.all(stop != 0), "geomspace cannot include zero")
    own = np.result_type(
        start, stop, np.float64 if dtype is None else np.dtype(dtype), 1.0
    )
    sign = np.sign(start.astype(own))
    first, last = start.astype(own) / sign, stop.astype(own) / sign
    samples = logspace(np.log10(first), np.log10(last), num, endpoint)
    # The ends are exact.
    if endpoint:
        samples[-1:] = last
    samples[:1] = first
    return (samples * sign).astype(own if dtype is None else dtype, copy=False)


@helper
def _make_window(count: Given, level: Given, first: Given, second: Given) -> Array:
    """A sum of cosines, with these weights."""
    size = np.float64(count)
    angles = np.pi * arange(1 - size, size if size >= 1 else 1 - size, 2) / (size - 1)
    window = level + first * np.cos(angles)
    return np.where(
        size == 1, 1.0, window + second * np.cos(2 * angles) if second else window
    )


@implements(np.hanning)
def hanning(M: Given) -> Array:  # noqa: N803
    return _make_window(M, 0.5, 0.5, 0)


@implements(np.hamming)
def hamming(M: Given) -> Array:  # noqa: N803
    return _make_window(M, 0.54, 0.46, 0)


@implements(np.blackman)
def blackman(M: Given) -> Array:  # noqa: N803
    return _make_window(M, 0.42, 0.5, 0.08)


@implements(np.vander)
def vander(x: Array, N: Index = None, increasing: Given = False) -> Array:  # noqa: N803
    check(x.ndim == 1, "vander takes an array of one dimension")
    result = np.ones((len(x), len(x) if N is None else N), _widen(x.dtype))
    powers = (result if increasing else result[:, ::-1])[:, 1:]
    powers[...] = np.cumprod(np.broadcast_to(x[:, None], powers.shape), 1, result.dtype)
    return result


@implements(np.eye)
def eye(N: Index, M: Index = None, k: Index = 0, dtype: Given = float) -> Array:  # noqa: N803
    columns = N if M is None else M
    check(N >= 0 and columns >= 0, "an array cannot have a negative size")
    return (positions(N)[:, None] == positions(columns) - k).astype(dtype, copy=False)


@implements(np.identity)
def identity(n: Given, dtype: Given = None) -> Array:
    return eye(n, dtype=float if dtype is None else dtype)


@helper
def _open_grid(vectors: Given, axis: Given = 0) -> Given:
    if axis == len(vectors):
        return ()
    others = make_range(0, axis) + make_range(axis + 1, len(vectors))
    return (np.expand_dims(vectors[axis], others), *_open_grid(vectors, axis + 1))


@implements(np.ix_)
def index_grid(*args: Given) -> Given:
    return _open_grid(each(_as_positions, args))


@helper
def _as_positions(listed: Given) -> Array:
    given = as_indices(listed)
    check(given.ndim == 1, "ix_ takes arrays of one dimension")
    return np.flatnonzero(given) if given.dtype.kind == "b" else given


@helper
def _spread(vector: Array, shape: Given) -> Array:
    return np.broadcast_to(vector, shape).astype(vector.dtype, "C")


@implements(np.meshgrid)
def meshgrid(*xi: Given, sparse: Flag = False, indexing: Given = "xy") -> Given:
    check(indexing in ("xy", "ij"), "indexing is 'xy' or 'ij'")
    if indexing == "xy" and len(xi) > 1:
        grids = meshgrid(xi[1], xi[0], *xi[2:], sparse=sparse, indexing="ij")
        return (grids[1], grids[0], *grids[2:])
    vectors = each(np.ravel, xi)
    if sparse:
        return each(np.copy, _open_grid(vectors))
    return each(_spread, _open_grid(vectors), each(len, vectors))


@implements(np.indices)
def indices(dimensions: Index, dtype: Given = int) -> Array:
    return np.stack(meshgrid(*each(np.arange, dimensions), indexing="ij"), dtype=dtype)


@helper
def list_steps(start: Given, stop: Given, step: Given) -> Array:
    """An imaginary step is a count of samples."""
    first = 0 if start is None else start
    if isinstance(step, complex):
        return linspace(first, stop, int(abs(step)))
    return arange(first, stop, 1 if step is None else step)


@helper
def _make_grid(vectors: Given, is_open: Flag) -> Given:
    alike = each(np.astype, vectors, np.result_type(*vectors))
    return _open_grid(alike) if is_open else np.stack(meshgrid(*alike, indexing="ij"))


@rules.function(operator.getitem)
def get_grid(b: Builder, grid: Value, index: Value) -> Value | None:
    slices = as_items(index)
    is_grid = grid.constant is np.mgrid or grid.constant is np.ogrid
    if not (is_grid and all(isinstance(x.type, SliceType) for x in slices)):
        return None
    vectors = [b.call(list_steps, *x.items) for x in slices]
    if not isinstance(index.type, types.Tuple):
        return vectors[0]
    return b.call(_make_grid, make_tuple(vectors), b.freeze(grid.constant is np.ogrid))
