"""Runs MLIR's own CPU integration tests in kin-run, in place of mlir-runner.

Kin lowers each program, and the test's FileCheck lines judge what it prints. Before
that, mlir-opt only applies the test's transform script, and expands sparse tensors.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

KIN_RUN = Path(__file__).resolve().parents[2] / "build/bin/kin-run"
LLVM = Path("/usr/lib/llvm-22")
LIBRARIES = ",".join(
    f"{LLVM}/lib/libmlir_{name}.so" for name in ("c_runner_utils", "runner_utils")
)
SECONDS_PER_STEP = 300

ACCEPTED_DIALECTS = {
    "affine", "arith", "bufferization", "builtin", "cf", "complex", "func", "index",
    "linalg", "llvm", "math", "memref", "scf", "tensor", "tosa", "ub", "vector",
}  # fmt: skip
OTHER_MACHINES = re.compile(r"/(GPU|XeGPU|XeVM|Arm\w+|AMX)/")
# With these, a test prints what its program alone would not.
FLAGS_WITH_ANSWERS = re.compile(
    r"runtime-verification|test-cf-assert|to-apfloat|layout=row-major|=EMULATED"
)


class NotForKinError(Exception):
    """The test is not one for Kin. The text says why."""


class StepError(Exception):
    """The text is the output of the step that failed."""


@dataclass(frozen=True)
class Run:
    entry: str
    # Whether the test's transform script rewrites the program first.
    is_scheduled: bool
    # Settings of the environment, which name the data files.
    variables: tuple[str, ...]
    # None if the program only has to succeed.
    check_flags: tuple[str, ...] | None


def read_commands(text: str) -> list[str]:
    """The RUN lines, joined and with lit's DEFINEs expanded."""
    text = re.sub(r"\\ *\n// *(RUN|DEFINE|REDEFINE):", " ", text)
    definitions: dict[str, str] = {}
    commands = []
    for keyword, line in re.findall(r"^// *(RUN|DEFINE|REDEFINE):(.*)", text, re.M):
        if keyword != "RUN":
            name, _, value = line.partition("=")
            definitions[name.strip()] = value
            continue
        for name, value in reversed(definitions.items()):
            line = line.replace(name, value)
        commands.append(line)
    return commands


def find_runs(text: str) -> list[Run]:
    """Tests repeat a run for each of several pipelines, which Kin replaces."""
    commands = [line for line in read_commands(text) if "%if" not in line]
    if any(FLAGS_WITH_ANSWERS.search(command) for command in commands):
        raise NotForKinError("checks what an upstream pass or flag adds")
    runs = []
    for command in commands:
        if not re.search(r"mlir-(cpu-)?runner", command):
            continue
        entry = re.search(r" --?e[ =] *(\w+)", command)
        check = re.search(r"FileCheck %s([^|]*)", command)
        flags = tuple(shlex.split(check[1])) if check else None
        is_scheduled = "transform-interpreter" in command
        variables = shlex.split(" ".join(re.findall(r"TENSOR\d+=\S+", command)))
        name = entry[1] if entry else "main"
        runs.append(Run(name, is_scheduled, tuple(variables), flags))
    if not runs:
        raise NotForKinError("does not use mlir-runner")
    return list(dict.fromkeys(runs))


def call(*command: str | Path, stdin: str) -> str:
    try:
        result = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=SECONDS_PER_STEP,
        )
    except subprocess.TimeoutExpired as error:
        raise StepError(str(error)) from None
    if result.returncode != 0:
        raise StepError(f"status {result.returncode}\n{result.stderr}")
    return result.stdout


def prepare(text: str, is_scheduled: bool) -> str:
    """The program, without the script that some tests carry."""
    opt = partial(call, LLVM / "bin/mlir-opt")
    script = r"^( *)module [^\n]*transform\.with_named_sequence.*?^\1\}"
    try:
        text = opt(*["--transform-interpreter"] * is_scheduled, stdin=text)
        text = re.sub(script, "", text, flags=re.M | re.S)
        if "sparse_tensor" in text:
            text = opt(
                "--linalg-generalize-named-ops",
                "--sparsification-and-bufferization",
                "--sparse-storage-specifier-to-llvm",
                "--canonicalize",
                stdin=text,
            )
        generic = opt("--mlir-print-op-generic", stdin=text)
    except StepError:
        raise NotForKinError("needs other upstream passes first") from None
    if set(re.findall(r'"(\w+)\.[\w.]+"\(', generic)) - ACCEPTED_DIALECTS:
        raise NotForKinError("uses other dialects")
    return text


def run_in_kin(program: str, run: Run, flags: list[str]) -> str:
    """Returns what it prints. kin-run's entry has to be a func.func."""
    entry = run.entry
    if f"llvm.func @{entry}()" in program:
        call_entry = f"llvm.call @{entry}() : () -> ()"
        wrapper = f"func.func @kin_entry() {{\n{call_entry}\nreturn\n}}\n"
        program, entry = program.rstrip().removesuffix("}") + wrapper + "}", "kin_entry"
    options = [f"--entry={entry}", f"--shared-libs={LIBRARIES}", "--no-cache"]
    return call("env", *run.variables, KIN_RUN, "-", *options, *flags, stdin=program)


def judge(test: Path, checkout: Path, flags: list[str]) -> str:
    """Returns the verdict, and prints what a failure said."""
    try:
        if OTHER_MACHINES.search(test.as_posix()):
            raise NotForKinError("is for other hardware")
        text = test.read_text()
        for run in find_runs(text.replace("%mlir_src_dir", f"{checkout}/mlir")):
            program = prepare(text, run.is_scheduled)
            output = run_in_kin(program, run, flags)
            if run.check_flags is not None:
                call(LLVM / "bin/FileCheck", test, *run.check_flags, stdin=output)
    except NotForKinError as reason:
        return f"skipped: {reason}"
    except StepError as output:
        lines = [f"FAIL {test}", *str(output).splitlines()[:8]]
        print("\n  ".join(line[:200] for line in lines), flush=True)
        return "failed"
    return "passed"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other flags, such as --check, go to kin-run."
    )
    parser.add_argument("checkout", type=Path, help="the folder of llvm-project")
    parser.add_argument("--filter", default="", help="a pattern that paths must hold")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments, flags = parser.parse_known_args()
    folder = arguments.checkout / "mlir/test/Integration"
    tests = [
        test
        for test in sorted(folder.rglob("*.mlir"))
        if re.search(arguments.filter, test.as_posix())
    ]
    if not tests:
        parser.error(f"found no such tests in {folder}")
    if not KIN_RUN.exists():
        parser.error(f"{KIN_RUN} is missing; run 'tools/dev build'")

    with ThreadPoolExecutor(arguments.jobs) as pool:
        judge_one = partial(judge, checkout=arguments.checkout, flags=flags)
        verdicts = Counter(pool.map(judge_one, tests))
    for verdict, count in sorted(verdicts.items()):
        print(count, verdict)
    return int(verdicts["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
