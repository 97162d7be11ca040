"""The MLIR contexts that Kin compiles in, and what is installed into each.

A context serves one thread at a time. Each piece of work borrows an idle one, so
threads compile at once, a provider may compile, and `fork` finds no lock held.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kin import _kin

Step = Callable[[_kin.Context], None]

# A context never frees a type or an attribute, so it is dropped after this many uses.
_MAX_USES = 500

_steps: list[Step] = []

# NVIDIA's wheels are where this Python's packages are, even if no shell activated it.
for _folder in sys.path:
    if os.path.isdir(_home := os.path.abspath(f"{_folder}/nvidia/cu13")):
        _kin.add_cuda_home(os.fsencode(_home))
# Intel's are in its prefix, where the OpenCL loader does not look.
if os.path.exists(f"{sys.prefix}/lib/libintelocl.so"):
    os.environ.setdefault("KIN_INTEL_OPENCL", f"{sys.prefix}/lib")


class PooledContext(_kin.Context):
    #: How many of the steps have been run on it.
    installed = 0
    uses = 0


_idle: list[PooledContext] = []


@contextmanager
def borrow(*, is_last_use: bool = False) -> Iterator[PooledContext]:
    """A context with all that has been installed. Keep none of its modules."""
    try:
        context = _idle.pop()
    except IndexError:
        context = PooledContext()
    for step in _steps[context.installed :]:
        step(context)
        context.installed += 1
    try:
        yield context
    finally:
        context.uses += 1
        if context.uses < _MAX_USES and not is_last_use:
            _idle.append(context)


def install(step: Step) -> None:
    """Has `step` run once on each context before its next use.

    It is tried at once, and is not installed if it raises.
    """
    with borrow() as context:
        step(context)
        _steps.append(step)
        if _steps[context.installed] is step:
            context.installed += 1
        else:
            # Another thread's step came first, so this context has the wrong order.
            context.uses = _MAX_USES
