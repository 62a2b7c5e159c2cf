"""Time reion's benchmark cases, alone or beside the programs that it is compared with."""

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import report
from catalogue import HALO_CASES, PEERS, Job, select_jobs
from halos import Halos, provide_halos
from measure import PeerTiming, Timing, list_cases, time_peer, time_reion
from processes import RunError
from report import ResultsFile, Row


class Results:
    """What has been measured so far. A failure is recorded, and the run goes on."""

    def __init__(self, cases: list[str], halos: Halos, output: ResultsFile | None) -> None:
        self.cases = cases
        self.halos = halos
        self.output = output
        self.ours: dict[tuple[str, int], Timing | None] = {}
        self.theirs: dict[tuple[str, int], dict[str, PeerTiming]] = {}
        self.failures: list[str] = []

    def add_case(self, case: str, threads: int) -> None:
        if (case, threads) in self.ours:
            return
        label = f"reion {case} on {threads} thread(s)"
        print(label, file=sys.stderr)
        try:
            self.ours[case, threads] = time_reion(case, threads, self.halos)
        except RunError as error:
            self.ours[case, threads] = None
            self.fail(label, error)
        self.save()

    def add_job(self, job: Job, threads: int) -> None:
        subject = f"at {job.cells}^3" if job.cells else ", ".join(job.cases)
        label = f"{job.peer.name} {subject} on {threads} thread(s)"
        print(label, file=sys.stderr)
        try:
            for case, timing in time_peer(job, threads, self.halos).items():
                self.theirs.setdefault((case, threads), {})[job.peer.name] = timing
        except RunError as error:
            self.fail(label, error)
        self.save()
        for case in job.cases:
            self.add_case(case, threads)

    def fail(self, label: str, error: RunError) -> None:
        print(f"  failed: {error}", file=sys.stderr)
        self.failures.append(f"{label} failed: {error}")

    def save(self) -> None:
        if self.output:
            self.output.save(self.rows())

    def rows(self) -> list[Row]:
        rows = []
        for (case, threads), ours in self.ours.items():
            if ours is None:
                continue
            halos = self.halos.kind if case in HALO_CASES else None
            alone = Row(case, threads, ours.seconds, ours.first_seconds, ours.peak_mb, halos)
            rows += [
                replace(
                    alone,
                    peer=peer,
                    peer_seconds=theirs.seconds,
                    peer_peak_mb=theirs.peak_mb,
                    peer_extrapolated=theirs.extrapolated,
                    peer_mean_x_hi=theirs.mean_x_hi,
                    peer_variant=theirs.variant,
                )
                for peer, theirs in self.theirs.get((case, threads), {}).items()
            ] or [alone]
        return sorted(rows, key=lambda row: (self.cases.index(row.name), row.threads))


def thread_counts(text: str) -> list[int]:
    parts = text.split(",")
    if not all(part.isdecimal() and int(part) > 0 for part in parts):
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of positive integers, like 1,2")
    return list(dict.fromkeys(map(int, parts)))


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="./run bench", description=__doc__, epilog="example: ./run bench power --peers"
    )
    parser.add_argument("cases", nargs="*", metavar="NAME", help="cases to time (default: all)")
    parser.add_argument("--peers", action="store_true", help="install and time every peer too")
    parser.add_argument(
        "--peer", action="append", choices=PEERS, help="only this peer; may be repeated"
    )
    parser.add_argument(
        "--threads", type=thread_counts, default=[1], metavar="N[,N...]", help="default: 1"
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument(
        "--output",
        type=Path,
        metavar="FILE",
        help="keep the JSON here as results arrive, with the rows that this run does not measure",
    )
    return parser


def main(arguments: list[str]) -> int:
    parser = make_parser()
    options = parser.parse_intermixed_args(arguments)
    try:
        known = list_cases()
    except RunError as error:
        parser.error(str(error))
    if unknown := [case for case in options.cases if case not in known]:
        parser.error(f"unknown case {', '.join(unknown)}; choose from {', '.join(known)}")
    if options.output and (options.output.is_dir() or not options.output.parent.is_dir()):
        parser.error(f"--output {options.output} must name a file in a folder that exists")
    try:
        output = ResultsFile(options.output) if options.output else None
    except ValueError as error:
        parser.error(f"--output {error}")

    wanted = options.cases or known
    cases = [case for case in wanted if not known[case]]
    jobs = select_jobs(cases, options.peer or (list(PEERS) if options.peers else []))
    with tempfile.TemporaryDirectory() as scratch:
        results = Results(cases, provide_halos(Path(scratch)), output)
        for threads in options.threads:
            for job in jobs:
                results.add_job(job, threads)
            for case in cases:
                results.add_case(case, threads)

    print((report.as_json if options.json else report.as_markdown)(results.rows()))
    for case in wanted:
        if known[case]:
            print(f"not measured: {case}, as {known[case]}", file=sys.stderr)
    for failure in results.failures:
        print(f"error: {failure}", file=sys.stderr)
    return 1 if results.failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
