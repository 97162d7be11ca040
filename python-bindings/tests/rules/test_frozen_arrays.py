"""A global array is a constant, which the compiler holds as bytes."""

import kin
import numpy as np
import pytest
from helpers import assert_same, check

_NUMBERS = np.arange(12).reshape(3, 4)
_LARGE = np.arange(20_000.0)


@pytest.mark.parametrize(
    "table",
    [
        _NUMBERS.astype(np.float16),
        _NUMBERS * (1 + 2j),
        _NUMBERS.T,
        _NUMBERS[::-1, ::2],
        _NUMBERS % 3 == 0,
        np.broadcast_to(np.int8(5), (2, 2)),
        np.zeros((0, 3)),
        np.array(2.5),
        _LARGE.reshape(-1, 2).T,
    ],
)
def test_every_dtype_and_layout(table):
    check(lambda: (table.copy(), table.shape), ())


def test_strides_and_byte_order():
    fortran, swapped = _NUMBERS.T, _NUMBERS.astype(">i4")
    check(lambda i: (fortran.strides, swapped[i, 1]), 2)


def test_a_masked_array_is_refused():
    masked = np.ma.array([1, 2], mask=[True, False])
    with pytest.raises(kin.errors.TypingError, match="masked arrays"):
        kin.jit(lambda: masked[0])()


def test_later_changes_are_not_seen():
    table = _LARGE.copy()
    get = kin.jit(lambda i: table[i])
    assert get(7) == 7
    table[:] = 0
    assert get(7) == 7


def test_it_is_declared_once():
    get = kin.jit(lambda i: _LARGE[i] + _LARGE[i + 1])
    assert get(1) == 3
    text = get.inspect("kin")
    assert text.count("memref.global") == 1
    assert kin.Module.parse(text).compile()["__call"](2) == 5
    assert "dense_resource" in get.inspect("llvm")
    assert get.explain(1) == kin.jit(lambda i: i).explain(1)


@pytest.mark.parametrize("hardware", ["cpu", "dpu", "spirv"])
@pytest.mark.parametrize("table", [_LARGE, _LARGE[:9] * 1j], ids=["large", "small"])
def test_in_kernels_and_ufuncs(hardware, table):
    @kin.kernel(hardware=hardware)
    def reverse(item, out):
        out[item.get_id(0)] = table[-1 - item.get_id(0)]

    out = np.zeros(5, table.dtype)
    kin.call_kernel(reverse, kin.Range(5), out)
    assert_same(out, table[:-6:-1])
    module = reverse.module(kin.Range(5), out, hardware="sm_90")
    assert b".entry" in module.emit("ptx")
    look_up = kin.vectorize(lambda i: table[i], hardware=hardware)
    assert_same(look_up(np.arange(40) % 9), table[np.arange(40) % 9])


def test_the_cache_follows_its_contents(run_script):
    script = """
        import sys
        import kin, numpy as np

        TABLE = np.full(20_000, int(sys.argv[1]))
        for hardware in ("cpu", "spirv"):
            def copy(out):
                out[0] = TABLE[out[0]]
            compiled, out = kin.jit(copy, hardware=hardware, cache=True), np.array([9])
            compiled(out)
            (phases,) = compiled.timings.values()
            print(out[0], "Optimize" in phases)
    """
    outputs = [run_script(script, number).split() for number in "112"]
    assert outputs == [["1", "True"] * 2, ["1", "False"] * 2, ["2", "True"] * 2]


def test_functions_share_one_copy(run_script):
    script = """
        import resource
        import kin, numpy as np

        def peak():
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024

        kin.jit(lambda i: i)(0)
        TABLE = np.arange(8e6)
        before = peak()
        first = kin.jit(lambda i: TABLE[i] + TABLE[-i], cache=True)
        assert first(1) == len(TABLE)
        kept = [kin.jit(lambda i: TABLE[i]) for _ in range(3)]
        assert [each(2) for each in kept] == [2, 2, 2]
        print((peak() - before) / TABLE.nbytes)
    """
    assert float(run_script(script)) < 1.75
