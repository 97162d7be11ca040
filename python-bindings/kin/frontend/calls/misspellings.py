"""Words the errors for unknown names, with suggestions."""

import ast
import builtins
import sys
from collections.abc import Iterable
from types import FunctionType

from kin import errors, typed, types
from kin.frontend.definitions import registry, rules
from kin.frontend.definitions.registry import Member
from kin.frontend.ir.builder import Builder, class_of, name_of
from kin.frontend.ir.values import Value
from kin.frontend.syntax import refusals


class UndefinedNameError(errors.TypingError, NameError):
    """A global does not exist, though it may by the next attempt."""


def refuse_name(b: Builder, function: FunctionType, name: str) -> UndefinedNameError:
    code = function.__code__
    known = [*code.co_varnames, *code.co_freevars, *function.__globals__]
    # A variable whose cell is still empty is spelled rightly.
    hint = name not in known and errors.suggest(name, [*known, *vars(builtins)])
    hint = hint or "define it before the function is first compiled"
    return UndefinedNameError(
        f"the name '{name}' is not defined", b.location, hint=hint
    )


def _list_members(value: Value) -> Iterable[str]:
    yield from rules.list_members(class_of(value))
    for callee in registry.callees():
        if isinstance(callee, Member) and any(
            each.is_member_of(value.type) for each in registry.find(callee)
        ):
            yield callee.name
    if isinstance(value.type, types.Tuple):
        yield from value.type.fields
    elif isinstance(value.type, types.Constant):
        yield from dir(value.constant)


def suggest_member(value: Value, name: str) -> str:
    return errors.suggest(name, _list_members(value))


def describe_missing(callee: object, user: FunctionType) -> tuple[str, str]:
    """What an error calls a function that has no meaning, and a hint."""
    if any(callee is each for each in (dict, typed.Dict, typed.Dict.empty)):
        return refusals.describe(ast.Dict([], []))
    if callee is set or callee is frozenset:
        return refusals.describe(ast.Set([]))
    hint = "write it out, or define it with kin.overload"
    return f"'{_name_in_full(callee, user)}'", hint


def _name_in_full(callee: object, user: FunctionType) -> str:
    """With the module that exports it, unless it is from the user's own package."""
    name, module_name = name_of(callee), getattr(callee, "__module__", None)
    package = module_name and module_name.partition(".")[0]
    if package in ("builtins", "__main__", str(user.__module__).partition(".")[0]):
        return name
    short = name.rpartition(".")[2]
    # A ufunc does not know its module, and a function may name a private one.
    exporters = [
        path
        for path, module in list(sys.modules.items())
        if "._" not in f".{path}"
        and (members := getattr(module, "__dict__", {})).get(short) is callee
        and (
            path.partition(".")[0] == package.lstrip("_")
            if package
            else short in members.get("__all__", ())
        )
    ]
    return f"{min(exporters, key=len)}.{short}" if exporters else name
