"""Overloads, and the hardware that they are chosen for."""

import math
import operator

import kin
import numpy as np
import pytest
from kin import types


def declare(callee, result, **options):
    kin.overload(callee, **options)(lambda x: lambda x: result)


@pytest.fixture
def subtracting_dpu():
    @kin.intrinsic(hardware="dpu")
    def subtract(x, y):
        return x - y

    @kin.overload(operator.add, hardware="dpu")
    def add(x, y):
        if isinstance(x, types.Integer) and isinstance(y, types.Integer):
            return lambda x, y: subtract(x, y)
        return None


def test_the_nearest_level_wins():
    def f(x): ...

    for level, result in (("generic", 1), ("gpu", 2), ("cuda", 3)):
        declare(f, result, hardware=level)
    kin.target("nearest_npu", extends="dpu")
    found = [kin.jit(lambda: f(0), hardware=h)() for h in ("cpu", "DPU", "nearest_npu")]
    assert found == [1, 2, 2]


def test_declining_falls_back():
    def f(x): ...

    declare(f, 1)

    @kin.overload(f, target="cpu")
    def for_floats(x):
        return (lambda x: 2) if x in types.floats else None

    assert kin.jit(lambda: (f(0), f(0.0)))() == (1, 2)


@pytest.mark.parametrize("order", [("cpu", "dpu"), ("dpu", "cpu")])
def test_an_operator_does_not_leak(subtracting_dpu, order):
    found = {h: kin.jit(lambda x, y: x + y, hardware=h)(7, 3) for h in order}
    assert found == {"cpu": 10, "dpu": 4}


def test_hardware_flows_down_and_can_be_pinned(subtracting_dpu):
    helper = kin.jit(lambda x: x + 1)
    pinned = kin.jit(lambda x: x + 1, hardware="cpu")
    on_dpu = kin.jit(lambda x: (helper(x), pinned(x)), hardware="dpu")
    assert kin.jit(lambda x: (helper(x), on_dpu(x)))(5) == (6, (4, 6))


def test_bookkeeping_is_not_dispatched(subtracting_dpu):
    @kin.jit(hardware="dpu")
    def total(a):
        s, n = 0.0, 0
        for i in range(1, 6, 2):
            s += a[1:][-i]
            n += 1
        return s, n

    assert total(np.arange(8.0)) == (15, -3)


def test_offload_moves_calls_and_not_operators(subtracting_dpu):
    declare(np.sin, 9.0, hardware="dpu")

    def step(x): ...

    kin.overload(step, hardware="gpu")(lambda x: lambda x: x + 1)

    def mixed(x):
        return np.sin(x), np.cos(x), x + 1, step(x)

    assert kin.jit(mixed, offload="dpu")(0) == (9, 1, 1, -1)
    assert kin.jit(lambda x: np.sin(x))(0) == 0


def test_offload_and_hardware_with_memory_of_its_own():
    def scale(a, k): ...

    @kin.overload(scale, hardware="spirv")
    def on_device(a, k):
        def scale(a, k):
            for i in range(len(a)):
                a[i] *= k
            return a[0]

        return scale

    a = np.float32([1, 2, 3])
    assert kin.jit(lambda a: scale(a, 2), offload="spirv")(a) == 2
    whole = kin.jit(lambda a: scale(a, 3) + 1, hardware="spirv")
    assert whole(a[::-1]) == 19
    assert a.tolist() == [6, 12, 18]
    assert whole(kin.to_device(a, "spirv")) == 19


def test_an_operation_in_its_overload_means_the_next():
    kin.overload(math.sqrt)(lambda x: lambda x: math.sqrt(x) + 1)
    kin.overload(math.sqrt, hardware="dpu")(lambda x: lambda x: math.sqrt(x) * 10)
    assert kin.jit(lambda x: math.sqrt(x), hardware="dpu")(4.0) == 30


def test_a_tie_is_ambiguous_until_priority_settles_it():
    def f(x): ...

    declare(f, 1)
    declare(f, 2)
    caller = kin.jit(lambda: f(0))
    with pytest.raises(kin.Error, match="ambiguous"):
        caller()
    declare(f, 3, priority=1)
    assert caller() == 3


def test_a_missing_overload_gives_its_account():
    def f(x): ...

    declare(f, 1, hardware="cuda")
    kin.overload(f, hardware="gpu")(lambda x: None)
    with pytest.raises(kin.errors.TypingError) as raised:
        kin.jit(lambda x: f(x), hardware="dpu")(1.0)
    text = str(raised.value)
    assert "no overload of 'f' accepts (float64); searched dpu, gpu, generic" in text
    assert "candidate on cuda cannot be seen from dpu" in text
    assert "candidate on gpu declined (float64)" in text


def test_a_later_overload_is_noticed_and_others_cost_nothing():
    def f(x): ...

    asked = []
    kin.overload(f)(lambda x: asked.append(x) or (lambda x: 1))
    inner = kin.jit(lambda: f(0))
    outer = kin.jit(lambda: inner())
    assert outer() == 1
    declare(math.cos, 0.0)
    assert outer() == 1
    assert len(asked) == 1
    declare(f, 2, hardware="cpu")
    assert outer() == 2


def test_a_failure_is_remembered_until_the_overloads_change():
    def f(x): ...

    asked = []
    kin.overload(f)(lambda x: asked.append(x))
    caller = kin.jit(lambda: f(0))
    for _ in range(3):
        with pytest.raises(kin.errors.TypingError, match="no overload"):
            caller()
    assert len(asked) == 1
    declare(f, 5, hardware="cpu")
    assert caller() == 5


def test_a_dispatcher_can_be_overloaded():
    f = kin.jit(lambda x: 1)
    declare(f, 2, hardware="dpu")
    assert (f(0), kin.jit(lambda: f(0), hardware="dpu")()) == (1, 2)
    declare(f, 3, hardware="cpu")
    assert f(0) == 3


@pytest.mark.parametrize("step", [1, -1])
def test_methods_and_attributes(step):
    forms = [lambda a: lambda a: a[0], lambda a, i: lambda a, i: a[i]]
    for form in forms[::step]:
        kin.overload_method(types.Array, "pick")(form)
    kin.overload_attribute(types.float64, "half")(lambda x: lambda x: x / 2)
    kin.overload_attribute(types.Float, "half", hardware="dpu")(lambda x: lambda x: x)

    def use(a):
        return a.pick(), a.pick(i=2).half

    assert kin.jit(use)(np.arange(1.0, 4)) == (1, 1.5)
    assert kin.jit(use, hardware="dpu")(np.arange(1.0, 4)) == (1, 3)


def test_an_overload_that_raises_or_returns_nonsense():
    def f(x): ...

    kin.overload(f)(lambda x: {}["key"] if x == types.int64 else 7)
    caller = kin.jit(lambda x: f(x))
    with pytest.raises(kin.Error, match="raised KeyError") as raised:
        caller(1)
    assert isinstance(raised.value.__cause__, KeyError)
    with pytest.raises(kin.Error, match="returned 7"):
        caller(1.0)


def test_overloads_recurse():
    def total(x): ...

    @kin.overload(total)
    def choose(x):
        if isinstance(x, types.Tuple):
            return (lambda x: total(x[0]) + total(x[1:])) if len(x) else lambda x: 0
        return lambda x: 0 if x == 0 else x + total(x - 1)

    assert kin.jit(lambda x: total(x))((1, (2, 3))) == 1 + 3 + 6


def test_register_jitable():
    @kin.register_jitable
    def twice(x):
        return 2 * x

    assert kin.jit(lambda x: twice(x))(4) == twice(4) == 8


def test_explain():
    def shift(x): ...

    declare(shift, 1)
    declare(shift, 2, hardware="gpu")
    kin.overload(shift, hardware="dpu")(lambda x: None)
    caller = kin.jit(lambda x: shift(x), offload="dpu")
    account = caller.explain(1.0)
    assert "on dpu declined (float64)" in account
    assert "on gpu" in account
    assert "on generic" in account
    assert account == caller.explain(types.float64)
    assert caller.signatures == []


def test_a_thousand_overloads():
    def f(x): ...

    for number in range(1000):
        declare(f, number, priority=-abs(number - 600))
    assert kin.jit(lambda: f(0))() == 600
