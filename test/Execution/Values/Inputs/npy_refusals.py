"""Gives kin-run .npy files that are damaged or do not fit the entry."""

import io
from pathlib import Path

import numpy as np
from entries import get_lines, run_identity
from numpy.typing import ArrayLike


def saved(array: ArrayLike) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def with_header(header: str) -> bytes:
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode()


def with_shape(shape: str) -> bytes:
    return with_header(f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}")


def expect(contents: bytes, message: str, type_name: str = "memref<*xf64>") -> None:
    Path("bad.npy").write_bytes(contents)
    result = run_identity([type_name], ["bad.npy"])
    start = f"<stdin>:1:17: error: argument 1 of @main has type '{type_name}', but "
    assert result.returncode == 1, result
    assert result.stderr.startswith(start), result.stderr
    assert message in result.stderr, result.stderr


good = saved(np.zeros(3))
expect(good, "'bad.npy' has dtype float64, not float32", "memref<?xf32>")
expect(good, "'bad.npy' has dtype float64, not int64 or uint64", "memref<?xi64>")
expect(good, "'bad.npy' has rank 1, not 2", "memref<?x?xf64>")
expect(good, "'bad.npy' has rank 1, not 0", "f64")
expect(good, "'bad.npy' has shape (3,)", "memref<4xf64>")
expect(good, "a .npy file cannot hold i24", "memref<?xi24>")
expect(saved(np.zeros(3, np.int8)), "has dtype int8, not uint8", "memref<?xui8>")
expect(saved(np.array([{}], object)), "has dtype object, not float64")
expect(saved(np.array(["text"])), "has dtype 'U4', not float64")
expect(saved(np.zeros(1, [("x", "f8")])), "holds a structured array")

expect(b"", "is not a .npy file")
expect(b"1,2,3\n", "is not a .npy file")
expect(b"PK\3\4", "is a .npz archive")
expect(good[:6] + b"\4" + good[7:], "has version 4.0 of the format")
for length in (6, 9, 40):
    expect(good[:length], "is truncated in its header")
expect(b"\x93NUMPY\2\0\xff\xff\xff\xff{", "is truncated in its header")
expect(good[:-1], "its header claims the shape (3,), and only 23 bytes follow")
expect(with_shape(f"({2**40},)"), "is truncated")
expect(with_shape(f"({2**32}, {2**32})"), "is truncated")
expect(with_shape("(" + "1," * 513 + ")"), "has rank 513, which is above the limit")
for shape in ("(-1,)", f"({2**64},)", "(1", "3", "(), 'shape': ()", "(), 'x': 1"):
    expect(with_shape(shape), "has a malformed header")
expect(with_header("{'descr': '<f8', 'shape': ()}"), "has a malformed header")

# Other programs write the header in their own ways.
header = '{"shape":(1L,2L),"fortran_order":False,"descr":"f8"}'
Path("other.npy").write_bytes(with_header(header) + np.array([1.0, 2.0]).tobytes())
assert get_lines(run_identity(["memref<*xf64>"], ["other.npy"])) == ["[[1, 2]]"]
