"""Usage: accuracy.py FOLDER [SAMPLES]

Prints the worst error of each function, and fails if one is out of bounds.
"""

import itertools
import re
import subprocess
import sys
from pathlib import Path

import mpmath as mp
import numpy as np
from functions import FUNCTIONS, join

FOLDER = Path(sys.argv[1])
SAMPLES = int(sys.argv[2]) if len(sys.argv) > 2 else 20
#: OpenCL allows its real functions several ULP, where the host's have one.
DEVICE_ALLOWANCE = 3
generator = np.random.default_rng(0)


def draw(low, high, count=SAMPLES):
    """Numbers of either sign, from the binades between two exponents."""
    sizes = generator.uniform(1, 2, count) * 2.0 ** generator.integers(low, high, count)
    return sizes * generator.choice([-1, 1], count)


def draw_complex(low, high):
    return join(draw(low, high), draw(low, high))


def grid(sizes):
    signed = np.array([*sizes, *(-size for size in sizes)])
    return join(*np.array(list(itertools.product(signed, signed))).T)


def make_unary(info):
    least, most = info.minexp - info.nmant, info.maxexp
    circle = np.exp(1j * generator.uniform(-np.pi, np.pi, SAMPLES))
    # From where the exponential overflows to where no factor can bring it back.
    steep = np.log(info.max) * generator.uniform(0.99, 2.1, SAMPLES)
    beside_axis = [
        join(draw(-2, 2), draw(least, -20)),
        join(np.sign(draw(0, 1)), draw(least, 0)),
        join(steep * np.sign(draw(0, 1)), draw(least, 2)),
        join(draw(0, most), draw(least, 4)),
    ]
    tiny, huge = float(info.smallest_subnormal), float(info.max)
    extremes = grid([tiny, 1, huge])
    return np.concatenate(
        [
            *(draw_complex(*span) for span in [(-3, 3), (-30, 8), (least, most)]),
            draw_complex(most - 3, most),
            draw_complex(least, least + 30),
            circle,
            circle - 1,
            np.sign(draw(0, 1)) + draw_complex(-20, -1),
            *beside_axis,
            *(join(z.imag, z.real) for z in beside_axis),
            extremes,
            grid([0.0, 0.5, 1, 2, 1000, huge, np.inf, np.nan]),
        ]
    )


def make_binary(name, info):
    least, most = info.minexp - info.nmant, info.maxexp
    spans = [(-3, 3), (-20, 20)]
    if name == "div":
        spans += [(least, most), (most - 3, most), (least, least + 30)]
    z, w = (np.concatenate([draw_complex(*span) for span in spans]) for _ in "zw")
    if name == "atan2":
        # Parts of very different sizes would be within rounding of a cut.
        spans = [(least + 30, most - 3), (most - 4, most - 3), (least + 9, least + 30)]
        z, w = (
            np.concatenate([each, *(draw_complex(-2, 2) * draw(*s) for s in spans)])
            for each in (z, w)
        )
    if name == "pow":
        w = np.concatenate([draw_complex(-3, 2), draw(-3, 2) + 0j])
    if name == "powi":
        z = np.concatenate([draw_complex(-3, 3), draw_complex(-1, 0)])
        w = np.concatenate([draw(0, 3), draw(3, 7)]).round() + 0j
    return z, w


def write_program(shape, part, mode):
    """It applies each function to its row of the arguments."""
    steps = "".join(
        re.sub(
            r"%(row|z|w|r|x|n|zero)\b",
            rf"%\g<1>{row}",
            f"""
          %row = arith.constant {row} : index
          %z = memref.load %zs[%row, %i] : !table
          %w = memref.load %ws[%row, %i] : !table
          {function.write(part)}
          memref.store %r, %zs[%row, %i] : !table""",
        )
        for row, function in enumerate(FUNCTIONS)
    )
    call = "func.call @column(%zs, %ws, %i) : (!table, !table, index) -> ()"
    loop = {
        "scalar": f"scf.for %i = %c0 to %count step %c1 {{ {call} }}",
        "lanes": f"scf.parallel (%i) = (%c0) to (%count) step (%c1) {{ {call} }}",
        "spirv": "kin.launch @item range(%count)"
        " args(%zs, %ws : !table, !table) on spirv",
    }[mode]
    return f"""
    !c = complex<{part}>
    !table = memref<{shape[0]}x{shape[1]}x!c>
    func.func private @column(%zs: !table, %ws: !table, %i: index) {{
      {steps}
      return
    }}
    kin.kernel private @item(%item: !kin.item<1>, %zs: !table, %ws: !table) {{
      %i = kin.id global %item[0] : !kin.item<1>
      {call}
      kin.return
    }}
    func.func @main(%zs: !table, %ws: !table) -> !table {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %count = arith.constant {shape[1]} : index
      {loop}
      return %zs : !table
    }}"""


def run(arguments, part, mode):
    for name, table in zip("zw", arguments, strict=True):
        np.save(FOLDER / f"{name}.npy", table)
    flags = ["--input=z.npy", "--input=w.npy", "--output=r.npy", "--explain"]
    done = subprocess.run(
        ["kin-run", "-", *flags],
        input=write_program(arguments[0].shape, part, mode),
        text=True,
        cwd=FOLDER,
        stderr=subprocess.PIPE,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    if mode == "lanes":
        assert "the loop is vectorized" in done.stderr, done.stderr
    return np.load(FOLDER / "r.npy")


def is_special(z):
    return ~np.isfinite(z) | (z.real == 0) | (z.imag == 0)


def to_long(x):
    """A long double holds every result, and its fraction of an ULP."""
    fraction, exponent = mp.frexp(x)
    high = float(fraction)
    whole = np.longdouble(high) + float(fraction - high)
    return np.ldexp(whole, max(-16000, min(16000, exponent)))


def find_exact(function, arguments):
    """The result for one set of arguments, and the growth of its bound."""
    parts = [x for z in arguments for x in (z.real, z.imag) if x]
    # In these, one part can be lost beside the other, or beside 1, even when squared.
    cancels = function.name.startswith(("log", "acos", "asin", "atan"))
    spread = max(abs(int(np.frexp(x)[1])) for x in parts) if cancels else 0
    with mp.workprec(250 + 3 * spread):
        given = [mp.mpc(float(z.real), float(z.imag)) for z in arguments]
        exact = mp.mpc(function.exact(*given))
        growth = float(function.growth(*given))
        return join(to_long(exact.real), to_long(exact.imag)), growth


def find_expected(function, z, w):
    expected, growth = np.zeros(len(z), np.clongdouble), np.ones(len(z))
    special = is_special(z)
    if function.special:
        expected[special] = function.special(z[special].astype(np.clongdouble))
        growth[special] = function.growth(np.nan_to_num(z[special], posinf=0, neginf=0))
    for i in np.flatnonzero(~special):
        expected[i], growth[i] = find_exact(function, (z[i], w[i])[: function.arity])
    return expected, growth


def measure(function, z, found, expected, growth):
    """The error of each result; infinite for a wrong special value."""
    info = np.finfo(z.dtype)
    errors = []
    for ours, exact in (found.real, expected.real), (found.imag, expected.imag):
        size = abs(exact if function.is_by_part else expected)
        ulp = np.ldexp(np.longdouble(info.eps), np.frexp(size)[1] - 1)
        ulp = np.where(size < info.smallest_normal, info.smallest_subnormal, ulp)
        # An infinity is the number after the largest.
        beyond = np.ldexp(np.longdouble(1), info.maxexp)
        gap = abs(np.clip(ours, -beyond, beyond) - np.clip(exact, -beyond, beyond))
        error = np.nan_to_num(gap / ulp / growth, nan=np.inf)
        # Beside a NaN, or with no angle, C leaves these signs open.
        is_open = (
            np.isnan(z) | np.isnan(expected) | (np.isinf(z.real) & np.isinf(z.imag))
        )
        is_open |= growth * info.eps > 1
        is_exact = (exact == 0) | np.isinf(exact)
        is_equal = (ours == exact) & (np.signbit(ours) == np.signbit(exact))
        is_equal |= is_open & (abs(ours) == abs(exact))
        error = np.where(is_exact & is_special(z), np.where(is_equal, 0, np.inf), error)
        error[np.isnan(z) & (abs(ours) == abs(exact.astype(info.dtype)))] = 0
        errors.append(
            np.where(np.isnan(exact), np.where(np.isnan(ours), 0, np.inf), error)
        )
    return np.maximum(*errors)


def check(dtype, part):
    info = np.finfo(dtype)
    unary = make_unary(info)
    given = [
        (unary, unary) if each.arity == 1 else make_binary(each.name, info)
        for each in FUNCTIONS
    ]
    tables = [
        np.array([np.resize(pair[side], len(unary)) for pair in given], dtype)
        for side in (0, 1)
    ]
    scalar, lanes, device = (run(tables, part, m) for m in ("scalar", "lanes", "spirv"))
    parts, others = scalar.view(info.dtype), lanes.view(info.dtype)
    assert parts[~np.isnan(parts)].tobytes() == others[~np.isnan(others)].tobytes()

    failures = 0
    for row, function in enumerate(FUNCTIONS):
        z, w = (table[row, : len(given[row][0])] for table in tables)
        expected, growth = find_expected(function, z, w)
        worst = []
        for results, allowance in (scalar, 1), (device, DEVICE_ALLOWANCE):
            found = results[row, : len(z)]
            errors = measure(function, z, found, expected, growth)
            worst.append(f"{errors.max():.1f}")
            wrong = np.flatnonzero(errors > function.bound * allowance)
            failures += len(wrong)
            for i in wrong[:3]:
                shown = ", ".join(map(str, (z[i], w[i])[: function.arity]))
                print(
                    f"  {function.name}({shown}) is {expected[i]!s}, not {found[i]!s}"
                )
        print(f"{function.name} in {part}: {worst[0]} on the host, {worst[1]} on spirv")
    return failures


FOLDER.mkdir(parents=True, exist_ok=True)
with np.errstate(all="ignore"):
    sys.exit(check(np.complex64, "f32") + check(np.complex128, "f64") > 0)
