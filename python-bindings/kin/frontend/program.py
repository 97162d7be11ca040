"""The front end's interface: Python functions in, one module's text out."""

from __future__ import annotations

import operator
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from kin import errors, types
from kin.frontend.calls import routines
from kin.frontend.calls.instances import (
    STAYS,
    FunctionBuilder,
    Instance,
    InstanceKey,
    InstanceTable,
)
from kin.frontend.calls.lookup import find_overloaded
from kin.frontend.definitions import registry
from kin.frontend.definitions.frozen import Frozen
from kin.frontend.definitions.options import FunctionOptions
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.lowering import functions
from kin.frontend.syntax import source
from kin.mlir import hardware

__all__ = ["FunctionOptions", "Instance", "Program"]

# A callee is compiled in the middle of its caller, and each takes some 30 frames.
_EXTRA_FRAMES = 12_000
_stack_lock = threading.Lock()
_stack_users = 0


def _count_stack_user(change: int) -> None:
    """Keeps Python's recursion limit raised while any thread is in the front end."""
    global _stack_users
    with _stack_lock:
        _stack_users += change
        if _stack_users == max(change, 0):
            sys.setrecursionlimit(sys.getrecursionlimit() + change * _EXTRA_FRAMES)


class Program:
    """One module, to which a caller adds the functions that it needs and an entry."""

    def __init__(self, options: FunctionOptions, frozen: Frozen | None = None) -> None:
        self.options = options._replace(
            hardware=hardware.lookup(options.hardware or "native").name,
            offload=options.offload and hardware.lookup(options.offload).name,
        )
        self._version = registry.version
        self.table = InstanceTable(
            functions.define, functions.expand, frozen or Frozen()
        )

    def function(
        self,
        callee: object,
        routine: Routine,
        infos: tuple[TypeInfo, ...],
        return_type: types.Type | None = None,
    ) -> Instance:
        """What a call of `callee` runs: the overload that accepts it, or `routine`.

        It is compiled for the program's hardware. `infos` types each parameter.
        """
        options = routines.options_for(routine, self.options)
        options = options._replace(hardware=self.options.hardware)
        location = source.locate(routine.function)
        caller = FunctionBuilder(
            self.table, Instance("", infos, location, False), options
        )
        signature = types.Signature(return_type, tuple(info.type for info in infos))
        listed = (signature,) if return_type else ()
        own = replace(routine, hardware=None, signatures=listed)
        with self.compiling(routine):
            found = find_overloaded(caller, callee, own, caller.arguments)
            if found is not None:
                return replace(found, parameters=infos)
            return self.table.get(InstanceKey(routine, infos, return_type, options))

    @contextmanager
    def compiling(self, routine: Routine) -> Iterator[None]:
        """Surrounds a use of `table`. An error leaves without the compiler's frames."""
        _count_stack_user(1)
        try:
            yield
        except errors.CompileError as error:
            raise error.with_traceback(None) from error.__cause__
        except RecursionError:
            raise errors.UnsupportedError(
                f"'{routine.function.__name__}' nests too deeply to compile",
                source.locate(routine.function),
                hint="split its longest expression or chain of calls",
            ) from None
        finally:
            _count_stack_user(-1)

    def add(self, text: str) -> None:
        """Adds top-level ops."""
        self.table.symbols.texts.append(text)

    def text(self) -> str:
        known = self.table.known.values()
        texts = [each.text for each in known if isinstance(each, Instance)]
        text = "\n".join([*texts, *self.table.symbols.texts]) + "\n"
        return text if self.table.offload else text.replace(STAYS, "")

    def is_current(self) -> bool:
        """Whether the overloads of all that it calls are as they were."""
        version = registry.version
        if self._version != version and self.table.is_current():
            self._version = version
        return self._version == version

    def is_same_as(self, other: Program) -> bool:
        """Frozen arrays are compared too, since the text has only their sizes."""
        own, theirs = (list(p.table.symbols.arrays.values()) for p in (self, other))
        return self.text() == other.text() and all(map(operator.is_, own, theirs))
