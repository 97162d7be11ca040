"""Generated contractions beside NumPy, over odd sizes, strides and types."""

import itertools
from pathlib import Path

import kin
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

TYPES = {
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
    "i8": np.int8,
    "i32": np.int32,
    "i64": np.int64,
    "complex<f32>": np.complex64,
    "complex<f64>": np.complex128,
}
SHAPES = [
    *itertools.product([0, 1, 2, 5, 13], [1, 16, 67], [0, 3, 40]),
    (7, 130, 1500),
    (600, 35, 20),
    (100, 200, 2700),
]
numbers = np.random.default_rng(0)


def make(shape, element="f32"):
    """Small integers, whose sums are exact however they are grouped."""
    array = numbers.integers(-3, 4, shape).astype(TYPES[element])
    if array.dtype.kind == "c":
        array.imag = numbers.integers(-3, 4, shape)
    return array


def tensor(shape, element="f32"):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def compile_op(op, left, right, result, constant=None, **options):
    """`op` on tensors. With `constant`, that is its second operand."""
    second = f"%b: {right}, "
    definition = ""
    if constant is not None:
        second = ""
        data = constant.tobytes().hex()
        definition = f'%b = arith.constant dense<"0x{data}"> : {right}'
    module = kin.Module.parse(f"""
        func.func @main(%a: {left}, {second}%c: {result}) -> {result} {{
          {definition}
          %r = {op} ins(%a, %b : {left}, {right}) outs(%c : {result}) -> {result}
          return %r : {result}
        }}""")
    return module.compile(**options).main


def layouts(array):
    spread = np.repeat(np.repeat(array, 2, 0), 3, 1)[::2, ::3]
    return [
        array,
        np.asfortranarray(array),
        spread,
        array[::-1, ::-1].copy()[::-1, ::-1],
    ]


@pytest.mark.parametrize("element", ["f32", "f64", "i32", "complex<f32>"])
def test_any_strides_and_sizes(element):
    kind = f"memref<?x?x{element}, strided<[?, ?], offset: ?>>"
    matmul = (
        kin.Module.parse(f"""
        func.func @main(%a: {kind}, %b: {kind}, %c: {kind}) {{
          linalg.matmul ins(%a, %b : {kind}, {kind}) outs(%c : {kind})
          return
        }}""")
        .compile()
        .main
    )
    for (m, n, k), turn in itertools.product(SHAPES, range(4)):
        a, b, c = (make(shape, element) for shape in [(m, k), (k, n), (m, n)])
        expected = c + a @ b
        c = layouts(c)[(turn + n) % 4]
        matmul(layouts(a)[(turn + m) % 4], layouts(b)[turn], c)
        np.testing.assert_array_equal(c, expected, f"{m}x{n}x{k}")


@pytest.mark.parametrize("hardware", ["cpu", "x86_64_v3", "native"])
@pytest.mark.parametrize(
    ("given", "total"),
    [
        ("f32", "f32"),
        ("i8", "i32"),
        ("f16", "f32"),
        ("i64", "i64"),
        ("complex<f64>",) * 2,
    ],
)
@pytest.mark.parametrize("is_constant", [False, True])
def test_types_on_each_cpu(hardware, given, total, is_constant):
    if hardware == "x86_64_v3" and " avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip(f"this machine is no {hardware}")
    m, n, k = 29, 83, 1400
    a, b, c = make((m, k), given), make((k, n), given), make((m, n), total)
    kinds = tensor(a.shape, given), tensor(b.shape, given), tensor(c.shape, total)
    matmul = compile_op(
        "linalg.matmul", *kinds, b if is_constant else None, hardware=hardware
    )
    expected = c + a.astype(c.dtype) @ b.astype(c.dtype)
    for _ in range(2):
        found = matmul(a, c) if is_constant else matmul(a, b, c)
        np.testing.assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize(
    "formula",
    [
        "mk,nk->mn",
        "km,kn->mn",
        "mk,kn->nm",
        "bmk,bkn->bmn",
        "bmk,kn->bmn",
        "mk,k->m",
        "k,kn->n",
        "k,k->",
        "bmk,bnk->mn",
        "mbk,nbk->bmn",
    ],
)
@pytest.mark.parametrize("is_dynamic", [False, True])
def test_any_transposition(formula, is_dynamic):
    sizes = {"b": 3, "m": 37, "n": 45, "k": 70_001 if len(formula) < 6 else 131}
    operands = formula.replace("->", ",").split(",")
    loops = ", ".join(sorted(set("".join(operands))))
    maps = ", ".join(f"affine_map<({loops}) -> ({', '.join(o)})>" for o in operands)
    a, b, c = (make([sizes[i] for i in operand]) for operand in operands)
    kinds = (tensor("?" * x.ndim if is_dynamic else x.shape) for x in (a, b, c))
    contract = compile_op(f"linalg.contract indexing_maps = [{maps}]", *kinds)
    np.testing.assert_array_equal(
        contract(a, b, np.array(c)), c + np.einsum(formula, a, b)
    )


@pytest.mark.parametrize(
    ("op", "image", "weights", "formula"),
    [
        ("conv_2d_nhwc_hwcf", (2, 13, 12, 5), (3, 2, 5, 21), "nhwcij,ijcf->nhwf"),
        ("conv_2d_nhwc_fhwc", (1, 9, 9, 300), (40, 3, 3, 300), "nhwcij,fijc->nhwf"),
        ("conv_2d_nchw_fchw", (2, 7, 11, 40), (19, 7, 3, 3), "nchwij,fcij->nfhw"),
        (
            "conv_2d_ngchw_gfchw",
            (1, 2, 6, 9, 9),
            (2, 9, 6, 3, 3),
            "ngchwij,gfcij->ngfhw",
        ),
        ("depthwise_conv_2d_nhwc_hwc", (2, 9, 8, 21), (3, 3, 21), "nhwcij,ijc->nhwc"),
    ],
)
@pytest.mark.parametrize(("stride", "dilation"), [(1, 1), (2, 1), (1, 2)])
@pytest.mark.parametrize("form", ["static", "dynamic", "constant"])
def test_convolutions(op, image, weights, formula, stride, dilation, form):
    x, w = make(image), make(weights)
    image_axes, weight_axes = formula.split("->")[0].split(",")
    axes = [image_axes.index(axis) for axis in "hw"]
    window = [(weights[weight_axes.index(axis)] - 1) * dilation + 1 for axis in "ij"]
    steps = {"h": stride, "w": stride, "i": dilation, "j": dilation}
    windows = sliding_window_view(x, window, axes)
    windows = windows[tuple(slice(None, None, steps.get(axis)) for axis in image_axes)]
    expected = np.einsum(formula, windows, w)

    y = make(expected.shape)
    kinds = (tensor("?" * a.ndim if form == "dynamic" else a.shape) for a in (x, w, y))
    convolve = compile_op(
        f"linalg.{op} {{strides = dense<{stride}> : tensor<2xi64>, "
        f"dilations = dense<{dilation}> : tensor<2xi64>}}",
        *kinds,
        w if form == "constant" else None,
    )
    found = convolve(x, y) if form == "constant" else convolve(x, w, y)
    np.testing.assert_array_equal(found, y + expected)


def test_bits_do_not_depend_on_threads():
    matmul = compile_op("linalg.matmul", *[tensor("??")] * 3)
    a, b, c = (
        numbers.random(s, np.float32) for s in [(301, 1500), (1500, 77), (301, 77)]
    )
    before, found = kin.get_num_threads(), set()
    for threads in (1, 2, 3, 16):
        kin.set_num_threads(threads)
        found.add(matmul(a, b, c).tobytes())
    kin.set_num_threads(before)
    assert len(found) == 1


@pytest.mark.parametrize("element", ["i8", "f32", "f64", "complex<f32>"])
def test_every_other_element_at_any_length(element):
    row = tensor("?", element)
    every_other = kin.Module.parse(f"""
        func.func @main(%x: {row}, %y: {row}) -> {row} {{
          %r = linalg.generic {{iterator_types = ["parallel"], indexing_maps = [
                  affine_map<(i) -> (2 * i)>, affine_map<(i) -> (i)>]}}
              ins(%x : {row}) outs(%y : {row}) {{
          ^bb0(%a: {element}, %b: {element}):
            linalg.yield %a : {element}
          }} -> {row}
          return %r : {row}
        }}""").compile()
    for length in range(1, 140):
        x = make(2 * length - 1, element)
        np.testing.assert_equal(every_other.main(x, make(length, element)), x[::2])
