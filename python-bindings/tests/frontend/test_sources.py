"""Only the source that a function's code came from is compiled."""

from __future__ import annotations

import ast
import importlib.machinery
import importlib.util
import linecache
import math
import pickle

import kin
import numpy as np
import pytest
from kin.errors import UnsupportedError

SOURCE = """\
import math
import kin

A, B = 1, 2

def plain(x):
    assert x > 0
    return math.floor(x) * 2 + A

def make(k):
    def inner(x):
        return x - k
    return inner

def choose(x):
    return lambda x: x + 0.0

def fill(item, out):
    out[0] = 7

first, second = lambda x: x + 1, lambda x: x + 2
"""


@pytest.fixture
def load(tmp_path):
    """Imports SOURCE, and then edits its file."""

    def load(old="", new="", loader=importlib.machinery.SourceFileLoader):
        path = tmp_path / "edited.py"
        path.write_text(SOURCE)
        spec = importlib.util.spec_from_loader("edited", loader("edited", str(path)))
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        assert old in SOURCE
        path.write_text(SOURCE.replace(old, new))
        return module

    return load


def call_overload(module):
    def f(x): ...

    kin.overload(f)(module.choose)
    return kin.jit(lambda: f(1))()


def call_callee(module):
    callee = kin.register_jitable(module.plain)
    return kin.jit(lambda: callee(1))()


def launch(module):
    kin.call_kernel(kin.kernel(module.fill), kin.Range(1), np.zeros(1))


@pytest.mark.parametrize(
    ("old", "new", "use"),
    [
        ("* 2", "* 3", lambda m: kin.jit(m.plain)(1)),
        ("* 2 +", "* 2.+", lambda m: kin.jit(m.plain)(1)),
        ("+ A", "- A", lambda m: kin.jit(m.plain)(1)),
        ("+ A", "+ B", lambda m: kin.vectorize(m.plain)(1)),
        ("floor", "trunc", call_callee),
        ("x > 0", "x > 5", lambda m: kin.jit(m.plain)(1)),
        ("x - k", "k - x", lambda m: kin.jit(m.make(1))(1)),
        ("+ 0.0", "+-0.0", call_overload),
        ("= 7", "= 8", launch),
        ("1, lambda x: x + 2", "2, lambda x: x + 1", lambda m: kin.jit(m.first)(1)),
        ("import kin", "import (", lambda m: kin.jit(m.second)(1)),
    ],
)
def test_an_edited_function_is_refused(load, old, new, use):
    with pytest.raises(UnsupportedError, match="its file has changed"):
        use(load(old, new))


def test_an_edit_elsewhere_does_not_matter(load):
    module = load("x - k", "k - x  # A comment.")
    assert [kin.jit(f)(3) for f in (module.plain, module.second)] == [7, 5]


def test_a_text_that_was_read_before_the_edit_serves(load, tmp_path):
    module = load()
    kin.jit(module.plain)
    (tmp_path / "edited.py").write_text(SOURCE.replace("x - k", "100 * x"))
    assert kin.jit(module.make(1))(3) == 2


def test_a_pickle_does_not_bring_edited_source(load, run_script, tmp_path):
    module = load("+ A", "- A")
    functions = kin.jit(module.plain), kin.jit(module.second)
    (tmp_path / "p").write_bytes(pickle.dumps(functions))
    output = run_script("""
        import kin, pickle
        plain, second = pickle.load(open("p", "rb"))
        try:
            print(plain(1))
        except kin.errors.UnsupportedError as error:
            print("has changed" in str(error), second(1))
    """)
    assert output == "True 3"


def test_an_import_hook_may_have_rewritten_it(load):
    class Padding(importlib.machinery.SourceFileLoader):
        def source_to_code(self, data, path):
            tree = ast.parse(data)
            for node in ast.walk(tree):
                if isinstance(node, ast.FunctionDef):
                    node.body.insert(0, ast.parse("unused = 0").body[0])
            return compile(tree, path, "exec", dont_inherit=True)

    assert kin.jit(load(loader=Padding).plain)(3) == 7


def test_what_the_compiler_or_pytest_changes():
    class Holder:
        @staticmethod
        @kin.jit
        def method(__x: int) -> float:
            assert __x in {1, 2}, "out of range"
            return math.sqrt(__x) if __x == 1 else 1e999 - 1e999

    assert Holder.method(1) == 1
    assert math.isnan(Holder.method(2))


def test_statements_that_were_compiled_one_by_one():
    text = "import math; f = lambda x: math.floor(x)\nawait g\n"
    linecache.cache["<cell>"] = len(text), None, text.splitlines(True), "<cell>"
    scope = {}
    for statement in ast.parse(text).body[:2]:
        exec(compile(ast.Module([statement], []), "<cell>", "exec"), scope)
    assert kin.jit(scope["f"])(2.5) == 2


def test_optimized_python(run_script):
    script = '''
        import kin

        @kin.jit
        def f(x):
            """It has no docstring, and no assert."""
            assert x > 0
            return x

        print(f(1))
    '''
    assert run_script(script, PYTHONOPTIMIZE="2") == "1"
