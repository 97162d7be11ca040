"""Array code on a device, with NumPy's arrays and with the device's own."""

import kin
import numpy as np
import pytest
from helpers import check
from kin import errors


def update_view(a):
    a[1:] += 1


def update_and_return(a):
    a += 1
    return a, a[::-2]


def standardize(a):
    return (a - a.mean()) / a.std(), a.sum()


def make_arrays(a):
    rows = np.zeros((3, len(a)))
    rows[1] = a
    a[1:] = a[:-1] + rows.sum(0)[1:]
    return rows


def iterate(a):
    x = a
    for _ in range(int(a[2])):
        x = x * 2
    a[:] = x[::-1]


def use_the_host(a):
    return np.sort(a * -2), a[a > 2], np.searchsorted(a, a[::-1]), np.histogram(a)[0]


@pytest.mark.parametrize(
    "function",
    [update_view, update_and_return, standardize, make_arrays, iterate, use_the_host],
)
@pytest.mark.parametrize("step", [1, -2])
def test_arrays_of_the_device(function, step):
    whole = np.arange(12.0)[:: np.sign(step)].copy()
    there = kin.to_device(whole, "spirv")
    results = (
        kin.jit(function, hardware="spirv")(there[::step]),
        function(whole[::step]),
    )
    for found, expected in zip(
        *(x if isinstance(x, tuple) else (x,) for x in results), strict=True
    ):
        assert isinstance(found, kin.DeviceArray) == isinstance(expected, np.ndarray)
        assert expected is None or np.allclose(kin.to_host(found), expected)
    np.testing.assert_array_equal(kin.to_host(there), whole)


def test_a_view_of_an_argument_stays_one():
    a = kin.zeros(4, device="spirv")
    new, view = kin.jit(lambda a: (a + 1, a[1:]), hardware="spirv")(a)
    view[0], new[0] = 5, 7
    assert kin.to_host(a).tolist() == [0, 5, 0, 0]


def test_a_store_to_what_may_be_an_argument_is_refused():
    def function(a, n):
        for _ in range(n):
            a = a * 2
        a[0] = 1

    with pytest.raises(errors.CompileError, match="start from a copy"):
        kin.jit(function, hardware="spirv")(kin.empty(3, device="spirv"), 1)


@pytest.mark.parametrize("option", ["hardware", "offload"])
def test_explain_says_what_runs_on_the_host(option):
    def function(a):
        ranked = np.sort(a * 2)
        return ranked[ranked > 2] + 1, np.linalg.solve(np.eye(3), a[:3])

    compiled, a = kin.jit(function, **{option: "spirv"}), np.arange(9.0)[::-1]
    for pair in zip(compiled(a), function(a), strict=True):
        np.testing.assert_array_equal(*pair)
    for why in ("it sorts", "the size of its result depends", "it calls LAPACK"):
        assert f"this runs on the host, since {why}" in compiled.explain(a)


def test_making_device_arrays():
    made = kin.zeros([2, 3], np.int8, device="spirv")
    np.testing.assert_array_equal(
        kin.to_host(made), np.zeros((2, 3), np.int8), strict=True
    )
    with pytest.raises(ValueError, match="negative"):
        kin.empty(-1, device="spirv")


def test_positions_in_a_loop():
    def function(a, count):
        squares = a**2
        for _ in range(count):
            squares[1:] += np.arange(len(a) - 1)
        return squares

    check(function, (np.arange(4), 2), hardware="spirv")
