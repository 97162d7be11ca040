"""Checks maps and reductions on views of one buffer against NumPy."""

import subprocess
import sys
from pathlib import Path

import numpy as np

SIZE = 600_000

CALLEES = """
func.func private @sum_and_difference(%a: i64, %b: i64) -> (i64, i64) {
  %sum = arith.addi %a, %b : i64
  %difference = arith.subi %a, %b : i64
  return %sum, %difference : i64, i64
}
// Composes the maps x -> high * x + low, on 32 bits: associative, not commutative.
func.func private @compose(%f: i64, %g: i64) -> i64 {
  %c32 = arith.constant 32 : i64
  %one = arith.constant 1 : i64
  %mask = arith.constant 0xffffffff : i64
  %f_high = arith.shrui %f, %c32 : i64
  %g_high = arith.shrui %g, %c32 : i64
  %f_odd = arith.ori %f_high, %one : i64
  %g_odd = arith.ori %g_high, %one : i64
  %scale = arith.muli %f_odd, %g_odd : i64
  %scaled = arith.muli %g_odd, %f : i64
  %offset = arith.addi %scaled, %g : i64
  %high = arith.shli %scale, %c32 : i64
  %low = arith.andi %offset, %mask : i64
  %r = arith.ori %high, %low : i64
  return %r : i64
}
"""


def compose(f, g):
    f_odd, g_odd = (f >> 32) | 1, (g >> 32) | 1
    return (f_odd * g_odd % 2**32) << 32 | (g_odd * f + g) % 2**32


def make_buffer(dtype):
    generator = np.random.default_rng(0)
    if dtype == np.int64:
        return generator.integers(0, 2**62, SIZE)
    return generator.normal(0, 1e6, SIZE)


def run(buffer, views, work, result, through_loops=False, flags=()):
    """Runs `work` on views of `buffer`, named %v0, ... with the types {0}, ..."""
    element = "i64" if buffer.dtype == np.int64 else "f64"
    flat = f"memref<?x{element}>"
    lines, types = [], []
    for k, view in enumerate(views):
        offset = (view.ctypes.data - buffer.ctypes.data) // 8
        numbers = [offset, *view.shape, *(stride // 8 for stride in view.strides)]
        names = [f"%n{k}_{i}" for i in range(len(numbers))]
        for name, number in zip(names, numbers, strict=True):
            lines.append(f"{name} = arith.constant {number} : index")
        rank = view.ndim
        strides = ", ".join("?" * rank)
        types.append(f"memref<{'?x' * rank}{element}, strided<[{strides}], offset: ?>>")
        lines.append(
            f"%v{k} = memref.reinterpret_cast %buffer to offset: [{names[0]}], "
            f"sizes: [{', '.join(names[1 : rank + 1])}], "
            f"strides: [{', '.join(names[rank + 1 :])}] : {flat} to {types[k]}"
        )
    type_ = flat if result == "%buffer" else element
    source = "\n".join(
        [
            f"{CALLEES}func.func @main(%buffer: {flat}) -> {type_} {{",
            *lines,
            work.format(*types),
            f"return {result} : {type_}\n}}",
        ]
    )
    if through_loops:
        lowering = ["kin-opt", "--kin-to-loops"]
        source = subprocess.check_output(lowering, input=source, text=True)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / "in.npy", buffer)
    files = [f"--input={folder}/in.npy", f"--output={folder}/out.npy"]
    done = subprocess.run(
        ["kin-run", "-", *files, *flags],
        input=source,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode in (0, 1), done.stderr
    return done.stderr if done.returncode else np.load(folder / "out.npy")


def strided(buffer, offset, shape, strides):
    return np.lib.stride_tricks.as_strided(
        buffer[offset:], shape, [8 * stride for stride in strides]
    )


def square(buffer, offset):
    return buffer[offset : offset + 90000].reshape(300, 300)


# Two inputs and two outputs, or a word that the error must contain.
MAPS = {
    "shifted right": (lambda b: (b[:99999], b[:1], b[1:100000], b[-99999:]), None),
    "shifted left": (lambda b: (b[1:100000], b[:1], b[:99999], b[-99999:]), None),
    "in place, swapped": (lambda b: (b[:70], b[70:140], b[70:140], b[:70]), None),
    "reversed onto itself": (lambda b: (b[98::-1], b[:99], b[:99], b[99:198]), None),
    "interleaved outputs": (
        lambda b: (b[:500], b[9:509], b[:1000:2], b[1:1000:2]),
        None,
    ),
    "transposed onto itself": (
        lambda b: (square(b, 0).T, square(b, 0)[7], square(b, 0), square(b, 90000).T),
        None,
    ),
    "column and row": (
        lambda b: (square(b, 0)[:, :1], b[:300], square(b, 90000), square(b, 180000)),
        None,
    ),
    "rank 0": (lambda b: tuple(b[k : k + 1].reshape(()) for k in range(4)), None),
    "empty": (lambda b: (b[:1], b[:0], *[strided(b, 0, (2, 0), (0, 0))] * 2), None),
    "woven but disjoint": (
        lambda b: (
            b[50:52],
            b[60:61],
            *(strided(b, k, (3, 2), (2, 3)) for k in (0, 20)),
        ),
        None,
    ),
    "input too long": (lambda b: (b[:3], b[:2], b[10:12], b[20:22]), "broadcast"),
    "output of size 1": (lambda b: (b[:3], b[:3], b[10:11], b[20:21]), "broadcast"),
    "outputs differ": (lambda b: (b[:1], b[:1], b[10:13], b[20:21]), "broadcast"),
    "outputs meet": (lambda b: (b[:5], b[:5], b[10:15], b[14:19]), "overlap"),
    "output of stride 0": (
        lambda b: (b[:5], b[:5], strided(b, 9, (5,), (0,)), b[20:25]),
        "overlap",
    ),
    "output folds on itself": (
        lambda b: (b[:2], b[:2], *(strided(b, k, (3, 2), (2, 4)) for k in (10, 30))),
        "overlap",
    ),
}

REDUCTIONS = {
    "contiguous": lambda b: b[3:50001],
    "reversed": lambda b: b[9000::-3],
    "transposed": lambda b: square(b, 0).T[:41],
    "broadcast": lambda b: strided(b, 0, (70, 3, 33), (0, 1, 5)),
    "short": lambda b: b[:5],
    "rank 0": lambda b: b[:1].reshape(()),
    "empty": lambda b: strided(b, 0, (2, 0), (1, 1)),
}


def check_maps(through_loops):
    work = (
        "kin.map @sum_and_difference ins(%v0, %v1 : {0}, {1}) outs(%v2, %v3 : {2}, {3})"
    )
    for name, (make_views, error) in MAPS.items():
        buffer = make_buffer(np.int64)
        x, y, total, difference = views = make_views(buffer)
        actual = run(buffer, views, work, "%buffer", through_loops)
        if error:
            assert isinstance(actual, str), name
            assert error in actual.split("error:")[1].splitlines()[0], (name, actual)
        else:
            total[...], difference[...] = x + y, x - y
            assert np.array_equal(actual, buffer), (name, actual)


def check_order(through_loops):
    buffer = make_buffer(np.int64)
    for name, make_view in REDUCTIONS.items():
        view = make_view(buffer)
        composed = 2**32 + 7
        for element in view.ravel().tolist():
            composed = compose(composed, element)
        summed = (2**32 + 7 + sum(view.ravel().tolist())) % 2**64
        for callee, expected in (("@compose", composed), ('"arith.addi"', summed)):
            work = (
                "%init = arith.constant 0x100000007 : i64\n"
                f"%r = kin.reduce {callee} ins(%v0 : {{0}}) init(%init : i64)"
            )
            actual = run(buffer, [view], work, "%r", through_loops)
            assert int(actual) % 2**64 == expected, (name, callee)


def check_float_sum_bits():
    """The same numbers in the same shape, wherever they lie and whoever adds."""
    work = (
        "%init = arith.constant 0.5 : f64\n"
        '%r = kin.reduce "arith.addf" ins(%v0 : {0}) init(%init : f64)'
    )
    values = square(make_buffer(np.float64), 0).copy()
    sums = set()
    for threads, make_view in (
        (1, lambda b: square(b, 0)),
        (2, lambda b: square(b, 3)),
        (5, lambda b: square(b, 0).T),
        (64, lambda b: strided(b, 500000, (300, 300), (-901, 3))),
    ):
        buffer = np.zeros(SIZE)
        view = make_view(buffer)
        view[...] = values
        sums.add(float(run(buffer, [view], work, "%r", flags=[f"--threads={threads}"])))
    assert len(sums) == 1, sums
    assert np.isclose(sums.pop(), values.sum() + 0.5, rtol=1e-12)


def main():
    for loops in (False, True):
        check_maps(loops)
        check_order(loops)
    check_float_sum_bits()


if __name__ == "__main__":
    main()
