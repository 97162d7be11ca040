"""The table of results."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """Kin and its peer on one workload. Times are in seconds."""

    title: str
    kin: float
    peer: float
    peer_name: str
    target: float
    # Peak memory in bytes, Kin's and then the peer's, where it is measured.
    memory: tuple[int, int] | None = None
    # Whether the two figures are bytes, and not times.
    in_bytes: bool = False


def format_time(seconds: float) -> str:
    value, unit = (seconds * 1e3, "ms") if seconds >= 1e-4 else (seconds * 1e6, "µs")
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}"


def format_cells(row: Row) -> list[str]:
    costs = [format_time(row.kin), format_time(row.peer)]
    if row.in_bytes:
        costs = [f"{count:,} B" for count in (row.kin, row.peer)]
    if row.memory:
        pairs = zip(costs, row.memory, strict=True)
        costs = [f"{time}, {size / 1e6:.0f} MB" for time, size in pairs]
    return [row.title, *costs, row.peer_name, f"{row.peer / row.kin:.2f}"]


def format_row(row: Row) -> str:
    verdict = "met" if row.peer / row.kin >= row.target else "missed"
    return f"| {' | '.join(format_cells(row))} | {row.target} | {verdict} |"


HEADER = """\
| Workload | Kin | Peer | The peer's best form | Ratio | Target | Result |
|---|--:|--:|---|--:|--:|---|"""
