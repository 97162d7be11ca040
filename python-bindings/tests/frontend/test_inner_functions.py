"""Functions that are defined inside compiled ones."""

import kin
import numpy as np
import pytest
from helpers import agrees, define
from kin import errors

OFFSET = 100


def twice(function, x):
    return function(function(x))


@agrees((np.arange(4.0), 2))
def test_a_call_sees_the_present_variables(a, k):
    def scale(x, extra=1):
        return k * x + extra + OFFSET

    def store(i):
        a[i] = scale(a[i], extra=0)

    first = scale(1)
    for i in range(len(a)):
        k += 0.5
        store(i)
    return (
        first,
        twice(scale, 1),
        twice(lambda x: x * k, 2),
        [scale(i) for i in range(3)],
    )


@agrees(6)
def test_recursion_and_nesting(n):
    def factorial(i):
        def step():
            return i * factorial(i - 1)

        return n if i == 0 else step()

    square = lambda x: x * x  # noqa: E731
    return factorial(n), square(n)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def g(): return x\n    h = g", "keeping the inner function 'g'"),
        ("def g(): return 1\n    def g(): return 2", "a second meaning"),
        ("def g(y=x): return y", "default that is no literal"),
        ("def g():\n        nonlocal x\n        x = 1\n    g()", "'nonlocal'"),
        ("return lambda: 1", "returning an inner function"),
    ],
)
def test_refusals(body, message):
    with pytest.raises(errors.UnsupportedError, match=message):
        kin.jit(define(f"def f(x):\n    {body}\n"))(1)
