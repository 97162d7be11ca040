"""The MLIR contexts that Kin compiles in, and what is installed into each.

A context serves one thread at a time. Each piece of work borrows an idle one, so
threads compile at once, a provider may compile, and `fork` finds no lock held.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kin import _kin

Step = Callable[[_kin.Context], None]

# A context never frees a type or an attribute, so it is dropped after this many uses.
_MOST_USES = 500

_steps: list[Step] = []


class _Pooled:
    def __init__(self) -> None:
        self.context = _kin.Context()
        self.installed = 0
        self.uses = 0


_idle: list[_Pooled] = []


@contextmanager
def _borrow() -> Iterator[_Pooled]:
    try:
        pooled = _idle.pop()
    except IndexError:
        pooled = _Pooled()
    for step in _steps[pooled.installed :]:
        step(pooled.context)
        pooled.installed += 1
    try:
        yield pooled
    finally:
        pooled.uses += 1
        if pooled.uses < _MOST_USES:
            _idle.append(pooled)


@contextmanager
def borrow(*, is_last_use: bool = False) -> Iterator[_kin.Context]:
    """A context with all that has been installed. Keep none of its modules."""
    with _borrow() as pooled:
        if is_last_use:
            pooled.uses = _MOST_USES
        yield pooled.context


def install(step: Step) -> None:
    """Has `step` run once on each context before its next use.

    It is tried at once, and is not installed if it raises.
    """
    with _borrow() as pooled:
        step(pooled.context)
        _steps.append(step)
        if _steps[pooled.installed] is step:
            pooled.installed += 1
        else:
            # Another thread's step came first, so this context has the wrong order.
            pooled.uses = _MOST_USES
