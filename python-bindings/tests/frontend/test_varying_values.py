"""Optional values, and strings and enums that vary among constants."""

import enum

import kin
import numpy as np
import pytest
from helpers import agrees, check


class Color(enum.Enum):
    RED = 1
    GREEN = 2
    BLUE = 4


def find(a, x):
    for i in range(len(a)):
        if a[i] == x:
            return i
    return None


@agrees(np.array([1.0, 3, 2]), np.empty(0))
def test_a_best_so_far(a):
    best, row = None, None
    for x in a:
        if best is None or x > best:
            best, row = x, a * x
    return best, row, best is None, best == 3, best != 3, 1 if best else 0, [best, None]


@agrees((np.arange(3), 1), (np.arange(3), 7))
def test_a_function_may_return_none(a, x):
    at = find(a, x)
    given = at
    if given is None:
        given = -1
    rest = a
    if at is not None:
        rest = a[at:]
    return at, given, rest, at == find(a, 9), isinstance(at, int), at in (1, 2)


def test_none_is_no_number():
    after = kin.jit(lambda a, x: a[find(a, x) + 1])
    assert after(np.arange(3), 1) == 2
    with pytest.raises(TypeError, match="expected int64, but this is None"):
        after(np.arange(3), 7)


def test_an_optional_array_is_its_argument():
    a = np.ones(3)
    choose = kin.jit(lambda a, c: a if c else None)
    assert choose(a, True) is a
    assert choose(a, False) is None


def test_signatures():
    @kin.jit("optional(float64)(optional(int64))")
    def halve(x):
        return None if x is None else x / 2

    assert (halve(3), halve(None)) == (1.5, None)
    assert kin.jit(lambda a: halve(find(a, 1)))(np.arange(2)) == 0.5


def test_on_a_device():
    check(lambda a: find(a, 2) is None, np.arange(5), np.arange(2), hardware="spirv")


def name_sign(x):
    if x == 0:
        return "zero"
    return "plus" if x > 0 else "minus"


@agrees(-1, 0, 1)
def test_strings(x):
    name = name_sign(x)
    other = "minus" if x else "none"
    return (
        (name, name == "plus", name != other, name in ("zero", "plus"), len(name)),
        (name.upper() + "!", [name_sign(i) for i in range(x, 2)]),
    )


@agrees(0, 1, 5)
def test_enums(n):
    color, total = Color.RED, 0
    for _ in range(n):
        color = Color.GREEN if color is Color.RED else Color.BLUE
        total += color.value
    return color, total, color.name, color == Color.BLUE


@agrees(-2, 3)
def test_ranges(k):
    steps = range(k, 9) if k >= 0 else range(7, k, -2)
    return list(steps), find(np.arange(9), len(steps))


@agrees((np.arange(3), 1), (np.arange(3), 0), (np.arange(3), 7))
def test_a_test_narrows_what_it_guards(a, x):
    at, rest = find(a, x), a[x:] if x < 3 else None
    found = [each for each in [at, find(a, 2)] if each is not None]
    return (
        np.array([at if at is not None else -1, -1 if at is None else at, at or 9]),
        np.array(found),
        rest is not None and rest[0] > 0,
        rest is None or rest[0] > 0,
    )


@agrees(np.array([1, 2, 3]), np.array([4]))
def test_loops_and_assertions_narrow(a):
    at, seen, last = find(a, 1), [0], None
    while at is not None:
        seen.append(at)
        at = find(a, at + 2)
    while last is None:
        last = find(a, a[-1])
    first = find(a, a[0])
    assert first is not None
    return np.array(seen), np.array([first, last])


@agrees(*[(np.arange(7), x, y) for x in (2, 9) for y in (0, 4, 9)])
def test_optional_bounds(a, x, y):
    low, high = find(a, x), find(a, y)
    step = None if high is None else high - 1
    items = a.tolist()
    a[:low] += 1
    return a[low:high], a[high:low:-1], a[low::step], a[slice(high)], items[:low:step]
