"""Random ops of the vector dialect: rearrangements, reductions and accesses."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from harness import IN, INPUT, OUT, Case, listed, main, shaped, wrap


def unsigned(combine):
    return lambda a, b: np.where(combine(a % 2**32, b % 2**32) == a % 2**32, a, b)


INTEGER_KINDS = {
    "add": np.add,
    "mul": lambda a, b: wrap(a * b, "i32"),
    "minsi": np.minimum,
    "maxsi": np.maximum,
    "minui": unsigned(np.minimum),
    "maxui": unsigned(np.maximum),
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
FLOAT_KINDS = {
    "add": np.add,
    "minimumf": np.minimum,
    "maximumf": np.maximum,
    "minnumf": np.minimum,
    "maxnumf": np.maximum,
}


@dataclass
class Vector:
    name: str
    data: np.ndarray
    element: str

    @property
    def shape(self):
        return self.data.shape

    @property
    def type(self):
        """That of a scalar for rank 0."""
        return (
            shaped("vector", self.shape, self.element) if self.shape else self.element
        )


def affine_map(rank, results):
    dims = ", ".join(f"d{dim}" for dim in range(rank))
    used = ", ".join("0" if dim is None else f"d{dim}" for dim in results)
    return f"affine_map<({dims}) -> ({used})>"


def window(offsets, sizes):
    return tuple(slice(o, o + s) for o, s in zip(offsets, sizes, strict=True))


class VectorCase(Case):
    def make(self, text, data, element):
        """Emits `text`, in which $ stands for the type of the result."""
        result = Vector("", wrap(np.asarray(data), element), element)
        result.name = self.emit(text.replace("$", result.type))
        return result

    def shape(self, rank=None):
        rank = self.random.randint(1, 3) if rank is None else rank
        return tuple(self.random.choice([1, 1, 2, 3, 4]) for _ in range(rank))

    def order(self, rank):
        return self.random.sample(range(rank), rank)

    def reshape(self, v, shape):
        text = f"vector.shape_cast {v.name} : {v.type} to $"
        return self.make(text, v.data.reshape(shape), v.element)

    def source(self, shape, element):
        size = math.prod(shape)
        first = self.random.randint(0, INPUT.size - size)
        data = INPUT[first : first + size]
        op = "vector.load" if shape else "memref.load"
        text = f"{op} %in[{self.constant(first)}] : {IN}" + ", $" * bool(shape)
        if shape and self.chance(0.2):
            text = f"arith.constant dense<{listed(data)}> : $"
        v = self.make(text, data if shape else data[0], "i32")
        v = self.reshape(v, shape) if shape else v
        name = self.convert(v.name, "i32", element, shape or None)
        return Vector(name, wrap(v.data, element), element)

    def mask(self, shape):
        if self.chance():
            return self.source(shape, "i1")
        ends = [self.random.randint(1, size) for size in shape]
        text = f"vector.constant_mask {listed(ends)} : $"
        if self.chance(0.7):
            ends = [end + self.random.choice([0, 0, 0, 2, -2]) for end in ends]
            text = f"vector.create_mask {self.indices(ends)[1:-1]} : $"
        data = np.zeros(shape, int)
        data[tuple(slice(max(end, 0)) for end in ends)] = 1
        return self.make(text, data, "i1")

    def masked(self, mask, text, has_result=True, others=None):
        """`text` in a vector.mask, if there is a mask."""
        if mask is None:
            return text
        operands = mask.name + (f", {others.name}" if others else "")
        return (
            f"vector.mask {operands} {{ {text} }} : {mask.type}" + " -> $" * has_result
        )

    def report_vector(self, v):
        if not v.shape:
            return self.report(v.name, v.element, v.data)
        v = self.reshape(v, (v.data.size,))
        name = self.convert(v.name, v.element, "i32", v.shape)
        position = self.constant(len(self.expected))
        type_ = shaped("vector", v.shape, "i32")
        self.emit(f"vector.store {name}, %out[{position}] : {OUT}, {type_}", 0)
        self.expected += v.data.tolist()
        return None


class Rearrangement(VectorCase):
    """A chain of the ops that upstream folds into one another."""

    def __init__(self, seed):
        super().__init__(seed)
        shape = self.shape()
        v = self.mask(shape) if self.chance(0.2) else self.source(shape, "i32")
        steps = [
            self.broadcast,
            self.transpose,
            self.regroup,
            self.extract,
            self.insert,
            self.extract_slice,
            self.insert_slice,
            self.shuffle,
            self.elements,
            self.interleave,
        ]
        steps = self.random.sample(steps, 4)
        for _ in range(self.random.randint(2, 6)):
            if v.data.size > 48:
                v = self.extract_slice(v)
            v = self.random.choice(steps)(v) if v.shape else self.broadcast(v)
        self.report_vector(v)

    def grown(self, shape):
        return self.shape(self.random.randint(not shape, len(shape) < 3)) + shape

    def broadcast(self, v):
        shape = self.grown(tuple(n if n > 1 else self.shape(1)[0] for n in v.shape))
        text = f"vector.broadcast {v.name} : {v.type} to $"
        return self.make(text, np.broadcast_to(v.data, shape), v.element)

    def transpose(self, v):
        order = self.order(len(v.shape))
        text = f"vector.transpose {v.name}, {listed(order)} : {v.type} to $"
        return self.make(text, v.data.transpose(order), v.element)

    def regroup(self, v):
        shape, rest = [], v.data.size
        for _ in range(self.random.randint(0, 2)):
            shape.append(self.random.choice([n for n in (1, 2, 3, 4) if rest % n == 0]))
            rest //= shape[-1]
        shape.insert(self.random.randint(0, len(shape)), rest)
        return self.reshape(v, shape)

    def position(self, shape):
        """Only the index into a vector of rank 1 may be unknown."""
        at = tuple(self.random.randrange(n) for n in shape[: self.random.randint(1, 3)])
        text = [self.constant(i) if self.chance(0.2) else i for i in at]
        if len(at) == len(shape) and self.chance(0.3):
            text[-1] = self.opaque(at[-1])
        return at, listed(text)

    def extract(self, v):
        at, text = self.position(v.shape)
        text = f"vector.extract {v.name}{text} : $ from {v.type}"
        return self.make(text, v.data[at], v.element)

    def insert(self, v):
        at, text = self.position(v.shape)
        part, whole = self.source(v.shape[len(at) :], v.element), v
        if len(v.shape) < 3 and self.chance(0.3):
            part, whole = v, self.source(self.shape(1) + v.shape, v.element)
            at = (self.random.randrange(whole.shape[0]),)
            text = listed(at)
        data = whole.data.copy()
        data[at] = part.data
        text = f"vector.insert {part.name}, {whole.name}{text} : {part.type} into $"
        return self.make(text, data, v.element)

    def slice_of(self, shape):
        sizes = [self.random.randint(1, size) for size in shape]
        pairs = zip(shape, sizes, strict=True)
        return [self.random.randint(0, whole - part) for whole, part in pairs], sizes

    def extract_slice(self, v):
        offsets, sizes = self.slice_of(v.shape[: self.random.randint(1, 4)])
        text = (
            f"vector.extract_strided_slice {v.name} {{offsets = {offsets}, "
            f"sizes = {sizes}, strides = {[1] * len(sizes)}}} : {v.type} to $"
        )
        return self.make(text, v.data[window(offsets, sizes)], v.element)

    def insert_slice(self, v):
        offsets, sizes = self.slice_of(v.shape)
        dropped = self.random.randrange(len(sizes)) * self.chance()
        sizes[:dropped] = [1] * dropped
        part = self.source(tuple(sizes[dropped:]), v.element)
        data = v.data.copy()
        data[window(offsets, sizes)] = part.data
        text = (
            f"vector.insert_strided_slice {part.name}, {v.name} {{offsets = {offsets}, "
            f"strides = {[1] * len(part.shape)}}} : {part.type} into $"
        )
        return self.make(text, data, v.element)

    def shuffle(self, v):
        other = (
            v if self.chance() else self.source(self.shape(1) + v.shape[1:], v.element)
        )
        both = np.concatenate([v.data, other.data])
        picks = self.random.choices(range(len(both)), k=self.random.randint(1, 4))
        text = f"vector.shuffle {v.name}, {other.name} {picks} : {v.type}, {other.type}"
        return self.make(text, both[picks], v.element)

    def elements(self, v):
        size = v.data.size
        parts = self.emit(f"vector.to_elements {v.name} : {v.type}", size)
        picks = self.order(size) if self.chance() else list(range(size))
        shape = self.random.choice([v.shape, v.shape[::-1], (size,)])
        text = f"vector.from_elements {', '.join(f'{parts}#{i}' for i in picks)} : $"
        return self.make(text, v.data.ravel()[picks].reshape(shape), v.element)

    def interleave(self, v):
        if v.shape[-1] % 2 == 0:
            half = self.random.randrange(2)
            text = f"vector.deinterleave {v.name} : {v.type} -> "
            result = Vector("", v.data[..., half::2], v.element)
            result.name = f"{self.emit(text + result.type, 2)}#{half}"
            return result
        other = self.source(v.shape, v.element)
        data = np.stack([v.data, other.data], -1).reshape(*v.shape[:-1], -1)
        text = f"vector.interleave {v.name}, {other.name} : {v.type} -> $"
        return self.make(text, data, v.element)


class Reduction(VectorCase):
    """An op that combines elements, of any kind, with a mask or without."""

    def __init__(self, seed):
        super().__init__(seed)
        self.element = self.random.choice(["i32", "f32"])
        kinds = INTEGER_KINDS if self.element == "i32" else FLOAT_KINDS
        self.kind = self.random.choice([*kinds, "add"])
        self.combine = kinds[self.kind]
        ops = [self.flat, self.multiple, self.contract, self.outer, self.scan]
        self.report_vector(self.random.choice(ops)())

    def reduce(self, text, data, kept, initial):
        """Emits `text`, which folds `data` into `initial` but for the dims `kept`."""
        mask = self.mask(data.shape) if self.chance(0.7) else None
        result = np.array(initial.data)
        for at in np.ndindex(data.shape):
            if mask is None or mask.data[at]:
                place = tuple(at[dim] for dim in kept)
                result[place] = self.combine(result[place], data[at])
        return self.make(self.masked(mask, text), result, self.element)

    def flat(self):
        v, start = (
            self.source(self.shape(1), self.element),
            self.source((), self.element),
        )
        text = (
            f"vector.reduction <{self.kind}>, {v.name}, {start.name} : {v.type} into $"
        )
        return self.reduce(text, v.data, [], start)

    def multiple(self):
        v = self.source(self.shape(), self.element)
        dims = [dim for dim in range(len(v.shape)) if self.chance(0.6)]
        kept = [dim for dim in range(len(v.shape)) if dim not in dims]
        start = self.source(tuple(v.shape[dim] for dim in kept), self.element)
        text = (
            f"vector.multi_reduction <{self.kind}>, {v.name}, {start.name} {dims} "
            f": {v.type} to $"
        )
        return self.reduce(text, v.data, kept, start)

    def contract(self):
        # Each dimension belongs to the left operand, the right one or the result.
        roles = self.random.choices(
            ["lr", "lo", "ro", "lro"], k=self.random.randint(0, 2)
        )
        roles.insert(self.random.randint(0, len(roles)), "lr")
        rank, shape = len(roles), self.shape(len(roles))
        dims = [[d for d in self.order(rank) if side in roles[d]] for side in "lro"]
        narrow = {"i32": "i8", "f32": "f16"}[self.element]
        factor = narrow if self.chance(0.3) else self.element
        left, right, start = operands = [
            self.source(tuple(shape[dim] for dim in used), element)
            for used, element in zip(dims, [factor, factor, self.element], strict=True)
        ]
        products = np.einsum(left.data, dims[0], right.data, dims[1], range(rank))
        maps = listed(affine_map(rank, used) for used in dims)
        iterators = listed('"parallel"' if "o" in r else '"reduction"' for r in roles)
        text = (
            f"vector.contract {{indexing_maps = {maps}, iterator_types = {iterators}, "
            f"kind = #vector.kind<{self.kind}>}} {', '.join(v.name for v in operands)} "
            f": {left.type}, {right.type} into $"
        )
        return self.reduce(text, products, dims[2], start)

    def outer(self):
        left = self.source(self.shape(1), self.element)
        right = self.source(self.shape(self.random.randint(0, 1)), self.element)
        products = np.multiply.outer(left.data, right.data)
        start = self.source(products.shape, self.element)
        text = (
            f"vector.outerproduct {left.name}, {right.name}, {start.name} "
            f"{{kind = #vector.kind<{self.kind}>}} : {left.type}, {right.type}"
        )
        return self.reduce(text, products, range(products.ndim), start)

    def scan(self):
        v = self.source(self.shape(self.random.randint(2, 3)), self.element)
        dim, inclusive = self.random.randrange(len(v.shape)), self.chance()
        rows = list(np.moveaxis(v.data, dim, 0))
        start = self.source(rows[0].shape, self.element)
        rows = rows if inclusive else [start.data, *rows[:-1]]
        sums = [functools.reduce(self.combine, rows[: n + 1]) for n in range(len(rows))]
        name = self.emit(
            f"vector.scan <{self.kind}>, {v.name}, {start.name} {{inclusive = "
            f"{str(inclusive).lower()}, reduction_dim = {dim}}} "
            f": {v.type}, {start.type}",
            2,
        )
        self.report_vector(Vector(f"{name}#1", sums[-1], self.element))
        return Vector(f"{name}#0", np.stack(sums, dim), self.element)


class Access(VectorCase):
    """A vector's access to an array that is otherwise used element by element."""

    def __init__(self, seed):
        super().__init__(seed)
        elements = ["i1", "i1", "i4", "i12", "i24", "i32", "i32", "f32", "index"]
        self.element = self.random.choice(elements)
        shape = tuple(self.random.randint(3, 5) for _ in self.shape())
        self.type = shaped("memref", shape, self.element)
        self.array = self.emit(f"memref.alloca() : {self.type}")
        self.data = self.fill(self.array, self.type, shape, self.element)
        self.start = [self.random.randrange(size) for size in shape]
        self.base = f"{self.array}{self.indices(self.start)}"
        self.writes = self.chance()
        self.random.choice([self.transfer, self.transfer, self.row, self.scattered])()
        if self.writes:
            self.report_array(self.array, self.type, self.element, self.data)

    def access(self, read, write, places, others):
        """Lanes that are not in `places` keep `others`, or are not stored."""
        data = others.data.copy()
        for lane, place in places.items():
            if self.writes:
                self.data[place] = data[lane]
            else:
                data[lane] = self.data[place]
        if self.writes:
            self.emit(write.replace("$", others.type), 0)
        else:
            self.report_vector(self.make(read, data, self.element))

    def along_row(self, lanes_and_steps):
        *row, column = self.start
        return {lane: (*row, column + step) for lane, step in lanes_and_steps}

    def row(self):
        size = self.random.randint(1, self.data.shape[-1] - self.start[-1])
        v, mask = self.source((size,), self.element), self.mask((size,))
        lanes = np.flatnonzero(mask.data)
        operands = f"{self.base}, {mask.name}, {v.name} : {self.type}, {mask.type}, $"
        load, store, steps = self.random.choice(
            [
                ("maskedload", "maskedstore", lanes),
                ("expandload", "compressstore", range(len(lanes))),
            ]
        )
        read, write = f"vector.{load} {operands} into $", f"vector.{store} {operands}"
        if self.chance(0.3):
            lanes = steps = range(size)
            read = f"vector.load {self.base} : {self.type}, $"
            write = f"vector.store {v.name}, {self.base} : {self.type}, $"
        self.access(read, write, self.along_row(zip(lanes, steps, strict=True)), v)

    def scattered(self):
        steps = np.array(self.order(self.data.shape[-1])) - self.start[-1]
        offsets = self.make(f"arith.constant dense<{listed(steps)}> : $", steps, "i32")
        if len(steps) == 4 and not self.writes and self.chance():
            offsets = self.reshape(offsets, (2, 2))
        v, mask = self.source(offsets.shape, self.element), self.mask(offsets.shape)
        outer = self.mask(v.shape) if not self.writes and self.chance() else None
        used = mask.data & (outer.data if outer else -1)
        operands = (
            f"{self.base}[{offsets.name}], {mask.name}, {v.name} "
            f": {self.type}, {offsets.type}, {mask.type}, $"
        )
        lanes = [lane for lane in np.ndindex(v.shape) if used[lane]]
        self.access(
            self.masked(outer, f"vector.gather {operands} into $"),
            f"vector.scatter {operands}",
            self.along_row((lane, offsets.data[lane]) for lane in lanes),
            v,
        )

    def transfer(self):
        rank = self.data.ndim
        dims = self.order(rank)[: self.random.randint(1, rank)]
        if not self.writes and self.chance(0.3):
            dims.insert(self.random.randint(0, len(dims)), None)
            dims = [None] if self.chance(0.2) else dims
        shape = self.shape(len(dims))
        # A mask has the array's order of dimensions, and none that is broadcast.
        axes = [dims.index(dim) for dim in range(rank) if dim in dims]
        mask_shape = tuple(shape[axis] for axis in axes) or (1,)
        own, outer = (
            self.mask(mask_shape) if self.chance(0.4) else None for _ in range(2)
        )
        v, padding = self.source(shape, self.element), self.source((), self.element)
        passes = outer and not self.writes and self.chance()
        others = v if self.writes else Vector("", v.data.copy(), v.element)
        places = {}
        for lane in np.ndindex(shape):
            steps = dict(zip(dims, lane, strict=True))
            place = tuple(i + steps.get(dim, 0) for dim, i in enumerate(self.start))
            bit = tuple(lane[axis] for axis in axes) or 0
            is_on = all(mask.data[bit] for mask in (own, outer) if mask)
            if is_on and np.less(place, self.data.shape).all():
                places[lane] = place
            elif not self.writes and (not passes or outer.data[bit]):
                others.data[lane] = padding.data
        in_bounds = listed(
            "true"
            if dim is None
            or (self.start[dim] + size <= self.data.shape[dim] and self.chance())
            else "false"
            for dim, size in zip(dims, shape, strict=True)
        )
        rest = (f", {own.name}" if own else "") + (
            f" {{in_bounds = {in_bounds}, permutation_map = {affine_map(rank, dims)}}}"
        )
        read = (
            f"vector.transfer_read {self.base}, {padding.name}{rest} : {self.type}, $"
        )
        write = f"vector.transfer_write {v.name}, {self.base}{rest} : $, {self.type}"
        self.access(
            self.masked(outer, read, others=v if passes else None),
            self.masked(outer, write, has_result=False),
            places,
            others,
        )


if __name__ == "__main__":
    main({"rearrangement": Rearrangement, "reduction": Reduction, "access": Access})
