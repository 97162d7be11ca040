"""An overloaded operator means the same wherever the function uses it."""

import operator

import kin
import numpy as np
import pytest
from kin import types


def overload_on_integers(function, implementation):
    literal = kin.intrinsic(implementation, hardware="dpu")

    @kin.overload(function, hardware="dpu")
    def choose(*args):
        return literal if all(each in types.integers for each in args) else None


@pytest.mark.parametrize("function", [operator.add, operator.iadd])
def test_whole_arrays(function):
    overload_on_integers(function, lambda x, y: min(x + y, 99))

    @kin.jit(hardware="dpu")
    def bump(a, k):
        a[0, 0] += k
        a[1] += k
        row = a[2]
        row += a[3]

    a = np.full((4, 2), 60)
    bump(a, 50)
    assert a.tolist() == [[99, 60], [99, 99], [99, 99], [60, 60]]


def add_up(a):
    s = 7
    for i in kin.prange(len(a)):
        s += a[i]
    return s


def take_away(a):
    s = 7
    for i in kin.prange(len(a)):
        s = s - a[i]
    return s


def find_least(a):
    s = 7
    for i in kin.prange(len(a)):
        s = min(s, a[i])
    return s


@pytest.mark.parametrize(
    ("function", "reduce"),
    [
        (operator.add, add_up),
        (operator.iadd, add_up),
        (operator.sub, take_away),
        (min, find_least),
    ],
)
def test_a_reduction_runs_in_order(function, reduce):
    def mix(x, y):
        return (x * 31 + y) % 1000003

    overload_on_integers(function, mix)
    a, expected = np.arange(50_000), 7
    for x in a.tolist():
        expected = mix(expected, x)
    compiled = kin.jit(reduce, hardware="dpu", parallel=True)
    assert compiled(a) == expected
    assert "scf.parallel" in compiled.inspect("kin", "(float64[::1],)")


def test_tuples_compare_their_items():
    overload_on_integers(operator.eq, lambda x, y: x // 10 == y // 10)
    compare = kin.jit(lambda x: ((x, 1) == (12, 2), (x,) != (12,), x in (12, 50)))
    assert kin.jit(compare, hardware="dpu")(11) == (True, False, True)
    assert compare(11) == (False, True, False)


def test_truth():
    overload_on_integers(operator.truth, lambda x: x > 5)

    @kin.jit(hardware="dpu")
    def test(x):
        count = 0
        if x:
            count += 1
        return count, x and 50, 1 if x else 0

    assert (test(3), test(6)) == ((0, 3, 0), (1, 50, 1))
    overload_on_integers(operator.not_, lambda x: x < 5)
    assert kin.jit(lambda x: not x, hardware="dpu")(3) is True


def test_a_provider_takes_no_index_arithmetic():
    kin.target("adds_wrongly", extends="dpu")

    for op in ("addi", "subi", "muli"):

        @kin.provider(f"arith.{op}", hardware="adds_wrongly")
        def provide(call):
            return f"""
                kin.overload "{call.callee}" on adds_wrongly
                    (%a: i64, %b: i64) -> i64 {{
                  %two = arith.constant 2 : i64
                  %shifted = arith.shli %a, %two : i64
                  %r = arith.xori %shifted, %b : i64
                  kin.return %r : i64
                }}"""

    def shuffle(a, i):
        b = a[::-1].copy()
        b[1:] = b[:-1]
        b[i:-1:2] = a.size
        for k, x in enumerate(reversed(a[1:])):
            a[k] = x
        return b, a[i], (4, 5, 6, 7)[i]

    found = kin.jit(shuffle, hardware="adds_wrongly")(np.arange(9), -3)
    np.testing.assert_equal(found, shuffle(np.arange(9), -3))
    assert kin.jit(lambda x: x + 1, hardware="adds_wrongly")(5) == 5 << 2 ^ 1
    expected = 7
    for x in range(5000):
        expected = (expected << 2 ^ x) % 2**64
    assert kin.jit(add_up, hardware="adds_wrongly")(np.arange(5000)) % 2**64 == expected
