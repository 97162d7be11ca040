"""Passes arrays that NumPy saved through kin-run, and has NumPy load them."""

import itertools
from typing import Any

import numpy as np
from entries import get_lines, run_identity
from numpy.typing import NDArray

ELEMENTS = {
    "?": "i1",
    "i1": "i8",
    "i2": "si16",
    "i4": "i32",
    "i8": "index",
    "u1": "ui8",
    "u8": "ui64",
    "f2": "f16",
    "f4": "f32",
    "f8": "f64",
    "c8": "complex<f32>",
    "c16": "complex<f64>",
}
SHAPES: list[tuple[int, ...]] = [(), (0,), (2, 0, 3), (5,), (3, 4), (2, 3, 4)]
VERSIONS = [(1, 0), (2, 0), (3, 0)]


def make_array(dtype: str, shape: tuple[int, ...]) -> NDArray[Any]:
    random = np.random.default_rng(len(shape))
    values: NDArray[Any] = random.uniform(0, 100, shape)
    if dtype == "?":
        values = values < 50
    elif dtype.startswith("c"):
        values = values + 1j * random.uniform(0, 100, shape)
    return np.asarray(values).astype(dtype)


def check_dtype(dtype: str, element: str) -> None:
    types, arrays = [], []
    forms = itertools.product(SHAPES, "<>", (False, True), VERSIONS)
    for i, (shape, byte_order, fortran, version) in enumerate(forms):
        array = make_array(dtype, shape)
        saved = array.astype(byte_order + dtype, order="F" if fortran else "C")
        with open(f"in{i}.npy", "wb") as file:
            np.lib.format.write_array(file, saved, version)
        types.append(f"memref<{'?x' * len(shape)}{element}>")
        arrays.append(array)

    inputs = [f"in{i}.npy" for i in range(len(arrays))]
    outputs = [f"out{i}.npy" for i in range(len(arrays))]
    assert get_lines(run_identity(types, inputs, outputs)) == []
    for path, array in zip(outputs, arrays, strict=True):
        np.testing.assert_array_equal(np.load(path), array, strict=True)


def check_meaning() -> None:
    """A round trip would hide a mistake that the writer undoes."""
    np.save("matrix.npy", np.array([[1, 2, 3], [4, 5, 258]], ">u2", order="F"))
    np.save("number.npy", np.array(1.5 - 2j, ">c8"))
    np.save("truth.npy", np.array([0, 1, 2], np.uint8).view(bool))
    types = ["memref<2x?xi16>", "vector<2x3xi16>", "complex<f32>", "memref<*xi1>"]
    inputs = ["matrix.npy", "matrix.npy", "number.npy", "truth.npy"]
    matrix = "[[1, 2, 3], [4, 5, 258]]"
    lines = get_lines(run_identity(types, inputs))
    assert lines == [matrix, matrix, "1.5-2j", "[false, true, true]"], lines


for item in ELEMENTS.items():
    check_dtype(*item)
check_meaning()
