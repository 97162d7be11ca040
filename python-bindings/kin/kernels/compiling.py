"""A kernel, which is compiled as its launches need."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from types import FunctionType
from typing import Any, NoReturn

from kin import _kin, errors, types
from kin.compilation.compiled import Unit
from kin.compilation.variants import Variants
from kin.errors import Note
from kin.frontend.definitions import rules, signatures
from kin.frontend.definitions.frozen import Snapshots
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value
from kin.frontend.program import Program
from kin.kernels import variants
from kin.kernels.entry import build_entry, list_parameters
from kin.kernels.items import WrongItemError
from kin.kernels.ranges import NdRange, Range
from kin.kernels.variants import Variant
from kin.mlir.module import Module
from kin.pickling.portable import Portable
from kin.pickling.state import Arguments
from kin.types.items import ItemType, NdItemType

_EVERY_ITEM = [kind(rank) for rank in (1, 2, 3) for kind in (ItemType, NdItemType)]


class _Launcher(_kin.DispatcherBase):
    """Takes what `Kernel._pack` gives."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    def _specialize(self, *args: Any) -> _kin.Function:  # noqa: ANN401
        kernel = self._kernel
        return kernel._get(variants.choose(kernel._source, *args))


class Kernel(Portable):
    """A function that is compiled for the types and the place of each launch."""

    def __init__(self, routine: Routine, *, cache: bool = False) -> None:
        functools.update_wrapper(self, routine.function)
        self._source, self._cache = routine, cache
        self._variants: Variants[Variant, _kin.Function] = Variants()
        self._snapshots = Snapshots()
        self._launcher = _Launcher(self)
        code = routine.function.__code__
        if code.co_argcount == 0:
            raise errors.ArgumentError(
                f"the kernel '{code.co_name}' has no parameter for its work item"
            )
        count = signatures.count_parameters(routine.function)
        #: So many arguments need no binding.
        self._usual_count = count - 1 if count else None

    @property
    def py_func(self) -> FunctionType:
        return self._source.function

    @property
    def signatures(self) -> list[tuple[types.Type, ...]]:
        """The types that it has been compiled for, the work item's first."""
        return list(dict.fromkeys(each.signature for each in self._variants.compiled()))

    def __repr__(self) -> str:
        return f"<kin.kernel {self.py_func.__qualname__}>"

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise errors.ArgumentError(
            f"'{self.py_func.__name__}' is a kernel, which cannot be called",
            notes=[Note("run it with kin.call_kernel(kernel, kin.Range(n), ...)")],
        )

    def __getitem__(self, sizes: object) -> NoReturn:
        """Numba's way to launch gets the same advice."""
        self()

    def _get_arguments(self) -> Arguments:
        return (self._source,), {"cache": self._cache}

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
        variant = variants.choose(self._source, *self._pack(index_space, args))
        if node is None:
            node = variants.find_hardware(self._source, variant.space)
        else:
            variant = variant._replace(space="")
        frozen = self._snapshots.peek(variant.signature)
        return build_entry(self, self._source, variant, node, frozen, explain=explain)

    def _pack(self, index_space: object, args: Sequence[object]) -> tuple[Any, ...]:
        """The range, the local sizes, and a value for each parameter after the item."""
        if len(args) != self._usual_count:
            try:
                _, *args = signatures.bind(
                    self.py_func, (None, *args), {}, lambda x: x, tuple
                )
            except TypeError as problem:
                message = f"in this launch of '{self.py_func.__name__}': {problem}"
                raise errors.ArgumentError(message) from None
        if isinstance(index_space, Range):
            return index_space, (), *args
        if isinstance(index_space, NdRange):
            return index_space.global_range, index_space.local_range, *args
        raise errors.ArgumentError(
            f"a launch needs a kin.Range or a kin.NdRange, not {index_space!r}"
        )

    def _compile_signature(self, signature: types.Signature) -> None:
        """For NumPy arrays. An omitted item is the first that the body accepts."""
        items, arguments = _EVERY_ITEM, signature.args
        if variants.lists_item(signature):
            items, arguments = list(arguments[:1]), arguments[1:]  # type: ignore[arg-type]
        failures = []
        for item in items:
            try:
                self._get(Variant(item, arguments))
                return
            except errors.CompileError as error:
                failures.append(error)
        # The item that got furthest is the one that was meant.
        raise max(failures, key=_measure_progress)

    def _get(self, variant: Variant) -> _kin.Function:
        return self._variants.get(variant, lambda: self._compile(variant))

    def _compile(self, variant: Variant) -> tuple[Program, _kin.Function]:
        node = variants.find_hardware(self._source, variant.space)
        with self._snapshots.extend(variant.signature) as frozen:
            unit = build_entry(self, self._source, variant, node, frozen)
            function = unit.compile(cache=self._cache)
        # Its arguments are numbered as those of `call_kernel` are.
        name = f"call_kernel({self.py_func.__name__}, ...)"
        dtypes = [dtype for _, dtype in list_parameters(variant)]
        return unit.program, function.typed(name, dtypes, None)


def _measure_progress(error: errors.CompileError) -> tuple[bool, int]:
    line = error.location.line if error.location else 0
    return not isinstance(error, WrongItemError), line


@rules.instance_call(Kernel)
def refuse_call(b: Builder, kernel: Value, *args: Value, **kwargs: Value) -> Value:
    raise b.error(
        f"'{kernel.constant.py_func.__name__}' is a kernel, which cannot be called",
        "decorate it with kin.device_func instead",
    )
