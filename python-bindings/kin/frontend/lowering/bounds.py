"""What a condition shows about how small a variable can be.

An index that cannot be negative needs no test for counting from the end, and only
then can the vectorizer see that `a[i - 1]` is adjacent from one lane to the next.
"""

import ast
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise

from kin import types
from kin.frontend.lowering.environment import Environment
from kin.frontend.lowering.expressions import OPERATORS

_Relation = type[ast.cmpop]
_OPPOSITE: dict[_Relation, _Relation] = {
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Eq: ast.NotEq,
}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}
_MIRRORED: dict[_Relation, _Relation] = {
    ast.Lt: ast.Gt,
    ast.LtE: ast.GtE,
    ast.NotEq: ast.NotEq,
}


def _list_facts(
    env: Environment, test: ast.expr, holds: bool
) -> Iterator[tuple[ast.expr, _Relation | None, ast.expr]]:
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            yield from _list_facts(env, operand, not holds)
        case ast.BoolOp(joint, operands) if isinstance(joint, ast.And) == holds:
            for operand in operands:
                yield from _list_facts(env, operand, holds)
        case ast.Compare(first, ops, rest) if holds or len(ops) == 1:
            for op, (left, right) in zip(ops, pairwise([first, *rest]), strict=True):
                kind = type(op)
                if kind in _OPPOSITE and not env.b.overloads(OPERATORS[kind]):
                    relation = kind if holds else _OPPOSITE[kind]
                    yield left, relation, right
                    yield right, _MIRRORED.get(relation), left


def _get_least(env: Environment, node: ast.expr) -> int | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        return node.value
    value = env.values.get(node.id) if isinstance(node, ast.Name) else None
    return value.least if value and value.nonnegative else None


@contextmanager
def assume(env: Environment, test: ast.expr, holds: bool) -> Iterator[None]:
    """Surrounds the code that runs only if `test` is true, or only if it is not."""
    replaced = []
    if any(map(env.b.overloads, (operator.not_, operator.truth))):
        test = ast.Constant(None)
    for left, relation, right in _list_facts(env, test, holds):
        if not isinstance(left, ast.Name) or (least := _get_least(env, right)) is None:
            continue
        old, known = env.values.get(left.id), _get_least(env, left)
        is_not_the_least = relation is ast.NotEq and isinstance(right, ast.Constant)
        if relation is ast.Gt or (is_not_the_least and known == least):
            least += 1
        elif relation is not ast.GtE:
            continue
        if old and old.type is types.int64:
            new = replace(old, nonnegative=True, least=max(least, known or 0))
            env.record_phi([old], new)
            env.values[left.id] = new
            replaced.append((left.id, old, new))
    yield
    for name, old, new in reversed(replaced):
        if env.values.get(name) is new:
            env.values[name] = old
