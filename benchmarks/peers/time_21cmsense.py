"""Time a sensitivity curve of 21cmSense, from the station list, for SKA1-Low tracking for 6 h."""

from pathlib import Path

import numpy as np
from astropy import units
from astropy.utils import data, iers
from py21cmsense import GaussianBeam, Observation, Observatory, PowerSpectrum

from protocol import Timing, answer, best_seconds, parse_request

STATIONS = Path(__file__).resolve().parents[2] / "tests" / "data" / "noise" / "stations_enu_m.npy"
REDSHIFT = 9.1


def sensitivity_curve() -> object:
    """Builds every object anew, because each caches its results."""
    observatory = Observatory(
        antpos=np.load(STATIONS) * units.m,
        beam=GaussianBeam(dish_size=38 * units.m),
        latitude=-26.82485 * units.deg,
    )
    observation = Observation(
        observatory=observatory,
        frequency=1420.40575177 / (1 + REDSHIFT) * units.MHz,
        time_per_day=6 * units.hour,
        track=6 * units.hour,
        n_days=180,
        bandwidth=8 * units.MHz,
        n_channels=82,
    )
    spectrum = PowerSpectrum(observation=observation, foreground_model="moderate")
    return spectrum.calculate_sensitivity_1d(thermal=True, sample=True)


if __name__ == "__main__":
    request = parse_request()
    # Earth's rotation comes from the tables that astropy ships, however old they are.
    data.conf.allow_internet = False
    iers.conf.auto_download = False
    iers.conf.auto_max_age = None
    seconds = best_seconds("sensitivity", sensitivity_curve, repeats=2)
    answer(request, {"sensitivity": Timing(seconds)})
