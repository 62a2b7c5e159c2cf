"""Each Python thread's workspace: its thread count, FFT plans and scratch memory."""

import os
import threading
from dataclasses import dataclass
from typing import Literal

from reion import _core


@dataclass(frozen=True)
class _Settings:
    threads: int = 0
    cuda: bool = False


_settings = _Settings()
_local = threading.local()

# OpenMP's threads do not survive a fork, and a child that waits for them hangs.
os.register_at_fork(before=_core.stop_threads)


def configure(*, threads: int = 0, device: Literal["cpu", "cuda"] = "cpu") -> None:
    """Choose where later calls compute. No result depends on the number of threads.

    With 0 `threads`, each call uses `OMP_NUM_THREADS`, or else every core.
    """
    global _settings
    if device not in ("cpu", "cuda"):
        raise ValueError(f"device is {device!r}, but must be 'cpu' or 'cuda'")
    _local.engine = _core.Engine(threads, device == "cuda")
    _local.settings = _settings = _Settings(threads, device == "cuda")


def release_memory() -> None:
    """Free the scratch memory that this thread keeps to make its next call faster."""
    _local.__dict__.clear()


def engine() -> _core.Engine:
    if getattr(_local, "settings", None) != _settings:
        _local.engine = _core.Engine(_settings.threads, _settings.cuda)
        _local.settings = _settings
    current: _core.Engine = _local.engine
    return current
