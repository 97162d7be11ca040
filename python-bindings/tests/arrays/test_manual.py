"""The manual lists exactly what has a rule, and a test here uses each of those."""

import re
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest
from kin import types
from kin.frontend.definitions import rules

HERE = Path(__file__).parent
PAGE = (HERE.parents[2] / "docs/reference/python-arrays.md").read_text()
OTHERS = HERE.parent / "rules/test_lists.py", HERE.parent / "jitted/test_other_code.py"
TESTS = "\n".join(
    path.read_text()
    for path in (HERE / "expressions.txt", *HERE.glob("test_*.py"), *OTHERS)
    if path.name != Path(__file__).name
)
# These are indexed, so their rule is that of `operator.getitem`.
INDEXED = {"r_", "c_", "mgrid", "ogrid"}


def read_table(heading):
    """The names in the last column of the table under it."""
    section = PAGE.partition(f"\n### {heading}\n")[2].partition("\n#")[0]
    cells = re.findall(r"^\|.*\|(.*)\|$", section, re.M)
    return re.findall(r"`([\w.]+)`", " ".join(cells))


FUNCTIONS = read_table("Functions")
UFUNC_METHODS = read_table("Ufuncs")
MEMBERS = read_table("Members of an array")


def needs_listing(callee):
    """A sentence covers the ufuncs, and one the casts. Another page has np.random."""
    is_cast = isinstance(callee, type) and issubclass(callee, np.generic)
    module = str(getattr(callee, "__module__", ""))
    is_numpy = module.startswith("numpy") and not module.startswith("numpy.random")
    return is_numpy and not (is_cast or isinstance(callee, np.ufunc))


def test_functions():
    present = (x for x in FUNCTIONS if hasattr(np, x.partition(".")[0]))
    listed = {attrgetter(name)(np) for name in present if name not in INDEXED}
    assert listed == set(filter(needs_listing, rules.list_functions()))


def test_ufuncs():
    ufuncs = [x for x in vars(np).values() if isinstance(x, np.ufunc)]
    assert {x.__name__ for x in ufuncs if not rules.for_function(x)} == {"isnat"}
    assert set(UFUNC_METHODS) == set(rules.list_members(np.ufunc))


def test_members():
    assert set(MEMBERS) == set(rules.list_members(types.Array))


@pytest.mark.parametrize(
    ("before", "names"),
    [(r"\bnp", FUNCTIONS), (r"\bnp\.\w+", UFUNC_METHODS), (r"(?<!\bnp)", MEMBERS)],
    ids=["functions", "ufuncs", "members"],
)
def test_each_has_a_test(before, names):
    assert [x for x in names if not re.search(rf"{before}\.{x}\b", TESTS)] == []
