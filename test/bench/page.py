"""Writes measured rows into the manual's page of figures, and draws its chart.

A comment above each table lists its rows, as patterns of their names:

    <!-- rows: loop_* loops -->
"""

import re
import statistics
from fnmatch import fnmatch
from pathlib import Path

import table
from table import Row

PAGE = Path(__file__).resolve().parents[2] / "docs/reference/performance.md"
CHART = PAGE.with_suffix(".svg")
TABLE = re.compile(r"^<!-- rows: (.*) -->\n((?:\|.*\n)*)", re.MULTILINE)
HEADER = (
    "| Workload | Kin | Peer | The peer's best form | Ratio |\n|---|--:|--:|---|--:|\n"
)


def list_rows(patterns: str, names: list[str]) -> list[str]:
    return [x for pattern in patterns.split() for x in names if fnmatch(x, pattern)]


def record(name: str, row: Row, names: list[str]) -> None:
    """Replaces one line. `names` has every row, and tells which line that is."""

    def replace(match: re.Match[str]) -> str:
        own, lines = list_rows(match[1], names), match[2].splitlines(keepends=True)[2:]
        if name not in own:
            return match[0]
        if len(lines) != len(own):
            lines = [f"| {each}: not measured | | | | |\n" for each in own]
        lines[own.index(name)] = f"| {' | '.join(table.format_cells(row))} |\n"
        return f"<!-- rows: {match[1]} -->\n{HEADER}{''.join(lines)}"

    text = PAGE.read_text()
    if not any(name in list_rows(match[1], names) for match in TABLE.finditer(text)):
        raise SystemExit(f"no table of {PAGE.name} lists the row '{name}'")
    PAGE.write_text(TABLE.sub(replace, text))


def read_ratios() -> dict[str, list[float]]:
    """By section, without the means and the rows whose peer is no program."""
    ratios = {}
    for section in re.split(r"^## ", PAGE.read_text(), flags=re.MULTILINE):
        lines = [x for match in TABLE.finditer(section) for x in match[2].splitlines()]
        found = [
            float(ratio[1])
            for line in lines
            if (ratio := re.search(r" ([\d.]+) \|$", line))
            and not re.search("geometric mean|a budget|its inputs|parsing and", line)
        ]
        if found:
            ratios[section.partition("\n")[0]] = found
    return ratios


def draw() -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    ratios = read_ratios()
    figure = Figure((9, 1 + 0.45 * len(ratios)), layout="constrained")
    axes = figure.subplots()
    for line, found in enumerate(ratios.values()):
        heights = [line + 0.1 * (i % 5 - 2) for i in range(len(found))]
        colours = ["#1f77b4" if x >= 1 else "#d95f02" for x in sorted(found)]
        axes.scatter(sorted(found), heights, 14, colours, linewidths=0)
        axes.vlines(statistics.geometric_mean(found), line - 0.35, line + 0.35, "black")
    axes.axvline(1, color="grey", linewidth=0.8)
    axes.set_xscale("log")
    ticks = [0.5, 1, 2, 5, 10, 20, 50, 100, 500]
    axes.set_xticks(ticks, [f"{x:g}" for x in ticks])
    axes.minorticks_off()
    axes.set_xlabel("The peer's time over Kin's. A bar is the geometric mean.")
    axes.set_yticks(range(len(ratios)), list(ratios))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    # The same figures then give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "kin"}):
        figure.savefig(CHART, metadata={"Creator": None, "Date": None})
