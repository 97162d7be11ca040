"""Checks the examples in Markdown pages.

Usage: check_pages.py EXAMPLES_FOLDER SCRATCH_FOLDER PAGE...

An `mlir` block must be an excerpt of a file in the examples, or else be valid by
itself. In a `console` block, each command is run in a copy of the examples, and
must print the lines that follow it; `...` stands for any text.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path


def blocks(page: Path, language: str) -> list[str]:
    pattern = rf"^ *```{language}\n(.*?)^ *```$"
    return re.findall(pattern, page.read_text(), re.MULTILINE | re.DOTALL)


def check_mlir(page: Path, block: str, examples: list[str]) -> None:
    if any(block in example for example in examples):
        return
    command = ["kin-opt", "--verify-roundtrip", "-o", "/dev/null"]
    done = subprocess.run(command, input=block, text=True, check=False)
    assert done.returncode == 0, f"{page}: this does not parse:\n{block}"


def check_console(page: Path, block: str, folder: Path) -> None:
    for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, _, expected = step.partition("\n")
        printed = subprocess.run(
            ["bash", "-c", command],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        ).stdout
        pattern = ".*".join(
            re.escape(part) for part in re.split(r"\.\.\.\n?", expected)
        )
        assert re.fullmatch(pattern, printed, re.DOTALL), (
            f"{page}: `{command}` printed:\n{printed}"
        )


def main() -> None:
    source, folder, *pages = (Path(argument) for argument in sys.argv[1:])
    shutil.copytree(source, folder, dirs_exist_ok=True)
    examples = [path.read_text() for path in source.rglob("*.mlir")]
    count = 0
    for page in pages:
        for block in blocks(page, "mlir"):
            check_mlir(page, block, examples)
            count += 1
        for block in blocks(page, "console"):
            check_console(page, block, folder)
            count += 1
    assert count > 0, "the pages have no examples"


main()
