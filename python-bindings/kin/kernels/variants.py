"""What a kernel is compiled for, and how a launch's arguments choose that."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from typing import NamedTuple

from kin import errors, types
from kin.compilation.arguments import refuse, typeof
from kin.errors import Note
from kin.frontend.definitions import signatures
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.ir.values import leaf_types
from kin.kernels.memory import GROUP_SPACE, LocalAccessor, WholeArray
from kin.mlir import hardware
from kin.runtime import devices
from kin.types.data import check_tuple
from kin.types.items import ItemType, NdItemType, PositionType


class Variant(NamedTuple):
    item: PositionType
    #: As the kernel sees them, with no device's memory space.
    arguments: tuple[types.Type, ...]
    #: Of the launch's arrays.
    space: str = ""
    #: For each argument, unless a signature gave their types.
    infos: tuple[TypeInfo, ...] = ()

    @property
    def signature(self) -> tuple[types.Type, ...]:
        return self.item, *self.arguments

    @property
    def parameters(self) -> tuple[TypeInfo, ...]:
        return TypeInfo(self.item), *(self.infos or map(TypeInfo, self.arguments))


def in_space(type: types.Type, space: str) -> types.Type:
    """`type` with the arrays of the launch in `space`."""
    if isinstance(type, types.Tuple):
        return types.Tuple([in_space(item, space) for item in type], type.classes)
    if isinstance(type, types.Array) and not isinstance(type, WholeArray):
        return type.copy(space=space)
    return type


def _typeof(value: object) -> types.Type:
    if isinstance(value, LocalAccessor):
        dtype = types.from_dtype(value.dtype)
        return WholeArray(dtype, [None] * len(value.shape), GROUP_SPACE)
    if isinstance(value, tuple):
        check_tuple(value)
        return types.Tuple(map(_typeof, value), [type(value)])
    return typeof(value)


def _find_space(routine: Routine, arguments: dict[str, types.Type]) -> str:
    """Compute follows data, so the arrays must all be in one memory space."""
    name = routine.function.__name__
    first: dict[str, str] = {}
    for parameter, argument in arguments.items():
        for type in leaf_types(argument):
            if isinstance(type, types.Array) and not isinstance(type, WholeArray):
                first.setdefault(type.space, parameter)
    if len(first) > 1:
        places = (
            f"'{parameter}' is on {devices.device_of(space) if space else 'the host'}"
            for space, parameter in first.items()
        )
        raise errors.ArgumentError(
            f"'{name}' has arrays in two places: {', but '.join(places)}",
            notes=[Note("move them with kin.to_device or kin.to_host")],
        )
    if not first and routine.hardware is None:
        raise errors.ArgumentError(
            f"'{name}' has no array to say where it runs",
            notes=[Note("pass one, or give kin.kernel a hardware=")],
        )
    return next(iter(first), "")


def find_hardware(routine: Routine, space: str) -> str:
    """Where a kernel runs on arrays in `space`."""
    pinned = None if routine.hardware == "generic" else routine.hardware
    if not space:
        return pinned or "native"
    device = devices.device_of(space)
    if pinned is None or pinned in hardware.lookup(device.family).path:
        return device.hardware
    if device.family in hardware.lookup(pinned).path:
        return pinned
    raise errors.ArgumentError(
        f"'{routine.function.__name__}' runs on {pinned}, "
        f"but its arrays are on {device}",
        notes=[Note("move them with kin.to_device, or drop the kernel's hardware=")],
    )


def lists_item(signature: types.Signature) -> bool:
    return bool(signature.args) and isinstance(signature.args[0], PositionType)


def _fit(
    routine: Routine, item: PositionType, given: Sequence[types.Type]
) -> list[types.Type]:
    """Group memory stays where it is, whatever array the signature names."""
    listed = [
        each if lists_item(each) else types.Signature(None, (item, *each.args))
        for each in routine.signatures
    ]
    plain = [t.copy(space="") if isinstance(t, WholeArray) else t for t in given]
    try:
        chosen = signatures.select(routine.function.__name__, listed, [item, *plain])
    except TypeError as problem:
        raise errors.ArgumentError(str(problem)) from None
    pairs = zip(given, chosen.args[1:], strict=True)
    return [own if isinstance(own, WholeArray) else wanted for own, wanted in pairs]


def choose(
    routine: Routine, sizes: Sequence[int], local: Sequence[int], *args: object
) -> Variant:
    """`local` is empty for a `Range`. `args` has a value for each parameter."""
    item = (NdItemType if local else ItemType)(len(sizes))
    _, *parameters = inspect.signature(
        routine.function, follow_wrapped=False
    ).parameters
    given = {}
    for parameter, value in zip(parameters, args, strict=False):
        which = f"argument '{parameter}' of '{routine.function.__name__}'"
        try:
            type = given[parameter] = _typeof(value)
        except TypeError as problem:
            raise refuse(which, value, problem) from None
        if not local and any(isinstance(t, WholeArray) for t in leaf_types(type)):
            raise errors.ArgumentError(
                f"{which}: a LocalAccessor needs the groups of a kin.NdRange"
            )
    space = _find_space(routine, given)
    arguments = [in_space(each, "") for each in given.values()]
    if routine.signatures:
        return Variant(item, tuple(_fit(routine, item, arguments)), space)
    infos = tuple(map(TypeInfo.of_object, arguments, args))
    return Variant(item, tuple(arguments), space, infos)
