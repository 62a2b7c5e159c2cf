"""What every peer script shares: its command line, its clocks and its result file."""

import argparse
import json
import resource
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

CELL_MPC = 3.90625

T = TypeVar("T")


@dataclass
class Request:
    """The cases to time, all on one cubic grid if they have any."""

    cases: list[str]
    cells: int
    threads: int
    output: Path | None
    variant: str | None = None

    @property
    def length_mpc(self) -> float:
        return self.cells * CELL_MPC


@dataclass
class Timing:
    """One case's result. `mean_x_hi`, at z = 8 or of the halos' map, checks for equal physics."""

    seconds: float
    extrapolated: bool = False
    mean_x_hi: float | None = None


def parse_request() -> Request:
    parser = argparse.ArgumentParser()
    parser.add_argument("cases", nargs="+", metavar="CASE")
    parser.add_argument("--cells", type=int, default=256)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--variant", help="for a peer that can run in several ways")
    parser.add_argument("--output", type=Path, help="JSON file (default: standard output)")
    return Request(**vars(parser.parse_args()))


def timed(label: str, work: Callable[..., T], *args: object) -> tuple[T, float]:
    """Return `work(*args)` and its wall-clock seconds, which also go to standard error."""
    start = time.perf_counter()
    result = work(*args)
    seconds = time.perf_counter() - start
    print(f"  {label}: {seconds:.3f} s", file=sys.stderr, flush=True)
    return result, seconds


def best_seconds(label: str, work: Callable[[], object], repeats: int = 5) -> float:
    return min(timed(label, work)[1] for _ in range(repeats))


def best_warm_seconds(label: str, work: Callable[[], object], total_seconds: float = 2) -> float:
    """After one call to warm up, the best of at least two calls and `total_seconds` in all."""
    timed(f"{label}, warming up", work)
    seconds: list[float] = []
    while len(seconds) < 2 or sum(seconds) < total_seconds:
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    print(f"  {label}, best of {len(seconds)}: {min(seconds):.3f} s", file=sys.stderr, flush=True)
    return min(seconds)


def answer(request: Request, timings: dict[str, Timing]) -> None:
    """Write the timings by case, each with the peak resident memory of the whole process."""
    units_per_mb = 2**20 if sys.platform == "darwin" else 2**10
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / units_per_mb
    text = json.dumps({case: {**vars(t), "peak_mb": peak_mb} for case, t in timings.items()})
    if request.output:
        request.output.write_text(text)
    else:
        print(text)
