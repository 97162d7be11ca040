"""The symbols of one module."""

import re
from collections.abc import Callable, Hashable
from typing import Any

from numpy.typing import NDArray

_UNSAFE = re.compile(r"[^A-Za-z0-9_]+")
_PLAIN = frozenset(range(32, 127)) - set(b'"\\')


def quote(text: str) -> str:
    """`text` as an MLIR string."""
    data = text.encode(errors="backslashreplace")
    return '"' + "".join(chr(c) if c in _PLAIN else f"\\{c:02X}" for c in data) + '"'


class Symbols:
    def __init__(self) -> None:
        #: Top-level ops.
        self.texts: list[str] = []
        #: The array whose bytes each global has, by its name without the `@`.
        self.arrays: dict[str, NDArray[Any]] = {}
        self._declared: dict[Hashable, str] = {}
        self._counts: dict[str, int] = {}

    def fresh(self, hint: str) -> str:
        """A new symbol. The dot keeps it apart from those of C."""
        name = _UNSAFE.sub("_", hint).strip("_") or "value"
        count = self._counts[name] = self._counts.get(name, 0) + 1
        return f"@py.{name}" if count == 1 else f"@py.{name}.{count}"

    def declare(
        self, key: Hashable, define: Callable[[str], str], hint: str = "constant"
    ) -> str:
        """The symbol for `key`. The first time, `define(symbol)` gives its op."""
        if key not in self._declared:
            symbol = self.fresh(hint)
            self.texts.append(define(symbol))
            self._declared[key] = symbol
        return self._declared[key]
