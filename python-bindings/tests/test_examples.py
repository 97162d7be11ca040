"""The programs of docs/examples/python, against NumPy."""

import functools
import pathlib
import runpy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import ndtr

pytestmark = [
    pytest.mark.parametrize("device", ["cpu", "spirv"]),
    pytest.mark.parametrize("method", ["with_loop", "with_kernel"]),
]

EXAMPLES = pathlib.Path(__file__).parents[2] / "docs/examples/python"


@functools.cache
def load(name):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


def uniform(*shape):
    return np.random.default_rng(shape).uniform(1, 9, shape)


def measure(x, y):
    return np.linalg.norm(x[:, None] - y, axis=2)


def test_black_scholes(method, device):
    spot, strike, years = uniform(3, 1001)
    calls, puts = load("black_scholes")[method](spot, strike, years, device)
    spread, discounted = 0.3 * np.sqrt(years), strike * np.exp(-0.02 * years)
    d1 = (np.log(spot / strike) + (0.02 + 0.3**2 / 2) * years) / spread
    d2 = d1 - spread
    assert_allclose(calls, spot * ndtr(d1) - discounted * ndtr(d2), atol=1e-13)
    assert_allclose(puts, discounted * ndtr(-d2) - spot * ndtr(-d1), atol=1e-13)


def test_pairwise_distance(method, device):
    x, y = uniform(37, 21).astype(np.float32), uniform(50, 21).astype(np.float32)
    distances = load("pairwise_distance")[method](x, y, device)
    assert_allclose(distances, measure(x, y), rtol=1e-5)


def test_kmeans(method, device):
    points = uniform(500, 3)
    start = np.vstack([points[:6], [99, 99, 99]])
    centres, labels = load("kmeans")[method](points, start, 4, device)
    expected = start.copy()
    for _ in range(4):
        nearest = measure(points, expected).argmin(axis=1)
        expected[:6] = [points[nearest == c].mean(axis=0) for c in range(6)]
    assert_array_equal(labels, nearest)
    assert_allclose(centres, expected, rtol=1e-12)


def test_nearest_neighbours(method, device):
    points, known, labels = uniform(101, 4), uniform(200, 4), np.arange(200) % 3
    answers = load("nearest_neighbours")[method](points, known, labels, device)
    votes = labels[measure(points, known).argsort(axis=1)[:, :5]]
    assert answers.tolist() == [max(row, key=row.count) for row in votes.tolist()]
