"""A generated module: compiling it, and showing what the compiler does with it."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from kin import _kin, errors, types
from kin.frontend.calls.instances import Instance
from kin.frontend.definitions.effects import Effect
from kin.frontend.ir import forms
from kin.frontend.ir.values import leaf_types
from kin.frontend.program import Program
from kin.mlir import failures, hardware
from kin.mlir.module import GENERATED, Module, open_generated

_PIPELINES = ("loops", "parallel", "gpu", "llvm", "spirv", "nvvm", "rocdl")
_STAGES = ("kin", "offload", "resolve", *_PIPELINES)

# For each file, what Python has warned of, so that further types do not repeat it.
_warned: dict[str, dict[Any, Any]] = {}


def list_passed_types(arguments: Iterable[types.Type]) -> list[types.Type]:
    """The numbers and arrays among them, which are all that a call passes."""
    return [leaf for each in arguments for leaf in leaf_types(each) if leaf.ir_types]


def _name_dtypes(type: types.Type) -> _kin._Results:
    """Describes a value for `Function.typed`, since MLIR's types have no signs."""
    if isinstance(type, types.Tuple):
        return tuple.__new__(type.python_class, map(_name_dtypes, type))
    if isinstance(type, types.Constant):
        return [type.value]
    if isinstance(type, types.Buffer):
        return _name_dtypes(type.array)
    if isinstance(type, types.Array):
        return type.dtype.name
    if isinstance(type, types.List):
        return "uint8"
    if type.ir_types == ("i64",) and not isinstance(type, types.Scalar):
        return "int64"
    return None if type == types.none else type.name


class Unit(NamedTuple):
    """A program whose one public function is its entry."""

    program: Program
    entry: Instance
    #: What messages about its arguments call the entry.
    name: str
    #: Where the entry runs, which must be hardware with a host back end.
    host: str
    #: The type of the result, if the entry returns it as a record.
    recorded: types.Type | None = None

    @property
    def result(self) -> types.Type:
        return self.recorded or self.entry.result

    def _compile(
        self, *, cache: bool = False, explain: bool = False
    ) -> tuple[_kin.Function, list[failures.Diagnostic]]:
        """The entry's machine code, and the compiler's remarks and warnings."""
        table = self.program.table
        options = _kin.Options(
            hardware=self.host,
            offload=table.offload or "",
            libraries=list(table.libraries),
            cache=cache,
            explain=explain,
            debug=table.debug,
        )
        with open_generated(self.program.text(), table.symbols.arrays) as opened:
            context, module = opened
            (function,) = module.compile([self.entry.symbol[1:]], options)
            return function, context.take_remarks()

    def module(self) -> Module:
        text = self.program.text()
        with open_generated(text, self.program.table.symbols.arrays) as (_, module):
            return Module(module.bytecode(), {GENERATED: text})

    def _warn(self, text: str, file: str, line: int) -> None:
        warned = self.program.table.frozen.warned
        if (file, line) not in warned:
            warned.add((file, line))
            seen = _warned.setdefault(file, {})
            warnings.warn_explicit(text, RuntimeWarning, file, line, registry=seen)

    def compile(self, *, cache: bool) -> _kin.Function:
        for (file, line, _), text in self.program.table.warnings.items():
            self._warn(text, file, line)
        passed = list_passed_types(info.type for info in self.entry.parameters)
        dtypes = [str(_name_dtypes(each)) for each in passed]
        function, diagnostics = self._compile(cache=cache)
        for severity, text, file, line, _ in diagnostics:
            if severity == "warning":
                is_placed = file not in ("", GENERATED)
                self._warn(
                    text, *((file, line) if is_placed else self.entry.location[:2])
                )
        function = function.typed(self.name, dtypes, _name_dtypes(self.entry.result))
        found = list(map(forms.describe_argument, passed))
        draws = Effect.DRAWS in self.entry.effects
        found += [None] * len(self.entry.result.ir_types)
        if self.recorded:
            found[-1] = forms.describe(self.recorded)
        return function.formed(found, draws) if draws or any(found) else function

    def explain(self) -> str:
        """The program must have been made with the option `explain`."""
        # The chain of calls to each would be mostly the front end's own wrappers.
        remarks = failures.format_remarks(self._compile(explain=True)[1])
        lines = [each for each in remarks if "note: in @" not in each]
        lines += (
            failures.format_remark("remark", *x) for x in self.program.table.remarks
        )
        return "\n".join(lines)

    def inspect(self, stage: str) -> str:
        """The IR after a stage."""
        table, node = self.program.table, hardware.lookup(self.host).name
        files = ",".join(f'"{path}"' for path in table.libraries)
        libraries = f" libraries={files}" if files else ""
        passes = []
        if stage in _PIPELINES:
            offload = f" offload={table.offload}" if table.offload else ""
            passes.append(f"kin-to-{stage}{{hardware={node}{offload}{libraries}}}")
        elif stage != "kin" and table.offload:
            passes.append("kin-find-parallel-loops")
            places = f"hardware={table.offload} host={node}"
            passes.append(f"kin-offload{{{places}{libraries}}}")
        if stage == "resolve":
            passes.append(f"kin-resolve{{hardware={node}{libraries}}}")
        with open_generated(self.program.text(), table.symbols.arrays) as (_, module):
            if passes:
                module.run_passes(",".join(passes))
            return module.text()


def inspect_all(name: str, units: Sequence[Unit], stage: str) -> str:
    """The IR of each, for the function called `name`."""
    if stage not in _STAGES:
        raise errors.ArgumentError(
            f"unknown stage {stage!r}; the stages are {', '.join(_STAGES)}"
        )
    if not units:
        raise errors.ArgumentError(
            f"'{name}' has not been compiled for any types yet",
            hint="call it first, or give inspect a signature",
        )
    return "\n// -----\n\n".join(unit.inspect(stage) for unit in units)
