"""Loops that work on one element at a time."""

import math

import numpy as np
from numba import njit

rng = np.random.default_rng(0)


@njit
def exp_log_power(x, y):
    out = np.empty_like(x)
    for i in range(len(x)):
        out[i] = math.exp(-x[i]) + math.log(y[i]) + x[i] ** y[i]
    return out


@njit
def axpy(a, x, y):
    for i in range(x.size):
        y[i] += a * x[i]
    return y


@njit
def integer_powers(x, n):
    out = np.empty(x.shape[0])
    for i in range(x.shape[0]):
        out[i] = x[i] ** n
    return out


@njit
def chain(x, steps):
    for _ in range(steps):
        x = math.log(1.5 + math.sin(x) * math.exp(-x * x)) + math.tanh(x) * 0.1
    return x


@njit
def power_chain(x, steps):
    for _ in range(steps):
        x = (x + 1.0) ** 0.37 + math.cos(x)
    return x


@njit
def log_likelihood(x, mean, sigma):
    total = 0.0
    for value in x:
        z = (value - mean) / sigma
        total += math.log(0.3 * math.exp(-0.5 * z * z) + 1e-9)
    return total


@njit
def haversine(lat, lon, lat0, lon0):
    out = np.zeros(len(lat))
    for i in range(len(lat)):
        a = math.sin((lat[i] - lat0) / 2) ** 2
        a += math.cos(lat[i]) * math.cos(lat0) * math.sin((lon[i] - lon0) / 2) ** 2
        out[i] = 12742.0 * math.asin(math.sqrt(a))
    return out


@njit
def escape_time(x, y, limit):
    z, c = 0j, complex(x, y)
    for k in range(limit):
        z = z * z + c
        if z.real * z.real + z.imag * z.imag >= 4:
            return k
    return limit


@njit
def fractal(image, limit):
    height, width = image.shape
    for row in range(height):
        for column in range(width):
            x, y = 3.0 * column / width - 2.0, 2.0 * row / height - 1.0
            image[row, column] = escape_time(x, y, limit)
    return image


@njit
def gray(image):
    out = np.empty(image.shape[:2], np.float32)
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            out[y, x] = (
                0.3 * image[y, x, 0] + 0.59 * image[y, x, 1] + 0.11 * image[y, x, 2]
            )
    return out


@njit
def look_up(table, indices):
    out = np.empty(len(indices))
    for i in range(len(indices)):
        out[i] = table[indices[i]]
    return out


@njit
def count_in_circle(x, y):
    inside = 0
    for i in range(len(x)):
        if x[i] * x[i] + y[i] * y[i] < 1.0:
            inside += 1
    return inside


@njit
def extremes(x):
    lo = hi = x[0]
    for v in x:
        if v < lo:
            lo = v
        elif v > hi:
            hi = v
    return lo, hi


PROGRAMS = {
    exp_log_power: lambda: (rng.random(500_000) + 0.1, rng.random(500_000) + 0.5),
    axpy: lambda: (2.0, rng.random(100), rng.random(100)),
    integer_powers: lambda: (rng.random(1_000_000) + 0.5, 7),
    chain: lambda: (0.3, 100_000),
    power_chain: lambda: (0.3, 100_000),
    log_likelihood: lambda: (rng.normal(size=500_000), 0.1, 1.2),
    haversine: lambda: (rng.random(300_000), rng.random(300_000), 0.4, 0.2),
    fractal: lambda: (np.zeros((300, 400), np.int32), 100),
    gray: lambda: (rng.integers(0, 256, (1000, 1500, 3), np.uint8),),
    look_up: lambda: (rng.random(5000), rng.integers(0, 5000, 1_000_000)),
    count_in_circle: lambda: (rng.random(1_000_000), rng.random(1_000_000)),
    extremes: lambda: (rng.random(1000000),),
}
