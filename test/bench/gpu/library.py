"""Calls what `kin-compile --emit=shared` built, as its header declares it."""

import ctypes
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
# An instance of a type that ctypes makes at run time.
CValue = Any

ELEMENTS = {
    "bool": "bool",
    **{
        f"{kind[0]}{n}": f"{kind}{n}"
        for kind in ("int", "uint")
        for n in (8, 16, 32, 64)
    },
    **{f"f{n}": f"float{n}" for n in (16, 32, 64)},
    **{f"c{n}": f"complex{n}" for n in (64, 128)},
}
C_NAMES = {"float": "float32", "double": "float64"}


class Error(ctypes.Structure):
    _fields_ = (
        ("code", ctypes.c_int32),
        ("has_index", ctypes.c_int32),
        ("index", ctypes.c_int64),
        ("file", ctypes.c_char_p),
        ("line", ctypes.c_int32),
        ("column", ctypes.c_int32),
        ("message", ctypes.c_char * 1024),
    )


class KinError(Exception):
    """A failed check. Its text is the code, and then what kin-run would print."""


@dataclass
class DeviceArray:
    """Stands for `like`, whose first element is at `address` on the device."""

    address: int
    like: Array


class Type:
    def __init__(self, name: str) -> None:
        array = re.fullmatch(r"kin_(?:device_)?array(\d+)_(\w+)", name)
        self.rank = int(array[1]) if array else None
        self.c_type: Any
        if array:
            self.dtype = np.dtype(ELEMENTS[array[2]])
            shape = ctypes.c_int64 * int(array[1])
            fields: list[Any] = [("data", ctypes.c_void_p)]
            fields += [("sizes", shape), ("strides", shape)] if self.rank else []
            self.c_type = type(name, (ctypes.Structure,), {"_fields_": fields})
        else:
            self.dtype = np.dtype(C_NAMES.get(name, name.removesuffix("_t")))
            self.c_type = np.ctypeslib.as_ctypes_type(self.dtype)

    def pass_in(self, value: object) -> CValue:
        if self.rank is None:
            return self.c_type(self.dtype.type(value).item())
        array = value.like if isinstance(value, DeviceArray) else np.asarray(value)
        if (array.dtype, array.ndim) != (self.dtype, self.rank):
            raise TypeError(
                f"{array.ndim}-d {array.dtype} is no {self.c_type.__name__}"
            )
        strides = tuple(stride // array.itemsize for stride in array.strides)
        address = value.address if isinstance(value, DeviceArray) else array.ctypes.data
        return self.c_type(address, *([array.shape, strides] if self.rank else []))

    def take_out(self, result: CValue) -> Array:
        if self.rank is None:
            return np.array(result.value, self.dtype)
        shape = tuple(result.sizes) if self.rank else ()
        if 0 in shape:
            return np.empty(shape, self.dtype)
        first = (ctypes.c_char * self.dtype.itemsize).from_address(result.data)
        strides = [n * self.dtype.itemsize for n in result.strides] if self.rank else []
        element = np.frombuffer(memoryview(first), self.dtype)
        return np.lib.stride_tricks.as_strided(element, shape, strides).copy()


class Library:
    def __init__(self, path: Path) -> None:
        """The header is beside it, and the prefix is its name up to the first dot."""
        self.prefix = path.name.split(".")[0]
        self.header = path.with_suffix(".h").read_text()
        for needed in path.parent.glob("lib*.so.*"):
            ctypes.CDLL(str(needed))
        self.code = ctypes.CDLL(str(path))
        self.signatures: dict[str, tuple[list[Type], list[Type]]] = {}

    def find_signature(self, symbol: str) -> tuple[list[Type], list[Type]]:
        if symbol not in self.signatures:
            parameters = self.header.split(f"\nint {symbol}(")[1].split(")")[0]
            self.signatures[symbol] = (
                [Type(name) for name in re.findall(r"(\w+) argument", parameters)],
                [Type(name) for name in re.findall(r"(\w+) \*result", parameters)],
            )
        return self.signatures[symbol]

    def call(self, entry: str, *arguments: object) -> list[Array]:
        symbol = f"{self.prefix}_{entry}"
        inputs, outputs = self.find_signature(symbol)
        results = [output.c_type() for output in outputs]
        error = Error()
        if self.code[symbol](
            *(t.pass_in(value) for t, value in zip(inputs, arguments, strict=True)),
            *map(ctypes.byref, [*results, error]),
        ):
            index = f" (at index {error.index})" if error.has_index else ""
            message = error.message.decode()
            file = Path((error.file or b"").decode()).name
            place = f"{file}:{error.line}:{error.column}"
            raise KinError(f"code {error.code}, {place}: error: {message}{index}\n")
        arrays = []
        for output, result in zip(outputs, results, strict=True):
            arrays.append(output.take_out(result))
            if output.rank is not None:
                self.code[f"{self.prefix}_free"](ctypes.c_void_p(result.data))
        return arrays
