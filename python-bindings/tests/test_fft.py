"""The FFT library inside kernels, against NumPy."""

import functools
import pickle

import kin
import numpy as np
import pytest
from kin import errors
from kin.fft import FFT
from numpy.testing import assert_allclose

each_backend = pytest.mark.parametrize("device", ["cpu", "spirv"])
Forward = functools.partial(
    FFT, precision=np.float32, fft_type="c2c", direction="forward", execution="Block"
)


def noise(shape, dtype):
    values = np.random.default_rng(0).standard_normal((*shape, 2))
    return (values @ [1, 1j if np.dtype(dtype).kind == "c" else 0]).astype(dtype)


def launch(kernel, fft, device, *arrays):
    """One transform for each row. Returns the last array."""
    x, y, _ = fft.block_dim
    moved = [kin.to_device(array, device) for array in arrays]
    kin.call_kernel(kernel, kin.NdRange((len(arrays[0]), x), (y, x)), *moved)
    return kin.to_host(moved[-1])


@each_backend
def test_a_thread_transforms_its_private_array(device):
    fft = FFT(7, np.float64, "c2c", "Thread", direction="inverse")

    @kin.kernel
    def transform(item, rows):
        data = kin.PrivateArray(shape=(fft.storage_size,), dtype=fft.value_type)
        data[:] = rows[item.get_id(0)]
        fft(data)
        rows[item.get_id(0)] = data

    signal = noise((21, 7), np.complex128)
    rows = kin.to_device(signal, device)
    kin.call_kernel(transform, kin.Range(21), rows)
    assert_allclose(kin.to_host(rows), 7 * np.fft.ifft(signal), atol=1e-13)


@each_backend
def test_a_group_transforms_group_memory(device):
    fft = Forward(60, ffts_per_block=2, elements_per_thread=6)

    @kin.kernel
    def transform(item, rows):
        shared = kin.GroupArray(fft.shared_memory_size // 8, fft.value_type)
        row, start = item.get_global_id(0), item.get_local_id(0) * fft.size
        for n in range(item.get_local_id(1), fft.size, fft.stride):
            shared[start + n] = rows[row, n]
        fft(shared)
        for n in range(item.get_local_id(1), fft.size, fft.stride):
            rows[row, n] = shared[start + n]

    signal = noise((4, 60), np.complex64)
    assert_allclose(
        launch(transform, fft, device, signal), np.fft.fft(signal), atol=1e-4
    )


@each_backend
def test_a_group_convolves_private_arrays(device):
    fft = Forward(128, elements_per_thread=8)
    inverse = Forward(128, elements_per_thread=8, direction="inverse")

    @kin.device_func
    def square(item, data, scratch):
        fft.execute(data, scratch)
        for i in range(fft.elements_per_thread):
            data[i] *= data[i] / fft.size
        inverse.execute(data, scratch)

    @kin.kernel
    def convolve(item, rows):
        data = kin.PrivateArray(fft.storage_size, fft.value_type)
        own = rows[item.get_global_id(0), item.get_local_id(1) :: fft.stride]
        data[:] = own
        square(item, data, kin.GroupArray(fft.shared_memory_size, np.uint8))
        own[:] = data

    signal = noise((3, 128), np.complex64)
    expected = np.fft.ifft(np.fft.fft(signal) ** 2)
    assert_allclose(launch(convolve, fft, device, signal), expected, atol=1e-3)


@each_backend
def test_real_input_goes_through_a_view(device):
    fft = FFT(size=64, precision=np.float32, fft_type="r2c", elements_per_thread=8)

    @kin.kernel
    def transform(item, signal, spectrum):
        data = kin.PrivateArray(fft.storage_size, fft.value_type)
        reals = data.view(fft.input_type)
        row, x = item.get_global_id(0), item.get_local_id(1)
        for i in range(fft.elements_per_thread):
            reals[i] = signal[row, x + i * fft.stride]
        fft(data, kin.GroupArray(fft.shared_memory_size // 8, fft.value_type))
        for i in range(fft.elements_per_thread):
            if x + i * fft.stride < fft.output_length:
                spectrum[row, x + i * fft.stride] = data[i]

    signal = noise((3, 64, 2), np.complex64).real[..., 0].copy()
    result = launch(transform, fft, device, signal, np.zeros((3, 33), np.complex64))
    assert_allclose(result, np.fft.rfft(signal), atol=1e-4)


def test_a_transform_and_its_scratch_may_be_arguments():
    @kin.kernel
    def transform(item, fft, rows, shared):
        own = rows[0, item.get_local_id(0) :: fft.stride]
        data = kin.PrivateArray(fft.storage_size, fft.value_type)
        data[:] = own
        fft(data, shared)
        own[:] = data

    for size in (8, 32):
        fft, rows = Forward(size, elements_per_thread=4), noise((1, size), np.complex64)
        shared = kin.LocalAccessor(fft.shared_memory_size // 8, fft.value_type)
        expected = np.fft.fft(rows)
        kin.call_kernel(
            transform, kin.NdRange(fft.stride, fft.stride), fft, rows, shared
        )
        assert_allclose(rows, expected, atol=1e-4)


def test_the_properties_are_nvmaths():
    options = {"complex_layout": "packed", "real_mode": "folded"}
    fields = {
        "ffts_per_block": 2,
        "elements_per_thread": 4,
        "real_fft_options": options,
    }
    fft = FFT(64, np.float32, "c2r", "Block", **fields)
    assert (fft.size, fft.precision, fft.direction) == (64, np.float32, "inverse")
    assert (fft.value_type, fft.input_type) == (np.complex64, np.complex64)
    assert (fft.storage_size, fft.stride, fft.block_dim) == (2, 16, (16, 2, 1))
    assert (fft.block_dim.y, fft.implicit_type_batching) == (2, 1)
    assert fft.real_fft_options == options
    with pytest.raises(AttributeError, match="stride"):
        _ = fft.strid


def test_equal_requests_are_equal():
    fft = Forward(64)
    spelled = Forward(64, direction="FORWARD", ffts_per_block=1, precision="float32")
    assert fft == spelled == pickle.loads(pickle.dumps(fft))
    assert hash(fft) == hash(spelled)
    assert fft != Forward(32)
    assert fft == kin.fft.fft(compiler="numba", **Forward.keywords, size=64)


def test_valid_lists_the_tunings():
    assert Forward(12).valid("elements_per_thread")[:4] == [(1,), (2,), (3,), (4,)]
    pairs = Forward(1024).valid("elements_per_thread", "ffts_per_block")
    assert (8, 8) in pairs
    assert (8, 16) not in pairs


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"size": 0}, "size"),
        ({"size": 1 << 70}, "size"),
        ({"size": 8.0}, "size cannot be 8.0"),
        ({"precision": np.int32}, "precision"),
        ({"precision": np.float16}, "precision"),
        ({"fft_type": 'c2"c'}, "fft_type"),
        ({"direction": None}, "direction"),
        ({"elements_per_thread": 3}, "elements_per_thread"),
        ({"fft_type": "r2c", "real_fft_options": {"layout": "full"}}, "layout"),
    ],
)
def test_a_bad_field_is_refused(fields, message):
    with pytest.raises(errors.ArgumentError, match=message):
        Forward(**{"size": 8} | fields)


def test_a_bad_call_shows_its_line():
    fft = Forward(16, elements_per_thread=4)

    @kin.kernel
    def transform(item, x):
        data = kin.PrivateArray(fft.storage_size, x.dtype)
        fft(data, kin.GroupArray(fft.shared_memory_size, np.int8))

    right, line = np.zeros(1, np.complex64), r"(?s)\n    fft\(data"
    with pytest.raises(errors.CompileError, match=line + r".*complex<f32>"):
        kin.call_kernel(transform, kin.NdRange(4, 4), np.zeros(1, np.complex128))
    with pytest.raises(errors.RunError, match=line):
        kin.call_kernel(transform, kin.NdRange(8, 8), right)
    with pytest.raises(errors.CompileError, match="NdRange"):
        kin.call_kernel(transform, kin.Range(4), right)
    with pytest.raises(errors.UnsupportedError, match="only inside a kernel"):
        fft(right)
