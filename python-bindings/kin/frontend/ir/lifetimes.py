"""Keeps a kernel from using two arrays that are really one.

Each place in the source that makes a private or a group array has the memory for one.
So a loop must be done with the array of one trip before a later trip makes it again.
A value's `made_at` has the places whose memory it may be in.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from dataclasses import replace

from kin import errors, types
from kin.errors import Location, Note
from kin.frontend.ir.values import Value, leaves, make_tuple


def _list_places(values: Iterable[Value]) -> frozenset[Location]:
    return frozenset().union(*(x.made_at for value in values for x in leaves(value)))


def trace_result(result: Value, args: Sequence[Value], call: Location) -> Value:
    """A call's array is a view of an argument, or in memory that the call has."""
    if isinstance(result.type, types.Tuple):
        items = (trace_result(item, args, call) for item in result.items)
        return make_tuple(items, result.type.classes)
    if not isinstance(result.type, types.Array):
        return result
    own = {call} if result.made_at else set()
    return replace(result, made_at=_list_places(args) | own)


def _holds(node: ast.stmt | ast.expr, place: Location) -> bool:
    end = node.end_lineno or 0, node.end_col_offset or 0
    return (node.lineno, node.col_offset) <= (place.line, place.column - 1) < end


def check_not_made(node: ast.stmt | ast.expr, kept: Value, keeper: str) -> None:
    """`kept` is still needed when `node` runs, which so must not make it again."""
    for place in sorted(_list_places([kept])):
        if _holds(node, place):
            raise errors.UnsupportedError(
                f"every trip of the loop makes this array in the same memory, but "
                f"{keeper} may still need the one from an earlier trip",
                place,
                [Note("make two arrays before the loop, and swap them")],
            )
