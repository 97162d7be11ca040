"""Checks that the relative links of a Markdown page lead to a file and a heading."""

import re
import sys
from pathlib import Path


def read_prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", read_prose(page).lower(), re.M)
    return [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


page = Path(sys.argv[1])
broken = False
for link in re.findall(r"\]\((?!https:)(.*?)\)", read_prose(page)):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    if not target.exists() or (anchor and anchor not in list_anchors(target)):
        print(f"{page}: the link {link} is broken")
        broken = True
sys.exit(broken)
