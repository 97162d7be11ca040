"""usage: sweep.py FOLDER SEED COUNT LARGEST [FLAG...]

Checks COUNT random block transforms, of sizes up to LARGEST, against NumPy, in
kin-run with these flags.
"""

import random
import sys
from pathlib import Path

from check_transforms import check
from fft_cases import Case
from fft_suites import KINDS, LAYOUTS, PRECISIONS


def make_case(rng, largest):
    size = round(2 * (largest / 2) ** rng.random())
    is_even = size % 2 == 0
    divisors = [n for n in range(1, 33) if size % n == 0 and size // n <= 256]
    return Case(
        form=rng.choice(["shared", "registers"]),
        size=size,
        kind=rng.choice(KINDS),
        precision=rng.choice(PRECISIONS),
        layout=rng.choice(LAYOUTS if is_even else ["natural", "full"]),
        mode=rng.choice(["normal", "folded"] if is_even else ["normal"]),
        batch=rng.choice([1, 2, 3]),
        per_item=rng.choice([None, *divisors]),
        arrays=rng.choice(["static", "dynamic", "tight"]),
    )


def main():
    folder, seed, count, largest, *flags = sys.argv[1:]
    rng = random.Random(int(seed))
    cases = [make_case(rng, int(largest)) for _ in range(int(count))]
    sys.exit(not check(Path(folder), cases, flags))


if __name__ == "__main__":
    main()
