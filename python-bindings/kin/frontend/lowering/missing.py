"""Lists all that a function needs and Kin lacks, and not only the first.

A statement that fails leaves its variables without types, so the later ones fail before
they reach what they call. Their syntax trees still show it.
"""

import ast
from collections.abc import Iterator
from types import FunctionType

import numpy as np

from kin import errors
from kin.errors import Location, Note
from kin.frontend.calls import misspellings
from kin.frontend.calls.instances import FunctionBuilder
from kin.frontend.calls.lookup import find_c_function, is_helper
from kin.frontend.definitions import registry, rules
from kin.frontend.definitions.registry import Member
from kin.frontend.ir.values import is_named_tuple
from kin.frontend.lowering.environment import Environment
from kin.frontend.syntax import refusals, source

# Whether these compile depends on where they stand.
_CONTEXTUAL = (ast.Set, ast.Starred, ast.GeneratorExp, ast.Delete)


def _resolve(b: FunctionBuilder, function: FunctionType, node: ast.expr) -> object:
    """What a global, or an attribute of one, is. Raises `LookupError` for all else."""
    code, frozen = function.__code__, b.table.frozen
    match node:
        case ast.Name(name) if name not in code.co_varnames + code.co_cellvars:
            return frozen.variable(function, name)
        case ast.Attribute(owner, name):
            found = _resolve(b, function, owner)
            if not isinstance(found, np.ndarray | np.ufunc) and hasattr(found, name):
                return getattr(found, name)
    raise LookupError


def _has_meaning(b: FunctionBuilder, callee: object) -> bool:
    return bool(
        rules.for_function(callee)
        or rules.for_class("call", type(find_c_function(callee)))
        or registry.routine_of(callee)
        or b.overloads(callee)
        or is_named_tuple(callee)
        or callee is getattr
        or (isinstance(callee, type) and issubclass(callee, BaseException))
    )


def _is_missing_method(b: FunctionBuilder, node: ast.expr) -> bool:
    name = getattr(node, "attr", "")
    return hasattr(np.ndarray, name) and not (
        name in rules.list_members() or b.overloads(Member("method", name))
    )


def _search(
    b: FunctionBuilder, function: FunctionType, node: ast.AST, seen: set[object]
) -> Iterator[tuple[str, Location]]:
    if isinstance(node, ast.stmt | ast.expr):
        here = Location(function.__code__.co_filename, node.lineno, node.col_offset + 1)
        if refusals.is_refused(node) and not isinstance(node, _CONTEXTUAL):
            yield refusals.describe(node)[0], here
    if isinstance(node, ast.Call):
        try:
            callee = _resolve(b, function, node.func)
        except LookupError:
            if _is_missing_method(b, node.func):
                yield f"'numpy.ndarray.{getattr(node.func, 'attr', '')}'", here
        else:
            if not _has_meaning(b, callee):
                yield from _search_callee(b, function, callee, here, seen)
    for child in ast.iter_child_nodes(node):
        yield from _search(b, function, child, seen)


def _search_callee(
    b: FunctionBuilder,
    caller: FunctionType,
    callee: object,
    here: Location,
    seen: set[object],
) -> Iterator[tuple[str, Location]]:
    if not is_helper(callee):
        yield misspellings.describe_missing(callee, caller)[0], here
    elif callee not in seen:
        seen.add(callee)
        try:
            body = source.find_definition(callee).body
        except errors.UnsupportedError:
            return
        for node in body if isinstance(body, list) else [body]:
            yield from _search(b, callee, node, seen)


def add_all(
    error: errors.CompileError, env: Environment, function: FunctionType
) -> errors.CompileError:
    """`error`, with a note for each other thing that the failed statements lack."""
    if type(error) is not errors.UnsupportedError:
        return error
    said = "\n".join([error.message, *(note.message for note in error.notes)])
    found: dict[str, Location] = {}
    for node in env.failures:
        for what, location in _search(env.b, function, node, {function}):
            if f"{what} is not supported" not in said:
                found.setdefault(what, location)
    notes = [Note(f"{what} is not supported either", at) for what, at in found.items()]
    if not notes:
        return error
    return errors.UnsupportedError(
        error.message, error.location, [*error.notes, *notes]
    )
