"""What a function has frozen stays so, until `recompile`."""

import operator
from types import SimpleNamespace

import kin
import numpy as np
import pytest
from kin import types

OFFSET = 1


@pytest.fixture
def world(monkeypatch):
    """A function that reads a value of each kind, and what changes them all."""
    scale, table, default = 10, np.array([100]), np.array([1000])
    config = SimpleNamespace(pair=(np.array([10_000]), 0), chosen=100_000)

    def chosen(): ...

    @kin.overload(chosen)
    def choose():
        value = config.chosen
        return lambda: value

    @kin.jit
    def callee(array=default):
        return array[0]

    def read(x):
        return x + OFFSET + scale + table[0] + callee() + config.pair[0][0] + chosen()

    def change():
        nonlocal scale
        monkeypatch.setitem(globals(), "OFFSET", 2)
        scale, table[0], default[0], config.chosen = 20, 200, 2000, 200_000
        config.pair[0][0] = 20_000

    return read, change


def decline():
    kin.overload(operator.add)(lambda x, y: None)


def test_only_recompile_reads_them_again(world):
    read, change = world
    f = kin.jit(read)
    assert f(0) == 111_111
    text = f.inspect()
    change()
    decline()
    assert f(0) == f(np.int64(0)) == 111_111
    assert f.inspect() == text
    f.recompile()
    assert f(0) == 222_222


def test_an_overload_that_is_chosen_sees_the_present(monkeypatch):
    f = kin.jit(lambda x: abs(x) + OFFSET)
    assert f(0) == 1
    monkeypatch.setitem(globals(), "OFFSET", 50)
    kin.overload(abs)(lambda x: lambda x: OFFSET)
    assert f(0) == 51


def test_a_failure_between_forgets_nothing(monkeypatch):
    f = kin.jit(lambda x: abs(x) + OFFSET)
    assert f(0) == 1
    monkeypatch.setitem(globals(), "OFFSET", 50)
    kin.overload(abs)(lambda x: lambda x: x.missing)
    with pytest.raises(kin.Error, match="missing"):
        f(0)
    kin.overload(abs, priority=1)(lambda x: lambda x: 100)
    assert f(0) == 101


def test_looking_inside_freezes_nothing(monkeypatch):
    f, ufunc = kin.jit(lambda x: x + OFFSET), kin.vectorize(lambda x: x + OFFSET)
    for each in (f, ufunc):
        each.explain(0)
        each.inspect("kin", "(int64,)")
    monkeypatch.setitem(globals(), "OFFSET", 0.5)
    assert f(0) == ufunc(0) == 0.5


def test_a_kernel(world):
    read, change = world
    read = kin.device_func(read)

    @kin.kernel
    def fill(item, out):
        out[0] = read(0)

    out = np.zeros(1, np.int64)
    kin.call_kernel(fill, kin.Range(1), out)
    text = str(fill.module(kin.Range(1), out))
    change()
    decline()
    assert str(fill.module(kin.Range(1), out)) == text
    for each in (out, kin.to_device(out * 0, "dpu")):
        kin.call_kernel(fill, kin.Range(1), each)
        assert kin.to_host(each) == 111_111


def test_every_loop_of_a_ufunc(world):
    read, change = world
    read = kin.jit(read)
    ufunc = kin.vectorize(lambda x, y: read(x * y))
    assert ufunc(0, 0) == 111_111
    change()
    assert ufunc(np.zeros(1 << 21, np.int64), 0)[-1] == 111_111
    assert ufunc(kin.to_device([0], "dpu"), 0)[0] == 111_111
    decline()
    assert ufunc(0, 0) == 111_111


def test_variants_that_differ_only_in_their_arrays():
    first, second = np.array([1]), np.array([2])
    f = kin.jit(lambda x: (first if isinstance(x, np.int64) else second)[x])
    assert (f(np.int64(0)), f(0)) == (1, 2)


def test_a_declared_result_outlives_an_overload():
    f = kin.jit(lambda x: x + 1)
    f.compile("int64(float64)")
    decline()
    assert f(0.5) == 1
    with pytest.raises(kin.Error, match=r"already compiled as int64\(float64\)"):
        f.compile("float32(float64)")


def test_a_function_with_a_signature_stays_its_own_callee():
    def factorial(n):
        return 1 if n == 0 else n * factorial(n - 1) + 0

    f = kin.jit(types.int64(types.int64))(factorial)
    decline()
    assert f(5) == 120
