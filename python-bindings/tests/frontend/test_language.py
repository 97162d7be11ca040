"""Statements and expressions mean what they do in Python."""

import enum
import math
import threading
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor

import kin
import numpy as np
import pytest
from helpers import agrees, check

LIMIT = 3
TABLE = np.array([2.0, 3.0, 5.0])
PAIR = (4, 0.5)


@agrees(-2, 0, 5, 11)
def test_branches(x):
    if x < 0:
        return -1
    if 0 < x <= 10:
        y = 1
    elif x == 0:
        y = 2
    else:
        y = 3
    return y * 10


@agrees(1, 6, 27)
def test_while(n):
    steps = 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return steps


@agrees((0, 10, 3), (10, 0, -3), (5, 5, 1), (3, 9, -1), (-7, 7, 2), (0, 2**62, 2**61))
def test_range(start, stop, step):
    count, last = 0, -99
    for i in range(start, stop, step):
        count, last = count + 1, i
    return count, last


@agrees(0, 3, 9, 40)
def test_jumps(n):
    total = 0
    for i in range(n):
        if i % 3 == 1:
            continue
        j = 0
        while True:
            j += 1
            if j > i:
                break
            if i * j == 100:
                return -total
            total += j
        if total > 500:
            break
    else:
        total += 1000
    return total


@agrees(1, 4)
def test_loop_variable_outlives_the_loop(n):
    for i in range(n):
        i += 1
    return i


@agrees((0, 0), (0, 3), (2, 0), (2, 3))
def test_short_circuit(x, y):
    return x and y, x or y, not x, y != 0 and x // y == 0, y == 0 or x % y == 2


@agrees((1, 2.5, True))
def test_tuples(a, b, c):
    pair = a, (b, c)
    x, (y, z) = pair
    a, x = x + 1, a
    first, *rest = (a, x, 7)
    return (first, rest[1], len(rest)), pair[-1][0], y, z, pair[:1] + PAIR, a in PAIR


Point = namedtuple("Point", "x y")
ORIGIN = Point(0.5, 1)
Size = enum.IntEnum("Size", "SMALL LARGE")
Mode = enum.Enum("Mode", "FAST EXACT")


@agrees((Point(1, 2.5), Mode.FAST, Size.LARGE), (Point(0, 0.0), Mode.EXACT, 1))
def test_named_tuples_and_enums(p, mode, size):
    q = p if size == Size.LARGE else ORIGIN
    return q.x + p.y if mode == Mode.FAST else q.y + Size.SMALL


@agrees((Point(1, 2.5), "x"), (Point(1, 2.5), "y"))
def test_getattr(p, name):
    return getattr(p, name)


@agrees(0, 2, -1)
def test_tuple_with_a_variable_index(i):
    total = 0
    for item in (10, 20, 30):
        total += item
    return (10, 20, 30)[i] + total


@agrees((np.arange(4.0), np.arange(6)))
def test_iteration(a, b):
    total = 0.0
    for i, (x, y) in enumerate(zip(a, b), 1):  # noqa: B905
        total += i * x - y
    for x in reversed(a):
        total = total * 2 + x
    return total


@agrees(1)
def test_globals(i):
    return TABLE[i] + LIMIT * PAIR[1] + math.pi + np.e


@agrees(3, 2.5, True, 2j)
def test_isinstance(x):
    if isinstance(x, complex):
        return x.imag
    return 1.0 if isinstance(x, float) else 2.0


@agrees((1, None), (1, 2))
def test_none(x, y):
    if y is None:
        return x
    return x + y


@agrees(0)
def test_constants_are_returned(x):
    return "text", None, np.float32, x


def test_a_variable_has_the_promoted_type():
    @kin.jit
    def total(a):
        s = 0
        for x in a:
            s += x
        return s

    assert total(np.float32([0.5, 0.25])) == 0.75
    assert total.nopython_signatures[0].return_type == kin.float64


def test_closure_values_are_frozen():
    scale = 2
    compiled = kin.jit(lambda x: x * scale)
    assert compiled(4) == 8
    scale = 3
    assert compiled(4) == 8
    compiled.recompile()
    assert compiled(4) == 12


def test_keywords_and_defaults():
    @kin.jit
    def inner(a, /, b=2, *rest, c=3.5):
        return a + 10 * b + 100 * c + len(rest)

    @kin.jit
    def outer(x, y=1):
        return inner(x) + inner(x, c=y, b=0) + inner(x, 1, 2, 3)

    for call in (lambda f: f(1), lambda f: f(1, 2, 3), lambda f: f(1, c=0, b=1)):
        assert call(inner) == call(inner.py_func)
    assert outer(y=2, x=1) == outer(1, 2) == 371 + 201 + 363
    assert outer(1) == 371 + 101 + 363


def test_recursion():
    @kin.jit
    def fib(n):
        return n if n < 2 else fib(n - 1) + fib(n - 2)

    @kin.jit
    def is_even(n):
        return True if n == 0 else is_odd(n - 1)

    @kin.jit
    def is_odd(n):
        return False if n == 0 else is_even(n - 1)

    @kin.jit("float64(int64)")
    def halve(n):
        return 1 if n == 0 else halve(n - 1) / 2

    assert (fib(20), is_even(10), is_odd(10), halve(3)) == (6765, True, False, 0.125)


def test_recursion_that_returns_nothing():
    @kin.jit
    def sort(a):
        split = 0
        for i in range(len(a)):
            if a[i] <= a[-1]:
                a[i], a[split] = a[split], a[i]
                split += 1
        if len(a) > 1:
            sort(a[: split - 1])
            sort(a[split:])

    a = np.random.default_rng(0).permutation(500)
    sort(a)
    assert a.tolist() == list(range(500))


def test_endless_recursion_raises():
    @kin.jit
    def down(n):
        if n == 0:
            return 0.0
        return math.sin(down(n - 1))

    @kin.jit
    def count(n):
        return 0 if n == 0 else count(n - 1) + 1

    for function in (down, count):
        with pytest.raises(RecursionError):
            function(-1)
    assert (down(1000), count(10_000)) == (0, 10_000)

    usual = threading.stack_size(256 << 10)
    try:
        with ThreadPoolExecutor(1) as small:
            assert isinstance(small.submit(down, -1).exception(), RecursionError)
    finally:
        threading.stack_size(usual)


def test_a_function_as_an_argument():
    double = kin.jit(lambda x: 2 * x)
    twice = kin.jit(lambda f, x: f(f(x)))
    assert twice(double, 3) == 12
    assert twice(math.sqrt, 16.0) == 2


def test_a_method():
    class Number(float):
        @kin.jit
        def squared(self):
            return self * self

    assert Number(3).squared() == 9


def test_raise_and_assert():
    class LimitError(Exception):
        pass

    @kin.jit
    def checked(x):
        assert x != 1, "not one"
        if x == 2:
            raise LimitError("too big", x, x / 4)
        if x == 3:
            raise KeyError
        return x

    with pytest.raises(AssertionError, match="not one"):
        checked(1)
    with pytest.raises(LimitError) as raised:
        checked(2)
    assert raised.value.args == ("too big", 2, 0.5)
    assert "raise LimitError" in str(raised.traceback[-1].statement)
    with pytest.raises(KeyError):
        checked(3)
    assert checked(4) == 4


def test_a_variable_that_may_be_unassigned():
    def last(n):
        for i in range(n):
            x = i
        return x

    with pytest.raises(UnboundLocalError):
        check(last, 3)(0)


def test_declared_locals():
    @kin.jit(locals={"y": kin.int8})
    def wrap(x):
        y = x
        return y, x

    assert wrap(257) == (1, 257)


def test_a_literal_wraps_into_a_declared_local():
    @kin.jit(locals={"last": kin.uint32})
    def find_last(a):
        last = -1
        for i in range(len(a)):
            if a[i]:
                last = i
        return last

    assert (find_last(np.ones(3)), find_last(np.zeros(3))) == (2, 2**32 - 1)
