"""The decorators that declare overloads, intrinsics and C functions."""

from kin.extending.intrinsics import intrinsic
from kin.extending.overloads import (
    overload,
    overload_attribute,
    overload_method,
    register_jitable,
)
from kin.frontend.definitions.registry import routine_of

__all__ = [
    "intrinsic",
    "is_jitted",
    "overload",
    "overload_attribute",
    "overload_method",
    "register_jitable",
]


def is_jitted(function: object) -> bool:
    return routine_of(function) is not None
