"""What kernels compute, on the host and on devices."""

import math
import operator

import kin
import numpy as np
import pytest
from kin import NdRange, Range
from numpy.testing import assert_allclose, assert_array_equal

everywhere = pytest.mark.parametrize("device", ["cpu", "dpu", "spirv"])
# The DPU has the host's back end, so most tests need not repeat themselves there.
each_backend = pytest.mark.parametrize("device", ["cpu", "spirv"])


def run(kernel, index_space, device, *args):
    """Launches on copies of the arrays, and returns what those then hold."""
    moved = [kin.to_device(a, device) if type(a) is np.ndarray else a for a in args]
    kin.call_kernel(kernel, index_space, *moved)
    return [kin.to_host(a) for a in moved if isinstance(a, kin.DeviceArray)]


@kin.kernel
def axpy(item: kin.Item, a, x, y):
    i = item.get_id(0)
    y[i] += a * x[i]


@everywhere
def test_a_kernel_takes_any_views(device):
    x, y = kin.to_device(np.arange(4.0), device), kin.to_device(np.ones(8), device)
    kin.call_kernel(axpy, Range(4), 2, x[::-1], y[::2])
    kin.call_kernel(axpy, Range(0), 2, x[::-1], y[::2])
    assert kin.to_host(y).tolist() == [7, 1, 5, 1, 3, 1, 1, 1]


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.float16, np.complex64])
def test_numpy_arrays_launch_on_the_host(dtype):
    x, y = np.arange(37).astype(dtype), np.ones(37, dtype)
    kin.call_kernel(axpy, Range(37), dtype(3), x, y)
    assert_array_equal(y, 3 * x + 1)


@each_backend
def test_a_dlpack_producer_launches_where_it_lives(device):
    class Producer:
        def __init__(self, array):
            self.__dlpack__ = array.__dlpack__
            self.__dlpack_device__ = array.__dlpack_device__

    y = kin.to_device(np.arange(4.0), device)
    kin.call_kernel(axpy, Range(2), 2, Producer(y[::-2]), Producer(y[::2]))
    assert kin.to_host(y).tolist() == [6, 1, 4, 3]


@each_backend
def test_the_methods_of_an_item(device):
    @kin.kernel
    def describe(item, out):
        row = out[item.get_id(0), item.get_id(1), item.get_id(2)]
        row[0], row[1] = item.get_linear_id(), item.get_linear_range()
        for d in range(item.dimensions):
            row[2 + d] = item.get_range(d)

    (out,) = run(describe, Range(2, 3, 5), device, np.zeros((2, 3, 5, 5), np.int32))
    assert out.reshape(30, 5).tolist() == [[i, 30, 2, 3, 5] for i in range(30)]


@each_backend
def test_the_methods_of_an_nd_item_and_its_group(device):
    @kin.kernel
    def describe(item: kin.NdItem, out):
        group = item.get_group()
        out[item.get_global_id(0), item.get_global_id(1)] = (
            item.get_global_linear_id(),
            item.get_local_id(0),
            item.get_local_id(1),
            item.get_local_linear_id(),
            group.get_group_id(0),
            group.get_group_id(1),
            group.get_group_linear_id(),
            group.leader,
            item.get_global_range(1),
            item.get_global_linear_range(),
            item.get_local_range(0),
            group.get_local_linear_range(),
            group.get_group_range(1),
            group.get_group_linear_range(),
        )

    (out,) = run(describe, NdRange((4, 9), (2, 3)), device, np.zeros((4, 9, 14), int))
    for i, j in np.ndindex(4, 9):
        (p, y), (q, x) = divmod(i, 2), divmod(j, 3)
        ids = [9 * i + j, y, x, 3 * y + x, p, q, 3 * p + q, x == y == 0]
        assert out[i, j].tolist() == [*ids, 9, 36, 2, 6, 3, 6]


@each_backend
def test_arguments_may_be_tuples_defaults_functions_and_dtypes(device):
    @kin.device_func
    def halve(x):
        return x / 2

    @kin.kernel
    def apply(item, arrays, function, dtype, is_negated, absent, shift=10):
        source, target = arrays
        value = dtype(function(source[item.get_id(0)]))
        if absent is None:
            target[item.get_id(0)] = (-value if is_negated else value) + shift

    x, y = kin.to_device(np.arange(4), device), kin.to_device(np.zeros(4), device)
    kin.call_kernel(apply, Range(4), (x, y), halve, np.int32, True, None)
    assert kin.to_host(y).tolist() == [10, 10, 9, 9]


WEIGHTS = np.array([0.25, 0.5, 0.25], np.float32)


@each_backend
def test_the_language_works_in_a_kernel(device):
    @kin.jit
    def steps(n):
        count = 0
        while n != 1:
            if count == 10:
                break
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            count += 1
        return count, n

    @kin.kernel
    def mixed(item, x, z, flags, out):
        i = item.get_id(0)
        if not 0 < i < len(x) - 1:
            return
        smooth = np.float32(0)
        for k, value in enumerate(x[i - 1 : i + 2]):
            smooth += WEIGHTS[k] * value
        count, last = steps(i)
        out[i, 0], out[i, -1] = math.erf(smooth) + math.sqrt(x[i]) ** 3, count + last
        z[i] = z[i] * z[i] / abs(z[i])
        flags[i] = not flags[i] and x[i] > 0.5

    x = np.linspace(0, 1, 20, dtype=np.float32)
    args = [x, x + 1j, np.arange(20) % 3 == 0, np.zeros((20, 2), np.float32)]
    results = run(mixed, Range(20), device, *args)

    class Item(int):
        def get_id(self, dimension):
            return int(self)

    for i in range(20):
        mixed.py_func(Item(i), *args)
    for result, expected in zip(results, args, strict=True):
        assert_allclose(result, expected, rtol=1e-5)


@everywhere
def test_a_tree_reduction_in_a_local_accessor(device):
    @kin.device_func
    def add_up(item, shared):
        local, stride = item.get_local_id(0), item.get_local_range(0) // 2
        while stride > 0:
            kin.group_barrier(item.get_group())
            if local < stride:
                shared[local] += shared[local + stride]
            stride >>= 1
        return shared[0] if local == 0 else 0

    @kin.kernel
    def partial_sums(item, x, shared, sums):
        shared[item.get_local_id(0)] = x[item.get_global_id(0)]
        total = add_up(item, shared)
        if item.get_group().leader:
            sums[item.get_group().get_group_id(0)] = total

    x, shared = np.arange(256, dtype=np.int32), kin.LocalAccessor(64, np.int32)
    _, sums = run(partial_sums, NdRange(256, 64), device, x, shared, np.zeros(4, int))
    assert_array_equal(sums, x.reshape(4, 64).sum(axis=1))


@each_backend
def test_tiles_in_group_arrays(device):
    tile = 4

    @kin.kernel
    def matmul(item, a, b, c):
        i, j = item.get_global_id(0), item.get_global_id(1)
        p, q = item.get_local_id(0), item.get_local_id(1)
        left = kin.GroupArray((tile, tile), a.dtype)
        right = kin.GroupArray((item.get_local_range(0), tile), dtype=b.dtype)
        total = c.dtype.type(0)
        for start in range(0, a.shape[1], tile):
            left[p, q], right[p, q] = a[i, start + q], b[start + p, j]
            kin.group_barrier(item.get_group())
            for k in range(tile):
                total += left[p][k] * right.T[q, k]
            kin.group_barrier(item.get_group(), kin.MemoryScope.DEVICE)
        c[i, j] = total

    a = np.arange(96, dtype=np.float32).reshape(8, 12)
    c = np.zeros((8, 8), np.float32)
    *_, c = run(matmul, NdRange((8, 8), (tile, tile)), device, a, a.T, c)
    assert_array_equal(c, a @ a.T)


@each_backend
def test_private_arrays_are_each_items_own(device):
    @kin.device_func
    def count(digits, n):
        while n:
            digits[0, n % 3] += 1
            n //= 3

    @kin.kernel
    def ternary(item, out):
        i, base = item.get_global_id(0), 3
        digits = kin.PrivateArray((1, base * 2), kin.types.int32, fill_zeros=True)
        count(digits, i)
        kin.group_barrier(item.get_group())
        out[i] = digits[0, :3]

    (out,) = run(ternary, NdRange(32, 16), device, np.zeros((32, 3), int))
    texts = [np.base_repr(i, 3).lstrip("0") for i in range(32)]
    assert out.tolist() == [[text.count(d) for d in "012"] for text in texts]


@kin.device_func
def _make_shared():
    return 0, kin.GroupArray(2, np.int64)[:]


@kin.device_func
def _pass_on(array):
    return array[::1]


def _keeps_private(item, x):
    old = kin.PrivateArray(2, np.int64, True)
    for _ in range(3):
        new = kin.PrivateArray(2, np.int64, True)  # again
        new[0] = old[0]
        old = new


def _keeps_a_view_in_a_tuple(item, x):
    kept = 0, x
    while x[0] < 3:
        if x[1]:
            new = kin.PrivateArray(2, np.float64).view(np.int64)  # again
            x[0] += kept[1][0]
            kept = 1, _pass_on(new)


def _keeps_a_callees(item, x):
    _, old = _make_shared()
    for _ in range(3):
        _, new = _make_shared()  # again
        new[0] = old[0]
        old = new if x[0] else old


def _loops_over_the_last(item, x):
    old = new = kin.GroupArray(2, np.int64)
    for _ in range(3):
        for number in old:
            new = kin.GroupArray(2, np.int64)  # again
            new[:] = number
        old = new


@pytest.mark.parametrize(
    "function",
    [_keeps_private, _keeps_a_view_in_a_tuple, _keeps_a_callees, _loops_over_the_last],
)
def test_an_array_cannot_outlive_the_next_that_its_line_makes(function):
    with pytest.raises(kin.errors.UnsupportedError, match=r"earlier trip\n.*# again"):
        kin.call_kernel(kin.kernel(function), NdRange(2, 2), np.zeros(2, np.int64))


@each_backend
def test_a_loop_makes_an_array_that_replaces_the_last(device):
    @kin.kernel
    def double(item, x):
        i = item.get_id(0)
        old = kin.PrivateArray(2, np.int64, True)
        old[0] = i
        for _ in range(3):
            number = old[0] + old[1]
            old = kin.PrivateArray(2, np.int64, True)
            old[0] += 2 * number
        x[i] = old[0]

    (found,) = run(double, Range(3), device, np.zeros(3, np.int64))
    assert found.tolist() == [0, 8, 16]


@each_backend
def test_a_slice_may_overlap_its_source(device):
    def shuffle(tile):
        tile[0] -= tile[0, :1]
        tile[1] *= tile[1, 2:3]
        tile[0, 1:] += tile[0, :-1]
        tile[1, ::-1][1:] = tile[1, ::-1][:-1]
        tile += tile[1:, 1:2]
        tile[:, 1:] += tile[0, 1, ...]

    compiled = kin.device_func(shuffle)

    @kin.kernel
    def each(item, tiles):
        compiled(tiles[item.get_id(0)])

    tiles = np.arange(3, 27).reshape(3, 2, 4)
    (found,) = run(each, Range(3), device, tiles)
    for tile in tiles:
        shuffle(tile)
    assert_array_equal(found, tiles)


@each_backend
def test_an_overlap_that_needs_a_copy_is_an_error(device):
    @kin.kernel
    def reverse(item, x):
        x[:] = x[::-1]

    with pytest.raises(ValueError, match="that it overlaps"):
        run(reverse, Range(1), device, np.arange(4))


@pytest.mark.parametrize("takes_item", [False, True])
def test_calls_share_their_private_arrays(takes_item):
    @kin.device_func
    def once(item, i):
        scratch = kin.PrivateArray(8000, np.int64, True)
        scratch[i] += i
        return scratch[i * i % 4]

    def four_times(inner):
        return kin.device_func(
            lambda t, i: inner(t, i) + inner(t, i + 1) + inner(t, i) + inner(t, i + 2)
        )

    many = four_times(four_times(once))

    @kin.kernel
    def total(item, x):
        x[item.get_id(0)] = many(item if takes_item else None, item.get_id(0))

    (found,) = run(total, Range(3), "cpu", np.zeros(3, np.int64))
    assert found.tolist() == [4, 4, 0]
    lowered = total.module(Range(3), found).run_passes("kin-to-parallel")
    assert str(lowered).count("memref.alloca() {alignment = 16") == 1


@each_backend
@pytest.mark.parametrize("make", [kin.PrivateArray, kin.GroupArray])
def test_arrays_swap_across_barriers(device, make):
    @kin.kernel
    def count(item, x):
        i, own = item.get_global_id(0), item.get_local_id(0)
        old, new = make(4, x.dtype), make(4, x.dtype)
        old[own] = new[own] = 0
        for _ in range(i):
            new[own] = old[own] + 1
            old, new = new, old
        old[0 if make is kin.PrivateArray else own] = old[own]
        kin.group_barrier(item.get_group())
        x[i] = old[0 if make is kin.PrivateArray else own]

    (out,) = run(count, NdRange(8, 4), device, np.zeros(8, int))
    assert out.tolist() == list(range(8))


@each_backend
def test_each_kind_of_memory_can_be_viewed(device):
    @kin.kernel
    def swap_parts(item, z):
        i, group = item.get_local_id(0), item.get_group()
        own, shared = kin.PrivateArray(1, z.dtype), kin.GroupArray(32, np.float32)
        parts = own.view(np.float32)
        parts[1], parts[0] = z.view(np.float32)[2 * i], z[i].imag
        kin.group_barrier(group)
        shared.view(z.dtype)[15 - i] = own[0]
        kin.group_barrier(group)
        z[i] = complex(shared[2 * i], shared[2 * i + 1])

    z = np.arange(32, dtype=np.float32).view(np.complex64)
    (out,) = run(swap_parts, NdRange(16, 16), device, z)
    assert out.view(np.float32).tolist() == list(range(32))[::-1]


@each_backend
def test_a_local_accessor_has_a_shape(device):
    @kin.kernel
    def transpose(item, a, tile):
        p, q = item.get_local_id(0), item.get_local_id(1)
        tile[p, q] = a[p, q]
        kin.group_barrier(item.get_group())
        a[p, q] = tile[q, p] + tile.shape[1] * tile.size

    a, tile = np.arange(9.0).reshape(3, 3), kin.LocalAccessor((3, 4), dtype=np.float64)
    (out,) = run(transpose, NdRange((3, 3), (3, 3)), device, a, tile)
    assert_array_equal(out, a.T + 48)


@each_backend
def test_guarded_barriers_in_nested_loops(device):
    @kin.kernel
    def count(item, first, second, counters):
        for _ in range(2):
            for _ in range(2):
                if first:
                    kin.group_barrier(item.get_group())
                if second:
                    kin.group_barrier(item.get_group())
                counters[item.get_global_id(0)] += 1

    for guards in np.ndindex(2, 2):
        (counters,) = run(count, NdRange(32, 16), device, *guards, np.zeros(32, int))
        assert counters.tolist() == [4] * 32


@each_backend
def test_a_barrier_between_equal_conditions(device):
    @kin.kernel
    def relay(item, out):
        shared = kin.GroupArray(1, np.int64)
        kin.group_barrier(item.get_group())
        if item.get_local_id(0) == 0:
            shared[0] = 10
        kin.group_barrier(item.get_group())
        if item.get_local_id(0) == 0:
            out[0] = shared[0]

    for size in (16, 32, 64):
        assert run(relay, NdRange(size, size), device, np.zeros(1, int))[0] == 10


@each_backend
def test_group_operations(device):
    @kin.kernel
    def combine(item, x, out):
        i, j = item.get_global_id(0), item.get_global_id(1)
        group, own = item.get_group(), x[i, j]
        out[i, j] = (
            kin.reduce_over_group(group, own),
            kin.reduce_over_group(group, np.uint8(own), max),
            kin.reduce_over_group(group, np.float32(own), op=min),
            kin.reduce_over_group(group, own > -100, operator.and_),
            kin.inclusive_scan_over_group(group, own, operator.xor),
            kin.exclusive_scan_over_group(group, own),
            kin.group_broadcast(group, own, 5),
            kin.group_broadcast(group, own, (1, 3)),
        )

    x = np.random.default_rng(0).integers(-128, 128, (6, 4))
    _, out = run(combine, NdRange((6, 4), (2, 4)), device, x, np.zeros((6, 4, 8), int))
    for own, results in zip(x.reshape(3, 8), out.reshape(3, 8, 8), strict=True):
        whole = own.sum(), own.astype(np.uint8).max(), own.min(), (own > -100).all()
        scans = np.bitwise_xor.accumulate(own), own.cumsum() - own
        assert_array_equal(results.T, np.broadcast_arrays(*whole, *scans, *own[5::2]))


@pytest.mark.parametrize(
    ("device", "dtype"),
    [
        *[("cpu", t) for t in (np.int32, np.uint64, np.float32, np.float64)],
        *[("spirv", t) for t in (np.int64, np.float32)],
    ],
)
def test_atomic_arithmetic(device, dtype):
    @kin.kernel
    def update(item, x, totals, tickets):
        value = x[item.get_id(0)]
        tickets[item.get_id(0)] = kin.AtomicRef(totals, (0, 0)).fetch_add(1)
        kin.AtomicRef(totals, index=(0, -1)).fetch_sub(value)
        kin.atomic_fence(kin.MemoryOrder.ACQ_REL, kin.MemoryScope.DEVICE)
        kin.AtomicRef(totals[1], 0, kin.MemoryOrder.SEQ_CST).fetch_min(value)
        kin.AtomicRef(totals[1], 1, memory_scope=kin.MemoryScope.SYSTEM).fetch_max(
            value
        )

    x = (np.arange(1000) - 300).astype(dtype)
    start = np.array([[0, 0], [5, 5]], dtype)
    _, totals, tickets = run(update, Range(1000), device, x, start, np.zeros_like(x))
    assert sorted(tickets) == list(range(1000))
    assert totals.tolist() == [[1000, (-x).sum()], [x.min(), x.max()]]


@each_backend
def test_atomic_bits_and_exchanges(device):
    @kin.kernel
    def update(item, cells, olds):
        i = item.get_global_id(0)
        kin.AtomicRef(cells, 0).fetch_or(1 << i)
        kin.AtomicRef(cells, 1).fetch_and(~(1 << i))
        kin.AtomicRef(cells, 2).fetch_xor(i + 1)
        olds[i] = kin.AtomicRef(cells, 3).exchange(i)
        product = kin.AtomicRef(cells, 4, kin.MemoryOrder.ACQ_REL)
        expected = kin.PrivateArray(1, cells.dtype)
        expected[0] = product.load()
        while not product.compare_exchange(expected, expected[0] * 2, 0):
            pass

        shared = kin.GroupArray(1, cells.dtype)
        counter = kin.AtomicRef(shared, 0, address_space=kin.AddressSpace.LOCAL)
        counter.store(0)
        kin.group_barrier(item.get_group())
        counter.fetch_add(1)
        kin.group_barrier(item.get_group())
        kin.AtomicRef(cells, 5).compare_exchange(0, counter.load())

    start = np.array([0, -1, 0, 16, 3, 0], np.int32)
    cells, olds = run(update, NdRange(16, 8), device, start, np.zeros(16, np.int32))
    assert cells[[0, 1, 2, 4, 5]].tolist() == [0xFFFF, ~0xFFFF, 16, 3 << 16, 8]
    assert sorted([*olds, cells[3]]) == list(range(17))


def test_an_overload_follows_the_arrays():
    def flavour():
        pass

    @kin.kernel
    def taste(item, out):
        out[0] = flavour()

    kin.overload(flavour, hardware="generic")(lambda: lambda: 1)
    assert run(taste, Range(1), "dpu", np.zeros(1, int))[0] == 1
    kin.overload(flavour, hardware="gpu")(lambda: lambda: 2)
    kin.overload(flavour, hardware="spirv")(lambda: lambda: 3)
    for expected, device in enumerate(["cpu", "dpu", "spirv"], start=1):
        assert run(taste, Range(1), device, np.zeros(1, int))[0] == expected


def test_an_overloaded_operator_leaves_the_bookkeeping_alone():
    kin.target("kernel_subtractor", extends="dpu")

    @kin.overload(operator.add, hardware="kernel_subtractor")
    def subtract(x, y):
        return lambda x, y: x - y

    @kin.kernel
    def number(item, out):
        out[item.get_id(0), item.get_id(1)] = item.get_linear_id() + 1

    (out,) = run(number, Range(2, 3), "kernel_subtractor", np.zeros((2, 3), int))
    assert out.tolist() == [[-1, 0, 1], [2, 3, 4]]


@pytest.mark.parametrize("hardware", ["dpu", "spirv"])
def test_hardware_takes_numpy_arrays_there_and_back(hardware):
    x = np.arange(8.0)
    pinned = kin.kernel(hardware=hardware)(axpy.py_func)
    kin.call_kernel(pinned, Range(4), 2, x[::2], x[1::2])
    assert x.tolist() == [0, 1, 2, 7, 4, 13, 6, 19]


def test_float32_needs_no_f64():
    kin.target("kernel_narrow", extends="spirv", f64=False)

    @kin.kernel(hardware="kernel_narrow")
    def decay(item, x):
        x[item.get_id(0)] = 0.5 * math.exp(x[item.get_id(0)])

    x = np.linspace(-1, 1, 8, dtype=np.float32)
    assert_allclose(run(decay, Range(8), "spirv", x)[0], 0.5 * np.exp(x), rtol=1e-6)
    with pytest.raises(kin.errors.CompileError, match="f64") as caught:
        run(decay, Range(8), "spirv", x.astype(np.float64))
    assert caught.value.location.file == __file__
