"""Generates large modules, to measure how `--kin-resolve` scales.

As a program, prints one: resolve_scaling.py COUNT [SHAPE]
"""

import sys
from collections.abc import Callable

# How many functions share one family of overloads.
GROUP = 100


def _overloads(group: int) -> str:
    return f"""\
kin.function @scale{group}
kin.overload @scale{group} on generic (%x: !T) -> !T where T: float {{
  %k = kin.constant 2.5 : !T
  %r = kin.dispatch "arith.mulf"(%k, %x) : (!T, !T) -> !T
  kin.return %r : !T
}}
kin.overload @scale{group} on gpu (%x: f32) -> f32 {{
  %y = kin.dispatch next @scale{group}(%x) : (f32) -> f32
  %r = arith.negf %y : f32
  kin.return %r : f32
}}
"""


def _function(number: int) -> str:
    place = number % GROUP
    scalar = "f32" if number // GROUP % 2 == 0 else "f64"
    signature = f"({scalar}) -> {scalar}"
    visibility = "" if place == GROUP - 1 else "private "
    placement = " on dpu" if place % 10 == 0 else ""
    first = f"call @f{number - 1}(%x) : {signature}"
    if place == 0:
        first = f"math.cos %x : {scalar}"
    return f"""\
func.func {visibility}@f{number}(%x: {scalar}) -> {scalar} {{
  %a = {first}
  %b = kin.dispatch @scale{number // GROUP}(%a){placement} : {signature}
  %c = math.sin %b : {scalar}
  %d = arith.addf %c, %x : {scalar}
  return %d : {scalar}
}}
"""


def generate(count: int) -> str:
    """Returns a module of `count` functions that call, dispatch and compute."""
    parts = [
        "!T = !kin.var<T>\n",
        "func.func private @fast_sin(f32) -> f32\n",
        'kin.overload "math.sin" on cpu (%x: f32) -> f32 = @fast_sin\n',
    ]
    for number in range(count):
        if number % GROUP == 0:
            parts.append(_overloads(number // GROUP))
        parts.append(_function(number))
    return "".join(parts)


def generate_chain(count: int) -> str:
    """Returns a chain of generic calls, whose end has an overload on the DPU."""
    parts = ["!T = !kin.var<T>\nkin.function @f0\n"]
    parts.append("kin.overload @f0 on dpu (%x: !T) { kin.return }\n")
    parts += [
        f"kin.function @f{n}\nkin.overload @f{n} on generic (%x: !T) = @f{n - 1}\n"
        for n in range(1, count)
    ]
    return "".join(parts) + _main(f"kin.dispatch @f{count - 1}(%x) : (f32) -> ()")


def generate_hardware(count: int) -> str:
    """Returns a line of nodes, deepest first, whose overloads all say `next`."""
    parts = ["func.func private @f(f32)\n"]
    for n in reversed(range(count)):
        parent = f"n{n - 1}" if n else "dpu"
        parts.append(f"kin.target n{n} extends {parent}\n")
        parts.append(f"kin.overload @f on n{n} (%x: f32) {_NEXT}\n")
    return "".join(parts) + _main(f"kin.dispatch @f(%x) on n{count - 1} : (f32) -> ()")


def generate_overloads(count: int) -> str:
    """Returns one function with overloads for `count` types and `count` priorities."""
    parts = ["func.func private @f(f32)\nkin.function @g\n"]
    calls = ["call @f(%x) : (f32) -> ()"]
    for n in range(1, count + 1):
        parts.append(f"kin.overload @f on cpu (%x: f32) priority {n} {_NEXT}\n")
        array = f"memref<{n}x!kin.var<T>>"
        parts.append(f"kin.overload @g on cpu (%a: {array}) {{ kin.return }}\n")
        calls.append(f"%a{n} = memref.alloca() : memref<{n}xf32>")
        calls.append(f"kin.dispatch @g(%a{n}) : (memref<{n}xf32>) -> ()")
    return "".join(parts) + _main("\n  ".join(calls))


def _main(body: str) -> str:
    return f"func.func @main(%x: f32) {{\n  {body}\n  return\n}}\n"


_NEXT = "{\n  kin.dispatch next @f(%x) : (f32) -> ()\n  kin.return\n}"

SHAPES: dict[str, Callable[[int], str]] = {
    "functions": generate,
    "chain": generate_chain,
    "hardware": generate_hardware,
    "overloads": generate_overloads,
}

if __name__ == "__main__":
    shape = sys.argv[2] if len(sys.argv) > 2 else "functions"
    sys.stdout.write(SHAPES[shape](int(sys.argv[1])))
