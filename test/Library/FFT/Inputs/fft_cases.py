"""Kernels that run one transform each, with their inputs and NumPy's answers.

A kernel only copies its arrays in and out. The layout that the documentation
promises is applied here, and whatever it leaves unused is filled with NaN.
"""

import re
import subprocess
from dataclasses import dataclass

import numpy as np

GROUPS = 3
QUERIES = [
    "stride", "storage_size", "shared_memory_size", "ffts_per_block",
    "elements_per_thread", "input_length", "output_length", "input_ept",
    "output_ept", "implicit_type_batching",
]  # fmt: skip
GROUP_MEMORY = "#gpu.address_space<workgroup>"


@dataclass(frozen=True)
class Case:
    """The form is thread, shared or registers; the kind is forward, inverse, r2c
    or c2r. The arrays are static, dynamic, tight (the least group memory that is
    accepted) or bytes (scratch of i8)."""

    form: str
    size: int
    kind: str = "forward"
    precision: str = "f32"
    layout: str = "natural"
    mode: str = "normal"
    batch: int | None = None
    per_item: int | None = None
    arrays: str = "static"

    @property
    def is_real(self):
        return self.kind in ("r2c", "c2r")

    @property
    def dtype(self):
        return np.complex64 if self.precision == "f32" else np.complex128

    @property
    def descriptor(self):
        execution = "thread" if self.form == "thread" else "block"
        fields = f"size = {self.size}, precision = {self.precision}"
        fields += f', execution = "{execution}"'
        if self.is_real:
            options = f'complex_layout = "{self.layout}", real_mode = "{self.mode}"'
            fields += f', fft_type = "{self.kind}", real_fft_options = {{{options}}}'
        else:
            fields += f', fft_type = "c2c", direction = "{self.kind}"'
        if self.batch:
            fields += f", ffts_per_block = {self.batch}"
        if self.per_item:
            fields += f", elements_per_thread = {self.per_item}"
        return f'!kin.descriptor<"fft", {{{fields}}}>'


def query(cases, kin_opt="kin-opt", on=""):
    """The answers to QUERIES and to block_dim, for each case."""
    lines = []
    for number, case in enumerate(cases):
        lines += [f"!d{number} = {case.descriptor}"]
        lines += [f"func.func @f{number}(%d: !d{number}) {{"]
        lines += [f'kin.query %d["{key}"] {on} : !d{number} -> i64' for key in QUERIES]
        lines += [f'kin.query %d["block_dim"] {on} : !d{number} -> i64, i64, i64']
        lines += ["return", "}"]
    output = subprocess.check_output(
        [kin_opt, "--kin-resolve"], input="\n".join(lines), text=True
    )
    numbers = [int(number) for number in re.findall(r"constant (\d+)", output)]
    rows = np.reshape(numbers, (len(cases), -1)).tolist()
    return [
        dict(zip(QUERIES, row[:-3], strict=True), block_dim=row[-3:]) for row in rows
    ]


class Kernel:
    """One case, laid out by its queries."""

    def __init__(self, case, answers, name):
        self.case, self.name = case, name
        self.stride, self.batch = answers["stride"], answers["ffts_per_block"]
        self.storage = answers["storage_size"]
        self.value = f"complex<{case.precision}>"
        self.value_bytes = np.dtype(case.dtype).itemsize
        self.shared = answers["shared_memory_size"] // self.value_bytes
        if case.arrays == "tight":
            self.shared = case.size * self.batch
        # Thread transforms need enough items to fill a CPU's lanes, and a tail.
        self.groups = 37 if case.form == "thread" else GROUPS
        self.shape = (self.groups, self.batch, self.stride, self.storage)
        if case.form == "shared":
            self.shape = (self.groups, 1, 1, self.shared)
        self.array = f"memref<{'x'.join(map(str, self.shape))}x{self.value}>"
        self.signal, self.expected = self.make_signals()

    def make_signals(self):
        case, size = self.case, self.case.size
        rng = np.random.default_rng(size)
        x = rng.standard_normal((self.groups, self.batch, 2 * size))
        x = x.view(np.complex128).astype(case.dtype).astype(np.clongdouble)
        if case.kind == "forward":
            return x, np.fft.fft(x)
        if case.kind == "inverse":
            return x, np.fft.ifft(x, norm="forward")

        samples = x.real
        spectrum = np.fft.fft(samples)
        if case.layout != "full":
            spectrum = spectrum[..., : size // 2 + 1]
        if case.layout == "packed":
            spectrum[..., 0] += 1j * spectrum[..., -1].real
            spectrum = spectrum[..., :-1]
        if case.mode == "folded":
            samples = samples[..., 0::2] + 1j * samples[..., 1::2]
        return (samples, spectrum) if case.kind == "r2c" else (spectrum, samples * size)

    def locate(self, array, signal):
        """A view of `array` with the type of `signal`, and the index in that view
        of each of the signal's elements."""
        view = array if np.iscomplexobj(signal) else array.view(array.real.dtype)
        group, batch, n = np.indices(signal.shape)
        if self.case.form == "shared":
            return view, (group, 0, 0, batch * signal.shape[-1] + n)
        return view, (group, batch, n % self.stride, n // self.stride)

    def lay_out(self, signal):
        array = np.full(self.shape, complex(np.nan, np.nan), self.case.dtype)
        view, index = self.locate(array, signal)
        view[index] = signal
        return array

    def measure_error(self, output):
        """The worst transform's relative L2 error, in machine epsilons."""
        view, index = self.locate(output, self.expected)
        error = np.linalg.norm(view[index] - self.expected, axis=-1)
        error /= np.linalg.norm(self.expected, axis=-1)
        return float(error.max() / np.finfo(self.case.dtype).eps)

    def declare_arrays(self):
        """The lines that make %own and %shared, and their types."""
        case, d = self.case, f"!{self.name}"
        own, shared, element = self.storage, self.shared, self.value
        own_size = shared_size = ""
        if case.arrays == "dynamic":
            own, shared, own_size, shared_size = "?", "?", "%storage", "%values"
        elif case.arrays == "bytes":
            shared, element, shared_size = "?", "i8", "%bytes"
        own = f"memref<{own}x{self.value}>"
        shared = f"memref<{shared}x{element}, {GROUP_MEMORY}>"
        text = f"""
  %storage = kin.query %d["storage_size"] : {d} -> index
  %bytes = kin.query %d["shared_memory_size"] : {d} -> index
  %value_bytes = arith.constant {self.value_bytes} : index
  %values = arith.divui %bytes, %value_bytes : index"""
        if case.form != "shared":
            text += f"\n  %own = memref.alloca({own_size}) : {own}"
        if case.form != "thread":
            text += f"\n  %shared = kin.group_memory({shared_size}) : {shared}"
        return text, own, shared

    def write_kernel(self):
        form, d, array = self.case.form, f"!{self.name}", self.array
        arrays, own, shared = self.declare_arrays()
        item = "!kin.item<1>" if form == "thread" else "!kin.nd_item<2>"
        ids = f"""%g = kin.id group %item[0] : {item}
  %y = kin.id local %item[0] : {item}
  %x = kin.id local %item[1] : {item}"""
        data, data_type, where, loop = "%own", own, "%y, %x", "%c0 to %storage step %c1"
        call = f"(%d, %item, %own, %shared) : ({d}, {item}, {own}, {shared})"
        if form == "thread":
            ids, where = f"%g = kin.id global %item[0] : {item}", "%c0, %c0"
            call = f"(%d, %own) : ({d}, {own})"
        elif form == "shared":
            ids += f"""
  %stride = kin.query %d["stride"] : {d} -> index
  %row = arith.muli %y, %stride : index
  %first = arith.addi %row, %x : index
  %end = arith.constant {self.shared} : index
  %items = arith.constant {self.stride * self.batch} : index"""
            data, data_type, where = "%shared", shared, "%c0, %c0"
            loop = "%first to %end step %items"
            call = f"(%d, %item, %shared) : ({d}, {item}, {shared})"
        return f"""
{d} = {self.case.descriptor}
kin.kernel @{self.name}_kernel(%item: {item}, %d: {d}, %in: {array}, %out: {array}) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index{arrays}
  {ids}
  scf.for %i = {loop} {{
    %z = memref.load %in[%g, {where}, %i] : {array}
    memref.store %z, {data}[%i] : {data_type}
  }}
  kin.dispatch @fft.execute{call} -> ()
  scf.for %i = {loop} {{
    %z = memref.load {data}[%i] : {data_type}
    memref.store %z, %out[%g, {where}, %i] : {array}
  }}
  kin.return
}}
"""

    def write_function(self):
        """The kernel, and a function that launches it."""
        d, array = f"!{self.name}", self.array
        sizes = "range(%rows, %x) local(%y, %x)"
        if self.case.form == "thread":
            sizes = "range(%groups)"
        return f"""{self.write_kernel()}
func.func @{self.name}(%in: {array}) -> {array} {{
  %d = kin.descriptor : {d}
  %x, %y, %z = kin.query %d["block_dim"] : {d} -> index, index, index
  %groups = arith.constant {self.groups} : index
  %rows = arith.muli %groups, %y : index
  %out = memref.alloc() : {array}
  kin.launch @{self.name}_kernel {sizes} args(%d, %in, %out : {d}, {array}, {array})
  return %out : {array}
}}
"""


def make_kernels(cases, kin_opt="kin-opt"):
    pairs = enumerate(zip(cases, query(cases, kin_opt), strict=True))
    return [Kernel(case, answers, f"case{n}") for n, (case, answers) in pairs]


def write_module(kernels):
    """A module whose @main takes each kernel's input, and returns its output."""
    arguments = ", ".join(f"%{k.name}: {k.array}" for k in kernels)
    types = ", ".join(k.array for k in kernels)
    calls = "".join(
        f"  %{k.name}_out = call @{k.name}(%{k.name}) : ({k.array}) -> {k.array}\n"
        for k in kernels
    )
    results = ", ".join(f"%{k.name}_out" for k in kernels)
    return f"""kin.function @fft.execute
{"".join(k.write_function() for k in kernels)}
func.func @main({arguments}) -> ({types}) {{
{calls}  return {results} : {types}
}}
"""
