"""_kin.pyi has the extension's names, with their parameters."""

import ast
import pathlib

import pytest
from kin import _kin

STUB = ast.parse(pathlib.Path(_kin.__file__).with_name("_kin.pyi").read_text())
CLASSES = [node for node in STUB.body if isinstance(node, ast.ClassDef)]


def list_parameters(function):
    given = function.args
    named = [each.arg for each in given.args + given.kwonlyargs]
    return named, bool(given.vararg), len(given.defaults), len(given.kwonlyargs)


@pytest.mark.parametrize(
    "scope", [STUB, *CLASSES], ids=lambda s: getattr(s, "name", "")
)
def test_the_stub_matches(scope):
    owner = _kin if scope is STUB else getattr(_kin, scope.name)
    declared = {
        node.target.id if isinstance(node, ast.AnnAssign) else node.name: node
        for node in scope.body
        if isinstance(node, ast.AnnAssign | ast.FunctionDef | ast.ClassDef)
    }
    # Only type checkers see the alias, and subclasses define the hooks.
    absent = {"_Results", "_specialize", "_bind"}
    names = {name for name in declared.keys() - absent if not name.startswith("__")}
    assert names == {name for name in vars(owner) if not name.startswith("__")}

    for name, node in declared.items():
        for text, *_ in getattr(vars(owner).get(name), "__nb_signature__", ()):
            # nanobind writes a default value as a backslash and its number.
            real = ast.parse(text.replace("\\", "") + ": ...").body[0]
            assert list_parameters(node) == list_parameters(real), name
