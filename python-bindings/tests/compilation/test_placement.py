"""Kernels and ufuncs run in the same place, for the same arrays and `hardware=`."""

import kin
import numpy as np
import pytest
from kin.errors import ArgumentError

kin.target("placed_child", extends="dpu")


def make_forms(hardware):
    """Each stores in its array which node it ran on."""

    def where():
        pass

    kin.overload(where)(lambda: lambda: 0)
    kin.overload(where, hardware="dpu")(lambda: lambda: 1)
    kin.overload(where, hardware="placed_child")(lambda: lambda: 2)

    @kin.kernel(hardware=hardware)
    def kernel(item, a):
        a[0] = where()

    @kin.vectorize(hardware=hardware)
    def ufunc(x):
        return where()

    return lambda a: kin.call_kernel(kernel, kin.Range(1), a), lambda a: ufunc(a, out=a)


@pytest.mark.parametrize(
    ("hardware", "device", "expected"),
    [
        (None, None, 0),
        ("generic", None, 0),
        ("dpu", None, 1),
        (None, "dpu", 1),
        ("generic", "dpu", 1),
        ("gpu", "dpu", 1),
        ("dpu", "placed_child", 2),
        ("placed_child", "dpu", 2),
    ],
)
def test_compute_follows_data(hardware, device, expected):
    for run in make_forms(hardware):
        array = kin.to_device([-1], device) if device else np.array([-1])
        run(array)
        assert kin.to_host(array).tolist() == [expected]


def test_hardware_that_the_device_is_not():
    for run in make_forms("cpu"):
        with pytest.raises(ArgumentError, match="runs on cpu, but its arrays are on"):
            run(kin.to_device([-1], "dpu"))
