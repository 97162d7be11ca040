"""A generated module: compiling it, and showing what the compiler does with it."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from kin import _kin, errors
from kin.errors import Note
from kin.frontend.program import Program
from kin.mlir import hardware
from kin.mlir.module import Module, compile_function, parse_generated, run_passes_on

_PIPELINES = ("loops", "parallel", "gpu", "llvm", "spirv", "nvvm", "rocdl")
_STAGES = ("kin", "offload", "resolve", *_PIPELINES)

# For each file, what Python has warned of, so that further types do not repeat it.
_warned: dict[str, dict[Any, Any]] = {}


def read_stage(name: str) -> str:
    """A stage may also be named as its pass or pipeline is."""
    stage = str(name).lower().lstrip("-").removeprefix("kin-").removeprefix("to-")
    stage = {"resolved": "resolve", "offloaded": "offload"}.get(stage, stage)
    if stage not in _STAGES:
        raise errors.ArgumentError(
            f"unknown stage {name!r}; the stages are {', '.join(_STAGES)}"
        )
    return stage


class Unit(NamedTuple):
    """A program with one public function."""

    program: Program
    #: That function's name, without the `@`.
    entry: str
    #: Where it runs, which must be hardware with a host back end.
    hardware: str = "native"

    def _compile(self, **options: bool) -> tuple[_kin.Function, list[str]]:
        table = self.program.table
        settings = _kin.Options(
            hardware=self.hardware,
            offload=table.offload or "",
            check=table.boundscheck,
            **options,  # type: ignore[arg-type]
        )
        text, tables = self.program.text(), table.symbols.arrays
        return compile_function(text, tables, self.entry, settings)

    def module(self) -> Module:
        tables = self.program.table.symbols.arrays
        return parse_generated(self.program.text(), tables)

    def compile(self, *, cache: bool) -> _kin.Function:
        table = self.program.table
        for (file, line, _), text in table.warnings.items():
            if (file, line) not in table.frozen.warned:
                table.frozen.warned.add((file, line))
                seen = _warned.setdefault(file, {})
                warnings.warn_explicit(text, RuntimeWarning, file, line, registry=seen)
        return self._compile(cache=cache)[0]

    def explain(self) -> str:
        """The program must have been made with the option `explain`."""
        declined = (
            f"{place}: remark: {message}" if place else f"remark: {message}"
            for message, place in self.program.table.remarks
        )
        # The chain of calls to each would be mostly the front end's own wrappers.
        remarks = (r for r in self._compile(explain=True)[1] if "note: in @" not in r)
        return "\n".join([*remarks, *declined])

    def inspect(self, stage: str) -> str:
        """The IR after a stage."""
        stage, table = read_stage(stage), self.program.table
        node = hardware.lookup(self.hardware).name
        passes = []
        if stage in _PIPELINES:
            offload = f" offload={table.offload}" if table.offload else ""
            check = str(table.boundscheck).lower()
            passes.append(f"kin-to-{stage}{{hardware={node}{offload} check={check}}}")
        elif stage != "kin" and table.offload:
            passes.append(f"kin-offload{{hardware={table.offload} host={node}}}")
        if stage == "resolve":
            passes.append(f"kin-resolve{{hardware={node}}}")
        if not passes:
            return str(self.module())
        text, tables = self.program.text(), table.symbols.arrays
        return run_passes_on(text, tables, ",".join(passes))[0]


def inspect_all(name: str, units: Sequence[Unit], stage: str) -> str:
    """The IR of each, for the function called `name`."""
    if not units:
        raise errors.ArgumentError(
            f"'{name}' has not been compiled for any types yet",
            notes=[Note("call it first, or give inspect a signature")],
        )
    return "\n// -----\n\n".join(unit.inspect(stage) for unit in units)
