"""Present results as JSON or as a Markdown table."""

import json
import platform
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from catalogue import PEERS
from halos import NOTES

Record = dict[str, Any]  # A row in JSON, with its processor.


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
    peer_variant: str | None = None  # The quickest, if the peer has several.


def processor_name() -> str:
    """With family and model, since virtual machines give many generations one name."""
    try:
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        info = {key.strip(): value.strip() for key, _, value in (s.partition(":") for s in lines)}
        return f"{info['model name']} (family {info['cpu family']}, model {info['model']})"
    except (OSError, KeyError):
        return platform.processor() or platform.machine()


def as_records(rows: list[Row]) -> list[Record]:
    processor = processor_name()
    return [{**asdict(row), "processor": processor} for row in rows]


def as_json(rows: list[Row]) -> str:
    return json.dumps(as_records(rows), indent=2)


def write_json(path: Path, records: list[Record]) -> None:
    partial = path.with_name(f"{path.name}.partial")
    partial.write_text(json.dumps(records, indent=2) + "\n")
    partial.replace(path)


def grouped(records: list[Record]) -> dict[tuple[str, int], list[Record]]:
    groups: dict[tuple[str, int], list[Record]] = {}
    for record in records:
        groups.setdefault((record["name"], record["threads"]), []).append(record)
    return groups


class ResultsFile:
    """New rows replace all those of their case and thread count. The file keeps its others."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.earlier = grouped(json.loads((path.exists() and path.read_text()) or "[]"))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{path} exists, but holds no list of results: {error!r}") from error

    def save(self, rows: list[Row]) -> None:
        """Replace the file in one step, so that it is valid whenever the run is killed."""
        groups = self.earlier | grouped(as_records(rows))
        records = [record for group in groups.values() for record in group]
        write_json(self.path, records)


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


def peer_note(peer: str, rows: list[Row]) -> str:
    """What the peer is, and where each of its variants was the quickest."""
    wins: dict[tuple[int, str], list[str]] = {}
    for row in rows:
        if row.peer == peer and row.peer_variant:
            wins.setdefault((row.threads, row.peer_variant), []).append(row.name)
    return f"- `{peer}`: {PEERS[peer].note}." + "".join(
        f" On {threads} thread(s), {variant} won {', '.join(cases)}."
        for (threads, variant), cases in sorted(wins.items())
    )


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
    lines += [peer_note(peer, rows) for peer in peers]
    catalogues = dict.fromkeys(row.halos for row in rows if row.halos)
    lines += [f"- Halos ({kind}): {NOTES[kind]}." for kind in catalogues]
    if any(row.peer_extrapolated for row in rows):
        lines.append("- † Extrapolated: the initial conditions, plus three nodes scaled to 46.")
    return "\n".join(lines)
