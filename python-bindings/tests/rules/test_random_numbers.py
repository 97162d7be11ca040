"""Compiled code draws the numbers that NumPy would."""

from concurrent.futures import ThreadPoolExecutor

import kin
import numpy as np
import pytest
from helpers import define

SHARED = """
    random() random(5) random((2,3)) standard_normal(3) normal() normal(1,2,size=7)
    uniform(-1,2) uniform(size=4) exponential(2,5) standard_exponential()
    lognormal(0,0.5,4) gamma(0.3,2,30) gamma(4.5,size=30) standard_gamma(1)
    beta(0.5,0.4,30) beta(2,3,9) chisquare(3,9) pareto(3,4) poisson(3,9) poisson(80.5)
    binomial(9,0.3,9) binomial(900,0.6) laplace(1,2,3) logistic() gumbel(size=2)
    permutation(9) permutation(a) choice(7) choice(a[0],5)
    choice(3,(2,4),p=[0.2,0.5,0.3]) choice(a[0],p=a[0]/3) shuffle(a) shuffle(a[1])
"""
LEGACY = """
    rand() rand(2,3) randn() randn(3) random_sample(2) randint(9) randint(-5,5,20)
    randint(0,1<<40,3) randint(0,9,4,np.int32) choice(9,4,replace=False)
"""
GENERATOR = """
    integers(9) integers(-5,5,20,endpoint=True) integers(0,1<<40,3)
    integers(9,size=5,dtype=np.int32) random(3,dtype=np.float32)
    standard_normal(3,np.float32)
"""


def write(source, calls):
    results = "".join(f"{source}.{call}, " for call in calls.split())
    return define(f"def f(rng, a):\n    return {results}a")


def assert_alike(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        if theirs is None:
            assert ours is None
        else:
            np.testing.assert_allclose(ours, theirs, rtol=1e-14, strict=True)


def test_the_global_stream_is_shared():
    function, results = write("np.random", SHARED + LEGACY), []
    for each in (kin.jit(function), function):
        np.random.seed(5)
        results.append((*each(None, np.arange(12.0).reshape(4, 3)), np.random.random()))
    assert_alike(*results)


@pytest.mark.parametrize("bits", [np.random.PCG64, np.random.MT19937])
def test_a_generator(bits):
    function, results = write("rng", SHARED + GENERATOR), []
    for each in (kin.jit(function), function):
        rng = np.random.Generator(bits(5))
        results.append((*each(rng, np.arange(12.0).reshape(4, 3)), rng.random()))
    assert_alike(*results)


def seeded(seed):
    np.random.seed(seed)
    return np.random.randn(2001).sum()


def test_a_seed_holds_in_each_thread():
    expected = [seeded(seed) for seed in range(40)]
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_allclose(list(pool.map(kin.jit(seeded), range(40))), expected)


def test_threads_draw_different_numbers():
    def fill(out, rng):
        for i in kin.prange(out.shape[1]):
            out[0, i] = np.random.random()
        for i in kin.prange(out.shape[1]):
            out[1, i] = rng.random()

    out = np.zeros((2, 200_000))
    kin.jit(fill, parallel=True)(out, np.random.default_rng(0))
    assert len(np.unique(out[0])) == out.shape[1]
    assert (out[1] == np.random.default_rng(0).random(out.shape[1])).all()


@pytest.mark.parametrize("size", [0, 1, 311, 312, 313, 2000])
def test_arrays_that_span_twists(size):
    def draw(n):
        np.random.seed(3)
        odd = np.random.randint(2)
        floats = np.random.random(n), np.random.uniform(-1, 2.2, (n, 2))
        narrow = np.random.randint(-3, 7, (2, n), np.int32), np.random.randint(5, 6, n)
        return odd, floats, narrow, np.random.randint(1, 3 << 40, n), np.random.rand()

    np.testing.assert_equal(kin.jit(draw)(size), draw(size))


@pytest.mark.parametrize("bits", ["PCG64", "MT19937", "Philox"])
def test_normal_numbers_reach_the_ziggurat_s_edges_and_tail(bits):
    def draw(rng):
        return rng.standard_normal(10**5), rng.normal(0.1, 3.3, 10**5), rng.random()

    ours, theirs = (np.random.Generator(getattr(np.random, bits)(5)) for _ in range(2))
    expected = draw(theirs)
    assert abs(expected[0]).max() > 3.7
    np.testing.assert_equal(kin.jit(draw)(ours), expected)


@pytest.mark.parametrize(
    "call",
    [
        "normal(0, -1)",
        "randint(3, 3)",
        "seed(-1)",
        "binomial(3, 2)",
        "choice(2, p=[1, 1])",
    ],
)
def test_bad_parameters(call):
    with pytest.raises(ValueError):
        kin.jit(define(f"def f():\n    np.random.{call}"))()
