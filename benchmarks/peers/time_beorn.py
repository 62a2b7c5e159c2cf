"""Time BEoRN's painting of bubbles and its spreading of their overlap, in a half-ionized box.

Its own driver paints the snapshot and its own clocks time the two stages. Left out, in the peer's
favour: solving for the profiles, the heating and Lyman-alpha grids, and all post-processing.
"""

import logging
import os
import re
import sys
from types import SimpleNamespace
from typing import Any
from unittest import mock

import numpy as np
from numpy.typing import NDArray

from protocol import Request, Timing, answer, parse_request

LENGTH_MPC_PER_H = 100.0
REDSHIFT = 7.715
IONIZED_FRACTION, TOLERANCE = 0.5, 0.02
# Where BEoRN's solver tabulates its profiles.
RADII_MPC_PER_H = np.logspace(-2, np.log10(600), 200)
STAGES = {"Profile painting": "painting", "Redistributing excess photons": "overlap"}


class StageClock(logging.Handler):
    """Collects the durations of `STAGES` from BEoRN's log."""

    def __init__(self) -> None:
        super().__init__()
        self.seconds: dict[str, float] = {}

    def emit(self, record: logging.LogRecord) -> None:
        pattern = rf"({'|'.join(STAGES)}).* took (\d+):(\d+):(\d+(?:\.\d+)?)"
        if match := re.match(pattern, record.getMessage()):
            stage = STAGES[match[1]]
            self.seconds[stage] = 3600 * int(match[2]) + 60 * int(match[3]) + float(match[4])
            print(f"  {stage}: {self.seconds[stage]:.3f} s", file=sys.stderr, flush=True)

    def total_seconds(self) -> float:
        return sum(self.seconds[stage] for stage in STAGES.values())


def bubble_radii(masses: NDArray[np.float64], edges: NDArray[np.float64]) -> NDArray[np.float64]:
    """A radius in Mpc/h for each mass bin, with volume in proportion to its halos' mean mass.

    BEoRN rounds a bubble to its radial grid and then conserves the volume, so bisection on the
    rounded volumes finds the scale that ionizes `IONIZED_FRACTION` without painting anything.
    """
    counts = np.histogram(masses, edges)[0]
    unscaled = np.cbrt(np.histogram(masses, edges, weights=masses)[0] / np.maximum(counts, 1))
    shells = 4 * np.pi * RADII_MPC_PER_H**2 * np.gradient(RADII_MPC_PER_H)
    low, high = 0.0, LENGTH_MPC_PER_H / unscaled.max()
    for _ in range(50):
        scale = (low + high) / 2
        volume = counts @ (np.greater.outer(scale * unscaled, RADII_MPC_PER_H) @ shells)
        too_small = volume < IONIZED_FRACTION * LENGTH_MPC_PER_H**3
        low, high = (scale, high) if too_small else (low, scale)
    return np.asarray(high * unscaled)


def make_parameters(beorn: Any, cells: int) -> Any:
    parameters = beorn.structs.Parameters()
    parameters.simulation.Ncell = cells
    parameters.simulation.Lbox = LENGTH_MPC_PER_H
    parameters.simulation.store_grids = ["Grid_xHII"]
    cosmology = parameters.cosmology
    cosmology.Om, cosmology.Ol, cosmology.Ob, cosmology.h0 = 0.31, 0.69, 0.045, 0.68
    return parameters


def make_profiles(beorn: Any, parameters: Any, masses: NDArray[np.float64]) -> Any:
    """Bubbles alone, on the default bins. Axes are ([radius,] mass, accretion rate, redshift)."""
    edges = parameters.solver.halo_mass_bins
    rates = np.ones((len(parameters.solver.halo_mass_accretion_alpha) - 1, 1))
    radii = np.multiply.outer(bubble_radii(masses, edges), rates)
    dark = np.zeros((len(RADII_MPC_PER_H), *radii.shape))
    return beorn.structs.RadiationProfiles(
        parameters=parameters,
        z_history=np.array([REDSHIFT]),
        halo_mass_bins=np.multiply.outer(edges, rates),
        R_bubble=radii,
        r_grid_cell=RADII_MPC_PER_H,
        r_lyal=RADII_MPC_PER_H,
        rho_xray=dark,
        rho_heat=dark,
        rho_alpha=dark,
    )


def time_transfer(beorn: Any, request: Request, halos: NDArray[np.float64]) -> Timing:
    parameters = make_parameters(beorn, request.cells)
    catalogue = beorn.structs.HaloCatalog(halos[:, 1:], halos[:, 0], parameters)
    loader = SimpleNamespace(
        redshifts=np.array([REDSHIFT]),
        load_halo_catalog=lambda _: catalogue,
        load_density_field=lambda _: np.zeros((request.cells,) * 3),
    )
    painter = beorn.painting.PaintingCoordinator(parameters, loader, output_handler=None)
    clock = StageClock()
    painter.logger.setLevel(logging.INFO)
    painter.logger.addHandler(clock)
    x_hii = painter.paint_single(0, make_profiles(beorn, parameters, halos[:, 0])).Grid_xHII

    ionized = float(np.minimum(x_hii, 1).mean())
    print(f"  mean x_HII: {ionized:.4f}", file=sys.stderr)
    if not abs(ionized - IONIZED_FRACTION) <= TOLERANCE:
        sys.exit(f"mean x_HII is {ionized:.4f}, but must be {IONIZED_FRACTION} ± {TOLERANCE}")
    return Timing(clock.total_seconds(), mean_x_hi=1 - ionized)


def main() -> None:
    request = parse_request()
    if not (path := os.environ.get("REION_BENCH_HALOS")):
        sys.exit("REION_BENCH_HALOS must name a halo catalogue; ./run bench provides one")
    # On its default of one core, BEoRN's FFTs take every processor that SciPy counted on import.
    with mock.patch("os.cpu_count", return_value=request.threads):
        import beorn
    timing = time_transfer(beorn, request, np.load(path).astype(np.float64))
    answer(request, dict.fromkeys(request.cases, timing))


if __name__ == "__main__":
    main()
