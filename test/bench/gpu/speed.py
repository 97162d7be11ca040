"""Kin's kernels and maps beside the same algorithms in speed.cu.

Each entry repeats its work on arrays that are already on the device, and then
waits. The two must agree before they are timed.
"""

import ctypes
import re
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from library import Array
from suite import Bench, Pack

REPEATS = 20


@dataclass
class Workload:
    title: str
    # From the repository's root. It has the kernel or the mapped function.
    source: str
    # Its arrays are put on the device. The last is the result.
    parameters: str
    # `{a, b}` stands for those operands and their types.
    work: str
    # The error allowed, as a fraction of the largest result.
    tolerance: float = 0


def launch(kernel: str, setup: str, shape: str, operands: str) -> str:
    return f"{setup}\nkin.launch @{kernel} {shape} args({{{operands}}})"


def dim(name: str, array: str, index: int = 0) -> str:
    return f"%{name} = memref.dim %{array}, %c{index} : <{array}>\n"


WORKLOADS = {
    "axpy": Workload(
        "`a*x + y`, 2^26 f32",
        "test/bench/axpy.mlir",
        "a: f32, x: ?xf32, y: ?xf32, out: ?xf32",
        "kin.map @axpy ins({a, x, y}) outs({out})",
        1e-6,
    ),
    "wave": Workload(
        "`sin(x)*exp(-y) + log1p(x*y)`, 2^24 f64",
        "test/bench/transcendental.mlir",
        "x: ?xf64, y: ?xf64, out: ?xf64",
        "kin.map @wave ins({x, y}) outs({out})",
        1e-14,
    ),
    "price": Workload(
        "Black-Scholes, 2^24 f64",
        "docs/examples/black_scholes.mlir",
        "s: ?xf64, k: ?xf64, t: ?xf64, r: f64, v: f64, call: ?xf64, put: ?xf64",
        "kin.map @price ins({s, k, t, r, v}) outs({call, put})",
        1e-13,
    ),
    "escape": Workload(
        "Mandelbrot, 4096² f64",
        "test/bench/mandelbrot.mlir",
        "re: ?xf64, im: ?xf64, limit: i32, out: ?xi32",
        "kin.map @escape ins({re, im, limit}) outs({out})",
    ),
    "broadcast": Workload(
        "a column plus a row, 4096² f64",
        "",
        "column: ?x?xf64, row: ?xf64, out: ?x?xf64",
        'kin.map "arith.addf" ins({column, row}) outs({out})',
    ),
    "transposed": Workload(
        "a matrix plus a transposed one, 4096² f64",
        "",
        "a: ?x?xf64, b: ?x?xf64, out: ?x?xf64",
        """%t = memref.transpose %b (i, j) -> (j, i) : <b> to !turned
        kin.map "arith.addf" ins(%a, %t : <a>, !turned) outs({out})""",
    ),
    "sum": Workload(
        "sum, 2^26 f64",
        "",
        "x: ?xf64, out: ?xf64",
        """%zero = arith.constant 0.0 : f64
        %s = kin.reduce "arith.addf" ins({x}) init(%zero : f64)
        kin.map "arith.addf" ins(%s, %zero : f64, f64) outs({out})""",
        1e-12,
    ),
    "multiply": Workload(
        "1024² f32 matmul, 16x16 tiles",
        "docs/examples/matmul.mlir",
        "a: ?x?xf32, b: ?x?xf32, c: ?x?xf32",
        launch(
            "multiply",
            dim("m", "c") + dim("n", "c", 1) + "%tile = arith.constant 16 : index",
            "range(%m, %n) local(%tile, %tile)",
            "a, b, c",
        ),
    ),
    "sum_groups": Workload(
        "tree reduction of 2^24 f32, groups of 256",
        "docs/examples/tree_reduction.mlir",
        "x: ?xf32, sums: ?xf32",
        launch(
            "sum_groups",
            dim("n", "x") + "%size = arith.constant 256 : index",
            "range(%n) local(%size)",
            "x, sums",
        ),
    ),
    "count": Workload(
        "histogram of 2^26 i32, 256 bins",
        "docs/examples/histogram.mlir",
        "x: ?xi32, share: index, bins: ?xi32",
        launch(
            "count",
            dim("n", "x")
            + """%size = arith.constant 128 : index
            %groups = arith.ceildivui %n, %share : index
            %items = arith.muli %groups, %size : index""",
            "range(%items) local(%size)",
            "x, share, bins",
        ),
    ),
    "diffuse": Workload(
        "stencil, 8192² f32",
        "docs/examples/stencil.mlir",
        "old: ?x?xf32, new: ?x?xf32",
        launch(
            "diffuse", dim("m", "old") + dim("n", "old", 1), "range(%m, %n)", "old, new"
        ),
        1e-6,
    ),
}


def write_entry(workload: Workload) -> str:
    types = dict(pair.split(": ") for pair in workload.parameters.split(", "))
    for name, text in types.items():
        if "?" in text:
            types[name] = f"memref<{text}, #kin.device<cuda>>"

    def spell(match: re.Match[str]) -> str:
        names = match[1].split(", ")
        values = ", ".join(f"%{name}" for name in names)
        return f"{values} : {', '.join(types[name] for name in names)}"

    work = re.sub(r"<(\w+)>", lambda match: types[match[1]], workload.work)
    work = re.sub(r"\{(.*?)\}", spell, work)
    parameters = ", ".join(f"%{name}: {text}" for name, text in types.items())
    return f"""
!turned = memref<?x?xf64, strided<[1, ?]>, #kin.device<cuda>>
func.func @repeat(%repeats: index, {parameters}) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %round = %c0 to %repeats step %c1 {{
    {work}
  }}
  return
}}
"""


def pack(pack: Pack) -> None:
    for name, workload in WORKLOADS.items():
        source = (pack.root / workload.source).read_text() if workload.source else ""
        # Their own entries would launch the kernels in other ways.
        source = re.split(r"^func.func @", source, flags=re.M)[0]
        pack.compile(f"speed_{name}", source + write_entry(workload))


PARTS = [pack]


def make_arguments(name: str) -> list[Any]:
    random = np.random.default_rng(0)

    def real(*shape: int, low: float = 0, high: float = 1) -> Array:
        return random.uniform(low, high, shape)

    def single(*shape: int) -> Array:
        return random.random(shape, np.float32)

    def zeros(dtype: str, *shape: int) -> Array:
        return np.zeros(shape, dtype)

    n, side = 2**24, 4096
    match name:
        case "axpy":
            return [np.float32(2.5), single(4 * n), single(4 * n), zeros("f4", 4 * n)]
        case "wave":
            return [real(n), real(n), zeros("f8", n)]
        case "price":
            terms = [real(n, low=1, high=high) for high in (30, 100, 10)]
            rates = [np.float64(0.02), np.float64(0.3)]
            return [*terms, *rates, zeros("f8", n), zeros("f8", n)]
        case "escape":
            axes = np.linspace(-2, 0.6, side), np.linspace(0, 2.4, side)
            return [
                *(x.ravel() for x in np.meshgrid(*axes)),
                np.int32(256),
                zeros("i4", n),
            ]
        case "broadcast":
            return [real(side, 1), real(side), zeros("f8", side, side)]
        case "transposed":
            return [real(side, side), real(side, side), zeros("f8", side, side)]
        case "sum":
            return [real(4 * n), zeros("f8", 1)]
        case "multiply":
            return [single(1024, 1024), single(1024, 1024), zeros("f4", 1024, 1024)]
        case "sum_groups":
            return [single(n), zeros("f4", n // 256)]
        case "count":
            x = random.integers(0, 256, 4 * n, np.int32)
            return [x, np.int64(8192), zeros("i4", 256)]
    return [single(8192, 8192), zeros("f4", 8192, 8192)]


def flatten(arguments: list[Any]) -> list[Any]:
    """A peer takes each array as its address and its sizes."""
    flat: list[Any] = []
    for x in arguments:
        if isinstance(x, np.generic):
            flat.append(np.ctypeslib.as_ctypes_type(x.dtype.name)(x.item()))
        else:
            flat += [ctypes.c_void_p(x.address), *map(ctypes.c_int64, x.like.shape)]
    return flat


def measure(bench: Bench) -> None:
    peers = bench.build_peers("speed")

    def call_peer(name: str, repeats: int, arguments: list[Any]) -> None:
        if status := peers[f"run_{name}"](repeats, *flatten(arguments)):
            raise RuntimeError(f"the peer {name} failed with CUDA error {status}")

    for name, workload in WORKLOADS.items():
        values = make_arguments(name)
        own = [bench.to_device(x) if isinstance(x, np.ndarray) else x for x in values]
        other = [*own[:-1], bench.to_device(values[-1])]
        library = bench.load(f"speed_{name}")
        library.call("repeat", 1, *own)
        call_peer(name, 1, other)
        actual, expected = bench.to_host(own[-1]), bench.to_host(other[-1])
        bound = workload.tolerance * abs(expected).max()
        if not expected.any() or not (abs(actual - expected) <= bound).all():
            raise RuntimeError(f"Kin and CUDA C++ disagree on {name}")

        kin = partial(library.call, "repeat", REPEATS, *own)
        peer = partial(call_peer, name, REPEATS, other)
        bench.report(workload.title, kin, peer, REPEATS)
        if name == "axpy":
            # It moves three arrays, and a copy two.
            copy = partial(call_peer, "copy", REPEATS, own[2:])
            bench.report(
                "`a*x + y` beside a copy's bandwidth", kin, copy, REPEATS, scale=1.5
            )
