"""Run a child process, keeping standard output clean and naming the cause of a failure."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path


class RunError(Exception):
    """A program could not be installed or timed."""


def run(*command: str | Path, env: Mapping[str, str] | None = None, capture: bool = False) -> str:
    """Add `env` to the environment. Output is returned if captured, or goes to standard error."""
    try:
        done = subprocess.run(
            command,
            env={**os.environ, **(env or {})},
            stdout=subprocess.PIPE if capture else sys.stderr,
            text=True,
            check=False,
        )
    except OSError as error:
        raise RunError(f"cannot start {command[0]}: {error.strerror}") from error
    if done.returncode < 0:
        raise RunError(f"{command[0]} was killed by signal {-done.returncode}")
    if done.returncode > 0:
        raise RunError(f"{command[0]} exited with status {done.returncode}")
    return done.stdout or ""
