"""Time PyTorch at its best, with `--variant eager` or `--variant compile`.

malloc reads its settings before any script runs, so they are in `catalogue.py`.
"""

import os
import sys
from pathlib import Path

from protocol import answer, parse_request


def main() -> None:
    request = parse_request()
    prefix = Path(sys.prefix)
    os.environ.update(
        PATH=f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
        CC=str(prefix / "bin" / "gcc"),
        CXX=str(prefix / "bin" / "g++"),
        TORCHINDUCTOR_CACHE_DIR=str(prefix / "compile_cache"),
        TORCHINDUCTOR_COMPILE_THREADS="1",  # No pool of workers starts up during the timing.
        TORCHINDUCTOR_FREEZING="1",  # In inference, constants are folded and weights packed once.
    )
    from torch_cases import time_cases  # PyTorch reads the variables when it is imported.

    answer(request, time_cases(request, tuned=True))


if __name__ == "__main__":
    main()
