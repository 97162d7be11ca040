"""Writes random programs on tensors, with the arguments to call them on."""

import math
import random
from dataclasses import dataclass

import numpy as np

DTYPES = {"f32": np.float32, "f64": np.float64, "i32": np.int32}
SIZES = [1, 1, 2, 3, 4, 5, 7, 8, 16, 17, 24, 33, 64, 70, 130]
MAX_ELEMENTS = 150_000

# Each differs from the op that it replaces, so a lost overload changes the result.
OVERLOADS = """
kin.overload "arith.subf" on cpu (%a: !kin.var<T>, %b: !kin.var<T>) -> !kin.var<T> {
  %r = kin.dispatch next "arith.subf"(%b, %a)
      : (!kin.var<T>, !kin.var<T>) -> !kin.var<T>
  kin.return %r : !kin.var<T>
}
kin.overload "arith.subi" on cpu (%a: i32, %b: i32) -> i32 {
  %r = arith.subi %b, %a : i32
  kin.return %r : i32
}
"""


@dataclass(frozen=True)
class Size:
    value: int
    # What holds it, if the type does not.
    name: str | None = None

    def __str__(self):
        return self.name or str(self.value)


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[Size, ...]


def count(shape):
    return math.prod(size.value for size in shape)


def format_map(loops, indices):
    names = ", ".join(f"d{i}" for i in range(loops))
    results = ", ".join(i if isinstance(i, str) else f"d{i}" for i in indices)
    return f"affine_map<({names}) -> ({results})>"


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.element = self.random.choice(["f32", "f64", "f64", "i32"])
        self.is_float = self.element != "i32"
        self.dynamic = self.random.choice([0, 0, 0.4, 1])
        self.may_be_empty = self.random.random() < 0.15
        self.parameters, self.arguments, self.lines = [], [], []
        self.names = (f"%v{number}" for number in range(10**6))
        self.depth = 0
        self.pool = [self.source([self.size() for _ in range(self.pick(1, 3))])]
        for _ in range(self.pick(3, 14)):
            self.step()
        results = [self.pool[-1], *self.random.choices(self.pool, k=self.pick(0, 2))]
        types = ", ".join(self.type(result.shape) for result in results)
        self.text = "\n".join(
            [
                OVERLOADS if self.random.random() < 0.4 else "",
                f"func.func @main({', '.join(self.parameters)}) -> ({types}) {{",
                *self.lines,
                f"return {', '.join(r.name for r in results)} : {types}",
                "}",
            ]
        )

    # Building blocks

    def pick(self, low, high):
        return self.random.randint(low, high)

    def emit(self, text):
        name = next(self.names)
        self.lines.append(f"{name} = {text}")
        return name

    def define(self, text, shape):
        return Tensor(self.emit(text), tuple(shape))

    def parameter(self, kind, value):
        name = next(self.names)
        self.parameters.append(f"{name}: {kind}")
        self.arguments.append(value)
        return name

    def size(self, most=1000):
        value = self.random.choice([s for s in SIZES if s <= max(most, 1)])
        if self.random.random() >= self.dynamic:
            return Size(value)
        if self.may_be_empty and self.random.random() < 0.3:
            value = 0
        return Size(value, self.parameter("index", value))

    def index(self, size):
        return size.name or self.emit(f"arith.constant {size.value} : index")

    def combine(self, op, left, right):
        value = left.value * right.value if op == "muli" else left.value + right.value
        if not left.name and not right.name:
            return Size(value)
        operands = f"{self.index(left)}, {self.index(right)}"
        return Size(value, self.emit(f"arith.{op} {operands} : index"))

    def type(self, shape):
        sizes = "".join("?x" if size.name else f"{size}x" for size in shape)
        return f"tensor<{sizes}{self.element}>"

    def number(self, value):
        literal = float(value) if self.is_float else int(value)
        return self.emit(f"arith.constant {literal} : {self.element}")

    def op(self, name):
        return f"arith.{name}{'f' if self.is_float else 'i'}"

    def source(self, shape):
        while count(shape) > MAX_ELEMENTS:
            shape = shape[1:]
        sizes = [size.value for size in shape]
        data = self.numbers.integers(-4, 5, sizes) / (4 if self.is_float else 1)
        data = np.array(data, DTYPES[self.element])
        kind = self.type(shape)
        if "?" in kind or self.random.random() < 0.6:
            return Tensor(self.parameter(kind, data), tuple(shape))
        if self.random.random() < 0.2:
            data = data.reshape(-1)[:1]
        return self.define(
            f'arith.constant dense<"0x{data.tobytes().hex()}"> : {kind}', shape
        )

    def operand(self, shape):
        known = [tensor for tensor in self.pool if tensor.shape == tuple(shape)]
        if known and self.random.random() < 0.7:
            return self.random.choice(known)
        return self.source(shape)

    def empty(self, shape):
        sizes = ", ".join(size.name for size in shape if size.name)
        return self.define(f"tensor.empty({sizes}) : {self.type(shape)}", shape)

    def destination(self, shape):
        return self.operand(shape) if self.random.random() < 0.2 else self.empty(shape)

    def initial(self, shape):
        if self.random.random() < 0.3:
            return self.operand(shape)
        value, kind = self.number(self.pick(-1, 1)), self.type(shape)
        return self.define(
            f"linalg.fill ins({value} : {self.element}) "
            f"outs({self.empty(shape).name} : {kind}) -> {kind}",
            shape,
        )

    def operands(self, inputs, output):
        names = ", ".join(tensor.name for tensor in inputs)
        types = ", ".join(self.type(tensor.shape) for tensor in inputs)
        return f"ins({names} : {types}) outs({output.name} : {self.type(output.shape)})"

    def generic(self, loops, inputs, output, body):
        """The operands are pairs of a tensor and its indices."""
        maps = ", ".join(format_map(loops, i) for _, i in [*inputs, output])
        kinds = [
            '"parallel"' if i in output[1] else '"reduction"' for i in range(loops)
        ]
        name, elements = (
            next(self.names),
            [next(self.names) for _ in maps.split("-")[1:]],
        )
        self.lines += [
            f"{name} = linalg.generic {{indexing_maps = [{maps}], "
            f"iterator_types = [{', '.join(kinds)}]}} "
            f"{self.operands([t for t, _ in inputs], output[0])} {{",
            f"^bb0({', '.join(f'{e}: {self.element}' for e in elements)}):",
        ]
        self.lines.append(f"linalg.yield {body(*elements)} : {self.element}")
        self.lines.append(f"}} -> {self.type(output[0].shape)}")
        return Tensor(name, output[0].shape)

    def apply(self, op, *operands):
        return self.emit(f"{op} {', '.join(operands)} : {self.element}")

    def binary(self, left, right):
        largest = "arith.maximumf" if self.is_float else "arith.maxsi"
        ops = [self.op("add"), self.op("sub"), self.op("mul"), largest]
        return self.apply(self.random.choice(ops), left, right)

    def shuffled(self, items):
        items = list(items)
        return self.random.sample(items, len(items)) if self.pick(0, 1) else items

    # Ops

    def squash(self, x):
        """Keeps floats small, so that one tolerance fits them all."""
        loops = range(len(x.shape))
        op = "math.tanh" if self.is_float else "math.absi"
        output = (self.destination(x.shape), loops)
        return self.generic(
            len(loops), [(x, loops)], output, lambda a, _: self.apply(op, a)
        )

    def elementwise(self, x):
        loops = range(len(x.shape))
        used = [i for i in self.shuffled(loops) if self.random.random() < 0.8]
        y = self.operand([x.shape[i] for i in used])
        order = self.shuffled(loops)
        shape = [x.shape[i] for i in order]
        updates = self.random.random() < 0.15
        output = self.operand(shape) if updates else self.destination(shape)

        def body(a, b, old):
            value = self.binary(a, b)
            return self.binary(value, old) if updates else value

        return self.generic(len(loops), [(x, loops), (y, used)], (output, order), body)

    def move(self, x):
        """A transpose, which may also broadcast."""
        sizes = list(x.shape)
        if len(sizes) < 4 and self.pick(0, 1):
            sizes.append(self.size(MAX_ELEMENTS // max(count(sizes), 1)))
        order = self.random.sample(range(len(sizes)), len(sizes))
        output = (self.empty([sizes[i] for i in order]), order)
        source = (x, range(len(x.shape)))
        return self.generic(len(sizes), [source], output, lambda a, _: a)

    def add_index(self, x):
        loops = range(len(x.shape))

        def body(a, _):
            i = self.emit(f"linalg.index {self.random.choice(loops)} : index")
            i = self.emit(f"arith.index_cast {i} : index to i32")
            if self.is_float:
                i = self.emit(f"arith.sitofp {i} : i32 to {self.element}")
                i = self.apply("arith.mulf", i, self.number(1 / 64))
            return self.apply(self.op("add"), a, i)

        output = (self.empty(x.shape), loops)
        return self.generic(len(loops), [(x, loops)], output, body)

    def reduce(self, x):
        loops = range(len(x.shape))
        dropped = self.random.sample(loops, self.pick(1, len(loops)))
        kept = [i if i not in dropped else "0" for i in loops]
        if self.pick(0, 2):
            kept = self.shuffled(i for i in kept if i != "0")
        output = self.initial([Size(1) if i == "0" else x.shape[i] for i in kept])
        op = self.random.choice(
            [self.op("add"), "arith.maximumf" if self.is_float else "arith.minsi", None]
        )

        def body(a, total):
            if op:
                return self.apply(op, total, a)
            # This depends on the order.
            factor = self.number(0.5 if self.is_float else 3)
            return self.apply(
                self.op("add"), self.apply(self.op("mul"), total, factor), a
            )

        total = self.generic(len(loops), [(x, loops)], (output, kept), body)
        if self.pick(0, 1):
            return total
        self.pool.append(total := self.squash(total))
        return self.generic(
            len(loops),
            [(x, loops), (total, kept)],
            (self.empty(x.shape), loops),
            lambda a, b, _: self.binary(a, b),
        )

    def contract(self, x):
        loops = len(x.shape)
        roles = ["k", *self.random.choices("bmmk", k=loops - 1)]
        self.random.shuffle(roles)
        sizes = [*x.shape, self.size(2 * MAX_ELEMENTS // max(count(x.shape), 1))]
        right = self.shuffled([*(i for i in range(loops) if roles[i] != "m"), loops])
        kept = self.shuffled([*(i for i in range(loops) if roles[i] != "k"), loops])
        if max(count(sizes[i] for i in o) for o in (right, kept)) > MAX_ELEMENTS:
            return x
        inputs = [(x, range(loops)), (self.operand([sizes[i] for i in right]), right)]

        def body(a, b, total):
            return self.apply(self.op("add"), total, self.apply(self.op("mul"), a, b))

        output = (self.initial([sizes[i] for i in kept]), kept)
        total = self.generic(loops + 1, inputs, output, body)
        return self.squash(total) if self.is_float or self.pick(0, 1) else total

    def convolve(self, x):
        if len(x.shape) != 3 or count(x.shape) > MAX_ELEMENTS / 8:
            return x
        channels = self.size(min(40, MAX_ELEMENTS // max(count(x.shape[::2]), 1)))
        padded = self.pad(x, [0, 0, 1], [0, 0, 1])
        weights = self.operand([channels, x.shape[1], Size(3)])
        output = self.initial([x.shape[0], channels, x.shape[2]])
        return self.squash(
            self.define(
                f"linalg.conv_1d_ncw_fcw {self.operands([padded, weights], output)} "
                f"-> {self.type(output.shape)}",
                output.shape,
            )
        )

    def pad(self, x, low=None, high=None):
        low = low or [self.pick(0, 2) for _ in x.shape]
        high = high or [self.pick(0, 2) for _ in x.shape]
        shape = [
            self.combine("addi", size, Size(before + after))
            for size, before, after in zip(x.shape, low, high, strict=True)
        ]
        value = self.number(self.pick(0, 2))
        indices = ", ".join(f"{next(self.names)}: index" for _ in shape)
        return self.define(
            f"tensor.pad {x.name} low{low} high{high} {{ ^bb0({indices}): "
            f"tensor.yield {value} : {self.element} }} "
            f": {self.type(x.shape)} to {self.type(shape)}",
            shape,
        )

    def slice(self, x):
        """Takes a slice, and may put it back changed, in another place."""
        sizes, steps = [], []
        for size in x.shape:
            steps.append(self.pick(1, 2) if size.value > 4 else 1)
            whole = size.value == 0 or (steps[-1] == 1 and self.pick(0, 1))
            sizes.append(size if whole else Size(self.pick(1, size.value // steps[-1])))

        def place():
            offsets = [
                self.pick(0, max(whole.value - part.value * step, 0))
                for whole, part, step in zip(x.shape, sizes, steps, strict=True)
            ]
            return f"{offsets} [{', '.join(map(str, sizes))}] {steps}"

        first, kinds = place(), (self.type(x.shape), self.type(sizes))
        part = self.define(
            f"tensor.extract_slice {x.name}{first} : {kinds[0]} to {kinds[1]}", sizes
        )
        if self.pick(0, 1):
            return part
        changed, second = self.squash(part), self.random.choice([first, place()])
        return self.define(
            f"tensor.insert_slice {changed.name} into {x.name}{second} "
            f": {kinds[1]} into {kinds[0]}",
            x.shape,
        )

    def reshape(self, x):
        """Merges two dimensions, and may split them again the other way round."""
        if len(x.shape) < 2:
            return x
        at = self.pick(0, len(x.shape) - 2)
        before, pair, after = x.shape[:at], x.shape[at : at + 2], x.shape[at + 2 :]
        groups = [[i] for i in range(len(x.shape))]
        groups[at : at + 2] = [[at, at + 1]]
        merged = [*before, self.combine("muli", *pair), *after]
        y = self.define(
            f"tensor.collapse_shape {x.name} {groups} "
            f": {self.type(x.shape)} into {self.type(merged)}",
            merged,
        )
        if not self.pick(0, 2):
            return y
        y, shape = self.squash(y), [*before, *self.shuffled(pair), *after]
        if self.pick(0, 2):
            return self.define(
                f"tensor.expand_shape {y.name} {groups} "
                f"output_shape [{', '.join(map(str, shape))}] "
                f": {self.type(merged)} into {self.type(shape)}",
                shape,
            )
        kind = f"tensor<{len(shape)}xindex>"
        sizes = ", ".join(self.index(size) for size in shape)
        sizes = self.emit(f"tensor.from_elements {sizes} : {kind}")
        return self.define(
            f"tensor.reshape {y.name}({sizes}) "
            f": ({self.type(merged)}, {kind}) -> {self.type(shape)}",
            shape,
        )

    def concatenate(self, x):
        y, axis = self.operand(x.shape), self.pick(0, len(x.shape) - 1)
        shape = list(x.shape)
        shape[axis] = self.combine("addi", shape[axis], shape[axis])
        kind = self.type(x.shape)
        return self.define(
            f"tensor.concat dim({axis}) {x.name}, {y.name} "
            f": ({kind}, {kind}) -> {self.type(shape)}",
            shape,
        )

    def evolve(self, x):
        """Some steps in a region, and a result of the same shape as `x`."""
        outer, self.pool = self.pool, [*self.pool, x]
        self.depth += 1
        for _ in range(self.pick(1, 3)):
            self.step(self.pool[-1])
        y = [tensor for tensor in self.pool if tensor.shape == x.shape][-1]
        y = self.squash(y) if self.pick(0, 3) else y
        self.lines.append(f"scf.yield {y.name} : {self.type(x.shape)}")
        self.depth -= 1
        self.pool = outer

    def loop(self, x):
        name, counter, carried = (next(self.names) for _ in range(3))
        zero, one = self.index(Size(0)), self.index(Size(1))
        trips = self.parameter("index", self.pick(0, 3))
        self.lines.append(
            f"{name} = scf.for {counter} = {zero} to {trips} step {one} "
            f"iter_args({carried} = {x.name}) -> {self.type(x.shape)} {{"
        )
        self.evolve(Tensor(carried, x.shape))
        self.lines.append("}")
        return Tensor(name, x.shape)

    def branch(self, x):
        name, flag = next(self.names), self.parameter("i1", bool(self.pick(0, 1)))
        self.lines.append(f"{name} = scf.if {flag} -> {self.type(x.shape)} {{")
        self.evolve(x)
        self.lines.append("} else {")
        self.evolve(x)
        self.lines.append("}")
        return Tensor(name, x.shape)

    def step(self, x=None):
        x = x or (self.pool[-1] if self.pick(0, 3) else self.random.choice(self.pool))
        ops = [self.squash, self.elementwise, self.elementwise, self.move]
        if x.shape:
            ops += [self.add_index, self.reduce, self.reduce, self.slice]
            ops += [self.contract, self.contract, self.convolve, self.reshape]
        if x.shape and count(x.shape) < MAX_ELEMENTS / 16:
            ops += [self.pad, self.concatenate]
        if self.depth < 2:
            ops.append(self.random.choice([self.loop, self.branch]))
        self.pool.append(self.random.choice(ops)(x))
