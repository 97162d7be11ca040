"""The Python in the manual runs, and prints what the `text` block after it shows."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?", re.M | re.S)
NOT_RUN = re.compile(r"^<!-- not run: [^\n]+ -->\n```.*?^```$", re.M | re.S)


def read_blocks(page):
    return BLOCK.findall(NOT_RUN.sub("", page.read_text()))


PAGES = sorted(filter(read_blocks, (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"))))


def test_there_are_pages():
    assert {ROOT / "README.md", ROOT / "docs/reference/python.md"} <= set(PAGES)


@pytest.fixture
def examples(tmp_path):
    """Scripts run among the examples, with the library that the manual builds there."""
    shutil.copytree(ROOT / "docs/examples", tmp_path, dirs_exist_ok=True)
    command = ["cc", "-shared", "-fPIC", f"-I{ROOT}/include", "acme.c", "driver.c"]
    subprocess.run([*command, "-o", "libacme.so"], cwd=tmp_path / "acme", check=True)


@pytest.mark.usefixtures("examples")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_page(page, run_script):
    blocks = read_blocks(page)
    printed = run_script("\n".join(code for code, _ in blocks)) + "\n"
    for _, shown in blocks:
        pattern = ".*?".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
        assert re.search(pattern, printed, re.S), f"{shown}is not in:\n{printed}"
