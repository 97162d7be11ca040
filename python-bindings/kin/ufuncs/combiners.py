"""Finds the op that an associative function amounts to.

`kin.reduce` must keep the order of a function's operands, which costs a shuffle of the
lanes at each step. It may reorder those of a commutative op.
"""

import ast

from kin import types
from kin.frontend.syntax import source
from kin.ufuncs.elements import Element

_COMMUTATIVE_OPS: dict[tuple[type[ast.operator], type[types.Type]], str] = {
    (ast.Add, types.Float): "arith.addf",
    (ast.Add, types.Integer): "arith.addi",
    (ast.Mult, types.Float): "arith.mulf",
    (ast.Mult, types.Integer): "arith.muli",
    (ast.BitAnd, types.Integer): "arith.andi",
    (ast.BitOr, types.Integer): "arith.ori",
    (ast.BitXor, types.Integer): "arith.xori",
}


def _find_only_expression(node: source.Definition) -> ast.expr | None:
    if isinstance(node, ast.Lambda):
        return node.body
    first = node.body[ast.get_docstring(node) is not None :][:1]
    return first[0].value if first and isinstance(first[0], ast.Return) else None


def find_op(element: Element, scalar: types.Scalar) -> str | None:
    """None unless it only applies an operator to its parameters."""
    node = source.find_definition(element.routine.function)
    match _find_only_expression(node):
        case ast.BinOp(ast.Name(left), op, ast.Name(right)) if {left, right} == set(
            source.parameter_names(node)
        ) and not element.routine.locals:
            return _COMMUTATIVE_OPS.get((type(op), type(scalar)))
    return None
