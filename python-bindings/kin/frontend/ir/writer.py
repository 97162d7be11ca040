"""Writes the ops of one function as text."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from kin import errors, types
from kin.errors import Location
from kin.frontend.definitions.options import FunctionOptions
from kin.frontend.ir import origins
from kin.frontend.ir.symbols import Symbols, quote
from kin.frontend.ir.values import Value
from kin.mlir import failures

_quote_file = lru_cache(maxsize=256)(quote)
_NAME = re.compile(r"%v\d+")
# The ops that an overload of an op could capture. None on `index` is ever dispatched.
_DISPATCHED = re.compile(r"(?:arith|math)\.(?!index_cast|.*: index$).*?(?= : )")
# The compiler refuses text that is 512 brackets deep, and types take a few of those.
_DEEPEST_REGION = 500

# The code of `kin.check` that raises each class, in an error that quotes the line.
_CODES: dict[type[BaseException], str] = {
    AssertionError: "assertion",
    errors.ShapeError: "shape",
    IndexError: "out_of_bounds",
    ZeroDivisionError: "division_by_zero",
    OverflowError: "overflow",
    MemoryError: "out_of_memory",
}


def format_location(location: Location) -> str:
    return f"loc({_quote_file(location.file)}:{location.line}:{location.column})"


def declare_values(names: Sequence[str], ir_types: Sequence[str]) -> str:
    return ", ".join(f"{n}: {t}" for n, t in zip(names, ir_types, strict=True))


def list_operands(names: Sequence[str], ir_types: Sequence[str]) -> str:
    """The operands of a terminator."""
    return f" {', '.join(names)} : {', '.join(ir_types)}" if names else ""


def _format_float(value: float, type: types.Float) -> str:
    bits = int(type.numpy.type(value).view(f"u{type.numpy.itemsize}"))
    return f"0x{bits:0{type.bitwidth // 4}X} : {type.ir}"


@dataclass
class Region:
    lines: list[str] = field(default_factory=list)
    #: The heap blocks that it has a reference to, once for each reference.
    held: list[str] = field(default_factory=list)


@dataclass
class ListSites:
    """The type of the items of each list that a function makes, as far as is known."""

    items: dict[Hashable, types.Type] = field(default_factory=dict)
    #: Whether one has widened, so that the function must be emitted again.
    have_changed: bool = False


class Writer:
    def __init__(
        self, symbols: Symbols, options: FunctionOptions, location: Location
    ) -> None:
        self.symbols = symbols
        self.options = options
        self.region = self.body = Region()
        self._entry: list[str] = []
        self._constants: dict[str, str] = {}
        self._count = 0
        self._depth = 0
        self._is_literal = True
        self.warnings: dict[Location, str] = {}
        self.lists = ListSites()
        #: What the code does that its callers must know, such as to change a list.
        self.effects: set[Hashable] = set()
        self.move_to(location)

    def move_to(self, location: Location) -> None:
        """Later ops and errors are at `location`."""
        self.location = location
        self.loc = format_location(location)

    @property
    def fastmath(self) -> str:
        """What follows the operands of a floating-point op."""
        flags = self.options.fastmath
        if not flags:
            return ""
        return f" fastmath<{'fast' if flags is True else ','.join(sorted(flags))}>"

    def error(
        self,
        message: str,
        hint: str = "",
        kind: type[errors.TypingError] = errors.TypingError,
    ) -> errors.CompileError:
        return kind(message, self.location, hint=hint)

    def unsupported(self, what: str, hint: str = "") -> errors.CompileError:
        message = f"{what} is not supported in compiled code"
        return errors.UnsupportedError(message, self.location, hint=hint)

    def fresh(self) -> str:
        self._count += 1
        return f"%v{self._count}"

    def emit_raw(self, line: str) -> None:
        self.region.lines.append(line)

    def emit(self, text: str) -> None:
        self.region.lines.append(f"{text} {self.loc}")

    def op(self, text: str) -> str:
        if self._is_literal and (head := _DISPATCHED.match(text)):
            text = f"{head[0]} {{kin.literal}}{text[head.end() :]}"
        name = self.fresh()
        self.region.lines.append(f"{name} = {text} {self.loc}")
        return name

    def ops(self, count: int, text: str) -> list[str]:
        names = [self.fresh() for _ in range(count)]
        self.emit(f"{', '.join(names)} = {text}" if names else text)
        return names

    def value(self, type: types.Type, text: str) -> Value:
        return Value(type, (self.op(text),))

    @contextmanager
    def inside(self, region: Region) -> Iterator[Region]:
        if self._depth == _DEEPEST_REGION:
            message = f"branches and loops nest more than {_DEEPEST_REGION} deep here"
            hint = "each elif is one level deeper; use a table, or split the chain"
            raise errors.UnsupportedError(message, self.location, hint=hint)
        outer, self.region = self.region, region
        self._depth += 1
        try:
            yield region
        finally:
            self.region = outer
            self._depth -= 1

    @contextmanager
    def using(self, **changes: Any) -> Iterator[None]:  # noqa: ANN401
        """Surrounds code that is compiled with other options."""
        outer, self.options = self.options, self.options._replace(**changes)
        try:
            yield
        finally:
            self.options = outer

    @contextmanager
    def taking_literally(self, is_literal: bool = True) -> Iterator[None]:
        """Only arithmetic that the user wrote on numbers may meet overloads of ops."""
        outer, self._is_literal = self._is_literal, is_literal
        try:
            yield
        finally:
            self._is_literal = outer

    def nest(self, count: int, *pieces: str | Region) -> list[str]:
        """Emits an op with `count` results, whose text has regions in it."""
        texts = (
            piece if isinstance(piece, str) else "\n".join(["{", *piece.lines, "}"])
            for piece in pieces
        )
        return self.ops(count, " ".join(texts))

    def emit_yield(self, names: Sequence[str], ir_types: Sequence[str]) -> None:
        self.emit(f"scf.yield{list_operands(names, ir_types)}")

    def emit_for(
        self,
        position: str,
        lower: str,
        upper: str,
        body: Region,
        carried: Sequence[tuple[str, str, str]] = (),
    ) -> list[str]:
        """`carried` has the name, the initial value and the type of each phi."""
        header = f"scf.for {position} = {lower} to {upper} step {self.index(1)}"
        if carried:
            pairs = ", ".join(f"{name} = {initial}" for name, initial, _ in carried)
            header += f" iter_args({pairs}) -> ({', '.join(ir for *_, ir in carried)})"
        marks = ["{kin.serial}"] * self.options.serial
        return self.nest(len(carried), header, body, *marks)

    def prologue(self, text: str) -> str:
        """Emits an op at the start of the function."""
        name = self.fresh()
        self._entry.append(f"{name} = {text} {self.loc}")
        return name

    def constant(self, text: str) -> str:
        """Like `prologue`, but equal ops are shared."""
        if text not in self._constants:
            self._constants[text] = self.prologue(text)
        return self._constants[text]

    def index(self, number: int) -> str:
        return self.constant(f"arith.constant {number} : index")

    def boolean(self, truth: object) -> Value:
        return self.literal(truth, types.boolean)

    def literal(self, number: Any, type: types.Scalar) -> Value:  # noqa: ANN401
        """`number` as a constant of `type`. An integer wraps around."""
        if isinstance(type, types.Boolean):
            number = bool(number)
            text = f"arith.constant {str(number).lower()}"
        elif isinstance(type, types.Integer):
            number = (int(number) - type.minval) % (1 << type.bitwidth) + type.minval
            text = f"arith.constant {number} : {type.ir}"
        else:
            with np.errstate(over="ignore"):
                number = type.numpy.type(number).item()
            if isinstance(type, types.Complex):
                real = _format_float(number.real, type.underlying_float)
                imag = _format_float(number.imag, type.underlying_float)
                text = f"complex.constant [{real}, {imag}] : {type.ir}"
            else:
                assert isinstance(type, types.Float)
                text = f"arith.constant {_format_float(number, type)}"
        is_literal = type is types.int64 and number >= 0
        origin = origins.LITERAL if is_literal else origins.PYTHON
        return Value(type, (self.constant(text),), number, origin=origin)

    def check(
        self, condition: str, code: str, message: str, *shown: str, ir: str = "index"
    ) -> None:
        """Fails with `code` unless `condition` holds. `{0}` is the first of `shown`."""
        values = list_operands(shown, [ir] * len(shown)).strip()
        values = f"({values})" if values else ""
        self.emit(f"kin.check {code} {condition}, {quote(message)}{values}")

    def require(
        self, condition: str, exception: type[BaseException], message: str
    ) -> None:
        """Raises `exception`, as a `kin.Error` if it can, unless `condition` holds."""
        if exception in _CODES and "{" not in message:
            self.check(condition, _CODES[exception], message)
        else:
            own = errors.DomainError if exception is ValueError else exception
            self.raise_unless(condition, own, [message])

    def raise_unless(
        self,
        condition: str,
        exception: type[BaseException],
        arguments: Sequence[object],
        words: Sequence[str] = (),
    ) -> None:
        """`words` has an i64 for each argument that is a `failures.RunTimeValue`."""
        message = failures.encode_raise(exception, arguments)
        self.check(condition, "assertion", message, *words, ir="i64")

    def lines(self) -> Iterable[str]:
        """The ops, without unused constants, whose types the hardware may lack."""
        used, entry = set(_NAME.findall("\n".join(self.body.lines))), []
        for line in reversed(self._entry):
            defined, *operands = _NAME.findall(line)
            if defined in used:
                used.update(operands)
                entry.append(line)
        return *reversed(entry), *self.body.lines
