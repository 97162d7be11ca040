"""`kin.extern`."""

import ctypes
import os
from contextlib import suppress
from dataclasses import dataclass

from kin import errors, types
from kin.errors import Location
from kin.extending import overloads, primitives
from kin.extending.primitives import Foreign, Primitive
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.symbols import quote
from kin.frontend.ir.writer import format_location
from kin.mlir.module import Paths, list_strings


def _find_in_process(name: str) -> str | None:
    """The loaded shared object that defines `name`."""
    process = ctypes.CDLL(None)
    # A Dl_info, which starts with the file's name.
    info = (ctypes.c_char_p * 4)()
    # Python's executable has a stub for each function whose address it takes.
    for library in (ctypes.CDLL("libm.so.6"), process):
        with suppress(AttributeError, ValueError):
            if process.dladdr(library[name], info) and info[0]:
                return os.fsdecode(info[0])
    return None


@dataclass(frozen=True)
class _CFunction(Foreign):
    files: tuple[str, ...]
    place: Location

    def declare(self, b: Builder) -> str:
        def spell(type: types.Type) -> str:
            is_narrow = type in (types.uint8, types.uint16)
            return type.ir + " {llvm.zeroext}" * is_narrow

        files = self.files or tuple(filter(None, [_find_in_process(self.name)]))
        if not files:
            raise b.error(
                f"the C and math libraries do not define '{self.name}'",
                "name the file that does with link=",
            )
        symbol, result = f"@{quote(self.name)}", self.signature.return_type
        text = (
            f"func.func private {symbol}({', '.join(map(spell, self.signature.args))})"
            f" -> ({spell(result) if result and result.ir_types else ''})"
            f" attributes {{kin.link = [{', '.join(map(quote, files))}]}}"
        )
        key = _CFunction, text
        b.symbols.declare(key, lambda _: f"{text} {format_location(self.place)}")
        return symbol


def extern(
    name: str,
    signature: object,
    link: Paths = (),
    *,
    hardware: str | None = None,
) -> Primitive:
    """A function with the C ABI, which gets an array as its first element's address.

    `link` names the files that define it, beside the calling file unless their paths
    are absolute. On the host, the C and math libraries need not be named.
    """
    if not isinstance(name, str) or not name:
        raise errors.ArgumentError(f"expected a C function's name, not {name!r}")
    read, place = primitives.read_signature(signature), primitives.locate_caller()
    if not all(isinstance(t, types.Scalar | types.Array) for t in read.args) or not (
        isinstance(read.return_type, types.Scalar | types.NoneType)
    ):
        raise errors.ArgumentError(
            f"a C function takes numbers and arrays, and returns a number or void; "
            f"'{name}' has the signature {read}"
        )
    folder = os.path.dirname(place.file) if os.path.isfile(place.file) else ""
    files = tuple(os.path.abspath(os.path.join(folder, x)) for x in list_strings(link))
    level = overloads.read_level(hardware)
    return primitives.make_primitive(_CFunction(name, read, files, place), level, place)
