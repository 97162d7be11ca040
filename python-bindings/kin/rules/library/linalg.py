"""Norms, linear systems, determinants and powers of matrices."""

from __future__ import annotations

import numpy as np

from kin.rules.library.definitions import (
    Array,
    Axis,
    Flag,
    Given,
    Index,
    check,
    helper,
    implements,
    is_constant,
    need_kinds,
    static,
)
from kin.rules.library.lapack import (
    call_lapack,
    check_square,
    choose_dtypes,
    from_lapack,
    real_part,
    to_lapack,
    uses_lapack,
)
from kin.rules.library.reductions import list_reduced
from kin.rules.library.statistics import square_magnitude, to_inexact

_INVERTIBLE = (np.float32, np.float64, np.complex64, np.complex128)


@helper
def _norm_of_vectors(x: Array, order: Given, axis: Axis, keepdims: Flag) -> Array:
    if order == 2:
        return np.sqrt(np.sum(square_magnitude(x), axis, keepdims=keepdims))
    size = np.abs(x)
    if order == 1:
        return np.sum(size, axis, keepdims=keepdims)
    if order == 0:
        return np.sum(size != 0, axis, size.dtype, keepdims=keepdims)
    if order == np.inf:
        return np.max(size, axis, keepdims=keepdims, initial=0)
    if order == -np.inf:
        return np.min(size, axis, keepdims=keepdims)
    power = size.dtype.type(order)
    return np.sum(size**power, axis, keepdims=keepdims) ** (1 / power)


@helper
def _norm_of_spectrum(x: Array, order: Given) -> Array:
    s = np.linalg.svdvals(x)
    if isinstance(order, str):
        check(order == "nuc", "this is no norm of a matrix")
        return s.sum(-1)
    check(abs(order) == 2, "this is no norm of a matrix")
    return s.max(-1, initial=0) if order > 0 else s.min(-1)


@implements(np.linalg.norm)
def norm(
    x: Array, ord: Given = None, axis: Axis = None, keepdims: Flag = False
) -> Array:
    x = x.astype(to_inexact(x.dtype), copy=False)
    axes = list_reduced(axis, x.ndim)
    check(
        len(axes) in (1, 2) or (ord is None and axis is None),
        "a norm is over 1 or 2 axes",
    )
    if ord is None or (isinstance(ord, str) and ord == "fro" and len(axes) == 2):
        return _norm_of_vectors(x, 2, axis, keepdims)
    if len(axes) == 1:
        check(not isinstance(ord, str), "this is no norm of a vector")
        return _norm_of_vectors(x, ord, axis, keepdims)
    if not _is_sum_of_lines(ord):
        size = _norm_of_spectrum(np.moveaxis(x, axes, (-2, -1)), ord)
        return np.expand_dims(size, axes) if keepdims else size
    sums = np.sum(np.abs(x), axes[0 if abs(ord) == 1 else 1], keepdims=True)
    return (
        np.max(sums, axes, keepdims=keepdims, initial=0)
        if ord > 0
        else np.min(sums, axes, keepdims=keepdims)
    )


@static
def _is_sum_of_lines(order: Given) -> bool:
    return order in (1, -1, np.inf, -np.inf)


@uses_lapack
def _solve(a: Array, b: Array) -> None:
    count, width, n = b.shape
    pivots = np.empty(n, np.int32)
    for i in range(count if n else 0):
        if call_lapack("gesv", a.dtype, n, width, a[i], n, pivots, b[i], n):
            raise np.linalg.LinAlgError("Singular matrix")


@uses_lapack
def _factor(a: Array) -> None:
    """Into L and U. Each swap of two rows negates the first element of the diagonal."""
    count, n, _ = a.shape
    pivots = np.empty(n, np.int32)
    for i in range(count if n else 0):
        call_lapack("getrf", a.dtype, n, n, a[i], n, pivots)
        for row in range(n):
            if pivots[row] != row + 1:
                a[i, 0, 0] = -a[i, 0, 0]


@uses_lapack
def _factor_symmetric(a: Array) -> None:
    count, n, _ = a.shape
    for i in range(count if n else 0):
        if call_lapack("potrf", a.dtype, "L", n, a[i], n):
            raise np.linalg.LinAlgError("Matrix is not positive definite")


@implements(np.linalg.solve)
def solve(a: Array, b: Array) -> Array:
    check_square(a)
    check(b.ndim > 0, "the right-hand side needs at least 1 dimension")
    if b.ndim == 1:
        return solve(a, b[:, None])[..., 0]
    check(
        a.shape[-1] == b.shape[-2],
        "a matrix of {0} rows cannot solve for {1}",
        a.shape[-1],
        b.shape[-2],
    )
    wide, result = choose_dtypes(a.dtype, b.dtype)
    batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    unknowns = to_lapack(np.broadcast_to(b, batch + b.shape[-2:]), wide)
    _solve(to_lapack(np.broadcast_to(a, batch + a.shape[-2:]), wide), unknowns)
    return from_lapack(unknowns, batch, result)


@implements(np.linalg.inv)
def inv(a: Array) -> Array:
    check_square(a)
    return solve(a, np.eye(a.shape[-1], dtype=a.dtype))


@implements(np.linalg.matrix_power)
def matrix_power(a: Array, n: Index) -> Array:
    check_square(a)
    need_kinds("the exponent of matrix_power", "biu", n.dtype)
    if not is_constant(n) and a.dtype not in _INVERTIBLE:
        # The inverse has another dtype, or none.
        check(n >= 0, "a negative power of this dtype must be known when compiling")
    elif n < 0:
        return _raise_matrix(inv(a), -int(n))
    if n == 0:
        return np.broadcast_to(np.eye(a.shape[-1], dtype=a.dtype), a.shape).copy()
    return a if n == 1 else _raise_matrix(a, int(n))


@helper
def _raise_matrix(a: Array, n: Given) -> Array:
    """By squaring, from the highest bit of a positive `n`."""
    if is_constant(n) and n <= 2:
        return a @ a if n == 2 else a
    bit = 1
    while bit <= n >> 1:
        bit <<= 1
    result = a.copy()
    while bit > 1:
        bit >>= 1
        result = result @ result
        if n & bit:
            result = result @ a
    return result


@implements(np.linalg.cholesky)
def cholesky(a: Array, *, upper: Flag = False) -> Array:
    check_square(a)
    wide, result = choose_dtypes(a.dtype)
    factors = to_lapack(np.swapaxes(a, -1, -2) if upper else a, wide)
    _factor_symmetric(factors)
    if upper:
        return np.triu(factors.reshape(a.shape)).astype(result, copy=False)
    return from_lapack(np.triu(factors), a.shape[:-2], result)


@implements(np.linalg.slogdet)
def slogdet(a: Array) -> Given:
    """A plain tuple."""
    check_square(a)
    wide, result = choose_dtypes(a.dtype)
    sign, logarithm = _measure(a, wide)
    return sign.astype(result), logarithm.astype(real_part(result))


@helper
def _measure(a: Array, dtype: Given) -> Given:
    factors = to_lapack(a, dtype)
    _factor(factors)
    pivots = np.diagonal(factors.reshape(a.shape), 0, -2, -1)
    return np.prod(np.sign(pivots), -1), np.sum(np.log(np.abs(pivots)), -1)


@implements(np.linalg.det)
def det(a: Array) -> Array:
    check_square(a)
    wide, result = choose_dtypes(a.dtype)
    sign, logarithm = _measure(a, wide)
    return (sign * np.exp(logarithm) + 0.0).astype(result, copy=False)
