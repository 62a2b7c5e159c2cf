"""Time each feature through C++ at -O2, C, Python and the command, on one thread."""

import argparse
import contextlib
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np

import reion
from report import processor_name, write_json

CELL_MPC = 3.90625
REDSHIFT = 7.5
# A case's feature, and the keys that it adds to the configuration.
CASES: dict[str, tuple[str, dict[str, Any]]] = {
    "box": ("simulate", {}),
    "lightcone": ("simulate", {"redshift": None, "lightcone": {}}),
    "excursion_set": ("ionize", {}),
    "zreion": ("ionize", {"model": {"kind": "zreion", "z_mean": REDSHIFT}}),
    "transfer": ("ionize", {"model": {"kind": "radiative_transfer"}}),
    "brightness": ("brightness", {}),
    "power": ("power", {}),
    "bubbles": ("bubbles", {}),
    "observe": ("observe", {}),
}


def best_of(work: Callable[[], object]) -> float:
    """The best of at least two calls, and of as many as fit in 0.3 s."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < 0.3:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    reion.release_memory()
    return min(times)


def output_of(*command: object) -> str:
    return subprocess.run(
        list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def python_call(
    feature: str, keys: dict[str, Any], order: Literal["C", "F"]
) -> Callable[[], object]:
    density, x_hi = (
        np.require(np.load(f"{name}.npy"), None, order) for name in ("density", "x_hi")
    )
    side = keys["box"]["length_mpc"]
    simulate = reion.simulate_lightcone if "lightcone" in keys else reion.simulate
    calls: dict[str, Callable[[], object]] = {
        "simulate": lambda: simulate(keys),
        "ionize": lambda: reion.ionize(
            density, side, REDSHIFT, configuration=keys, brightness=False
        ),
        "brightness": lambda: reion.brightness(density, x_hi, side, REDSHIFT),
        "power": lambda: reion.power_spectrum(density, side),
        "bubbles": lambda: reion.bubble_sizes(x_hi, side, below=True),
        "observe": lambda: reion.observe(density, side, REDSHIFT),
    }
    return calls[feature]


def arguments_of(feature: str, side: float) -> str | None:
    return {
        "simulate": "case.json -o out.npy",
        "ionize": "case.json --density density.npy -o out.npy",
        "power": f"density.npy --box-mpc {side}",
        "bubbles": f"x_hi.npy --box-mpc {side} --below",
        "observe": f"density.npy --box-mpc {side} --redshift {REDSHIFT} -o out.npy",
    }.get(feature)


def time_case(programs: Path, feature: str, keys: dict[str, Any]) -> dict[str, float | None]:
    Path("case.json").write_text(json.dumps(keys))
    cpp, c = json.loads(output_of(programs / "reion_bench_interfaces", feature, "case.json"))
    times = {"cpp": cpp, "c": c, "python": best_of(python_call(feature, keys, "C"))}
    times["fortran_order"] = None if c is None else best_of(python_call(feature, keys, "F"))
    arguments = arguments_of(feature, keys["box"]["length_mpc"])
    command = [programs / "reion", feature, *(arguments or "").split(), "--threads", 1]
    return times | {"command": best_of(lambda: output_of(*command)) if arguments else None}


def rows(programs: Path, sizes: list[int], cases: list[str]) -> Iterator[dict[str, Any]]:
    for cells in sizes:
        keys = {"box": {"cells": cells, "length_mpc": cells * CELL_MPC}, "redshift": REDSHIFT}
        box = reion.simulate(keys)
        np.save("density.npy", box.density)
        np.save("x_hi.npy", box.neutral_fraction)
        del box
        reion.release_memory()
        for case in cases:
            feature, changes = CASES[case]
            if case != "lightcone" or cells <= 256:
                yield {"case": case, "cells": cells, **time_case(programs, feature, keys | changes)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the build's bin folder")
    parser.add_argument("--cells", type=int, nargs="+", default=[32, 100, 127, 128, 250, 512])
    parser.add_argument("--cases", choices=CASES, nargs="+", default=list(CASES))
    parser.add_argument("--output", type=Path, help="a JSON file for the seconds")
    options = parser.parse_args()
    programs, results = options.programs.resolve(), []
    reion.configure(threads=1)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for row in rows(programs, options.cells, options.cases):
            results.append(row | {"processor": processor_name()})
            case, cells, *times = row.items()
            columns = [f"{name} {1e3 * seconds:.4g}" for name, seconds in times if seconds]
            print(f"{case[1]} at {cells[1]}³ [ms]:", ", ".join(columns), flush=True)
    if options.output:
        write_json(options.output, results)


if __name__ == "__main__":
    main()
