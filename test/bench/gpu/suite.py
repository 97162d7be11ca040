"""What a suite is given.

A suite is any file here that defines `PARTS`, a list of functions of a `Pack`. They
run side by side where Kin is built. If it also defines `measure(bench: Bench)`, that
runs beside the GPU, where there is only NumPy, nvcc and the packed folder.
"""

import ctypes
import os
import pickle
import re
import shutil
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Sequence
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from case import Case, Outcome
from library import Array, DeviceArray, Library

HERE = Path(__file__).resolve().parent
HOME_VARIABLES = ("KIN_CUDA_HOME", "CUDA_HOME", "CUDA_PATH")


def find_suites() -> dict[str, ModuleType]:
    suites = {}
    for path in sorted(HERE.glob("*.py")):
        if re.search(r"^PARTS\b", path.read_text(), re.M):
            # An import by name could find a packed library instead.
            loader = SourceFileLoader(path.stem, str(path))
            suites[path.stem] = sys.modules[path.stem] = ModuleType(path.stem)
            suites[path.stem].__file__ = str(path)
            loader.exec_module(suites[path.stem])
    return suites


class Program:
    """A packed library. `source` is the file that it was compiled from."""

    def __init__(self, pack: "Pack", source: Path, flags: Sequence[str]) -> None:
        self.pack, self.source, self.flags = pack, source, flags
        self.cases: list[Case] = []
        self.on_cpu: Library | None = None

    def check(
        self,
        name: str,
        entry: str,
        *arguments: object,
        results: Sequence[Any] | None = None,
        buffers: Sequence[Array] = (),
        error: str = "",
        ulps: float | Array = 0,
        relative: float = 0,
    ) -> None:
        """Adds a call, which must give `results` and leave its arguments as `buffers`.

        Or it must give an error that matches `error`. With none of these, it must
        do as the CPU does, to its arguments too.
        """
        case = Case(name, entry, ulps, relative)
        for argument in arguments:
            case.add_argument(argument)
        if results is not None or buffers or error:
            wanted = [np.asarray(x) for x in results or []]
            case.expected = Outcome(wanted, list(buffers), error)
        else:
            if self.on_cpu is None:
                path = self.pack.scratch / f"{self.source.stem}.cpu.so"
                self.pack.build(self.source, path, self.flags)
                self.on_cpu = Library(path)
            case.expected = case.run(self.on_cpu)
            case.expected.error = re.escape(case.expected.error)
        self.cases.append(case)
        self.source.with_suffix(".cases").write_bytes(pickle.dumps(self.cases))


class Pack:
    def __init__(self, root: Path, folder: Path, scratch: Path, node: str) -> None:
        # The repository, the pack, and a folder that is not kept.
        self.root, self.folder, self.scratch = root, folder, scratch
        # The hardware to compile for.
        self.node = node

    def find_nvcc(self) -> str:
        homes = [os.environ.get(name) for name in HOME_VARIABLES]
        homes += ["/usr/local/cuda", f"{sysconfig.get_path('purelib')}/nvidia/cu13"]
        folders = [f"{home}/bin" for home in homes if home]
        nvcc = shutil.which("nvcc") or shutil.which("nvcc", path=":".join(folders))
        if not nvcc:
            raise SystemExit("cannot find nvcc; 'tools/dev build' installs it")
        return nvcc

    def build(self, source: Path, output: Path, flags: Sequence[str]) -> None:
        command = [f"{self.root}/build/bin/kin-compile", str(source), *flags]
        subprocess.run([*command, "-o", output.with_suffix(".h")], check=True)
        command += ["--explain", "-o", str(output)]
        run = subprocess.run(command, stderr=subprocess.PIPE, text=True)
        # Work that stayed on the host would pass its checks and prove nothing.
        on_host = r"stays on cpu.*\n.*kin\.(?:launch|map|reduce)"
        # A program may name a node of its own, below the pack's.
        warning = r"warning:(?!.*named explicitly)"
        if found := re.findall(rf".*(?:error:|{warning}|{on_host}).*", run.stderr):
            raise SystemExit("\n".join(found))
        run.check_returncode()

    def compile(self, name: str, text: str, *flags: str) -> Program:
        """Builds `<name>.so`, with all that can move offloaded to the node.

        The node also replaces `cuda` in `#kin.device<cuda>` and `on cuda`.
        """
        source = self.folder / f"{name}.mlir"
        source.write_text(
            re.sub(r"(#kin.device<|\bon )cuda\b", rf"\1{self.node}", text)
        )
        self.build(
            source, source.with_suffix(".so"), [*flags, f"--offload={self.node}"]
        )
        # The other machine may lack the host's math library.
        needed = subprocess.check_output(["ldd", source.with_suffix(".so")], text=True)
        for soname, path in re.findall(r"(libsleef\S*) => (\S+)", needed):
            if not (self.folder / soname).exists():
                shutil.copyfile(path, self.folder / soname)
        return Program(self, source, flags)


class Bench:
    """The first GPU, through the primary context that Kin and nvcc's code share."""

    def __init__(self, rounds: int) -> None:
        self.rounds = rounds
        self.driver = ctypes.CDLL("libcuda.so.1")
        context, name = ctypes.c_void_p(), ctypes.create_string_buffer(128)
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.call("cuDeviceGetName", name, len(name), 0)
        self.card = name.value.decode()

    def call(self, function: str, *arguments: object) -> None:
        if status := self.driver[function](*arguments):
            raise RuntimeError(f"{function} failed with CUDA error {status}")

    def load(self, name: str) -> Library:
        return Library(HERE / f"{name}.so")

    def build_peers(self, name: str, *flags: str) -> ctypes.CDLL:
        """Builds and loads `<name>.cu`."""
        output = HERE / f"{name}.peers.so"
        command = ["nvcc", "-O3", "-arch=native", "-shared", "-Xcompiler=-fPIC"]
        subprocess.run(
            [*command, HERE / f"{name}.cu", *flags, "-o", output], check=True
        )
        return ctypes.CDLL(str(output))

    def to_device(self, array: Array) -> DeviceArray:
        array = np.ascontiguousarray(array)
        address, size = ctypes.c_void_p(), ctypes.c_size_t(array.nbytes)
        self.call("cuMemAlloc_v2", ctypes.byref(address), size)
        self.call("cuMemcpyHtoD_v2", address, ctypes.c_void_p(array.ctypes.data), size)
        return DeviceArray(address.value or 0, array)

    def to_host(self, array: DeviceArray) -> Array:
        host = np.empty_like(array.like)
        to, source = ctypes.c_void_p(host.ctypes.data), ctypes.c_void_p(array.address)
        self.call("cuMemcpyDtoH_v2", to, source, ctypes.c_size_t(host.nbytes))
        return host

    def report(
        self,
        name: str,
        kin: Callable[[], object],
        peer: Callable[[], object],
        repeats: int = 1,
        target: float = 0.9,
        scale: float = 1,
    ) -> None:
        """Prints a row. Each function does its work `repeats` times, and waits.

        The peer's time is multiplied by `scale`.
        """
        times: tuple[list[float], list[float]] = ([], [])
        for _ in range(self.rounds + 1):
            for function, samples in zip((kin, peer), times, strict=True):
                start = time.perf_counter()
                function()
                samples.append((time.perf_counter() - start) / repeats * 1e6)
        own, other = (statistics.median(samples[1:]) for samples in times)
        ratio = other * scale / own
        verdict = "" if ratio >= target else " (missed)"
        cells = f"{own:.1f} | {other * scale:.1f} | {ratio:.2f} | {target}{verdict}"
        print(f"| {name} | {cells} |", flush=True)
