"""What a launch passes to all of a kernel's functions, though none of them names it."""

from typing import NamedTuple

from kin.frontend.calls.instances import FunctionBuilder
from kin.frontend.ir.values import NONE, Value


class Implicit(NamedTuple):
    """Each is `NONE` if the launch lacks it."""

    #: For a kernel in CUDA's style, the work item.
    item: Value = NONE
    #: For the same, the bytes of group memory that the launch has asked for.
    shared: Value = NONE
    #: For a kernel that prints; see `printing`.
    log: Value = NONE


def get_implicit(b: FunctionBuilder) -> Implicit:
    return Implicit(*b.implicit.items) if b.implicit else Implicit()
