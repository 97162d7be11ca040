"""`kin.kernel` and `kin.device_func`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, overload

from kin import errors, types
from kin.compilation import settings
from kin.compilation.arguments import change_arrays
from kin.compilation.decorated import Decorated, Function, Signatures, decorate
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.program import FunctionOptions, Program
from kin.kernels.dispatcher import Kernel


class DeviceFunction(Decorated):
    """What `kin.device_func` makes: a function for kernels to call."""

    _kind = "kin.device_func"

    def __init__(self, routine: Routine) -> None:
        super().__init__(routine)
        #: By this attribute, the front end knows that compiled code can call it.
        self._routine = routine

    def __call__(self, *args: object, **kwargs: object) -> Any:  # noqa: ANN401
        raise errors.ArgumentError(
            f"'{self.py_func.__name__}' is a device function; only kernels call it",
            hint="use its py_func, or decorate it with kin.jit instead",
        )

    @property
    def signatures(self) -> list[tuple[types.Type, ...]]:
        return [signature.args for signature in self._routine.signatures]


def _drop_spaces(routine: Routine) -> Routine:
    """A signature holds on every device, even if `kin.typeof` gave it a space."""
    listed = (
        replace(each, args=tuple(change_arrays(t, space="") for t in each.args))
        for each in routine.signatures
    )
    return replace(routine, signatures=tuple(listed))


def _read_options(options: dict[str, object], *more: str) -> dict[str, Any]:
    # It is numba-dpex's hint. Kin chooses for itself what to inline.
    threshold = options.pop("inline_threshold", None)
    if threshold is not None and not (isinstance(threshold, int) and threshold >= 0):
        raise errors.ArgumentError(
            f"inline_threshold is an integer of 0 or more, not {threshold!r}"
        )
    return settings.read_options(
        options, ("fastmath", "boundscheck", "debug", "error_model", "locals", *more)
    )


@overload
def kernel(function: Function, /, **options: object) -> Kernel: ...
@overload
def kernel(
    signatures: Signatures = ..., /, **options: object
) -> Callable[[Function], Kernel]: ...
def kernel(first: object = None, /, **options: object) -> object:
    """Makes a kernel, whose first parameter is its work item.

    With signatures, which may list or omit the item's type, it is compiled at once
    and refuses other types. `hardware` is where it runs when it is given NumPy arrays,
    which are then copied there and back. `fastmath`, `boundscheck`, `locals` and
    `cache` are those of `kin.jit`.
    """
    cache = settings.pop_flag(options, "cache")

    def make(routine: Routine) -> Kernel:
        routine = _drop_spaces(routine)
        made = Kernel(routine, cache=cache)
        for signature in routine.signatures:
            if signature.return_type not in (None, types.none):
                raise errors.ArgumentError(
                    f"a kernel returns nothing, but its signature is {signature}"
                )
            made._compile_signature(signature)
        return made

    return decorate(first, _read_options(options, "hardware"), make)


@overload
def device_func(function: Function, /, **options: object) -> DeviceFunction: ...
@overload
def device_func(
    signatures: Signatures = ..., /, **options: object
) -> Callable[[Function], DeviceFunction]: ...
def device_func(first: object = None, /, **options: object) -> object:
    """Makes a function that kernels can call. It may take the item, and return values.

    With signatures it is compiled to Kin IR at once, and refuses other types. Its
    machine code is made, and cached, with that of each kernel that calls it.
    """
    settings.pop_flag(options, "cache")

    def make(routine: Routine) -> DeviceFunction:
        routine = _drop_spaces(routine)
        for signature in routine.signatures:
            program = Program(FunctionOptions(kernel=True))
            infos = tuple(map(TypeInfo, signature.args))
            program.function(None, routine, infos, signature.return_type)
        return DeviceFunction(routine)

    return decorate(first, _read_options(options), make)
