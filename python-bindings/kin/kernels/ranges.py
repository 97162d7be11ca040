"""The shapes of launches."""

import math
import operator
from collections.abc import Iterable
from typing import Self, SupportsIndex

from kin import errors


class Range(tuple[int, ...]):
    """The number of work items in each of 1 to 3 dimensions, the last fastest."""

    __slots__ = ()

    def __new__(cls, *sizes: SupportsIndex) -> Self:
        try:
            made = tuple.__new__(cls, map(operator.index, sizes))
        except TypeError:
            raise errors.ArgumentError(
                f"a range's sizes are integers, as in Range(8, 4), not {sizes}"
            ) from None
        if not 1 <= len(made) <= 3:
            raise errors.ArgumentError(
                f"a range has 1 to 3 dimensions, not {len(made)}"
            )
        count = 1
        for size in made:
            if size < 0:
                raise errors.ArgumentError(f"{made} has a negative size")
            count *= size or 1
        if count >= 1 << 63:
            raise errors.ArgumentRangeError(f"{made} is too large to count in 64 bits")
        return made

    def __getnewargs__(self) -> tuple[int, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        return f"Range({', '.join(map(str, self))})"

    @property
    def ndim(self) -> int:
        return len(self)

    @property
    def dim0(self) -> int:
        return self[0]

    @property
    def dim1(self) -> int:
        """As in numba-dpex, a missing dimension is -1."""
        return self[1] if len(self) > 1 else -1

    @property
    def dim2(self) -> int:
        return self[2] if len(self) > 2 else -1

    def get(self, dimension: int) -> int:
        return self[dimension]

    def size(self) -> int:
        return math.prod(self)


Shape = SupportsIndex | Iterable[SupportsIndex]


def as_range(sizes: Shape) -> Range:
    if isinstance(sizes, Range):
        return sizes
    return Range(*sizes) if isinstance(sizes, Iterable) else Range(sizes)


class NdRange:
    """A range whose work items form groups of `local_size`."""

    __slots__ = ("global_range", "local_range")

    def __init__(self, global_size: Shape, local_size: Shape) -> None:
        self.global_range = as_range(global_size)
        self.local_range = as_range(local_size)
        if len(self.global_range) != len(self.local_range):
            raise errors.ArgumentError(
                f"{self} needs as many local sizes as it has dimensions"
            )

    def __repr__(self) -> str:
        return f"NdRange({tuple(self.global_range)}, {tuple(self.local_range)})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NdRange) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash((self.global_range, self.local_range))

    def get_global_range(self) -> Range:
        return self.global_range

    def get_local_range(self) -> Range:
        return self.local_range
