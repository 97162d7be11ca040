"""Small models as front ends write them, beside NumPy."""

import ctypes
import resource
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import kin
import numpy as np
import pytest
from models import cnn, make_arguments, transformer


def compile_model(model, **options):
    path = Path(__file__).parent / f"Inputs/{model.__name__}.mlir"
    return kin.Module.parse(path.read_text()).compile(**options).main


def check(model, compiled, arguments):
    expected = model(*(array.astype(np.float64) for array in arguments))
    np.testing.assert_allclose(compiled(*arguments), expected, atol=1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"hardware": "cpu"},
        {"check": True},
        {"offload": "dpu"},
        {"offload": "spirv"},
    ],
)
def test_answers(options):
    check(cnn, compile_model(cnn, **options), make_arguments(cnn))
    compiled = compile_model(transformer, **options)
    for tokens in (1, 7, 130, 33):
        check(transformer, compiled, make_arguments(transformer, tokens))


@pytest.mark.parametrize("model", [transformer, cnn])
@pytest.mark.parametrize(
    ("chip", "format", "mark"),
    [("sm_90", "ptx", b".entry"), ("gfx90a", "hsaco", b"amdhsa.kernels")],
)
def test_compiles_for_gpus(model, chip, format, mark):
    path = Path(__file__).parent / f"Inputs/{model.__name__}.mlir"
    assert mark in kin.Module.parse(path).emit(format, offload=chip)


@pytest.mark.parametrize("offload", [None, "spirv"])
def test_concurrent_calls(offload):
    compiled = compile_model(transformer, offload=offload)
    inputs = [make_arguments(transformer, tokens) for tokens in range(20, 260, 10)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda arguments: compiled(*arguments), inputs))
    np.testing.assert_equal(found, [compiled(*arguments) for arguments in inputs])


class HeapCounts(ctypes.Structure):
    _fields_ = (("fields", ctypes.c_size_t * 10),)


def count_heap_bytes():
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = HeapCounts
    counts = mallinfo().fields
    mapped, in_use = counts[4], counts[7]
    return mapped + in_use


@pytest.mark.parametrize("model", [transformer, cnn])
def test_warm_calls_neither_leak_nor_touch_new_pages(model):
    compiled, arguments = compile_model(model), make_arguments(model)

    def measure():
        for _ in range(200):
            compiled(*arguments)
        return count_heap_bytes(), resource.getrusage(resource.RUSAGE_SELF).ru_minflt

    before, after = measure(), measure()
    # One lost array, or one new page, in each call would be more.
    assert after[0] - before[0] < 200 * 64
    assert after[1] - before[1] < 200
