"""Puts the host's tests of maps and reductions on a device.

Usage: host_maps.py SCRATCH_FOLDER HARDWARE rules
       host_maps.py SCRATCH_FOLDER HARDWARE random C_RUNNER_UTILS FIRST_SEED COUNT
"""

import random
import re
import sys
from pathlib import Path

import array_programs
import numpy as np
from program import Program, check

sys.path.append(str(Path(__file__).parents[2] / "KinToParallel" / "Inputs"))
import differential
import numpy_rules
import random_body


def check_rules(folder, hardware):
    rules = numpy_rules.MAPS.values()
    valid = [make_views for make_views, error in rules if not error]
    runs = [array_programs.run_maps(valid, numpy_rules.SIZE)]
    runs += [array_programs.run_maps([m], 100, error) for m, error in rules if error]
    source = array_programs.map_source(f"{array_programs.MAP} on {hardware}")
    check(Program("rules", source, runs), folder)


def check_seed(folder, hardware, runner_utils, seed):
    """Returns whether the map fails a check, as the host's scalar loop does."""
    rng, generator = random.Random(seed), np.random.default_rng(seed)
    shape = [rng.choice([1, 3, 16, 33]) for _ in range(rng.randint(1, 3))]
    shape[rng.randrange(len(shape))] *= 9
    num_inputs, num_outputs = rng.randint(1, 3), rng.randint(1, 2)
    views = [
        differential.random_view(rng, rng.choice(random_body.TYPES), shape, is_input)
        for is_input in [True] * num_inputs + [False] * num_outputs
    ]
    source = differential.program(rng, views, num_inputs, shape)
    source, count = re.subn(r"(kin\.map .*)", rf"\1 on {hardware}", source)
    assert count == 1
    (folder / "test.mlir").write_text(source)
    flags = [f"--shared-libs={runner_utils}", f"--input={rng.randint(-3, 9)}"]
    for k, view in enumerate(views):
        data = differential.random_data(generator, view.type_, view.size)
        np.save(folder / f"in{k}.npy", data)
        flags.append(f"--input={folder}/in{k}.npy")
    expected, actual = (
        differential.run(folder, entry, flags, num_outputs, shape)
        for entry in ("scalar", "map")
    )
    assert actual == expected, f"seed {seed} differs"
    return isinstance(expected, tuple)


def main():
    folder, hardware, mode, *rest = Path(sys.argv[1]), *sys.argv[2:]
    folder.mkdir(parents=True, exist_ok=True)
    if mode == "rules":
        check_rules(folder, hardware)
        return
    # The other functions are only as exact as each platform promises.
    random_body.FUNCTIONS[:] = ["absf", "floor"]
    first, count = int(rest[1]), int(rest[2])
    failing = [check_seed(folder, hardware, rest[0], first + k) for k in range(count)]
    assert 0 < sum(failing) < count, "the seeds must cover both results and errors"


if __name__ == "__main__":
    main()
