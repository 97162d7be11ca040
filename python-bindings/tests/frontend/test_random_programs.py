"""Random programs give what Python gives, with NumPy's numbers."""

import textwrap

import kin
import numpy as np
from helpers import assert_same, define
from hypothesis import given, settings
from hypothesis import strategies as st

SIZE = 8
VARIABLES = st.sampled_from("pqr")
INDEX = f"a[({{}}) % {2 * SIZE} - {SIZE}]"
# Each has a variable in it, so that Python too computes with int64.
FORMS = [
    *(f"({{}} {op} {{}})" for op in ["+", "-", "*", "&", "|", "^", "and", "or"]),
    "({} // ({} | 1))",
    "({} % ({} | 1))",
    "({} >> ({} & 7))",
    "min({}, {})",
    "max({}, {}, p)",
    "abs({})",
    "(-{})",
    "({} * 3 - 5)",
    "({} if {} > {} else q)",
    "np.int64({} < {} <= r)",
    "np.int64(np.uint8({} & 255) + np.int8({} & 63))",
    "np.int64(({} & 1023) * 0.37)",
    INDEX,
]


def fill(forms, parts):
    return st.sampled_from(forms).flatmap(
        lambda form: st.tuples(*[parts] * form.count("{}")).map(
            lambda chosen: form.format(*chosen)
        )
    )


EXPRESSIONS = st.recursive(VARIABLES, lambda inner: fill(FORMS, inner), max_leaves=5)
TESTS = fill(["{} > {}", "{} % 3 == 0", "not {} & 1 and {} < 9", "{}"], EXPRESSIONS)


@st.composite
def blocks(draw, depth=0, in_loop=False):
    def nested(in_loop):
        return textwrap.indent(draw(blocks(depth + 1, in_loop)), "    ")

    kinds = ["assign", "update", "store", "swap", "slice", "array"]
    kinds += ["if", "for", "while"] * 2 * (depth < 3)
    kinds += ["return"] * (depth > 0) + ["break", "continue"] * in_loop
    lines = []
    for kind in draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=4)):
        name, value, test = draw(VARIABLES), draw(EXPRESSIONS), draw(TESTS)
        if kind == "if":
            line = f"if {test}:\n{nested(in_loop)}"
        elif kind == "for":
            step = draw(st.sampled_from([1, 1, 2, -1]))
            line = f"for i in range({name} % 3, {value} % 7, {step}):\n"
            line += f"    {name} += i\n{nested(True)}"
        elif kind == "while":
            line = f"while fuel > 0 and ({test}):\n    fuel -= 1\n{nested(True)}"
        else:
            line = {
                "assign": f"{name} = {value}",
                "update": f"{name} += {value}",
                "store": f"{INDEX.format(name)} = {value}",
                "swap": f"p, q = q, {value}",
                "slice": f"a[1:] = a[:-1]\na[{name} % 9 :: 2] += {value}",
                "array": f"a, b = b[::-1], a.copy()\nb[0] = {value}",
                "return": f"if {test}:\n    return {value}, p, q, a",
            }.get(kind, f"if {test}:\n    {kind}")
        if kind in ("if", "for", "while") and draw(st.booleans()):
            line += f"\nelse:\n{nested(in_loop)}"
        lines.append(line)
    return "\n".join(lines)


def wrap(body):
    body = f"fuel, b = 20, np.zeros_like(a)\n{body}\nreturn r, p, q, a"
    return define("def f(p, q, r, a):\n" + textwrap.indent(body, "    ") + "\n")


@settings(max_examples=40)
@given(blocks(), st.integers(0, 2**32))
def test_random_programs(body, seed):
    function = wrap(body)
    compiled = kin.jit(function, boundscheck=seed % 2 == 1)
    for row in np.random.default_rng(seed).integers(-20, 20, (10, 3 + SIZE)):
        ours, theirs = row[3:].copy(), row[3:].copy()
        with np.errstate(all="ignore"):
            assert_same(compiled(*row[:3], ours), function(*row[:3], theirs))
        assert_same(ours, theirs)
