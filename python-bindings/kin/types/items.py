"""The types that only a kernel's signature names."""

from kin.types.base import Type
from kin.types.data import Array, float64, from_dtype


class PositionType(Type):
    """What the types of items and groups share."""

    _mnemonic = "nd_item"

    def __init__(self, ndim: int) -> None:
        if ndim not in (1, 2, 3):
            raise TypeError(f"a work item has 1 to 3 dimensions, not {ndim!r}")
        self.ndim = ndim
        self.name = f"{type(self).__name__}({ndim})"
        self.ir_types = (f"!kin.{self._mnemonic}<{ndim}>",)


class ItemType(PositionType):
    """The type of a work item of a `Range`."""

    _mnemonic = "item"


class NdItemType(PositionType):
    """The type of a work item of an `NdRange`."""


class GroupType(PositionType):
    """The type of `item.get_group()`. The item itself stands for it."""


def usm_ndarray(
    ndim: int,
    layout: str = "C",
    dtype: object = float64,
    usm_type: str = "device",
    device: object = None,
    queue: object = None,
    readonly: bool = False,
) -> Array:
    """An array's type. It has no place, as a signature holds on every device."""
    if usm_type not in ("device", "shared", "host"):
        raise TypeError(f"usm_type is 'device', 'shared' or 'host', not {usm_type!r}")
    return Array(from_dtype(dtype), ndim, layout, readonly)
