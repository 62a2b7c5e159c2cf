"""Time reion's cases and the peers' jobs, each in a fresh process."""

import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from catalogue import Job
from environments import CHECKOUT, RECIPES, private_home, python_of
from halos import Halos
from processes import RunError, run

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@dataclass(frozen=True)
class Timing:
    """reion's best repeat, its first (cold) call and its peak resident memory."""

    seconds: float
    first_seconds: float
    peak_mb: float


@dataclass(frozen=True)
class PeerTiming:
    """`peak_mb` is that of the whole job, and `mean_x_hi` is at z = 8 or that of the halos' map."""

    seconds: float
    peak_mb: float
    extrapolated: bool
    mean_x_hi: float | None
    variant: str | None


def reion_bench() -> Path:
    return Path(os.environ.get("REION_BENCH", CHECKOUT / "build" / "bin" / "reion_bench"))


def list_cases() -> dict[str, str]:
    """Each case, with the reason why this machine cannot run it, or else an empty string."""
    lines = run(reion_bench(), "--list", capture=True).splitlines()
    return {case: obstacle for case, _, obstacle in (line.partition(" ") for line in lines)}


def time_reion(case: str, threads: int, halos: Halos) -> Timing:
    output = run(
        reion_bench(), case, "--threads", str(threads), env=halos.variables(), capture=True
    )
    try:
        result = json.loads(output)
        return Timing(*(float(result[key]) for key in ("seconds", "first_seconds", "peak_mb")))
    except (ValueError, KeyError, TypeError) as error:
        raise RunError(f"expected a JSON timing, but got {output!r}") from error


def time_peer(job: Job, threads: int, halos: Halos) -> dict[str, PeerTiming]:
    """Each case's timing in the peer's quickest variant."""
    runs = [time_variant(job, variant, threads, halos) for variant in job.peer.variants or (None,)]
    return {case: min((r[case] for r in runs), key=lambda t: t.seconds) for case in job.cases}


def time_variant(
    job: Job, variant: str | None, threads: int, halos: Halos
) -> dict[str, PeerTiming]:
    python, script = python_of(job.peer.environment), RECIPES / f"time_{job.peer.name}.py"
    env = private_home() | halos.variables() | dict.fromkeys(THREAD_VARIABLES, str(threads))
    with tempfile.TemporaryDirectory() as scratch:
        # A file, because the peers' C code prints to standard output.
        output = Path(scratch) / "timings.json"
        values = {"cells": job.cells, "variant": variant, "threads": threads, "output": output}
        options = (f"--{key}={value}" for key, value in values.items() if value is not None)
        run(python, script, *job.cases, *options, env=env | job.peer.variables)
        try:
            result = json.loads(output.read_text())
            return {case: PeerTiming(**result[case], variant=variant) for case in job.cases}
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise RunError(f"{script.name} left no valid timings: {error!r}") from error
