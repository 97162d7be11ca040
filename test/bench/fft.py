"""Times batches of complex f32 transforms in kin-run, beside FFTW and SciPy.

Kin does as each peer does: it has another array for the output beside FFTW, and works
in place beside SciPy.
"""

import ctypes
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import scipy.fft
from numpy.typing import NDArray
from suite import Rows, Settings, save, time_kin
from table import Row

Signals = NDArray[np.complex64]

POINTS = 2**22
SIZES = [16, 64, 256, 1024]
LARGEST_IN_A_THREAD = 64
FFTW_FORWARD, FFTW_MEASURE = -1, 0
# FFTW's plans are faster for arrays that are aligned to a vector.
ALIGNMENT = 64


def allocate(size: int) -> Signals:
    memory = np.zeros(POINTS * 8 + ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % ALIGNMENT
    return memory[start : start + POINTS * 8].view(np.complex64).reshape(-1, size)


def check(who: str, result: Signals, signals: Signals) -> None:
    expected = np.fft.fft(signals.astype(np.complex128))
    error = np.linalg.norm(result - expected) / np.linalg.norm(expected)
    if not error < 10 * np.finfo(np.float32).eps:
        raise RuntimeError(f"{who} has a relative error of {error}")


def time_call(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def write_module(size: int) -> str:
    def describe(execution: str, length: int) -> str:
        fields = f'size = {length}, precision = f32, execution = "{execution}"'
        fields += ', fft_type = "c2c", direction = "forward"'
        return f'!{execution} = !kin.descriptor<"fft", {{{fields}}}>\n'

    return (
        describe("thread", min(size, LARGEST_IN_A_THREAD))
        + describe("block", size)
        + f"!rows = memref<?x{size}xcomplex<f32>>\n"
        + Path(__file__).with_suffix(".mlir").read_text()
    )


@contextmanager
def start_kin(
    signals: Signals, kin_run: list[str], is_in_place: bool
) -> Iterator[Callable[[], float]]:
    size = signals.shape[1]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "fft.mlir").write_text(write_module(size))
        entry = "thread" if size <= LARGEST_IN_A_THREAD else "block"
        arrays = [signals, np.zeros_like(signals)]
        if is_in_place:
            entry, arrays = f"{entry}_in_place", [signals]
        command = [*kin_run, f"{folder}/fft.mlir", f"--entry={entry}"]
        command += [f"--input={path}" for path in save(folder, "input", arrays)]
        time_kin(command, [f"{folder}/output.npy"])
        check("Kin", np.load(folder / "output.npy"), signals)
        yield partial(time_kin, command, ["/dev/null"])


@contextmanager
def start_fftw(signals: Signals) -> Iterator[Callable[[], float]]:
    """A measured plan, out of place, on FFTW's own threads."""
    fftw = ctypes.CDLL("libfftw3f_threads.so.3")
    fftw.fftwf_init_threads()
    fftw.fftwf_plan_with_nthreads(len(os.sched_getaffinity(0)))
    fftw.fftwf_plan_many_dft.restype = ctypes.c_void_p
    count, size = signals.shape
    source, result = allocate(size), allocate(size)
    layouts = [
        part
        for array in (source, result)
        for part in (ctypes.c_void_p(array.ctypes.data), None, 1, size)
    ]
    shape = (1, ctypes.byref(ctypes.c_int(size)), count)
    plan = ctypes.c_void_p(
        fftw.fftwf_plan_many_dft(*shape, *layouts, FFTW_FORWARD, FFTW_MEASURE)
    )
    # Planning overwrites the arrays.
    source[:] = signals
    execute = partial(fftw.fftwf_execute, plan)
    execute()
    check("FFTW", result, signals)

    def run() -> float:
        execute()
        return time_call(execute)

    yield run
    fftw.fftwf_destroy_plan(plan)


@contextmanager
def start_scipy(signals: Signals) -> Iterator[Callable[[], float]]:
    """In place, which is SciPy's only way to allocate no output."""
    work = signals.copy()
    workers = len(os.sched_getaffinity(0))
    execute = partial(scipy.fft.fft, work, overwrite_x=True, workers=workers)
    check("SciPy", execute(), signals)

    def run() -> float:
        execute()
        work[:] = signals
        return time_call(execute)

    yield run


def measure(size: int, peer: str, target: float, settings: Settings) -> Row:
    parts = np.random.default_rng(size).standard_normal(2 * POINTS, np.float32)
    signals = parts.view(np.complex64).reshape(-1, size)
    is_in_place = peer == "SciPy"
    with (
        start_kin(signals, settings.kin_run, is_in_place) as run_kin,
        (start_scipy if is_in_place else start_fftw)(signals) as run_peer,
    ):
        times = [(run_kin(), run_peer()) for _ in range(settings.rounds)]
    own, other = map(median, zip(*times, strict=True))
    title = f"FFTs of size {size}, 2^22 complex f32" + ", in place" * is_in_place
    return Row(title, own, other, peer, target)


ROWS: Rows = {
    f"fft-{size}-{peer.lower()}": partial(measure, size, peer, target)
    for size in SIZES
    for peer, target in [("FFTW", 0.8), ("SciPy", 2.0)]
}
