"""Programs that put each part of the GPU stage on a device, with exact answers.

Usage: programs.py SCRATCH_FOLDER HARDWARE NAME...

`make_programs("sm_90")` yields them all. Each site says `on` that hardware, so
none can stay on the host.
"""

import sys
from pathlib import Path

import array_programs
import failure_programs
import kernel_programs
from program import check

MAKERS = {
    maker.__name__: maker
    for module in (kernel_programs, failure_programs, array_programs)
    for maker in module.MAKERS
}


def make_programs(hardware, names=MAKERS):
    for name in names:
        program = MAKERS[name]()
        program.source = program.source.replace("DEVICE", hardware)
        yield program


if __name__ == "__main__":
    for program in make_programs(sys.argv[2], sys.argv[3:]):
        check(program, Path(sys.argv[1]))
