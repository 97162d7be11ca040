"""Builds the manual as a site with search. Any warning fails the build.

Usage: manual.py CHECKOUT GENERATED_REFERENCE OUTPUT

The pages are plain Markdown, so that they read well in the repository too. Sphinx
gets a copy of them, with the contents that it needs made from the links of index.md.
"""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any, ClassVar

from pygments import token  # type: ignore[import-untyped]
from pygments.lexer import RegexLexer  # type: ignore[import-untyped]
from sphinx.application import Sphinx

SETTINGS = {
    "project": "Kin",
    "extensions": ["myst_parser"],
    "myst_heading_anchors": 4,
    "highlight_language": "text",
    "smartquotes": False,  # They would make a dash of a flag's two hyphens.
    "html_theme": "furo",
    "html_title": "Kin",
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_use_index": False,
}
LINK = re.compile(r"\]\(([^)#\s]+)(#[^)]*)?\)")


class MLIRLexer(RegexLexer):  # type: ignore[misc]
    tokens: ClassVar[dict[str, Any]] = {
        "root": [
            (r"//.*", token.Comment),
            (r'"[^"\n]*"', token.String),
            (r"[%^][\w.$]+", token.Name.Variable),
            (r"@[\w.$]+", token.Name.Function),
            (r"[!#][\w.]+|(?:[su]?i|b?f)\d+\b", token.Keyword.Type),
            (r"(?:index|memref|tensor|vector|complex)\b(?!\.)", token.Keyword.Type),
            (r"[a-z_]+\.[\w.]+|return\b", token.Keyword),
            (r"\d[\d.]*", token.Number),
            (r"\w+|\s+|.", token.Text),
        ]
    }


def copy_pages(checkout: Path, source: Path) -> None:
    """Also copies the files outside docs/ that pages link to, and mends those links."""
    docs, changelog = checkout / "docs", checkout / "CHANGELOG.md"

    def place(path: Path) -> Path:
        if path.is_relative_to(docs):
            return source / path.relative_to(docs)
        if path == changelog:
            return source / "changelog.md"
        return source / "files" / path.relative_to(checkout)

    def copy_page(page: Path) -> None:
        def relink(link: re.Match[str]) -> str:
            target = (page.parent / link[1]).resolve()
            if not target.is_file():
                return link[0]  # Sphinx reports it, unless it is a URL.
            if target.suffix != ".md":
                place(target).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(target, place(target))
            path = os.path.relpath(place(target), place(page).parent)
            return f"]({path}{link[2] or ''})"

        place(page).parent.mkdir(parents=True, exist_ok=True)
        place(page).write_text(LINK.sub(relink, page.read_text()))

    for page in (*docs.rglob("*.md"), changelog):
        copy_page(page)


def copy_generated(reference: Path, source: Path) -> list[str]:
    """Gives mlir-tblgen's pages a title and headings that do not skip a level."""
    (source / "generated").mkdir()
    pages = sorted(
        reference.glob("*.md"), key=lambda page: ("passes" in page.name, page)
    )
    for page in pages:
        text = page.read_text().replace("[TOC]\n", "")
        if not re.search(r"^# ", text, re.M):
            title = page.stem.replace("-", " ").capitalize()
            text = f"# {title}\n\n" + re.sub(r"^#(##+ )", r"\1", text, flags=re.M)
        (source / "generated" / page.name).write_text(text)
    return [f"generated/{page.name}" for page in pages]


def add_contents(index: Path, generated: list[str]) -> None:
    """Each section of the index becomes a part of the sidebar."""
    text = index.read_text()
    parts = {}
    for section in re.split(r"^## ", text, flags=re.M)[1:]:
        title, _, body = section.partition("\n")
        parts[title] = [page for page, _ in LINK.findall(body) if page.endswith(".md")]
    parts["Ops and passes"] = generated
    for title, pages in parts.items():
        lines = ["```{toctree}", ":hidden:", f":caption: {title}", *pages, "```"]
        text += "\n" + "\n".join(lines) + "\n"
    index.write_text(text)


def main() -> int:
    checkout, reference, output = (Path(path).resolve() for path in sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        source, site = Path(scratch, "docs"), Path(scratch, "site")
        copy_pages(checkout, source)
        add_contents(source / "index.md", copy_generated(reference, source))
        sphinx = Sphinx(
            srcdir=source,
            confdir=None,
            outdir=site,
            doctreedir=Path(scratch, "doctrees"),
            buildername="html",
            confoverrides=SETTINGS,
            status=None,
            warningiserror=True,
        )
        sphinx.add_lexer("mlir", MLIRLexer)
        sphinx.build()
        if sphinx.statuscode == 0:
            if (output / "searchindex.js").exists():
                shutil.rmtree(output)  # An earlier site may have pages that are gone.
            shutil.copytree(site, output)
        return sphinx.statuscode


if __name__ == "__main__":
    sys.exit(main())
