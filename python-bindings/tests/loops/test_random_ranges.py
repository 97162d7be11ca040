"""No proof about ranges is wrong, even where integers wrap around.

KIN_TEST_LOOPS=FIRST:END runs other seeds.
"""

import os
import random

import kin
import numpy as np
import pytest
from helpers import define

SEEDS = range(*map(int, os.environ.get("KIN_TEST_LOOPS", "0:60").split(":")))
EXTREMES = [
    2**63 - 1,
    2**63 - 4,
    -(2**63),
    2 - 2**63,
    2**62,
    2**32,
    2**31 - 2,
    -(2**31),
]
SIZE = 12


def make_integer(pick, names, depth):
    if depth == 0:
        return pick([*names, *names[-2:], "p", "q", "size", "one", "one * 3"])
    x, y = (make_integer(pick, names, pick([0, depth - 1])) for _ in range(2))
    small = pick([1, 2, 3, 4, 7])
    forms = [f"{x} + {y}", f"{x} - {y}", f"{x} + {small}", f"{x} - {small}"] * 3
    forms += [f"{x} * {y}", f"{x} * {small}", f"{x} // {small}", f"{x} % {small}"]
    forms += [f"{x} % size", f"{x} % {y}", f"{x} // {y}", f"{x} >> {small}", f"-{x}"]
    forms += [
        f"{x} << {small}",
        f"{x} & {y}",
        f"{x} & {small}",
        f"{x} ^ {y}",
        f"abs({x})",
    ]
    forms += [f"min({x}, {y})", f"max({x}, {y})", f"{x} | {y}"]
    forms += [f"np.int64(np.{type}({x}))" for type in ("int32", "uint8", "int8")]
    forms += [
        f"np.int64(np.int32({x}) + np.int32({y}))",
        f"np.int64(np.uint64({x}) >> np.uint64({small}))",
    ]
    return f"({pick([*forms, f'{x} if {make_test(pick, names, 0)} else {y}'])})"


def make_test(pick, names, depth=1):
    x, y = (make_integer(pick, names, pick([0, depth])) for _ in range(2))
    plain = f"{x} {pick(['<', '<=', '>', '>=', '!=', '=='])} {pick([y, y, '0'])}"
    return pick(
        [plain] * 4
        + [
            f"0 <= {x} < size",
            f"np.uint64({x}) < np.uint64({y})",
            f"not ({plain} or {y} < 0)",
        ]
    )


def make_block(pick, names, depth):
    """Each loop makes a few trips, wherever it starts."""
    kind = (
        pick(["for", "for", "while"] + ["if", "if"] * bool(names)) if depth else "use"
    )
    if kind == "use":
        first, second = (make_integer(pick, names, pick([1, 1, 2])) for _ in range(2))
        # Each of these would keep x in bounds, if integers did not wrap around.
        x = pick([first, "p", f"(p + {names[-1]})"])
        guards = [f"0 <= {x} and {x} * 4 < size", f"0 <= {x} and {x} + 5 < size"]
        guards += [f"{x} < size and {x} - 5 >= 0", f"0 <= np.int32({x}) < size"]
        guards += [f"0 <= {x} and q >= 0 and {x} + q < size"]
        return pick(
            [[f"a[{first}] += 1"], [f"a[{first}] = a[{second}] + 1"]] * 2
            + [[f"if {pick(guards)}:", f"    a[{x}] += 1"]] * 3
            + [[f"total = total * 3 + {first}"]]
        )
    if kind == "if":
        head, name = [f"if {make_test(pick, names)}:"], []
    else:
        name = [f"i{len(names)}"]
        start = pick(["0", "0", "one", make_integer(pick, names, pick([0, 1]))])
        stop = pick(
            [
                "size",
                f"{start} + one * 5",
                f"min({make_integer(pick, names, 1)}, {start} + one * 9)",
            ]
        )
        head = [
            f"first, end = np.int64({start}), {stop}",
            "if first < end and 0 < end - first < 99:"
            * (stop == "size" and start not in ("0", "one")),
        ]
        if kind == "for":
            head += [f"for {name[0]} in range(first, end, {pick([1, 1, 1, 2])}):"]
        else:
            head += [
                f"{name[0]}, end{name[0]} = first, end",
                f"while {name[0]} < end{name[0]}:",
            ]
    body = make_block(pick, names + name, depth - 1)
    if kind == "for":
        body = [f"{name[0]} = np.int64({name[0]})", *body]
    elif kind == "while":
        body += [f"{name[0]} += 1"]
    lines, level = [], 0
    for line in filter(None, head):
        lines.append("    " * level + line)
        level += line.endswith(":")
    lines += ["    " * level + line for line in body]
    if kind == "if" and pick([True, False]):
        lines += ["else:", *("    " + line for line in make_block(pick, names, 0))]
    return lines


def run(function, p, q):
    memory = np.zeros(3 * SIZE, np.int64)
    try:
        with np.errstate(all="ignore", divide="raise"):
            result = function(memory[SIZE : 2 * SIZE], np.int64(p), np.int64(q))
    except (IndexError, OverflowError):
        result = "index"
    except (ZeroDivisionError, FloatingPointError):
        result = "division"
    return result, memory.tolist()


@pytest.mark.parametrize("seed", SEEDS)
def test_random_subscripts(seed):
    pick = random.Random(seed).choice
    lines = ["total, one, size = np.int64(0), np.int64(1), np.int64(len(a))"]
    lines += [*make_block(pick, [], pick([1, 2, 3])), "return total"]
    text = "def f(a, p, q):\n" + "".join(f"    {line}\n" for line in lines)
    function = define(text)
    compiled = kin.jit(function)
    values = [*range(-3, 6), SIZE - 1, SIZE, -SIZE, *EXTREMES]
    for p, q in ((pick(values), pick(values)) for _ in range(150)):
        assert run(compiled, p, q) == run(function, p, q), f"p={p}, q={q} in\n{text}"
