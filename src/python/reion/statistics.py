"""Power spectra and bubble sizes of any field. `box_mpc` is one side, or one for each axis."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from reion import _arguments as given
from reion import _core
from reion._arguments import Array
from reion._engine import engine

Taper = Literal["none", "hann", "blackman_harris"]


@dataclass(frozen=True, eq=False)
class PowerSpectrum:
    """`k_per_mpc` is the mean |k| of a bin's modes, and `delta2` is k³P/2π² (k²P/2π for a map).

    Errors are from sample variance. An empty bin has no `modes`, and NaN for the rest.
    """

    edges_per_mpc: Array
    k_per_mpc: Array
    power: Array
    delta2: Array
    power_error: Array
    delta2_error: Array
    modes: Array


@dataclass(frozen=True, eq=False)
class CylindricalSpectrum:
    """Tables are [k⊥ bin, k∥ bin]."""

    k_perp_edges_per_mpc: Array
    k_par_edges_per_mpc: Array
    k_perp_per_mpc: Array
    k_par_per_mpc: Array
    power: Array
    power_error: Array
    modes: Array


@dataclass(frozen=True, eq=False)
class BubbleSizes:
    """Mean free paths in a region that fills `volume_fraction` of the box.

    `a`, `mu` and `sigma` are of a log-normal in r [Mpc], fitted to R dP/dR of unit area.
    """

    r_mpc: Array
    r_dp_dr: Array
    mean_r_mpc: float
    capped_fraction: float
    volume_fraction: float
    a: float
    mu: float
    sigma: float
    fit_converged: bool


@dataclass(frozen=True, eq=False)
class SphereSizes:
    """Among the `volume_fraction` of cells that centre a sphere, the share with each radius."""

    r_mpc: Array
    fraction: Array
    mean_r_mpc: float
    volume_fraction: float


def _pair(field: ArrayLike, cross: ArrayLike | None) -> tuple[Array, Array, bool]:
    first = given.field("field", field)
    if cross is None:
        return first, first, False
    second = given.field("cross", cross)
    wider = np.result_type(first, second)
    return first.astype(wider, copy=False), second.astype(wider, copy=False), True


def power_spectrum(
    field: ArrayLike,
    box_mpc: ArrayLike,
    *,
    bins: int = 15,
    edges_per_mpc: ArrayLike | None = None,
    cross: ArrayLike | None = None,
    taper: Taper = "none",
    line_of_sight: int = 2,
) -> PowerSpectrum:
    """The spherically averaged spectrum of a box or a 2D map, or its spectrum with `cross`.

    Without edges, `bins` are logarithmic over the whole grid. Give a lightcone a `taper`.
    """
    is_map = np.ndim(field) == 2
    if is_map:
        if taper != "none":
            raise ValueError("a map has no line of sight for a taper")
        field = np.expand_dims(field, 2)
        cross = None if cross is None else np.expand_dims(cross, 2)
    record = _core.power_spectrum(
        engine(),
        *_pair(field, cross),
        given.lengths(box_mpc, 2 if is_map else 3),
        given.whole("bins", bins),
        given.numbers("edges_per_mpc", edges_per_mpc, "1/Mpc"),
        given.choice("taper", taper, _core.Taper),
        line_of_sight,
        is_map,
    )
    return PowerSpectrum(**record)


def cylindrical_spectrum(
    field: ArrayLike,
    box_mpc: ArrayLike,
    *,
    bins: int = 15,
    perp_edges_per_mpc: ArrayLike | None = None,
    par_edges_per_mpc: ArrayLike | None = None,
    cross: ArrayLike | None = None,
    taper: Taper = "none",
    line_of_sight: int = 2,
) -> CylindricalSpectrum:
    """The power against k⊥ and |k∥|. The options are those of `power_spectrum`."""
    record = _core.cylindrical_spectrum(
        engine(),
        *_pair(field, cross),
        given.lengths(box_mpc),
        given.whole("bins", bins),
        given.numbers("perp_edges_per_mpc", perp_edges_per_mpc, "1/Mpc"),
        given.numbers("par_edges_per_mpc", par_edges_per_mpc, "1/Mpc"),
        given.choice("taper", taper, _core.Taper),
        line_of_sight,
    )
    return CylindricalSpectrum(**{name: np.array(values) for name, values in record.items()})


def _region(field: ArrayLike, box_mpc: ArrayLike, threshold: float, below: bool) -> _core.Region:
    cells = given.field("field", field)
    return _core.select(engine(), cells, given.lengths(box_mpc), threshold, below)


def bubble_sizes(
    field: ArrayLike,
    box_mpc: ArrayLike,
    *,
    threshold: float = 0.5,
    below: bool = False,
    rays: int = 10_000_000,
    bins: int = 0,
    estimator: Literal["exact", "tools21cm"] = "exact",
    periodic: bool = True,
    seed: int = 1,
) -> BubbleSizes:
    """The mean free path among the cells at or above `threshold`, or at or `below` it.

    For ionized bubbles, pass a neutral fraction with `below=True`. 0 `bins` are one to a cell.
    """
    record = _core.mean_free_path(
        engine(),
        _region(field, box_mpc, threshold, below),
        given.choice("estimator", estimator, _core.RayEstimator),
        given.whole("rays", rays),
        given.whole("seed", seed),
        periodic,
        given.whole("bins", bins),
    )
    return BubbleSizes(**record)


def friends_of_friends(
    field: ArrayLike,
    box_mpc: ArrayLike,
    *,
    threshold: float = 0.5,
    below: bool = False,
    periodic: bool = True,
) -> Array:
    """The volumes [Mpc³] of the connected parts of that same region, largest first."""
    return _core.friends_of_friends(engine(), _region(field, box_mpc, threshold, below), periodic)


def spherical_average(
    ionized_fraction: ArrayLike,
    box_mpc: ArrayLike,
    *,
    threshold: float = 0.95,
    radii_mpc: ArrayLike | None = None,
    periodic: bool = True,
) -> SphereSizes:
    """For each cell, the largest sphere around it whose mean reaches `threshold`."""
    record = _core.spherical_average(
        engine(),
        given.field("ionized_fraction", ionized_fraction),
        given.lengths(box_mpc),
        threshold,
        given.numbers("radii_mpc", radii_mpc, "Mpc"),
        periodic,
    )
    return SphereSizes(**record)
