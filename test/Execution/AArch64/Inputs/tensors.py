"""Usage: tensors.py SCRATCH_FOLDER MODELS_FOLDER NATIVE_KIN_RUN"""

import subprocess
import sys
from pathlib import Path

import numpy as np

folder, models_folder, native = map(Path, sys.argv[1:])
sys.path.append(str(models_folder))
import models  # noqa: E402

numbers = np.random.default_rng(0)
DTYPES = {"f16": "f2", "f32": "f4", "f64": "f8", "i8": "i1", "i32": "i4"}
DTYPES["complex<f32>"] = "c8"
# Each op, as NumPy has it, with sizes that leave partial tiles and need packing.
CONTRACTIONS = [
    *(("matmul", "ik,kj->ij", element, (37, 300, 67)) for element in DTYPES),
    ("matmul", "ik,kj->ij", "f32", (150, 700, 130)),
    ("matmul", "ik,kj->ij", "f64", (2, 40, 1)),
    ("batch_matmul", "bik,bkj->bij", "f32", (3, 13, 21, 18)),
    ("matvec", "ik,k->i", "f32", (203, 117)),
    ("vecmat", "k,kj->j", "f64", (117, 203)),
    ("dot", "k,k->", "f32", (1001,)),
]
MATH = [
    "exp",
    "log",
    "sin",
    "cos",
    "tan",
    "tanh",
    "erf",
    "log1p",
    "atan",
    "cbrt",
    "sqrt",
]


def run(source, inputs, count, command=("kin-run",)):
    (folder / "m.mlir").write_text(source)
    outputs = [folder / f"out{k}.npy" for k in range(count)]
    flags = [f"--output={path}" for path in outputs]
    for k, array in enumerate(inputs):
        np.save(folder / f"in{k}.npy", array)
        flags.append(f"--input={folder}/in{k}.npy")
    subprocess.run([*command, folder / "m.mlir", *flags], check=True)
    return [np.load(path) for path in outputs]


def write_main(parameters, lines, results):
    """The parameters are %a0 and so on, and the results %r0 and so on."""
    listed = ", ".join(f"%a{k}: {type}" for k, type in enumerate(parameters))
    names, types = ", ".join(f"%r{k}" for k in range(len(results))), ", ".join(results)
    body = "\n".join([*lines, f"return {names} : {types}"])
    return f"func.func @main({listed}) -> ({types}) {{\n{body}\n}}"


def check_contractions():
    """The elements are small integers, whose sums are exact in any order."""
    types, lines, inputs, expected = [], [], [], []
    for k, (op, formula, element, sizes) in enumerate(CONTRACTIONS):
        operands = formula.replace("->", ",").split(",")
        size = dict(zip(dict.fromkeys("".join(operands)), sizes, strict=True))
        shapes = [[size[axis] for axis in axes] for axes in operands]
        a, b, c = (numbers.integers(-2, 3, x).astype(DTYPES[element]) for x in shapes)
        inputs += [a, b, c]
        expected.append(np.asarray(c + np.einsum(formula, a, b)))
        left, right, total = (f"tensor<{'?x' * len(x)}{element}>" for x in shapes)
        types += [left, right, total]
        lines.append(
            f"%r{k} = linalg.{op} ins(%a{3 * k}, %a{3 * k + 1} : {left}, {right})"
            f" outs(%a{3 * k + 2} : {total}) -> {total}"
        )
    actual = run(write_main(types, lines, types[2::3]), inputs, len(expected))
    for case, *pair in zip(CONTRACTIONS, actual, expected, strict=True):
        np.testing.assert_array_equal(*pair, err_msg=str(case), strict=True)


def check_model(model):
    arguments = models.make_arguments(model, 33)
    source = (models_folder / f"Inputs/{model.__name__}.mlir").read_text()
    expected = model(*(array.astype(np.float64) for array in arguments))
    np.testing.assert_allclose(*run(source, arguments, 1), expected, atol=1e-4)


def check_math(element):
    type = f"tensor<?x{element}>"
    lines = [f"%r{k} = math.{name} %a0 : {type}" for k, name in enumerate(MATH)]
    source = write_main([type], lines, [type] * len(MATH))
    x = numbers.standard_normal(1003) * 10 ** numbers.uniform(-6, 6, 1003)
    inputs = [np.array([*x, 0, np.inf, np.nan], DTYPES[element])]
    expected = run(source, inputs, len(MATH), (native, "--hardware=x86_64_v3"))
    for name, *pair in zip(MATH, run(source, inputs, len(MATH)), expected, strict=True):
        np.testing.assert_array_equal(*pair, err_msg=name, strict=True)


folder.mkdir(parents=True, exist_ok=True)
check_contractions()
check_model(models.cnn)
check_model(models.transformer)
check_math("f32")
check_math("f64")
