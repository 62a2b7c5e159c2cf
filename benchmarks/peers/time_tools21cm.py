"""Time the statistics of tools21cm, which has no threads."""

import functools
from collections.abc import Callable

import numpy as np
import tools21cm
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from protocol import Request, Timing, answer, best_seconds, parse_request, timed

RAYS = 10_000_000
# The widths of the Gaussians that make small and large bubbles, as in bubble_cases.cpp.
SMALL_CELLS, LARGE_CELLS = 1.25, 4.0


def noise(cells: int, seed: int = 1) -> NDArray[np.float32]:
    return np.random.default_rng(seed).standard_normal((cells,) * 3, dtype=np.float32)


def bubbles(cells: int, smoothing_cells: float) -> NDArray[np.float32]:
    """1 where smoothed white noise is positive, and 0 in the other half of the box."""
    smooth = gaussian_filter(noise(cells), smoothing_cells, mode="wrap")
    return np.asarray(smooth > 0, dtype=np.float32)


def power(request: Request) -> float:
    field = noise(request.cells)
    return best_seconds(
        "power",
        lambda: tools21cm.power_spectrum_1d(
            field, kbins=15, box_dims=request.length_mpc, binning="log"
        ),
    )


def cylindrical(request: Request) -> float:
    field = noise(request.cells)
    return best_seconds(
        "cylindrical",
        lambda: tools21cm.power_spectrum_2d(field, kbins=10, box_dims=request.length_mpc),
        repeats=3,
    )


def cell_moving(request: Request) -> float:
    brightness = 20 + noise(request.cells)
    velocities = 100 * noise(request.cells, seed=2)[np.newaxis]
    return best_seconds(
        "cell_moving",
        lambda: tools21cm.get_distorted_dt(
            brightness, velocities, 9.0, los_axis=2, num_particles=10, boxsize=request.length_mpc
        ),
        repeats=2,
    )


def rays(smoothing_cells: float, request: Request) -> float:
    field = bubbles(request.cells, smoothing_cells)
    return timed(
        "rays",
        lambda: tools21cm.mfp(field, boxsize=request.length_mpc, iterations=RAYS, verbose=False),
    )[1]


def friends_of_friends(request: Request) -> float:
    field = bubbles(request.cells, SMALL_CELLS)
    return best_seconds("friends_of_friends", lambda: tools21cm.fof(field))


def spherical_average(request: Request) -> float:
    field = bubbles(request.cells, LARGE_CELLS)
    return timed(
        "spherical_average",
        lambda: tools21cm.spa(field, boxsize=request.length_mpc, nscales=20, verbose=False),
    )[1]


CASES: dict[str, Callable[[Request], float]] = {
    "power": power,
    "cylindrical": cylindrical,
    "cell_moving": cell_moving,
    "rays_small": functools.partial(rays, SMALL_CELLS),
    "rays_large": functools.partial(rays, LARGE_CELLS),
    "friends_of_friends": friends_of_friends,
    "spherical_average": spherical_average,
}


def time_cases(request: Request) -> dict[str, Timing]:
    """tools21cm has one estimator for rays, so one run stands beside both of reion's."""
    works = {case: case.removesuffix("_tools21cm") for case in request.cases}
    seconds = {work: CASES[work](request) for work in dict.fromkeys(works.values())}
    return {case: Timing(seconds[work]) for case, work in works.items()}


if __name__ == "__main__":
    request = parse_request()
    answer(request, time_cases(request))
