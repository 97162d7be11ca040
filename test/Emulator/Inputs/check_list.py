"""Usage: check_list.py ROOT"""

import re
import sys
from fnmatch import fnmatch
from pathlib import Path

from emulate import SUITES, read_list

root = Path(sys.argv[1])
lines = Path(__file__).with_name("programs.txt").read_text().splitlines()
patterns = [line[1:] for line in lines if line.startswith("!")]
listed = read_list()
assert not (gone := [path for path in listed if not (root / path).exists()]), gone

tests = [
    path.relative_to(root).as_posix()
    for suite in SUITES
    for pattern in ("*.mlir", "*.test", "test_*.py")
    for path in (root / suite).rglob(pattern)
    if {"Inputs", "bench", "Emulator"}.isdisjoint(path.relative_to(root).parts)
    and re.search(rb"\bspirv\b", text := path.read_bytes())
    and (path.suffix == ".py" or re.search(rb"kin-run|%python", text))
]
missing = [
    path
    for path in tests
    if path not in listed and not any(fnmatch(path, each) for each in patterns)
]
assert tests
assert not missing, f"add these to programs.txt: {missing}"
