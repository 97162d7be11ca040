"""Offers overloads the calls that no expression makes: an entry's, and a map's."""

from __future__ import annotations

import inspect
from collections.abc import Sequence

from kin.frontend.calls import lookup as calls
from kin.frontend.calls.instances import Body, Instance
from kin.frontend.calls.lookup import Arguments, Keywords
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.values import Value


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
    return calls.find_overloaded(b, callee, routine, *_unbind(routine, bound))
