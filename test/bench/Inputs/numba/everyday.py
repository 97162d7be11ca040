"""Each plain function takes a size, and gives the call to time.

The caller defines `numba`, which may be Kin.
"""

import heapq
import math
from functools import partial

import numpy as np
import scipy

numba = globals()["numba"]


def make(*shape):
    return np.random.default_rng(0).random(shape)


@numba.njit
def keep_large(a):
    found = []
    for x in a:
        if x > 0.1:
            found.append(2 * x)
    return len(found), found[-1]


def append(n):
    return partial(keep_large, make(n))


@numba.njit
def differences(items):
    return [items[i + 1] - items[i] for i in range(len(items) - 1)]


def list_argument(n):
    return partial(differences, make(n).tolist())


@numba.njit
def shortest(lengths):
    n = len(lengths)
    edges = [[((i * k + 1) % n, lengths[i]) for k in range(1, 5)] for i in range(n)]
    best, heap = np.full(n, np.inf), [(0.0, 0)]
    while heap:
        distance, node = heapq.heappop(heap)
        if distance < best[node]:
            best[node] = distance
            for other, length in edges[node]:
                heapq.heappush(heap, (distance + length, other))
    return best


def search(n):
    return partial(shortest, make(n))


@numba.njit
def nearest(a, target):
    def gap(x):
        return abs(x - target)

    best = None
    for x in a:
        if best is None or gap(x) < gap(best):
            best = x
    return best


def optional(n):
    return partial(nearest, make(n), 0.3)


@numba.njit
def estimate_pi(n):
    inside = 0
    for _ in range(n):
        inside += np.random.random() ** 2 + np.random.random() ** 2 < 1
    return inside <= n


def uniform(n):
    return partial(estimate_pi, n)


@numba.njit
def walk(rng, n):
    position = 0.0
    for _ in range(n):
        position += rng.normal(0.0, 2.0)
    return position


def generator(n):
    return partial(walk, np.random.default_rng(0), n)


@numba.njit
def report(a):
    for i in range(len(a)):
        print("step", i, a[i])
    return 0


def printing(n):
    return partial(report, make(n))


@numba.njit
def digest(data):
    h = 0
    for byte in data:
        h = (h * 31 + byte) & 0xFFFFFFF
    return h


def buffer(n):
    return partial(digest, make(n).tobytes()[:n])


@numba.stencil
def average(a):
    return 0.25 * (a[0, 1] + a[1, 0] + a[0, -1] + a[-1, 0])


def stencil(n):
    forms = {"parallel": n > 1000}
    return partial(
        numba.njit(**forms)(lambda a: average(a)), make(*[math.isqrt(n)] * 2)
    )


def callback(n):
    wave = numba.cfunc("float64(float64)")(lambda x: math.exp(-x * x))
    function, ends = scipy.LowLevelCallable(wave.ctypes), np.linspace(0, 1, n // 21 + 2)
    # Each interval takes 21 calls.
    options = {"points": ends[1:-1], "limit": len(ends) + 1} if n > 21 else {}
    return lambda: scipy.integrate.quad(function, 0, 1, **options)[0]


def distances(n):
    @numba.guvectorize(["(f8[:], f8[:], f8[:])"], "(n),(n)->()", target="parallel")
    def distance(a, b, out):
        total = 0.0
        for i in range(len(a)):
            total += (a[i] - b[i]) ** 2
        out[0] = math.sqrt(total)

    return partial(distance, make(n, 3), make(3))


def smoothing(n):
    @numba.guvectorize(["(f8[:], f8, f8[:])"], "(n),()->(n)", target="parallel")
    def smooth(a, alpha, out):
        level = 0.0
        for i in range(len(a)):
            level = alpha * a[i] + (1 - alpha) * level
            out[i] = level

    return partial(smooth, make(*[math.isqrt(n)] * 2), 0.1)
