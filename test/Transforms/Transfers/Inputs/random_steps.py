"""Runs random mixes of host code and device steps, and compares with NumPy.

Each program works on views of 4 elements, with any strides, of one buffer and
of local arrays. It gets some views as arguments, so that the compiler cannot
see that they overlap.
"""

import argparse
import ast
import random
import subprocess

import numpy as np

SIZE = 16
VIEW = "memref<4xi64, strided<[?], offset: ?>>"
BUFFER = f"memref<{SIZE}xi64>"

PRELUDE = f"""
!view = {VIEW}
!buffer = {BUFFER}
func.func private @mix(%a: i64, %b: i64) -> i64 {{
  %c3 = arith.constant 3 : i64
  %scaled = arith.muli %a, %c3 : i64
  %sum = arith.addi %scaled, %b : i64
  return %sum : i64
}}
// It goes in order, so it shows whether its arguments share their memory.
func.func private @spread(%in: !view, %out: !view, %count: index) -> i64 {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i64
  scf.for %i = %c0 to %count step %c1 {{
    %x = memref.load %in[%i] : !view
    %y = func.call @mix(%x, %one) : (i64, i64) -> i64
    memref.store %y, %out[%i] : !view
  }}
  %first = memref.load %in[%c0] : !view
  return %first : i64
}}
kin.kernel @kernel(%item: !kin.item<1>, %in: !view, %out: !view, %count: index) {{
  %unused = func.call @spread(%in, %out, %count) : (!view, !view, index) -> i64
  kin.return
}}
"""


def spread(source, target, count):
    for i in range(count):
        target[i : i + 1] = source[i : i + 1] * 3 + 1
    return source[:1].copy()


class Program:
    """Writes MLIR, and for each statement a function that does the same."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []
        self.count = 0

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def view_of(self, buffer, shift="%c0"):
        """`shift` is an index from 0 to 2 that is added to the offset."""
        stride = self.random.choice([1, 1, 1, 2, 3, -1, -2])
        first = self.random.randrange(SIZE - 2 - 3 * abs(stride)) + max(0, -3 * stride)
        name = self.name()
        self.lines += [
            f"{name}_first = arith.constant {first} : index",
            f"{name}_offset = arith.addi {name}_first, {shift} : index",
            f"{name}_stride = arith.constant {stride} : index",
            f"{name} = memref.subview {buffer}[{name}_offset] [4] [{name}_stride]"
            " : !buffer to !view",
        ]

        def run(env):
            env[name] = env[buffer][first + env[shift] :: stride][:4]

        return name, run

    def add_to_total(self, value):
        old, new = self.name(), self.name()
        self.lines += [
            f"{old} = memref.load %total[] : memref<i64>",
            f"{new} = func.call @mix({old}, {value}) : (i64, i64) -> i64",
            f"memref.store {new}, %total[] : memref<i64>",
        ]

    def step(self, views):
        a, b, c = (self.random.choice(views) for _ in range(3))
        on = self.random.choice(["on spirv"] * 5 + [""])
        count, result = self.random.randrange(5), self.name()
        kind = self.random.choice(["map"] * 2 + ["launch"] * 2 + ["call", "reduce"])
        if kind == "map":
            self.lines.append(
                f"kin.map @mix ins({a}, {b} : !view, !view) outs({c} : !view) {on}"
            )
            return lambda env: np.copyto(env[c], env[a] * 3 + env[b])
        if kind == "launch":
            self.lines.append(
                f"kin.launch @kernel range(%c1)"
                f" args({a}, {b}, %c{count} : !view, !view, index) {on}"
            )
            return lambda env: spread(env[a], env[b], count)
        if kind == "call":
            self.lines.append(
                f"{result} = kin.dispatch @spread({a}, {b}, %c{count}) {on}"
                " : (!view, !view, index) -> i64"
            )
            self.add_to_total(result)
            return lambda env: record(env, spread(env[a], env[b], count))
        operands = f"ins({a} : !view) init(%zero : i64)"
        self.lines.append(f'{result} = kin.reduce "arith.addi" {operands} {on}')
        self.add_to_total(result)
        return lambda env: record(env, env[a].sum())

    def host_access(self, views):
        view, index = self.random.choice(views), self.random.randrange(4)
        if self.random.random() < 0.5:
            self.lines.append(f"memref.store %zero, {view}[%c{index}] : !view")
            return lambda env: env[view].__setitem__(index, 0)
        value = self.name()
        self.lines.append(f"{value} = memref.load {view}[%c{index}] : !view")
        self.add_to_total(value)
        return lambda env: record(env, env[view][index])

    def loop(self, views, buffers, depth):
        """Swaps two views on each trip."""
        trips = self.random.choice([0, 1, 2, 3, 3])
        a, b = self.random.choice(views), self.random.choice(views)
        i, p, q, last, other = (self.name() for _ in range(5))
        self.lines.append(
            f"{last}, {other} = scf.for {i} = %c0 to %c{trips} step %c1"
            f" iter_args({p} = {a}, {q} = {b}) -> (!view, !view) {{"
        )
        body = self.block([*views, p, q, p, q], buffers, depth + 1, i)
        self.lines.append(f"scf.yield {q}, {p} : !view, !view }}")
        views.append(last)

        def run(env):
            env[p], env[q] = env[a], env[b]
            for env[i] in range(trips):
                body(env)
                env[p], env[q] = env[q], env[p]
            env[last] = env[p]

        return run

    def branch(self, views, buffers, depth, shift):
        flag = self.random.choice(["%yes", "%no"])
        self.lines.append(f"scf.if {flag} {{")
        body = self.block(views, buffers, depth + 1, shift)
        self.lines.append("}")
        return lambda env: flag == "%yes" and body(env)

    def local_array(self, buffers):
        name = self.name()
        self.lines += [
            f"{name} = memref.alloc() : !buffer",
            f"linalg.fill ins(%zero : i64) outs({name} : !buffer)",
        ]
        buffers += [name, name]
        return lambda env: env.__setitem__(name, np.zeros(SIZE, np.int64))

    def block(self, views, buffers, depth=0, shift="%c0"):
        views, buffers, steps = list(views), list(buffers), []
        outer = set(buffers)
        for _ in range(self.random.randint(1, 3) if depth else 10):
            choice = self.random.random()
            if choice < 0.2:
                name, run = self.view_of(self.random.choice(buffers), shift)
                views += [name, name]
            elif choice < 0.27:
                run = self.local_array(buffers)
            elif choice < 0.37:
                run = self.host_access(views)
            elif choice < 0.5 and depth < 2:
                run = self.loop(views, buffers, depth)
            elif choice < 0.57 and depth < 2:
                run = self.branch(views, buffers, depth, shift)
            else:
                run = self.step(views)
            steps.append(run)
        for name in sorted(set(buffers) - outer):
            self.lines.append(f"memref.dealloc {name} : !buffer")
        return lambda env: [run(env) for run in steps]


def record(env, value):
    env["%total"] = env["%total"] * 3 + value


CONSTANTS = [f"%c{i} = arith.constant {i} : index" for i in range(5)]


def make_case(seed):
    """The functions for one seed, and what its entry returns."""
    program = Program(seed)
    program.lines += [
        f"func.func private @case{seed}(%yes: i1, %no: i1) -> (!buffer, i64) {{",
        *CONSTANTS,
        f"%start = arith.constant dense<{list(range(SIZE))}> : vector<{SIZE}xi64>",
        "%buffer = memref.alloc() : !buffer",
        f"vector.store %start, %buffer[%c0] : !buffer, vector<{SIZE}xi64>",
    ]
    views, makers = zip(*(program.view_of("%buffer") for _ in range(3)), strict=True)
    names = ["%yes", "%no", "%buffer", *views]
    types = ["i1", "i1", "!buffer", *["!view"] * 3]
    parameters = ", ".join(map(": ".join, zip(names, types, strict=True)))
    program.lines += [
        f"%total = func.call @body{seed}({', '.join(names)})"
        f" : ({', '.join(types)}) -> i64",
        "return %buffer, %total : !buffer, i64 }",
        f"func.func private @body{seed}({parameters}) -> i64 {{",
        *CONSTANTS,
        "%zero = arith.constant 0 : i64",
        "%total = memref.alloca() : memref<i64>",
        "memref.store %zero, %total[] : memref<i64>",
    ]
    body = program.block(views, ["%buffer"])
    program.lines += ["%r = memref.load %total[] : memref<i64>", "return %r : i64 }"]

    env = {"%buffer": np.arange(SIZE), "%c0": 0, "%total": np.zeros(1, np.int64)}
    for run in [*makers, body]:
        run(env)
    return "\n".join(program.lines), [env["%buffer"].tolist(), int(env["%total"][0])]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, required=True)
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--print", action="store_true", help="print the module")
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.count)
    sources, expected = zip(*map(make_case, seeds), strict=True)

    types = ", ".join(["!buffer, i64"] * len(seeds))
    module = "\n".join(
        [
            PRELUDE,
            *sources,
            f"func.func @main(%yes: i1, %no: i1) -> ({types}) {{",
            *(
                f"%r{seed}:2 = call @case{seed}(%yes, %no) : (i1, i1) -> (!buffer, i64)"
                for seed in seeds
            ),
            f"return {', '.join(f'%r{s}#0, %r{s}#1' for s in seeds)} : {types} }}",
        ]
    )
    if arguments.print:
        print(module)
        return
    command = ["kin-run", "-", "--input=true", "--input=false"]
    lines = subprocess.check_output(command, input=module, text=True).splitlines()
    for number, (seed, wanted) in enumerate(zip(seeds, expected, strict=True)):
        got = [ast.literal_eval(line) for line in lines[2 * number : 2 * number + 2]]
        assert got == wanted, f"seed {seed}: {got}, not {wanted}"


main()
