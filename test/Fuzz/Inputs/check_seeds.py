"""Usage: check_seeds.py REFERENCE_FOLDER SEED..."""

import re
import sys
from pathlib import Path

reference, *seeds = map(Path, sys.argv[1:])


def find_names(text):
    """The ops, types and attributes of Kin's dialects that `text` spells."""
    return set(re.findall(r"[#!]?\bkin(?:_cpu)?\.\w*[a-z]\b", text))


documented = set()
for page in ("dialect.md", "cpu-dialect.md"):
    documented |= find_names((reference / page).read_text())
assert {"kin.launch", "kin_cpu.simd", "#kin.any", "!kin.item"} <= documented

code = re.sub("//.*", "", "".join(seed.read_text() for seed in seeds))
missing = sorted(documented - find_names(code))
assert not missing, f"no seed has {missing}"
