"""Fourier transforms inside kernels, with the model of nvmath-python and cuFFTDx."""

# ruff: noqa: ANN401

import contextlib
import itertools
import operator
from collections.abc import Mapping
from typing import Any, NamedTuple, NoReturn

import numpy as np

from kin import errors, types
from kin.frontend.calls.instances import FunctionBuilder
from kin.frontend.definitions import rules
from kin.frontend.ir.symbols import quote
from kin.frontend.ir.values import NONE, Value
from kin.kernels.implicit import get_implicit
from kin.kernels.items import has_group, refuse_call, refuse_item
from kin.mlir import contexts

__all__ = ["FFT", "Dim3", "fft"]

_DTYPES = {
    scalar.ir: dtype.type
    for dtype, scalar in types.data.SCALARS.items()
    if dtype.kind in "fc"
}
_KNOBS = {
    "elements_per_thread": range(1, 65),
    "ffts_per_block": [1 << n for n in range(11)],
}


class Dim3(NamedTuple):
    """x is a launch's last dimension, so its local size is `(y, x)`."""

    x: int
    y: int
    z: int


def _format_field(name: str, value: Any) -> str:
    if name == "precision":
        return types.from_dtype(value).ir
    if isinstance(value, Mapping):
        parts = (
            f"{quote(str(key))} = {_format_field('', item)}"
            for key, item in value.items()
        )
        return f"{{{', '.join(parts)}}}"
    if isinstance(value, str):
        return quote(value)
    if abs(number := operator.index(value)) >= 1 << 63:
        raise TypeError("it does not fit in 64 bits")
    return str(number)


def _make_descriptor(fields: Mapping[str, object]) -> str:
    """The descriptor's type, which the library has checked and normalized."""
    spelled = []
    for name, value in fields.items():
        try:
            if value is not None:
                spelled.append(f"{name} = {_format_field(name, value)}")
        except TypeError as problem:
            raise errors.ArgumentError(
                f"an FFT's {name} cannot be {value!r}: {problem}"
            ) from None
    try:
        with contexts.borrow() as context:
            return context.normalize_type(
                f'!kin.descriptor<"fft", {{{", ".join(spelled)}}}>'
            )
    except errors.CompileError as error:
        raise errors.ArgumentError(error.message) from None


class FFT:
    """A transform, which exists only when compiling. Its call is its `execute`.

    Each field is an attribute, and so are value_type, input_type, output_type,
    storage_size, shared_memory_size, stride, block_dim, implicit_type_batching,
    input_length and output_length.
    """

    #: Kin links what it needs, and no transform takes a workspace.
    files: tuple[str, ...] = ()
    requires_workspace = False
    workspace_size = 0

    def __init__(
        self,
        size: int,
        precision: object,
        fft_type: str,
        execution: str = "block",
        *,
        direction: str | None = None,
        ffts_per_block: int | str | None = None,
        elements_per_thread: int | str | None = None,
        real_fft_options: Mapping[str, str] | None = None,
        sm: int | None = None,
    ) -> None:
        self._fields: dict[str, Any] = {
            "size": size,
            "precision": precision,
            "fft_type": fft_type,
            "execution": execution,
            "direction": direction,
            "ffts_per_block": ffts_per_block,
            "elements_per_thread": elements_per_thread,
            "real_fft_options": real_fft_options,
            "sm": sm,
        }
        self._descriptor = _make_descriptor(self._fields)

    def valid(self, *knobs: str) -> list[tuple[int, ...]]:
        """The values that elements_per_thread, ffts_per_block or both may have.

        Only powers of two are listed for ffts_per_block.
        """
        if not set(knobs) <= _KNOBS.keys():
            raise errors.ArgumentError(
                f"an FFT's knobs are {' and '.join(_KNOBS)}, not {knobs}"
            )
        found = []
        for values in itertools.product(*(_KNOBS[knob] for knob in knobs)):
            with contextlib.suppress(errors.ArgumentError):
                _make_descriptor(self._fields | dict(zip(knobs, values, strict=True)))
                found.append(values)
        return found

    def query(self, key: str, hardware: str = "") -> Any:
        """A field or a property. Without `hardware`, a size is large enough for any."""
        with contexts.borrow() as context:
            answer = context.query(self._descriptor, key, hardware)
        if isinstance(answer, tuple):
            return Dim3(*answer)
        return _DTYPES.get(answer, answer) if isinstance(answer, str) else answer

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            answer = vars(self)[name] = self.query(name)
        except errors.Error as error:
            raise AttributeError(error.message) from None
        return answer

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FFT) and self._descriptor == other._descriptor

    def __hash__(self) -> int:
        return hash(self._descriptor)

    def __repr__(self) -> str:
        return self._descriptor

    def execute(self, *arrays: np.ndarray[Any, Any]) -> NoReturn:
        """Transforms in place, with no normalization.

        A thread's transform takes its private array. A block's takes group memory, or
        each item's private array and then group memory as scratch.
        """
        refuse_call("an FFT")

    __call__ = execute


def fft(*, compiler: str | None = None, **fields: Any) -> FFT:
    """nvmath-python's older spelling of `FFT`. Whatever `compiler` is, Kin compiles."""
    return FFT(**fields)


def _find_item(b: FunctionBuilder) -> Value:
    """Python's call does not name the work item, so the function's own serves."""
    for argument in filter(has_group, [*b.arguments, get_implicit(b).item]):
        return argument
    raise refuse_item(
        b,
        "a block's FFT needs the work item of an NdRange",
        "launch the kernel with kin.NdRange, and pass its item to this function",
    )


@rules.instance_call(FFT)
@rules.method(FFT, "execute")
def execute(b: FunctionBuilder, transform: Value, *args: Value) -> Value:
    descriptor: FFT = transform.constant
    operands = list(args)
    for each in operands:
        if not isinstance(each.type, types.Array) and not has_group(each):
            raise b.error(f"an FFT works on arrays, not on {each.type}")
        if isinstance(each.type, types.Array) and each.type.readonly:
            raise b.error("an FFT works in place, so its arrays cannot be read-only")
    if descriptor.execution == "block" and not any(map(has_group, operands)):
        operands.insert(0, _find_item(b))
    b.symbols.declare("fft.execute", lambda _: "kin.function @fft.execute")
    names = [b.op(f"kin.descriptor : {descriptor!r}"), *(each.ir for each in operands)]
    ir_types = [repr(descriptor), *(each.type.ir for each in operands)]
    b.emit(
        f"kin.dispatch @fft.execute({', '.join(names)}) : ({', '.join(ir_types)}) -> ()"
    )
    return NONE
