"""Runs many small random functions in one program, and compares with NumPy.

A case reads numbers that the compiler cannot see from `%in`, and appends its
results to `%out`.
"""

import argparse
import ast
import math
import random
import subprocess
import sys

import numpy as np

INPUT = np.random.default_rng(0).integers(-9, 10, 256)
IN = f"memref<{INPUT.size}xi32>"
OUT = "memref<?xi32>"


def shaped(kind, shape, element):
    return f"{kind}<{''.join(f'{size}x' for size in shape)}{element}>"


def listed(items):
    return f"[{', '.join(map(str, items))}]"


def wrap(data, element):
    """`data` as the type `element` holds it, if that is an integer."""
    if not element[1:].isdigit() or element[0] != "i":
        return data
    half = 1 << (int(element[1:]) - 1)
    return (data + half) % (2 * half) - half


class Case:
    """Writes the body of a function, and notes what it should give."""

    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.lines = []
        self.expected = []

    def emit(self, text, results=1):
        name = f"%v{len(self.lines)}"
        prefix = {0: "", 1: f"{name} = "}.get(results, f"{name}:{results} = ")
        self.lines.append(prefix + text)
        return name

    def chance(self, probability=0.5):
        return self.random.random() < probability

    def constant(self, value):
        return self.emit(f"arith.constant {wrap(value, 'i64')} : index")

    def opaque(self, value):
        """An index that is known only at run time."""
        position = self.random.randrange(INPUT.size)
        loaded = self.emit(f"memref.load %in[{self.constant(position)}] : {IN}")
        index = self.emit(f"arith.index_cast {loaded} : i32 to index")
        rest = self.constant(value - int(INPUT[position]))
        return self.emit(f"arith.addi {index}, {rest} : index")

    def index(self, value):
        return self.opaque(value) if self.chance() else self.constant(value)

    def indices(self, values):
        return listed(self.index(value) for value in values)

    def convert(self, name, source, target, shape=None):
        """Converts numbers, or vectors of `shape`, to or from i32, as signed."""
        if source == target:
            return name
        if "index" in (source, target):
            op = "index_cast"
        elif source[0] == "f" or target[0] == "f":
            op = "fptosi" if source[0] == "f" else "sitofp"
        else:
            op = "extsi" if int(source[1:]) < int(target[1:]) else "trunci"
        if shape is not None:
            source, target = (shaped("vector", shape, t) for t in (source, target))
        return self.emit(f"arith.{op} {name} : {source} to {target}")

    def report(self, name, element, value):
        number = self.convert(name, element, "i32")
        position = self.constant(len(self.expected))
        self.emit(f"memref.store {number}, %out[{position}] : {OUT}", 0)
        self.expected.append(wrap(int(value), "i32"))

    def loops(self, shape, first, body, parallel=False):
        """Calls `body` with each position, and its number counted from `first`."""
        zero, one, number = self.constant(0), self.constant(1), self.constant(0)
        position = []
        for size in shape:
            end, i = self.constant(size), f"%i{len(self.lines)}"
            head = f"scf.for {i} = {zero} to {end} step {one}"
            if parallel and not position:
                head = f"scf.parallel ({i}) = ({zero}) to ({end}) step ({one})"
            self.emit(head + " {", 0)
            number = self.emit(f"arith.muli {number}, {end} : index")
            number = self.emit(f"arith.addi {number}, {i} : index")
            position.append(i)
        start = self.constant(first)
        body(listed(position), self.emit(f"arith.addi {number}, {start} : index"))
        self.emit("}" * len(shape), 0)

    def fill(self, array, type_, shape, element):
        """Fills an array one element at a time, and returns its contents."""

        def copy(position, number):
            loaded = self.emit(f"memref.load %in[{number}] : {IN}")
            value = self.convert(loaded, "i32", element)
            self.emit(f"memref.store {value}, {array}{position} : {type_}", 0)

        first = self.random.randint(0, INPUT.size - math.prod(shape))
        self.loops(shape, first, copy)
        return (
            wrap(INPUT[first : first + math.prod(shape)], element).reshape(shape).copy()
        )

    def report_array(self, array, type_, element, data, parallel=False):
        def copy(position, number):
            loaded = self.emit(f"memref.load {array}{position} : {type_}")
            value = self.convert(loaded, element, "i32")
            self.emit(f"memref.store {value}, %out[{number}] : {OUT}", 0)

        self.loops(data.shape, len(self.expected), copy, parallel)
        self.expected += wrap(data, "i32").ravel().tolist()

    def function(self):
        head = f"func.func private @case{self.seed}(%in: {IN}, %out: {OUT}) {{"
        return "\n  ".join([head, *self.lines, "return"]) + "\n}\n"


def write_program(cases, hardware):
    calls, total = [], 0
    for case in cases:
        out, size = f"%out{case.seed}", len(case.expected)
        types = f"({IN}, {OUT}) -> ()"
        call = f"kin.dispatch @case{case.seed}(%in, {out}) on {hardware}"
        part = f"memref<?xi32, strided<[1], offset: {total}>>"
        calls += [
            f"%size{case.seed} = arith.constant {size} : index",
            f"{out} = memref.alloc(%size{case.seed}) : {OUT}",
            f"{call} : {types}",
            f"%part{case.seed} = memref.subview %all[{total}] [%size{case.seed}] [1]"
            f" : !all to {part}",
            f"memref.copy {out}, %part{case.seed} : {OUT} to {part}",
            f"memref.dealloc {out} : {OUT}",
        ]
        total += size
    return "\n".join(
        [
            f"!all = memref<{total}xi32>",
            *(case.function() for case in cases),
            f"func.func @main(%in: {IN}) -> !all {{",
            "%all = memref.alloc() : !all",
            *calls,
            "return %all : !all\n}",
        ]
    )


def find_faults(cases, hardware):
    """Yields each case that goes wrong, with what it gave."""
    done = subprocess.run(
        ["kin-run", f"--input={listed(INPUT)}"],
        input=write_program(cases, hardware),
        capture_output=True,
        text=True,
    )
    if done.returncode == 0:
        results = iter(ast.literal_eval(done.stdout))
        for case in cases:
            found = [next(results) for _ in case.expected]
            if found != case.expected:
                yield case, f"gives    {found}\nexpected {case.expected}"
    elif len(cases) == 1:
        yield cases[0], f"status {done.returncode}: {done.stderr[:1000]}"
    else:
        yield from find_faults(cases[: len(cases) // 2], hardware)
        yield from find_faults(cases[len(cases) // 2 :], hardware)


def main(kinds):
    """`kinds` maps names to functions that write a case for a seed."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--kind", choices=kinds, action="append")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--on", default="cpu")
    options = parser.parse_args()
    chosen = [kinds[name] for name in options.kind or kinds]
    seeds = range(options.first, options.first + options.count)
    cases = [chosen[seed % len(chosen)](seed) for seed in seeds]
    faults = list(find_faults(cases, options.on))
    for case, fault in faults:
        print(f"{case.function()}case {case.seed} {fault}\n")
    sys.exit(bool(faults))
