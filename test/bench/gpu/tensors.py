"""Kernels that Kin generates from linalg: a matmul beside cuBLAS, and two models."""

import ctypes
import runpy
from functools import partial

import numpy as np
from library import Array
from suite import HERE, Bench, Pack

REPEATS = 10
# The last has partial tiles.
SIDES = [1024, 4096, 2001]
TOKENS = 4096
PRODUCT = """
!matrix = memref<?x?xf32>
!there = memref<?x?xf32, #kin.device<cuda>>

func.func private @multiply(%a: !matrix, %b: !matrix, %c: !matrix) {
  linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix)
  return
}

func.func @repeat(%repeats: index, %a: !there, %b: !there, %c: !there) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %round = %c0 to %repeats step %c1 {
    kin.dispatch @multiply(%a, %b, %c) on cuda : (!there, !there, !there) -> ()
  }
  return
}

func.func @once(%a: !matrix, %b: !matrix, %c: !matrix) {
  func.call @multiply(%a, %b, %c) : (!matrix, !matrix, !matrix) -> ()
  return
}
"""


def make_matrices(rows: int, depth: int, columns: int) -> list[Array]:
    """Small integers, whose sums are exact in any order."""
    random = np.random.default_rng(0)
    shapes = (rows, depth), (depth, columns), (rows, columns)
    return [random.integers(-2, 3, shape).astype(np.float32) for shape in shapes]


def pack_product(pack: Pack) -> None:
    program = pack.compile("product", PRODUCT)
    for sizes in (1, 1, 1), (64, 64, 64), (130, 77, 259), (3, 1000, 5), (5, 0, 5):
        a, b, c = make_matrices(*sizes)
        program.check(f"of {sizes}", "once", a, b, c, buffers=[a, b, c + a @ b])


def pack_models(pack: Pack) -> None:
    folder = pack.root / "python-bindings/tests/tensors"
    (pack.folder / "models.py").write_text((folder / "models.py").read_text())
    models = runpy.run_path(f"{folder}/models.py")
    for name in ("transformer", "cnn"):
        program = pack.compile(name, (folder / f"Inputs/{name}.mlir").read_text())
        arguments = models["make_arguments"](models[name])
        result = models[name](*(x.astype(float) for x in arguments)).astype(np.float32)
        program.check(name, "main", *arguments, results=[result], relative=1e-4)


PARTS = [pack_product, pack_models]


def measure(bench: Bench) -> None:
    peers, product = bench.build_peers("tensors", "-lcublas"), bench.load("product")
    for side in SIDES:
        a, b, c = map(bench.to_device, make_matrices(side, side, side))
        other = bench.to_device(c.like)
        addresses = [ctypes.c_void_p(x.address) for x in (a, b, other)]
        kin = partial(product.call, "repeat", REPEATS, a, b, c)
        peer = partial(peers.run_gemm, REPEATS, *addresses, side)
        kin()
        if peer() or (bench.to_host(c) != bench.to_host(other)).any():
            raise RuntimeError(f"Kin and cuBLAS disagree at {side}")
        title = f"a generated {side}² f32 matmul, beside cuBLAS without tensor cores"
        bench.report(title, kin, peer, REPEATS, target=0.7)

    models = runpy.run_path(f"{HERE}/models.py")
    arguments = models["make_arguments"](models["transformer"], TOKENS)
    bench.report(
        f"a transformer layer on {TOKENS} tokens, with its copies, beside NumPy",
        partial(bench.load("transformer").call, "main", *arguments),
        partial(models["transformer"], *arguments),
        target=1,
    )
