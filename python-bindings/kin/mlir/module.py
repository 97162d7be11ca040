"""Modules of MLIR: parsing them, running passes, and compiling them."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kin import _kin, errors
from kin.mlir import contexts, failures
from kin.mlir.hardware import check_name, target

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
#: The arrays that the globals of generated text hold.
_Arrays = Mapping[str, NDArray[Any]]

# A context keeps a module's constants, so it ends with any that is this large.
_LARGE_SOURCE_BYTES = 1 << 20
_UNNAMED = "<string>"
GENERATED = "<generated>"


def _encode(source: object) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    # Upstream's bindings print no locations unless they are asked to.
    get_asm = getattr(getattr(source, "operation", None), "get_asm", None)
    text = get_asm(enable_debug_info=True) if get_asm else str(source)
    return text.encode(errors="surrogateescape")


def _get_bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    """Its bytes, at least one, in Fortran's order if it has that and else in C's.

    Compiled code may keep them, so they are a copy unless nothing can change them.
    """
    if not array.size:
        return np.zeros(1, np.uint8)
    ordered = array.T if array.flags.f_contiguous else array
    copy = None if array.flags.owndata and not array.flags.writeable else True
    native = np.array(ordered, array.dtype.newbyteorder("="), order="C", copy=copy)
    return native.reshape(-1).view(np.uint8)


def list_strings(given: Paths) -> list[str]:
    """Names or paths, of which a single one needs no list."""
    listed = [given] if isinstance(given, str | os.PathLike) else given
    return [os.fspath(each) for each in listed]


def add_targets(library: Path) -> None:
    """Adds the hardware that a file declares, as `kin.target` would."""
    with Module.parse(library)._open() as (_, module):
        declared = module.targets()
    for fields in declared:
        # A bare name that is not beside the file is for the system's loader.
        driver = fields.get("driver", "")
        if os.sep in driver or (library.parent / driver).is_file():
            fields["driver"] = library.parent / driver
        target(fields.pop("node"), **fields)


class Module:
    """An MLIR module, which never changes. Any thread may use it, and it pickles."""

    def __init__(self, bytecode: bytes, sources: dict[str, str]) -> None:
        """Use `Module.parse`."""
        self._bytecode = bytecode
        self._sources = sources

    @classmethod
    def parse(cls, source: object, name: str = _UNNAMED) -> "Module":
        """Reads text, bytecode, a `Path`, or any object that prints as MLIR.

        `name` is the file's in errors, and `kin.link` paths start beside it.
        """
        if isinstance(source, Module):
            return source
        if isinstance(source, os.PathLike):
            name = os.fspath(source) if name == _UNNAMED else name
            with open(source, "rb") as file:
                source = file.read()
        data = _encode(source)
        is_text = not data.startswith(b"ML\xefR")
        unread = cls(data, {name: data.decode(errors="replace")} if is_text else {})
        with unread._open(name) as (_, module):
            return cls(module.bytecode(), unread._sources)

    @contextmanager
    def _open(
        self, name: str = "", arrays: _Arrays | None = None
    ) -> Iterator[tuple[_kin.Context, _kin.ModuleHandle]]:
        contents = {key: _get_bytes(array) for key, array in (arrays or {}).items()}
        # A context that kept a resource would rename the next one that it is given,
        # and so change the cache's key.
        is_large = len(self._bytecode) >= _LARGE_SOURCE_BYTES or any(
            len(each) >= _kin.MIN_RESOURCE_BYTES for each in contents.values()
        )
        with contexts.borrow(is_last_use=is_large) as context:
            try:
                module = context.parse(self._bytecode, name)
                try:
                    if contents:
                        module.set_globals(contents)
                    yield context, module
                finally:
                    module.close()
            except errors.Error as error:
                error.quote_from(self._sources)
                raise

    def __str__(self) -> str:
        return self.text()

    def text(self, *, locations: bool = False) -> str:
        with self._open() as (_, module):
            return module.text(locations)

    def bytecode(self) -> bytes:
        return self._bytecode

    def run_passes(self, pipeline: str | Iterable[str]) -> "Module":
        """The module after a pipeline such as "kin-resolve{hardware=dpu},cse"."""
        if not isinstance(pipeline, str):
            pipeline = ",".join(pipeline)
        with self._open() as (context, module):
            module.run_passes(pipeline)
            _show_remarks(context)
            return Module(module.bytecode(), self._sources)

    def compile(
        self,
        hardware: str | None = None,
        offload: str | None = None,
        *,
        functions: Iterable[str] | None = None,
        ops: Iterable[str] = (),
        libraries: Paths = (),
        shared_libs: Paths = (),
        check: bool = False,
        explain: bool = False,
        cache: bool = True,
        debug: bool = False,
    ) -> "Compiled":
        """Compiles `functions`, or each public one, with one copy of the globals."""
        options = _make_options(
            hardware, offload, ops, libraries, shared_libs, check, explain, cache, debug
        )
        with self._open() as (context, module):
            names = (
                module.public_functions()
                if functions is None
                else list_strings(functions)
            )
            compiled = dict(zip(names, module.compile(names, options), strict=True))
            _show_remarks(context)
        for function in compiled.values():
            function.sources = self._sources
        return Compiled(compiled)

    def emit(
        self,
        format: str,
        hardware: str | None = None,
        offload: str | None = None,
        *,
        prefix: str = "module",
        ops: Iterable[str] = (),
        libraries: Paths = (),
        shared_libs: Paths = (),
        check: bool = False,
        explain: bool = False,
        cache: bool = True,
        debug: bool = False,
    ) -> bytes:
        """What `kin-compile --emit=format` writes. This machine need not run it."""
        import tempfile

        options = _make_options(
            hardware, offload, ops, libraries, shared_libs, check, explain, cache, debug
        )
        with self._open() as (context, module), tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "output")
            module.compile_to_file(format, prefix, path, options)
            _show_remarks(context)
            with open(path, "rb") as file:
                return file.read()


def _make_options(
    hardware: str | None,
    offload: str | None,
    ops: Iterable[str],
    libraries: Paths,
    shared_libs: Paths,
    check: bool,
    explain: bool,
    cache: bool,
    debug: bool,
) -> _kin.Options:
    return _kin.Options(
        hardware="" if hardware is None else check_name(hardware),
        offload="" if offload is None else check_name(offload),
        ops=list_strings(ops),
        libraries=list_strings(libraries),
        shared_libraries=list_strings(shared_libs),
        check=bool(check),
        explain=bool(explain),
        cache=bool(cache),
        debug=bool(debug),
    )


def _show_remarks(context: _kin.Context) -> None:
    for line in failures.format_remarks(context.take_remarks()):
        print(line, file=sys.stderr)


class Compiled:
    """The compiled functions of a module, as attributes or by name."""

    def __init__(self, functions: dict[str, _kin.Function]) -> None:
        vars(self).update(functions)

    def __getitem__(self, name: str) -> _kin.Function:
        function: _kin.Function = vars(self)[name]
        return function

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __getattr__(self, name: str) -> Any:  # noqa: ANN401
        known = ", ".join(vars(self)) or "none"
        raise AttributeError(f"no function @{name} was compiled; there are: {known}")


def open_generated(
    text: str, arrays: _Arrays
) -> AbstractContextManager[tuple[_kin.Context, _kin.ModuleHandle]]:
    """Parses the front end's text, and gives its globals their contents."""
    return Module(_encode(text), {})._open(GENERATED, arrays)
