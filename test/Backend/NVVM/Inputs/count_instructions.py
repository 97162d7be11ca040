"""Compares the examples' machine code for sm_80 with that in peers.cubin.

Usage: count_instructions.py EXAMPLES_FOLDER
"""

import re
import subprocess
import sys
from pathlib import Path

# An instruction has 16 bytes, and its opcode in the lowest 12 bits.
NOP, BRANCH, GLOBAL_LOAD = 0x918, 0x947, 0x981
KERNELS = {
    "stencil": ("diffuse", "diffuse"),
    "matmul": ("multiply", "multiply"),
    "tree_reduction": ("sum_groups", "sumGroups"),
    "histogram": ("count", "count"),
}


def read_kernels(path, name):
    """The instructions of each kernel whose symbol has `name`."""
    table = subprocess.check_output(["llvm-readelf", "-SW", path], text=True)
    contents = Path(path).read_bytes()
    pattern = rf"\.text\.(?:_Z\d+)?{name}\S*\s+PROGBITS\s+\S+ (\S+) (\S+)"
    for match in re.finditer(pattern, table):
        start, size = (int(digits, 16) for digits in match.groups())
        places = range(start, start + size, 16)
        yield [int.from_bytes(contents[at : at + 16], "little") for at in places]


def count_inner_loop(code):
    """Of the loop that reads global memory; without one, of the whole kernel."""
    opcodes = [instruction & 0xFFF for instruction in code]
    for end, instruction in enumerate(code, start=1):
        back = -(instruction >> 32) % 2**32 // 16
        is_loop = opcodes[end - 1] == BRANCH and back <= end
        if is_loop and GLOBAL_LOAD in opcodes[end - back : end]:
            return back
    return len(opcodes) - opcodes.count(NOP)


for example, (own_name, peer_name) in KERNELS.items():
    source = f"{sys.argv[1]}/{example}.mlir"
    subprocess.run(
        ["kin-compile", source, "--offload=sm_80", "-o", "own.cubin"], check=True
    )
    own = min(map(count_inner_loop, read_kernels("own.cubin", own_name)))
    [peer] = map(count_inner_loop, read_kernels("peers.cubin", peer_name))
    print(f"{example}: {own} instructions to nvcc's {peer}")
    assert 0.5 * peer < own <= 1.2 * peer
