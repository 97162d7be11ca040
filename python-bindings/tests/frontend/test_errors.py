"""What cannot be compiled is refused by name, at the user's line."""

import enum
import importlib.util
import textwrap
from functools import reduce

import kin
import numpy as np
import pytest


@pytest.fixture
def load(tmp_path):
    def load(body):
        path = tmp_path / "user.py"
        header = "import math\nimport numpy as np\nimport kin\ndef f(a, x):\n"
        path.write_text(header + textwrap.indent(body, "    "))
        spec = importlib.util.spec_from_file_location("user", path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return kin.jit(module.f)

    return load


@pytest.mark.parametrize(
    ("body", "marked", "message"),
    [
        ("return {x}", "{x}", "a set is not supported"),
        ("y = {1: x}", "{1", "a dict"),
        ("return any(v for v in a)", "(v for", "a generator expression"),
        ("try:\n  pass\nfinally:\n  pass", "try", "'try'"),
        ("with a:\n  pass", "with", "'with'"),
        ("class G:\n  pass", "class G", "a class definition"),
        ("yield x", "yield", "'yield'"),
        ("return f'{x}'", "f'", "an f-string"),
        ("repr(x)", "repr", "'repr' is not supported"),
        ("return np.linalg.eig(a)", "np.linalg", "eig"),
        ("return len(set(a))", "set", "a set is not supported"),
        ("y = kin.typed.Dict.empty(kin.i8, kin.f8)", "kin.typed", "a dict is not"),
        ("return tuple(a)", "tuple", "is not known when compiling"),
        ("return 1 + missing", "missing", "'missing' is not defined"),
        ("return a.nothing", "a.nothing", "no attribute 'nothing'"),
        ("return math.sine(x)", "math.sine", "no attribute 'sine'"),
        ("return a.shpae", "a.shpae", "did you mean 'shape'?"),
        ("return a.cpoy()", "a.cpoy", "did you mean 'copy'?"),
        ("return a.tobytes()", "a.tobytes", "can add it"),
        ("return math.sqr(x)", "math.sqr", "did you mean 'sqrt'?"),
        ("total = x\nreturn totl", "totl", "did you mean 'total'?"),
        ("return rnage(2)", "rnage", "did you mean 'range'?"),
        ("return np.fft.fft(a)", "np.fft", "'numpy.fft.fft' is not"),
        ("return a[x]", "a[x]", "cannot be indexed with float64"),
        ("return a[0, 0]", "a[0, 0]", "too many indices"),
        ("return 2 * (a + None)", "a + None", "operator.add does not accept"),
        ("return x << 1", "x << 1", "does not accept (float64, int64)"),
        ("return math.sin(a)", "math.sin", "does not accept"),
        ("return 'é' and 1j < x", "1j", "complex numbers have no order"),
        ("for i in range(x):\n  pass", "range", "needs integers"),
        ("for i in x:\n  pass", "x:", "cannot iterate over float64"),
        ("if x:\n  return a\nreturn x", "return x", "make the number an array"),
        ("y = a if x else x", "a if", "no common type"),
        ("p, q = x, x, x", "p, q", "cannot unpack 3 values into 2"),
        ("return np.int8(x) + 300", "np.int8", "300 is out of range for int8"),
        ("for i in kin.prange(3):\n  break", "for", "'break' in a prange loop"),
    ],
)
def test_refusals(load, body, marked, message):
    with pytest.raises(kin.errors.CompileError) as raised:
        load(body)(np.zeros(2), 1.0)
    first, line, caret, *notes = str(raised.value).splitlines()
    assert "user.py:" in first
    assert message in first + "".join(notes)
    assert line[caret.index("^") :].startswith(marked)
    assert len(notes) <= 2
    assert len(raised.traceback) <= 6


def test_an_error_in_a_callee_shows_the_call():
    inner = kin.jit(lambda x: x[0])
    with pytest.raises(kin.Error, match=r"called here with \(int64\)"):
        kin.jit(lambda x: inner(x))(1)


def test_a_name_that_is_defined_later(load):
    f = load("return x * scale")
    with pytest.raises(NameError):
        f(0, 2)
    f.py_func.__globals__["scale"] = 4
    assert f(0, 2) == 8


def test_a_library_s_function_is_named_in_full():
    from scipy.special import erf, logsumexp

    for function in (erf, logsumexp):
        with pytest.raises(kin.Error, match=f"'scipy.special.{function.__name__}' is"):
            kin.jit(lambda f: f(1.0))(function)


def test_members_of_two_enums():
    state, side = enum.Enum("State", "ON OFF"), enum.Enum("Side", "LEFT")
    with pytest.raises(kin.Error, match=r"State\.ON or Side\.LEFT, which have no"):
        kin.jit(lambda x: state.ON if x else side.LEFT)(1)


@pytest.mark.parametrize(
    "body",
    ["return 10 ** (x - 1)", "return a[::x]", "for i in range(0, 1, x):\n  pass"],
)
def test_a_bad_value_is_no_shape_error(load, body):
    with pytest.raises(kin.errors.DomainError, match=r"user\.py:5") as raised:
        load(body)(np.zeros(2), 0)
    assert isinstance(raised.value, ValueError)
    assert not isinstance(raised.value, kin.errors.ShapeError)


def test_the_depth_of_calls_is_limited():
    def wrap(inner):
        return kin.jit(lambda x: inner(x))

    chain = [kin.jit(lambda x: x)]
    for _ in range(2000):
        chain.append(wrap(chain[-1]))
    assert chain[249].inspect("kin", "(int64,)")
    for function in (chain[250], chain[-1]):
        with pytest.raises(kin.Error, match="calls nest at most 250 deep") as raised:
            function(1)
        assert "recurs" not in str(raised.value)


def test_the_number_of_arguments_is_limited():
    with pytest.raises(kin.Error, match="at most 4096 values") as raised:
        kin.jit(lambda t: t[0])((0,) * 5000)
    assert "recurs" not in str(raised.value)


@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        ("return a[None]", 5, "an array has 0 to 64 axes"),
        ("t = x\n" + "t = (t,)\n" * 70, 70, "tuples nest at most 64 deep"),
        ("t = (x,)\n" + "t += t\n" * 40, 23, "a tuple has at most 131072 items"),
        ("return len(DEEP)", 5, "tuples nest at most 64 deep"),
    ],
    ids=["axes", "depth", "items", "global"],
)
def test_the_size_of_a_type_is_limited(load, body, line, message):
    f = load(body)
    deep = f.py_func.__globals__["DEEP"] = reduce(lambda t, _: (t,), range(20_000))
    with pytest.raises(kin.errors.UnsupportedError, match=message) as raised:
        f(np.zeros((1,) * 64), 1)
    assert raised.value.location.line == line
    for call in (f, f.explain):
        with pytest.raises(kin.errors.ArgumentError, match="nest at most 64 deep"):
            call(0, deep)


def test_no_source():
    with pytest.raises(kin.Error, match="source code is not available"):
        kin.jit(eval("lambda x: x"))(1)


def test_a_file_that_is_edited_after_import(load, tmp_path):
    f = load("return 1")
    (tmp_path / "user.py").write_text("\n" * 3 + "def f(a, x):\n    return 22\n")
    assert f(0, 0) == 1


def test_types_that_grow_without_end():
    @kin.jit
    def grow(t, n):
        return n if n == 0 else grow((t, 1), n - 1)

    with pytest.raises(kin.Error, match="does not end"):
        grow(0, 3)


def test_a_variable_whose_type_grows_without_end(load):
    with pytest.raises(kin.Error, match="no common type"):
        load("t = ()\nfor i in range(x):\n  t = t + (i,)\nreturn t")(0, 3)


def test_long_and_deep_functions(load):
    branches = "".join(f"if x == {i}:\n  return {-i}\n" for i in range(300))
    assert load(branches + "return 1")(0, 299) == -299


def test_a_long_chain_of_elif(load):
    chain = "el".join(f"if x == {i}:\n  a = {-i}\n" for i in range(150))
    assert load(chain + "return a")(0, 149) == -149


def test_ipython_and_notebooks(run_script):
    assert run_script("""
        from IPython.core.interactiveshell import InteractiveShell

        shell = InteractiveShell(ipython_dir="ipython")
        overload = '''
        @kin.overload(g)
        def any_g(x):
            return lambda x: x + {}
        '''
        for cell in (
            "import kin\\ndef g(x): ...",
            overload.format(1),
            "%env A=1\\n@kin.jit\\ndef f(x):\\n    return g(x)",
            "print(f(1))",
            overload.format(10),
            "print(f(1))",
        ):
            shell.run_cell(cell, store_history=True).raise_error()
    """).split()[-2:] == ["2", "11"]
