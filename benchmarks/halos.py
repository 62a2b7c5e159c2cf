"""The halo catalogue that reion and its peers both read, from the file in REION_BENCH_HALOS.

It is an N x 4 table of float32: mass in Msun/h, then position in Mpc/h in a periodic box.
"""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

PUBLIC_FILE = Path("public") / "pkdgrav_halos_z7.715.npy"
NOTES = {
    "public": "the PKDGRAV catalogue of Schaeffer, Giri & Schneider (2023), at z = 7.715",
    "stand-in": f"a seeded, clustered catalogue, as REION_REFERENCE_DIR gave no {PUBLIC_FILE}",
}

# The stand-in has the public catalogue's box, size and mass range, and roughly its mass function
# and clustering.
LENGTH_MPC_PER_H = 100.0
COUNT = 66_390
MIN_MSUN_PER_H, MAX_MSUN_PER_H = 5.0e9, 7.1e11
CUMULATIVE_SLOPE = -1.75
FIELD_CELLS = 64
LOG_DENSITY_SIGMA = 1.5
SPECTRAL_INDEX = -2.6


@dataclass(frozen=True)
class Halos:
    """A catalogue's file, and its key in `NOTES`."""

    path: Path
    kind: str

    def variables(self) -> dict[str, str]:
        return {"REION_BENCH_HALOS": str(self.path)}


def lognormal_density(rng: np.random.Generator) -> NDArray[np.float64]:
    """The exponential of a periodic Gaussian field with a power-law spectrum."""
    shape = (FIELD_CELLS,) * 3
    full = np.fft.fftfreq(FIELD_CELLS)
    k_squared = sum(k**2 for k in np.ix_(full, full, np.fft.rfftfreq(FIELD_CELLS)))
    gain = np.where(k_squared > 0, k_squared, np.inf) ** (SPECTRAL_INDEX / 4)
    field = np.fft.irfftn(gain * np.fft.rfftn(rng.standard_normal(shape)), shape, axes=(0, 1, 2))
    return np.asarray(np.exp(LOG_DENSITY_SIGMA * field / field.std()))


def stand_in() -> NDArray[np.float32]:
    """Masses from a truncated power law, at points drawn from a lognormal density."""
    rng = np.random.default_rng(1)
    ends = MAX_MSUN_PER_H**CUMULATIVE_SLOPE, MIN_MSUN_PER_H**CUMULATIVE_SLOPE
    masses = np.linspace(*ends, COUNT) ** (1 / CUMULATIVE_SLOPE)
    density = lognormal_density(rng)
    cells = rng.choice(density.size, COUNT, p=density.ravel() / density.sum())
    corners = np.transpose(np.unravel_index(cells, density.shape))
    positions = (corners + rng.random((COUNT, 3))) * (LENGTH_MPC_PER_H / FIELD_CELLS)
    table = np.column_stack([masses, positions]).astype(np.float32)
    table[:, 1:] %= LENGTH_MPC_PER_H  # Rounding can reach the far face.
    return table


def provide_halos(scratch: Path) -> Halos:
    """The public catalogue where it lies, or else the stand-in, written into `scratch`."""
    folder = os.environ.get("REION_REFERENCE_DIR")
    if folder and (public := Path(folder).resolve() / PUBLIC_FILE).is_file():
        return Halos(public, "public")
    np.save(scratch / "halos.npy", stand_in())
    return Halos(scratch / "halos.npy", "stand-in")
