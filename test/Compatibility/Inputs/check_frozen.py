"""Usage: check_frozen.py FOLDER DIALECT_REFERENCE SCRATCH_FILE"""

import re
import subprocess
import sys
from pathlib import Path

folder, reference, scratch = map(Path, sys.argv[1:])


def output(*command):
    return subprocess.check_output(command, text=True)


def check_program(text):
    """Returns what the program holds, in generic form."""
    bytecode = text.with_suffix(".mlirbc")
    generic = output("kin-opt", text, "--mlir-print-op-generic")
    assert output("kin-opt", bytecode, "--mlir-print-op-generic") == generic, text
    results = (text.parent / "results.txt").read_text()
    for stored in (text, bytecode):
        assert output("kin-run", stored) == results, stored
    return generic


def check_newer_is_refused():
    command = ["kin-opt", "--emit-bytecode"]
    written = subprocess.check_output(command, input=b"kin.function @f")
    # The section of a dialect's version, one byte long, and then the number.
    current = len(list(folder.glob("version-*")))
    mark = bytes([7, 3, 2 * current + 1])
    assert written.count(mark) == 1, "the current version has no frozen files"
    scratch.write_bytes(written.replace(mark, bytes([7, 3, 2 * current + 3])))
    for tool in (["kin-opt"], ["kin-run"], ["kin-compile", "--emit=llvm"]):
        done = subprocess.run(
            [*tool, scratch], capture_output=True, text=True, check=False
        )
        assert done.returncode == 1, done
        assert f"from a newer Kin: its format has version {current + 1}" in done.stderr


stored = "".join(map(check_program, folder.glob("version-*/**/*.mlir")))
ops = re.findall(r"^### `(kin\.\w+)`", reference.read_text(), re.MULTILINE)
assert "kin.launch" in ops
missing = [op for op in ops if f'"{op}"' not in stored]
assert not missing, f"no frozen file has {missing}"
check_newer_is_refused()
