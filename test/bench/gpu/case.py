"""One call of a packed library, and what it must do."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from library import Array, KinError, Library


@dataclass
class View:
    """An argument within one of a case's buffers. Pickle would lose its strides."""

    buffer: int
    dtype: str
    shape: tuple[int, ...]
    offset: int
    strides: tuple[int, ...]


@dataclass
class Outcome:
    results: list[Array]
    # The buffers afterwards, if they are to be compared.
    buffers: list[Array] = field(default_factory=list)
    # Where it is expected, a regular expression.
    error: str = ""


def count_ulps(actual: Array, expected: Array) -> Array:
    """Is 0 only for equal bits or two NaNs."""
    with np.errstate(all="ignore"):
        gap = abs(actual.astype(np.float64) - expected) / np.spacing(abs(expected))
    same = (actual == expected) & (np.signbit(actual) == np.signbit(expected))
    same |= np.isnan(actual) & np.isnan(expected)
    return np.where(same, 0, np.maximum(np.nan_to_num(gap, nan=np.inf), 1))


@dataclass
class Case:
    name: str
    entry: str
    # A float may be off by `ulps`, which is broadcast, or by `relative` times the
    # largest in its array.
    ulps: float | Array = 0
    relative: float = 0
    buffers: list[Array] = field(default_factory=list)
    arguments: list[Any] = field(default_factory=list)
    expected: Outcome = field(default_factory=lambda: Outcome([]))

    def add_argument(self, value: object) -> None:
        """Arrays that share memory here will share it in the call."""
        if not isinstance(value, np.ndarray):
            self.arguments.append(value)
            return
        whole: Any = value
        while getattr(whole, "base", None) is not None:
            whole = whole.base
        if not (isinstance(whole, np.ndarray) and whole.flags.c_contiguous):
            whole = value = np.array(value, order="C")
        if not any(whole is buffer for buffer in self.buffers):
            self.buffers.append(whole)
        number = [whole is buffer for buffer in self.buffers].index(True)
        offset = value.ctypes.data - whole.ctypes.data if value.size else 0
        view = View(number, value.dtype.str, value.shape, offset, value.strides)
        self.arguments.append(view)

    def run(self, library: Library) -> Outcome:
        buffers = [buffer.copy() for buffer in self.buffers]
        arguments = [
            np.ndarray(x.shape, x.dtype, buffers[x.buffer], x.offset, x.strides)
            if isinstance(x, View)
            else x
            for x in self.arguments
        ]
        try:
            return Outcome(library.call(self.entry, *arguments), buffers)
        except KinError as error:
            return Outcome([], error=str(error))

    def compare(self, actual: Array, expected: Array) -> str:
        if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
            return (
                f"is {actual.dtype}{actual.shape}, not {expected.dtype}{expected.shape}"
            )
        if expected.dtype.kind == "c":
            actual, expected = (np.stack([x.real, x.imag]) for x in (actual, expected))
        if expected.dtype.kind != "f":
            wrong = actual != expected
        elif self.relative:
            bound = self.relative * abs(expected).max(initial=0)
            wrong = ~(abs(actual - expected) <= bound)
        else:
            fits = np.ndim(self.ulps) <= expected.ndim
            wrong = count_ulps(actual, expected) > (self.ulps if fits else 0)
        if not wrong.any():
            return ""
        places = np.argwhere(wrong)
        shown = [tuple(p.tolist()) for p in places[:: len(places) // 6 + 1]]
        samples = "; ".join(f"{p}: {actual[p]}, not {expected[p]}" for p in shown)
        return f"is wrong in {len(places)} of {wrong.size} places, such as {samples}"

    def check(self, library: Library) -> str:
        """Returns what is wrong, or nothing."""
        actual, expected = self.run(library), self.expected
        if actual.error or expected.error:
            if expected.error and re.search(expected.error, actual.error):
                return ""
            return (
                f"{actual.error or 'succeeded'}; expected {expected.error or 'success'}"
            )
        pairs = [*zip(actual.results, expected.results, strict=True)]
        pairs += zip(actual.buffers, expected.buffers, strict=False)
        for number, pair in enumerate(pairs):
            if fault := self.compare(*pair):
                return f"array {number} {fault}"
        return ""
