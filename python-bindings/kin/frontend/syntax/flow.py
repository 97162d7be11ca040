"""Which variables a function's statements assign and read, and which are live.

A variable is live if it may be read before it is next assigned. Only a live one gets a
phi, so the two types of `t` never meet here:

    if c:
        t = a[1:]
    else:
        t = 0.5
    t = 1

This is the usual backward analysis, but on the syntax tree: a jump takes the live set
of its target, and a loop is repeated until its header's set stops growing.
"""

import ast
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Names = frozenset[str]
Loop = ast.For | ast.While

# The hidden variables that say that a jump was taken. No user can spell them.
BREAK, CONTINUE, RETURN = "$break", "$continue", "$return"
JUMPS = (BREAK, CONTINUE, RETURN)
RESULT = "$result"

_NOTHING: Names = frozenset()


def _names(nodes: Iterable[ast.AST], context: type[ast.expr_context]) -> Names:
    """A comprehension's own variables are in another scope."""
    found: set[str] = set()
    pending = list(nodes)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and isinstance(node.ctx, context):
            found.add(node.id)
        elif isinstance(node, ast.comprehension):
            pending += [node.iter, *node.ifs]
        else:
            pending += ast.iter_child_nodes(node)
    return frozenset(found)


def assigned(*nodes: ast.AST) -> Names:
    """`a.shape = ...` gives `a` a new value too."""
    reshaped = (
        each.value.id
        for node in nodes
        for each in ast.walk(node)
        if isinstance(each, ast.Attribute) and isinstance(each.ctx, ast.Store)
        if each.attr == "shape" and isinstance(each.value, ast.Name)
    )
    return _names(nodes, ast.Store).union(reshaped)


def read(node: ast.AST) -> Names:
    names = _names([node], ast.Load)
    return names | assigned(node) if isinstance(node, ast.AugAssign) else names


def not_none(test: ast.expr, holds: bool) -> Names:
    """The variables that cannot be None, given whether `test` holds."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            return not_none(operand, not holds)
        case ast.BoolOp(op, operands) if isinstance(op, ast.And) == holds:
            return _NOTHING.union(*(not_none(each, holds) for each in operands))
        case ast.Compare(
            ast.Name() as name, [ast.Is() | ast.IsNot() as op], [ast.Constant(None)]
        ):
            return not_none(name, isinstance(op, ast.IsNot) == holds)
        case ast.Name(name) if holds:
            return frozenset([name])
    return _NOTHING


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


class LoopLiveness(NamedTuple):
    at_header: Names = _NOTHING
    at_exit: Names = _NOTHING

    def at_target(self, jump: str) -> Names:
        return self.at_exit if jump == BREAK else self.at_header


class Liveness:
    def __init__(self, body: Sequence[ast.stmt]) -> None:
        self.live_in: dict[ast.stmt, Names] = {}
        self.live_out: dict[ast.stmt, Names] = {}
        self.loops: dict[Loop, LoopLiveness] = {}
        self._effects: dict[ast.AST, tuple[Names, Names]] = {}
        self._visit_block(body, _NOTHING, LoopLiveness())

    def _transfer(self, node: ast.AST, live: Names) -> Names:
        if node not in self._effects:
            reads, writes = read(node), assigned(node)
            if isinstance(node, ast.AnnAssign) and node.value is None:
                writes = _NOTHING
            self._effects[node] = reads, writes
        reads, writes = self._effects[node]
        return live - writes | reads

    def _visit_block(
        self, body: Sequence[ast.stmt], live: Names, loop: LoopLiveness
    ) -> Names:
        for node in reversed(body):
            self.live_out[node] = live
            match node:
                case ast.Break():
                    live = loop.at_exit
                case ast.Continue():
                    live = loop.at_header
                case ast.Return() | ast.Raise():
                    live = self._transfer(node, _NOTHING)
                case ast.If():
                    then = self._visit_block(node.body, live, loop)
                    otherwise = self._visit_block(node.orelse, live, loop)
                    live = self._transfer(node.test, then | otherwise)
                case ast.For() | ast.While():
                    live = self._visit_loop(node, live, loop)
                case _:
                    live = self._transfer(node, live)
            self.live_in[node] = live
        return live

    def _visit_loop(self, node: Loop, after: Names, outer: LoopLiveness) -> Names:
        # The sets only grow, so an inner loop resumes from its last result.
        head = self.loops.get(node, LoopLiveness()).at_header
        if not is_endless(node):
            head |= self._visit_block(node.orelse, after, outer)
        header = node.target if isinstance(node, ast.For) else node.test
        while True:
            loop = self.loops[node] = LoopLiveness(head, after)
            live = self._transfer(header, self._visit_block(node.body, head, loop))
            if live <= head:
                break
            head |= live
        return self._transfer(node.iter, head) if isinstance(node, ast.For) else head
