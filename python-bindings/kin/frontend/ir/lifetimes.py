"""Keeps a kernel from using two arrays that are really one.

Each site that allocates a private or a group array has the memory for only one. So an
array must be dead by the time that a loop reaches its site again:

    for i in range(n):
        new = kin.PrivateArray(4, np.float32)       # Refused: `old` is live here.
        new[0] = old[1]
        old = new
"""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import replace

from kin import errors, types
from kin.errors import Location
from kin.frontend.ir.values import Value, leaves, make_tuple


def _list_sites(values: Iterable[Value]) -> frozenset[Location]:
    return frozenset().union(
        *(x.allocation_sites for value in values for x in leaves(value))
    )


def trace_result(result: Value, args: Sequence[Value], call: Location) -> Value:
    """A call's array is a view of an argument, or has the call as its site."""
    if isinstance(result.type, types.Tuple):
        items = (trace_result(item, args, call) for item in result.items)
        return make_tuple(items, result.type.classes)
    if not isinstance(result.type, types.Array):
        return result
    own = {call} if result.allocation_sites else set()
    return replace(result, allocation_sites=_list_sites(args) | own)


def _contains(node: ast.stmt | ast.expr, location: Location) -> bool:
    end = node.end_lineno or 0, node.end_col_offset or 0
    return (node.lineno, node.col_offset) <= (location.line, location.column - 1) < end


def check_not_reallocated(node: ast.stmt | ast.expr, kept: Value, keeper: str) -> None:
    """`kept` is live when `node` runs, so `node` must not hold its site."""
    for location in sorted(_list_sites([kept])):
        if _contains(node, location):
            raise errors.UnsupportedError(
                f"every trip of the loop makes this array in the same memory, but "
                f"{keeper} may still need the one from an earlier trip",
                location,
                hint="make two arrays before the loop, and swap them",
            )
