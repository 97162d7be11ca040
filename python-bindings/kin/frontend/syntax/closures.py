"""Lifts the functions inside a function out of it.

What one reads of the enclosing variables becomes its first parameters. Each mention of
it becomes a tuple of itself and those variables, so a call sees their present values:

    def f(a, k):                    def f(a, k):
        def scale(x):                   pass
            return k * x                return (<scale>, k)(a[0])
        return scale(a[0])
                                    def scale(k, /, x):
                                        return k * x
"""

from __future__ import annotations

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from kin import errors
from kin.errors import Location
from kin.frontend.syntax import mangling, source
from kin.frontend.syntax.source import Definition

_Nested = ast.FunctionDef | ast.Lambda


@dataclass(eq=False)
class Inner:
    """A function that is defined inside `enclosing`, whose globals it has."""

    enclosing: FunctionType
    #: The function or the inner function whose variables it reads.
    parent: object
    name: str
    location: Location
    node: Any = None
    #: A function with its parameters, to bind arguments with.
    stub: Any = None
    variables: frozenset[str] = frozenset()


def _walk_scope(node: ast.AST) -> Iterator[ast.AST]:
    """What is beneath `node`, but not beneath the functions inside it."""
    pending = list(ast.iter_child_nodes(node))
    while pending:
        yield (each := pending.pop())
        if not isinstance(each, _Nested):
            pending += ast.iter_child_nodes(each)


def _count_bindings(node: Definition) -> Counter[str]:
    found = Counter(source.parameter_names(node))
    for each in _walk_scope(node):
        if isinstance(each, ast.FunctionDef):
            found[each.name] += 1
        elif isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store):
            found[each.id] += 1
    return found


def _list_free(node: Definition) -> set[str]:
    found: set[str] = set()
    for each in _walk_scope(node):
        if isinstance(each, _Nested):
            found |= _list_free(each)
        elif isinstance(each, ast.Name):
            found.add(each.id)
    return found - _count_bindings(node).keys()


def _read_definition(node: ast.AST) -> tuple[str, _Nested] | None:
    match node:
        case ast.FunctionDef(name):
            return name, node
        case ast.Assign([ast.Name(name)], ast.Lambda() as function):
            return name, function
    return None


class _Lifter(ast.NodeTransformer):
    """Rewrites the body of one function."""

    def __init__(
        self,
        enclosing: FunctionType,
        owner: object,
        node: Definition,
        outer: _Lifter | None,
    ) -> None:
        self._enclosing, self._owner = enclosing, owner
        counts = _count_bindings(node)
        self._variables: set[str] = set(counts) | (outer._variables if outer else set())
        #: Each function that has a name here, and the variables that it reads.
        self._named: dict[str, tuple[Inner, set[str]]] = {
            name: found
            for name, found in (outer._named if outer else {}).items()
            if name not in counts
        }
        own = dict(filter(None, map(_read_definition, _walk_scope(node))))
        for name, nested in own.items():
            if counts[name] > 1:
                problem = f"a second meaning for the inner function '{name}'"
                raise self._refuse(nested, problem, "give each its own name")
            self._named[name] = self._begin(name, nested), set()
        self._variables -= self._named.keys()
        # One reads what those that it calls read.
        for _ in own:
            for name, nested in own.items():
                self._named[name][1].update(self._list_captured(nested))

    def _locate(self, node: ast.stmt | ast.expr) -> Location:
        file = self._enclosing.__code__.co_filename
        return Location(file, node.lineno, node.col_offset + 1)

    def _refuse(self, node: ast.stmt | ast.expr, what: str, hint: str) -> Exception:
        message = f"{what} is not supported in compiled code"
        return errors.UnsupportedError(message, self._locate(node), hint=hint)

    def _begin(self, name: str, node: _Nested) -> Inner:
        return Inner(self._enclosing, self._owner, name, self._locate(node))

    def _list_captured(self, node: _Nested) -> set[str]:
        free = _list_free(node)
        called = (self._named[name][1] for name in free & self._named.keys())
        return (free & self._variables).union(*called)

    def _make_stub(self, node: _Nested) -> object:
        for default in filter(None, [*node.args.defaults, *node.args.kw_defaults]):
            if any(isinstance(x, ast.Name | ast.Lambda) for x in ast.walk(default)):
                what = "an inner function's default that is no literal"
                raise self._refuse(default, what, "pass the argument in each call")
        stub = ast.Expression(ast.Lambda(node.args, ast.Constant(None)))
        return eval(compile(ast.fix_missing_locations(stub), "<stub>", "eval"), {})

    def _define(self, inner: Inner, node: _Nested, captured: set[str]) -> None:
        if getattr(node, "decorator_list", None):
            raise self._refuse(node, "a decorator on an inner function", "remove it")
        if clashes := captured & _count_bindings(node).keys():
            what = f"calling a function that reads another variable '{min(clashes)}'"
            raise self._refuse(node, what, "rename one of the two variables")
        _Lifter(self._enclosing, inner, node, self).rewrite(node)
        node.args.posonlyargs[:0] = map(ast.arg, sorted(captured))
        inner.node, inner.stub = node, self._make_stub(node)
        inner.variables = frozenset(_count_bindings(node))

    def _mention(self, at: ast.expr, inner: Inner, captured: set[str]) -> ast.expr:
        names = [ast.Name(name, ast.Load()) for name in sorted(captured)]
        made = ast.Tuple([ast.Constant(inner), *names], ast.Load())  # type: ignore[arg-type]
        for each in (made, *made.elts):
            ast.copy_location(each, at)
        return made

    def rewrite(self, node: Definition) -> None:
        if isinstance(node, ast.Lambda):
            node.body = self.visit(node.body)
        else:
            node.body = list(map(self.visit, node.body))

    def visit(self, node: ast.AST) -> Any:  # noqa: ANN401
        if found := _read_definition(node):
            inner, captured = self._named[found[0]]
            self._define(inner, found[1], captured)
            return ast.copy_location(ast.Pass(), node)
        if isinstance(node, ast.Lambda):
            inner, captured = self._begin("<lambda>", node), self._list_captured(node)
            self._define(inner, node, captured)
            return self._mention(node, inner, captured)
        if isinstance(node, ast.Name) and node.id in self._named:
            return self._mention(node, *self._named[node.id])
        return self.generic_visit(node)


def find_lifted(function: FunctionType) -> Definition:
    """Its definition, as the front end compiles it."""
    node = mangling.mangle(source.find_definition(function), function.__code__)
    if not any(isinstance(each, _Nested) for each in _walk_scope(node)):
        return node
    node = copy.deepcopy(node)
    _Lifter(function, function, node, None).rewrite(node)
    return node
