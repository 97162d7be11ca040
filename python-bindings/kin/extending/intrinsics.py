"""`kin.intrinsic`."""

import functools
import re
from dataclasses import dataclass
from typing import Any

from kin import errors, types
from kin.compilation import settings
from kin.extending import overloads, primitives
from kin.extending.primitives import Foreign, Primitive
from kin.frontend.definitions import rules
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value
from kin.frontend.syntax import source
from kin.mlir.module import Module

_HEAD = re.compile(r"func\.func\s+(?:p\w+\s+)?@([\w.$]+)")
_PRINTED = re.compile(r"  func\.func [^(]*\((.*?)\)(?: -> \(?(.*?)\)?)? \{\n")
_PRINTED_TYPE = re.compile(r"memref<(?:[^<>]|<[^<>]*>)*>|complex<\w+>|\b[a-z]+\d*\b")
_SCALARS = {
    type.ir: type
    for type in (types.boolean, *types.signed_domain, *types.floats, *types.complexes)
}


@dataclass(frozen=True)
class _MLIRFunction(Foreign):
    text: str
    declared: tuple[str, ...]

    def parameters(self) -> list[str]:
        return list(self.declared)

    def declare(self, b: Builder) -> str:
        def define(symbol: str) -> str:
            private = _HEAD.sub(r"func.func private @\1", self.text, count=1)
            return re.sub(rf"@{re.escape(self.name)}(?![\w.$])", symbol, private)

        return b.symbols.declare(self, define, self.name)


def _read_type(text: str) -> types.Type:
    if array := re.match(r"memref<((?:[\d?]+x)*)(complex<\w+>|\w+)", text):
        element = _read_type(array[2])
        assert isinstance(element, types.Scalar)
        return types.Array(element, array[1].count("x"))
    if text not in _SCALARS:
        raise errors.ArgumentError(
            f"an intrinsic cannot exchange {text} with Python code",
            hint=f"use {', '.join(sorted(_SCALARS))} or memrefs of them",
        )
    return _SCALARS[text]


def _parse_function(text: str, written: object) -> _MLIRFunction:
    module = Module.parse(text, "<intrinsic>").text()
    head, printed = _HEAD.search(text), _PRINTED.search(module)
    if not head or not printed or len(re.findall(r"^  [^ }^]", module, re.M)) != 1:
        raise errors.ArgumentError(
            "the text of an intrinsic is one func.func with a body and no attributes"
        )
    declared = _PRINTED_TYPE.findall(re.sub(r"%\w+", "", printed[1]))
    returned = _PRINTED_TYPE.findall(printed[2] or "")
    results = list(map(_read_type, returned))
    if not all(isinstance(type, types.Scalar) for type in results):
        raise errors.ArgumentError("an intrinsic's text can return only numbers")
    result = results[0] if len(results) == 1 else types.Tuple(results)
    own = types.Signature(
        result if results else types.none, tuple(map(_read_type, declared))
    )
    signature = own if written is None else primitives.read_signature(written)
    if _erase_signs_and_layouts(signature) != _erase_signs_and_layouts(own):
        raise errors.ArgumentError(f"the text is {own}, which is not {signature}")
    return _MLIRFunction(head[1], signature, text, tuple(declared))


def _erase_signs_and_layouts(signature: types.Signature) -> list[tuple[str, ...]]:
    return [
        (type.copy(layout="A") if isinstance(type, types.Array) else type).ir_types
        for type in (signature.return_type or types.none, *signature.args)
    ]


def _refuse_llvmlite(b: Builder, *args: Value) -> Value:
    raise b.unsupported(
        "an intrinsic that builds its code with llvmlite",
        "give kin.intrinsic plain Python, or the text of an MLIR function",
    )


def intrinsic(
    definition: object = None,
    /,
    *,
    signature: object = None,
    hardware: str | None = None,
) -> Any:  # noqa: ANN401
    """A function for `hardware`, by default "generic", that overloads do not alter.

    It decorates Python whose operators and built-ins are taken literally, or is
    given the text of one `func.func`. There, integers are signed unless `signature`
    says otherwise.
    """
    level = overloads.read_level(hardware)
    if isinstance(definition, str):
        return primitives.make_primitive(
            _parse_function(definition, signature), level, primitives.locate_caller()
        )
    listed = settings.read_signatures(signature)

    def decorate(given: object) -> Primitive:
        function = settings.read_function(given)
        made = Primitive(function.__name__)
        functools.update_wrapper(made, function)
        if function.__code__.co_varnames[:1] == ("typingctx",):
            # The module that has it may be of use without it.
            rules.function(made)(_refuse_llvmlite)
            return made
        routine = Routine(function, literal=True, signatures=listed)
        overloads.implement(made, level, routine, source.locate(function))
        return made

    return decorate if definition is None else decorate(definition)
