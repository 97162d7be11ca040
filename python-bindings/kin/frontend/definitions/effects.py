"""What code may do that a `prange` loop around it, or its entry, must know."""

import enum
from typing import NamedTuple

from kin import types


class Effect(enum.Enum):
    #: It draws from the stream of `np.random`, of which each thread has one.
    DRAWS = enum.auto()
    #: It draws from a `Generator`, which threads cannot share.
    USES_GENERATOR = enum.auto()
    #: It prints in a kernel, whose launch must then bring a log.
    NEEDS_LOG = enum.auto()


class ChangesList(NamedTuple):
    """In a way that threads cannot share, as by changing its length."""

    type: types.List
