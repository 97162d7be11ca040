"""Random views of an array, affine maps, and loops at the ends of their types."""

import math

import numpy as np
from harness import Case, listed, main, shaped

LOWEST, HIGHEST = -(2**63), 2**63 - 1


class Views(Case):
    """A chain of views, whose types tell nothing of their strides."""

    def __init__(self, seed):
        super().__init__(seed)
        shape = [self.random.choice([1, 2, 4, 6]) for _ in range(3)]
        whole = shaped("memref", shape, "i32")
        self.array = self.emit(f"memref.alloca() : {whole}")
        self.data = self.base = self.fill(self.array, whole, shape, "i32")
        self.known = self.hide(shape)
        self.array = self.emit(f"memref.cast {self.array} : {whole} to {self.type}")
        steps = [self.subview, self.subview, self.collapse, self.expand]
        for _ in range(self.random.randint(2, 5)):
            self.random.choice([*steps, self.transpose, self.reinterpret])()
        for dim, size in enumerate(self.data.shape):
            text = f"memref.dim {self.array}, {self.constant(dim)} : {self.type}"
            self.report(self.emit(text), "index", size)
        self.report_array(self.array, self.type, "i32", self.data, self.chance())

    def hide(self, shape):
        return [size if self.chance() else "?" for size in shape]

    def sizes(self, known, shape):
        pairs = zip(known, shape, strict=True)
        return listed(self.index(size) if k == "?" else size for k, size in pairs)

    @property
    def type(self):
        strides = listed("?" * len(self.known))
        return shaped("memref", self.known, f"i32, strided<{strides}, offset: ?>")

    def view(self, op, operands, data, known, joint="to"):
        source, self.data, self.known = self.type, data, known
        text = f"memref.{op} {self.array} {operands} : {source} {joint} {self.type}"
        self.array = self.emit(text)

    def subview(self):
        starts = [self.random.randrange(n) * self.chance() for n in self.data.shape]
        steps = self.random.choices([1, 1, 1, 2, -1], k=self.data.ndim)
        pairs = zip(starts, steps, strict=True)
        data = self.data[tuple(slice(start, None, step) for start, step in pairs)]
        data = data[tuple(slice(self.random.choice([1, 6, 6])) for _ in steps)]
        known = self.hide(data.shape)
        operands = f"{self.indices(starts)} {self.sizes(known, data.shape)} "
        dropped = [d for d, size in enumerate(known) if size == 1 and self.chance()]
        dropped = dropped[: data.ndim - 1]
        known = [size for dim, size in enumerate(known) if dim not in dropped]
        data = data.squeeze(tuple(dropped))
        self.view("subview", operands + self.indices(steps), data, known)

    def collapse(self):
        first = self.random.randrange(self.data.ndim)
        end = self.random.randint(first + 1, self.data.ndim)
        shape, group = self.data.shape, self.known[first:end]
        data = self.data.reshape(*shape[:first], -1, *shape[end:])
        if not np.shares_memory(data, self.base):
            return
        groups = [[dim] for dim in range(self.data.ndim)]
        groups[first:end] = [list(range(first, end))]
        known = list(self.known)
        known[first:end] = ["?" if "?" in group else math.prod(group)]
        self.view("collapse_shape", groups, data, known, "into")

    def expand(self):
        dim = self.random.randrange(self.data.ndim)
        shape, known = list(self.data.shape), list(self.known)
        outer = self.random.choice([n for n in (1, 2, 3) if shape[dim] % n == 0])
        parts = [outer, shape[dim] // outer]
        shape[dim : dim + 1] = parts
        if known[dim] == "?":
            parts = self.hide(parts)
            parts[self.chance()] = "?"
        known[dim : dim + 1] = parts
        groups = [[d] for d in range(len(shape))]
        groups[dim : dim + 2] = [[dim, dim + 1]]
        operands = f"{groups} output_shape {self.sizes(known, shape)}"
        self.view("expand_shape", operands, self.data.reshape(shape), known, "into")

    def transpose(self):
        order = self.random.sample(range(self.data.ndim), self.data.ndim)
        dims, moved = (", ".join(f"d{d}" for d in ds) for ds in (sorted(order), order))
        known = [self.known[dim] for dim in order]
        self.view(
            "transpose", f"({dims}) -> ({moved})", self.data.transpose(order), known
        )

    def reinterpret(self):
        data = self.base.ravel()[: self.data.size].reshape(self.data.shape)
        strides = self.indices(stride // data.itemsize for stride in data.strides)
        sizes = self.sizes(self.known, data.shape)
        operands = f"to offset: [0], sizes: {sizes}, strides: {strides}"
        self.view("reinterpret_cast", operands, data, self.known)


DIVISIONS = {
    "floordiv": lambda a, b: a // b,
    "ceildiv": lambda a, b: -(-a // b),
    "mod": lambda a, b: a % b,
}


class Wide(Case):
    def report_wide(self, name, value):
        upper = self.emit(f"arith.shrsi {name}, {self.constant(32)} : index")
        self.report(upper, "index", value >> 32)
        self.report(name, "index", value)

    def count_trips(self, head, tail, expected):
        zero, one = self.constant(0), self.constant(1)
        count = f"%n{len(self.lines)}"
        body = f"{count}_next = arith.addi {count}, {one} : index"
        name = self.emit(
            f"{head} iter_args({count} = {zero}) -> index {tail[1]} "
            f"{{ {body} {tail[0]}.yield {count}_next : index }}"
        )
        self.report(name, "index", expected)


class Division(Wide):
    """A division, in each of the affine ops that take a map."""

    def __init__(self, seed):
        super().__init__(seed)
        choose = self.random.choice
        a = choose([LOWEST, LOWEST, LOWEST + 1, -(2**32), -8, -7, 0, 7, 8, HIGHEST])
        b = choose([2, 3, 7, 8, 2**32 + 1, 2**62, HIGHEST - 9])
        op = choose(list(DIVISIONS))
        value = DIVISIONS[op](a, b)
        expr = f"s0 {op} {choose([b, 's1'])}"
        operands = f"()[{self.index(a)}, {self.index(b)}, {self.index(value)}]"

        def apply(*results):
            return f"affine_map<()[s0, s1, s2] -> ({', '.join(results)})>{operands}"

        self.report_wide(self.emit(f"affine.apply {apply(expr)}"), value)
        self.report_wide(self.emit(f"affine.min {apply(expr, '5')}"), min(value, 5))
        self.report_wide(self.emit(f"affine.max {apply(expr, '5')}"), max(value, 5))
        head = f"affine.for %i = {apply(expr)} to {apply('s2 + 3')}"
        self.count_trips(head, ("affine", ""), 3)
        zero, one = self.constant(0), self.constant(1)
        test = self.emit(
            f"affine.if affine_set<()[s0, s1, s2] : ({expr} - s2 == 0)>{operands} "
            f"-> index {{ affine.yield {one} : index }} "
            f"else {{ affine.yield {zero} : index }}"
        )
        self.report(test, "index", 1)
        text = f"affine.delinearize_index {self.index(a)} into ({self.index(b)})"
        parts = self.emit(f"{text} : index, index", 2)
        self.report_wide(f"{parts}#0", a // b)
        self.report_wide(f"{parts}#1", a % b)


class Loop(Wide):
    """A loop whose counter would overflow if it took another step."""

    def __init__(self, seed):
        super().__init__(seed)
        type_ = self.random.choice(["i8", "i16", "i32", "index"])
        size = 2 ** (64 if type_ == "index" else int(type_[1:]))
        is_unsigned = self.chance()
        lowest = 0 if is_unsigned else -size // 2
        near = [0, 1, 5, size // 3, size // 2, size - 6, size - 2, size - 1]
        begin, end = (lowest + self.random.choice(near) for _ in range(2))
        step = self.random.choice([size // 7, size // 3, size // 2 - 1])
        step = self.random.randint(1, 4) if end - begin < 9 else step
        begin_, end_, step_ = (
            self.convert(self.index(n), "index", type_) for n in (begin, end, step)
        )
        head = (
            f"scf.for {'unsigned' * is_unsigned} %i = {begin_} to {end_} step {step_}"
        )
        self.count_trips(head, ("scf", f": {type_}"), len(range(begin, end, step)))


if __name__ == "__main__":
    main({"views": Views, "division": Division, "loop": Loop})
