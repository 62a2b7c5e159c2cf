"""What a telescope sees. Its `keys` are those of docs/telescope.md; the default is SKA1-Low."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from reion import _arguments as given
from reion import _core
from reion._arguments import Array
from reion._engine import engine
from reion.statistics import PowerSpectrum


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """Standard deviations of Δ². They are infinite in a bin with no `modes`."""

    k_per_mpc: Array
    thermal_mk2: Array
    sample_variance_mk2: Array
    total_mk2: Array
    modes: Array


def sensitivity(
    redshift: float,
    *,
    edges_per_mpc: ArrayLike | None = None,
    signal: PowerSpectrum | None = None,
    cosmology: Any = None,
    **keys: Any,
) -> Sensitivity:
    """The errors on a power spectrum. There is sample variance only with a `signal`."""
    record = _core.sensitivity(
        engine(),
        given.text(None, {"redshift": redshift, "cosmology": cosmology, "telescope": keys}),
        given.numbers("edges_per_mpc", edges_per_mpc, "1/Mpc"),
        signal.k_per_mpc.tolist() if signal else [],
        signal.delta2.tolist() if signal else [],
    )
    return Sensitivity(**record)


def observe(
    brightness_mk: ArrayLike,
    box_mpc: ArrayLike,
    redshift: ArrayLike,
    *,
    cosmology: Any = None,
    **keys: Any,
) -> Array:
    """A mock observation: uv sampling, noise, beam and wedge.

    One `redshift` means a periodic box, and one for each slice a lightcone.
    """
    return _core.observe(
        engine(),
        given.box_text(box_mpc, cosmology=cosmology, telescope=keys),
        given.field("brightness_mk", brightness_mk),
        given.numbers("redshift", redshift),
    )
