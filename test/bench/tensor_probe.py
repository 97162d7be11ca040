"""Runs one program for tensors.py: PEER KIND NAME."""

import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from probes import serve

# Each round is the median of the calls in about this long.
ROUND_SECONDS = 0.1
# OpenBLAS's threads spin for longer than any others.
PAUSE_SECONDS = 0.15

Call = Callable[[], Any]


def compile_in_kin(source: object, arguments: list[Any]) -> Call:
    import kin

    return partial(kin.Module.parse(source).compile().main, *arguments)


def load_linalg(peer: str, name: str) -> Call:
    from linalg_programs import PROGRAMS

    program = PROGRAMS[name]
    if peer == "kin":
        return compile_in_kin(program.text(), program.arguments())
    return partial(program.numpy, *program.arguments())


def load_jax(peer: str, name: str) -> Call:
    import jax
    import jax_programs
    from pretrained import FROM_JAX, to_linalg

    function, arguments = jax_programs.load(name)
    if peer == "kin":
        text = function.lower(*arguments).as_text()
        return compile_in_kin(to_linalg(FROM_JAX, text.encode()), arguments)
    resident = jax.device_put(arguments)
    return lambda: function(*resident).block_until_ready()


def load_model(peer: str, name: str) -> Call:
    import pretrained

    path, arguments = pretrained.prepare(name), pretrained.make_inputs(name)
    if peer == "kin":
        return compile_in_kin(path, arguments)
    if peer == "iree":
        from iree import runtime

        compiled = path.with_suffix(".vmfb")
        if not compiled.exists():
            pretrained.compile_for_iree(name)
        module = runtime.load_vm_flatbuffer_file(str(compiled), driver="local-task")
        return lambda: module.main(*arguments).to_host()
    import onnxruntime

    session = onnxruntime.InferenceSession(path.with_suffix(".onnx"))
    feed = {i.name: a for i, a in zip(session.get_inputs(), arguments, strict=True)}
    return lambda: session.run(None, feed)[0]


def answer(call: Call) -> Iterator[Any]:
    import numpy as np

    def time_calls(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            call()
        return (time.perf_counter() - start) / count

    yield np.asarray(call())
    seconds = min(time_calls(1) for _ in range(3))
    count = max(1, int(1e-3 / seconds))
    samples = max(3, int(ROUND_SECONDS / seconds / count))
    while True:
        time.sleep(PAUSE_SECONDS)
        yield statistics.median(time_calls(count) for _ in range(samples))


if __name__ == "__main__":
    # These would hold OpenBLAS to the kernels of another processor.
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(variable, None)
    peer, kind, name = sys.argv[1:]
    loaders = {"linalg": load_linalg, "jax": load_jax, "model": load_model}
    serve(answer(loaders[kind](peer, name)))
