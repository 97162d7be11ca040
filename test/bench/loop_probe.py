"""Runs one program of `Inputs/` for loops.py or arrays.py: PEER MODULE NAME.

For a program with Numba's decorators, PEER is `kin`, or one of Numba's threading
layers. For a plain one, it is `kin.jit` or `numpy`.
"""

import copy
import ctypes
import importlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from probes import serve, unpin_openblas

# A short call is repeated for about this long.
ROUND_SECONDS = 0.002
# Long enough for the other process's threads to have stopped spinning.
PAUSE_SECONDS = 0.02


def load(peer: str, module_name: str, name: str) -> tuple[Any, tuple[Any, ...]]:
    if peer in ("kin", "kin.jit"):
        import kin

        # The programs are as Numba's users write them.
        sys.modules["numba"] = kin
    elif peer != "numpy":
        os.environ["NUMBA_THREADING_LAYER"] = peer
        if peer == "tbb":
            ctypes.CDLL(f"{sys.prefix}/lib/libtbb.so.12", ctypes.RTLD_GLOBAL)
    module = importlib.import_module(module_name)
    function = getattr(module, name)
    arguments = module.PROGRAMS[function]()
    return kin.jit(function) if peer == "kin.jit" else function, arguments


def answer(function: Callable[..., object], saved: tuple[Any, ...]) -> Iterator[Any]:
    def time_calls(count: int) -> float:
        arguments = copy.deepcopy(saved)
        start = time.perf_counter()
        for _ in range(count):
            function(*arguments)
        return (time.perf_counter() - start) / count

    yield function(*copy.deepcopy(saved))
    seconds = min(time_calls(1) for _ in range(3))
    count = int(ROUND_SECONDS / seconds) if seconds < ROUND_SECONDS / 100 else 1
    while True:
        time.sleep(PAUSE_SECONDS)
        time_calls(count)
        yield time_calls(count)


if __name__ == "__main__":
    unpin_openblas()
    serve(answer(*load(*sys.argv[1:])))
