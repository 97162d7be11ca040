"""Runs the tools where a file holds 100 bytes. Usage: file_size_limit.py LLVM_LIB"""

import os
import resource
import subprocess
import sys
from pathlib import Path

LLVM_LIB = sys.argv[1]
PROGRAM = """
func.func @main(%a: memref<?xf32>) -> memref<?xf32> {
  kin.map "arith.addf" ins(%a, %a : memref<?xf32>, memref<?xf32>)
      outs(%a : memref<?xf32>)
  return %a : memref<?xf32>
}
func.func private @talk() {
  %long = arith.constant dense<1234567> : vector<16xi32>
  vector.print %long : vector<16xi32>
  return
}
"""
LONG = f"--input={[1] * 100}"


def run(*command, stdout=subprocess.PIPE):
    return subprocess.run(
        command,
        input=PROGRAM,
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"KIN_CACHE_DIR": "cache", "TMPDIR": "temporary"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        check=False,
    )


def expect_error(*command, stdout=subprocess.PIPE):
    done = run(*command, stdout=stdout)
    assert done.returncode == 1, (command, done.returncode, done.stderr)
    assert "error: cannot" in done.stderr, done.stderr
    assert "File too large" in done.stderr, done.stderr


Path("temporary").mkdir()
Path("old").write_text("as it was")

done = run("kin-run", "--input=[1]")
assert (done.returncode, done.stdout, done.stderr) == (0, "[2]\n", ""), done

expect_error("kin-run", LONG, "--output=old")
expect_error("kin-run", LONG, "--save-object=old")
expect_error("kin-opt", "-o", "old")
expect_error("kin-opt", "--show-hardware", "-o", "old")
for format in "header", "llvm", "shared":
    expect_error("kin-compile", f"--emit={format}", "-o", "old")
expect_error("kin-compile", "--offload=spirv", "--emit=spv", "--dump=dump")

printing = f"--shared-libs={LLVM_LIB}/libmlir_c_runner_utils.so"
for command in (
    ["kin-run", LONG],
    ["kin-run", LONG, "--output=-"],
    ["kin-run", "--entry=talk", printing],
    ["kin-compile", "--emit=header"],
    ["kin-opt"],
):
    with open("printed", "w") as file:
        expect_error(*command, stdout=file)

left = {str(path) for path in Path().rglob("*") if path.is_file()}
assert left == {"old", "printed"}, left
assert Path("old").read_text() == "as it was"
