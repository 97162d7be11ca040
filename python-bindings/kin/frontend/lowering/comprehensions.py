"""Emits comprehensions: as a tuple if their length is known, and else as a list."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from kin import types
from kin.frontend.calls.lookup import Calls
from kin.frontend.ir import casts
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import NONE, RangeType, Value, make_strong, make_tuple
from kin.frontend.ir.writer import Region
from kin.frontend.lowering.environment import Environment

# Each item of a tuple has its own code.
_MAX_UNROLLED = 128

_Clauses = Sequence[ast.comprehension]


class _Expressions(Protocol):
    env: Environment
    calls: Calls
    bound: dict[str, Value]

    def evaluate(self, node: ast.expr) -> Value: ...
    def evaluate_for(self, node: ast.expr, for_numpy: bool) -> Value: ...
    def test(self, node: ast.expr) -> Value: ...
    def assuming(
        self, test: ast.expr, holds: bool, emit: Callable[[], Value]
    ) -> Value: ...
    def make_list(self, node: ast.expr, items: Sequence[Value]) -> Value: ...
    def check_not_escaping(self, value: Value) -> None: ...


def _list_known_items(b: Builder, value: Value) -> Sequence[Value] | None:
    """Those of a tuple, or of a short range of constants."""
    if isinstance(value.type, types.Tuple):
        return value.items
    bounds = [each.constant for each in value.items]
    if not isinstance(value.type, RangeType) or None in bounds:
        return None
    numbers = range(*bounds)
    return None if numbers[_MAX_UNROLLED:] else list(map(b.freeze, numbers))


class Comprehension:
    def __init__(self, e: _Expressions, node: ast.ListComp | ast.GeneratorExp) -> None:
        self._e, self._b, self._node = e, e.env.b, node

    def emit(self, *, for_numpy: bool = False) -> Value:
        """For a callee that takes a tuple as well, which needs no memory."""
        b, before = self._b, dict(self._e.env.values)
        with b.inside(Region()) as region:
            items = self._unroll(self._node.generators, for_numpy)
        if items is None:
            self._e.env.values.update(before)
            return self.build_list()
        b.region.lines += region.lines
        b.region.held += region.held
        return make_tuple(items)

    def build_list(self) -> Value:
        made = self._e.make_list(self._node, [])
        self._fill(made, self._node.generators)
        return made

    def _unroll(self, clauses: _Clauses, for_numpy: bool) -> list[Value] | None:
        e, found = self._e, list[Value]()
        if not clauses:
            return [e.evaluate_for(self._node.elt, for_numpy)]
        items = _list_known_items(self._b, e.evaluate_for(clauses[0].iter, True))
        for item in items or ():
            with self._binding(clauses[0].target, item):
                flags = (e.test(each).constant for each in clauses[0].ifs)
                holds = next((flag for flag in flags if not flag), True)
                more = self._unroll(clauses[1:], for_numpy) if holds else []
            if holds is None or more is None or len(found + more) > _MAX_UNROLLED:
                return None
            found += more
        return None if items is None else found

    def _fill(self, made: Value, clauses: _Clauses) -> Value:
        e, b = self._e, self._b
        if not clauses:
            item = e.evaluate(self._node.elt)
            e.env.move_to(self._node.elt)
            e.check_not_escaping(item)
            return e.calls.method(made, "append", [item], {})

        def keep(tests: Sequence[ast.expr]) -> Value:
            if not tests:
                return self._fill(made, clauses[1:])
            return b.choose(
                e.test(tests[0]),
                lambda: e.assuming(tests[0], True, lambda: keep(tests[1:])),
                lambda: NONE,
            )

        iteration = b.iterate(e.evaluate(clauses[0].iter))
        with (
            b.loop(b.index(0), iteration.length) as position,
            self._binding(clauses[0].target, iteration.item(position)),
        ):
            return keep(clauses[0].ifs)

    @contextmanager
    def _binding(self, target: ast.expr, value: Value) -> Iterator[None]:
        outer = self._e.bound
        self._e.bound = outer | dict(self._unpack(target, value))
        try:
            yield
        finally:
            self._e.bound = outer

    def _unpack(self, target: ast.expr, value: Value) -> Iterator[tuple[str, Value]]:
        if isinstance(target, ast.Name):
            yield target.id, make_strong(value)
            return
        value = casts.unwrap(self._b, value)
        parts = target.elts if isinstance(target, ast.Tuple) else ()
        if not isinstance(value.type, types.Tuple) or len(parts) != len(value.items):
            raise self._b.error(f"cannot unpack {value.type} in this comprehension")
        for pair in zip(parts, value.items, strict=True):
            yield from self._unpack(*pair)
