"""Random loop nests leave the memory, and raise the errors, that Python does.

KIN_TEST_LOOPS=FIRST:END runs other seeds.
"""

import os
import random
import re

import kin
import numpy as np
import pytest
from helpers import define
from kin.mlir import hardware

SEEDS = range(*map(int, os.environ.get("KIN_TEST_LOOPS", "0:60").split(":")))
NATIVE = hardware.lookup("native")
LEVELS = ["native", *(name for name in NATIVE.path if re.match("cpu|x86_64_v", name))]
# Enough trips for threads in a nest, and in one loop.
LARGE = {True: 330, False: 70_000}


class Generator:
    """`a`, `b` and `where` have one dimension, and `m` and `t` have two."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.is_prange = self.chance(0.3)
        self.is_nest = self.chance(0.55)
        # Most programs are tame, since one odd subscript keeps a loop in order.
        self.wildness = self.pick([0, 0.1, 0.25, 0.6])

    def chance(self, probability):
        return self.random.random() < probability

    def index(self, names, usual):
        if not self.chance(self.wildness):
            return usual
        i, j = self.pick(names), self.pick(names)
        forms = [f"{i} - 1", f"{i} + 1", f"{i} + k", f"{i} - k", f"n - 1 - {i}", "0"]
        forms += [f"2 * {i}", f"{i} // 2", f"({i} + 1) % n", f"({i} - k) % n", "-1"]
        forms += [f"where[{i}]", f"{i} + {j}", f"{i} - {j}", f"-{i}", "k", j]
        forms += [f"min({i} + 2, n - 1)", f"max({i} - k, 0)", f"{i} & 3", f"{i} * k"]
        return self.pick(forms)

    def element(self, names, arrays):
        array = self.pick(arrays)
        if array not in "mt":
            return f"{array}[{self.index(names, self.pick(names))}]"
        row, column = self.index(names, names[0]), self.index(names, names[-1])
        return self.pick([f"{array}[{row}, {column}]", f"{array}[{row}][{column}]"])

    def value(self, names, depth=0):
        if depth < 2 and self.chance(0.6):
            left, right = self.value(names, depth + 1), self.value(names, depth + 1)
            forms = [f"({left} {op} {right})" for op in "++-*"]
            forms += [
                f"max({left}, {right})",
                f"({names[-1]} // (where[{names[0]}] + 1))",
            ]
            return self.pick([*forms, f"({left} if {self.test(names)} else {right})"])
        arrays = "abbbt" + "m" * self.chance(0.3) if self.is_nest else "abbb"
        return self.pick([self.element(names, arrays)] * 4 + [*names, "k", "3"])

    def test(self, names):
        i, j = self.pick(names), self.pick(names)
        forms = [f"{i} > 0", f"{i} != {j}", f"{i} + 1 < n", f"{i} >= k", "k > 1"]
        return self.pick([*forms, f"{i} % 3 == 0", f"b[{i}] > 2", f"0 < {i} < n - 1"])

    def statement(self, names):
        is_inner = len(names) > 1
        targets = "mmmo" + "a" * self.chance(0.5) if is_inner else "aao"
        target = self.element(names, targets).replace("o[", "own[")
        value = self.value(names)
        lines = self.pick(
            [[f"{target} = {value}"]] * 4
            + [[f"{target} += {value}"]] * 2
            + [[f"{self.pick(['a', 'own'])}[where[{names[-1]}]] += {value}"]]
            + [[f"total += {value}"], [f"top = max(top, {value})"]]
            + [[f"row += {value}"], [f"a[{names[0]}] += {value}"]] * is_inner
        )
        if self.chance(0.25):
            lines = [f"if {self.test(names)}:", *indent(lines)]
        return lines

    def header(self, names):
        forms = ["n"] * 6 + ["1, n", "n - 1", "1, n - 1", "k, n", "0, n, 2", "len(b)"]
        forms += ["n - 1, -1, -1"]
        if len(names) > 1:
            forms += ["i", "i + 1, n", "3", "max(0, i - k), min(n, i + k)"] * 2
        kind = "kin.prange" if self.is_prange and len(names) == 1 else "range"
        return f"for {names[-1]} in {kind}({self.pick(forms)}):"

    def loop(self, names):
        body = [
            line for _ in range(self.pick([1, 1, 2])) for line in self.statement(names)
        ]
        if len(names) > 1 and self.chance(0.1):
            body += [f"if {self.test(names)}:", "    break"]
        if self.is_nest and len(names) == 1:
            inner = self.loop([*names, "j"])
            if self.chance(0.2):
                fill = [
                    "for j in range(n):",
                    f"    scratch[j] = {self.value(['i', 'j'])}",
                ]
                inner = fill + [line.replace("b[j", "scratch[j") for line in inner]
            body = ["row = zero", *inner, "out[i] = row", *body * self.chance(0.3)]
        return [self.header(names), *indent(body)]

    def program(self):
        lines = [
            "own, out, scratch = np.zeros_like(b), np.zeros_like(b), np.zeros_like(b)"
        ]
        lines += ["total = top = zero", *self.loop(["i"])]
        lines += ["return total, top, own, out, scratch"]
        return "\n".join(["def f(a, b, m, t, where, n, k, zero):", *indent(lines), ""])


def indent(lines):
    return ["    " + line for line in lines]


def make_arguments(seed, n, dtype, is_nest, is_strided):
    """The memory, and the arguments. Their views of it may overlap."""
    rng = np.random.default_rng(seed)
    size = n + int(rng.choice([0, 0, 2, n + 9, -min(n, 1)]))
    side = size if is_nest else 1
    part = 2 * max(size, side * side) + 8
    memory = rng.integers(-4, 9, 4 * part).astype(dtype)
    memory *= dtype(1.1)
    overlaps = rng.random() < 0.3

    def view(number, *shape):
        start = rng.integers(3) if overlaps else number * part
        step = rng.choice([2, 2, -2, 0]) if is_strided else 1
        count = int(np.prod(shape))
        flat = memory[start : start + count * max(abs(step), 1)][:: step or 1]
        if step == 0:
            return np.lib.stride_tricks.as_strided(flat, shape, [0] * len(shape))
        return flat.reshape(shape)

    where = rng.integers(0, max(size, 1), max(n, size))
    if len(where) and rng.random() < 0.3:
        where[rng.integers(len(where))] = rng.choice([-1, -2, size, -size - 1])
    arrays = view(0, size), view(1, size), view(2, side, side), view(3, side, side)
    return memory, (*arrays, where, n, int(rng.choice([0, 1, 1, 2, 5, -1])), dtype(0))


def run(function, arguments):
    try:
        with np.errstate(all="ignore", divide="raise"):
            return function(*arguments)
    except IndexError as error:
        return "index", int(re.search(r"index (\S+) is out", str(error))[1])
    except (ZeroDivisionError, FloatingPointError):
        return "division", 0


@pytest.fixture(autouse=True)
def restore_threads():
    count = kin.get_num_threads()
    yield
    kin.set_num_threads(count)


@pytest.mark.filterwarnings("ignore:(nothing is offloaded|this loop runs on one)")
@pytest.mark.parametrize(
    ("seed", "option"),
    [(seed, None) for seed in SEEDS]
    + [(seed, "offload" if seed % 2 else "hardware") for seed in SEEDS[::7]],
)
def test_random_nests(seed, option):
    generator = Generator(seed)
    text = generator.program()
    function = define(text)
    level = generator.pick(LEVELS)
    compiled = kin.jit(
        function, **({option: "spirv"} if option else {"hardware": level})
    )
    # A prange loop may regroup floats.
    dtype = np.int64 if generator.is_prange else generator.pick([np.int64, np.float64])
    is_strided = generator.chance(0.2)
    sizes = [0, 1, 2, 7, 8, 9, 19, 33, 40, 70] + [LARGE[generator.is_nest]] * 2
    for case, n in enumerate(sizes):
        kin.set_num_threads(1 + (seed + case) % 4)
        made = [seed, case], n, dtype, generator.is_nest, is_strided
        (ours, given), (theirs, copied) = make_arguments(*made), make_arguments(*made)
        found, expected = run(compiled, given), run(function, copied)
        context = f"case {case} of\n{text}"
        for pair in zip(found, expected, strict=True):
            np.testing.assert_array_equal(*pair, err_msg=context)
        # When a prange loop or a device fails, later iterations may have run.
        if not ((generator.is_prange or option) and isinstance(expected[0], str)):
            np.testing.assert_array_equal(ours, theirs, err_msg=context)
