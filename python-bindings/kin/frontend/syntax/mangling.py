"""Renames a class's private names, such as `__count`, as Python's compiler does."""

import ast
import copy
from itertools import pairwise
from types import CodeType

from kin.frontend.syntax.source import Definition

_FIELDS: dict[type[ast.AST], str] = {
    ast.Name: "id",
    ast.Attribute: "attr",
    ast.arg: "arg",
}


def _find_class(code: CodeType) -> str:
    """The innermost enclosing class. '<locals>' follows only a function's name."""
    found = ""
    for name, following in pairwise(code.co_qualname.split(".")):
        if "<locals>" not in (name, following) and name.isidentifier():
            found = name
    return found.lstrip("_")


def _list_private(node: Definition) -> list[tuple[ast.AST, str]]:
    return [
        (each, field)
        for each in ast.walk(node)
        if (field := _FIELDS.get(type(each)))
        and getattr(each, field).startswith("__")
        and not getattr(each, field).endswith("__")
    ]


def mangle(node: Definition, code: CodeType) -> Definition:
    owner = _find_class(code)
    if not owner or not _list_private(node):
        return node
    node = copy.deepcopy(node)
    for each, field in _list_private(node):
        setattr(each, field, f"_{owner}{getattr(each, field)}")
    return node
