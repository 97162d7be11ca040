"""Kernels, and running them."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from types import FunctionType
from typing import NamedTuple, NoReturn

from kin import _kin, device_arrays, errors, ir, pending, types
from kin.errors import Note
from kin.frontend import signatures
from kin.frontend.registry import Routine
from kin.kernels.entry import ENTRY, Entry, build_entry, find_space, map_arrays
from kin.kernels.items import ItemType, NdItemType, PositionType
from kin.kernels.memory import GROUP_SPACE, LocalAccessor, WholeArray
from kin.kernels.ranges import NdRange, Range

#: Starts the tuple that stands for a `LocalAccessor`, before its dtype and sizes.
_LOCAL = "kin.LocalAccessor"


class _Variant(NamedTuple):
    item: PositionType
    arguments: tuple[types.Type, ...]
    space: str


def _typeof(value: object) -> types.Type:
    if isinstance(value, tuple) and value and value[0] is _LOCAL:
        return WholeArray(types.from_dtype(value[1]), [None] * len(value[2:]), GROUP_SPACE)
    return types.typeof(value)


def every_item() -> Iterator[PositionType]:
    return (kind(rank) for rank in (1, 2, 3) for kind in (ItemType, NdItemType))


class _Launcher(_kin.Dispatcher):
    """Takes the range, the local sizes, and then the kernel's arguments."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    def _specialize(self, *args: object) -> _kin.Function:
        return self._kernel.specialize(*args)


class Kernel:
    """What `kin.kernel` makes. It is compiled once for each set of types and place."""

    def __init__(self, routine: Routine, cache: bool) -> None:
        functools.update_wrapper(self, routine.function)
        self._source, self._cache = routine, cache
        self._lock = threading.RLock()
        self._compiled: dict[_Variant, tuple[Entry, _kin.Function]] = {}
        self._launcher = _Launcher(self)

    @property
    def py_func(self) -> FunctionType:
        return self._source.function

    @property
    def signatures(self) -> list[tuple[types.Type, ...]]:
        """The types that it has been compiled for, the work item's first."""
        found = ((each.item, *each.arguments) for each in self._compiled)
        return list(dict.fromkeys(found))

    def __repr__(self) -> str:
        return f"<kernel {self.py_func.__qualname__}>"

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise errors.ArgumentError(
            f"'{self.py_func.__name__}' is a kernel, which cannot be called",
            notes=[Note("run it with kin.call_kernel(kernel, kin.Range(n), ...)")],
        )

    def __reduce__(self) -> tuple[object, ...]:
        from kin.dispatch.pickling import Shipped

        settings = replace(self._source, function=None)  # type: ignore[arg-type]
        return _rebuild, (Shipped(self.py_func), settings, self._cache)

    def compile_signatures(self) -> None:
        """For the host. An item that is not listed is the first that the body accepts."""
        for signature in self._source.signatures:
            listed, failures = signature.args, []
            has_item = bool(listed) and isinstance(listed[0], PositionType)
            for item in listed[:1] if has_item else every_item():
                assert isinstance(item, PositionType)
                try:
                    self._get(_Variant(item, listed[has_item:], ""))
                    break
                except errors.CompileError as error:
                    failures.append(error)
            else:
                # The item that got furthest is the one that was meant.
                raise max(failures, key=lambda error: error.location or ())

    def _choose(self, sizes: object, local: object, *args: object) -> _Variant:
        assert isinstance(sizes, tuple)
        item = (NdItemType if local else ItemType)(len(sizes))
        try:
            given = [_typeof(device_arrays.as_array(each)) for each in args]
            space = find_space(self._source, given)
            arguments = [map_arrays(each, "") for each in given]
            if self._source.signatures:
                arguments = self._fit(item, arguments)
        except errors.Error:
            raise
        except TypeError as problem:
            raise errors.ArgumentError(str(problem)) from None
        return _Variant(item, tuple(arguments), space)

    def _fit(self, item: PositionType, given: Sequence[types.Type]) -> list[types.Type]:
        """Group memory stays where it is, whatever array the signature names."""
        listed = [
            each if each.args and isinstance(each.args[0], PositionType) else types.Signature(None, (item, *each.args))
            for each in self._source.signatures
        ]
        plain = [t.copy(space="") if isinstance(t, WholeArray) else t for t in given]
        chosen = signatures.select(self.py_func.__name__, listed, [item, *plain]).args
        pairs = zip(given, chosen[1:], strict=True)
        return [own if isinstance(own, WholeArray) else wanted for own, wanted in pairs]

    def _build(self, variant: _Variant, node: str | None = None) -> Entry:
        if node is None and variant.space:
            node = device_arrays.find_hardware(variant.space)
        routine = replace(self._source, signatures=(), hardware=None)
        return build_entry(routine, *variant, node or self._source.hardware or "native")

    def _get(self, variant: _Variant) -> _kin.Function:
        with self._lock:
            known = self._compiled.get(variant)
            if known is None or not known[0].program.is_current():
                entry = self._build(variant)
                options = _kin.Options(check=entry.program.table.boundscheck, cache=self._cache)
                function, _ = ir.compile_function(entry.program.text(), ENTRY, options)
                typed = function.typed(self.py_func.__name__, entry.dtypes, None)
                known = self._compiled[variant] = entry, typed
            return known[1]

    def specialize(self, *packed: object) -> _kin.Function:
        """The code for a launch, whose arguments are as `_pack` gives them."""
        return self._get(self._choose(*packed))

    def module(self, index_space: Range | NdRange, *args: object, hardware: str | None = None) -> ir.Module:
        """The Kin IR of a launch. `hardware` need not be in this machine."""
        variant = self._choose(*_pack(index_space, args))
        if hardware is not None:
            variant = variant._replace(space="")
        return ir.Module.parse(self._build(variant, hardware).program.text())


def _rebuild(function: FunctionType, settings: Routine, cache: bool) -> Kernel:
    return Kernel(replace(settings, function=function), cache)


def _pack(index_space: object, args: Sequence[object]) -> list[object]:
    if isinstance(index_space, NdRange):
        packed: list[object] = [tuple(index_space.global_range), tuple(index_space.local_range)]
    elif isinstance(index_space, Range):
        packed = [tuple(index_space), ()]
    else:
        raise errors.ArgumentError(
            f"a launch needs a kin.Range or a kin.NdRange, not {index_space!r}"
        )
    for each in args:
        is_local = type(each) is LocalAccessor
        packed.append((_LOCAL, each.dtype.name, *each.shape) if is_local else each)  # type: ignore[attr-defined]
    return packed


def _get_launcher(kernel: object) -> Callable[..., None]:
    if not isinstance(kernel, Kernel):
        raise errors.ArgumentError(
            f"expected a kernel, not {kernel!r}",
            notes=[Note("decorate the function with kin.kernel")],
        )
    return kernel._launcher


def call_kernel(kernel: Kernel, index_space: Range | NdRange, *args: object) -> None:
    """Runs `kernel` where its arrays live, once for each work item, and waits."""
    launcher, packed = _get_launcher(kernel), _pack(index_space, args)
    pending.wait()
    launcher(*packed)


def call_kernel_async(
    kernel: Kernel, index_space: Range | NdRange, *args: object
) -> tuple[pending.Event, pending.Event]:
    """Like `call_kernel`, but returns once the kernel is compiled and queued.

    Launches run in order, so the list of events that may come before the kernel's
    arguments needs no waiting. Both results are the event of this launch.
    """
    first = args[0] if args else None
    is_list = isinstance(first, list) or (isinstance(first, tuple) and len(args) == kernel.py_func.__code__.co_argcount)
    if is_list and all(isinstance(each, pending.Event) for each in first):  # type: ignore[union-attr]
        args = args[1:]
    launcher, packed = _get_launcher(kernel), _pack(index_space, args)
    kernel.specialize(*packed)
    event = pending.submit(lambda: launcher(*packed))
    return event, event
