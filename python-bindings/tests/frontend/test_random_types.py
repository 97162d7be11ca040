"""Random programs that rebind names and mix numbers give what Python gives."""

import random
from textwrap import indent

import kin
import numpy as np
import pytest
from helpers import assert_exact, define
from typed_programs import Writer

pytestmark = pytest.mark.filterwarnings("ignore:this arithmetic on")


def compare(seed, **options):
    writer = Writer(seed)
    text = writer.function()
    print(text)
    function = define(text)
    compiled, compared = kin.jit(function, **options), 0
    for _ in range(12):
        arguments = writer.arguments()
        with np.errstate(all="ignore"):
            expected = function(*arguments)
        # Libraries differ in what a product of complex infinities is.
        if np.isfinite(np.array(expected, complex)).all():
            print(arguments)
            assert_exact(compiled(*arguments), expected)
            compared += 1
    return compared


@pytest.mark.parametrize("first", range(0, 80, 10))
def test_on_the_host(first):
    assert sum(compare(seed) for seed in range(first, first + 10)) > 60


def test_on_spirv():
    assert sum(compare(seed, hardware="spirv") for seed in range(10)) > 60


def write_loose_block(rng, depth=0, jumps=()):
    """Its types meet freely. Every number is small, so no promotion changes one."""
    lines = []
    for _ in range(rng.randint(1, 4) + 2 * (depth == 0)):
        name, x, y = rng.choices("pqrs", [3, 3, 3, 1], k=3)
        test = f"{x} {rng.choice(['<', '>', '=='])} {rng.choice([y, 1, 2])}"
        head = rng.choice([f"if {test}:", f"for {rng.choice('iir')} in range(n):"])
        head = rng.choice([head, head, f"while fuel > 0 and {test}:\n    fuel -= 1"])
        inner = jumps if head.startswith("if") else ("break", "continue")
        simple = [
            f"{name} = {rng.choice([0, 3, 0.5, True, x])}",
            f"{name} = ({x} + {y} + 0) % 7",
            f"{name} = int({x}) / 2",
            f"{name} = int({x})",
            f"p, q = {y}, a[0] + b[-1]",
            f"a, b = np.full(2, float({x})), a[::-1]",
            *(f"if {test}:\n    {name} = {x} / 2\n    {jump}" for jump in jumps),
            f"if {test} and {y} > 2:\n    return {x}, {y}, a[0]",
        ]
        if depth == 3 or rng.random() < 0.6:
            lines.append(rng.choice(simple))
            continue
        lines += [head, indent(write_loose_block(rng, depth + 1, inner), "    ")]
        if rng.random() < 0.4:
            lines += ["else:", indent(write_loose_block(rng, depth + 1, jumps), "    ")]
    return "\n".join(lines)


def run(function, arguments):
    try:
        return function(*arguments)
    except UnboundLocalError:
        return "unassigned"


def compare_loose(seed):
    rng = random.Random(seed)
    start = "fuel, r, a, b = 9, 1, np.zeros(2), np.ones(2)\nif p < 4:\n    s = 2"
    body = f"{start}\n{write_loose_block(rng)}\nreturn p + q / 8, r, a[0] - b[0]"
    print(text := f"def f(n, p, q):\n{indent(body, '    ')}\n")
    function = define(text)
    compiled = kin.jit(function)
    for _ in range(20):
        arguments = rng.randint(0, 3), rng.randint(0, 4), rng.randint(0, 4)
        assert run(compiled, arguments) == run(function, arguments), arguments


@pytest.mark.parametrize("first", range(0, 60, 20))
def test_types_that_meet(first):
    for seed in range(first, first + 20):
        compare_loose(seed)
