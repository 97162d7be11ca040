"""Kernels in numba.cuda's spelling."""

import kin
import numpy as np
import pytest
from kin import cuda, errors, float32

TILE = 4
WEIGHTS = np.array([1, 10, 100])


@pytest.fixture(params=["cpu", "spirv"], autouse=True)
def device(request):
    yield cuda.select_device(request.param)
    cuda.select_device("cpu")


@cuda.jit(device=True)
def locate():
    return cuda.blockIdx.x * cuda.blockDim.x + cuda.threadIdx.x


@cuda.jit
def place(out):
    x, y, z = cuda.grid(3)
    assert x == locate()
    assert cuda.gridsize(3) == (
        out.shape[2],
        out.shape[1],
        cuda.gridDim.z * cuda.blockDim.z,
    )
    out[z, y, x] = 100 * cuda.threadIdx.z + 10 * cuda.blockIdx.y + x


@pytest.mark.parametrize(
    ("grid", "block"), [((2, 3, 1), (4, 2, 2)), ((2, 1, 1), (3, 1, 1))]
)
def test_indices(grid, block):
    out = np.zeros(np.multiply(grid, block)[::-1], int)
    place[grid, block](out)
    z, y, x = np.indices(out.shape)
    assert (out == 100 * z + 10 * (y // block[1]) + x).all()


@cuda.jit("void(float32[:, :], float32[:, :], float32[:, :])", fastmath=True)
def multiply(a, b, c):
    left = cuda.shared.array(shape=(TILE, TILE), dtype=float32)
    right = cuda.shared.array(shape=(TILE, TILE), dtype=float32)
    x, y = cuda.grid(2)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    total = float32(0)
    for tile in range(cuda.gridDim.x):
        left[ty, tx], right[ty, tx] = a[y, tile * TILE + tx], b[tile * TILE + ty, x]
        cuda.syncthreads()
        for k in range(TILE):
            total = cuda.fma(left[ty, k], right[k, tx], total)
        cuda.syncthreads()
    c[y, x] = total


def test_shared_tiles(device):
    a = np.arange(64, dtype=np.float32).reshape(8, 8)
    stream = cuda.stream()
    c = cuda.device_array_like(a)
    with stream.auto_synchronize():
        multiply[(2, 2), [TILE, TILE], stream](cuda.to_device(a, stream), a.T.copy(), c)
    assert c.device == device
    assert (c.copy_to_host(np.empty_like(a)) == a @ a.T).all()


@cuda.jit
def mirror(a, b):
    first, second = cuda.shared.array(0, np.float64), cuda.shared.array(0, np.int32)
    t, n = cuda.threadIdx.x, cuda.blockDim.x
    own, weights = cuda.local.array(2, np.int32), cuda.const.array_like(WEIGHTS)
    own[1] = weights[t % 3]
    first[t], second[2 * n + t] = a[t], own[1]
    count = cuda.syncthreads_count(t < 2)
    a[t], b[t] = first[n - 1 - t], second[3 * n - 1 - t] + count + len(first)


def test_dynamic_shared_memory():
    a, b = np.arange(5.0), cuda.device_array(5, np.int32)
    mirror[1, 5, 0, 5 * 12](a, b)
    assert a.tolist() == [4, 3, 2, 1, 0]
    assert b.copy_to_host().tolist() == [19, 10, 109, 19, 10]


@cuda.jit
def tally(a, totals, flag):
    i = cuda.grid(1)
    if i >= a.size:
        return
    cuda.atomic.add(totals, (0, i % 2), a[i])
    cuda.atomic.max(totals, (1, 0), a[i])
    cuda.atomic.sub(totals, (1, 1), cuda.atomic.compare_and_swap(flag, 0, 1) == 0)


def test_atomics_and_forall():
    totals, flag = np.zeros((2, 2)), np.zeros(1, np.int32)
    tally.forall(0)(np.ones(1), totals, flag)
    tally.forall(1000)(np.arange(1000.0), totals, flag)
    assert totals.tolist() == [[249_500, 250_000], [999, -1]]


def test_print(capsys):
    cuda.jit(lambda: print("thread", locate()))[2, 1]()
    assert sorted(capsys.readouterr().out.splitlines()) == ["thread 0", "thread 1"]


def test_an_fft_in_nvmath_s_style():
    fft = kin.fft.FFT(
        64,
        np.float32,
        "c2c",
        direction="forward",
        ffts_per_block=2,
        elements_per_thread=8,
    )

    @cuda.jit(link=fft.files)
    def transform(data):
        own = cuda.local.array(shape=(fft.storage_size,), dtype=fft.value_type)
        shared = cuda.shared.array(shape=(0,), dtype=fft.value_type)
        row = cuda.blockIdx.x * fft.ffts_per_block + cuda.threadIdx.y
        for i in range(fft.elements_per_thread):
            own[i] = data[row, cuda.threadIdx.x + i * fft.stride]
        fft(own, shared)
        for i in range(fft.elements_per_thread):
            data[row, cuda.threadIdx.x + i * fft.stride] = own[i]

    rows = np.random.default_rng(0).random((4, 64)).astype(np.complex64)
    data = cuda.to_device(rows)
    transform[2, fft.block_dim, 0, fft.shared_memory_size](data)
    np.testing.assert_allclose(data.copy_to_host(), np.fft.fft(rows), atol=1e-4)


def test_errors():
    out = np.zeros((1, 1, 2), int)
    for launch in lambda: place(out), lambda: place[2](out), lambda: place[0, 1](out):
        with pytest.raises(errors.ArgumentError):
            launch()
    with pytest.raises(IndexError):
        tally[1, 4](np.ones(4), np.zeros((1, 2)), np.zeros(1, np.int32))
    with pytest.raises(errors.TypingError, match=r"only a kernel of cuda\.jit"):
        kin.jit(lambda: cuda.grid(1))()


def test_pocl_is_no_gpu():
    assert all(each == "cpu" or not each.info.is_cpu for each in cuda.list_devices())


@pytest.mark.parametrize("shape", [(1, 1), (5, 70), (67, 3), (40, 41)])
def test_rows_along_x_and_grid_strides(shape):
    @cuda.jit
    def guarded(a, out):
        i, j = cuda.grid(2)
        if i < a.shape[0] and j < a.shape[1]:
            out[i, j] = a[i, j] + 100 * i + j

    @cuda.jit
    def strided(a, out):
        for i in range(cuda.grid(1), len(a), cuda.gridsize(1)):
            out[i] += a[i]

    a, out = np.arange(np.prod(shape)).reshape(shape), np.zeros(shape, int)
    guarded[(9, 18), (8, 4)](a, out)
    strided[3, 8](a.ravel(), out.ravel())
    i, j = np.indices(shape)
    assert (out == 2 * a + 100 * i + j).all()
    with pytest.raises(IndexError):
        strided[3, 8](a.ravel(), out.ravel()[1:])
