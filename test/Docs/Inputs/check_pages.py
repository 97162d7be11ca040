"""Checks every code block of the manual, as docs/internals/contributing.md says.

Usage: check_pages.py CHECKOUT GENERATED_REFERENCE SCRATCH_FOLDER

python-bindings/tests/test_docs.py runs the Python, since a build may lack the package.
"""

import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

BLOCK = re.compile(
    r"^(?:<!-- (?:not run: (?P<reason>.+)|file: (?P<file>\S+)) -->\n)?"
    r" *```(?P<language>\w*)\n(?P<code>(?s:.*?))^ *```$",
    re.M,
)


def matches(shown, text, how):
    """In what is shown, `...` stands for any text."""
    pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
    return how(pattern, text, re.S) is not None


class Checker:
    def __init__(self, checkout, scratch):
        # Commands run in a copy of the examples, which finds the headers as they do.
        shutil.rmtree(scratch, ignore_errors=True)
        examples = checkout / "docs/examples"
        self.folder = shutil.copytree(examples, scratch / "docs/examples")
        (scratch / "include").symlink_to(checkout / "include")
        files = [*examples.rglob("*"), *(checkout / "test/Install").rglob("*")]
        self.sources = [
            " ".join(path.read_text().split())
            for path in files
            if path.suffix in {".mlir", ".c", ".cpp"}
        ]
        self.faults = 0

    def is_excerpt(self, code):
        words = " ".join(re.sub(r"\s*\.\.\.\s*", "...", code).split())
        return any(matches(words, source, re.search) for source in self.sources)

    def check_mlir(self, code):
        if self.is_excerpt(code):
            return None
        command = ["kin-opt", "--verify-roundtrip", "-o", "/dev/null"]
        done = subprocess.run(command, input=code, text=True, check=False)
        return "this does not parse" if done.returncode else None

    def check_console(self, code):
        commands = re.split(r"^\$ ", code.replace("\\\n", ""), flags=re.M)
        if commands[0]:
            return "this does not start with a command"
        for command, _, shown in (text.partition("\n") for text in commands[1:]):
            printed = subprocess.run(
                ["bash", "-c", command],
                cwd=self.folder,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                check=False,
            ).stdout
            if not matches(shown, printed, re.fullmatch):
                return f"`{command}` printed:\n{printed}"
        return None

    def find_fault(self, block, follows_python):
        language, code = block["language"], textwrap.dedent(block["code"])
        if block["file"]:
            (self.folder / block["file"]).write_text(code)
            return None
        if block["reason"] or language == "python":
            return None
        if language == "text" and follows_python:
            return None
        if language == "mlir":
            return self.check_mlir(code)
        if language == "console":
            return self.check_console(code)
        if language in {"c", "cpp"}:
            return None if self.is_excerpt(code) else "no example has this code"
        return "nothing tests this; if nothing can, mark it <!-- not run: REASON -->"

    def check_page(self, page, is_generated=False):
        text, end_of_python = page.read_text(), None
        for block in BLOCK.finditer(text):
            # mlir-tblgen gives no language to an op's grammar or a pass's options.
            if is_generated and not block["language"]:
                continue
            follows_python = end_of_python == block.start() - len("\n\n")
            end_of_python = block.end() if block["language"] == "python" else None
            if fault := self.find_fault(block, follows_python):
                line = text.count("\n", 0, block.start()) + 1
                print(f"{page}:{line}: {fault}")
                self.faults += 1


def main():
    checkout, reference, scratch = (Path(path).resolve() for path in sys.argv[1:])
    checker = Checker(checkout, scratch)
    for page in sorted([*checkout.glob("*.md"), *checkout.glob("docs/**/*.md")]):
        checker.check_page(page)
    generated = sorted(reference.glob("*.md"))
    assert generated, f"{reference} has no pages"
    for page in generated:
        checker.check_page(page, is_generated=True)
    sys.exit(checker.faults > 0)


main()
