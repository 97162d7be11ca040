"""The rules of dispatch, by brute force.

A signature is the set of calls that it accepts, out of a small universe of types,
so "more specific" is plain set inclusion. Nothing here resembles the resolver.
"""

import itertools
from dataclasses import dataclass
from functools import cache

FLOATS = ("f16", "f32", "f64")
INTEGERS = ("i8", "i32", "i64")
SCALARS = (*FLOATS, *INTEGERS, "i1", "index")
ELEMENTS = ("f32", "f64", "f16", "i8", "i32", "i64", "i1")

# The size, the stride and the offset that each form fixes; None is dynamic.
ARRAYS: dict[str, tuple[int | None, int | None, int | None]] = {
    "memref<4x{}>": (4, 1, 0),
    "memref<?x{}>": (None, 1, 0),
    "memref<4x{}, strided<[2]>>": (4, 2, 0),
    "memref<4x{}, strided<[?], offset: ?>>": (4, None, None),
    "memref<?x{}, strided<[1], offset: ?>>": (None, 1, None),
    "memref<?x{}, strided<[?], offset: ?>>": (None, None, None),
}

Call = tuple[str, ...]


@dataclass(frozen=True)
class Signature:
    """An array argument, if `array` is a form, then scalars; the last is the result."""

    array: str | None
    # Each is a scalar type or a variable; the first is the array's element.
    terms: tuple[str, ...]
    bounds: tuple[tuple[str, str | tuple[str, ...]], ...]


@dataclass(frozen=True)
class Overload:
    """A candidate, whose body shows its number and may go on with `next`."""

    number: int
    level: str
    signature: Signature
    mode: int | None
    priority: int
    says_next: bool
    #: What its guard returns, if it has one.
    guard: bool | None = None


def _fits(given: str, taken: str) -> bool:
    pairs = zip(ARRAYS[given], ARRAYS[taken], strict=True)
    return all(wanted is None or wanted == known for known, wanted in pairs)


def _get_domain(signature: Signature, variable: str) -> tuple[str, ...]:
    bound = dict(signature.bounds).get(variable, SCALARS)
    if isinstance(bound, str):
        return FLOATS if bound == "float" else INTEGERS
    return bound


@cache
def accepted(signature: Signature) -> frozenset[Call]:
    """Returns every call that `signature` accepts, as its form and its scalars."""
    variables = sorted(set(signature.terms) - set(SCALARS))
    taken = signature.array
    forms = [form for form in ARRAYS if _fits(form, taken)] if taken else [""]
    calls = set()
    for values in itertools.product(*(_get_domain(signature, v) for v in variables)):
        binding = dict(zip(variables, values, strict=True))
        scalars = [binding.get(term, term) for term in signature.terms]
        calls |= {(form, *scalars) for form in forms}
    return frozenset(calls)


def _is_narrower(one: Overload, other: Overload) -> bool:
    ours, theirs = accepted(one.signature), accepted(other.signature)
    if (ours, one.priority) == (theirs, other.priority):
        return one.guard is not None and other.guard is None
    return ours < theirs


def _get_best(candidates: list[Overload]) -> list[Overload]:
    narrowest = [
        one
        for one in candidates
        if not any(_is_narrower(other, one) for other in candidates)
    ]
    highest = max(one.priority for one in narrowest)
    return [one for one in narrowest if one.priority == highest]


def trace(
    overloads: list[Overload],
    path: list[str],
    call: Call,
    mode: int | None,
    *,
    has_body: bool = False,
) -> list[int] | str:
    """Returns the overloads that a call runs through, or a word of its error."""
    visited = []
    for level in path:
        remaining = [
            one
            for one in overloads
            if one.level == level
            and one.mode == mode
            and call in accepted(one.signature)
        ]
        while remaining:
            winner, *tied = _get_best(remaining)
            if tied:
                return "ambiguous"
            remaining.remove(winner)
            if winner.guard is False:
                continue
            visited.append(winner.number)
            if not winner.says_next:
                return visited
    if has_body:
        return visited
    return "no next overload" if visited else "no overload"
