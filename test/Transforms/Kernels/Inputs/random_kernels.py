"""Random kernels, with the results of running their work items one by one.

    batch = make_batch(range(8))

`batch.source` is a module whose `@main` launches a kernel for each seed. Given
`batch.inputs`, it must return `batch.outputs`; row k of each is the k-th kernel's.

Each statement is written twice, in MLIR and in Python, where a work item is a
generator that yields at each collective. The kernels have no races, and their
floats are small integers, so every back end must give the same bits.
"""

import functools
import itertools
import math
import operator
import random
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

DATA_SIZE = 1024
MOST_ITEMS = 512
PRIVATE_SIZE = 4
# The scalar argument. No kernel can know its value when it is compiled.
SCALAR = 3


def wrap(x, bits=32):
    return (x + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def unsigned(x):
    return x % (1 << 32)


COMBINERS = {
    "add": (lambda a, b: wrap(a + b), 0),
    "mul": (lambda a, b: wrap(a * b), 1),
    "min": (min, 2**31 - 1),
    "max": (max, -(2**31)),
    "umin": (lambda a, b: min(a, b, key=unsigned), -1),
    "umax": (lambda a, b: max(a, b, key=unsigned), 0),
    "and": (operator.and_, -1),
    "or": (operator.or_, 0),
    "xor": (operator.xor, 0),
}
ARITHMETIC = {
    "addi": "wrap({} + {})",
    "subi": "wrap({} - {})",
    "muli": "wrap({} * {})",
    "xori": "{} ^ {}",
    "minsi": "min({}, {})",
    "andi": "{} & {}",
    "ori": "{} | {}",
    "remui": "unsigned({}) % {}",
}
PREDICATES = {"slt": "<", "sge": ">=", "eq": "==", "ne": "!="}
# An array of counters has a slot for each combiner, so their order is immaterial.
SLOTS = list(COMBINERS)

GROUP = "#gpu.address_space<workgroup>"
ARRAYS = {
    "data": "memref<?xi32>",
    "totals": "memref<?x?xi32>",
    "sums": "memref<?xf32>",
    "own": f"memref<{PRIVATE_SIZE}xi32>",
    "scratch": f"memref<?xi32, {GROUP}>",
    "counters": f"memref<{len(SLOTS)}xi32, {GROUP}>",
}


class Writer:
    """Writes one function. Its numbers are `i32`, and it tracks which are uniform."""

    def __init__(self, kernel):
        self.kernel, self.rng = kernel, kernel.rng
        self.mlir, self.python = [], []
        self.depth = 1
        self.names = itertools.count()
        self.values, self.uniforms = ["s"], ["s"]
        # Whether the items of a group are all here, as a collective needs.
        self.converged = kernel.local is not None

    def emit(self, mlir, python=None):
        self.mlir.append("  " * self.depth + mlir)
        if python:
            self.python.append("  " * self.depth + python)

    def fresh(self):
        return f"v{next(self.names)}"

    def define(self, mlir, python):
        name = self.fresh()
        self.emit(f"%{name} = {mlir}", f"{name} = {python}")
        return name

    def constant(self, number, type_="i32"):
        return self.define(f"arith.constant {number} : {type_}", number)

    def apply(self, op, a, b):
        a, b = (self.constant(x) if isinstance(x, int) else x for x in (a, b))
        return self.define(f"arith.{op} %{a}, %{b} : i32", ARITHMETIC[op].format(a, b))

    def convert(self, op, x, source, target):
        return self.define(f"arith.{op} %{x} : {source} to {target}", x)

    def number(self, index):
        return self.convert("index_cast", index, "index", "i32")

    def index(self, x, size):
        return self.convert("index_cast", self.apply("remui", x, size), "i32", "index")

    def compare(self, predicate, a, b, type_="i32"):
        mlir = f"arith.cmpi {predicate}, %{a}, %{b} : {type_}"
        return self.define(mlir, f"{a} {PREDICATES[predicate]} {b}")

    def load(self, array, index):
        mlir = f"memref.load %{array}[%{index}] : {ARRAYS[array]}"
        return self.define(mlir, f"{array}[{index}]")

    def store(self, x, array, index):
        mlir = f"memref.store %{x}, %{array}[%{index}] : {ARRAYS[array]}"
        self.emit(mlir, f"{array}[{index}] = {x}")

    def position(self, op, level, dim):
        mlir = f"kin.{op} {level} %item[{dim}] : {self.kernel.item}"
        return self.define(mlir, f"item['{op}', '{level}'][{dim}]")

    def linear_id(self, level):
        total = self.position("id", level, 0)
        for dim in range(1, len(self.kernel.range)):
            size, id_ = (self.position(op, level, dim) for op in ("range", "id"))
            row = self.define(
                f"arith.muli %{total}, %{size} : index", f"{total}*{size}"
            )
            total = self.define(f"arith.addi %{row}, %{id_} : index", f"{row} + {id_}")
        return total

    def pick(self, uniform=False):
        return self.rng.choice((self.uniforms if uniform else self.values)[-6:])

    def keep(self, x, uniform=False):
        self.values.append(x)
        if uniform:
            self.uniforms.append(x)

    def mix(self, values):
        """A number that depends on all of `values`."""
        total = values[0]
        for x in values[1:]:
            total = self.apply("addi", self.apply("muli", total, 31), x)
        return total

    @contextmanager
    def nested(self, uniform):
        saved = self.values, self.uniforms, self.converged
        self.values, self.uniforms = list(self.values), list(self.uniforms)
        self.converged &= uniform
        self.depth += 1
        yield
        self.depth -= 1
        self.values, self.uniforms, self.converged = saved

    def block(self, length):
        """Writes statements, and returns a number that depends on all of them."""
        first = len(self.values)
        for _ in range(length):
            choices = [self.arithmetic, self.read, self.private, self.atomic]
            if self.depth < 4 and self.kernel.spend():
                choices += [self.branch, self.loop, self.while_, self.switch, self.call]
            if self.converged:
                choices += [self.publish, self.tree_step, self.tickets, self.combine]
                choices += [self.combine, self.broadcast, self.agree]
            self.rng.choice(choices)()
        return self.mix([self.values[first - 1], *self.values[first:]])

    # Statements that any item may run.

    def arithmetic(self):
        uniform = self.rng.random() < 0.3
        op = self.rng.choice(["addi", "subi", "muli", "xori", "minsi"])
        self.keep(self.apply(op, self.pick(uniform), self.pick(uniform)), uniform)

    def read(self):
        uniform = self.rng.random() < 0.3
        array, size = "data", DATA_SIZE
        if self.kernel.local and self.rng.random() < 0.6:
            array, size = "scratch", self.kernel.group_size
        self.keep(self.load(array, self.index(self.pick(uniform), size)), uniform)

    def private(self):
        def slot():
            if self.rng.random() < 0.5:
                return self.constant(self.rng.randrange(PRIVATE_SIZE), "index")
            return self.index(self.pick(self.rng.random() < 0.5), PRIVATE_SIZE)

        self.store(self.pick(), "own", slot())
        self.keep(self.load("own", slot()))

    def atomic(self):
        combiner, x = self.rng.choice(SLOTS), self.pick()
        if combiner == "mul":
            x = self.apply("ori", x, 1)
        slot = self.constant(SLOTS.index(combiner), "index")
        row = self.constant(self.kernel.row, "index")
        order = f"order({self.rng.choice(['relaxed', 'acq_rel', 'seq_cst'])})"
        array = self.rng.choice(
            ["totals", "sums", "counters"][: 2 + self.kernel.grouped]
        )
        if array == "sums":
            x = self.convert("sitofp", self.apply("andi", x, 3), "i32", "f32")
            mlir = (
                f"memref.atomic_rmw addf %{x}, %sums[%{row}] : (f32, {ARRAYS[array]})"
            )
            self.emit(f"{mlir} -> f32", f"sums[{row}] += {x}")
            return
        place, element = f"%totals[%{row}, %{slot}] {order}", f"totals[{row}][{slot}]"
        if array == "counters":
            place, element = f"%counters[%{slot}] scope(group)", f"counters[{slot}]"
        self.emit(
            f"kin.atomic_rmw {combiner} %{x}, {place} : {ARRAYS[array]}",
            f"{element} = COMBINERS['{combiner}'][0]({element}, {x})",
        )
        if self.rng.random() < 0.2:
            self.emit("kin.fence")

    def is_uniform(self):
        return self.rng.random() < (0.7 if self.converged else 0.3)

    def arm(self, result, uniform):
        with self.nested(uniform):
            x = self.block(self.rng.randint(1, 3))
            self.emit(f"scf.yield %{x} : i32", f"{result} = {x}")

    def branch(self):
        uniform, result = self.is_uniform(), self.fresh()
        a, b = (self.apply("remui", self.pick(uniform), n) for n in (3, 2))
        test = self.compare(self.rng.choice(list(PREDICATES)), a, b)
        self.emit(f"%{result} = scf.if %{test} -> i32 {{", f"if {test}:")
        self.arm(result, uniform)
        self.emit("} else {", "else:")
        self.arm(result, uniform)
        self.emit("}")
        self.keep(result)

    def switch(self):
        uniform, result = self.is_uniform(), self.fresh()
        case = self.index(self.pick(uniform), 3)
        self.emit(f"%{result} = scf.index_switch %{case} -> i32")
        self.emit("case 0 {", f"if {case} == 0:")
        self.arm(result, uniform)
        self.emit("} case 2 {", f"elif {case} == 2:")
        self.arm(result, uniform)
        self.emit("} default {", "else:")
        self.arm(result, uniform)
        self.emit("}")
        self.keep(result)

    def loop(self):
        """Its two variables trade places on each trip."""
        uniform = self.is_uniform()
        begin, end = (
            self.index(self.pick(uniform), 2),
            self.index(self.pick(uniform), 5),
        )
        step = self.constant(self.rng.randint(1, 2), "index")
        i, a, b, first, second = (self.fresh() for _ in range(5))
        x, y = self.pick(), self.pick()
        self.emit(
            f"%{first}, %{second} = scf.for %{i} = %{begin} to %{end} step %{step} "
            f"iter_args(%{a} = %{x}, %{b} = %{y}) -> (i32, i32) {{",
            f"{a}, {b} = {x}, {y}",
        )
        self.emit("", f"for {i} in range({begin}, {end}, {step}):")
        with self.nested(uniform):
            self.keep(self.number(i), uniform)
            self.keep(b)
            x = self.block(self.rng.randint(1, 3))
            self.emit(f"scf.yield %{x}, %{a} : i32, i32", f"{a}, {b} = {x}, {a}")
        self.emit("}", f"{first}, {second} = {a}, {b}")
        self.keep(first)
        self.keep(second)

    def while_(self):
        uniform = self.is_uniform()
        trips, zero = self.apply("remui", self.pick(uniform), 4), self.constant(0)
        n, a, left, result, start = *(self.fresh() for _ in range(4)), self.pick()
        self.emit(
            f"%{left}, %{result} = scf.while (%{n} = %{trips}, %{a} = %{start}) "
            ": (i32, i32) -> (i32, i32) {",
            f"{n}, {a} = {trips}, {start}",
        )
        self.emit("", "while True:")
        with self.nested(uniform):
            self.keep(a)
            x, more = self.block(1), self.compare("ne", n, zero)
            self.emit(
                f"scf.condition(%{more}) %{n}, %{x} : i32, i32",
                f"{a} = {result} = {x}",
            )
            self.emit("", f"if not {more}: break")
        self.emit(f"}} do {{ ^bb0(%{n}: i32, %{a}: i32):")
        with self.nested(uniform):
            self.keep(n, uniform)
            self.keep(a)
            x, fewer = self.block(self.rng.randint(1, 2)), self.apply("subi", n, 1)
            self.emit(
                f"scf.yield %{fewer}, %{x} : i32, i32", f"{n}, {a} = {fewer}, {x}"
            )
        self.emit("}")
        self.keep(result)

    def call(self):
        callee = Writer(self.kernel)
        callee.converged = self.converged
        callee.keep("x")
        result = callee.block(self.rng.randint(1, 3))
        callee.emit(f"return %{result} : i32", f"return {result}")
        name = f"{self.kernel.name}_{len(self.kernel.mlir)}"
        parameters = {"item": self.kernel.item, **self.kernel.arrays}
        arguments = [*parameters, self.pick(uniform=True), self.pick()]
        parameters |= {"s": "i32", "x": "i32"}
        marks = " attributes {no_inline}" if self.rng.random() < 0.3 else ""
        callee.finish("func.func private", name, parameters, f"-> i32{marks} ")
        mlir = f"func.call @{name}({', '.join(f'%{x}' for x in arguments)})"
        mlir += f" : ({', '.join(parameters.values())}) -> i32"
        self.keep(self.define(mlir, f"yield from {name}({', '.join(arguments)})"))

    # Statements for a whole group. Group memory is written between two barriers,
    # so that any other statement may read it.

    def barrier(self):
        self.emit(f"kin.barrier %item : {self.kernel.item}", "yield 'barrier', 0, None")

    def publish(self):
        self.barrier()
        self.store(self.pick(), "scratch", self.linear_id("local"))
        self.barrier()

    def tree_step(self):
        half = self.index(self.pick(uniform=True), self.kernel.group_size // 2 + 1)
        self.barrier()
        own = self.linear_id("local")
        adds = self.compare("slt", own, half, "index")
        self.emit(f"scf.if %{adds} {{", f"if {adds}:")
        with self.nested(uniform=False):
            other = self.define(
                f"arith.addi %{own}, %{half} : index", f"{own} + {half}"
            )
            total = self.mix([self.load("scratch", i) for i in (own, other)])
            self.store(total, "scratch", own)
        self.emit("}")
        self.barrier()

    def collective(self, mlir, x, type_, function):
        """`function` makes each item's result from the list of their values."""
        mlir = f"kin.{mlir} : {type_}, {self.kernel.item}"
        return self.define(mlir, f"yield {len(self.mlir)}, {x}, {function}")

    def tickets(self):
        """Which item draws which ticket varies, but their sum does not."""
        self.barrier()
        slot, one = self.constant(0, "index"), self.constant(1)
        mlir = f"kin.atomic_rmw add %{one}, %counters[%{slot}] : {ARRAYS['counters']}"
        x = self.define(mlir, "counters[0]; counters[0] = wrap(counters[0] + 1)")
        reduce = f"group_reduce add %{x} in %item"
        self.keep(self.collective(reduce, x, "i32", "reduce('add')"), uniform=True)
        self.barrier()
        self.keep(self.load("counters", self.index(self.pick(), len(SLOTS))))
        self.barrier()

    def combine(self):
        type_, x = self.rng.choice(["i32", "i32", "i64", "f32", "f64"]), self.pick()
        form = self.rng.choice(["reduce", "scan", "scan exclusive"])
        combiner = self.rng.choice(SLOTS)
        there, back = ("extsi", "trunci") if type_ == "i64" else ("sitofp", "fptosi")
        if type_ != "i32":
            # The identities of the others depend on the type.
            others = [] if "exclusive" in form else ["min", "max"]
            combiner = self.rng.choice(["add", *others])
            small = self.apply("subi", self.apply("andi", x, 255), 100)
            x = self.convert(there, small, "i32", type_)
        function = f"{form.replace(' ', '_')}('{combiner}')"
        x = self.collective(
            f"group_{form} {combiner} %{x} in %item", x, type_, function
        )
        if type_ != "i32":
            x = self.convert(back, x, type_, "i32")
        self.keep(x, uniform=form == "reduce")

    def broadcast(self):
        ids = [self.index(self.pick(uniform=True), n) for n in self.kernel.local]
        x, source = self.pick(), ", ".join(f"%{i}" for i in ids)
        function = f"broadcast([{', '.join(ids)}], {self.kernel.local})"
        mlir = f"group_broadcast %{x} from %item[{source}]"
        self.keep(self.collective(mlir, x, "i32", function), uniform=True)

    def agree(self):
        """Makes a number on which items agree, though no compiler can tell."""
        self.barrier()
        self.store(self.pick(uniform=True), "scratch", self.linear_id("local"))
        self.barrier()
        index = self.index(self.pick(), self.kernel.group_size)
        self.keep(self.load("scratch", index), uniform=True)
        self.rng.choice([self.branch, self.loop, self.while_, self.publish])()

    def finish(self, keyword, name, parameters, results=""):
        listed = ", ".join(f"%{x}: {type_}" for x, type_ in parameters.items())
        lines = [f"{keyword} @{name}({listed}) {results}{{", *self.mlir, "}"]
        self.kernel.mlir.append("\n".join(filter(str.strip, lines)))
        lines = [
            f"def {name}({', '.join(parameters)}):",
            "  yield from ()",
            *self.python,
        ]
        self.kernel.python.append("\n".join(lines))


def scan(combiner):
    return lambda xs: list(itertools.accumulate(xs, COMBINERS[combiner][0]))


def scan_exclusive(combiner):
    return lambda xs: [COMBINERS[combiner][1], *scan(combiner)(xs)[:-1]]


def reduce(combiner):
    return lambda xs: [functools.reduce(COMBINERS[combiner][0], xs)] * len(xs)


def broadcast(ids, local):
    return lambda xs: [xs[np.ravel_multi_index(ids, local)]] * len(xs)


def run_group(items):
    """Runs each item in turn up to the next collective, until all have ended."""

    def advance(item, reply):
        try:
            return item.send(reply)
        except StopIteration:
            return "end", 0, None

    replies = [None] * len(items)
    while True:
        places, values, functions = zip(*map(advance, items, replies), strict=True)
        assert len(set(places)) == 1, "the items of a group have parted"
        if places[0] == "end":
            return
        replies = functions[0](values) if functions[0] else [None] * len(items)


class Kernel:
    """A kernel and its device functions, which fill row `row` of the outputs."""

    def __init__(self, seed, row):
        self.rng, self.name, self.row = random.Random(seed), f"seed{seed}", row
        self.mlir, self.python = [], []
        self.budget = 6
        self.choose_shape()
        self.item = f"!kin.{'nd_item' if self.grouped else 'item'}<{len(self.range)}>"
        self.arrays = dict(list(ARRAYS.items())[: None if self.grouped else -2])
        self.write()

    def spend(self):
        """Keeps a kernel small, by limiting its chances to nest."""
        self.budget -= 1
        return self.budget >= 0

    def choose_shape(self):
        rank = self.rng.randint(1, 3)
        sizes = [[1, 3, 7, 16, 33, 64, 100], [1, 2, 3, 5, 8, 17], [1, 2, 3, 5]][
            rank - 1
        ]
        self.range = [MOST_ITEMS + 1]
        while math.prod(self.range) > MOST_ITEMS or math.prod(self.local) > 128:
            self.local = [self.rng.choice(sizes) for _ in range(rank)]
            self.range = [n * self.rng.randint(1, 3) for n in self.local]
        self.grouped, self.group_size = self.rng.random() < 0.85, math.prod(self.local)
        self.local = self.local if self.grouped else None
        self.has_constant_sizes = self.rng.random() < 0.5

    def write(self):
        w = Writer(self)
        own = w.linear_id("global")
        w.keep(w.number(own))
        w.keep(w.load("data", own))
        w.emit(
            f"%own = memref.alloca() : {ARRAYS['own']}", f"own = [0] * {PRIVATE_SIZE}"
        )
        for slot in range(PRIVATE_SIZE):
            w.store(w.pick(), "own", w.constant(slot, "index"))
        if self.grouped:
            self.write_group_memory(w)
        x = w.block(self.rng.randint(4, 7))
        x = w.mix([x, w.load("own", w.index(x, PRIVATE_SIZE))])
        row = w.constant(self.row, "index")
        w.emit(
            f"memref.store %{x}, %out[%{row}, %{own}] : memref<?x?xi32>",
            f"out[{row}][{own}] = {x}",
        )
        w.emit("kin.return")
        w.finish("kin.kernel", self.name, {"item": self.item, **PARAMETERS})

    def write_group_memory(self, w):
        size = w.constant(1, "index")
        for dim in range(len(self.range)):
            extent = w.position("range", "local", dim)
            size = w.define(
                f"arith.muli %{size}, %{extent} : index", f"{size}*{extent}"
            )
        for array, sizes in {"scratch": f"(%{size})", "counters": ""}.items():
            mlir = f"%{array} = kin.group_memory{sizes} : {ARRAYS[array]}"
            w.emit(mlir, f"{array} = item['{array}']")
        local, end = w.linear_id("local"), w.constant(len(SLOTS), "index")
        w.store(w.pick(), "scratch", local)
        w.emit(
            f"scf.for %i = %{local} to %{end} step %{size} {{",
            f"for i in range({local}, {end}, {size}):",
        )
        with w.nested(uniform=False):
            w.store(w.number("i"), "counters", "i")
        w.emit("}")
        w.barrier()
        w.keep(w.number(local))
        w.keep(w.mix([w.number(w.linear_id("group")), "s"]), uniform=True)

    def launch(self):
        """The lines of `@main` that launch it."""
        lines, clauses = [], []
        for clause, sizes in {"range": self.range, "local": self.local}.items():
            names = [f"%{self.name}_{clause}{dim}" for dim in range(len(sizes or []))]
            for name, size in zip(names, sizes or [], strict=True):
                if self.has_constant_sizes:
                    lines.append(f"{name} = arith.constant {size} : index")
                else:
                    lines.append(f"{name}_ = arith.constant {size - SCALAR} : index")
                    lines.append(f"{name} = arith.addi {name}_, %scalar : index")
            clauses += [f"{clause}({', '.join(names)})"] if names else []
        operands = ", ".join(f"%{name}" for name in PARAMETERS)
        arguments = f"args({operands} : {', '.join(PARAMETERS.values())})"
        return [*lines, f"kin.launch @{self.name} {' '.join(clauses)} {arguments}"]

    def run(self, arguments):
        functions = dict(globals())
        exec("\n".join(self.python), functions)
        local = self.local or [1] * len(self.range)
        groups = [n // size for n, size in zip(self.range, local, strict=True)]
        for group in np.ndindex(*groups):
            shared = {
                ("range", "global"): self.range,
                ("range", "local"): local,
                ("range", "group"): groups,
                ("id", "group"): group,
                "scratch": [None] * self.group_size,
                "counters": [None] * len(SLOTS),
            }
            items = []
            for ids in np.ndindex(*local):
                global_ids = (np.multiply(group, local) + ids).tolist()
                item = {**shared, ("id", "local"): ids, ("id", "global"): global_ids}
                items.append(functions[self.name](item, *arguments))
            run_group(items)


PARAMETERS = {
    "s": "i32",
    "data": ARRAYS["data"],
    "out": "memref<?x?xi32>",
    "totals": ARRAYS["totals"],
    "sums": ARRAYS["sums"],
}


@dataclass
class Batch:
    source: str
    # The arguments of `@main`. It writes the last three, and returns them.
    inputs: list
    outputs: list


def make_batch(seeds):
    kernels = [Kernel(seed, row) for row, seed in enumerate(seeds)]
    written = list(PARAMETERS)[2:]
    types = ", ".join(PARAMETERS[name] for name in written)
    parameters = ", ".join(f"%{name}: {type_}" for name, type_ in PARAMETERS.items())
    main = [
        "%scalar = arith.index_cast %s : i32 to index",
        *(line for kernel in kernels for line in kernel.launch()),
        f"return {', '.join(f'%{name}' for name in written)} : {types}",
    ]
    functions = [function for kernel in kernels for function in kernel.mlir]
    functions.append(
        "\n  ".join([f"func.func @main({parameters}) -> ({types}) {{", *main])
    )

    identities = [identity for _, identity in COMBINERS.values()]
    inputs = [
        np.array(SCALAR, np.int32),
        np.random.default_rng(0).integers(-(2**31), 2**31, DATA_SIZE, np.int32),
        np.zeros((len(kernels), MOST_ITEMS), np.int32),
        np.array([identities] * len(kernels), np.int32),
        np.zeros(len(kernels), np.float32),
    ]
    arguments = [array.tolist() for array in inputs]
    for kernel in kernels:
        kernel.run(arguments)
    pairs = zip(arguments[2:], inputs[2:], strict=True)
    outputs = [np.array(result, array.dtype) for result, array in pairs]
    return Batch("\n\n".join(functions) + "\n}\n", inputs, outputs)
