"""Kernels for CUDA and ROCm, with no card: their code."""

import math

import kin
import numpy as np
import pytest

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
