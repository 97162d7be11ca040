"""After a seed, compiled code draws the numbers that Python's `random` would."""

import multiprocessing
import random

import kin
import numpy as np
import pytest
from helpers import check, define

INTEGERS = """
    randint(1,6) randint(-9,1<<40) randrange(1) randrange(np.uint8(200)) randrange(3,64)
    randrange(9,-9,-2) getrandbits(0) getrandbits(7) getrandbits(32) getrandbits(64)
    choice(a) choice((4,5,6)) choice(items) shuffle(a) shuffle(items)
"""
FLOATS = """
    random() uniform(-1,2) triangular() triangular(1,5,2) triangular(2,2,2) gauss(1,2)
    normalvariate(1,2) lognormvariate(0,0.5) expovariate(3) paretovariate(3)
    weibullvariate(1,2) gammavariate(0.3,2) gammavariate(1,2) gammavariate(4.5,1)
    betavariate(0.5,3)
"""


def write(calls):
    draws = "".join(f"random.{call}, " for call in calls.split())
    return define(
        "def f(seed, a, items):\n    random.seed(seed)\n"
        f"    return [({draws}) for _ in range(201)]",
        random=random,
    )


def test_integers():
    seeds = 0, 5, -5, 2**40 + 1, 2**64 - 1
    check(write(INTEGERS), *((seed, np.arange(9), [1, 2, 3]) for seed in seeds))


def test_floats():
    def compare(found, expected):
        np.testing.assert_allclose(found, expected, 1e-13, 1e-15)

    check(write(FLOATS), (1, None, None), (2, None, None), compare=compare)


def test_the_stream_is_not_numpy_s():
    def function(seed):
        np.random.seed(seed)
        random.seed(seed)
        return [(random.random(), np.random.random()) for _ in range(3)]

    check(function, 3)


@kin.jit(parallel=True)
def draw(count):
    numbers = np.empty(count)
    for i in kin.prange(count):
        numbers[i] = random.random()
    return numbers


def test_threads_and_children_draw_different_numbers():
    before = draw(200_000)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        numbers = np.concatenate([before, pool.apply(draw, [9]), draw(9)])
    assert len(np.unique(numbers)) == len(numbers)


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        ("randint(3, 2)", ValueError),
        ("randrange(0, 9, 0)", ValueError),
        ("randrange(2.5)", TypeError),
        ("getrandbits(2.5)", TypeError),
        ("getrandbits(65)", OverflowError),
        ("gammavariate(0, 1)", ValueError),
        ("choice(np.zeros(0))", IndexError),
    ],
)
def test_bad_parameters(call, kind):
    with pytest.raises(kind):
        kin.jit(define(f"def f():\n    random.{call}", random=random))()
