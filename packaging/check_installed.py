"""Check an installed reion, from any folder: a simulation and `reion infer`, in both interfaces."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import reion


def main() -> None:
    reion.configure(threads=1)
    box = reion.simulate(box={"cells": 256, "length_mpc": 1000}, redshift=7.5)
    start = time.perf_counter()
    reion.ionize(box.density, 1000, 7.5, brightness=False)
    print(f"ionized 256³ cells in {time.perf_counter() - start:.2f} s")

    power = reion.power_spectrum(box.brightness_mk, 1000, edges_per_mpc=np.geomspace(0.05, 0.6, 7))
    with tempfile.TemporaryDirectory() as folder:
        bands = Path(folder) / "bands.txt"
        rows = np.column_stack([power.k_per_mpc, power.delta2, 0.2 * power.delta2])
        np.savetxt(bands, rows, header="k_per_mpc delta2 error")
        command = ["reion", "infer", "igm", str(bands), "--redshift", "7.5", "--json"]
        printed = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        estimate = reion.infer(bands, 7.5)
    low, high = printed["parameters"]["x_hii"]["interval_95"]
    print(f"x_HII is {1 - box.mean_x_hi:.2f}, and is inferred to be {low:.2f} to {high:.2f}")
    assert low < 1 - box.mean_x_hi < high
    assert np.allclose(estimate.interval("x_hii", 0.95), [low, high], atol=1e-3)


if __name__ == "__main__":
    main()
