"""A kernel, which is compiled as its launches need."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NoReturn

from kin import _kin, errors, types
from kin.compilation import arguments, placement
from kin.compilation.compiled import Unit
from kin.compilation.decorated import Decorated
from kin.compilation.specializations import Specializations
from kin.frontend.definitions import rules, signatures
from kin.frontend.definitions.frozen import Frozen
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value
from kin.frontend.program import Program
from kin.kernels import keys
from kin.kernels.entry import build_entry
from kin.kernels.items import WrongItemError
from kin.kernels.keys import LaunchKey
from kin.kernels.ranges import NdRange, Range
from kin.mlir.module import Module
from kin.types.items import ItemType, NdItemType

_EVERY_ITEM = [kind(rank) for rank in (1, 2, 3) for kind in (ItemType, NdItemType)]


class _Launcher(_kin.DispatcherBase):
    """Takes what `Kernel._pack` gives."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    def _specialize(self, *args: Any) -> _kin.Function:  # noqa: ANN401
        kernel = self._kernel
        return kernel._get(kernel._choose(*args))


class Kernel(Decorated):
    """A function that is compiled for the types and the place of each launch."""

    _kind = "kin.kernel"

    def __init__(self, routine: Routine, *, cache: bool = False) -> None:
        super().__init__(routine, cache=cache)
        self._compiled = Specializations[LaunchKey, _kin.Function]()
        self._launcher = _Launcher(self)
        code = routine.function.__code__
        if code.co_argcount == 0 and not routine.hides_item:
            raise errors.ArgumentError(
                f"the kernel '{code.co_name}' has no parameter for its work item"
            )
        count = signatures.count_parameters(routine.function)
        #: A launch with this many arguments needs no binding.
        self._usual_count = count - 1 if count else None

    @property
    def signatures(self) -> list[tuple[types.Type, ...]]:
        """The types that it has been compiled for, the work item's first."""
        return list(dict.fromkeys(each.signature for each in self._compiled.results()))

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise errors.ArgumentError(
            f"'{self.py_func.__name__}' is a kernel, which cannot be called",
            hint="run it with kin.call_kernel(kernel, kin.Range(n), ...)",
        )

    def __getitem__(self, sizes: object) -> NoReturn:
        """Numba's way to launch gets the same advice."""
        self()

    def module(
        self, index_space: Range | NdRange, *args: object, hardware: str | None = None
    ) -> Module:
        """The Kin IR of a launch. This machine need not have `hardware`."""
        return self._preview(index_space, args, hardware).module()

    def explain(
        self, index_space: Range | NdRange, *args: object, hardware: str | None = None
    ) -> str:
        """Why a launch is resolved and vectorized as it is. It runs nothing."""
        return self._preview(index_space, args, hardware, explain=True).explain()

    def _preview(
        self,
        index_space: object,
        args: Sequence[object],
        node: str | None,
        *,
        explain: bool = False,
    ) -> Unit:
        key = self._choose(*self._pack(index_space, args))
        if node is None:
            node = self._place(key)
        else:
            key = key._replace(device=None)
        frozen = self._compiled.snapshots.peek(key.signature)
        return build_entry(self, self._definition, key, node, frozen, explain=explain)

    def _choose(self, *packed: Any) -> LaunchKey:  # noqa: ANN401
        return keys.choose(self._definition, *packed)

    def _place(self, key: LaunchKey) -> str:
        return key.default or placement.choose_hardware(self._definition, key.device)

    def _pack(self, index_space: object, args: Sequence[object]) -> tuple[Any, ...]:
        """The range, the local sizes, and a value for each parameter after the item."""
        if len(args) != self._usual_count:
            _, *args = arguments.bind("launch", self._definition, (None, *args), {})
        if isinstance(index_space, Range):
            return index_space, (), *args
        if isinstance(index_space, NdRange):
            return index_space.global_range, index_space.local_range, *args
        raise errors.ArgumentError(
            f"a launch needs a kin.Range or a kin.NdRange, not {index_space!r}"
        )

    def _compile_signature(self, signature: types.Signature) -> None:
        """For NumPy arrays. An omitted item is the first that the body accepts."""
        items, args = _EVERY_ITEM, signature.args
        if keys.lists_item(signature):
            items, args = list(args[:1]), args[1:]  # type: ignore[arg-type]
        failures = []
        for item in items:
            try:
                self._get(LaunchKey(item, args))
                return
            except errors.CompileError as error:
                failures.append(error)
        # The item that got furthest is the one that was meant.
        raise max(failures, key=_measure_progress)

    def _get(self, key: LaunchKey) -> _kin.Function:
        return self._compiled.get(key, key.signature, partial(self._compile, key))

    def _compile(self, key: LaunchKey, frozen: Frozen) -> tuple[Program, _kin.Function]:
        unit = build_entry(self, self._definition, key, self._place(key), frozen)
        return unit.program, unit.compile(**self._options)


def _measure_progress(error: errors.CompileError) -> tuple[bool, int]:
    line = error.location.line if error.location else 0
    return not isinstance(error, WrongItemError), line


@rules.instance_call(Kernel)
def refuse_call(b: Builder, kernel: Value, *args: Value, **kwargs: Value) -> None:
    if b.options.kernel and kernel.constant._definition.hides_item:
        return
    raise b.error(
        f"'{kernel.constant.py_func.__name__}' is a kernel, which cannot be called",
        "decorate it with kin.device_func instead",
    )
