"""Pickles what the decorators make, for a process that compiles it again.

Whichever pickler meets such an object gets bytes that cloudpickle has written. They
hold the functions that cannot be imported, each with its source, and the overloads and
targets in use. Equal bytes load as one object, so that many tasks compile once.
"""

import copyreg
import hashlib
import io
import linecache
import marshal
import os
import pickle
import pkgutil
import sys
import weakref
from collections.abc import Callable
from functools import lru_cache, partial
from types import CodeType, FunctionType
from typing import Any, NoReturn

import cloudpickle

from kin import errors
from kin.frontend.definitions import scopes
from kin.frontend.syntax import source
from kin.mlir import hardware
from kin.pickling.state import (
    OverloadsOf,
    Restorable,
    State,
    make_scopes,
    restore,
    with_scopes,
)
from kin.pickling.uses import Uses

# A later version of marshal's format depends on reference counts.
_MARSHAL_VERSION = 2
# What has been loaded is kept with its machine code, until this many others have been.
_MAX_KEPT = 256

_sent: weakref.WeakValueDictionary[bytes, Restorable] = weakref.WeakValueDictionary()


def _find_import(value: Restorable) -> str | None:
    """The name under which another process can import it, if there is one."""
    module, path = value.__module__, getattr(value, "__qualname__", "<none>")
    by_value = cloudpickle.list_registry_pickle_by_value()
    if getattr(sys.modules.get(module), "__spec__", None) is None or any(
        f"{module}.".startswith(f"{each}.")
        for each in ("__main__", "__mp_main__", *by_value)
    ):
        return None
    found: object = sys.modules[module]
    for part in path.split("."):
        found = getattr(found, part, None)
    return f"{module}:{path}" if found is value else None


def _cut_source(function: FunctionType) -> tuple[int, str, bool]:
    """The top-level statement that holds it.

    Gives the number of lines before that, its text, and whether the text is known to
    compile to the function's code.
    """
    checked = source.find_file(function)
    file = checked or source.remember(function)
    statements = [file.tree.body[i] for i in file.find_statements(function)]
    if not statements:
        return 0, "", False
    skipped = source.first_line(statements[0]) - 1
    text = "".join(file.lines[skipped : statements[-1].end_lineno])
    return skipped, text, checked is not None


def _load_code(
    marshalled: bytes, skipped: int, text: str, is_checked: bool
) -> CodeType:
    code: CodeType = marshal.loads(marshalled)
    lines = ["\n"] * skipped + io.StringIO(text).readlines()
    source.attach(code, source.File(lines, is_checked=is_checked))
    name = code.co_filename
    if lines and not os.path.isfile(name):
        # Errors and tracebacks quote from here. With no time, the entry never expires.
        known = linecache.getlines(name)
        shown = (known + lines[len(known) :])[:skipped] + lines[skipped:]
        linecache.cache[name] = 0, None, shown + known[len(shown) :], name
    return code


def _locate_main() -> str | None:
    file = getattr(sys.modules["__main__"], "__file__", None)
    return file and os.path.abspath(file)


def _is_exception_of_script(cls: type) -> bool:
    own = getattr(sys.modules["__main__"], cls.__name__, None)
    return own is cls and issubclass(cls, BaseException)


def _load_class(main: str | None, name: str, pickled: bytes) -> object:
    """A child that runs the same script must raise that script's own exceptions."""
    own = getattr(sys.modules["__main__"], name, None)
    return own if own and main == _locate_main() else pickle.loads(pickled)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        #: Those that have been written empty, since a function may refer back to them.
        self.empty: list[Restorable] = []
        self._sources: dict[int, FunctionType] = {}

    def reducer_override(self, value: object) -> object:
        if isinstance(value, Restorable):
            if name := _find_import(value):
                return pkgutil.resolve_name, (name,)
            self.empty.append(value)
            return copyreg.__newobj__, (type(value),)  # type: ignore[attr-defined]
        if isinstance(value, FunctionType):
            self._sources[id(value.__code__)] = value
        elif isinstance(value, CodeType) and id(value) in self._sources:
            marshalled = marshal.dumps(value, _MARSHAL_VERSION)
            return _load_code, (marshalled, *_cut_source(self._sources[id(value)]))
        elif isinstance(value, type) and _is_exception_of_script(value):
            pickled = cloudpickle.dumps(value)
            return _load_class, (_locate_main(), value.__name__, pickled)
        return super().reducer_override(value)


def _write(root: Restorable, *, defers: bool) -> bytes:
    uses, file = Uses(root), io.BytesIO()
    callees = uses.list_possible_arguments() if defers else []
    deferred = {scopes.name_for_import(each): _defer(each) for each in callees}
    pickler = _Pickler(file)
    pickler.dump(uses.targets)
    pickler.dump((root, uses.overloads, deferred))
    while pickler.empty:
        value = pickler.empty.pop()
        pickler.dump((value, State.of(value)))
    pickler.dump(None)
    return file.getvalue()


def _refuse(message: str) -> NoReturn:
    raise errors.PicklingError(message)


def _defer(callee: object) -> Callable[[], Restorable]:
    """Pickles its overloads apart, so that a failure shows only if it is called."""
    try:
        return partial(load, *dump(OverloadsOf(callee), defers=False))
    except errors.PicklingError as error:
        return partial(_refuse, error.message)


@lru_cache(_MAX_KEPT)
def _read(data: bytes) -> Restorable:
    read_next: Callable[[], Any] = pickle.Unpickler(io.BytesIO(data)).load
    for name, (parent, backend, chip, driver, has) in read_next().items():
        hardware.target(name, parent, backend=backend, chip=chip, driver=driver, **has)
    root: Restorable
    root, overloads, deferred = read_next()
    states = dict(iter(read_next, None))
    brought = make_scopes(overloads, deferred)
    for value, state in states.items():
        restore(value, state, brought)
    return root if root in states else with_scopes(root, brought)


def dump(root: Restorable, *, defers: bool = True) -> tuple[str, bytes]:
    """The arguments of `load`."""
    try:
        data = _write(root, defers=defers)
    except Exception as problem:  # Each class refuses in its own way.
        raise errors.PicklingError(
            f"{root!r} uses something that cannot be pickled: {problem}",
            hint="pass that as an argument, or move both into a module",
        ) from problem
    _sent[hashlib.sha256(data).digest()] = root
    return sys.implementation.cache_tag, data


def load(python: str, data: bytes) -> Restorable:
    if python != sys.implementation.cache_tag:
        raise errors.PicklingError(
            f"this function was pickled by {python}, "
            f"and cannot be loaded by {sys.implementation.cache_tag}"
        )
    if (original := _sent.get(hashlib.sha256(data).digest())) is not None:
        return original
    return _read(data)
