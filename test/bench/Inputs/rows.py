"""Loops over the rows of a matrix, dense or sparse."""

import math

import numpy as np
from numba import njit, prange

rng = np.random.default_rng(0)


@njit
def sparse_product(starts, columns, values, x):
    y = np.zeros(len(starts) - 1)
    for row in range(len(y)):
        for k in range(starts[row], starts[row + 1]):
            y[row] += values[k] * x[columns[k]]
    return y


@njit(parallel=True)
def parallel_sparse_product(starts, columns, values, x):
    y = np.empty(len(starts) - 1)
    for row in prange(len(y)):
        total = 0.0
        for k in range(starts[row], starts[row + 1]):
            total += values[k] * x[columns[k]]
        y[row] = total
    return y


def make_sparse(rows=50_000):
    starts = np.concatenate(([0], np.cumsum(rng.integers(4, 30, rows))))
    columns = rng.integers(0, rows, starts[-1], np.int32)
    return starts, columns, rng.random(starts[-1]), rng.random(rows)


@njit
def distance(a, b):
    total = 0.0
    for k in range(len(a)):
        total += (a[k] - b[k]) ** 2
    return total


@njit(parallel=True)
def nearest(points, centres):
    labels = np.empty(len(points), np.int64)
    for i in prange(len(points)):
        best, least = 0, np.inf
        for c in range(len(centres)):
            d = distance(points[i], centres[c])
            if d < least:
                best, least = c, d
        labels[i] = best
    return labels


@njit
def find(row, value):
    low, high = 0, len(row)
    while low < high:
        middle = (low + high) // 2
        if row[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low


@njit
def search_rows(table, values):
    out = np.empty(len(values), np.int64)
    for i in range(len(values)):
        out[i] = find(table[i % len(table)], values[i])
    return out


@njit(parallel=True)
def softmax(x):
    out = np.empty_like(x)
    for i in prange(x.shape[0]):
        top = x[i, 0]
        for j in range(1, x.shape[1]):
            top = max(top, x[i, j])
        total = 0.0
        for j in range(x.shape[1]):
            out[i, j] = math.exp(x[i, j] - top)
            total += out[i, j]
        for j in range(x.shape[1]):
            out[i, j] /= total
    return out


@njit
def standardize(x, out):
    rows, columns = x.shape
    for i in range(rows):
        mean = 0.0
        for j in range(columns):
            mean += x[i, j]
        mean /= columns
        variance = 0.0
        for j in range(columns):
            variance += (x[i, j] - mean) ** 2
        scale = 1.0 / math.sqrt(variance / columns)
        for j in range(columns):
            out[i, j] = (x[i, j] - mean) * scale
    return out


@njit
def histogram(x, bins, low, high):
    counts = np.zeros(bins, np.int64)
    for i in range(len(x)):
        k = int((x[i] - low) / (high - low) * bins)
        if 0 <= k < bins:
            counts[k] += 1
    return counts


@njit
def group_sums(labels, rows, groups):
    sums = np.zeros((groups, rows.shape[1]))
    for i in range(len(labels)):
        for j in range(rows.shape[1]):
            sums[labels[i], j] += rows[i, j]
    return sums


@njit
def matrix_vector(a, x):
    y = np.zeros(a.shape[0])
    for i in range(a.shape[0]):
        for j in range(a.shape[1]):
            y[i] += a[i, j] * x[j]
    return y


PROGRAMS = {
    sparse_product: make_sparse,
    parallel_sparse_product: make_sparse,
    nearest: lambda: (rng.random((20_000, 12)), rng.random((20, 12))),
    search_rows: lambda: (np.sort(rng.random((100, 500))), rng.random(100_000)),
    softmax: lambda: (rng.normal(size=(2000, 300)),),
    standardize: lambda: (rng.random((3000, 250)), np.zeros((3000, 250))),
    histogram: lambda: (rng.normal(size=2_000_000), 100, -3.0, 3.0),
    group_sums: lambda: (rng.integers(0, 50, 100_000), rng.random((100_000, 10)), 50),
    matrix_vector: lambda: (rng.random((1000, 900)), rng.random(900)),
}
