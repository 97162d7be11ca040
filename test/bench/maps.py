"""Times a map or a reduction in kin-run, beside Numba."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median

import numba_peer
import numpy as np
from suite import save, time_kin
from table import Row
from workloads import Array, Workload

# The runs of each of Numba's forms from which its best is chosen.
TRIALS = 7


@contextmanager
def start_best_peer(
    workload: Workload, folder: Path, inputs: list[Path], expected: list[Array]
) -> Iterator[tuple[Connection, str]]:
    """Yields the arguments of `numba_peer.time_form` for Numba's fastest form."""
    with ExitStack() as stack:
        answers = save(folder, "expected", expected)
        peers = [
            stack.enter_context(numba_peer.start(layer, workload, inputs, answers))
            for layer in numba_peer.LAYERS
        ]

        # The best form is chosen apart, or noise would do some of the choosing.
        trials = defaultdict(list)
        for _ in range(TRIALS):
            for peer, names in peers:
                for name in names:
                    trials[peer, name].append(numba_peer.time_form(peer, name))
        yield min(trials, key=lambda form: median(trials[form]))


def measure(workload: Workload, kin_run: list[str], count: int, rounds: int) -> Row:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        arguments, expected = workload.make(count)
        inputs = save(folder, "input", arguments)
        command = [*kin_run, str(workload.source), f"--entry={workload.entry}"]
        command += [f"--input={path}" for path in inputs]

        outputs = [f"{folder}/output{i}.npy" for i in range(len(expected))]
        time_kin(command, outputs)
        workload.check("Kin", [np.load(path) for path in outputs], expected)
        peer, best = stack.enter_context(
            start_best_peer(workload, folder, inputs, expected)
        )

        kin, numba = [], []
        for _ in range(rounds):
            kin.append(time_kin(command, ["/dev/null"] * len(outputs)))
            numba.append(numba_peer.time_form(peer, best))

    return Row(workload.title, median(kin), median(numba), best, workload.target)
