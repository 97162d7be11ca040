"""Loops over all pairs, and over grids."""

import math

import numpy as np
from numba import njit, prange

rng = np.random.default_rng(0)


@njit(parallel=True)
def pairwise(x):
    n, dimensions = x.shape
    out = np.empty((n, n))
    for i in prange(n):
        for j in range(n):
            total = 0.0
            for k in range(dimensions):
                total += (x[i, k] - x[j, k]) ** 2
            out[i, j] = math.sqrt(total)
    return out


@njit
def gravity(position, mass):
    n = len(mass)
    force = np.zeros((n, 3))
    for i in range(n):
        for j in range(n):
            if i != j:
                dx = position[j, 0] - position[i, 0]
                dy = position[j, 1] - position[i, 1]
                dz = position[j, 2] - position[i, 2]
                square = dx * dx + dy * dy + dz * dz + 1e-3
                pull = mass[j] / (square * math.sqrt(square))
                force[i, 0] += pull * dx
                force[i, 1] += pull * dy
                force[i, 2] += pull * dz
    return force


@njit
def potential(x, y, cutoff):
    energy = 0.0
    for i in range(len(x)):
        for j in range(i + 1, len(x)):
            square = (x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2
            if square < cutoff:
                energy += 1.0 / math.sqrt(square + 0.01)
    return energy


@njit
def matmul(a, b):
    c = np.zeros((a.shape[0], b.shape[1]))
    for i in range(a.shape[0]):
        for j in range(b.shape[1]):
            for k in range(a.shape[1]):
                c[i, j] += a[i, k] * b[k, j]
    return c


@njit(parallel=True)
def matmul_by_rows(a, b, c):
    for i in prange(a.shape[0]):
        for k in range(a.shape[1]):
            for j in range(b.shape[1]):
                c[i, j] += a[i, k] * b[k, j]
    return c


@njit
def heat(u, steps):
    new = u.copy()
    for _ in range(steps):
        for i in range(1, u.shape[0] - 1):
            for j in range(1, u.shape[1] - 1):
                new[i, j] = 0.25 * (
                    u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1]
                )
        u, new = new, u
    return u


@njit(parallel=True)
def convolve(image, weights):
    height = image.shape[0] - weights.shape[0] + 1
    width = image.shape[1] - weights.shape[1] + 1
    out = np.empty((height, width))
    for y in prange(height):
        for x in range(width):
            total = 0.0
            for dy in range(weights.shape[0]):
                for dx in range(weights.shape[1]):
                    total += image[y + dy, x + dx] * weights[dy, dx]
            out[y, x] = total
    return out


@njit
def life(board):
    rows, columns = board.shape
    new = np.zeros_like(board)
    for i in range(rows):
        for j in range(columns):
            around = -board[i, j]
            for di in range(-1, 2):
                for dj in range(-1, 2):
                    around += board[(i + di) % rows, (j + dj) % columns]
            if around == 3 or (around == 2 and board[i, j] == 1):
                new[i, j] = 1
    return new


@njit
def dilate(image, radius):
    height, width = image.shape
    out = np.empty_like(image)
    for y in range(height):
        for x in range(width):
            top = image[y, x]
            for v in range(max(0, y - radius), min(height, y + radius + 1)):
                for u in range(max(0, x - radius), min(width, x + radius + 1)):
                    top = max(top, image[v, u])
            out[y, x] = top
    return out


@njit
def shortest_paths(d):
    n = len(d)
    for k in range(n):
        for i in range(n):
            for j in range(n):
                d[i, j] = min(d[i, j], d[i, k] + d[k, j])
    return d


@njit(parallel=True)
def jacobi(u, v):
    for i in prange(1, u.shape[0] - 1):
        for j in range(1, u.shape[1] - 1):
            for k in range(1, u.shape[2] - 1):
                v[i, j, k] = (
                    u[i - 1, j, k]
                    + u[i + 1, j, k]
                    + u[i, j - 1, k]
                    + u[i, j + 1, k]
                    + u[i, j, k - 1]
                    + u[i, j, k + 1]
                ) / 6
    return v


@njit
def lennard_jones(pos):
    n = len(pos)
    f = np.zeros_like(pos)
    for i in range(n):
        for j in range(i + 1, n):
            r2 = 0.0
            for k in range(3):
                r2 += (pos[i, k] - pos[j, k]) ** 2
            inv = 1.0 / (r2 + 0.1)
            g = inv**3 * (inv**3 - 0.5) * inv
            for k in range(3):
                d = g * (pos[i, k] - pos[j, k])
                f[i, k] += d
                f[j, k] -= d
    return f


@njit
def factorize(a):
    n = a.shape[0]
    for k in range(n):
        for i in range(k + 1, n):
            a[i, k] /= a[k, k]
            for j in range(k + 1, n):
                a[i, j] -= a[i, k] * a[k, j]
    return a


PROGRAMS = {
    pairwise: lambda: (rng.random((900, 3)),),
    gravity: lambda: (rng.random((1200, 3)), rng.random(1200)),
    potential: lambda: (rng.random(2000), rng.random(2000), 0.3),
    matmul: lambda: (rng.random((200, 210)), rng.random((210, 190))),
    matmul_by_rows: lambda: tuple(rng.random((3, 300, 300))),
    heat: lambda: (rng.random((400, 500)), 30),
    convolve: lambda: (rng.random((600, 700)), rng.random((5, 5))),
    life: lambda: (rng.integers(0, 2, (500, 600)),),
    dilate: lambda: (rng.random((400, 500)), 2),
    shortest_paths: lambda: (rng.random((200, 200)),),
    jacobi: lambda: (rng.random((80, 80, 80)), np.zeros((80, 80, 80))),
    lennard_jones: lambda: (rng.random((800, 3)) * 5,),
    factorize: lambda: (rng.random((250, 250)) + 250 * np.eye(250),),
}
