"""Offers overloads the calls that no expression makes: an entry's, and a map's."""

from __future__ import annotations

import inspect
from collections.abc import Sequence

from kin.frontend import linkage
from kin.frontend.builder import name_of
from kin.frontend.calls import Arguments, Calls, Keywords
from kin.frontend.instances import Body, Instance
from kin.frontend.overloading import Site
from kin.frontend.registry import Routine
from kin.frontend.values import Value


def _unbind(routine: Routine, bound: Sequence[Value]) -> tuple[Arguments, Keywords]:
    """The call that gives each parameter its value in `bound`."""
    code = routine.function.__code__
    count = code.co_argcount
    args, rest = list(bound[:count]), list(bound[count:])
    if code.co_flags & inspect.CO_VARARGS:
        args += rest.pop(0).items
    return args, dict(zip(code.co_varnames[count:], rest, strict=False))


def find_overloaded(
    b: Body, callee: object, routine: Routine, bound: Sequence[Value]
) -> Instance | None:
    """What to dispatch to in place of `routine`, or None if no overload accepts.

    `bound` has a value for each parameter. The instance has the same operands, though
    it takes the items of `*args` one by one.
    """
    overloads = b.table.overloads(callee)
    if not overloads:
        return None

    def invoke(
        b: Body, implementation: object, args: Arguments, kwargs: Keywords
    ) -> Value:
        if implementation is None:
            return linkage.call_routine(b, routine, args, kwargs)
        return Calls(b, routine).call(implementation, args, kwargs)

    args, kwargs = _unbind(routine, bound)
    site = Site(b, name_of(callee), overloads, args, kwargs, invoke, True, None)
    return site.find(callee, is_operation=False)
