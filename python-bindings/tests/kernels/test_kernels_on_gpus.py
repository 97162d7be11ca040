"""Kernels for CUDA and ROCm, with no card: their code, and a stand-in driver."""

import glob
import math
import os
import pathlib
import shutil
import subprocess
import sys

import kin
import numpy as np
import pytest

ROOT = pathlib.Path(__file__).parents[3]
X, GROUPS = np.ones(64, np.float32), kin.NdRange(64, 32)


@kin.kernel
def busy(item, x, shared):
    i, group = item.get_local_id(0), item.get_group()
    shared[i] = 0.5 * math.exp(x[item.get_global_id(0)])
    kin.group_barrier(group)
    kin.AtomicRef(x, 0).fetch_add(kin.reduce_over_group(group, shared[-1 - i]))


def emit(format, hardware):
    shared = kin.LocalAccessor(32, np.float32)
    return busy.module(GROUPS, X, shared, hardware=hardware).emit(format)


def test_ptx_has_the_hardwares_own_instructions_and_no_f64():
    ptx = emit("ptx", "sm_90").decode()
    for wanted in (
        ".target sm_90",
        ".entry py_busy",
        "st.shared",
        "bar",
        "shfl",
        ".add.f32",
    ):
        assert wanted in ptx
    for unwanted in (".f64", ".local", "call"):
        assert unwanted not in ptx


@pytest.mark.parametrize(
    ("format", "hardware", "start"),
    [
        ("cubin", "cuda", b"\x7fELF"),
        ("hsaco", "gfx90a", b"\x7fELF"),
        ("spv", "spirv", b"\x03\x02\x23\x07"),
    ],
)
def test_each_back_end_makes_a_binary(format, hardware, start):
    binary = emit(format, hardware)
    assert binary.startswith(start)
    assert b"busy" in binary


@pytest.mark.parametrize(
    ("format", "hardware", "provider"),
    [("ptx", "sm_80", "cufftdx"), ("hsaco", "gfx942", "fft")],
)
def test_the_fft_is_compiled_by_the_nearest_provider(format, hardware, provider):
    fft = kin.fft.FFT(64, np.float32, "c2c", direction="forward", elements_per_thread=8)

    @kin.kernel
    def transform(item, row):
        data = kin.PrivateArray(fft.storage_size, fft.value_type)
        data[:] = row[item.get_local_id(0) :: fft.stride]
        fft(data, kin.GroupArray(fft.shared_memory_size // 8, fft.value_type))
        row[item.get_local_id(0) :: fft.stride] = data

    launch = transform.module(kin.NdRange(8, 8), X.astype("F"), hardware=hardware)
    resolved = str(launch.run_passes("kin-resolve"))
    assert ("kin.link" in resolved) == (provider == "cufftdx")
    assert b"transform" in launch.emit(format)


def test_explain_tells_of_vectors():
    shared = kin.LocalAccessor(32, np.float32)
    account = busy.explain(GROUPS, X, shared)
    assert f"{__file__}:" in account
    assert "lanes" in account


def find_cuda_headers():
    ptxas = pathlib.Path(shutil.which("ptxas") or "/bin/ptxas").resolve()
    homes = [
        *(os.environ.get(name) for name in ("KIN_CUDA_HOME", "CUDA_HOME", "CUDA_PATH")),
        ptxas.parents[1],
        "/usr/local/cuda",
        *glob.glob(f"{sys.prefix}/lib/*/site-packages/nvidia/cu13"),
    ]
    found = [
        home for home in homes if home and os.path.exists(f"{home}/include/cuda.h")
    ]
    assert found, "this test needs CUDA 13, which 'tools/dev test' installs"
    return f"{found[0]}/include"


def test_arrays_and_launches_go_through_the_cuda_driver(run_script, tmp_path):
    stand_in = ROOT / "test/Backend/NVVM/Inputs/libcuda.c"
    flags = ["-shared", "-fPIC", f"-I{find_cuda_headers()}"]
    subprocess.run(
        ["clang-22", *flags, stand_in, "-o", tmp_path / "libcuda.so.1"], check=True
    )
    output = run_script(
        """
        import numpy as np
        import kin

        class Producer:
            def __init__(self, array):
                self.__dlpack__ = array.__dlpack__
                self.__dlpack_device__ = array.__dlpack_device__

        @kin.kernel
        def copy(item, x, y):
            i, j = item.get_global_id(0), item.get_global_id(1)
            y[i, j] = x[i, j]

        cards = [(each, each.hardware) for each in kin.devices() if "cuda" in each]
        assert cards == [("cuda", "sm_80"), ("cuda:1", "sm_90")], cards
        host = np.arange(128.0).reshape(4, 32)
        first = kin.to_device(host[::-1], "cuda")
        second = kin.to_device(Producer(first[::-1]), "cuda:1")
        assert second.__dlpack_device__() == (2, 1)
        assert (kin.to_host(second) == host).all()

        groups = kin.NdRange((4, 32), (2, 8))
        kin.call_kernel(copy, groups, second, Producer(second))
        try:
            kin.call_kernel(copy, groups, first, second)
        except kin.Error as error:
            print(error.message)
        """,
        LD_LIBRARY_PATH=str(tmp_path),
        FAKE_CUDA_CHIPS="86,90",
    )
    assert "groups(4, 2, 1) size(8, 2, 1)" in output
    assert "'x' is on cuda, but 'y' is on cuda:1" in output
