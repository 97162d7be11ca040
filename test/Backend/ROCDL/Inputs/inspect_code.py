"""Compiles a file for AMD's chips, and checks what every code object must be.

Usage: inspect_code.py SOURCE OUTPUT CHIPS [--allow-scratch]

SOURCE may be `random`, for the differential test's kernels. The disassembly for
each chip goes to OUTPUT.CHIP.s.
"""

import re
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[3] / "Transforms/Kernels/Inputs"))
from random_kernels import make_batch

WAVEFRONTS = {"gfx90a": "64", "gfx942": "64", "gfx1100": "32"}


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def inspect(source, output, chip, allows_scratch):
    code = f"{output}.{chip}.hsaco"
    run("kin-compile", source, f"--offload={chip}", "-o", code)
    Path(f"{output}.{chip}.s").write_text(run("llvm-objdump", "-d", code))
    undefined = run("llvm-nm", "--undefined-only", code)
    assert not undefined, undefined
    notes = run("llvm-readelf", "--notes", code)
    assert f"amdgcn-amd-amdhsa--{chip}\n" in notes

    def values(key):
        return set(re.findall(rf"\.{key}: +(\w+)", notes))

    assert values("wavefront_size") == {WAVEFRONTS[chip]}, notes
    assert values("vgpr_spill_count") == {"0"} or allows_scratch, notes
    assert values("sgpr_spill_count") == {"0"} or allows_scratch, notes
    assert values("private_segment_fixed_size") == {"0"} or allows_scratch, notes


def main():
    source, output, chips = sys.argv[1:4]
    if source == "random":
        source = f"{output}.mlir"
        Path(source).write_text(make_batch(range(8)).source)
    for chip in chips.split(","):
        inspect(source, output, chip, "--allow-scratch" in sys.argv)


main()
