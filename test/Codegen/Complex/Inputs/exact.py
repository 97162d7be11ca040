"""Usage: exact.py FOLDER"""

import itertools
import subprocess
import sys
from math import inf, nan
from pathlib import Path

import numpy as np

FOLDER = Path(sys.argv[1])
FOLDER.mkdir(parents=True, exist_ok=True)


def run(bodies, pairs):
    """For each body, what it makes `%r` for each pair of `%z` and `%w`."""
    for name, column in zip("zw", zip(*pairs, strict=True), strict=True):
        np.save(FOLDER / f"{name}.npy", np.array(column, complex))
    source = f"!c = complex<f64>\n!array = memref<{len(pairs)}x!c>\n"
    maps = ""
    for i, body in enumerate(bodies):
        source += f"func.func private @f{i}(%z: !c, %w: !c) -> !c {{"
        source += f"{body}\nreturn %r : !c }}\n"
        maps += f"%r{i} = memref.alloc() : !array\n"
        maps += f"kin.map @f{i} ins(%z, %w : !array, !array) outs(%r{i} : !array)\n"
    results = [f"r{i}" for i in range(len(bodies))]
    arrays = ", ".join(["!array"] * len(bodies))
    source += f"func.func @main(%z: !array, %w: !array) -> ({arrays}) {{\n{maps}"
    source += f"return {', '.join(f'%{name}' for name in results)} : {arrays} }}"
    command = ["kin-run", "-", "--input=z.npy", "--input=w.npy"]
    command += [f"--output={name}.npy" for name in results]
    subprocess.run(command, input=source, text=True, cwd=FOLDER, check=True)
    return [np.load(FOLDER / f"{name}.npy").tolist() for name in results]


def assert_same(found, expected):
    """The text of a number shows the signs of its zeros, and not of its NaNs."""
    for i, pair in enumerate(zip(found, expected, strict=True)):
        assert repr(pair[0]) == repr(complex(pair[1])), (i, *pair)


def check_table(op, table):
    (found,) = run([f"%r = complex.{op} %z, %w : !c"], [row[:2] for row in table])
    assert_same(found, [row[2] for row in table])


def check_quotients():
    huge, tiny = 2.0**1023, 5e-324
    ordinary = itertools.product([1 + 2j, 0.3 - 7j, -2, 0j], [3 - 1j, 0.1 + 7j, -5, 2j])
    check_table(
        "div",
        [
            *((z, w, complex(z) / w) for z, w in ordinary),
            (complex(huge, huge), complex(huge, huge), 1),
            (complex(huge, huge), 1 + 1j, huge),
            (1 + 1j, complex(huge, huge), 1 / huge),
            (complex(5 * tiny, 0), complex(2 * tiny, tiny), 2 - 1j),
            (1 - 1j, 0, complex(inf, -inf)),
            (1, 0, complex(inf, nan)),
            (0, 0, complex(nan, nan)),
            (complex(inf, inf), 1, complex(inf, inf)),
            (complex(huge, huge), complex(inf, inf), 0),
            (complex(inf, 0), complex(inf, 0), complex(nan, nan)),
            (nan, 1, complex(nan, nan)),
        ],
    )


def check_whole_powers():
    bases = [3 + 4j, 1j, -2 + 0j, complex(2, -0.0), 0.3 - 1.1j]
    powers = [0, 1, 2, 3, 4, 7, 99, -1, -2, -5]
    pairs = list(itertools.product(bases, powers))
    by_integer = """%x = complex.re %w : !c
        %n = arith.fptosi %x : f64 to i8
        %r = complex.powi %z, %n : !c, i8"""
    by_constant = [
        f"%n = complex.constant [{n}.0, 0.0] : !c\n%r = complex.pow %z, %n : !c"
        for n in powers
    ]
    found = run(["%r = complex.pow %z, %w : !c", by_integer, *by_constant], pairs)
    assert found[0] == [z**n for z, n in pairs]
    assert_same(found[1], found[0])
    known = [found[2 + powers.index(n)][i] for i, (_, n) in enumerate(pairs)]
    assert_same(known, found[0])


def check_special_powers():
    check_table(
        "pow",
        [
            (9, 0.5, 3),
            (2, 200, 2.0**200),
            (complex(nan, inf), 0, 1),
            (0, 0, 1),
            (0, 2.5 + 1j, 0),
            (0, -1, complex(nan, nan)),
            (0, 1j, complex(nan, nan)),
            (inf, 0.5, inf),
            (1e200 + 1e200j, -2, 0),
        ],
    )


def check_real_angles():
    reals = [0.0, -0.0, 1.0, -1.0, inf, -inf]
    pairs = itertools.product(reals, reals)
    check_table("atan2", [(y, x, np.arctan2(y, x)) for y, x in pairs])


def check_narrow_types():
    """The squares and the exponential here are beyond the range of f16."""
    narrow = """%x = complex.re %z : !c
        %y = complex.im %z : !c
        %xh = arith.truncf %x : f64 to f16
        %yh = arith.truncf %y : f64 to f16
        %h = complex.create %xh, %yh : complex<f16>
        {}
        %uh = complex.re %g : complex<f16>
        %vh = complex.im %g : complex<f16>
        %u = arith.extf %uh : f16 to f64
        %v = arith.extf %vh : f16 to f64
        %r = complex.create %u, %v : !c"""
    steps = [
        "%g = complex.sqrt %h : complex<f16>",
        "%g = kin.complex cosh %h : complex<f16>",
        """%bits = complex.bitcast %h : complex<f16> to i32
        %sign = arith.constant 0x8000 : i32
        %flipped = arith.xori %bits, %sign : i32
        %g = complex.bitcast %flipped : i32 to complex<f16>""",
    ]
    given = np.array([11.5 + 1j, 2 + 4096j, -9 - 0.25j])
    found = run([narrow.format(step) for step in steps], [(z, 0) for z in given])
    exact = np.sqrt(given), np.cosh(given), -given.conj()
    for ours, theirs in zip(found, exact, strict=True):
        rounded = theirs.view(float).astype(np.float16).astype(float)
        assert_same(ours, rounded.view(complex))


check_quotients()
check_whole_powers()
check_special_powers()
check_real_angles()
check_narrow_types()
