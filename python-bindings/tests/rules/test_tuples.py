"""Named tuples, and tuples that are indexed as the code runs."""

from collections import namedtuple
from typing import NamedTuple

import kin
import numpy as np
import pytest
from helpers import agrees_exactly, assert_exact

Span = namedtuple("Span", "low high")


class Box(NamedTuple):
    span: Span
    weight: float = 1.5


UNIT = Span(0, 1)
SQUARES = tuple(k * k for k in range(300))
CORNERS = tuple(Span(k, (k / 2, k > 4)) for k in range(12))


@agrees_exactly((Span(1, 2.5), 3))
def test_named_tuples_are_made_and_returned(span, n):
    box = Box(span)
    for i in range(n):
        box = Box(weight=box.weight * 2, span=Span(i, high=box.span.high + 1))
    return span, box, UNIT, Span(*span[::-1]), span[:], span + span


@agrees_exactly((Span(1, 2),), ((1, 2),), (Box(UNIT),))
def test_isinstance_of_a_named_tuple(x):
    return isinstance(x, Span), isinstance(x, Box), isinstance(x, tuple)


def test_a_named_tuple_that_meets_a_plain_one():
    assert_exact(kin.jit(lambda x: UNIT if x else (x, x))(1), (0, 1))
    with pytest.raises(kin.errors.TypingError, match="cannot tell"):
        kin.jit(lambda x: isinstance(UNIT if x else (x, x), Span))(1)


def test_a_bad_call_of_a_named_tuple():
    class Sorted(Span):
        def __new__(cls, x, y):
            return super().__new__(cls, min(x, y), max(x, y))

    with pytest.raises(kin.errors.TypingError, match=r"'Span'.*'high'"):
        kin.jit(lambda x: Span(x))(1)
    with pytest.raises(kin.errors.UnsupportedError, match="constructor of its own"):
        kin.jit(lambda x: Sorted(x, 0))(1)


@pytest.mark.parametrize("device", ["cpu", "spirv"])
def test_a_named_tuple_in_a_kernel(device):
    @kin.kernel
    def shift(item, box):
        box.span.low[item.get_id(0)] += box.weight * SQUARES[item.get_id(0)]

    a = kin.to_device(np.ones(3), device)
    kin.call_kernel(shift, kin.Range(3), Box(Span(a, None)))
    assert kin.to_host(a).tolist() == [1, 2.5, 7]


@agrees_exactly(0, 7, -1)
def test_a_long_constant_tuple(i):
    total = 0
    for square in SQUARES:
        total += square
    return SQUARES[i], CORNERS[i], total


def test_a_long_constant_tuple_is_a_table():
    compiled = kin.jit(lambda i: SQUARES[i])
    assert "scf.if" not in compiled.inspect("kin", "(int64,)")
    with pytest.raises(IndexError):
        compiled(300)


@agrees_exactly((Span(1, 2.5), 3))
def test_tuple_makes_a_plain_one(span, n):
    return tuple(span), tuple(), tuple(x + n for x in span)  # noqa: C408
