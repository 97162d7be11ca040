"""Each way to reach a function or an operator meets its overloads."""

import operator

import kin
import numpy as np
import pytest
from kin import types


@pytest.fixture
def digits():
    """An addition of integers whose result shows the order of its operands."""

    @kin.intrinsic
    def append(x, y):
        return (x * 10 + y) % 1_000_003

    @kin.overload(operator.add)
    def add(x, y):
        return (lambda x, y: append(x, y)) if x in types.integers else None

    return append.__wrapped__


@pytest.mark.parametrize("hardware", ["dpu", "spirv"])
def test_a_function_that_names_its_hardware(hardware):
    f = kin.jit(lambda x: 1, hardware=hardware)
    ufunc = kin.vectorize(lambda x: 1, hardware=hardware)
    for each in (f, ufunc):
        kin.overload(each, hardware=hardware)(lambda x: lambda x: 2)
    assert (f(0), ufunc([0])[0]) == (2, 2)
    assert kin.jit(lambda x: (f(x), ufunc(x)))(0) == (2, 2)


def test_a_function_that_offloads_is_the_same_from_any_caller():
    f = kin.jit(lambda x: 1, offload="dpu")
    kin.overload(f, hardware="dpu")(lambda x: lambda x: 2)
    ufunc = kin.vectorize(lambda x: x - 1, offload="dpu")
    kin.overload(operator.sub, hardware="dpu")(lambda x, y: lambda x, y: 7)
    assert kin.jit(lambda x: (f(x), ufunc(x)))(0) == (f(0), ufunc(0)) == (2, 7)


def test_variadic_and_keyword_parameters():
    f = kin.jit(lambda a, *rest, k=3: a + len(rest) * k)
    kin.overload(f)(lambda *args, k: None)
    assert f(1, 5, 5) == 7
    kin.overload(f, hardware="cpu")(lambda a, b, c, k: lambda a, b, c, k: a * b * c * k)
    assert (f(1, 5, 5), f(1, 5, k=2)) == (75, 3)


def test_not_asks_for_the_truth():
    kin.overload(operator.not_)(lambda x: None)
    kin.overload(operator.truth)(lambda x: lambda x: x > 5)
    assert kin.jit(lambda x: (not x, operator.not_(x)))(3) == (True, True)


def test_a_kernel():
    @kin.kernel
    def fill(item, out):
        out[0] = 1

    @kin.overload(fill, hardware="dpu")
    def choose(item, out):
        def fill(item, out):
            out[0] = 2

        return fill

    outs = [kin.to_device([0], device) for device in ("cpu", "dpu")]
    for out in outs:
        kin.call_kernel(fill, kin.Range(1), out)
    assert [int(out[0]) for out in outs] == [1, 2]


def test_a_real_ufunc_stands_for_its_wrapper():
    ufunc = kin.vectorize(lambda x: 1)
    kin.overload(ufunc.ufunc)(lambda x: lambda x: 2)
    assert ufunc(0) == kin.jit(lambda f: f(0))(ufunc.ufunc) == 2


def test_the_methods_of_a_ufunc(digits):
    plus = kin.vectorize(lambda a, b: a + b, associative=True)
    a = np.arange(100_000) % 7
    expected = np.frompyfunc(digits, 2, 1).accumulate(a.astype(object))
    assert plus.reduce(a) == plus.reduceat(a, [0])[0] == expected[-1]
    assert (plus.accumulate(a) == expected).all()
    assert plus.outer(a[1:2], a[2:3]) == 12
    plus.at(a, [1], 5)
    assert a[1] == 15


def test_an_overload_that_declines_leaves_a_reduction_s_bits():
    plus = kin.vectorize(lambda a, b: a + b, associative=True)
    a = np.random.default_rng(0).random(10_000, np.float32)
    before, text = plus.reduce(a), plus.inspect()
    kin.overload(operator.add)(lambda x, y: None)
    assert (plus.reduce(a), plus.inspect()) == (before, text)


def test_an_overload_that_changes_a_ufunc_s_type():
    ufunc = kin.vectorize(lambda x: abs(x))
    stale = ufunc.ufunc
    assert ufunc([3]) == 3
    kin.overload(abs, hardware="dpu")(lambda x: lambda x: x / 2)
    assert ufunc.ufunc is stale
    kin.overload(abs)(lambda x: lambda x: x / 2)
    assert ufunc([3]) == 1.5
    with pytest.raises(kin.Error, match="a later overload has changed"):
        stale([3])


@pytest.mark.parametrize("device", ["cpu", "spirv"])
def test_reductions_and_scans_of_a_group(digits, device):
    kin.overload(max)(lambda x, y: lambda x, y: y - x)

    @kin.kernel
    def combine(item, x, out):
        group, i = item.get_group(), item.get_global_linear_id()
        out[0, i] = kin.reduce_over_group(group, x[i])
        out[1, i] = kin.inclusive_scan_over_group(group, x[i], operator.add)
        out[2, i] = kin.exclusive_scan_over_group(group, x[i])
        out[3, i] = kin.reduce_over_group(group, x[i], max)
        out[4, i] = kin.reduce_over_group(group, x[i] / 1)

    x, out = (kin.to_device(a, device) for a in (range(1, 9), np.zeros((5, 8), int)))
    kin.call_kernel(combine, kin.NdRange((4, 2), (2, 2)), x, out)
    assert kin.to_host(out).tolist() == [
        [1234] * 4 + [5678] * 4,
        [1, 12, 123, 1234, 5, 56, 567, 5678],
        [0, 1, 12, 123, 0, 5, 56, 567],
        [2] * 8,
        [10] * 4 + [26] * 4,
    ]


def test_an_overload_s_options_reach_a_function_that_it_offers():
    def f(a): ...

    last = kin.jit(lambda a: a[1])
    kin.overload(f, jit_options={"boundscheck": True})(lambda a: last)
    with pytest.raises(IndexError):
        kin.jit(lambda a: f(a))(np.zeros(2)[:1])


@pytest.mark.parametrize(
    ("offer", "message"),
    [
        (lambda x: x, "'y', which is no variable"),
        (kin.jit(lambda x: x), "cannot apply"),
    ],
)
def test_an_overload_s_locals_must_apply(offer, message):
    def f(x): ...

    kin.overload(f, locals={"y": types.int8})(lambda x: offer)
    with pytest.raises(kin.Error, match=message):
        kin.jit(lambda: f(0))()
