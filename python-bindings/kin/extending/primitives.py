"""What `intrinsic` and `extern` make: the functions that overloads are built from."""

import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NoReturn

from kin import errors, types
from kin.compilation import settings
from kin.errors import Location
from kin.extending import overloads
from kin.frontend.definitions import rules, signatures
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value, assemble, leaves
from kin.pickling.portable import Portable
from kin.pickling.state import Arguments


class Primitive(Portable):
    """A function that only compiled code can call. It can have more overloads."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def _get_arguments(self) -> Arguments:
        return (self.__name__,), {}

    def __repr__(self) -> str:
        return f"<kin primitive {self.__name__}>"

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise errors.ArgumentError(
            f"only compiled code can call '{self.__name__}'",
            hint="call it from a function that is decorated with kin.jit",
        )


@dataclass(frozen=True)
class Foreign(ABC):
    """A `func.func` that was not written in Python."""

    name: str
    signature: types.Signature

    @abstractmethod
    def declare(self, b: Builder) -> str:
        """Adds it to the module, and returns its symbol."""

    def parameters(self) -> list[str]:
        return [part for type in self.signature.args for part in type.ir_types]


@rules.instance_call(Foreign)
def _call_foreign(b: Builder, callee: Value, *args: Value) -> Value:
    function: Foreign = callee.constant
    signature = function.signature
    signatures.select(function.name, [signature], [x.type for x in args], b.error)
    converted = map(b.cast, args, signature.args)
    given = [leaf for value in converted for leaf in leaves(value) if leaf.parts]
    parameters = function.parameters()
    operands = [
        value.ir
        if value.type.ir == wanted
        else b.op(f"memref.cast {value.ir} : {value.type.ir} to {wanted}")
        for value, wanted in zip(given, parameters, strict=True)
    ]
    result = signature.return_type or types.none
    names = b.ops(
        len(result.ir_types),
        f"func.call {function.declare(b)}({', '.join(operands)}) : "
        f"({', '.join(parameters)}) -> ({', '.join(result.ir_types)})",
    )
    return assemble(result, iter(names))


def locate_caller() -> Location:
    """The line that called the function that calls this."""
    frame = sys._getframe(2)
    return Location(frame.f_code.co_filename, frame.f_lineno, 1)


def make_primitive(function: Foreign, level: str, place: Location) -> Primitive:
    made = Primitive(function.name)
    overloads.implement(made, level, function, place)
    return made


def read_signature(written: object) -> types.Signature:
    found = settings.read_signatures(written)
    if len(found) != 1:
        raise errors.ArgumentError(f"expected one signature, not {written!r}")
    return found[0]
