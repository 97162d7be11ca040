"""Sets of cases. Between them they reach every path of the generated code."""

from itertools import product

from fft_cases import Case

LAYOUTS = ["natural", "packed", "full"]
PRECISIONS = ["f32", "f64"]
KINDS = ["forward", "inverse", "r2c", "c2r"]


def vary(form, sizes):
    """Each size once, with the kinds and precisions in turn."""
    return [
        Case(form, size, KINDS[n % 4], PRECISIONS[n // 4 % 2])
        for n, size in enumerate(sizes)
    ]


def real(form, size, **fields):
    """Each layout and mode in both directions, with the precisions in turn."""
    options = product(["normal", "folded"], LAYOUTS, ["r2c", "c2r"])
    return [
        Case(form, size, kind, PRECISIONS[n // 3 % 2], layout, mode, **fields)
        for n, (mode, layout, kind) in enumerate(options)
    ]


SUITES = {
    # Rader's primes are from 29, and 59 takes Rader twice.
    "thread": [
        *vary("thread", [2, 3, 5, 7, 9, 11, 15, 25, 29, 23, 30, 49, 64, 32, 48, 16]),
        Case("thread", 59, arrays="dynamic"),
        Case("thread", 64, "inverse"),
        Case("thread", 16, "inverse", "f64"),
    ],
    "thread-real": [*real("thread", 2), *real("thread", 10), *real("thread", 32)[::5]],
    "registers": [
        *vary("registers", [96, 125, 105, 81, 256, 210, 13, 1024]),
        Case("registers", 4096, "inverse", arrays="dynamic"),
        Case("registers", 32, per_item=1, batch=2, arrays="bytes"),
        Case("registers", 20, "inverse", "f64", per_item=8, batch=3),
    ],
    "registers-real": real("registers", 24, per_item=3, batch=2),
    "shared": [
        *vary("shared", [128, 100, 45, 512, 7, 64, 1000, 36]),
        Case("shared", 15, "r2c", per_item=3, batch=3),
        Case("shared", 15, "c2r", "f64", per_item=5, batch=3, arrays="dynamic"),
        Case("shared", 9, "c2r", layout="full"),
    ],
    "shared-real": real("shared", 32, per_item=4, batch=2),
    "bluestein": [
        Case("registers", 67, "inverse", "f64", batch=2),
        Case("shared", 127, "r2c", arrays="tight", per_item=8),
        Case("shared", 142, "c2r", mode="folded", layout="packed", per_item=8),
    ],
    # The padded transform does not fit the group memory, and goes in two halves.
    "largest": [Case("registers", 4093, "forward", "f64", per_item=16)],
    # Each form with each kind and precision, for back ends that compile slowly.
    "short": [
        Case(form, size, kind, precision, batch=batch, per_item=per_item)
        for form, size, batch, per_item in [
            ("thread", 7, None, None),
            ("shared", 15, 3, 5),
            ("registers", 16, 2, 4),
        ]
        for kind, precision in product(KINDS, PRECISIONS)
    ],
}

# What the GPU pack runs, by provider. cuFFTDx supports each of its cases.
GPU_SUITES = {
    "cufftdx": [
        *vary("thread", [64, 31, 2]),
        *real("thread", 10)[2::6],
        *real("registers", 64, batch=2)[::3],
        *real("shared", 128, batch=3)[1::4],
        *vary("registers", [1000, 67, 127, 2039, 4096]),
        *vary("shared", [4096, 100, 81]),
        Case("shared", 81, "c2r", batch=3, arrays="dynamic"),
        Case("registers", 134, "r2c", layout="packed", batch=2, arrays="bytes"),
    ],
    "generic": [
        *SUITES["short"][::2],
        *SUITES["thread"][8::4],
        *SUITES["registers"][1::2],
        *SUITES["registers-real"][::2],
        *SUITES["shared"][1::2],
        *SUITES["shared-real"][1::2],
        *SUITES["bluestein"],
        *SUITES["largest"],
    ],
}
