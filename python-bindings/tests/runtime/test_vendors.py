"""Other libraries' arrays, drivers and allocators, as they really behave."""

import os
import textwrap
from pathlib import Path

import kin
import numpy as np
import pytest
from kin import errors

STAND_INS = Path(kin.__file__).parents[2] / "test/Emulator/lib"
PRELUDE = """
import ctypes, os
import numpy as np
import kin

class Producer:
    def __init__(self, array):
        self.array, self.__dlpack_device__ = array, array.__dlpack_device__

    def __dlpack__(self, *, stream=-1, max_version=None):
        self.stream = stream
        return self.array.__dlpack__(max_version=max_version)

class Interface:
    def __init__(self, array, **changes):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__ | changes

@kin.kernel
def double(item, x):
    x[item.get_id(0)] *= 2

def refusal(function, *arguments):
    try:
        function(*arguments)
    except kin.Error as error:
        return error.message
"""


@pytest.fixture
def run_on_cards(run_script):
    """Runs a script where there are two of NVIDIA's cards and one of AMD's."""
    cards = {"FAKE_CUDA_CHIPS": "86,90", "FAKE_HIP_CHIPS": "gfx1030"}
    settings = cards | {"LD_LIBRARY_PATH": str(STAND_INS), "KIN_EMBED_BITCODE": "1"}
    return lambda text, **more: run_script(
        PRELUDE + textwrap.dedent(text), **settings | more
    )


def test_arrays_and_launches_go_through_the_drivers(run_on_cards):
    run_on_cards("""
        cards = {each: each.hardware for each in kin.devices()}
        expected = {"cuda": "sm_80", "cuda:1": "sm_90", "rocm": "rocm"}
        assert expected.items() < cards.items()
        first = kin.to_device(np.arange(5)[::-1], "cuda")
        for name, place in (("cuda:1", (2, 1)), ("rocm", (10, 0))):
            second = kin.to_device(Producer(first[::-1]), name)
            assert second.__dlpack_device__() == place
            kin.call_kernel(double, kin.Range(5), Producer(second))
            assert kin.to_host(second).tolist() == [0, 2, 4, 6, 8]

        both = kin.kernel(lambda item, x, y: None)
        message = refusal(kin.call_kernel, both, kin.Range(1), first, second)
        assert "'x' is on cuda, but 'y' is on rocm" in message, message
    """)


def test_a_producer_is_told_of_the_stream_that_kin_waits_for(run_on_cards):
    run_on_cards("""
        for device, stream in (("cuda", 1), ("rocm", 0), ("cpu", -1)):
            producer = Producer(kin.zeros(3, device=device))
            kin.to_host(producer)
            assert producer.stream == stream
    """)


def test_cudas_array_interface_is_shared_both_ways(run_on_cards):
    run_on_cards("""
        add = kin.vectorize(lambda a, b: a + b)
        for device in ("cuda", "cuda:1"):
            there = kin.to_device(np.arange(6.0), device)
            kin.call_kernel(double, kin.Range(3), Interface(there[::2]))
            dense = Interface(there, strides=None)
            assert kin.to_host(dense).tolist() == [0, 1, 4, 3, 8, 5]
            total = add(Interface(there), 1.0)
            assert (total.device, float(total[2])) == (device, 5)
        assert kin.to_host(Interface(there[:0])).shape == (0,)
        there = kin.to_device(np.arange(6.0), "cuda")
        assert kin.jit(lambda a: a.sum(), hardware="cuda")(Interface(there)) == 15
        assert not hasattr(kin.zeros(1, device="rocm"), "__cuda_array_interface__")

        assert "mask" in refusal(kin.to_host, Interface(there, mask=there))
        assert "strides" in refusal(kin.to_host, Interface(there, strides=(3,)))
        assert "numbers" in refusal(kin.to_host, Interface(there, typestr=">f8"))
        address, _ = there.__cuda_array_interface__["data"]
        frozen = Interface(there, data=(address, True))
        assert "read-only" in refusal(kin.call_kernel, double, kin.Range(1), frozen)

        os.environ["FAKE_GPU_FAIL"] = "cuStreamSynchronize:400"
        message = refusal(kin.to_host, Interface(there, stream=1234))
        assert "cannot use the array: cuStreamSynchronize failed" in message, message
    """)


def test_what_is_no_array_is_not_wrapped_in_one():
    with pytest.raises(errors.ArgumentError, match="object is not an array"):
        kin.to_host(object())


def test_an_unversioned_tensor_can_be_written():
    class Old:
        def __init__(self, array):
            self.__dlpack_device__ = array.__dlpack_device__
            self.__dlpack__ = lambda stream=None: array.__dlpack__()

    @kin.jit
    def clear(a):
        a[:] = 0

    array = np.ones(4)
    clear(Old(array[::2]))
    assert array.tolist() == [0, 1, 0, 1]


def test_one_family_loads_no_other_driver(run_on_cards):
    loaded = run_on_cards("""
        kin.call_kernel(double, kin.Range(1), kin.zeros(1, device="cuda"))
        print(open("/proc/self/maps").read())
    """)
    assert "libcuda" in loaded
    assert "libOpenCL" not in loaded
    assert "libamdhip64" not in loaded


def test_devices_work_with_another_allocator(run_on_cards):
    output = run_on_cards(
        """
        assert "jemalloc" in open("/proc/self/maps").read()
        for device in ("spirv", "cuda"):
            x = kin.to_device([1, 2], device)
            kin.call_kernel(double, kin.Range(2), x)
            print(kin.to_host(x))
        """,
        LD_PRELOAD="libjemalloc.so.2",
        POCL_KERNEL_CACHE="0",
    )
    assert output.splitlines() == ["[2 4]"] * 2


def test_nvidias_wheels_are_found_beside_the_running_pythons(run_script, tmp_path):
    broken = tmp_path / "packages/nvidia/cu13/lib/libmathdx.so.0"
    broken.parent.mkdir(parents=True)
    broken.touch()
    script = """
        import kin, numpy as np
        fft = kin.fft.FFT(8, np.float32, "c2c", direction="forward", execution="thread")

        @kin.kernel
        def transform(item, row):
            fft(row)

        print(transform.explain(kin.Range(1), np.ones(8, "F"), hardware="sm_90"))
    """
    path = f"{tmp_path / 'packages'}{os.pathsep}{os.environ['PYTHONPATH']}"
    assert str(broken) in run_script(script, PYTHONPATH=path)
