"""Norms, and factorizations, which call LAPACK in double precision as NumPy does."""

from __future__ import annotations

import numpy as np

from kin.rules.library.definitions import (
    Array,
    Axis,
    Flag,
    Given,
    check,
    helper,
    implements,
    is_constant,
    need_kinds,
    on_host,
    refuse,
    static,
)
from kin.rules.library.native import call_native, need_lapack
from kin.rules.library.reductions import list_reduced, make_range, multiply_sizes
from kin.rules.library.statistics import square_magnitude, to_inexact

_CALLS_LAPACK = "it calls LAPACK"
_INVERTIBLE = (np.float32, np.float64, np.complex64, np.complex128)


@helper
def _norm_of_vectors(x: Array, order: Given, axis: Axis, keepdims: Flag) -> Array:
    size = np.abs(x)
    if order == 2:
        return np.sqrt(np.sum(square_magnitude(x), axis, keepdims=keepdims))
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
        refuse("a matrix norm that needs singular values")
    sums = np.sum(np.abs(x), axes[0 if abs(ord) == 1 else 1], keepdims=True)
    return (
        np.max(sums, axes, keepdims=keepdims, initial=0)
        if ord > 0
        else np.min(sums, axes, keepdims=keepdims)
    )


@static
def _is_sum_of_lines(order: Given) -> bool:
    return order in (1, -1, np.inf, -np.inf)


@static
def _choose_dtypes(*given: Given) -> Given:
    """The type to compute in, and the result's."""
    if np.float16 in given:
        raise TypeError("array type float16 is unsupported in linalg")
    result = np.result_type(
        *(each if each.kind in "fc" else np.float64 for each in given)
    )
    return np.result_type(result, np.float64), result


@helper
def _check_square(a: Array) -> None:
    if a.ndim < 2:
        _refuse_rank(a.ndim)
    if a.shape[-1] != a.shape[-2]:
        raise np.linalg.LinAlgError("Last 2 dimensions of the array must be square")


@static
def _refuse_rank(rank: int) -> None:
    raise ValueError(f"a matrix needs at least 2 dimensions, not {rank}")


@helper
def _transpose(a: Array, dtype: Given) -> Array:
    """A copy, which takes each matrix to Fortran's order or back."""
    return np.swapaxes(a, -1, -2).astype(dtype, "C")


@helper
def _count_matrices(a: Array) -> int:
    count: int = multiply_sizes(a.shape, make_range(0, a.ndim - 2))
    return count


@on_host(_CALLS_LAPACK)
def _solve(a: Array, b: Array) -> Given:
    return call_native(
        "solve", a, b, a.dtype.num, _count_matrices(a), b.shape[-1], b.shape[-2]
    )


@on_host(_CALLS_LAPACK)
def _factor(a: Array) -> None:
    call_native("factor", a, a.dtype.num, _count_matrices(a), a.shape[-1])


@on_host(_CALLS_LAPACK)
def _factor_symmetric(a: Array) -> Given:
    return call_native("cholesky", a, a.dtype.num, _count_matrices(a), a.shape[-1])


@implements(np.linalg.solve)
def solve(a: Array, b: Array) -> Array:
    need_lapack()
    _check_square(a)
    check(b.ndim > 0, "the right-hand side needs at least 1 dimension")
    if b.ndim == 1:
        return solve(a, b[:, None])[..., 0]
    check(
        a.shape[-1] == b.shape[-2],
        "a matrix of {0} rows cannot solve for {1}",
        a.shape[-1],
        b.shape[-2],
    )
    wide, result = _choose_dtypes(a.dtype, b.dtype)
    batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    unknowns = _transpose(np.broadcast_to(b, batch + b.shape[-2:]), wide)
    if _solve(_transpose(np.broadcast_to(a, batch + a.shape[-2:]), wide), unknowns):
        raise np.linalg.LinAlgError("Singular matrix")
    return _transpose(unknowns, result)


@implements(np.linalg.inv)
def inv(a: Array) -> Array:
    need_lapack()
    _check_square(a)
    return solve(a, np.eye(a.shape[-1], dtype=a.dtype))


@implements(np.linalg.matrix_power)
def matrix_power(a: Array, n: Given) -> Array:
    _check_square(a)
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
    need_lapack()
    _check_square(a)
    wide, result = _choose_dtypes(a.dtype)
    factors = _transpose(np.swapaxes(a, -1, -2) if upper else a, wide)
    if _factor_symmetric(factors):
        raise np.linalg.LinAlgError("Matrix is not positive definite")
    return (
        np.triu(factors).astype(result, copy=False)
        if upper
        else _transpose(np.triu(factors), result)
    )


@implements(np.linalg.slogdet)
def slogdet(a: Array) -> Given:
    """A plain tuple."""
    need_lapack()
    _check_square(a)
    wide, result = _choose_dtypes(a.dtype)
    sign, logarithm = _measure(a, wide)
    return sign.astype(result), logarithm.astype(np.abs(result.type(0)).dtype)


@helper
def _measure(a: Array, dtype: Given) -> Given:
    factors = _transpose(a, dtype)
    _factor(factors)
    pivots = np.diagonal(factors, 0, -2, -1)
    return np.prod(np.sign(pivots), -1), np.sum(np.log(np.abs(pivots)), -1)


@implements(np.linalg.det)
def det(a: Array) -> Array:
    need_lapack()
    _check_square(a)
    wide, result = _choose_dtypes(a.dtype)
    sign, logarithm = _measure(a, wide)
    return (sign * np.exp(logarithm) + 0.0).astype(result, copy=False)
