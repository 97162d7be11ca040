"""QR, singular values and Hermitian eigenvalues, and what is computed from them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from kin.rules.library.definitions import (
    Array,
    Flag,
    Given,
    Operand,
    check,
    helper,
    implements,
    refuse,
)
from kin.rules.library.lapack import (
    call_with_workspace,
    check_square,
    choose_dtypes,
    from_lapack,
    need_matrices,
    real_part,
    to_lapack,
    uses_lapack,
)
from kin.rules.library.statistics import square_magnitude


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


@helper
def _make_identities(count: int, rows: int, columns: int, dtype: Given) -> Array:
    """The factors of an empty matrix, which LAPACK would leave unwritten."""
    one = np.eye(columns, rows, dtype=dtype)
    return np.broadcast_to(one, (count, columns, rows)).copy()


@helper
def _adjoint(a: Array) -> Array:
    return np.conj(np.swapaxes(a, -1, -2))


@uses_lapack
def _reflect(a: Array, width: Given) -> Array:
    """Leaves each R in the upper triangle, and gives `width` columns of each Q."""
    count, n, m = a.shape
    k, expand = min(m, n), "ungqr" if a.dtype.kind == "c" else "orgqr"
    q, scales = _make_identities(count, m, width, a.dtype), np.empty(k, a.dtype)
    for i in range(count if k else 0):
        call_with_workspace("geqrf", a.dtype, (m, n, a[i], m, scales), ())
        if width:
            q[i, :k] = a[i, :k]
            call_with_workspace(expand, a.dtype, (m, width, k, q[i], m, scales), ())
    return q


@implements(np.linalg.qr)
def qr(a: Array, mode: Given = "reduced") -> Given:
    need_matrices(a.ndim)
    if mode not in ("reduced", "complete", "r"):
        refuse("this mode of numpy.linalg.qr")
    wide, result = choose_dtypes(a.dtype)
    factors = to_lapack(a, wide)
    rank = a.shape[-2] if mode == "complete" else min(a.shape[-2:])
    q = _reflect(factors, 0 if mode == "r" else rank)
    r = np.triu(from_lapack(factors, a.shape[:-2], result)[..., :rank, :])
    return r if mode == "r" else QRResult(from_lapack(q, a.shape[:-2], result), r)


@uses_lapack
def _decompose(a: Array, job: Given) -> Given:
    """`job` asks for all the singular vectors, some, or none, as "A", "S" or "N"."""
    count, n, m = a.shape
    k = min(m, n)
    left, right = (m, n) if job == "A" else (k, k) if job == "S" else (0, 0)
    u = _make_identities(count, m, left, a.dtype)
    vh = _make_identities(count, right, n, a.dtype)
    s, integers = np.empty((count, k)), np.empty(8 * k, np.int32)
    if a.dtype.kind == "c":
        size = 7 * k if job == "N" else k * max(5 * k + 7, 2 * max(m, n) + 2 * k + 1)
        scratch: Given = np.empty(size), integers
    else:
        scratch = (integers,)
    for i in range(count if k else 0):
        args = job, m, n, a[i], m, s[i], u[i], m, vh[i], max(right, 1)
        # LAPACK may never return from an infinity.
        if not np.isfinite(a[i]).all() or call_with_workspace(
            "gesdd", a.dtype, args, scratch
        ):
            raise np.linalg.LinAlgError("SVD did not converge")
    return u, s, vh


@implements(np.linalg.svd)
def svd(a: Array, full_matrices: Given = True, compute_uv: Flag = True) -> Given:
    need_matrices(a.ndim)
    wide, result = choose_dtypes(a.dtype)
    batch, stack = a.shape[:-2], to_lapack(a, wide)
    if not compute_uv:
        u, s, vh = _decompose(stack, "N")
    else:
        u, s, vh = _decompose(stack, "A") if full_matrices else _decompose(stack, "S")
    values = s.reshape(batch + s.shape[1:]).astype(real_part(result), copy=False)
    if not compute_uv:
        return values
    return SVDResult(
        from_lapack(u, batch, result), values, from_lapack(vh, batch, result)
    )


@implements(np.linalg.svdvals)
def svdvals(x: Array) -> Array:
    return svd(x, compute_uv=False)


@helper
def _invert_values(s: Array, tolerance: Array) -> Array:
    """A singular value counts as 0 up to this share of the greatest."""
    cutoff = tolerance[..., None] * s.max(-1, keepdims=True, initial=0)
    return np.where(s > cutoff, 1 / s, 0)


@implements(np.linalg.pinv)
def pinv(a: Array, rcond: Operand = None) -> Array:
    u, s, vh = svd(a, False)
    inverses = _invert_values(s, 1e-15 if rcond is None else rcond)
    return _adjoint(vh) @ (inverses[..., None] * _adjoint(u))


@implements(np.linalg.matrix_rank)
def matrix_rank(A: Array, tol: Array = None) -> Given:  # noqa: N803
    if A.ndim < 2:
        return int(np.any(A != 0))
    s = svdvals(A)
    if tol is not None:
        return np.count_nonzero(s > tol[..., None], axis=-1)
    share = max(A.shape[-2:]) * np.finfo(s.dtype).eps
    return np.count_nonzero(s > s.max(-1, keepdims=True, initial=0) * share, axis=-1)


@implements(np.linalg.lstsq)
def lstsq(a: Array, b: Array, rcond: Given = None) -> Given:
    check(a.ndim == 2 and b.ndim in (1, 2), "lstsq takes a matrix, and 1 or 2 axes")
    if b.ndim == 1:
        x, residuals, rank, s = lstsq(a, b[:, None], rcond)
        return x[:, 0], residuals, rank, s
    m, n = a.shape
    if len(b) != m:
        raise np.linalg.LinAlgError("Incompatible dimensions")
    wide, result = choose_dtypes(a.dtype, b.dtype)
    matrix, sides = a.astype(wide, copy=False), b.astype(wide, copy=False)
    u, s, vh = svd(matrix, False)
    eps = np.finfo(np.float64).eps
    share = eps * max(m, n) if rcond is None else rcond if 0 < rcond < 1 else eps / 2
    inverses = _invert_values(s, share)
    x = _adjoint(vh) @ (inverses[:, None] * (_adjoint(u) @ sides))
    rank = np.count_nonzero(inverses)
    count = b.shape[1] if rank == n < m else 0
    residuals = square_magnitude(sides[:, :count] - matrix @ x[:, :count]).sum(0)
    real = real_part(result)
    return x.astype(result), residuals.astype(real), np.int32(rank), s.astype(real)


@uses_lapack
def _diagonalize(a: Array, job: Given, triangle: Given) -> Array:
    """Gives the eigenvalues. If `job` is "V", the eigenvectors replace each matrix."""
    count, n, _ = a.shape
    w = np.empty((count, n))
    # The manual's least sizes of the arrays that follow the workspace.
    integers = np.empty(3 + 5 * n, np.int32)
    scratch: Given = integers, len(integers)
    if a.dtype.kind == "c":
        reals = np.empty(1 + 5 * n + (2 * n * n if job == "V" else 0))
        scratch = reals, len(reals), *scratch
    name = "heevd" if a.dtype.kind == "c" else "syevd"
    for i in range(count if n else 0):
        args = job, triangle, n, a[i], n, w[i]
        if call_with_workspace(name, a.dtype, args, scratch):
            raise np.linalg.LinAlgError("Eigenvalues did not converge")
    return w


@helper
def _find_eigenvalues(a: Array, job: Given, triangle: Given) -> Given:
    check_square(a)
    check(triangle.upper() in ("L", "U"), "UPLO is 'L' or 'U'")
    wide, result = choose_dtypes(a.dtype)
    stack = to_lapack(a, wide)
    w = _diagonalize(stack, job, triangle).reshape(a.shape[:-1])
    return w.astype(real_part(result), copy=False), stack, result


@implements(np.linalg.eigh)
def eigh(a: Array, UPLO: Given = "L") -> Given:  # noqa: N803
    w, stack, result = _find_eigenvalues(a, "V", UPLO)
    return EighResult(w, from_lapack(stack, a.shape[:-2], result))


@implements(np.linalg.eigvalsh)
def eigvalsh(a: Array, UPLO: Given = "L") -> Array:  # noqa: N803
    return _find_eigenvalues(a, "N", UPLO)[0]
