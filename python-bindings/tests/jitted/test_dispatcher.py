"""Signatures, options, compiling once, and looking inside."""

import gc
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import kin
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kin import float32, float64, int64, types
from kin.errors import ArgumentError
from kin.types.parse import as_signature


def add(x, y):
    """Adds."""
    return x + y


def test_lazy_signatures():
    f = kin.jit(add)
    assert (f.__name__, f.__doc__, f.py_func, f.signatures) == ("add", "Adds.", add, [])
    assert (f(1, 2), f(3, 4), f(0.5, np.float32(1))) == (3, 7, 1.5)
    assert f.signatures == [(int64, int64), (float64, float32)]
    f.compile("(int8, int8)")
    assert f.nopython_signatures[-1] == types.int8(types.int8, types.int8)


def test_eager_signatures_convert_numbers_and_refuse_the_rest():
    f = kin.njit(["float32(float32, float32)", int64(int64, int64)])(add)
    assert len(f.signatures) == 2
    assert f(np.int8(100), 100) == 200
    assert f(0.1, 0) == float(np.float32(0.1))
    with pytest.raises(TypeError, match=r"accepts \(complex128, int64\); it has"):
        f(1j, 1)
    assert len(f.signatures) == 2


def test_array_signatures():
    first = kin.jit(int64(int64[::1]))(lambda a: a[0])
    assert first(np.arange(3, 6)) == 3
    for wrong in (np.zeros(3), np.zeros((2, 2), np.int64), np.arange(6)[::2], 1):
        with pytest.raises(ArgumentError, match="no signature"):
            first(wrong)


def test_a_read_only_array_fits_a_signature_unless_it_is_written():
    a = np.arange(3.0)
    a.flags.writeable = False
    assert kin.jit("float64(float64[:])")(lambda a: a[1])(a) == 1

    def write(a):
        a[0] = 1

    for compiled in (kin.jit("void(float64[:])")(write), kin.jit(write)):
        with pytest.raises(kin.Error, match="read-only"):
            compiled(a)
    assert a[0] == 0


@pytest.mark.parametrize(
    "value",
    [{1}, {}, 1 << 64, np.array(["a"]), np.ma.array([1]), np.zeros(2, ">f8"), object()],
)
def test_unsupported_arguments(value):
    with pytest.raises(ArgumentError, match="argument 1 of"):
        kin.jit(lambda x: 0)(value)


def test_a_device_array_stays_out_of_host_code():
    with pytest.raises(ArgumentError, match="to_host"):
        kin.jit(lambda a: a[0])(kin.to_device(np.zeros(1, np.float32), "spirv"))


def test_wrong_calls():
    f = kin.jit(add)
    for call in (
        lambda: f(1),
        lambda: f(1, 2, 3),
        lambda: f(1, z=2),
        lambda: f(1, x=2),
    ):
        with pytest.raises(TypeError, match="in this call of 'add'"):
            call()


def test_numbas_options():
    options = {"nopython": True, "nogil": True, "parallel": True, "inline": "always"}
    f = kin.jit(target="cpu", fastmath={"nnan", "contract"}, **options)(add)
    assert f(1.0, 2.0) == 3
    assert "fastmath<nnan,contract>" in f.inspect()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hardware": "dpuu"}, "dpu"),
        ({"offload": 3}, "named by a string"),
        ({"hardware": "cpu", "target": "dpu"}, "give one"),
        ({"fastmat": True}, "did you mean 'fastmath'"),
        ({"fastmath": {"quick"}}, "a set of"),
        ({"forceobj": True}, "no object mode"),
        ({"locals": {"x": int}}, "maps names to types"),
        ({"nopython": "yes"}, "True or False"),
        ({"inline": "sometimes"}, "'always', 'never'"),
        ({"boundscheck": "no"}, "True or False"),
        ({"cache": "yes"}, "True or False"),
        ({"nogil": 2}, "True or False"),
        ({"parallel": {"prange": False}}, "True or False"),
        ({"hardware": "dpu", "offload": "spirv"}, "moves work from the host"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(kin.Error, match=message):
        kin.jit(add, **options)


@pytest.mark.parametrize(
    ("decorator", "options"),
    [
        (kin.vectorize, {"associative": "no"}),
        (kin.vectorize, {"locals": {"x": 1}}),
        (kin.kernel, {"debug": "full"}),
        (kin.kernel, {"inline_threshold": "high"}),
        (kin.device_func, {"cache": "no"}),
        (kin.register_jitable, {"locals": {"x": 1}}),
        (kin.overload, {"jit_options": ["fastmath"]}),
        (kin.overload, {"jit_options": {"fastmath": True}, "fastmath": False}),
        (kin.overload, {"strict": "very"}),
        (kin.overload, {"prefer_literal": True}),
    ],
)
def test_bad_options_of_other_decorators(decorator, options):
    with pytest.raises(ArgumentError, match=next(iter(options))):
        decorator(add, **options)


class Column:
    def to_numpy(self): ...


@pytest.mark.parametrize(
    ("value", "advice"),
    [
        (range(1), r"np\.asarray"),
        ((1, Column()), "to_numpy"),
        (np.zeros(2, np.dtype("f8").newbyteorder()), "newbyteorder"),
        (np.ma.array([1]), "filled"),
    ],
)
def test_an_argument_is_told_how_to_convert(value, advice):
    with pytest.raises(ArgumentError, match=advice):
        kin.jit(lambda x: 0)(value)
    with pytest.raises(ArgumentError, match=advice):
        kin.call_kernel(kin.kernel(lambda item, x: None), kin.Range(1), value)


@pytest.mark.parametrize("hardware", ["gpu", "aarch64"])
def test_hardware_that_cannot_run(hardware):
    with pytest.raises(kin.Error, match=hardware):
        kin.jit(add, hardware=hardware)(1, 2)


def test_threads_share_one_compilation():
    def f(x): ...

    asked = []

    @kin.overload(f)
    def slowly(x):
        asked.append(x)
        time.sleep(0.05)
        return lambda x: x + 1

    caller, start = kin.jit(lambda x: f(x)), threading.Barrier(8)

    def call(x):
        start.wait()
        return caller(x)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(call, [1, 1.5] * 4)) == [2, 2.5] * 4
    assert sorted(map(str, asked)) == ["float64", "int64"]


def test_the_gil_is_released():
    @kin.jit
    def wait_for(flags):
        flags[0] = 1
        while is_clear(flags):
            pass

    sleep = kin.extern("usleep", "int32(uint32)")
    is_clear = kin.jit(lambda flags: sleep(100) == 0 and flags[1] == 0)
    flags = np.zeros(2, np.int64)
    waiter = threading.Thread(target=wait_for, args=(flags,))
    waiter.start()
    while waiter.is_alive() and not flags[0]:
        time.sleep(0.001)
    flags[1] = 1
    waiter.join()
    assert flags[0] == 1


def test_inspect():
    def f(x): ...

    kin.overload(f, hardware="dpu")(lambda x: lambda x: x * x)
    caller = kin.jit(lambda x: f(x), offload="dpu")
    with pytest.raises(ArgumentError, match="call it first"):
        caller.inspect()
    caller(2.0)
    assert "kin.overload" in caller.inspect()
    assert ") on dpu :" in caller.inspect("offload")
    assert "kin.overload" not in caller.inspect("resolve")
    assert "llvm.fmul" in caller.inspect("llvm")
    assert "llvm.mul" in caller.inspect("llvm", (int64,))
    with pytest.raises(ArgumentError, match="the stages are kin, offload"):
        caller.inspect("bytes")


def test_timings():
    f = kin.jit(add)
    f(1, 2)
    assert {"Front end", "Total"} < f.timings[int64, int64].keys()


def test_a_dispatcher_is_collected():
    f = kin.jit(add)
    f(1, 2)
    alive = weakref.ref(f)
    del f
    gc.collect()
    assert alive() is None


_WORDS = (
    "float64 int8 void bool Array Tuple UniTuple types.f4 ( ) [ ] : ::1 , = 'C' 2 -1 "
    "99999999999 None ... * readonly __class__ \0 é"
)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(_WORDS.split()), max_size=9).map("".join) | st.text())
def test_any_signature_string_is_read_or_refused(text):
    try:
        signature = as_signature(text)
    except TypeError as problem:
        assert "signature" in str(problem)
    else:
        assert all(isinstance(each.ir_types, tuple) for each in signature.args)


@pytest.mark.parametrize(
    "text",
    [
        "UniTuple(f8, 99999999999)",
        "Array(f8, 99999999999, 'C')",
        "Array(f8, -1)",
        "Array(f8, 'C')",
        "Tuple((1, 2))",
        "int8(999)",
        "f8" + "()" * 100_000,
        "(" * 100_000,
    ],
    ids=range(8),
)
def test_absurd_signatures(text):
    with pytest.raises(TypeError, match="cannot read the signature"):
        as_signature(text)


def test_locals_that_name_no_variable():
    with pytest.warns(UserWarning, match="'xx', which is no variable of '<lambda>'"):
        assert kin.jit(lambda x: x, locals={"xx": int64})(0.5) == 0.5


def test_its_options_can_be_read():
    options = kin.jit(lambda: 0, fastmath={"nnan"}, parallel=False).targetoptions
    assert options == {"fastmath": {"nnan"}, "parallel": False}
    with pytest.raises(TypeError):
        options["fastmath"] = True
