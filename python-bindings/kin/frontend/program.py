"""The front end's interface: Python functions in, one module's text out."""

from __future__ import annotations

import operator
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from kin import errors, types
from kin.errors import Note
from kin.frontend.calls import outlining, routines
from kin.frontend.calls.bound_calls import find_overloaded
from kin.frontend.calls.instances import Body, Instance, Instances, Request
from kin.frontend.definitions import registry
from kin.frontend.definitions.frozen import Frozen
from kin.frontend.definitions.options import Options
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.type_info import Slot
from kin.frontend.lowering import functions
from kin.frontend.syntax import source
from kin.mlir import hardware
from kin.rules.objects import identity as objects
from kin.rules.objects import tuples

__all__ = ["Instance", "Options", "Program"]

# These register their rules as they are imported.
_LANGUAGE = (objects, tuples)

# A callee is compiled in the middle of its caller, and each takes some 30 frames.
_EXTRA_FRAMES = 12_000


class _DeepStack:
    """Raises Python's recursion limit while any thread is in the front end."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0

    def _change(self, change: int) -> None:
        with self._lock:
            self._users += change
            if self._users == max(change, 0):
                sys.setrecursionlimit(sys.getrecursionlimit() + change * _EXTRA_FRAMES)

    @contextmanager
    def use(self) -> Iterator[None]:
        self._change(1)
        try:
            yield
        finally:
            self._change(-1)


_deep_stack = _DeepStack()


class Program:
    """One module, to which a caller adds the functions that it needs and an entry."""

    def __init__(self, options: Options, frozen: Frozen | None = None) -> None:
        self.options = options._replace(
            hardware=hardware.lookup(options.hardware or "native").name,
            offload=options.offload and hardware.lookup(options.offload).name,
        )
        self._version = registry.version
        self.table = Instances(functions.define, frozen or Frozen())

    def function(
        self,
        callee: object,
        routine: Routine,
        slots: tuple[Slot, ...],
        return_type: types.Type | None = None,
    ) -> Instance:
        """What a call of `callee` runs: the overload that accepts it, or `routine`.

        It is compiled for the program's hardware. There is a slot for each parameter.
        """
        options = routines.options_for(routine, self.options)
        options = options._replace(hardware=self.options.hardware)
        place = source.locate(routine.function)
        caller = Body(self.table, Instance("", slots, place, False), options)
        signature = types.Signature(return_type, tuple(slot.type for slot in slots))
        listed = (signature,) if return_type else ()
        own = replace(routine, hardware=None, signatures=listed)
        with self.compiling(routine):
            found = find_overloaded(caller, callee, own, caller.arguments)
            if found is not None:
                return replace(found, parameters=slots)
            return self.table.get(Request(routine, slots, return_type, options))

    @contextmanager
    def compiling(self, routine: Routine) -> Iterator[None]:
        """Surrounds a use of `table`. An error leaves without the compiler's frames."""
        try:
            with _deep_stack.use():
                yield
        except errors.CompileError as error:
            raise error.with_traceback(None) from error.__cause__
        except RecursionError:
            raise errors.UnsupportedError(
                f"'{routine.function.__name__}' nests too deeply to compile",
                source.locate(routine.function),
                [Note("split its longest expression or chain of calls")],
            ) from None

    def add(self, text: str) -> None:
        """Adds top-level ops."""
        self.table.symbols.texts.append(text)

    def text(self) -> str:
        known = self.table.known.values()
        text = outlining.join_texts([x for x in known if isinstance(x, Instance)])
        return "\n".join([text, *self.table.symbols.texts]) + "\n"

    def is_current(self) -> bool:
        """Whether the overloads of all that it calls are as they were."""
        version = registry.version
        if self._version != version and self.table.is_current():
            self._version = version
        return self._version == version

    def is_same_as(self, other: Program) -> bool:
        """The text has only the size of each frozen array."""
        own, theirs = (list(p.table.symbols.tables.values()) for p in (self, other))
        return self.text() == other.text() and all(map(operator.is_, own, theirs))
