"""The FFT library, with cuFFTDx and with Kin's own code, and beside CUDA C++."""

import ctypes
import importlib
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
from case import Case, Outcome
from library import Array
from suite import HERE, Bench, Pack

SIZES = [64, 256, 1024, 4096]
POINTS = 2**25
REPEATS = 20
HEADERS = "nvidia-mathdx==25.6.0"
# The environment that makes each provider serve.
PROVIDERS = {"cufftdx": {}, "generic": {"KIN_LIBMATHDX": "/dev/null"}}


class Transform(Case):
    """A NaN in the answer marks a place that the layout leaves unused."""

    def compare(self, actual: Array, expected: Array) -> str:
        actual, expected = (x.view(x.real.dtype) for x in (actual, expected))
        used = ~np.isnan(expected)
        error = np.linalg.norm((actual - expected)[used])
        error /= np.linalg.norm(expected[used]) * np.finfo(expected.dtype).eps
        return "" if error < 10 else f"has an error of {error:.1f} epsilons"


def pack_transforms(pack: Pack, provider: str, half: int) -> None:
    """The cases are those of the test suite, which only this machine has."""
    sys.path.append(str(pack.root / "test/Library/FFT/Inputs"))
    cases: Any = importlib.import_module("fft_cases")
    suites: Any = importlib.import_module("fft_suites")
    chosen = suites.GPU_SUITES[provider][half::2]
    kernels = cases.make_kernels(chosen, pack.root / "build/bin/kin-opt")
    program = pack.compile(f"fft_{provider}{half}", cases.write_module(kernels))
    for kernel in kernels:
        case = Transform(str(kernel.case), kernel.name)
        case.add_argument(kernel.lay_out(kernel.signal))
        case.expected = Outcome([kernel.lay_out(kernel.expected)])
        program.cases.append(case)
    program.source.with_suffix(".cases").write_bytes(pickle.dumps(program.cases))


def pack_convolution(pack: Pack, provider: str) -> None:
    text = (pack.root / "docs/examples/convolution.mlir").read_text()
    program = pack.compile(f"fft_convolution_{provider}", text)
    command = [f"{pack.root}/build/bin/kin-opt", str(program.source)]
    command += [f"--kin-offload=hardware={pack.node}", "--kin-resolve"]
    if (b"@cufftdx_" in subprocess.check_output(command)) != (provider == "cufftdx"):
        raise SystemExit(f"the provider '{provider}' did not serve; see --explain")

    parts = np.random.default_rng(0).standard_normal((1001, 512), np.float32)
    rows, spectrum = parts.view(np.complex64)[1:], parts.view(np.complex64)[0]
    expected = np.fft.ifft(np.fft.fft(rows.astype(complex)) * spectrum)
    results = [expected.astype(np.complex64)]
    program.check("rows", "convolve", rows, spectrum, results=results, relative=2e-6)


def build_peer(pack: Pack) -> None:
    """cuFFTDx's headers are too large for the pack, so this is built here."""
    folder = pack.root / "build/mathdx-headers"
    if not folder.exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
        subprocess.run([*pip, f"--target={folder}", HEADERS], check=True)
    capability = re.sub(r"\D", "", pack.node) or "75"
    flags = ["-O3", "-std=c++17", "-shared", "-Xcompiler=-fPIC,-w"]
    flags += [f"-arch=sm_{capability}", f"-DCAPABILITY={capability}"]
    for part in ("include", "external/cutlass/include"):
        flags += [f"-I{folder}/nvidia/mathdx/{part}"]
    flags += [str(HERE / "fft.cu"), "-o", str(pack.folder / "fft.peers.so")]
    subprocess.run([pack.find_nvcc(), *flags], check=True)


def pack_speed(pack: Pack, provider: str) -> None:
    template = (HERE / "fft.mlir").read_text()
    copies = "".join(template.replace("SIZE", str(size)) for size in SIZES)
    pack.compile(f"fft_speed_{provider}", f"kin.function @fft.execute\n{copies}")


def serve(provider: str, part: Callable[[Pack, str], None], pack: Pack) -> None:
    with mock.patch.dict(os.environ, PROVIDERS[provider]):
        part(pack, provider)


STEPS: list[Callable[[Pack, str], None]] = [
    *(partial(pack_transforms, half=half) for half in range(2)),
    pack_speed,
    pack_convolution,
]
PARTS = [
    *(partial(serve, provider, part) for provider in PROVIDERS for part in STEPS),
    build_peer,
]


def measure(bench: Bench) -> None:
    peers = ctypes.CDLL(str(HERE / "fft.peers.so"))
    parts = np.random.default_rng(0).standard_normal(2 * POINTS, np.float32)
    for size in SIZES:
        signals = parts.view(np.complex64).reshape(-1, size)
        expected = np.fft.fft(signals[-64:].astype(complex))
        source = bench.to_device(signals)
        results = [bench.to_device(signals) for _ in range(1 + len(PROVIDERS))]
        addresses = [ctypes.c_void_p(x.address) for x in (source, results[0])]
        peer = partial(peers.run_fft, size, REPEATS, *addresses, len(signals))
        if status := peer():
            raise RuntimeError(f"the peer failed with CUDA error {status}")
        runs = {
            name: partial(
                bench.load(f"fft_speed_{name}").call, f"run{size}", REPEATS, source, out
            )
            for name, out in zip(PROVIDERS, results[1:], strict=True)
        }
        for run in runs.values():
            run()
        for result in results:
            error = np.linalg.norm(bench.to_host(result)[-64:] - expected)
            if not error < 1e-6 * np.linalg.norm(expected):
                raise RuntimeError(f"a transform of size {size} is wrong")
        for name, run in runs.items():
            title = f"FFTs of size {size}, 2^25 complex f32, {name}"
            bench.report(title, run, peer, REPEATS, target=0.95)
        for array in [source, *results]:
            bench.call("cuMemFree_v2", ctypes.c_void_p(array.address))
