"""The calls of features.mlir, and of code from each kind of linked file."""

import math
import subprocess

import numpy as np
from suite import HERE, Pack, Program

random = np.random.default_rng(0)


def check_arrays(program: Program) -> None:
    a = random.integers(-99, 100, (120, 130)).astype(np.float64)
    out = np.zeros((120, 130))
    for name, arguments in {
        "contiguous": (a, a, out),
        "reversed": (a[::-1, ::-1], a, out[::-1]),
        "strided": (a[::2, 1::2], a[1::2, ::2], out[:60, 65:]),
        "transposed": (a[:, :120].T, a[:, 10:], out[:, :120]),
        "broadcast": (a[:, :1], a[:1], out),
        "shifted onto itself": (a[:-1], a[:-1], a[1:]),
        "empty": (a[:0], a[:0], out[:0]),
    }.items():
        program.check(f"map, {name}", "add", *arguments)
        program.check(f"sum, {name}", "sum", arguments[0])
    program.check("map of other shapes", "add", a, a[:7], out, error="broadcast")
    floats = np.arange(1, 103, dtype=np.float32)
    for start in 1, 2:
        z = floats[start : start + 100].view(np.complex64)
        program.check(f"complex numbers from float {start}", "rotate_all", floats, z)
    # These copies are too large to be staged, or fill the staging memory.
    for size in 100_000, 300_000:
        row = np.broadcast_to(a[0, :1], (1, 1))
        program.check(f"map of {size}", "add", row, row, np.zeros((1, size)))
    for size in 0, 1, 33, 100_003:
        maps = random.integers(-(2**63), 2**63, size) | 1 << 32
        program.check(f"ordered reduction of {size}", "in_order", maps, 7 << 32 | 5)
    program.check("recursion", "recurse", *np.arange(20, dtype=np.int32).reshape(2, 10))


def check_failures(program: Program) -> None:
    a, out = np.arange(100_000, dtype=np.int32), np.zeros(100_000, np.int32)
    b = np.full_like(a, 7)
    b[[70_000, 90_000]] = 0
    program.check("division by zero", "divide", a, b, out)
    program.check("the next call", "divide", a, b + 1, out)
    x = np.arange(1000, dtype=np.int32)
    program.check("an assertion before a barrier", "assert_in_groups", 437 - x, 100)
    program.check("an assertion that holds", "assert_in_groups", x, 100)
    program.check("too many items", "reverse", x, 2048, error="2048.*1024")
    too_long = np.zeros(100_000, np.int32)
    program.check(
        "too much group memory", "reverse", too_long, 64, error="400000 bytes"
    )


def check_groups(program: Program) -> None:
    for size in 1, 5, 32, 33, 100, 1024:
        x = random.integers(-99, 100, 3 * size).astype(np.float64)
        out = np.zeros((4, x.size))
        program.check(f"collectives of {size}", "collectives", x, out, size)
    x = random.integers(-999, 1000, 63 * 333).astype(np.int32)
    state = np.zeros(4, np.int64), np.ones(4), np.zeros(2, np.int32)
    program.check("atomics", "atomics", x, *state, 63)
    # Every chip has 64 KiB, though a kernel gets 48 unless it asks.
    for size in 0, 1000, 15_000:
        x = np.arange(size, dtype=np.int32)
        program.check(f"{x.nbytes} bytes of group memory", "reverse", x, 96)
    for shape in (1, 1, 2**33 + 5), (3, 20_000_003, 2), (70_000_001, 3, 1):
        total = sum(range(0, math.prod(shape), 1_000_003))
        program.check(f"a range of {shape}", "huge", *shape, results=[total])


VENDOR = """
extern "C" __device__ float blend(const float *own, signed char weight) {
  return own[0] * weight + own[1];
}
"""
CALLER = """
func.func private @blend(memref<2xf32>, i8) -> f32 attributes {kin.link = ["FILE"]}

func.func private @mix(%x: f32, %weight: i8) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %own = memref.alloca() : memref<2xf32>
  %square = arith.mulf %x, %x : f32
  memref.store %x, %own[%c0] : memref<2xf32>
  memref.store %square, %own[%c1] : memref<2xf32>
  %y = func.call @blend(%own, %weight) : (memref<2xf32>, i8) -> f32
  return %y : f32
}

func.func @main(%x: memref<?xf32>, %weight: i8) -> memref<?xf32> {
  kin.map @mix ins(%x, %weight : memref<?xf32>, i8) outs(%x : memref<?xf32>) on cuda
  return %x : memref<?xf32>
}
"""


def check_links(pack: Pack) -> None:
    source = pack.scratch / "vendor.cu"
    source.write_text(VENDOR)
    x = np.arange(1000, dtype=np.float32)
    for kind, flags in {"ptx": [], "ltoir": ["-dlto"], "fatbin": []}.items():
        file = source.with_suffix(f".{kind}")
        command = [pack.find_nvcc(), "-arch=sm_75", "-dc", *flags, f"-{kind}"]
        subprocess.run([*command, source, "-o", file], check=True)
        program = pack.compile(f"linked_{kind}", CALLER.replace("FILE", str(file)))
        program.check(kind, "main", x, -3, results=[x * -3 + x * x])


def pack(pack: Pack) -> None:
    program = pack.compile("features", (HERE / "features.mlir").read_text())
    check_arrays(program)
    check_failures(program)
    check_groups(program)
    check_links(pack)


PARTS = [pack]
