"""Tells whether a text is the source of a function, by compiling it again.

Python keeps only a function's bytecode, and its file may have been edited since. The
bytecode also depends on who compiled it, so the text is compiled in each known way: a
module whole, a notebook's statements one by one, and through an import hook.
"""

import __future__

import ast
import inspect
import sys
import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType
from typing import Any

_FUTURE = __future__.annotations.compiler_flag
_VARIADIC = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS


def _describe(value: object) -> object:
    """Equal for constants that mean the same. `1 == 1.0`, and no NaN equals itself."""
    if isinstance(value, CodeType):
        return (
            (value.co_name, value.co_code, value.co_exceptiontable),
            (value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount),
            (value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars),
            value.co_flags & _VARIADIC,
            # Only their columns tell which of a line's lambdas is which.
            tuple(value.co_positions()) if value.co_name == "<lambda>" else (),
            _describe(value.co_consts),
        )
    if isinstance(value, tuple | frozenset):
        return type(value)(map(_describe, value))
    return type(value), repr(value) if isinstance(value, float | complex) else value


def walk_code(code: CodeType) -> Iterator[CodeType]:
    """`code`, and that of each function that is nested in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from walk_code(constant)


class Recompiler:
    """Compiles one text at most once in each way."""

    def __init__(self, text: str) -> None:
        self._text = text
        #: For each way to compile, the functions that start on each line.
        self._functions: dict[Hashable, dict[int, list[CodeType]]] = {}

    def reproduces(self, function: FunctionType, statements: range) -> bool:
        """`statements` are the positions of the top-level ones that may hold it."""
        code = function.__code__
        wanted = _describe(code)
        return any(
            _describe(each) == wanted
            for key, compiler in self._list_compilers(function, statements)
            for each in self._index_functions(key, compiler).get(
                code.co_firstlineno, ()
            )
        )

    def _list_compilers(
        self, function: FunctionType, statements: range
    ) -> Iterator[tuple[Hashable, Callable[[], CodeType]]]:
        code, scope = function.__code__, function.__globals__
        flags = code.co_flags & _FUTURE
        # A module's imports change how its functions load attributes.
        for part in (None, *statements):
            for asserts in (None, scope) if "@pytest_ar" in scope else (None,):
                compiler = partial(
                    self._compile, code.co_filename, flags, part, asserts
                )
                yield (flags, part, asserts is None), compiler
        loader = scope.get("__loader__")
        if hook := getattr(loader, "source_to_code", None):
            yield (
                repr(type(loader)),
                lambda: hook(self._text.encode(), code.co_filename),
            )

    def _compile(
        self, name: str, flags: int, part: int | None, scope: Mapping[str, Any] | None
    ) -> CodeType:
        """With `scope`, the asserts are rewritten as pytest did for that module."""
        source: str | ast.Module = self._text
        if part is not None or scope:
            source = ast.parse(self._text)
            source.body = source.body if part is None else [source.body[part]]
            if scope:
                config = getattr(scope.get("__loader__"), "config", None)
                rewrite = sys.modules["_pytest.assertion.rewrite"].rewrite_asserts
                rewrite(source, self._text.encode(), name, config)
        flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        code: CodeType = compile(source, name, "exec", flags, dont_inherit=True)
        return code

    def _index_functions(
        self, key: Hashable, compiler: Callable[[], CodeType]
    ) -> dict[int, list[CodeType]]:
        if key not in self._functions:
            found: dict[int, list[CodeType]] = {}
            # An import hook may raise anything. It then did not make the function.
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                for code in walk_code(compiler()):
                    found.setdefault(code.co_firstlineno, []).append(code)
            self._functions[key] = found
        return self._functions[key]
