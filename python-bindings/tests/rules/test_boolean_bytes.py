"""Any byte but 0 is true, as in NumPy."""

import kin
import numpy as np
import pytest
from helpers import assert_same

BYTES = np.resize(np.uint8([0, 1, 2, 254, 255, 0, 128]), 70)
FLAGS = BYTES.view(bool)
COUNTS = (BYTES != 0).astype(np.int64)
EVERYWHERE = pytest.mark.parametrize("hardware", ["cpu", "dpu", "spirv"])


@EVERYWHERE
def test_in_loops(hardware):
    @kin.jit(hardware=hardware)
    def count(flags, raw, out):
        for i in kin.prange(len(flags)):
            out[i] = int(flags[i]) + int(FLAGS[i]) + int(raw.view(np.bool_)[i])

    out = np.zeros_like(COUNTS)
    count(FLAGS, BYTES, out)
    assert_same(out, 3 * COUNTS)


def test_in_serial_code_and_copies():
    @kin.jit
    def use(flags, out):
        out[:] = flags[::-1]
        return flags[2] == flags[1], not flags[3], flags[2], flags.copy()

    out = np.zeros_like(COUNTS)
    *numbers, copy = use(FLAGS, out)
    assert numbers == [True, False, True]
    assert_same((out, copy.view(np.uint8) != 0), (COUNTS[::-1], BYTES != 0))


@EVERYWHERE
def test_in_kernels(hardware):
    @kin.kernel(hardware=hardware)
    def count(item, flags, out):
        i = item.get_id(0)
        out[i] = int(flags[i]) + int(flags[i * 8 % 7 + i // 7 * 7])

    out = np.zeros_like(COUNTS)
    kin.call_kernel(count, kin.Range(len(out)), FLAGS, out)
    assert_same(out, 2 * COUNTS)


def test_in_ufuncs():
    number = kin.vectorize(lambda flag: 1 if flag else 0)
    for part in (np.s_[:], np.s_[:5], np.s_[::2], np.s_[::-3]):
        assert_same(number(FLAGS[part]), COUNTS[part])
    out = np.zeros_like(COUNTS)
    assert_same(number(FLAGS, out=out, where=FLAGS), COUNTS)
    differ = kin.vectorize(lambda p, q: p != q, associative=True)
    assert_same(differ(FLAGS[2:3], FLAGS), BYTES == 0)
    for size in (4, 68, 70):
        assert differ.reduce(FLAGS[:size]) == COUNTS[:size].sum() % 2
