"""What strings support. Each is a constant, so Python itself finds the answer."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value

_METHODS = ("endswith", "find", "lower", "replace", "startswith", "strip", "upper")


def _fold(function: Callable[..., Any], b: Builder, *args: Value) -> Value | None:
    given = [each.constant for each in args]
    if not given or not all(isinstance(each, str) for each in given):
        return None
    try:
        return b.freeze(function(*given))
    except TypeError as problem:
        raise b.error(str(problem)) from None


for _function in (len, operator.add, operator.contains):
    rules.function(_function)(partial(_fold, _function))
for _name in _METHODS:
    rules.method(str, _name)(partial(_fold, getattr(str, _name)))
