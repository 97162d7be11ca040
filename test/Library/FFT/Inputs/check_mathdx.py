"""Compares Kin's queries with what libmathdx reports for the same transforms."""

import ctypes
import re
import subprocess
import sys
import sysconfig
from collections import Counter
from contextlib import suppress
from ctypes import byref, c_int, c_longlong, c_size_t
from dataclasses import replace
from itertools import product

from fft_cases import Case, query
from fft_suites import KINDS, LAYOUTS, PRECISIONS

TRAITS = {
    "implicit_type_batching": 3, "elements_per_thread": 4, "storage_size": 5,
    "stride": 6, "input_length": 11, "output_length": 12, "input_ept": 13,
    "output_ept": 14,
}  # fmt: skip
BLOCK_TRAITS = {"shared_memory_size": 8, "ffts_per_block": 9}
BLOCK_DIM = 7
TYPES = {12: "f32", 13: "complex<f32>", 14: "f64", 15: "complex<f64>"}


def load():
    # Without a toolkit, NVRTC is a package too, and libmathdx finds it by itself.
    with suppress(OSError):
        ctypes.CDLL("/usr/local/cuda/lib64/libnvrtc.so.13")
    packages = sysconfig.get_path("platlib")
    return ctypes.CDLL(f"{packages}/nvidia/cu13/lib/libmathdx.so.0")


def ask_mathdx(library, case, answers, sm):
    """Its traits under Kin's tunings, or None if it has no such transform."""

    def call(name, *arguments):
        assert getattr(library, f"cufftdx{name}")(*arguments) == 0, (name, case)

    handle, is_block = c_longlong(), case.form != "thread"
    call("CreateDescriptor", byref(handle))
    operators = {
        0: case.size,
        1: case.kind in ("inverse", "c2r"),
        2: {"r2c": 1, "c2r": 2}.get(case.kind, 0),
        3: 5 + PRECISIONS.index(case.precision),
        4: 10 * sm,
        5: is_block,
        10: 0,
    }
    if is_block:
        operators |= {6: answers["ffts_per_block"], 7: answers["elements_per_thread"]}
    for operator, value in operators.items():
        call("SetOperatorInt64", handle, operator, c_longlong(value))
    if case.is_real:
        options = (c_longlong * 2)(LAYOUTS.index(case.layout), case.mode == "folded")
        call("SetOperatorInt64s", handle, 9, c_size_t(2), options)

    small, number, triple = c_int(), c_longlong(), (c_longlong * 3)()
    call("IsSupported", handle, byref(small))
    if not small.value:
        return None
    traits = {"types": []}
    for name, trait in (TRAITS | (BLOCK_TRAITS if is_block else {})).items():
        call("GetTraitInt64", handle, trait, byref(number))
        traits[name] = number.value
    for trait in range(3):
        call("GetTraitCommondxDataType", handle, trait, byref(small))
        traits["types"].append(TYPES[small.value])
    if is_block:
        call("GetTraitInt64s", handle, BLOCK_DIM, c_size_t(3), triple)
        traits["block_dim"] = list(triple)
    call("DestroyDescriptor", handle)
    return traits


def query_types(cases):
    keys = '["value_type", "input_type", "output_type"]'
    fields = [re.search(r"\{.*\}", case.descriptor)[0] for case in cases]
    requests = ",".join(
        f'{{library = "fft", fields = {text}, keys = {keys}}}' for text in fields
    )
    output = subprocess.check_output(
        ["kin-polynomial-opt", "--ask-descriptors"],
        input=f"module attributes {{test.requests = [{requests}]}} {{}}",
        text=True,
    )
    return [list(types) for types in re.findall(r"\}>, (\S+), (\S+), (\S+)\]", output)]


def make_cases():
    """Those that cuFFTDx must serve, and others that it may."""
    powers = [2**n for n in range(1, 13)]
    needed = [Case("thread", size) for size in range(2, 65)]
    needed += [Case("thread", size, precision="f64") for size in range(2, 41)]
    needed += [
        Case("registers", size, kind, precision)
        for size in [*powers, 3, 7, 31, 81, 96, 100, 125, 729, 1000, 2401, 67, 2039]
        for kind, precision in product(KINDS, PRECISIONS)
    ]
    shapes = [Case("thread", size) for size in (2, 6, 16, 64)]
    shapes += [Case("registers", size) for size in (8, 100, 134, 1024, 4096)]
    shapes += [Case("registers", 64, batch=3, per_item=n) for n in (2, 4, 16, 64)]
    others = [
        replace(shape, kind=kind, layout=layout, mode=mode)
        for shape in shapes
        for kind, layout, mode in product(["r2c", "c2r"], LAYOUTS, ["normal", "folded"])
    ]
    others += [Case("registers", size, batch=2) for size in range(2, 4097, 13)]
    return needed, others


def main():
    library = load()
    needed, others = make_cases()
    cases = needed + others
    kin = zip(cases, query(cases, on="on sm_90"), query_types(cases), strict=True)
    counts = Counter()
    for (case, answers, types), sm in product(kin, (75, 90)):
        theirs = ask_mathdx(library, case, answers, sm)
        # These are the reasons for which the provider declines.
        if (
            not theirs
            or theirs["stride"] != answers["stride"]
            or theirs.pop("shared_memory_size", 0) > answers["shared_memory_size"]
        ):
            verdict = "wrong" if case in needed else "declined"
        else:
            ours = answers | {"types": types}
            verdict = "same" if theirs.items() <= ours.items() else "wrong"
        if verdict == "wrong":
            print(f"{case} on sm_{sm}: Kin has {answers}, {types}; cuFFTDx {theirs}")
        counts[verdict] += 1
    print(dict(counts))
    sys.exit(counts["wrong"] > 0)


if __name__ == "__main__":
    main()
