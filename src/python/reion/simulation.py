"""Boxes and lightcones, from a seed or from your own density."""

import json
import os
import warnings
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from reion import _arguments as given
from reion import _core
from reion._arguments import Array, Configuration, PathLike
from reion._engine import engine

VelocityUnit = Literal["mpc_per_s", "km_per_s"]
RedshiftSpace = Literal["velocity_gradient", "cell_moving", "none"]


@dataclass(frozen=True, eq=False)
class Coeval:
    """A periodic box at one redshift. `configuration` has every default written out."""

    box_mpc: list[float]
    redshift: float
    mean_x_hi: float
    configuration: dict[str, Any] = field(repr=False)
    density: Array = field(repr=False)
    neutral_fraction: Array = field(repr=False)
    brightness_mk: Array = field(repr=False)
    reionization_redshift: Array | None = field(repr=False)
    gas_temperature_k: Array | None = field(repr=False)
    photons: dict[str, float] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Lightcone:
    """The sky against redshift: fields are (N₁, N₂, slices), lowest redshift first.

    At `z25`, `z50` and `z75`, that share of the volume is ionized; they are None if it never is.
    """

    box_mpc: list[float]
    z25: float | None
    z50: float | None
    z75: float | None
    delta_z: float | None
    configuration: dict[str, Any] = field(repr=False)
    redshifts: Array = field(repr=False)
    history_redshift: Array = field(repr=False)
    history_x_hi: Array = field(repr=False)
    brightness_mk: Array = field(repr=False)
    neutral_fraction: Array | None = field(repr=False)
    density: Array | None = field(repr=False)


def _parsed(record: dict[str, Any]) -> dict[str, Any]:
    return record | {"configuration": json.loads(record["configuration"])}


def _simulate(
    settings: dict[str, Any], linear_field: ArrayLike | None, all_fields: bool
) -> dict[str, Any]:
    density = settings.get("density")
    if linear_field is None and isinstance(density, dict) and density.get("linear_field"):
        linear_field = read_field(density["linear_field"])
    linear = None
    if linear_field is not None:
        linear = given.field("linear_field", linear_field)
        settings["precision"] = settings.get("precision") or _precision_of(linear)
        linear = linear.astype(_dtype_of(settings), copy=False)
    return _parsed(_core.simulate(engine(), given.text(settings, {}), linear, all_fields))


def _precision_of(cells: Array) -> str:
    return "double" if cells.dtype == np.float64 else "float"


def _dtype_of(settings: dict[str, Any]) -> type[np.floating[Any]]:
    return np.float64 if str(settings["precision"]).lower() == "double" else np.float32


def simulate(
    configuration: Configuration = None,
    /,
    *,
    linear_field: ArrayLike | None = None,
    gas_temperature: bool = False,
    **keys: Any,
) -> Coeval:
    """Simulate a box at one redshift.

    `configuration` is a dictionary or a JSON file, and `keys` are laid over it: `box`, `redshift`,
    `seed`, `model`, `cosmology` and the rest of docs/configuration.md. The cosmology may be
    astropy's. `linear_field` is your own linear overdensity at z = 0, in place of the seed's.
    """
    settings = given.settings(configuration, keys)
    if settings.get("lightcone") is not None:
        raise ValueError("this is a lightcone: call simulate_lightcone, or give a redshift")
    return Coeval(**_simulate(settings, linear_field, gas_temperature))


def simulate_lightcone(
    configuration: Configuration = None,
    /,
    *,
    linear_field: ArrayLike | None = None,
    all_fields: bool = False,
    **keys: Any,
) -> Lightcone:
    """Simulate a lightcone, as `simulate` does a box.

    Its range is `lightcone={"z_min": 6, "z_max": 16}`. With `all_fields` it keeps the density and
    the neutral fraction too, each as large as the brightness.
    """
    settings = given.settings(configuration, keys | {"lightcone": keys.get("lightcone") or {}})
    return Lightcone(**_simulate(settings, linear_field, all_fields))


def memory_bytes(
    configuration: Configuration = None, /, *, all_fields: bool = False, **keys: Any
) -> float:
    """Estimate the peak memory of a simulation: a lightcone, if the configuration has one."""
    return _core.memory_bytes(engine(), given.text(configuration, keys), all_fields)


def ionize(
    density: ArrayLike,
    box_mpc: ArrayLike,
    redshift: float,
    *,
    halos: ArrayLike | None = None,
    velocity: ArrayLike | None = None,
    velocity_unit: VelocityUnit = "mpc_per_s",
    brightness: bool = True,
    configuration: Configuration = None,
    **keys: Any,
) -> Coeval:
    """Ionize your own overdensity δ = ρ/ρ̄ - 1, which is not copied if it is in C order.

    `halos` has a row of mass [M☉] and three positions [Mpc] for each source. `velocity` is along
    the last axis, in place of linear theory's. Without `brightness`, that field and the gas
    temperature are None. `model`, `cosmology` and other `keys` are as for `simulate`.
    """
    box = {"length_mpc": given.lengths(box_mpc)}
    settings = given.settings(configuration, keys | {"box": box, "redshift": redshift})
    cells = given.field("density", density)
    settings["precision"] = settings.get("precision") or _precision_of(cells)
    cells = cells.astype(_dtype_of(settings), copy=False)
    rows = None if halos is None else given.real("halos", halos, np.float64)
    if rows is not None and (rows.ndim != 2 or rows.shape[1] != 4):
        raise ValueError(f"halos has shape {rows.shape}, but needs a row of 4 numbers for each")
    record = _core.ionize(
        engine(),
        given.text(settings, {}),
        cells,
        None if velocity is None else given.field("velocity", velocity, cells.dtype),
        given.choice("velocity_unit", velocity_unit, _core.VelocityUnit),
        rows,
        brightness,
    )
    coeval = Coeval(**_parsed(record) | {"density": cells})
    z_mean = coeval.configuration["model"].get("z_mean", redshift)
    if z_mean != redshift:
        message = f"zreion expects the density at z_mean = {z_mean:g}, not at z = {redshift:g}"
        warnings.warn(message, stacklevel=2)
    return coeval


def brightness(
    density: ArrayLike,
    neutral_fraction: ArrayLike,
    box_mpc: ArrayLike,
    redshift: float,
    *,
    redshift_space: RedshiftSpace = "velocity_gradient",
    line_of_sight: int = 2,
    cosmology: Any = None,
) -> Array:
    """The brightness temperature [mK] of gas that is much hotter than the CMB."""
    cells = given.field("density", density)
    text = given.box_text(
        box_mpc, redshift=redshift, redshift_space=redshift_space, cosmology=cosmology
    )
    x_hi = given.field("neutral_fraction", neutral_fraction, cells.dtype)
    return _core.brightness(engine(), text, cells, x_hi, line_of_sight)


def move_cells(
    real_space_field: ArrayLike,
    velocity: ArrayLike,
    box_mpc: ArrayLike,
    redshift: ArrayLike,
    *,
    velocity_unit: VelocityUnit = "mpc_per_s",
    line_of_sight: int = 2,
    cosmology: Any = None,
) -> Array:
    """Move a field that has no velocity-gradient factor into redshift space.

    One `redshift` means a periodic box, and one for each slice a lightcone. "mpc_per_s" is a
    comoving dx/dt, as 21cmFAST stores it, and "km_per_s" a proper peculiar velocity.
    """
    cells = given.field("real_space_field", real_space_field)
    return _core.move_cells(
        engine(),
        given.box_text(box_mpc, cosmology=cosmology),
        cells,
        given.field("velocity", velocity, cells.dtype),
        given.choice("velocity_unit", velocity_unit, _core.VelocityUnit),
        line_of_sight,
        given.numbers("redshift", redshift),
    )


def read_field(name: PathLike) -> Array:
    """Read a field of reion's or another code's: "a.npy", "a.h5:density". See docs/files.md."""
    return _core.read_field(engine(), os.fspath(name))
