"""Arrays on devices, and DLPack."""

import gc
import pickle

import kin
import numpy as np
import pytest
from kin import errors
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.parametrize("device", ["cpu", "dpu", "spirv"])

GRID = np.arange(24).reshape(2, 3, 4)


@pytest.mark.parametrize(
    "host",
    [
        np.empty((0,)),
        np.empty((2, 0), np.int8),
        np.array(1.5, np.float16),
        np.arange(4)[::-1],
        np.array([True, False]),
        np.broadcast_to(np.complex64(1j), (2, 3)),
        GRID.T[::2],
        GRID.astype(">i4"),
        np.ones(3, "i1,f8")["f1"],
    ],
)
def test_an_array_comes_back_as_it_went(device, host):
    there = kin.to_device(host, device)
    assert (there.shape, there.dtype.name) == (host.shape, host.dtype.name)
    assert there.device == device
    assert kin.to_host(there).shape == host.shape
    assert_array_equal(kin.to_host(there), host)


def test_both_directions_copy(device):
    host = np.arange(3)
    there = kin.to_device(host, device)
    host[0] = kin.to_host(there)[1] = 9
    assert kin.to_host(there).tolist() == [0, 1, 2]


def test_it_is_among_the_devices(device):
    assert device in kin.devices()
    first = kin.to_device([1, 2], device)
    for other in ("cpu", "dpu", "SPIRV:0", first.device):
        assert kin.to_host(kin.to_device(first[::-1], other)).tolist() == [2, 1]


@pytest.mark.parametrize(
    "index", [1, np.s_[:, ::-1, 1:3], np.s_[..., None, -1], (1, 2, 3), np.s_[5:]]
)
def test_an_index_gives_a_view(device, index):
    there, expected = kin.to_device(GRID, device), GRID.copy()
    assert_array_equal(kin.to_host(there[index]), GRID[index])
    assert_array_equal(kin.to_host(there[index].T), GRID[index].T)
    there[index] = expected[index] = -1
    assert_array_equal(kin.to_host(there), expected)


def test_an_assignment_may_overlap_its_source(device):
    there = kin.to_device(np.arange(5), device)
    there[1:] = there[:-1]
    assert kin.to_host(there).tolist() == [0, 0, 1, 2, 3]


def test_one_element_is_a_number(device):
    there = kin.to_device(GRID, device).reshape(-1)
    assert (int(there[5]), float(there[6]), bool(there[0])) == (5, 6.0, False)
    assert there[7] == 7
    assert there[7] != there[8]
    with pytest.raises(errors.ArgumentError, match="to_host"):
        assert there == 7


def test_a_view_keeps_its_memory_and_pickles(device):
    view = kin.to_device(GRID, device)[1]
    gc.collect()
    kin.to_device(-GRID, device)
    copy = pickle.loads(pickle.dumps(view))
    assert copy.device == device
    assert_array_equal(kin.to_host(copy), GRID[1])


def test_dlpack_gives_the_host_a_view_or_a_copy(device):
    there = kin.to_device(GRID, device)[:, ::-1]

    def on_host(**options):
        """Before 2.1, `np.from_dlpack` cannot ask for this."""
        capsule = there.__dlpack__(dl_device=(1, 0), **options)
        methods = {
            "__dlpack__": lambda _, **__: capsule,
            "__dlpack_device__": lambda _: (1, 0),
        }
        return type("OnHost", (), methods)()

    assert_array_equal(np.from_dlpack(on_host()), GRID[:, ::-1])
    if device == "spirv":
        with pytest.raises(BufferError):
            on_host(copy=False)
    else:
        kin.jit(lambda a: a.fill(-1))(on_host(copy=False))
        assert there[0, 0, 0] == -1


def test_bad_input_is_refused(device):
    there = kin.to_device(GRID, device)
    for host in (["text"], [None], np.ones(1, np.longdouble), np.ones(1, "M8[s]")):
        with pytest.raises(errors.ArgumentError, match="booleans or numbers"):
            kin.to_device(host, device)
    with pytest.raises(errors.ArgumentError, match="masked"):
        kin.to_device(np.ma.array([1], mask=[True]), device)
    for name in ("gpu", "dpo", f"{device}:x", "spirv:99", "cpu:1", None, []):
        with pytest.raises(kin.Error):
            kin.to_device(there, name)
    with pytest.raises(errors.ArgumentError, match="integers and slices"):
        there[[0, 1]]
    with pytest.raises(IndexError):
        there[2]
    with pytest.raises(errors.ArgumentError, match="contiguous"):
        there.T.reshape(-1)
    if device != "cpu":
        with pytest.raises(errors.ArgumentError, match="to_host"):
            np.asarray(there)
