"""Kin beside C, Numba, SciPy and IPython."""

import array
import ctypes
import math
import sys
from types import SimpleNamespace

import kin
import numba
import numpy as np
import pytest
import scipy
from helpers import agrees, check
from kin import errors, types

libm = ctypes.CDLL("libm.so.6")
libm.ldexp.argtypes, libm.ldexp.restype = (
    (ctypes.c_double, ctypes.c_int),
    ctypes.c_double,
)
libm.modf.argtypes = ctypes.c_double, ctypes.POINTER(ctypes.c_double)
libm.modf.restype = ctypes.c_double


def test_ctypes():
    @kin.jit
    def split(x):
        whole = np.zeros(2)
        return libm.ldexp(x, 2), libm.modf(x, whole[1:].ctypes), whole[1]

    assert split(2.5) == (10, 0.5, 2)
    with pytest.raises(errors.TypingError, match="argtypes are not set"):
        kin.jit(lambda: libm.cos(0.0))()


def test_a_cfunc_of_numba():
    triple = numba.cfunc("int16(int16)")(lambda x: 3 * x)
    assert kin.jit(lambda x: triple(x))(-2) == -6
    assert kin.jit(lambda f, x: f(x))(triple, 5) == 15


def test_scipy_calls_a_cfunc():
    wave = kin.cfunc("float64(float64)")(lambda x: math.sin(x))
    area, _ = scipy.integrate.quad(scipy.LowLevelCallable(wave.ctypes), 0, math.pi)
    assert area == pytest.approx(2)
    assert wave(0) == kin.jit(lambda: wave(0))() == 0
    pointer = wave.ctypes
    assert numba.njit(lambda: pointer(math.pi / 2))() == 1

    doubles = types.CPointer(types.float64)

    @kin.cfunc(types.intc(doubles, types.intp, doubles, types.voidptr))
    def spread(window, size, result, data):
        result[0] = np.ptp(kin.carray(window, size))
        return 1

    image = np.random.default_rng(0).random((5, 6))
    found = scipy.ndimage.generic_filter(
        image, scipy.LowLevelCallable(spread.ctypes), 3
    )
    assert (found == scipy.ndimage.generic_filter(image, np.ptp, 3)).all()


def test_a_cfunc_that_fails(monkeypatch):
    seen = []
    monkeypatch.setattr(sys, "unraisablehook", seen.append)
    divide = kin.cfunc("float64(int64)")(lambda n: 6 // n).ctypes
    assert math.isnan(divide(0))
    assert divide(2) == 3
    assert [type(each.exc_value) for each in seen] == [errors.DivisionError]


@pytest.mark.parametrize("type", ["boolean", "int8", "uint16", "int64", "float32"])
def test_a_cfunc_that_cannot_fail(type):
    larger = kin.cfunc(f"{type}({type}, {type})")(lambda a, b: a if a > b else b).ctypes
    assert (larger(0, 1), larger(1, 0), larger(0, 0)) == (1, 1, 0)


def test_arrays_over_pointers():
    @kin.cfunc("float32(voidptr)")
    def corner(p):
        return (
            kin.carray(p, (2, 3), np.float32)[1, 0]
            + kin.farray(p, (2, 3), np.float32)[1, 0]
        )

    a = np.arange(6, dtype=np.float32)
    assert corner.ctypes(a.ctypes.data) == corner(a.ctypes.data) == 4


@agrees(b"\xff\xfe\x03", bytearray(b"ab\xf0\xf0"), array.array("f", [1, 2.5, 3]))
def test_buffers(data):
    total = 0
    for item in data[1:]:
        total += item
    return len(data), data[0] + data[1], total, np.frombuffer(data, np.uint8)


def test_writing_to_buffers():
    @kin.jit
    def mark(data):
        data[-1] = 7

    data = bytearray(4)
    mark(data), mark(memoryview(data)[::2])
    assert data == b"\0\0\7\7"
    with pytest.raises(ValueError, match="read-only"):
        mark(b"ab")


def test_the_array_interface():
    a = np.arange(4.0)
    other = SimpleNamespace(__array_interface__=a.__array_interface__)
    assert np.shares_memory(kin.jit(lambda x: x[1:])(other), a)


@pytest.mark.parametrize("parallel", [None, True])
def test_each_thread_has_its_own_row(parallel):
    def shuffle(a):
        scratch = np.zeros((kin.get_num_threads(), 3))
        counts, out = np.zeros(kin.get_num_threads()), np.empty_like(a)
        for i in kin.prange(len(a)):
            own = scratch[kin.get_thread_id()]
            for k in range(3):
                own[k] = a[i] * k
            out[i] = own[i % 3]
        for _ in kin.prange(len(a)):
            counts[kin.get_thread_id()] += 1
        return out, counts.sum(), len(counts)

    check(shuffle, np.arange(300_000.0), parallel=parallel)


def test_disabling_the_compiler(run_script):
    script = """
        import kin
        @kin.njit("int64(int64)", fastmath=True)
        def f(x):
            return {x: 1}
        print(f(1), f.py_func is f, kin.config.DISABLE_JIT)
    """
    assert run_script(script, KIN_DISABLE_JIT="1") == "{1: 1} True True"


def test_under_time_in_ipython(run_script):
    script = """
        from IPython.core.interactiveshell import InteractiveShell
        shell = InteractiveShell.instance()
        for cell in (
            "import kin",
            "%%time\\n\\ndef g(x): return 2 * x\\n"
            "@kin.jit\\ndef f(x): return g(x) + 1",
            "%time h = kin.jit(lambda x: -x)",
            "print('found', f(3), h(1))",
        ):
            shell.run_cell(cell).raise_error()
    """
    assert run_script(script, IPYTHONDIR="ipython").endswith("found 7 -1")


def test_aliases():
    from kin.extending import overload

    assert (overload, kin.dpjit) == (kin.overload, kin.jit)
    assert kin.kernel_api.NdRange is kin.NdRange
    assert kin.from_dtype(np.dtype("f4")) is kin.float32
    assert kin.get_num_threads() == kin.config.NUMBA_NUM_THREADS


@pytest.mark.parametrize(
    "name", [kin.experimental.jitclass, kin.objmode, kin.typed.Dict]
)
def test_what_stays_out(name):
    with pytest.raises(errors.UnsupportedError, match="is not supported"):
        name()
