"""Finds the overloads and targets that a function may use, without compiling it.

No types are known yet, so this follows names, and may find more than a call needs.
"""

from __future__ import annotations

import ast
import builtins
import operator
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType, SimpleNamespace

import numpy as np

from kin import _kin, errors, hardware
from kin.dispatch.overloads import Always
from kin.dispatch.portable import Portable
from kin.frontend import registry, rules, source
from kin.frontend.expressions import OPERATORS
from kin.frontend.registry import Member, Overload, Routine

# Their functions may have overloads, but their code is never compiled.
_LIBRARIES = sys.stdlib_module_names | {"kin", "numpy"}


def _list_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _list_names(constant)


def _list_operators(function: FunctionType) -> Iterator[object]:
    try:
        definition = source.find_definition(function)
    except errors.UnsupportedError:
        return
    for node in ast.walk(definition):
        if isinstance(node, ast.Subscript):
            yield from (operator.getitem, operator.setitem)
        elif isinstance(node, ast.AugAssign):
            yield rules.in_place(OPERATORS[type(node.op)])
        elif isinstance(node, ast.In | ast.NotIn):
            yield operator.contains
        elif type(node) in OPERATORS:
            yield OPERATORS[type(node)]


def _list_variables(function: FunctionType, names: list[str]) -> Iterator[object]:
    for scope in (function.__globals__, vars(builtins)):
        yield from (scope[name] for name in names if name in scope)
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # It is empty.
            yield cell.cell_contents
    yield from function.__defaults__ or ()
    yield from (function.__kwdefaults__ or {}).values()


def _list_referents(function: FunctionType) -> Iterator[object]:
    names = list(dict.fromkeys(_list_names(function.__code__)))
    yield from (Member(kind, n) for kind in ("method", "attribute") for n in names)
    yield from _list_operators(function)
    waiting, opened = list(_list_variables(function, names)), set()
    while waiting:
        yield (value := waiting.pop())
        has_members = isinstance(value, ModuleType | type | SimpleNamespace)
        if has_members and id(value) not in opened:
            opened.add(id(value))
            waiting += (vars(value)[name] for name in names if name in vars(value))


class Uses:
    def __init__(self, root: Portable) -> None:
        #: For each callee, in the order of their declaration.
        self.overloads: list[Overload] = []
        self._nodes: set[str | None] = set()
        seen: dict[int, object] = {}
        callees: set[object] = set()
        waiting: list[object] = [root]
        while waiting:
            value = waiting.pop()
            if id(value) in seen:
                continue
            seen[id(value)] = value
            waiting += self._follow(value)
            if (found := registry.find(value)) and value not in callees:
                callees.add(value)
                self.overloads += found
                self._nodes.update(each.hardware for each in found)
                waiting += (each.choose for each in found)

    @property
    def targets(self) -> dict[str, hardware.Target]:
        """Each parent comes before its children."""
        paths = (hardware.lookup(name).path for name in self._nodes if name)
        used = {name for path in paths for name in path}
        return {name: each for name, each in hardware.targets.items() if name in used}

    def _follow(self, value: object) -> Iterator[object]:
        if isinstance(value, Portable):
            yield from value._get_arguments()
        elif isinstance(value, Routine):
            self._nodes.update((value.hardware, value.offload))
            yield value.function
        elif isinstance(value, np.ufunc):
            yield _kin.get_ufunc_owner(value)
        elif isinstance(value, Always):
            yield value.implementation
        elif isinstance(value, staticmethod):
            yield value.__func__
        elif isinstance(value, tuple | list):
            yield from value
        elif isinstance(value, dict):
            yield from value.values()
        elif isinstance(value, FunctionType):
            package = (value.__module__ or "").partition(".")[0]
            if package not in _LIBRARIES:
                yield from _list_referents(value)
