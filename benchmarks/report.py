"""Present results as JSON or as a Markdown table."""

import json
import platform
from dataclasses import asdict, dataclass
from pathlib import Path

from catalogue import PEERS
from halos import NOTES


@dataclass(frozen=True)
class Row:
    """One case on one thread count, against one peer or none."""

    name: str
    threads: int
    seconds: float
    first_seconds: float
    peak_mb: float
    halos: str | None = None  # Which catalogue the case read, if any.
    peer: str | None = None
    peer_seconds: float | None = None
    peer_peak_mb: float | None = None
    peer_extrapolated: bool | None = None
    peer_mean_x_hi: float | None = None


def processor_name() -> str:
    """With family and model, since virtual machines give many generations one name."""
    try:
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        info = {key.strip(): value.strip() for key, _, value in (s.partition(":") for s in lines)}
        return f"{info['model name']} (family {info['cpu family']}, model {info['model']})"
    except (OSError, KeyError):
        return platform.processor() or platform.machine()


def as_json(rows: list[Row]) -> str:
    processor = processor_name()
    return json.dumps([{**asdict(row), "processor": processor} for row in rows], indent=2)


def save(rows: list[Row], path: Path) -> None:
    """Replace the file in one step, so that it is valid whenever the run is killed."""
    partial = path.with_name(f"{path.name}.partial")
    partial.write_text(as_json(rows) + "\n")
    partial.replace(path)


def rounded(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def table_cells(row: Row) -> dict[str, str]:
    cells = {
        "Case": row.name,
        "Threads": str(row.threads),
        "Seconds": rounded(row.seconds),
        "First call": rounded(row.first_seconds),
        "Peak MB": f"{row.peak_mb:.0f}",
    }
    if row.peer is not None and row.peer_seconds is not None:
        cells |= {
            "Peer": row.peer,
            "Peer seconds": rounded(row.peer_seconds) + (" †" if row.peer_extrapolated else ""),
            "Peer peak MB": f"{row.peer_peak_mb:.0f}",
            "Speed-up": f"{rounded(row.peer_seconds / row.seconds)}x",
        }
    return cells


def as_markdown(rows: list[Row]) -> str:
    body = [table_cells(row) for row in rows]
    headings = list(dict.fromkeys(heading for cells in body for heading in cells))
    widths = {h: max(len(h), *(len(cells.get(h, "")) for cells in body)) for h in headings}
    table = [{h: h for h in headings}, {h: "-" * widths[h] for h in headings}, *body]
    lines = [
        "| " + " | ".join(cells.get(h, "").ljust(widths[h]) for h in headings) + " |"
        for cells in table
    ]
    lines += ["", f"- Processor: {processor_name()}."]
    peers = dict.fromkeys(row.peer for row in rows if row.peer)
    lines += [f"- `{peer}`: {PEERS[peer].note}." for peer in peers]
    catalogues = dict.fromkeys(row.halos for row in rows if row.halos)
    lines += [f"- Halos ({kind}): {NOTES[kind]}." for kind in catalogues]
    if any(row.peer_extrapolated for row in rows):
        lines.append("- † Extrapolated: the initial conditions, plus three nodes scaled to 46.")
    return "\n".join(lines)
