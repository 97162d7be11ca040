"""Every math op, within the bounds that CUDA documents of the CPU's answer.

Each program is built twice. Linking LTO-IR sends the second through libNVVM.
"""

import subprocess
from typing import Any

import numpy as np
from library import Array
from suite import Pack

# The ULPs that each op may be off by: CUDA's bound, and one for the CPU's.
EXACT = "absf ceil floor round roundeven sqrt trunc"
UNARY = dict.fromkeys(EXACT.split(), 0) | {
    **dict.fromkeys(("cbrt", "expm1", "log", "log1p", "log2"), 2),
    **dict.fromkeys(("acos", "asin", "atan", "cos", "cosh", "erf", "exp"), 3),
    **dict.fromkeys(("exp2", "log10", "rsqrt", "sin", "tanh"), 3),
    **dict.fromkeys(("asinh", "atanh", "sinh"), 4),
    "acosh": 5,
    "tan": 5,
    "erfc": 7,
}
ROUNDED = ("add", "sub", "mul", "div", "rem", "maximum", "minimum")
BINARY = {f"arith.{op}f": 0 for op in ROUNDED}
BINARY |= {"math.copysign": 0, "math.atan2": 4, "math.powf": 5}
INTEGER_UNARY = ("absi", "ctlz", "cttz", "ctpop")
INTEGER_BINARY = "divsi divui remsi remui ceildivsi ceildivui floordivsi maxui minsi"


def float_rows(t: str) -> list[tuple[str, int]]:
    """Each row defines `%r` from `%x` and `%y`."""
    rows = [(f"%r = math.{op} %x : {t}", ulps) for op, ulps in UNARY.items()]
    rows += [(f"%r = {op} %x, %y : {t}", ulps) for op, ulps in BINARY.items()]
    rows += [
        (f"%c = math.{op} %x : {t}\n%r = arith.uitofp %c : i1 to {t}", 0)
        for op in ("isnan", "isinf", "isfinite", "isnormal")
    ]
    return [
        *rows,
        (f"%p = arith.mulf %x, %y : {t}\n%r = arith.addf %p, %x : {t}", 0),
        (f"%r = math.fma %x, %y, %x : {t}", int(t == "f16")),
        (f"%r = math.fpowi %x, %n : {t}, i32", 5),
        (f"%s, %r = math.sincos %x : {t}", 3),
        (f"%m = math.absf %y : {t}\n%r = math.clampf %x to [%y, %m] : {t}", 0),
    ]


def integer_rows(t: str) -> list[tuple[str, int]]:
    rows = [f"%r = math.{op} %x : {t}" for op in INTEGER_UNARY]
    rows += [f"%r = arith.{op} %x, %y : {t}" for op in INTEGER_BINARY.split()]
    return [(row, 0) for row in [*rows, f"%r = math.ipowi %y, %x : {t}"]]


def write_kernel(t: str, rows: list[tuple[str, int]], before: str) -> str:
    arrays = f"memref<?x{t}>, memref<?x{t}>, memref<?x?x{t}>"
    parameters = f"%xs: memref<?x{t}>, %ys: memref<?x{t}>, %out: memref<?x?x{t}>"
    body = "".join(
        f"""scf.execute_region {{
{row}
%k = arith.constant {number} : index
memref.store %r, %out[%k, %i] : memref<?x?x{t}>
scf.yield
}}
"""
        for number, (row, _) in enumerate(rows)
    )
    return f"""
kin.kernel @each_{t}(%item: !kin.item<1>, {parameters}) {{
{before}
%i = kin.id global %item[0] : !kin.item<1>
%x = memref.load %xs[%i] : memref<?x{t}>
%y = memref.load %ys[%i] : memref<?x{t}>
%i32 = arith.index_cast %i : index to i32
%c23 = arith.constant 23 : i32
%c11 = arith.constant 11 : i32
%wrapped = arith.remui %i32, %c23 : i32
%n = arith.subi %wrapped, %c11 : i32
{body}kin.return
}}

func.func @on_{t}({parameters}) {{
%c0 = arith.constant 0 : index
%size = memref.dim %xs, %c0 : memref<?x{t}>
kin.launch @each_{t} range(%size) args(%xs, %ys, %out : {arrays})
return
}}
"""


def make_operands(dtype: np.dtype[np.generic]) -> list[Array]:
    """Every pair of special values, and then random ones."""
    random = np.random.default_rng(0)
    special: list[Any]
    if dtype.kind == "f":
        info = np.finfo(dtype.name)
        special = [0, 0.5, 1, 2.5, info.smallest_subnormal * 5, info.tiny, info.max]
        special += [np.inf, *(-x for x in special), -np.inf, np.nan]
        others = random.normal(size=(2, 1000)) * 4.0 ** random.integers(
            -4, 5, (2, 1000)
        )
    else:
        special = [1, 2, 7, np.iinfo(dtype.name).max, -1, -2, -7]
        others = random.integers(1, 100, (2, 1000)) * random.choice([-1, 1], (2, 1000))
    pairs = np.meshgrid(np.array(special, dtype), np.array(special, dtype))
    return [
        np.concatenate([x.ravel(), rest.astype(dtype)])
        for x, rest in zip(pairs, others, strict=True)
    ]


LINKED = """
func.func private @nothing() attributes {{kin.link = ["{}"]}}
kin.function @touch
kin.overload @touch on cuda () = @nothing
kin.overload @touch on generic () {{
  kin.return
}}
"""


def pack(pack: Pack) -> None:
    source, ltoir = pack.scratch / "nothing.cu", pack.scratch / "nothing.ltoir"
    source.write_text('extern "C" __device__ void nothing() {}\n')
    flags = ["-arch=sm_75", "-dc", "-dlto", "-ltoir"]
    subprocess.run([pack.find_nvcc(), *flags, source, "-o", ltoir], check=True)

    rows = {t: float_rows(t) for t in ("f16", "f32", "f64")}
    rows |= {t: integer_rows(t) for t in ("i8", "i32", "i64")}
    for name, start, before in [
        ("arithmetic", "", ""),
        ("arithmetic_lto", LINKED.format(ltoir), "kin.dispatch @touch() : () -> ()"),
    ]:
        kernels = "".join(write_kernel(t, own, before) for t, own in rows.items())
        program = pack.compile(name, start + kernels)
        for t, own in rows.items():
            dtype = np.dtype(f"{t[0]}{int(t[1:]) // 8}")
            x, y = make_operands(dtype)
            out = np.zeros((len(own), x.size), dtype)
            program.check(t, f"on_{t}", x, y, out, ulps=np.array([[u] for _, u in own]))


PARTS = [pack]
