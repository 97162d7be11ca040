"""Compares maps and parallel loops with a plain scalar loop, on random programs.

Usage: differential.py SCRATCH_FOLDER C_RUNNER_UTILS FIRST_SEED COUNT

Each seed makes a function, a shape, and a strided view for each operand. The
three forms must give the same bits, or the same error at the same index.
"""

import math
import random
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from random_body import TYPES, random_function

DTYPES = dict(
    zip(
        TYPES, ["?", "i1", "i2", "i4", "i8", "f2", "f4", "f8", "c8", "c16"], strict=True
    )
)


def runnable_cpus():
    listing = subprocess.run(
        ["kin-run", "--list-devices"], capture_output=True, text=True, check=True
    )
    return re.findall(r"^(cpu|x86_64_v\d|aarch64)\b", listing.stdout, re.MULTILINE)


@dataclass
class View:
    """A strided view of a flat buffer."""

    type_: str
    shape: list
    strides: list
    offset: int
    size: int

    @property
    def memref(self):
        dims = "?x" * len(self.shape)
        strides = ", ".join("?" * len(self.shape))
        return f"memref<{dims}{self.type_}, strided<[{strides}], offset: ?>>"


def random_view(rng, type_, shape, is_input):
    if is_input and rng.random() < 0.3:
        shape = [rng.choice([1, n]) for n in shape[rng.randint(0, len(shape)) :]]
    order = list(range(len(shape)))[::-1]
    is_dense = rng.random() < 0.4
    if not is_dense:
        rng.shuffle(order)
    strides, offset, step = [0] * len(shape), rng.randint(0, 3), 1
    size = offset
    for dim in order:
        step *= 1 if is_dense else rng.choice([1, 1, 2, 3])
        strides[dim] = step if is_dense else rng.choice([step, step, -step])
        if is_input and rng.random() < 0.05:
            strides[dim] = 0
        if strides[dim] < 0:
            offset += step * max(shape[dim] - 1, 0)
        step *= max(shape[dim], 1)
    return View(type_, shape, strides, offset, size + step)


def random_data(generator, type_, size):
    dtype = np.dtype(DTYPES[type_])
    if dtype.kind == "b":
        return generator.random(size) < 0.5
    if dtype.kind == "i":
        limits = np.iinfo(dtype)
        wide = generator.integers(limits.min, limits.max, size, dtype, endpoint=True)
        return np.where(generator.random(size) < 0.5, wide % 9 - 2, wide)
    values = generator.normal(0, 20, size)
    special = generator.choice([0.0, -0.0, np.inf, -np.inf, np.nan, 1e-6], size)
    values = np.where(generator.random(size) < 0.05, special, values)
    if dtype.kind == "c":
        values = values + 1j * generator.normal(0, 2, size)
    return values.astype(dtype)


def element_loop_body(views, num_inputs, shape):
    """Calls @f for the element at %i0, %i1, ..."""
    lines = []
    for k, view in enumerate(views[:num_inputs]):
        first = len(shape) - len(view.shape)
        indices = ", ".join(
            "%c0" if n == 1 else f"%i{first + d}" for d, n in enumerate(view.shape)
        )
        lines.append(f"%e{k} = memref.load %a{k}[{indices}] : {view.memref}")
    outputs = range(num_inputs, len(views))
    lines.append(
        f"{', '.join(f'%e{k}' for k in outputs)} = func.call @f("
        f"%s, {', '.join(f'%e{k}' for k in range(num_inputs))}) : (i32, "
        f"{', '.join(v.type_ for v in views[:num_inputs])}) -> "
        f"({', '.join(v.type_ for v in views[num_inputs:])})"
    )
    indices = ", ".join(f"%i{d}" for d in range(len(shape)))
    lines += [
        f"memref.store %e{k}, %a{k}[{indices}] : {views[k].memref}" for k in outputs
    ]
    return "\n".join(lines)


def entry(name, views, num_inputs, shape, work):
    """A function that makes the views, does `work`, and returns the outputs."""
    buffers = [f"memref<?x{view.type_}>" for view in views]
    parameters = ", ".join(f"%b{k}: {type_}" for k, type_ in enumerate(buffers))
    results = ", ".join(buffers[num_inputs:])
    lines = [f"func.func @{name}(%s: i32, {parameters}) -> ({results}) {{"]
    numbers = {0, 1, *shape}
    for view in views:
        numbers |= {view.offset, *view.shape, *view.strides}
    # Adding a zero that is known only at run time keeps the layouts dynamic.
    lines.append(
        "%z = arith.constant 0 : index\n%n = memref.dim %b0, %z : " + buffers[0]
    )
    lines.append(f"%size = arith.constant {views[0].size} : index")
    lines.append("%zero = arith.subi %n, %size : index")
    for n in sorted(numbers):
        lines.append(f"%k{n} = arith.constant {n} : index")
        lines.append(f"%c{n} = arith.addi %k{n}, %zero : index")
    for k, view in enumerate(views):
        sizes, strides = (
            ", ".join(f"%c{n}" for n in part) for part in (view.shape, view.strides)
        )
        lines.append(
            f"%a{k} = memref.reinterpret_cast %b{k} to offset: [%c{view.offset}], "
            f"sizes: [{sizes}], strides: [{strides}] : {buffers[k]} to {view.memref}"
        )
    returned = ", ".join(f"%b{k}" for k in range(num_inputs, len(views)))
    return "\n".join([*lines, work, f"return {returned} : {results}\n}}\n"])


def program(rng, views, num_inputs, shape):
    types = [view.type_ for view in views]
    can_fail = rng.random() < 0.4
    text = random_function(
        rng, ["i32", *types[:num_inputs]], types[num_inputs:], can_fail
    )
    body = element_loop_body(views, num_inputs, shape)
    loops = "".join(
        f"scf.for %i{d} = %k0 to %c{n} step %k1 {{\n" for d, n in enumerate(shape)
    )
    # The scalar loop prints each position first, to show where it failed.
    trace = "".join(f"vector.print %i{d} : index\n" for d in range(len(shape)))
    works = {
        "scalar": loops + (trace if can_fail else "") + body + "\n}" * len(shape),
        "parallel": (
            f"scf.parallel ({', '.join(f'%i{d}' for d in range(len(shape)))}) = "
            f"({', '.join(['%k0'] * len(shape))}) to "
            f"({', '.join(f'%c{n}' for n in shape)}) step "
            f"({', '.join(['%k1'] * len(shape))}) {{\n{body}\n}}"
        ),
    }
    names = [f"%a{k}" for k in range(len(views))]
    memrefs = [view.memref for view in views]
    works["map"] = (
        f"kin.map @f ins(%s, {', '.join(names[:num_inputs])} : i32, "
        f"{', '.join(memrefs[:num_inputs])}) outs({', '.join(names[num_inputs:])} : "
        f"{', '.join(memrefs[num_inputs:])})"
    )
    for name, work in works.items():
        text += entry(name, views, num_inputs, shape, work)
    return text


def canonical_bits(array):
    """The array's bytes, with all NaNs alike: their payload is not promised."""
    if array.dtype.kind == "c":
        array = array.view(array.real.dtype)
    if array.dtype.kind == "f":
        array = np.where(np.isnan(array), np.nan, array).astype(array.dtype)
    return array.tobytes()


def run(folder, name, flags, num_outputs, shape):
    """Returns the outputs' bits, or the error with its index."""
    outputs = [folder / f"out{k}.npy" for k in range(num_outputs)]
    command = ["kin-run", folder / "test.mlir", f"--entry={name}", *flags]
    command += [f"--output={output}" for output in outputs]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 0:
        return [canonical_bits(np.load(output)) for output in outputs]
    error = re.search(
        r"(\d+:\d+: error: check .*?)( \(at index (\d+)\))?$", done.stderr, re.M
    )
    assert done.returncode == 1 and error, f"{command} failed:\n{done.stderr}"
    if name != "scalar":
        return error[1], int(error[3])
    position = [int(word) for word in done.stdout.split()[-len(shape) :]]
    return error[1], int(np.ravel_multi_index(position, shape))


def check(seed, folder, cpus, runner_utils):
    """Returns whether the program fails a check."""
    rng, generator = random.Random(seed), np.random.default_rng(seed)
    rank = rng.randint(1, 3)
    shape = [rng.choice([1, 2, 3, 7, 16, 33, 70]) for _ in range(rank)]
    if rng.random() < 0.5:
        shape[rng.randrange(rank)] *= 20000 // math.prod(shape) + 1
    num_inputs, num_outputs = rng.randint(1, 3), rng.randint(1, 2)
    views = [
        random_view(rng, rng.choice(TYPES), shape, k < num_inputs)
        for k in range(num_inputs + num_outputs)
    ]
    (folder / "test.mlir").write_text(program(rng, views, num_inputs, shape))

    flags = [
        f"--hardware={cpus[seed % len(cpus)]}",
        f"--threads={rng.choice([1, 2, 7])}",
        f"--shared-libs={runner_utils}",
        f"--input={rng.randint(-3, 9)}",
    ]
    for k, view in enumerate(views):
        np.save(folder / f"in{k}.npy", random_data(generator, view.type_, view.size))
        flags.append(f"--input={folder}/in{k}.npy")

    expected = run(folder, "scalar", flags, num_outputs, shape)
    for name in ("map", "parallel"):
        actual = run(folder, name, flags, num_outputs, shape)
        shown = [r if isinstance(r, tuple) else "values" for r in (actual, expected)]
        assert actual == expected, f"seed {seed}: @{name} differs: {shown}, {flags}"
    return isinstance(expected, tuple)


def main():
    folder, runner_utils = Path(sys.argv[1]), sys.argv[2]
    first, count = int(sys.argv[3]), int(sys.argv[4])
    folder.mkdir(parents=True, exist_ok=True)
    cpus = runnable_cpus()
    failing = sum(
        check(seed, folder, cpus, runner_utils) for seed in range(first, first + count)
    )
    assert 0 < failing < count, "the seeds must cover both results and errors"
    print(f"{count} programs agree on {', '.join(cpus)}; {failing} fail a check")


if __name__ == "__main__":
    main()
