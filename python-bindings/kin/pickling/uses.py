"""Finds the overloads and targets that a function may use, without compiling it.

No types are known yet, so this follows names, and may find more than a call needs.
"""

import ast
import builtins
import operator
import pickle
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, MethodType

import numpy as np

from kin import _kin, errors, types
from kin.frontend.definitions import registry, rules
from kin.frontend.definitions.registry import Always, Member, Overload, Routine, Scope
from kin.frontend.definitions.scopes import get_carrier, is_predefined, name_for_import
from kin.frontend.ir import origins
from kin.frontend.lowering.expressions import OPERATORS
from kin.frontend.syntax import source
from kin.frontend.syntax.bytecode import walk_code
from kin.mlir import hardware
from kin.pickling.state import Restorable

_TESTS = (
    ast.If | ast.While | ast.Assert | ast.IfExp | ast.BoolOp | ast.Not | ast.Compare
)


def _list_names(code: CodeType) -> Iterator[str]:
    for each in walk_code(code):
        yield from each.co_names
        # A string may be given to `getattr`.
        yield from (x for x in each.co_consts if isinstance(x, str))


def _list_nodes(function: FunctionType) -> list[ast.AST]:
    try:
        return list(ast.walk(source.find_definition(function)))
    except errors.UnsupportedError:
        return []


def _calls_variable(nodes: list[ast.AST]) -> bool:
    """Whether a callee may be known only from the arguments."""
    variables = {n.arg for n in nodes if isinstance(n, ast.arg)} | {
        n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
    }
    methods = {"type", *rules.list_members()}
    methods |= {each.name for each in registry.callees() if isinstance(each, Member)}
    return any(
        isinstance(part, ast.Name) and part.id in variables
        for node in nodes
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") not in methods
        for part in ast.walk(node.func)
    )


def _list_operators(nodes: list[ast.AST]) -> Iterator[object]:
    for node in nodes:
        if isinstance(node, _TESTS):
            # Tuples are compared item by item.
            yield from (operator.truth, operator.not_, operator.eq)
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


def _list_members(owner: object, names: list[str]) -> Iterator[object]:
    """Without running any of its code."""
    bases = owner.__mro__ if isinstance(owner, type) else (owner, *type(owner).__mro__)
    for base in bases:
        members = getattr(base, "__dict__", {})
        yield from (members[name] for name in names if name in members)


def _list_referents(function: FunctionType) -> Iterator[object]:
    names = list(dict.fromkeys(_list_names(function.__code__)))
    yield from (Member(kind, n) for kind in ("method", "attribute") for n in names)
    waiting, opened = list(_list_variables(function, names)), set()
    while waiting:
        yield (value := waiting.pop())
        if id(value) not in opened:
            opened.add(id(value))
            waiting += value if isinstance(value, tuple) else ()
            waiting += _list_members(value, names)


def _is_for_elements(callee: object) -> bool:
    return origins.is_operator(callee) or isinstance(callee, np.ufunc)


def _may_compute_on_elements(referent: object) -> bool:
    """`np.std`, `a.sum` and the like use operators and ufuncs that they do not name."""
    if isinstance(referent, Member):
        return bool(rules.for_class("method", types.Array, referent.name))
    if not callable(referent) or not rules.for_function(referent):
        return False
    module = getattr(referent, "__module__", None) or ""
    return referent is sum or module.startswith("numpy")


def _goes_by_name(callee: object) -> bool:
    if isinstance(callee, Restorable | Member | MethodType):
        return False
    try:
        return hasattr(callee, "__name__") and bool(pickle.dumps(callee))
    except (AttributeError, TypeError, pickle.PicklingError):
        return False


class Uses:
    """The overloads and targets that are reachable from `root`."""

    def __init__(self, root: Restorable) -> None:
        #: For each callee, in the order of their declaration.
        self.overloads: list[Overload] = []
        self._nodes: set[str | None] = set()
        self._callees: set[object] = set()
        self._calls_arguments = False
        seen: dict[int, object] = {}
        waiting: list[object] = [root]
        while waiting:
            value = waiting.pop()
            if id(value) in seen:
                continue
            seen[id(value)] = value
            waiting += self._follow(value)
            if (found := registry.find(value)) and value not in self._callees:
                self._callees.add(value)
                self.overloads += found
                waiting += found

    @property
    def targets(self) -> dict[str, hardware.Target]:
        """Each parent comes before its children."""
        paths = (hardware.lookup(name).path for name in self._nodes if name)
        used = {name for path in paths for name in path}
        return {name: each for name, each in hardware.targets.items() if name in used}

    def list_possible_arguments(self) -> list[object]:
        """The functions that may be arguments, and cannot bring their overloads."""
        if not self._calls_arguments:
            return []
        return [
            callee
            for callee in registry.callees()
            # A script's function goes by value here, but by name as an argument.
            if callee not in self._callees
            or name_for_import(callee).startswith("__main__:")
            if _goes_by_name(callee)
        ]

    def _follow(self, value: object) -> Iterator[object]:
        if isinstance(value, Restorable):
            yield from (*value._get_arguments(), value._original, value._scopes)
        elif isinstance(value, Scope):
            yield from value.overloads.values()
        elif isinstance(value, Overload):
            self._nodes.add(value.hardware)
            yield from (value.choose, value.when)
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
            yield from self._follow_function(value)

    def _follow_function(self, function: FunctionType) -> Iterator[object]:
        if not is_predefined(function):
            nodes = _list_nodes(function)
            self._calls_arguments |= _calls_variable(nodes)
            referents = list(_list_referents(function))
            yield from (*_list_operators(nodes), *referents)
            if any(map(_may_compute_on_elements, referents)):
                yield from filter(_is_for_elements, registry.callees())
            yield get_carrier(function)
        elif rules.for_function(function):
            # As a group's reduction does, it may take the operator to apply.
            self._calls_arguments |= any(map(callable, function.__defaults__ or ()))
