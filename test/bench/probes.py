"""Gives each peer a process of its own, where no other's threads can disturb it.

For each line that a probe reads, it writes a pickle: first its program's result, and
then the seconds of a call.
"""

import os
import pickle
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import IO, Any


def unpin_openblas() -> None:
    """Lets OpenBLAS pick this processor's kernels. Call it before importing NumPy."""
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(variable, None)


def serve(answers: Iterator[Any]) -> None:
    for _, reply in zip(sys.stdin.buffer, answers, strict=False):
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def ask(requests: IO[bytes] | None, replies: IO[bytes] | None) -> Any:  # noqa: ANN401
    assert requests and replies
    requests.write(b"\n")
    requests.flush()
    return pickle.load(replies)


def compare(
    commands: Sequence[list[str]], rounds: int, check: Callable[[Any, Any], None]
) -> list[float]:
    """The median time of each probe, once the first two agree on the result."""
    with ExitStack() as stack:
        pipe = subprocess.PIPE
        children = [
            stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe))
            for command in commands
        ]
        check(*[ask(child.stdin, child.stdout) for child in children][:2])
        times = [[ask(c.stdin, c.stdout) for c in children] for _ in range(rounds)]
    return [statistics.median(each) for each in zip(*times, strict=True)]
