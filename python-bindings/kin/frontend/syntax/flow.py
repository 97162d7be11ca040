"""Which variables a function's statements assign and need, and where they jump."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Names = frozenset[str]
Loop = ast.For | ast.While

# The hidden variables that say that a jump is under way. None is a Python name.
BREAK, CONTINUE, RETURN = "$break", "$continue", "$return"
JUMPS = (BREAK, CONTINUE, RETURN)
RESULT = "$result"

_NOTHING: Names = frozenset()


def _names(nodes: Iterable[ast.AST], context: type[ast.expr_context]) -> Names:
    return frozenset(
        each.id
        for node in nodes
        for each in ast.walk(node)
        if isinstance(each, ast.Name) and isinstance(each.ctx, context)
    )


def assigned(*nodes: ast.AST) -> Names:
    return _names(nodes, ast.Store)


def read(node: ast.AST) -> Names:
    names = _names([node], ast.Load)
    return names | assigned(node) if isinstance(node, ast.AugAssign) else names


def jumps(statements: Sequence[ast.stmt]) -> Names:
    """The kinds of jump that may leave these statements."""
    found: set[str] = set()
    for node in statements:
        match node:
            case ast.Break():
                found.add(BREAK)
            case ast.Continue():
                found.add(CONTINUE)
            case ast.Return():
                found.add(RETURN)
            case ast.If():
                found |= jumps(node.body) | jumps(node.orelse)
            case ast.For() | ast.While():
                found |= (jumps(node.body) & {RETURN}) | jumps(node.orelse)
    return frozenset(found)


def is_endless(node: Loop) -> bool:
    test = node.test if isinstance(node, ast.While) else None
    return isinstance(test, ast.Constant) and bool(test.value)


class Targets(NamedTuple):
    """The variables that may be read after each of a loop's jumps."""

    after_continue: Names = _NOTHING
    after_break: Names = _NOTHING


class Liveness:
    """The variables that may be read before they are next assigned."""

    def __init__(self, body: Sequence[ast.stmt]) -> None:
        self.before: dict[ast.stmt, Names] = {}
        self.after: dict[ast.stmt, Names] = {}
        self.loops: dict[Loop, Targets] = {}
        self._effects: dict[ast.AST, tuple[Names, Names]] = {}
        self._block(body, _NOTHING, Targets())

    def _through(self, node: ast.AST, live: Names) -> Names:
        if node not in self._effects:
            reads, writes = read(node), assigned(node)
            if isinstance(node, ast.AnnAssign) and node.value is None:
                writes = _NOTHING
            self._effects[node] = reads, writes
        reads, writes = self._effects[node]
        return live - writes | reads

    def _block(self, body: Sequence[ast.stmt], live: Names, targets: Targets) -> Names:
        for node in reversed(body):
            self.after[node] = live
            match node:
                case ast.Break():
                    live = targets.after_break
                case ast.Continue():
                    live = targets.after_continue
                case ast.Return() | ast.Raise():
                    live = self._through(node, _NOTHING)
                case ast.If():
                    then = self._block(node.body, live, targets)
                    otherwise = self._block(node.orelse, live, targets)
                    live = self._through(node.test, then | otherwise)
                case ast.For() | ast.While():
                    live = self._loop(node, live, targets)
                case _:
                    live = self._through(node, live)
            self.before[node] = live
        return live

    def _loop(self, node: Loop, after: Names, outer: Targets) -> Names:
        ended = _NOTHING if is_endless(node) else self._block(node.orelse, after, outer)
        # The sets only grow, so an enclosing loop's last round is a head start.
        head = self.loops.get(node, Targets()).after_continue | ended
        while True:
            targets = self.loops[node] = Targets(head, after)
            live = self._block(node.body, head, targets)
            header = node.target if isinstance(node, ast.For) else node.test
            live = self._through(header, live)
            if live <= head:
                return (
                    self._through(node.iter, head)
                    if isinstance(node, ast.For)
                    else head
                )
            head |= live
