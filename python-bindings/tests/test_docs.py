"""The Python in the manual runs, and prints what the `text` block after it shows."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?", re.M | re.S)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
    if BLOCK.search(page.read_text())
]


def test_there_are_pages():
    assert ROOT / "docs/reference/python.md" in PAGES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, run_script):
    blocks = BLOCK.findall(page.read_text())
    printed = run_script("\n".join(code for code, _ in blocks)) + "\n"
    for _, shown in blocks:
        pattern = ".*?".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
        assert re.search(pattern, printed, re.S), f"{shown}is not in:\n{printed}"
