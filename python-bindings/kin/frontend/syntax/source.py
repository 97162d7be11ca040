"""Finds the syntax tree of a Python function.

Its file may have been edited since it was run. So each text that a file has had is kept
while a function needs it, and is used only if it compiles to that function's bytecode.
"""

import ast
import copy
import linecache
import sys
import warnings
import weakref
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property, partial
from types import CodeType, FrameType, FunctionType

from kin import errors
from kin.errors import Location
from kin.frontend.syntax.bytecode import Recompiler, walk_code

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class File:
    """A file's text at one time."""

    def __init__(self, lines: list[str], *, is_checked: bool = False) -> None:
        self.lines = lines
        #: Whether the process that sent it has seen that it matches its code.
        self._is_checked = is_checked
        self._recompiler = Recompiler("".join(lines))

    @cached_property
    def tree(self) -> ast.Module:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse("".join(self.lines))
        except (SyntaxError, ValueError):
            return ast.Module([], [])

    def find_statements(self, function: FunctionType) -> range:
        """The positions of the top-level statements on its first line."""
        line, body = function.__code__.co_firstlineno, self.tree.body
        start = bisect_left(body, line, key=lambda each: each.end_lineno or 0)
        return range(start, bisect_right(body, line, key=first_line))

    def is_source_of(self, function: FunctionType) -> bool:
        statements = self.find_statements(function)
        return bool(statements) and (
            self._is_checked or self._recompiler.reproduces(function, statements)
        )


_latest: dict[str, File] = {}
# The texts that each file had before, while any function of theirs lives.
_earlier: dict[str, list[weakref.ref[File]]] = {}
# By the identity of a code object, for as long as that lives.
_files: dict[int, tuple[weakref.ref[CodeType], File]] = {}


def attach(code: CodeType, file: File) -> None:
    """Says that `code`, and the functions nested in it, came from `file`."""
    for each in walk_code(code):
        forget = partial(_files.pop, id(each))
        _files[id(each)] = weakref.ref(each, forget), file


def _keep_timed_cell(name: str) -> None:
    """IPython's `%time` keeps its source nowhere but in its own frame."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_qualname != "ExecutionMagics.time":
        frame = frame.f_back
    text = frame.f_locals.get("expr") if frame else None
    if isinstance(text, str) and text != "".join(linecache.getlines(name)):
        linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name


def remember(function: FunctionType) -> File:
    """The function's file. Decorators call it, since the file may later be edited."""
    code = function.__code__
    if id(code) not in _files:
        name = code.co_filename
        if name.startswith("<timed "):
            _keep_timed_cell(name)
        linecache.checkcache(name)
        lines = linecache.getlines(name, function.__globals__)
        if name not in _latest or _latest[name].lines is not lines:
            if name in _latest:
                living = [each for each in _earlier.get(name, ()) if each()]
                _earlier[name] = [*living, weakref.ref(_latest[name])]
            _latest[name] = File(lines)
        attach(code, _latest[name])
    return _files[id(code)][1]


def find_file(function: FunctionType) -> File | None:
    """A text of its file that compiles to its code, if there is one."""
    earlier = (each() for each in _earlier.get(function.__code__.co_filename, ()))
    files = filter(None, [remember(function), *earlier])
    return next((file for file in files if file.is_source_of(function)), None)


def locate(function: object) -> Location:
    """The start of the function's first line, unless it states its own `location`."""
    if isinstance(location := getattr(function, "location", None), Location):
        return location
    code = getattr(function, "__code__", None)
    if code is None:
        return Location("<unknown>", 0)
    line = linecache.getline(code.co_filename, code.co_firstlineno)
    column = len(line) - len(line.lstrip()) + 1
    return Location(code.co_filename, code.co_firstlineno, column)


def first_line(node: ast.AST) -> int:
    decorators = getattr(node, "decorator_list", None)
    return int(getattr(decorators[0] if decorators else node, "lineno", 0))


def _find_definitions_at(node: ast.AST, line: int) -> Iterator[Definition]:
    if isinstance(node, Definition) and first_line(node) == line:
        yield node
    for child in ast.iter_child_nodes(node):
        if first_line(child) <= line <= getattr(child, "end_lineno", line):
            yield from _find_definitions_at(child, line)


def parameter_names(node: Definition) -> list[str]:
    """In the order of the code object's variables."""
    a = node.args
    listed = [*a.posonlyargs, *a.args, *a.kwonlyargs, a.vararg, a.kwarg]
    return [parameter.arg for parameter in listed if parameter]


def _matches(node: Definition, code: CodeType) -> bool:
    names = parameter_names(node)
    return (
        getattr(node, "name", "<lambda>") == code.co_name
        # In a class, a private name is prefixed with the class's.
        and all(map(str.endswith, code.co_varnames, names))
        and len(node.args.posonlyargs + node.args.args) == code.co_argcount
    )


def _count_instructions_in(node: Definition, code: CodeType) -> int:
    body = node.body if isinstance(node, ast.Lambda) else node
    start = body.lineno, body.col_offset
    end = body.end_lineno or 0, body.end_col_offset or 0
    return sum(
        start <= (line or 0, column or 0) and (last or 0, end_column or 0) <= end
        for line, last, column, end_column in code.co_positions()
    )


def _compiles_to(node: Definition, code: CodeType) -> bool:
    if not isinstance(node, ast.Lambda):
        return False
    *_, made = walk_code(compile(ast.Expression(node), "", "eval"))
    ours, theirs = ((x.co_code, x.co_names, repr(x.co_consts)) for x in (made, code))
    return ours == theirs and not any(
        isinstance(x, ast.Lambda) for x in ast.walk(node.body)
    )


def _tell_apart(lambdas: list[Definition], code: CodeType) -> list[Definition]:
    """They share a line. Of nested ones that fit, the last is the innermost."""
    counts = [_count_instructions_in(node, code) for node in lambdas]
    if most := max(counts):
        return [x for x, count in zip(lambdas, counts, strict=True) if count == most]
    # Python 3.12 gives a lambda that returns a constant no columns.
    return [node for node in lambdas if _compiles_to(node, code)]


def _is_error_state(node: ast.AST) -> bool:
    match node:
        case ast.With([ast.withitem(ast.Call(ast.Attribute(_, "errstate")), None)]):
            return True
    return False


class _ErrorStateOpener(ast.NodeTransformer):
    def visit_With(self, node: ast.With) -> ast.With | list[ast.stmt]:
        self.generic_visit(node)
        if not _is_error_state(node):
            return node
        return [
            ast.copy_location(ast.Expr(node.items[0].context_expr), node),
            *node.body,
        ]


def _open_error_states(definition: Definition) -> Definition:
    """Makes a call and plain statements of each `with np.errstate(...)`."""
    if not any(map(_is_error_state, ast.walk(definition))):
        return definition
    opened: Definition = _ErrorStateOpener().visit(copy.deepcopy(definition))
    return opened


def find_definition(function: FunctionType) -> Definition:
    code, file = function.__code__, find_file(function)
    roots = [file.tree.body[i] for i in file.find_statements(function)] if file else []
    nodes = (n for x in roots for n in _find_definitions_at(x, code.co_firstlineno))
    found = [node for node in nodes if _matches(node, code)]
    if len(found) > 1:
        found = _tell_apart(found, code)
    if found:
        return _open_error_states(found[-1])
    reason = (
        "its file has changed since it was run, or its __pycache__ is stale; "
        "run or import it again"
        if remember(function).lines and code.co_filename != "<string>"
        else "define it in a file or a notebook, not with exec, -c or a plain prompt"
    )
    raise errors.UnsupportedError(
        f"cannot compile '{code.co_name}', whose source code is not available",
        locate(function),
        hint=reason,
    )
