"""Loop programs on devices, through `hardware=` and `offload=`."""

import operator

import kin
import numpy as np
import pytest
from helpers import check
from kin import errors, types

PLACES = [{"hardware": "spirv"}, {"offload": "spirv"}, {"offload": "dpu"}]
everywhere = pytest.mark.parametrize("place", PLACES, ids=str)


def numbers(*shape):
    return np.random.default_rng(shape).integers(-9, 10, shape).astype(np.float64)


def relax(a, steps):
    b = a.copy()
    for _ in range(steps):
        for i in kin.prange(1, len(a) - 1):
            b[i] = a[i - 1] + a[i + 1]
        for i in range(len(a)):
            a[i] = b[i] / 2
    total = 0.0
    for i in kin.prange(len(a)):
        total += a[i]
    return total


def product(a, b):
    c = np.zeros((a.shape[0], b.shape[1]))
    for i in range(a.shape[0]):
        for j in range(b.shape[1]):
            for k in range(a.shape[1]):
                c[i, j] += a[i, k] * b[k, j]
    return c


def normalize(a):
    largest = 0.0
    for i in range(len(a)):
        largest = max(largest, abs(a[i]))
    a[0] = 16 * largest
    if largest > 0:
        a[1:] -= largest


def shift(a, b):
    for i in kin.prange(len(a)):
        a[i] = b[i] + 1


@everywhere
@pytest.mark.filterwarnings("ignore:this loop runs on one work item")
def test_programs(place):
    check(relax, (numbers(1000), 3), (numbers(2), 1), (numbers(0), 0), **place)
    check(product, (numbers(9, 20), numbers(20, 31)), **place)
    check(normalize, numbers(5000), np.zeros(1), numbers(50)[::-2], **place)


@everywhere
def test_overlapping_arguments_keep_their_order(place):
    a = np.zeros(3000)
    kin.jit(shift, **place)(a[1:], a[:-1])
    np.testing.assert_array_equal(a, np.arange(3000))


@everywhere
def test_a_failed_check_leaves_the_next_call_working(place):
    compiled = kin.jit(shift, **place)
    with pytest.raises(IndexError):
        compiled(np.zeros(9), np.zeros(5))
    a = np.zeros(5)
    compiled(a, np.ones(5))
    assert a.tolist() == [2] * 5


def count_launches(function, *args, **options):
    compiled = kin.jit(function, **options)
    compiled(*args)
    return compiled.inspect("gpu").count("gpu.launch_func")


@pytest.mark.parametrize("place", PLACES[:2], ids=str)
def test_each_parallel_loop_is_a_launch(place):
    assert count_launches(relax, numbers(10), 1, **place) >= 3


def group_sums(labels, rows, sums):
    for i in range(len(labels)):
        for j in range(rows.shape[1]):
            sums[labels[i], j] += rows[i, j]


def wavefront(a):
    for t in range(1, len(a)):
        for j in range(1, a.shape[1]):
            a[t, j] = a[t - 1, j] + a[t - 1, j - 1]


def test_a_loop_over_data_makes_no_launch_in_each_trip():
    arrays = np.arange(50) % 3, numbers(50, 4), np.zeros((3, 4))
    with pytest.warns(RuntimeWarning, match="nothing is offloaded"):
        check(group_sums, arrays, offload="spirv")
    with pytest.warns(RuntimeWarning, match="one work item"):
        assert count_launches(group_sums, *arrays, hardware="spirv") == 1
    assert count_launches(wavefront, numbers(4, 9), offload="spirv") > 0


@pytest.mark.parametrize("option", ["offload_loops", "parallel"])
def test_loops_can_be_kept_on_the_host(option):
    options = {"offload": "spirv", option: False}
    with pytest.warns(RuntimeWarning, match="nothing is offloaded to spirv"):
        assert count_launches(normalize, numbers(10), **options) == 0


def test_a_callers_loops_stay():
    moved = kin.jit(shift, offload="spirv")

    def caller(a, b):
        moved(a, b)
        for i in kin.prange(len(a)):
            b[i] = 0

    arrays = numbers(10), numbers(10)
    alone = count_launches(shift, *arrays, offload="spirv")
    assert count_launches(caller, *arrays) == alone


@pytest.mark.parametrize("target", ["dpu", "spirv"])
def test_operators_move_with_their_loop_and_not_alone(target):
    @kin.overload(operator.mul, hardware=target)
    def marked(x, y):
        return (lambda x, y: x * y + 100) if x == types.float64 else None

    @kin.jit(offload=target)
    def squares(a, b, x):
        for i in kin.prange(len(a)):
            a[i] = a[i] * a[i]
        b *= 2.0
        return x * x

    a, b = np.full(4, 3.0), np.ones(4)
    assert squares(a, b, 3.0) == 9
    assert (a.tolist(), b.tolist()) == ([109] * 4, [102] * 4)


def test_an_operator_of_another_type_keeps_its_loop_on_the_host():
    @kin.overload(operator.truediv, hardware="spirv")
    def narrow(x, y):
        return lambda x, y: np.float32(7)

    @kin.jit(offload="spirv")
    def thirds(a):
        for i in kin.prange(len(a)):
            a[i] = a[i] / 3

    a = np.ones(4)
    with pytest.warns(RuntimeWarning, match="nothing is offloaded"):
        thirds(a)
    assert a.tolist() == [1 / 3] * 4


def test_a_nest_on_one_work_item_is_a_warning():
    def chain(a):
        for i in range(1, a.shape[0]):
            for j in range(1, a.shape[1]):
                a[i, j] += a[i - 1, j] + a[i, j - 1]

    with pytest.warns(RuntimeWarning, match="one work item"):
        check(chain, numbers(5, 6), hardware="spirv")


def test_a_driver_is_named_by_a_path():
    with pytest.raises(errors.ArgumentError, match="a library's path"):
        kin.target("nameless", "gpu", driver=3)
