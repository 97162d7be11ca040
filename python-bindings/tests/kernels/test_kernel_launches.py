"""Signatures, asynchronous launches, and whatever a launch refuses."""

import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import kin
import numpy as np
import pytest
from kin import ItemType, NdItemType, NdRange, Range, errors, usm_ndarray
from kin.types import float32, int64, void


def increment(item, x):
    x[item.get_id(0)] += 1


def increment_in_groups(item, x):
    x[item.get_global_id(0)] += 1


lazy, grouped = kin.kernel(increment), kin.kernel(increment_in_groups)


@kin.kernel
def divide(item, x, y):
    i = item.get_id(0)
    x[i] = x[i] // y[i]


def under_caret(error):
    """The user's line, from where the error points."""
    assert error.location.file == __file__
    _, line, caret, *_ = str(error).splitlines()
    return line[caret.index("^") :]


@pytest.mark.parametrize(
    "signature",
    [
        "(float32[::1],)",
        "void(ItemType(1), usm_ndarray(1, 'C', float32))",
        (ItemType(ndim=1), usm_ndarray(ndim=1, layout="C", dtype=float32)),
        [void(float32[::1])],
        (kin.typeof(kin.to_device(np.ones(1, np.float32), "dpu")),),
    ],
)
def test_a_signature_compiles_at_once_and_refuses_other_types(signature):
    kernel = kin.kernel(signature)(increment)
    assert kernel.signatures == [(ItemType(1), float32[::1])]
    for device in ("cpu", "dpu"):
        x = kin.to_device(np.zeros(4, np.float32), device)
        kin.call_kernel(kernel, Range(4), x)
        assert kin.to_host(x).tolist() == [1] * 4
    for wrong in (np.zeros(4), np.zeros((4, 1), np.float32), x[::2]):
        with pytest.raises(errors.ArgumentError, match=r"it has .*float32, 1d, C"):
            kin.call_kernel(kernel, Range(2), wrong)


def test_a_signature_fixes_the_item_only_if_it_lists_it():
    x = np.zeros(2, np.int64)
    omitted = kin.kernel("(int64[:],)")(increment_in_groups)
    assert omitted.signatures == [(NdItemType(1), int64[:])]
    kin.call_kernel(omitted, NdRange((2, 1), (1, 1)), x)
    assert x.tolist() == [1, 1]
    listed = kin.kernel((NdItemType(1), int64[:]))(increment_in_groups)
    with pytest.raises(errors.ArgumentError, match=r"accepts \(NdItemType\(2\)"):
        kin.call_kernel(listed, NdRange((2, 1), (1, 1)), x)


def test_a_signature_converts_numbers_and_takes_a_local_accessor():
    @kin.kernel("(float64[:], float32, float64[:])")
    def fill(item, x, value, shared):
        shared[item.get_local_id(0)] = value
        x[item.get_global_id(0)] = shared[item.get_local_id(0)]

    x = np.zeros(2)
    kin.call_kernel(fill, NdRange(2, 2), x, 0.1, kin.LocalAccessor(2, np.float64))
    assert x.tolist() == [float(np.float32(0.1))] * 2


def test_a_signature_finds_an_error_at_the_definition():
    def broken(item, x):
        x[item.get_global_id(1), 0] = 1

    with pytest.raises(errors.TypingError, match="too many indices") as caught:
        kin.kernel("(int64[:],)")(broken)
    assert under_caret(caught.value).startswith("x[item")
    with pytest.raises(errors.TypingError, match="too many indices"):
        kin.device_func((NdItemType(2), int64[:]))(broken)


@pytest.mark.parametrize(
    "signature", ["(int65[:],)", "int64(int64[:])", "(int64[:], int64)", 3, "(int64,)"]
)
def test_a_bad_signature_is_refused(signature):
    with pytest.raises(kin.Error):
        kin.kernel(signature)(increment)


def test_a_device_function_refuses_other_types():
    @kin.device_func(["int32(int32)", "int64(int64)"])
    def twice(n):
        return 2 * n

    @kin.kernel
    def double(item, x):
        x[0] = twice(x[0])

    x = np.array([4], np.int32)
    kin.call_kernel(double, Range(1), x)
    assert x[0] == 8
    with pytest.raises(errors.TypingError, match="no signature of 'twice'") as caught:
        kin.call_kernel(double, Range(1), np.ones(1))
    assert under_caret(caught.value) == "twice(x[0])"
    with pytest.raises(errors.ArgumentError, match="only kernels call it"):
        twice(1)


def test_a_device_functions_signature_takes_each_kind_of_memory():
    @kin.device_func("void(int64[:], int64[:])")
    def copy(to, source):
        to[0] = source[0] + 1

    @kin.kernel
    def relay(item, x):
        own, shared = kin.PrivateArray(1, x.dtype), kin.GroupArray(1, x.dtype)
        copy(own, x)
        copy(shared, own)
        copy(x, shared)

    x = np.zeros(1, np.int64)
    kin.call_kernel(relay, NdRange(1, 1), x)
    assert x[0] == 3


def test_each_types_compile_once_from_many_threads():
    kernel, compiled = kin.kernel(lambda item, x: touch(x)), []

    def touch(x):
        pass

    @kin.overload(touch)
    def touch_anywhere(x):
        compiled.append(x)
        return lambda x: None

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: kin.call_kernel(kernel, Range(n), X), range(8)))
    assert len(compiled) == len(kernel.signatures) == 1


def test_kernels_pickle():
    @kin.device_func
    def triple(n):
        return 3 * n

    @kin.kernel("(int64[:],)")
    def apply(item, x):
        x[item.get_id(0)] = triple(x[item.get_id(0)])

    x = np.arange(3)
    kernel, index_space = pickle.loads(pickle.dumps((apply, Range(3))))
    kin.call_kernel(kernel, index_space, x)
    assert x.tolist() == [0, 3, 6]


@kin.kernel
def gate(item, flag, x):
    while kin.AtomicRef(flag, 0).load() == 0:
        pass
    x[0] = 10


def test_a_launch_returns_before_it_ends_and_keeps_its_order():
    flag, x = np.zeros(1, np.int32), np.zeros(1, np.int64)
    try:
        first = kin.call_kernel_async(gate, Range(1), flag, x)
        host, second = kin.call_kernel_async(lazy, Range(1), (first.device,), x)
        assert not second.done()
    finally:
        flag[0] = 1
    host.wait()
    assert first.done()
    assert x[0] == 11


def test_a_launch_waits_for_an_event_of_another_thread():
    flag, x = np.zeros(1, np.int32), np.zeros(1, np.int64)
    kin.call_kernel(lazy, Range(1), x)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(kin.call_kernel_async, gate, Range(1), flag, x).result()
        second = kin.call_kernel_async(lazy, Range(1), [first], x)
        threading.Timer(0.05, flag.fill, [1]).start()
        second.wait()
    assert x[0] == 11


@pytest.mark.parametrize("device", ["cpu", "dpu", "spirv"])
def test_whatever_uses_a_device_array_waits(device):
    x = kin.to_device(np.zeros(1000, np.int64), device)
    for _ in range(50):
        kin.call_kernel_async(lazy, Range(1000), (), x)
    assert kin.to_host(x).tolist() == [50] * 1000


def test_a_compiled_function_waits_for_its_device_array():
    flag, x = np.zeros(1, np.int32), kin.to_device(np.zeros(1, np.int64), "cpu")
    first = kin.jit(lambda x: x[0])
    assert first(x) == 0
    kin.call_kernel_async(gate, Range(1), flag, x)
    threading.Timer(0.05, flag.fill, [1]).start()
    assert first(x) == 10


def test_the_error_of_a_queued_launch_is_raised_at_the_next_wait():
    x = kin.to_device(np.zeros(1, np.int64), "dpu")
    launch = kin.call_kernel_async(divide, Range(1), x, x)
    with pytest.raises(ZeroDivisionError):
        kin.to_host(x)
    with pytest.raises(ZeroDivisionError):
        launch.wait()
    assert kin.to_host(x).shape == (1,)


def test_too_many_parameters_for_spirv():
    x = kin.to_device(np.zeros(1), "spirv")
    with pytest.raises(kin.Error, match=r"test_kernel_launches\.py.*at most 255 param"):
        kin.call_kernel(kin.kernel(lambda item, x, t: None), Range(1), x, (1.0,) * 300)


def fail_later():
    x = np.zeros(1, np.int64)
    return kin.call_kernel_async(divide, Range(1), x, x)


def test_a_wait_raises_the_errors_of_the_launches_before():
    fail_later()
    second = fail_later()
    last = kin.call_kernel_async(lazy, Range(1), np.zeros(1, np.int64))
    with pytest.raises(ZeroDivisionError) as raised:
        last.wait()
    assert "a later launch failed too" in raised.value.__notes__[0]
    last.wait()
    with pytest.raises(ZeroDivisionError):
        second.wait()


def test_an_error_of_another_thread_is_not_lost():
    x = np.zeros(1, np.int64)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(fail_later).result()
        kin.call_kernel(lazy, Range(1), x)
        with pytest.raises(ZeroDivisionError):
            kin.call_kernel_async(lazy, Range(1), [first], x).wait()
        pool.submit(fail_later).result()
    # That thread has ended, and can no longer wait.
    with pytest.raises(ZeroDivisionError):
        kin.to_host(x)


@pytest.mark.parametrize(
    "read",
    [
        kin.jit(lambda x: x[0]),
        kin.vectorize("float64(float64)")(lambda x: x),
        kin.vectorize(lambda x: x).ufunc,
    ],
)
def test_compiled_code_waits_for_a_numpy_array(read):
    flag, x = np.zeros(1, np.int32), np.zeros(1, np.int64)
    assert read(x) == 0
    kin.call_kernel_async(gate, Range(1), flag, x)
    threading.Timer(0.05, flag.fill, [1]).start()
    assert read(x) == 10


def test_an_error_that_nothing_waits_for_fails_the_process(run_script):
    output = run_script("""
        import multiprocessing, subprocess, sys
        import kin, numpy as np

        @kin.kernel
        def divide(item, x):
            x[0] //= x[0]

        def abandon():
            kin.call_kernel_async(divide, kin.Range(1), np.zeros(1, np.int64))

        if sys.argv[1:]:
            unclosed = open("log", "w")
            unclosed.write("kept")
            abandon()
            # A child answers for its own launches, and not for its parent's.
            for target in (abandon, int):
                child = multiprocessing.get_context("fork").Process(target=target)
                child.start()
                child.join()
                print(child.exitcode)
        else:
            done = subprocess.run([sys.executable, __file__, "1"], capture_output=True)
            print(*done.stdout.decode().split(), done.returncode, open("log").read())
            print(done.stderr.count(b"x[0] //= x[0]"))
    """)
    assert output.splitlines() == ["1 0 1 kept", "2"]


def test_a_forked_child_gets_finished_arrays_and_no_driver(run_script):
    output = run_script("""
        import os, threading
        import kin, numpy as np

        @kin.kernel
        def gate(item, flag, x):
            while kin.AtomicRef(flag, 0).load() == 0:
                pass
            x[0] = 10

        flag, x = np.zeros(1, np.int32), np.zeros(1, np.int64)
        there = kin.to_device(x, "spirv")
        kin.call_kernel_async(gate, kin.Range(1), flag, x)
        threading.Timer(0.05, flag.fill, [1]).start()
        if os.fork() == 0:
            try:
                kin.to_host(there)
            except kin.errors.DeviceError as error:
                del there
                print(x[0], "forked" in str(error), flush=True)
            os._exit(0)
        print(os.wait()[1])
    """)
    assert output.splitlines() == ["10 True", "0"]


@pytest.mark.parametrize("device", ["cpu", "spirv"])
def test_a_failed_check_names_the_line_and_the_lowest_item(device):
    y = np.ones(100_000, np.int64)
    y[[70_000, 90_000]] = 0
    x, y = kin.to_device(np.ones_like(y), device), kin.to_device(y, device)
    with pytest.raises(errors.DivisionError) as caught:
        kin.call_kernel(divide, Range(len(y)), x, y)
    assert caught.value.index == 70_000
    assert under_caret(caught.value).endswith("// y[i]")
    kin.call_kernel(divide, Range(10), x, y)


@pytest.mark.parametrize("device", ["cpu", "spirv"])
def test_boundscheck_and_raise(device):
    @kin.kernel(boundscheck=True)
    def careful(item, x):
        if x[item.get_id(0)] < 0:
            raise ValueError("negative", x[item.get_id(0)])

    x = kin.to_device([1, 2, -3], device)
    with pytest.raises(IndexError) as caught:
        kin.call_kernel(careful, Range(3), x[:2])
    assert caught.value.index == 2
    with pytest.raises(ValueError, match="negative', -3"):
        kin.call_kernel(careful, Range(3), x)


def test_boundscheck_finds_a_barrier_that_some_items_miss():
    @kin.kernel(boundscheck=True)
    def diverge(item, x):
        if item.get_local_id(0) < 2:
            kin.group_barrier(item.get_group())

    with pytest.raises(errors.BarrierError) as caught:
        kin.call_kernel(diverge, NdRange(4, 4), X)
    assert under_caret(caught.value).startswith("kin.group_barrier")


X = np.zeros(8, np.int64)
SHARED = kin.LocalAccessor(4, np.int64)


@pytest.mark.parametrize(
    ("launch", "message"),
    [
        (lambda: (increment, Range(1), X), "decorate the function with kin.kernel"),
        (lambda: (lazy, 8, X), "needs a kin.Range or a kin.NdRange"),
        (lambda: (lazy, Range(), X), "1 to 3 dimensions, not 0"),
        (lambda: (lazy, Range(1, 1, 1, 1), X), "1 to 3 dimensions, not 4"),
        (lambda: (lazy, Range(2.0), X), "sizes are integers"),
        (lambda: (lazy, Range(-1), X), "negative"),
        (lambda: (lazy, Range(1 << 63), X), "too large"),
        (lambda: (grouped, NdRange((4, 2), (2,)), X), "as many local sizes"),
        (lambda: (grouped, NdRange(8, 3), X), "multiple"),
        (lambda: (grouped, NdRange(8, 0), X), "local size"),
        (lambda: (lazy, Range(1)), "missing a required argument: 'x'"),
        (lambda: (lazy, Range(1), X, X), "too many"),
        (lambda: (lazy, Range(1), [0]), "'x'.*list"),
        (lambda: (lazy, Range(1), np.array([None])), "'x'.*object"),
        (lambda: (lazy, Range(1), 1), "no array"),
        (lambda: (lazy, Range(1), np.broadcast_to(X, 8)), "read-only"),
        (lambda: (divide, Range(1), X, SHARED), "LocalAccessor needs .*NdRange"),
        (lambda: (divide, Range(1), X, kin.LocalAccessor(-1, int)), "the shape"),
        (lambda: (divide, Range(1), X, kin.LocalAccessor(1, str)), "not supported"),
        (
            lambda: (divide, Range(1), X, kin.to_device(X, "dpu")),
            "'x' is on the host, but 'y' is on dpu",
        ),
        (
            lambda: (
                kin.kernel(hardware="spirv")(increment),
                Range(1),
                kin.to_device(X, "dpu"),
            ),
            "runs on spirv, but its arrays are on dpu",
        ),
        (lambda: (kin.kernel(hardware="gpu")(increment), Range(1), X), "back end"),
        (lambda: (kin.kernel(hardware="dpo"),), "dpu"),
        (lambda: (kin.kernel(colour="red"),), "colour"),
    ],
)
def test_a_bad_launch_is_refused(launch, message):
    with pytest.raises(kin.Error, match=message):
        kin.call_kernel(*launch())
    assert not X.any()


def test_a_group_too_large_for_the_device_is_refused():
    x = kin.to_device(np.zeros(1 << 20, np.int64), "spirv")
    with pytest.raises(errors.DeviceError, match="group"):
        kin.call_kernel(grouped, NdRange(len(x), len(x)), x)


VENDORS = os.environ.get("OCL_ICD_VENDORS", "~/.cache/kin-dev/opencl")


@pytest.mark.skipif(
    "pocl" not in os.path.realpath(os.path.expanduser(VENDORS)),
    reason="only PoCL keeps a whole group's private arrays on one stack",
)
def test_private_arrays_too_large_for_opencl_are_refused():
    @kin.kernel
    def tabulate(item, x):
        table = kin.PrivateArray(4096, np.int64)
        for k in range(len(table)):
            table[k] = k * k
        x[item.get_global_id(0)] = table[x[item.get_global_id(0)]]

    x = kin.to_device(np.arange(256), "spirv")
    with pytest.raises(MemoryError, match="a group of 256 items"):
        kin.call_kernel(tabulate, NdRange(256, 256), x)
    kin.call_kernel(tabulate, NdRange(256, 128), x)
    assert (kin.to_host(x) == np.arange(256) ** 2).all()


def returns(item, x):
    return x[0]


def allocates(item, x):
    x[0] = np.zeros(3)[0]


def asks_too_much(item, x):
    x[0] = item.get_global_id(1)


def has_no_range(item, x):
    x[0] = item.get_id(0)


def sizes_late(item, x):
    x[0] = kin.PrivateArray(x[0], np.int64)[0]


def sizes_by_item(item, x):
    x[0] = kin.GroupArray(x[item.get_local_id(0)], np.int64)[0]


def hoards(item, x):
    x[0] = kin.PrivateArray(1 << 30, np.int64)[x[0]]


@kin.device_func
def make_row():
    return kin.PrivateArray(4, np.int64)[1:]


def outlives(item, x):
    x[0] = make_row()[0]


def locks_a_byte(item, x):
    kin.AtomicRef(x.view(np.int8), 0).fetch_add(1)


def masks_a_float(item, x):
    kin.AtomicRef(x.view(np.float64), 0).fetch_and(1)


def waits_for_nothing(item, x):
    kin.group_barrier(x)


def combines_oddly(item, x):
    x[0] = kin.reduce_over_group(item.get_group(), x[0], pow)


def calls_a_kernel(item, x):
    grouped(item, x)


def launches(item, x):
    kin.call_kernel(lazy, Range(1), x)


@pytest.mark.parametrize(
    ("function", "message", "text"),
    [
        (returns, "a kernel returns nothing", "return x[0]"),
        (allocates, "PrivateArray", "np.zeros"),
        (asks_too_much, "has no dimension 1", "item.get_global_id"),
        (has_no_range, "launch it with kin.Range", "item.get_id"),
        (sizes_late, "known when compiling", "kin.PrivateArray"),
        (sizes_by_item, "size", "kin.GroupArray"),
        (hoards, "private memory", "kin.PrivateArray"),
        (outlives, "make it in the kernel", "kin.PrivateArray"),
        (locks_a_byte, "32 or 64 bits", "kin.AtomicRef"),
        (masks_a_float, "needs integers", "kin.AtomicRef"),
        (waits_for_nothing, "expected a group", "kin.group_barrier"),
        (combines_oddly, "cannot combine", "kin.reduce_over_group"),
        (calls_a_kernel, "kin.device_func", "grouped(item"),
        (launches, "only Python can launch", "Range(1)"),
    ],
)
def test_a_bad_kernel_shows_its_line(function, message, text):
    with pytest.raises(errors.CompileError, match=message) as caught:
        kin.call_kernel(kin.kernel(function), NdRange(4, 4), X)
    assert under_caret(caught.value).startswith(text)
    assert len(str(caught.value).splitlines()) <= 6


def test_groups_need_an_nd_range():
    def shares(item, x):
        x[0] = kin.GroupArray(4, np.int64)[0]

    for kernel in (grouped, kin.kernel(shares)):
        with pytest.raises(errors.CompileError, match="NdRange") as caught:
            kin.call_kernel(kernel, Range(4), X)
        assert under_caret(caught.value).startswith(("item.get", "kin.GroupArray"))


def test_what_belongs_in_a_kernel_is_refused_outside():
    with pytest.raises(errors.ArgumentError, match=r"kin\.call_kernel"):
        lazy(None, X)
    with pytest.raises(errors.UnsupportedError, match="only inside a kernel"):
        kin.PrivateArray(1, np.int64)
    with pytest.raises(errors.TypingError, match="only inside a kernel"):
        kin.jit(lambda: kin.GroupArray(1, np.int64)[0])()
