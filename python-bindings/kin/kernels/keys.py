"""What a kernel is compiled for, and how a launch's arguments choose that."""

import inspect
from collections.abc import Sequence
from typing import NamedTuple

from kin import errors, types
from kin.compilation import placement
from kin.compilation.arguments import change_arrays, infer_type, typeof
from kin.frontend.definitions import signatures
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.ir.values import leaf_types
from kin.kernels.memory import GROUP_SPACE, LocalAccessor, WholeArray
from kin.runtime import devices
from kin.runtime.devices import Device
from kin.types.data import check_tuple
from kin.types.items import ItemType, NdItemType, PositionType


class LaunchKey(NamedTuple):
    item: PositionType
    #: As the kernel sees them, with no device's memory space.
    arguments: tuple[types.Type, ...]
    #: Where the launch's arrays are, or None on the host.
    device: Device | None = None
    #: What more is known of each argument, unless a signature gave their types.
    infos: tuple[TypeInfo, ...] = ()
    #: How many of the item and the arguments are for no parameter; see `Implicit`.
    num_hidden: int = 0
    #: Where it runs on NumPy's arrays, if the kernel itself does not say.
    default: str | None = None

    @property
    def signature(self) -> tuple[types.Type, ...]:
        return self.item, *self.arguments

    @property
    def parameters(self) -> tuple[TypeInfo, ...]:
        return TypeInfo(self.item), *(self.infos or map(TypeInfo, self.arguments))


def _typeof(value: object) -> types.Type:
    if isinstance(value, LocalAccessor):
        dtype = types.from_dtype(value.dtype)
        return WholeArray(dtype, [None] * len(value.shape), GROUP_SPACE)
    if isinstance(value, tuple):
        check_tuple(value)
        return types.Tuple(map(_typeof, value), [type(value)])
    return typeof(value)


def _find_device(routine: Routine, arguments: dict[str, types.Type]) -> Device | None:
    arrays = [
        (f"'{parameter}'", devices.device_of(leaf.space) if leaf.space else None)
        for parameter, argument in arguments.items()
        for leaf in leaf_types(argument)
        if isinstance(leaf, types.Array) and not isinstance(leaf, WholeArray)
    ]
    if not (arrays or routine.hardware or routine.hides_item):
        raise errors.ArgumentError(
            f"'{routine.function.__name__}' has no array to say where it runs",
            hint="pass one, or give kin.kernel a hardware=",
        )
    return placement.find_common_device(routine, arrays)


def lists_item(signature: types.Signature) -> bool:
    return bool(signature.args) and isinstance(signature.args[0], PositionType)


def _apply_signature(
    routine: Routine, item: PositionType, given: Sequence[types.Type]
) -> list[types.Type]:
    """The types of the signature that fits. A `LocalAccessor` keeps its own."""
    plain = [t.copy(space="") if isinstance(t, WholeArray) else t for t in given]
    first = item, *plain[: routine.hides_item]
    listed = [
        each if lists_item(each) else types.Signature(None, (*first, *each.args))
        for each in routine.signatures
    ]
    chosen = signatures.select(routine.function.__name__, listed, [item, *plain])
    pairs = zip(given, chosen.args[1:], strict=True)
    return [own if isinstance(own, WholeArray) else wanted for own, wanted in pairs]


def choose(
    routine: Routine, sizes: Sequence[int], local: Sequence[int], *args: object
) -> LaunchKey:
    """`local` is empty for a `Range`. `args` has a value for each parameter."""
    item = (NdItemType if local else ItemType)(len(sizes))
    own = list(inspect.signature(routine.function, follow_wrapped=False).parameters)
    parameters = ["shared bytes", *own] if routine.hides_item else own[1:]
    given = {}
    for parameter, value in zip(parameters, args, strict=False):
        which = f"argument '{parameter}' of '{routine.function.__name__}'"
        type = given[parameter] = infer_type(which, value, _typeof)
        for leaf in leaf_types(type):
            if leaf.ir_types and not isinstance(leaf, types.Scalar | types.Array):
                raise errors.ArgumentError(
                    f"{which}: a kernel cannot take {leaf}",
                    hint="convert it with np.asarray()",
                )
        if not local and any(isinstance(t, WholeArray) for t in leaf_types(type)):
            raise errors.ArgumentError(
                f"{which}: a LocalAccessor needs the groups of a kin.NdRange"
            )
    device = _find_device(routine, given)
    arguments = [change_arrays(each, space="") for each in given.values()]
    key = LaunchKey(item, tuple(arguments), device, num_hidden=2 * routine.hides_item)
    if routine.signatures:
        return key._replace(arguments=tuple(_apply_signature(routine, item, arguments)))
    return key._replace(infos=tuple(map(TypeInfo.of_object, arguments, args)))
