"""Small programs on tensors, each as linalg and as NumPy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]


class Writer:
    """Writes a function op by op, unfused, as a front end would."""

    def __init__(self, shapes: Sequence[Shape], element: str, is_dynamic: bool) -> None:
        self.element, self.is_dynamic = element, is_dynamic
        self.shapes = {f"%a{i}": shape for i, shape in enumerate(shapes)}
        self.parameters = list(self.shapes)
        self.lines: list[str] = []

    def type(self, shape: Shape) -> str:
        sizes = "".join("?x" if self.is_dynamic else f"{size}x" for size in shape)
        return f"tensor<{sizes}{self.element}>"

    def typed(self, *values: str) -> str:
        types = ", ".join(self.type(self.shapes[value]) for value in values)
        return f"{', '.join(values)} : {types}"

    def emit(self, text: str, shape: Shape = ()) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        self.shapes[name] = shape
        return name

    def make(self, sizes: Sequence[tuple[str, int]], fill: str | None = None) -> str:
        """A new tensor, each of whose sizes is that of another's dimension."""
        shape = tuple(self.shapes[value][dim] for value, dim in sizes)
        dynamic = []
        for value, dim in sizes if self.is_dynamic else []:
            axis = self.emit(f"arith.constant {dim} : index")
            kind = self.type(self.shapes[value])
            dynamic.append(self.emit(f"tensor.dim {value}, {axis} : {kind}"))
        return self.fill(shape, fill, dynamic)

    def fill(self, shape: Shape, fill: str | None, dynamic: Sequence[str] = ()) -> str:
        kind = self.type(shape)
        empty = self.emit(f"tensor.empty({', '.join(dynamic)}) : {kind}", shape)
        if fill is None:
            return empty
        value = self.emit(f"arith.constant {fill} : {self.element}")
        return self.named("fill", f"{value} : {self.element}", empty)

    def named(self, op: str, inputs: str, output: str, body: str = "") -> str:
        shape = self.shapes[output]
        operands = f"ins({inputs}) outs({self.typed(output)})"
        return self.emit(f"linalg.{op} {operands} {body} -> {self.type(shape)}", shape)

    def einsum(
        self, formula: str, body: str, *inputs: str, fill: str | None = None
    ) -> str:
        """`body` makes `%r` of the inputs `%x` and `%y`, and the total `%t`."""
        *given, wanted = indices = formula.replace("->", ",").split(",")
        sizes = {
            loop: (value, dim)
            for value, loops in zip(inputs, given, strict=True)
            for dim, loop in enumerate(loops)
        }
        maps = [
            f"affine_map<({', '.join(sizes)}) -> ({', '.join(i)})>" for i in indices
        ]
        kinds = ['"parallel"' if loop in wanted else '"reduction"' for loop in sizes]
        elements = [*["%x", "%y"][: len(inputs)], "%t"]
        steps = "".join(f"{step} : {self.element} " for step in body.split(";") if step)
        return self.named(
            f"generic {{indexing_maps = [{', '.join(maps)}], "
            f"iterator_types = [{', '.join(kinds)}]}}",
            self.typed(*inputs),
            self.make([sizes[loop] for loop in wanted], fill),
            f"{{ ^bb0({', '.join(f'{e}: {self.element}' for e in elements)}): "
            f"{steps}linalg.yield {'%r' if body else '%x'} : {self.element} }}",
        )

    def product(self, op: str, a: str, b: str) -> str:
        rank = len(self.shapes[a])
        sizes = [(a, dim) for dim in range(rank - 1)]
        sizes += [] if op == "matvec" else [(b, rank - 1)]
        return self.named(op, self.typed(a, b), self.make(sizes, "0.0"))

    def finish(self, result: str) -> str:
        parameters = ", ".join(self.typed(name) for name in self.parameters)
        return "\n".join(
            [
                f"func.func @main({parameters}) -> {self.type(self.shapes[result])} {{",
                *self.lines,
                f"return {self.typed(result)}",
                "}",
            ]
        )


@dataclass(frozen=True)
class Program:
    title: str
    shapes: Sequence[Shape]
    write: Callable[..., str]
    numpy: Callable[..., Array]
    target: float
    element: str = "f32"
    is_dynamic: bool = False

    def text(self) -> str:
        writer = Writer(self.shapes, self.element, self.is_dynamic)
        return writer.finish(self.write(writer, *writer.parameters))

    def arguments(self) -> list[Array]:
        numbers = np.random.default_rng(0)
        dtype = np.float32 if self.element == "f32" else np.float64
        return [numbers.standard_normal(shape).astype(dtype) for shape in self.shapes]


def matmul(
    m: int,
    n: int,
    k: int,
    target: float,
    element: str = "f32",
    is_dynamic: bool = False,
) -> Program:
    return Program(
        f"matmul {m}x{n}x{k}, {element}{', dynamic' * is_dynamic}",
        [(m, k), (k, n)],
        lambda w, a, b: w.product("matmul", a, b),
        np.matmul,
        target,
        element,
        is_dynamic,
    )


def write_dense(w: Writer, x: str, weights: str, bias: str) -> str:
    y = w.product("matmul", x, w.einsum("nk->kn", "", weights))
    y = w.einsum("mn,n->mn", "%r = arith.addf %x, %y", y, bias)
    return w.einsum("mn->mn", "%z = arith.constant 0.0;%r = arith.maximumf %x, %z", y)


def dense(x: Array, weights: Array, bias: Array) -> Array:
    y: Array = x @ weights.T
    y += bias
    return np.maximum(y, 0, out=y)


def write_softmax(w: Writer, x: str) -> str:
    shape = w.shapes[x]
    output = w.make([(x, dim) for dim in range(len(shape))])
    return w.named(f"softmax dimension({len(shape) - 1})", w.typed(x), output)


def softmax(x: Array) -> Array:
    y: Array = x - x.max(-1, keepdims=True)
    np.exp(y, out=y)
    y /= y.sum(-1, keepdims=True)
    return y


def write_attention(w: Writer, q: str, k: str, v: str) -> str:
    scores = w.product("batch_matmul", q, w.einsum("hsd->hds", "", k))
    scale = "%c = arith.constant 0.125;%r = arith.mulf %x, %c"
    weights = write_softmax(w, w.einsum("hqs->hqs", scale, scores))
    return w.product("batch_matmul", weights, v)


def attention(q: Array, k: Array, v: Array) -> Array:
    scores = q @ k.transpose(0, 2, 1)
    scores *= 0.125
    result: Array = softmax(scores) @ v
    return result


def convolution(layout: str, image: Shape, weights: Shape, result: Shape) -> Program:
    def write(w: Writer, x: str, f: str) -> str:
        return w.named(f"conv_2d_{layout}", w.typed(x, f), w.fill(result, "0.0"))

    def multiply_windows(x: Array, f: Array) -> Array:
        if layout == "nhwc_hwcf":
            windows = sliding_window_view(x, (3, 3), (1, 2)).transpose(0, 1, 2, 4, 5, 3)
            return np.tensordot(windows, f, 3)
        windows = sliding_window_view(x, (3, 3), (2, 3)).transpose(0, 1, 4, 5, 2, 3)
        columns = windows.reshape(len(x), f[0].size, -1)
        y: Array = f.reshape(len(f), -1) @ columns
        return y.reshape(result)

    title = f"a 3x3 convolution, 56x56x64, {layout[:4].upper()}"
    return Program(title, [image, weights], write, multiply_windows, 2)


def squared_distance(title: str, kept: str, axis: int) -> Program:
    def write(w: Writer, a: str, b: str) -> str:
        d = w.einsum("ij,ij->ij", "%r = arith.subf %x, %y", a, b)
        d = w.einsum("ij->ij", "%r = arith.mulf %x, %x", d)
        return w.einsum(f"ij->{kept}", "%r = arith.addf %t, %x", d, fill="0.0")

    def compute(a: Array, b: Array) -> Array:
        d = a - b
        total: Array = np.square(d, out=d).sum(axis)
        return total

    return Program(title, [(2000, 1500)] * 2, write, compute, 3)


PROGRAMS = {
    "matmul": matmul(1024, 1024, 1024, 0.95),
    "matmul_odd": matmul(1001, 997, 1013, 0.95, is_dynamic=True),
    "matmul_f64": matmul(1000, 1000, 1000, 0.95, "f64"),
    "matmul_odd_f64": matmul(1001, 997, 1013, 0.95, "f64", is_dynamic=True),
    "few_rows": matmul(8, 1024, 1024, 1.5),
    "few_rows_odd": matmul(3, 3001, 777, 1.5, is_dynamic=True),
    "matmul_4": matmul(4, 4, 4, 2),
    "matmul_16": matmul(16, 16, 16, 2),
    "matmul_32": matmul(32, 32, 32, 2, is_dynamic=True),
    "matmul_64": matmul(64, 64, 64, 2),
    "matvec": Program(
        "matrix-vector 2000x2000",
        [(2000, 2000), (2000,)],
        lambda w, a, x: w.product("matvec", a, x),
        np.matmul,
        1,
    ),
    "dense": Program(
        "a dense layer 128x1024x768, transposed, with relu",
        [(128, 768), (1024, 768), (1024,)],
        write_dense,
        dense,
        1.3,
    ),
    "attention": Program(
        "attention, 8 heads of 256x64",
        [(8, 256, 64)] * 3,
        write_attention,
        attention,
        2.5,
    ),
    "convolution_nhwc": convolution(
        "nhwc_hwcf", (1, 58, 58, 64), (3, 3, 64, 64), (1, 56, 56, 64)
    ),
    "convolution_nchw": convolution(
        "nchw_fchw", (1, 64, 58, 58), (64, 64, 3, 3), (1, 64, 56, 56)
    ),
    "reduce_rows": squared_distance("squared distances of rows, 2000x1500", "i", 1),
    "reduce_columns": squared_distance("the same of columns", "j", 0),
    "softmax": Program("softmax 4096x512", [(4096, 512)], write_softmax, softmax, 3),
}
