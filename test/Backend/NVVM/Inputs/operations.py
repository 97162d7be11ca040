"""Prints a gpu.module with a kernel for each math or arith op on each type.

With an argument, the module links that file, and leaves out bf16.
"""

import sys

UNARY = """absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2
expm1 floor log log10 log1p log2 round roundeven rsqrt sin sinh sqrt tan tanh trunc"""
FLOAT_BINARY = """math.atan2 math.copysign math.powf arith.remf arith.divf arith.addf
arith.subf arith.mulf arith.maximumf arith.minimumf arith.maxnumf arith.minnumf"""
INTEGER_BINARY = """math.ipowi arith.divsi arith.remui arith.ceildivsi arith.ceildivui
arith.floordivsi arith.maxsi arith.minui"""


def like(type, element):
    return f"{type[: type.rindex('x')]}x{element}>" if "<" in type else element


def float_ops(t):
    yield from (f"math.{op} %x : {t}" for op in UNARY.split())
    yield from (f"{op} %x, %y : {t}" for op in FLOAT_BINARY.split())
    yield f"arith.negf %x : {t}"
    yield f"math.fma %x, %y, %x : {t}"
    yield f"math.clampf %x to [%y, %x] : {t}"
    yield f"arith.addf %s#0, %s#1 : {t}", f"%s:2 = math.sincos %x : {t}"
    flag = like(t, "i1")
    for op in "isnan", "isinf", "isfinite", "isnormal":
        yield f"arith.select %c, %x, %y : {flag}, {t}", f"%c = math.{op} %x : {t}"
    for n in like(t, "i8"), like(t, "i32"), like(t, "i64"):
        yield f"math.fpowi %x, %n : {t}, {n}", f"%n = arith.fptosi %y : {t} to {n}"


def integer_ops(t):
    yield from (f"math.{op} %x : {t}" for op in ("absi", "ctlz", "cttz", "ctpop"))
    yield from (f"{op} %x, %y : {t}" for op in INTEGER_BINARY.split())


def kernel(name, t, ops):
    print(f"gpu.func @{name}(%a: memref<?x{t}>) kernel {{")
    for number, op in enumerate(ops):
        op, before = op if isinstance(op, tuple) else (op, "")
        print(f"""scf.execute_region {{
  %i = arith.constant {2 * number} : index
  %j = arith.constant {2 * number + 1} : index
  %x = memref.load %a[%i] : memref<?x{t}>
  %y = memref.load %a[%j] : memref<?x{t}>
  {before}
  %r = {op}
  memref.store %r, %a[%i] : memref<?x{t}>
  scf.yield
}}""")
    print("gpu.return\n}")


print("gpu.module @code attributes {kin.hardware = #kin.hardware<cuda>} {")
links = sys.argv[1:]
for file in links:
    print(f'func.func private @f() attributes {{kin.link = ["{file}"]}}')
for t in "f16", "f32", "f64", "vector<2xf32>", *([] if links else ["bf16"]):
    kernel("on_" + t.strip(">").replace("<", "_"), t, float_ops(t))
for t in "i8", "i32", "i64", "vector<2xi32>":
    kernel("on_" + t.strip(">").replace("<", "_"), t, integer_ops(t))
print("}")
