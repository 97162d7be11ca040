"""A work item that misses a barrier is an error, unless it has returned."""

import kin
import numpy as np
import pytest
from kin import NdRange, errors, group_barrier

GROUPS = NdRange((16,), (8,))


def skips(item, out):
    if item.get_local_id(0) < 3:
        group_barrier(item.get_group())
    out[item.get_global_id(0)] = 1


def leaves_a_loop(item, out):
    for _ in range(item.get_local_id(0)):
        group_barrier(item.get_group())
    out[item.get_global_id(0)] = 1


def returns_from_a_helper(item, out):
    wait_if_low(item)
    out[item.get_global_id(0)] = 1


@kin.device_func
def wait_if_low(item):
    if item.get_local_id(0) >= 3:
        return
    group_barrier(item.get_group())


@pytest.mark.parametrize("function", [skips, leaves_a_loop, returns_from_a_helper])
def test_a_missed_barrier(function):
    out = np.zeros(16)
    with pytest.raises(errors.BarrierError):
        kin.call_kernel(kin.kernel(function), GROUPS, out)
    kin.call_kernel(kin.kernel(function, boundscheck=False), GROUPS, out)
    assert out.all()


def returns_first(item, out):
    i = item.get_global_id(0)
    if i >= len(out):
        return
    group_barrier(item.get_group())
    out[i] = 1


def returns_instead(item, out):
    i = item.get_global_id(0)
    if i < len(out):
        group_barrier(item.get_group())
    else:
        return
    out[i] = 1


def returns_in_a_loop(item, out):
    i = item.get_global_id(0)
    for step in range(20):
        if step > i:
            return
        if step == i and i < len(out):
            out[i] = 1
        group_barrier(item.get_group())


@pytest.mark.parametrize(
    "function", [returns_first, returns_instead, returns_in_a_loop]
)
def test_an_item_that_has_returned_has_arrived(function):
    out = np.zeros(13)
    kin.call_kernel(kin.kernel(function), GROUPS, out)
    assert out.all()
