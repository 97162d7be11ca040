"""Names the syntax that is outside the compiled subset."""

import ast

_ARRAY = "use a list, a tuple, or an array"
_LOOP = "write a for loop"
_OUTSIDE = "move it outside the function"
_NO_TRY = "test for the case with if, or catch it in the caller"

_REFUSALS: dict[type[ast.AST], tuple[str, str]] = {
    ast.Dict: ("a dict", _ARRAY),
    ast.Set: ("a set", _ARRAY),
    ast.SetComp: ("a set comprehension", _LOOP),
    ast.DictComp: ("a dict comprehension", _LOOP),
    ast.GeneratorExp: ("a generator expression", "write a list comprehension"),
    ast.AsyncFunctionDef: ("'async def'", "use a plain def"),
    ast.ClassDef: ("a class definition", _OUTSIDE),
    ast.Import: ("'import'", _OUTSIDE),
    ast.ImportFrom: ("'import'", _OUTSIDE),
    ast.Try: ("'try'", _NO_TRY),
    ast.TryStar: ("'try'", _NO_TRY),
    ast.With: ("'with'", _OUTSIDE),
    ast.Match: ("'match'", "use if and elif"),
    ast.Delete: ("'del' of a variable", "remove it: arrays are freed automatically"),
    ast.Global: ("'global'", "globals are frozen; return the value, or use an array"),
    ast.Nonlocal: (
        "'nonlocal'",
        "an inner function cannot assign it; return the value, or use an array",
    ),
    ast.Yield: ("'yield'", "fill an array instead"),
    ast.YieldFrom: ("'yield from'", "fill an array instead"),
    ast.Await: ("'await'", _OUTSIDE),
    ast.JoinedStr: (
        "an f-string",
        "use a constant string; exceptions take numbers too",
    ),
    ast.NamedExpr: ("an assignment expression (:=)", "assign it in a statement"),
    ast.Starred: ("'*' here", "it unpacks a tuple in a call, a tuple or an assignment"),
}


def describe(node: ast.AST) -> tuple[str, str]:
    """What an error calls `node`, and a hint."""
    return _REFUSALS.get(type(node), (type(node).__name__, ""))


def is_refused(node: ast.AST) -> bool:
    return type(node) in _REFUSALS
