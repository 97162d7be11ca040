"""Python functions that make overloads as MLIR, for the calls of any module."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from kin import errors
from kin.mlir import contexts
from kin.mlir import hardware as tree


class Call(NamedTuple):
    """What a provider is asked about. Types and attributes are MLIR text."""

    callee: str
    hardware: tree.Hardware
    arguments: list[str]
    results: list[str]
    attributes: dict[str, str]


class Declined(NamedTuple):
    """A provider's answer that leaves a call to the other candidates."""

    reason: str


_F = TypeVar("_F", bound=Callable[[Call], object])

_installed: set[tuple[str, str]] = set()


def may_change_arithmetic(hardware: str) -> bool:
    """Whether `hardware` sees a provider of an op that an operator may become."""
    return any(
        callee.startswith(("arith.", "complex."))
        and level in tree.lookup(hardware).path
        for callee, level in list(_installed)
    )


def _declare_callee(callee: str, text: str) -> str:
    """Declares the callee, if the answer has only an overload of it."""
    if not callee.startswith("@"):
        return text
    declaration = rf"(kin\.function|func\.func)[ a-z]*{re.escape(callee)}(?![\w$.])"
    if re.search(declaration, text) or re.match(r"[^@]*\bmodule\b", text):
        return text
    return f"{text}\nkin.function {callee}"


def provider(callee: str, hardware: str = "generic") -> Callable[[_F], _F]:
    """Has a function compete for the calls of "@f" or "math.sin" on `hardware`.

    It gets a `Call`. It returns MLIR with one overload of the callee on `hardware`, or
    else `Declined(reason)` or None. Equal calls must get equal answers.
    """
    if not isinstance(callee, str):
        raise errors.ArgumentError(
            f"a callee is a string such as '@f' or 'math.sin', not {callee!r}"
        )
    level = tree.lookup(hardware).name

    def install(provide: _F) -> _F:
        if not callable(provide):
            raise errors.ArgumentError(f"a provider is a function, not {provide!r}")
        name = getattr(provide, "__name__", type(provide).__name__)

        def answer(called: str, node: tuple[Any, ...], *rest: Any) -> bytes | str:  # noqa: ANN401
            found = provide(Call(called, tree.Hardware(*node), *rest))
            if found is None or isinstance(found, Declined):
                return str(found.reason) if found else "it returned None"
            return _declare_callee(callee, str(found)).encode()

        contexts.install(
            lambda context: context.add_provider(name, callee, level, answer)
        )
        _installed.add((callee, level))
        return provide

    return install
