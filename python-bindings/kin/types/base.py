"""What all types share, and signatures."""

from __future__ import annotations

import enum
import reprlib
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any


class Type:
    """The type of a value in compiled code. Types are immutable.

    A subclass sets `name`, and `ir_types` unless its values exist only at
    compile time. Two types are equal if their classes and keys are.
    """

    name: str
    #: The MLIR type of each SSA value that holds a value of this type.
    ir_types: tuple[str, ...] = ()

    @property
    def key(self) -> Hashable:
        return self.name

    @property
    def ir(self) -> str:
        """The MLIR type, for a type that one SSA value holds."""
        (only,) = self.ir_types
        return only

    def unify(self, other: Type) -> Type | None:
        """The type of a variable that is assigned both, if there is one."""
        return self if self == other else None

    def __eq__(self, other: object) -> bool:
        return self is other or (type(self) is type(other) and self.key == other.key)

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return self.name

    def __call__(self, *args: Any) -> Any:  # noqa: ANN401
        """`float64(int64)` is a signature."""
        return Signature(self, args)


@dataclass(frozen=True)
class Signature:
    """Argument types, and a return type unless that is to be inferred."""

    return_type: Type | None
    args: tuple[Type, ...]

    def __post_init__(self) -> None:
        for argument in self.args:
            if not isinstance(argument, Type):
                raise TypeError(f"a signature holds types, not {argument!r}")

    def __repr__(self) -> str:
        return f"{self.return_type or ''}({', '.join(map(str, self.args))})"


class NoneType(Type):
    """The type of `None`, which a function with no result returns."""

    name = "none"


class Constant(Type):
    """The type of one Python object that exists only at compile time.

    Modules, functions, strings, dtypes and enums are such objects.
    """

    def __init__(self, value: object) -> None:
        self.value = value

    @property
    def name(self) -> str:  # type: ignore[override]
        label = getattr(self.value, "__name__", None)
        kind = type(self.value).__name__
        if isinstance(self.value, enum.Enum):
            return f"{kind}.{self.value.name}"
        if isinstance(self.value, str):
            return f"{kind} {reprlib.repr(self.value)}"
        return f"{kind} {label}" if isinstance(label, str) else kind

    @property
    def key(self) -> Hashable:
        try:
            hash(self.value)
        except TypeError:
            return id(self.value)
        return type(self.value), self.value

    @property
    def literal_value(self) -> object:
        return self.value


none = void = NoneType()
