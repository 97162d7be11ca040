"""Loops in which each iteration needs the one before."""

import math

import numpy as np
from numba import njit

rng = np.random.default_rng(0)


@njit
def edit_distance(a, b):
    table = np.zeros((len(a) + 1, len(b) + 1), np.int64)
    for i in range(len(a) + 1):
        table[i, 0] = i
    for j in range(len(b) + 1):
        table[0, j] = j
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            cost = 0 if a[i - 1] == b[j - 1] else 1
            table[i, j] = min(
                table[i - 1, j] + 1, table[i, j - 1] + 1, table[i - 1, j - 1] + cost
            )
    return table[-1, -1]


@njit
def knapsack(weights, values, capacity):
    best = np.zeros((len(weights) + 1, capacity + 1), np.int64)
    for i in range(1, len(weights) + 1):
        for w in range(capacity + 1):
            best[i, w] = best[i - 1, w]
            if weights[i - 1] <= w:
                best[i, w] = max(
                    best[i, w], best[i - 1, w - weights[i - 1]] + values[i - 1]
                )
    return best[len(weights), capacity]


@njit
def sift_down(heap, root, end):
    while 2 * root + 1 < end:
        child = 2 * root + 1
        if child + 1 < end and heap[child] < heap[child + 1]:
            child += 1
        if heap[root] >= heap[child]:
            return
        heap[root], heap[child] = heap[child], heap[root]
        root = child


@njit
def heapsort(a):
    for start in range(len(a) // 2 - 1, -1, -1):
        sift_down(a, start, len(a))
    for end in range(len(a) - 1, 0, -1):
        a[0], a[end] = a[end], a[0]
        sift_down(a, 0, end)
    return a


@njit
def insertion_sort(a):
    for i in range(1, len(a)):
        key, j = a[i], i - 1
        while j >= 0 and a[j] > key:
            a[j + 1] = a[j]
            j -= 1
        a[j + 1] = key
    return a


@njit
def smooth(x, weight):
    out = np.empty_like(x)
    out[0] = x[0]
    for i in range(1, len(x)):
        out[i] = weight * x[i] + (1 - weight) * out[i - 1]
    return out


@njit
def count_distinct(keys, size):
    table = np.full(size, -1, np.int64)
    count = 0
    for key in keys:
        slot = (key * 2654435761) % size
        while table[slot] != -1 and table[slot] != key:
            slot = (slot + 1) % size
        if table[slot] == -1:
            table[slot] = key
            count += 1
    return count


@njit
def sieve(limit):
    is_prime = np.ones(limit, np.bool_)
    count = 0
    for n in range(2, limit):
        if is_prime[n]:
            count += 1
            for multiple in range(n * n, limit, n):
                is_prime[multiple] = False
    return count


@njit
def cross(a, b):
    out = np.empty(3)
    out[0] = a[1] * b[2] - a[2] * b[1]
    out[1] = a[2] * b[0] - a[0] * b[2]
    out[2] = a[0] * b[1] - a[1] * b[0]
    return out


@njit
def surface(vertices, faces):
    area = 0.0
    for f in range(len(faces)):
        u, v = np.zeros(3), np.zeros(3)
        for k in range(3):
            u[k] = vertices[faces[f, 1], k] - vertices[faces[f, 0], k]
            v[k] = vertices[faces[f, 2], k] - vertices[faces[f, 0], k]
        normal = cross(u, v)
        area += math.sqrt(normal[0] ** 2 + normal[1] ** 2 + normal[2] ** 2) / 2
    return area


@njit
def longest_collatz(limit):
    longest = 0
    for start in range(1, limit):
        n, steps = start, 0
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            steps += 1
        longest = max(longest, steps)
    return longest


@njit
def fibonacci(n):
    if n < 2:
        return n
    return fibonacci(n - 1) + fibonacci(n - 2)


@njit
def time_warp(a, b):
    n, m = len(a), len(b)
    d = np.full((n + 1, m + 1), np.inf)
    d[0, 0] = 0.0
    for i in range(1, n + 1):
        for j in range(1, m + 1):
            d[i, j] = abs(a[i - 1] - b[j - 1]) + min(
                d[i - 1, j], d[i, j - 1], d[i - 1, j - 1]
            )
    return d[n, m]


@njit
def whole_power_chain(x, n, steps):
    s = 0.0
    for _ in range(steps):
        x = 0.5 + 0.3 * x**n
        s += x
    return s


@njit
def queens(n, row, cols, d1, d2):
    if row == n:
        return 1
    count = 0
    for c in range(n):
        if not (cols[c] or d1[row + c] or d2[row - c + n]):
            cols[c] = d1[row + c] = d2[row - c + n] = True
            count += queens(n, row + 1, cols, d1, d2)
            cols[c] = d1[row + c] = d2[row - c + n] = False
    return count


@njit
def quicksort(a, lo, hi):
    if lo < hi:
        p = a[hi]
        i = lo
        for j in range(lo, hi):
            if a[j] < p:
                a[i], a[j] = a[j], a[i]
                i += 1
        a[i], a[hi] = a[hi], a[i]
        quicksort(a, lo, i - 1)
        quicksort(a, i + 1, hi)
    return a[0]


@njit
def hash_bytes(data):
    h = np.uint64(14695981039346656037)
    for b in data:
        h = (h ^ np.uint64(b)) * np.uint64(1099511628211)
    return h


@njit
def path_length(x):
    n, d = x.shape
    total = 0.0
    for i in range(1, n):
        t = np.empty(d)
        for k in range(d):
            t[k] = x[i, k] - x[i - 1, k]
        s = 0.0
        for k in range(d):
            s += t[k] * t[k]
        total += s
    return total


PROGRAMS = {
    edit_distance: lambda: tuple(rng.integers(0, 4, (2, 1000), np.uint8)),
    knapsack: lambda: (rng.integers(1, 200, 200), rng.integers(1, 99, 200), 5000),
    heapsort: lambda: (rng.random(50_000),),
    insertion_sort: lambda: (rng.random(4000),),
    smooth: lambda: (rng.random(1_000_000), 0.1),
    count_distinct: lambda: (rng.integers(0, 100_000, 400_000), 200_003),
    sieve: lambda: (2_000_000,),
    surface: lambda: (rng.random((5000, 3)), rng.integers(0, 5000, (100_000, 3))),
    longest_collatz: lambda: (30_000,),
    fibonacci: lambda: (30,),
    time_warp: lambda: (rng.random(700), rng.random(800)),
    whole_power_chain: lambda: (0.3, 3, 200000),
    queens: lambda: (9, 0, np.zeros(9, bool), np.zeros(20, bool), np.zeros(20, bool)),
    quicksort: lambda: (rng.random(50000), 0, 49999),
    hash_bytes: lambda: (rng.integers(0, 256, 1000000, np.uint8),),
    path_length: lambda: (rng.random((100000, 4)),),
}
